//! NumPy arrays as slices of rows, and back.

use bytemuck::Pod;
use numpy::ndarray::{ArrayView2, Dimension};
use numpy::{Element, PyArray2, PyArrayMethods, PyReadonlyArray, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::error::{Result, bad_input};
use crate::runtime::work;

/// Rows to a task.
pub const BLOCK: usize = 1 << 14;

pub type Floats<'py> = PyReadonlyArray1<'py, f32>;
pub type Words<'py> = PyReadonlyArray1<'py, u32>;
pub type Points<'py> = PyReadonlyArray2<'py, f32>;
pub type Indices<'py> = PyReadonlyArray2<'py, u32>;
pub type Table<'py, T> = Bound<'py, PyArray2<T>>;

/// The array is contiguous.
pub fn rows<'a, T: Element + Pod, const N: usize>(
    array: &'a PyReadonlyArray<'_, T, impl Dimension>,
) -> Result<&'a [[T; N]]> {
    Ok(array.as_slice()?.as_chunks().0)
}

/// NumPy allocates it, and so raises `MemoryError` rather than aborting.
pub fn zeros<T: Element>(py: Python<'_>, shape: [usize; 2]) -> Result<Table<'_, T>> {
    let array = py.import("numpy")?.call_method1("zeros", (shape, numpy::dtype::<T>(py)))?;
    Ok(array.cast_into().map_err(PyErr::from)?)
}

/// A new array of `count` rows, which `fill` writes on the pool.
pub fn filled<T: Element + Pod, const N: usize>(
    py: Python<'_>,
    count: usize,
    fill: impl FnOnce(&mut [[T; N]]) + Send,
) -> Result<Table<'_, T>> {
    let array = zeros(py, [count, N])?;
    let mut guard = array.readwrite();
    let rows = guard.as_slice_mut()?.as_chunks_mut().0;
    work(py, || {
        fill(rows);
        Ok(())
    })?;
    drop(guard);
    Ok(array)
}

/// The same, row by row.
pub fn tabulated<T: Element + Pod, const N: usize>(
    py: Python<'_>,
    count: usize,
    row: impl Fn(usize) -> [T; N] + Sync,
) -> Result<Bound<'_, PyAny>> {
    let fill = |rows: &mut [[T; N]]| {
        rows.par_iter_mut().enumerate().with_min_len(BLOCK).for_each(|(index, own)| *own = row(index));
    };
    filled(py, count, fill).map(Bound::into_any)
}

pub fn copied<'py, T: Element + Pod, const N: usize>(
    py: Python<'py>,
    rows: &[[T; N]],
) -> Result<Bound<'py, PyAny>> {
    tabulated(py, rows.len(), |index| rows[index])
}

/// A read-only array over the records that `of` finds in `owner`, with no copy.
pub fn lent<'py, O, R: Pod, T: Element + Pod>(
    owner: &Bound<'py, O>,
    of: impl for<'a> FnOnce(&'a O) -> Option<&'a [R]>,
) -> Result<Option<Table<'py, T>>>
where
    O: pyo3::PyClass<Frozen = pyo3::pyclass::boolean_struct::True> + Sync,
{
    let Some(records) = of(owner.get()) else {
        return Ok(None);
    };
    let shape = [records.len(), size_of::<R>() / size_of::<T>()];
    let view = ArrayView2::from_shape(shape, bytemuck::cast_slice(records))
        .map_err(|error| bad_input(error.to_string()))?;
    // SAFETY: The array keeps `owner` alive. That is frozen, so memory which it lends for as long as it is itself borrowed stays
    // in place and unchanged until it is dropped. The array is made read-only before Python sees it.
    let array = unsafe { PyArray2::borrow_from_array(&view, owner.clone().into_any()) };
    array.readwrite().make_nonwriteable();
    Ok(Some(array))
}

/// A feature's vertices, padded with -1.
pub fn padded(vertices: &[u32]) -> [i64; 3] {
    std::array::from_fn(|corner| vertices.get(corner).map_or(-1, |&vertex| vertex.into()))
}

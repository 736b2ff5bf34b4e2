//! Hits as columns, which are unpacked on demand.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use tangency::Hit;

use crate::arrays::{padded, tabulated};
use crate::error::{Result, bad_input};
use crate::stats;

#[pyclass(frozen, module = "tangency._core")]
pub struct Hits(pub tangency::Hits);

#[pymethods]
impl Hits {
    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn column<'py>(&self, py: Python<'py>, name: &str) -> Result<Bound<'py, PyAny>> {
        let (count, hit) = (self.0.len(), |index| self.0.get(index).expect("an index in range"));
        let number = |of: fn(&Hit) -> usize| tabulated(py, count, |index| [of(&hit(index)) as i64]);
        let length = |of: fn(&Hit) -> f32| tabulated(py, count, |index| [of(&hit(index))]);
        let vector = |of: fn(&Hit) -> [f32; 3]| tabulated(py, count, |index| of(&hit(index)));
        match name {
            "query" => number(Hit::query),
            "body" => number(|hit| hit.feature().body().index()),
            "index" => number(|hit| hit.feature().index() as usize),
            "kind" => tabulated(py, count, |index| [hit(index).feature().kind() as u8]),
            "vertices" => tabulated(py, count, |index| padded(hit(index).feature().vertices())),
            "distance" => length(Hit::distance),
            "depth" => length(Hit::depth),
            "signed_distance" => length(Hit::signed_distance),
            "point" => vector(Hit::point),
            "normal" => vector(Hit::normal),
            "weights" => vector(Hit::weights),
            _ => Err(bad_input(format!("hits have no column {name}"))),
        }
    }

    fn stats<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        stats::dictionary(py, self.0.stats())
    }
}

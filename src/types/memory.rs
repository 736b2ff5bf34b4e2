//! Large host allocations, which fail with an error instead of aborting.

use std::sync::Arc;

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::error::{Error, Result};

/// Sets the length of a buffer that the caller is about to overwrite; its contents are unspecified.
pub(crate) fn resize_for_overwrite<T: Zeroable + Clone + Send>(
    buffer: &mut Vec<T>,
    len: usize,
) -> Result<()> {
    if len > buffer.capacity() {
        // Free first, to lower the peak. The headroom costs nothing until it is touched.
        *buffer = Vec::new();
        reserve(buffer, len + len / 8)?;
    }
    buffer.truncate(len);
    // Faulting in fresh pages is a large part of a first frame, so all threads share it.
    let fresh = rayon::iter::repeat_n(T::zeroed(), len - buffer.len());
    buffer.par_extend(fresh.with_min_len((1 << 20) / size_of::<T>()));
    Ok(())
}

/// Its pages are untouched, which saves a pass if the caller writes them on all threads.
pub(crate) fn zeroed<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| Error::OutOfMemory { memory: "host" })
}

#[inline]
pub(crate) fn reserve<T>(buffer: &mut Vec<T>, additional: usize) -> Result<()> {
    buffer.try_reserve(additional).map_err(|_| Error::OutOfMemory { memory: "host" })
}

pub(crate) fn extend<T>(buffer: &mut Vec<T>, values: impl ExactSizeIterator<Item = T>) -> Result<()> {
    reserve(buffer, values.len())?;
    buffer.extend(values);
    Ok(())
}

pub(crate) fn collect<T: Send>(values: impl IndexedParallelIterator<Item = T>) -> Result<Vec<T>> {
    let mut collected = Vec::new();
    reserve(&mut collected, values.len())?;
    collected.par_extend(values);
    Ok(collected)
}

pub(crate) fn copy<T: Copy>(values: &[T]) -> Result<Vec<T>> {
    let mut copy = Vec::new();
    extend(&mut copy, values.iter().copied())?;
    Ok(copy)
}

/// As [`Arc::make_mut`]: copies the values first if a query in flight still holds them.
pub(crate) fn unshare<T: Copy>(shared: &mut Arc<Vec<T>>) -> Result<&mut Vec<T>> {
    if Arc::get_mut(shared).is_none() {
        *shared = Arc::new(copy(shared)?);
    }
    Ok(Arc::make_mut(shared))
}

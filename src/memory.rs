//! Large host allocations, which fail with an error instead of aborting.

use bytemuck::Zeroable;

use crate::{Error, Result};

const EXHAUSTED: Error = Error::OutOfMemory { memory: "host" };

/// Sets the length of a buffer that the caller is about to overwrite; its contents are unspecified.
pub(crate) fn resize_for_overwrite<T: Zeroable + Clone>(buffer: &mut Vec<T>, len: usize) -> Result<()> {
    if len > buffer.capacity() {
        // Free first, to lower the peak. The headroom costs nothing until it is touched.
        *buffer = Vec::new();
        *buffer = bytemuck::allocation::try_zeroed_vec(len + len / 8).map_err(|()| EXHAUSTED)?;
    }
    buffer.resize(len, T::zeroed());
    Ok(())
}

pub(crate) fn reserve<T>(buffer: &mut Vec<T>, additional: usize) -> Result<()> {
    buffer.try_reserve(additional).map_err(|_| EXHAUSTED)
}

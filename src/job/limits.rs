//! How large an input a backend can take.

use super::sets::Shape;
use crate::types::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    /// The most primitives in all BVHs together, for each [`Shape`].
    pub primitives: [u64; 2],
    pub table_words: u64,
}

impl Limits {
    /// `what` names the `count` things in the error.
    pub fn check(&self, shape: Shape, what: &'static str, count: usize) -> Result<()> {
        let (needed, limit) = (count as u64, self.primitives[shape as usize]);
        if needed > limit {
            return Err(Error::TooLarge { what, needed, limit });
        }
        Ok(())
    }
}

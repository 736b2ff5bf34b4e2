//! The result of a broadphase query.

use rayon::prelude::*;

use crate::job::Found;
use crate::types::Stats;

/// Pairs of boxes that touch or overlap, sorted unless the query waived that.
#[derive(Clone)]
pub struct Pairs {
    /// Its keys' memory holds plain pairs.
    pub(crate) found: Found,
}

impl Pairs {
    /// `second_set` is the id of the first box that `b` can be.
    pub(crate) fn unpack(mut found: Found, second_set: u32) -> Self {
        found.keys.par_iter_mut().with_min_len(1 << 16).for_each(|key| {
            *key = bytemuck::cast([key.a(), key.b() - second_set]);
        });
        Self { found }
    }

    /// The pairs, as indices into the caller's boxes. Within one set the lower index is first;
    /// between two, the index into the first set is.
    pub fn as_slice(&self) -> &[[u32; 2]] {
        bytemuck::cast_slice(&self.found.keys)
    }

    /// The time and work that the query took.
    pub fn stats(&self) -> &Stats {
        &self.found.stats
    }
}

impl std::ops::Deref for Pairs {
    type Target = [[u32; 2]];

    fn deref(&self) -> &[[u32; 2]] {
        self.as_slice()
    }
}

impl<'a> IntoIterator for &'a Pairs {
    type Item = &'a [u32; 2];
    type IntoIter = std::slice::Iter<'a, [u32; 2]>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl std::fmt::Debug for Pairs {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self).finish()
    }
}

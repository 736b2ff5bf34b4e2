//! How a block is searched: whole, or in part if it is too large for the budget.
//!
//! A stride over the targets bounds the traversal, and a hash of each pair then bounds the tests. Both are chosen from
//! exact counts, so the choice is the same however a backend got to them.

use bytemuck::{Pod, Zeroable};

use crate::job::hash::hash_key;
use crate::types::ContactKey;

/// A block with more pair tests is subsampled whatever the budget. Its candidates then fit any GPU's buffers.
pub(super) const MAX_BLOCK_TESTS: u32 = 1 << 22;
/// A stride is at least as long as a leaf.
const STRIDE_BITS: u32 = 4;
const MAX_STRIDE_BITS: u32 = 28;

/// The targets whose place in their BVH, under `mask`, equals `offset`. The default takes all.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct Stride {
    pub mask: u32,
    pub offset: u32,
}

impl Stride {
    /// From a place to the first that is taken.
    #[cfg_attr(optimized, inline(always))]
    pub fn distance(self, place: u32) -> u32 {
        self.offset.wrapping_sub(place) & self.mask
    }
}

/// A block that a backend is to search.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Draw {
    pub block: u32,
    /// The search may stop once it has counted more pair tests than this.
    pub limit: u32,
    pub stride: Stride,
    /// A pair whose hash is higher is left out, and not counted.
    pub max_hash: u32,
}

impl Draw {
    #[inline]
    pub fn keeps(&self, key: ContactKey, salt: u32) -> bool {
        hash_key(key, salt) <= self.max_hash
    }
}

/// The sizes that decide how one block is subsampled, in pair tests.
#[derive(Clone, Copy)]
pub(super) struct Quota {
    /// Above this it is thinned, to about `thinned`.
    pub whole: u32,
    pub thinned: u32,
    /// Above this it gets a longer stride.
    pub traversed: u32,
}

/// How much of a block is searched, and what that has been seen to cost.
#[derive(Clone, Copy)]
pub(super) struct Subsample {
    stride_bits: u32,
    max_hash: u32,
    /// Before thinning, and at this stride: a lower bound on the pair tests, and whether it is their number.
    seen: u32,
    is_counted: bool,
    /// Those that thinning leaves.
    thinned: Option<u32>,
}

impl Subsample {
    pub const WHOLE: Self =
        Self { stride_bits: 0, max_hash: u32::MAX, seen: 0, is_counted: false, thinned: None };

    pub fn is_strided(&self) -> bool {
        self.stride_bits > 0
    }

    pub fn is_whole(&self) -> bool {
        !self.is_strided() && self.max_hash == u32::MAX
    }

    /// The probability that a pair is searched, given that its block is.
    pub fn probability(&self) -> f64 {
        (f64::from(self.max_hash) + 1.0) / (1u64 << (u32::BITS + self.stride_bits)) as f64
    }

    /// Whether an earlier contact is left to the search. With a stride all are, since the host cannot tell which it takes.
    #[inline]
    pub fn replaces(&self, key: ContactKey, salt: u32) -> bool {
        self.is_strided() || hash_key(key, salt) <= self.max_hash
    }

    pub fn seen(&self) -> u32 {
        self.seen
    }

    /// About how many pair tests the whole block has.
    pub fn whole_tests(&self) -> f32 {
        self.seen as f32 * (1u32 << self.stride_bits) as f32
    }

    /// Its pair tests, if they are known.
    pub fn tests(&self) -> Option<u32> {
        if self.max_hash == u32::MAX { self.is_counted.then_some(self.seen) } else { self.thinned }
    }

    pub fn max_tests(&self) -> Option<u32> {
        self.tests().or(self.is_counted.then_some(self.seen))
    }

    /// `random` picks the stride's offset.
    pub fn draw(&self, block: u32, limit: u32, random: u32) -> Draw {
        let mask = (1 << self.stride_bits) - 1;
        let limit = if self.stride_bits == MAX_STRIDE_BITS { u32::MAX } else { limit };
        Draw { block, limit, stride: Stride { mask, offset: random & mask }, max_hash: self.max_hash }
    }

    /// `count` is a lower bound unless it `is_exact`.
    pub fn counted(&mut self, count: u32, is_exact: bool) {
        if self.max_hash == u32::MAX {
            (self.seen, self.is_counted) = (self.seen.max(count), self.is_counted || is_exact);
        } else if is_exact {
            self.thinned = Some(count);
        }
    }

    /// The next smaller one, if what has been seen of this exceeds the quota.
    pub fn reduced(&self, quota: Quota) -> Option<Self> {
        if self.max_hash < u32::MAX {
            None
        } else if self.seen > quota.traversed && self.stride_bits < MAX_STRIDE_BITS {
            Some(Self { stride_bits: self.stride_bits + STRIDE_BITS, ..Self::WHOLE })
        } else if self.is_counted && self.seen > quota.whole {
            let max_hash = (u64::from(quota.thinned) << u32::BITS) / u64::from(self.seen);
            Some(Self { max_hash: max_hash as u32, ..*self })
        } else {
            None
        }
    }
}

//! A small queue that takes the set lanes of a mask without a branch.

use fearless_simd::{prelude::*, u32x16};

use crate::cpu::simd::LANES;

pub(crate) const QUEUE: usize = 1024;

/// For each mask of eight lanes, the numbers of those that are set, a byte each from the lowest.
pub(crate) const LANE_LISTS: [u64; 256] = {
    let (mut lists, mut mask) = ([0; 256], 1usize);
    while mask < 256 {
        lists[mask] = lists[mask & (mask - 1)] << 8 | mask.trailing_zeros() as u64;
        mask += 1;
    }
    lists
};

/// Entries of a query leaf's place in its packet, a lane, and a number.
pub(crate) struct Queue {
    /// The leaf in the high four bits, and the lane in the low.
    places: [u8; QUEUE + LANES],
    numbers: [u32; QUEUE + LANES],
    len: usize,
}

impl Queue {
    pub const EMPTY: Self = Self { places: [0; QUEUE + LANES], numbers: [0; QUEUE + LANES], len: 0 };

    /// Adds an entry for each of `lanes`. All sixteen are written, and only those counted.
    #[cfg_attr(optimized, inline(always))]
    pub fn push<V: Simd>(&mut self, simd: V, query: usize, lanes: u32, number: u32) {
        let mut len = self.len;
        u32x16::splat(simd, number).store_slice(&mut self.numbers[len..len + LANES]);
        for first in [0, 8] {
            let half = (lanes >> first) as u8;
            let places =
                LANE_LISTS[usize::from(half)] + u64::from_le_bytes([(query * LANES + first) as u8; 8]);
            self.places[len..len + 8].copy_from_slice(&places.to_le_bytes());
            len += half.count_ones() as usize;
        }
        self.len = len;
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn is_full(&self) -> bool {
        self.len > QUEUE
    }

    /// Each entry's.
    #[cfg_attr(optimized, inline(always))]
    pub fn leaves(&self) -> impl ExactSizeIterator<Item = usize> {
        self.places[..self.len].iter().map(|&place| usize::from(place) / LANES)
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, usize, u32)> {
        self.first(self.len)
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn drain(&mut self) -> impl ExactSizeIterator<Item = (usize, usize, u32)> {
        let len = std::mem::take(&mut self.len);
        self.first(len)
    }

    #[cfg_attr(optimized, inline(always))]
    fn first(&self, len: usize) -> impl ExactSizeIterator<Item = (usize, usize, u32)> {
        let entries = self.places[..len].iter().zip(&self.numbers[..len]);
        entries.map(|(&place, &number)| (usize::from(place) / LANES, usize::from(place) % LANES, number))
    }
}

//! Cuts the sorted primitives into leaves: the largest subtrees of their radix tree that fit in one.

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::keys::Keyed;
use crate::cpu::BLOCK;
use crate::job::bvh::MAX_LEAF_SIZE;

/// A leaf's primitives, one to a lane. Spare lanes repeat the last primitive.
#[repr(C, align(64))]
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Leaf<const W: usize> {
    pub columns: [[f32; MAX_LEAF_SIZE]; W],
    pub ids: [u32; MAX_LEAF_SIZE],
}

impl<const W: usize> Leaf<W> {
    #[cfg_attr(optimized, inline(always))]
    pub fn primitive(&self, lane: usize) -> [f32; W] {
        std::array::from_fn(|column| self.columns[column][lane])
    }
}

/// Where the leaves start.
#[derive(Default)]
pub(crate) struct Cuts {
    /// The place in sorted order of each leaf's first primitive, then the number of primitives.
    pub starts: Vec<u32>,
    /// The depth in the radix tree at which each leaf parts from the one before.
    pub depths: Vec<u8>,
}

impl Cuts {
    pub fn find(&mut self, sorted: &[Keyed], leaf_size: usize, world_bits: u32) {
        let blocks: Vec<_> = (0..sorted.len().div_ceil(BLOCK))
            .into_par_iter()
            .map(|block| cut_block(sorted, block * BLOCK, leaf_size, world_bits as u8))
            .collect();
        self.starts.clear();
        self.depths.clear();
        for block in blocks {
            self.starts.extend(block.starts);
            self.depths.extend(block.depths);
        }
        self.starts.push(sorted.len() as u32);
    }
}

/// Any `leaf_size + 1` primitives in a row are too many for a leaf, so their shallowest split is a cut.
/// So is every split between worlds.
fn cut_block(sorted: &[Keyed], first: usize, leaf_size: usize, world_bits: u8) -> Cuts {
    let len = BLOCK.min(sorted.len() - first);
    // Entry `i` is the split before primitive `first + i - leaf_size`. Past the ends it stays 0, which no
    // real split equals, so a window that overhangs cuts nothing but the start.
    let mut depths = vec![0u8; len + 2 * leaf_size];
    for place in first.saturating_sub(leaf_size).max(1)..(first + len + leaf_size).min(sorted.len()) {
        depths[place + leaf_size - first] = split_depth(sorted, place);
    }
    let mut shallowest = vec![u8::MAX; len + leaf_size];
    for shift in 0..leaf_size {
        shallowest.iter_mut().zip(&depths[shift..]).for_each(|(min, &depth)| *min = depth.min(*min));
    }
    let depths = &depths[leaf_size..][..len];
    let mut deepest = vec![0u8; len];
    for shift in 1..=leaf_size {
        deepest.iter_mut().zip(&shallowest[shift..]).for_each(|(max, &depth)| *max = depth.max(*max));
    }

    // Every place is written and only a cut is kept, since a branch here would be mispredicted.
    let mut starts = vec![0; len];
    let mut count = 0;
    for (offset, (depth, window)) in depths.iter().zip(deepest).enumerate() {
        starts[count] = (first + offset) as u32;
        count += usize::from((*depth == window) | (*depth <= world_bits));
    }
    let starts = starts[..count].to_vec();
    Cuts { depths: starts.iter().map(|&start| depths[start as usize - first]).collect(), starts }
}

/// One more than the leading bits that a primitive shares with the one before; places break ties.
#[cfg_attr(optimized, inline(always))]
fn split_depth(sorted: &[Keyed], place: usize) -> u8 {
    let differing = sorted[place - 1].key ^ sorted[place].key;
    let tie = ((place - 1) as u32 ^ place as u32).leading_zeros();
    (1 + differing.leading_zeros() + if differing == 0 { tie } else { 0 }) as u8
}

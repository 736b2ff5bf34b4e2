//! Cuts the sorted elements into leaves: the largest subtrees of their radix tree that fit in one.

use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch, prelude::*};
use rayon::prelude::*;

use super::keys::Keyed;
use super::shapes::load;
use super::{BLOCK, Shape};
use crate::geometry::aabb;
use crate::structure::{MAX_LEAF_SIZE, Node};

/// A leaf's elements, one to a lane. Spare lanes repeat the last element.
#[repr(C, align(64))]
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Leaf<const W: usize> {
    pub columns: [[f32; MAX_LEAF_SIZE]; W],
    pub ids: [u32; MAX_LEAF_SIZE],
}

impl<const W: usize> Leaf<W> {
    #[inline(always)]
    pub fn element(&self, lane: usize) -> [f32; W] {
        std::array::from_fn(|column| self.columns[column][lane])
    }
}

/// Where the leaves start.
#[derive(Default)]
pub(super) struct Cuts {
    /// The place in sorted order of each leaf's first element, then the number of elements.
    pub starts: Vec<u32>,
    /// The depth in the radix tree at which each leaf parts from the one before.
    pub depths: Vec<u8>,
}

impl Cuts {
    pub fn find(&mut self, sorted: &[Keyed], leaf_size: usize) {
        let blocks: Vec<_> = (0..sorted.len().div_ceil(BLOCK))
            .into_par_iter()
            .map(|block| cut_block(sorted, block * BLOCK, leaf_size))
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

/// Any `leaf_size + 1` elements in a row are too many for a leaf, so their shallowest split is a cut.
fn cut_block(sorted: &[Keyed], first: usize, leaf_size: usize) -> Cuts {
    let len = BLOCK.min(sorted.len() - first);
    // Entry `i` is the split before element `first + i - leaf_size`. Past the ends it stays 0,
    // which no real split equals, so a window that overhangs cuts nothing but the start.
    let mut depths = vec![0u8; len + 2 * leaf_size];
    for place in first.saturating_sub(leaf_size).max(1)..(first + len + leaf_size).min(sorted.len()) {
        depths[place + leaf_size - first] = split_depth(sorted, place);
    }
    let mut shallowest = vec![u8::MAX; len + leaf_size];
    for shift in 0..leaf_size {
        shallowest.iter_mut().zip(&depths[shift..]).for_each(|(least, &depth)| *least = depth.min(*least));
    }
    let depths = &depths[leaf_size..][..len];
    let mut deepest = vec![0u8; len];
    for shift in 1..=leaf_size {
        deepest.iter_mut().zip(&shallowest[shift..]).for_each(|(most, &depth)| *most = depth.max(*most));
    }

    // Every place is written and only a cut is kept, since a branch here would be mispredicted.
    let mut starts = vec![0; len];
    let mut count = 0;
    for (offset, (depth, window)) in depths.iter().zip(deepest).enumerate() {
        starts[count] = (first + offset) as u32;
        count += usize::from(*depth == window);
    }
    let starts = starts[..count].to_vec();
    Cuts { depths: starts.iter().map(|&start| depths[start as usize - first]).collect(), starts }
}

/// One more than the leading bits that an element shares with the one before; places break ties.
#[inline(always)]
fn split_depth(sorted: &[Keyed], place: usize) -> u8 {
    let differing = sorted[place - 1].key ^ sorted[place].key;
    let tie = ((place - 1) as u32 ^ place as u32).leading_zeros();
    (1 + differing.leading_zeros() + if differing == 0 { tie } else { 0 }) as u8
}

/// Gathers each leaf's elements, and gives its node a box and a link.
pub(super) fn fill<const W: usize, S: Shape<W>>(
    level: Level,
    elements: &[[f32; W]],
    sorted: &[Keyed],
    starts: &[u32],
    leaves: &mut [Leaf<W>],
    nodes: &mut [Node],
) {
    const TASK: usize = BLOCK / MAX_LEAF_SIZE;
    let tasks = leaves.par_chunks_mut(TASK).zip(nodes.par_chunks_mut(2 * TASK));
    tasks.enumerate().for_each(|(task, (leaves, nodes))| {
        let starts = &starts[task * TASK..];
        dispatch!(level, simd => fill_task::<W, S, _>(simd, elements, sorted, starts, leaves, nodes));
    });
}

#[inline(always)]
fn fill_task<const W: usize, S: Shape<W>, V: Simd>(
    simd: V,
    elements: &[[f32; W]],
    sorted: &[Keyed],
    starts: &[u32],
    leaves: &mut [Leaf<W>],
    nodes: &mut [Node],
) {
    // A loop that does nothing but fetch keeps many cache misses in flight.
    let sorted = &sorted[starts[0] as usize..starts[leaves.len()] as usize];
    let gathered: Vec<_> = sorted.iter().map(|keyed| elements[keyed.index as usize]).collect();

    for (leaf, span) in leaves.iter_mut().zip(starts.windows(2)) {
        let (first, last) = ((span[0] - starts[0]) as usize, (span[1] - starts[0]) as usize - 1);
        for lane in 0..MAX_LEAF_SIZE {
            let place = (first + lane).min(last);
            leaf.ids[lane] = sorted[place].index;
            for (column, value) in leaf.columns.iter_mut().zip(gathered[place]) {
                column[lane] = value;
            }
        }
    }
    for ((leaf, &link), nodes) in leaves.iter().zip(starts).zip(nodes.chunks_exact_mut(2)) {
        let [lo, hi] = S::boxes(load(simd, &leaf.columns));
        let lo = [lo[0].reduce_min(), lo[1].reduce_min(), lo[2].reduce_min()];
        let hi = [hi[0].reduce_max(), hi[1].reduce_max(), hi[2].reduce_max()];
        let [lo, hi] = aabb::grow([lo, hi], 0.0);
        nodes[1] = Node { lo, link, hi, escape: 0 };
    }
}

//! The integer structure of a tree, which both backends build bit for bit alike.

use bytemuck::{Pod, Zeroable};

/// Bits of each coordinate in a Morton key.
pub(crate) const AXIS_BITS: u32 = 20;
/// Keys are cut to a whole number of digits of this many bits.
pub(crate) const DIGIT_BITS: u32 = 8;
/// The grid spans at most 2^this times the scene's core, which leaves the core 8 bits an axis.
pub(crate) const OUTLIER_OCTAVES: i32 = 12;
pub(crate) const MAX_SAMPLES: u32 = 1024;
pub(crate) const MAX_LEAF_SIZE: usize = 16;

/// How many elements the grid is fitted to: a power of two near 2√count.
///
/// About √count elements then lie outside the samples' bounds, so even if all of them clamp to
/// one cell, their pairs cost no more than one pass over the scene.
pub(crate) fn sample_count(count: usize) -> u32 {
    (2 * count.isqrt() as u32).next_power_of_two().clamp(64, MAX_SAMPLES)
}

/// Key bits to add when a scene is so large that its samples understate how close elements come.
pub(crate) fn unsampled_bits(count: usize) -> u32 {
    count.div_ceil(MAX_SAMPLES.pow(2) as usize).next_power_of_two().ilog2()
}

/// The grid of cubic cells that positions are quantised to.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct Grid {
    /// Positions are clamped to `lo..=hi`, given as order-preserving integers.
    pub lo: [i32; 3],
    /// A cell's side is 2^(cell - 150): one step of a float whose exponent field is `cell`.
    pub cell: i32,
    pub hi: [i32; 3],
    /// How many leading bits of a key are kept and sorted.
    pub key_bits: u32,
}

/// A node of a tree. Leaf `k` is node `2k + 1`; branch `k`, whose run of leaves starts or ends at
/// leaf `k`, is node `2k`. The root is node 0.
///
/// One more leaf follows the last, so that every leaf's elements end where the next one's start.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct Node {
    pub lo: [f32; 3],
    /// A branch's left child, or the place of a leaf's first element in sorted order.
    pub link: u32,
    pub hi: [f32; 3],
    /// Where a walk goes after this subtree. Half of it is the first leaf not yet passed.
    pub escape: u32,
}

pub(crate) const fn leaf_node(leaf: usize) -> usize {
    2 * leaf + 1
}

/// How many nodes hold a tree, the closing leaf included.
pub(crate) const fn node_count(leaves: usize) -> usize {
    leaf_node(leaves) + 1
}

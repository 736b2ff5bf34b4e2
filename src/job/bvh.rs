//! The integer structure of an LBVH, which both backends build bit for bit alike.

use bytemuck::{Pod, Zeroable};

/// Bits of each coordinate in a Morton key.
pub(crate) const AXIS_BITS: u32 = 20;
/// Keys are cut to a whole number of digits of this many bits.
pub(crate) const DIGIT_BITS: u32 = 8;
pub(crate) const MAX_SAMPLES: u32 = 1024;
/// Each sample that shares a cell with another stands for about one wasted pair test a primitive.
pub(crate) const MAX_CROWDED_SAMPLES: usize = 4;
/// The stretch between two breakpoints has at most 2^this cells, so that all stretches fit on an axis.
pub(crate) const STRETCH_BITS: i32 = (AXIS_BITS - MAX_SAMPLES.ilog2()) as i32;
pub(crate) const MAX_LEAF_SIZE: usize = 16;

/// How many primitives the grid is fitted to: a power of two near 2√count.
///
/// About √count primitives then lie outside the samples' bounds, so even if all of them clamp to one cell,
/// their pairs cost no more than one pass over the scene.
pub(crate) fn sample_count(count: usize) -> u32 {
    (2 * count.isqrt() as u32).next_power_of_two().clamp(64, MAX_SAMPLES)
}

/// Key bits to add when a scene is so large that its samples understate how close primitives come.
pub(crate) fn unsampled_bits(count: usize) -> u32 {
    count.div_ceil(MAX_SAMPLES.pow(2) as usize).next_power_of_two().ilog2()
}

/// The grid of cubic cells that positions are quantised to.
///
/// Where groups lie so far apart that even cells cannot resolve them, every sample becomes a breakpoint on
/// each axis, and a long stretch between two breakpoints gets longer cells.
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
    /// How many breakpoints each axis has: none, or a power of two.
    pub breakpoints: u32,
    /// How many leading bits of a key are its primitive's world, above the Morton code.
    pub world_bits: u32,
    pub unused: [u32; 2],
}

/// A node of a BVH, numbered after Karras (2012). Leaf `k` is node `2k + 1`. Internal node (branch) `k`,
/// whose run of leaves starts or ends at leaf `k`, is node `2k`. The root is node 0.
///
/// One more leaf follows the last, so that every leaf's primitives end where the next one's start.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct Node {
    pub lo: [f32; 3],
    /// An internal node's left child, or the place of a leaf's first primitive in sorted order.
    pub link: u32,
    pub hi: [f32; 3],
    /// The escape link: where a stackless traversal goes after this subtree. Half of it is the first leaf not
    /// yet passed.
    pub escape: u32,
}

pub(crate) const fn leaf_node(leaf: usize) -> usize {
    2 * leaf + 1
}

/// How many nodes hold a BVH, the closing leaf included.
pub(crate) const fn node_count(leaves: usize) -> usize {
    leaf_node(leaves) + 1
}

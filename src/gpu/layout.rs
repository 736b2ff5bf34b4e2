//! The host's side of the structs in `shaders/common/types.wgsl`.

use bytemuck::{Pod, Zeroable};

use crate::structure::Grid;

/// All trees lie in the same buffers, so a walk between two needs no more bindings than within one.
pub(super) const MAX_TREES: usize = 2;
/// How often the rest of a walk can be split into work items.
pub(super) const SPLIT_ROUNDS: usize = 2;

/// [`Status::flags`]: the search found more than [`SearchParams::stop_above`] pairs, and gave up.
pub(super) const STOPPED: u32 = 1;
/// [`Status::flags`]: work items did not fit.
pub(super) const WORK_OVERFLOW: u32 = 2;
/// [`Status::flags`]: a walk outlasted the last round, which only a faulty driver can bring about.
pub(super) const UNFINISHED: u32 = 4;

/// What the build leaves on the device about one tree.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct Tree {
    pub grid: Grid,
    /// Where the tree's elements and nodes start in the shared buffers. Links are relative to these.
    pub element_base: u32,
    pub node_base: u32,
    pub leaves_needed: u32,
    /// 0 if the leaves did not fit, so that later kernels do nothing.
    pub leaf_count: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct BuildParams {
    pub tree: u32,
    pub count: u32,
    pub element_base: u32,
    pub node_base: u32,
    pub leaf_size: u32,
    pub leaf_capacity: u32,
    pub samples: u32,
    pub unsampled_bits: u32,
    pub tiles: u32,
    /// The sort's pass, or the pyramid's level.
    pub step: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct SearchParams {
    /// The tree that the leaves of tree 0 walk through, and how many elements it has.
    pub target_tree: u32,
    pub target_count: u32,
    /// The page: runs of leaves, whose ends may lie beyond the last.
    pub query_begin: u32,
    pub query_end: u32,
    pub target_begin: u32,
    pub target_end: u32,
    pub margin: f32,
    pub box_margin: f32,
    /// The most work items that one walk is split into.
    pub fan_out: u32,
    /// For each round.
    pub work_capacity: u32,
    pub pair_capacity: u32,
    pub stop_above: u32,
    pub round: u32,
}

/// What a search leaves on the device. Counts go on past the capacities, and so give those needed.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct Status {
    pub flags: u32,
    /// Borderline pairs included.
    pub pairs: u32,
    pub borderline: u32,
    /// 1 if ordering must cut rows into buckets.
    pub long_rows: u32,
    pub work: [u32; SPLIT_ROUNDS],
    pub nodes_visited: u64,
    pub pair_tests: u64,
}

/// Arguments of indirect dispatches, each beside the count that its kernels check against.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct Plan {
    pub work_groups: [u32; 3],
    pub work_count: u32,
    pub pair_groups: [u32; 3],
    pub pair_count: u32,
    pub refine_groups: [u32; 3],
    pub refined: u32,
    pub bucket_blocks: [u32; 3],
    pub unused: u32,
}

/// A query leaf, and a run of target leaves that it has yet to walk.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct WorkItem {
    pub query: u32,
    pub begin: u32,
    pub end: u32,
}

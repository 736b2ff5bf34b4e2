//! The host's side of the structs in `shaders/common/types.wgsl`.

use bytemuck::{Pod, Zeroable};

use crate::geometry::lattice::Lattice;
use crate::geometry::period::Period;
use crate::job::{MAX_SETS, TableOffsets};
use crate::structure::Grid;

pub(super) const MAX_WALKS: usize = 32;
/// How often the rest of a walk can be split into work items.
pub(super) const SPLIT_ROUNDS: usize = 2;
/// A branch's growth is summed in steps of one over this.
pub(super) const GROWTH_UNIT: u32 = 16;

/// The outputs that kernels append to: contacts, and candidates for them.
pub(super) const PAIRS: usize = 0;
pub(super) const QUEUE: usize = 1;

/// [`Status::flags`]: the search gave up, at [`SearchParams::stop_above`] or for a spoilt tree.
pub(super) const STOPPED: u32 = 1;
/// [`Status::flags`]: work items did not fit.
pub(super) const WORK_OVERFLOW: u32 = 2;
/// [`Status::flags`]: a walk outlasted the last round, which only a faulty driver can bring about.
pub(super) const UNFINISHED: u32 = 4;
/// [`Status::flags`]: candidates did not fit.
pub(super) const QUEUE_OVERFLOW: u32 = 8;

/// What the build leaves on the device about one tree.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct Tree {
    pub grid: Grid,
    pub leaves_needed: u32,
    /// 0 if the leaves did not fit, so that later kernels do nothing.
    pub leaf_count: u32,
    pub unused: [u32; 2],
}

/// Where a tree starts in each of the buffers that all trees share. Links are relative to these.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(super) struct Bases {
    /// Among the elements of its shape.
    pub elements: u32,
    pub ids: u32,
    pub nodes: u32,
    pub tree: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct BuildParams {
    pub at: TableOffsets,
    pub base: Bases,
    pub lattice: Lattice,
    /// These four describe the [`Set`](crate::job::Set).
    pub count: u32,
    pub feature: u32,
    pub first: u32,
    pub listed: u32,
    pub leaf_size: u32,
    pub leaf_capacity: u32,
    pub samples: u32,
    pub unsampled_bits: u32,
    pub tiles: u32,
    pub skin: f32,
    /// Whether boxes are fitted only if an element has left its own.
    pub lazy: u32,
    pub is_new: u32,
    /// Whether too much growth stops the search.
    pub may_spoil: u32,
    /// The sort's pass, or the pyramid's level.
    pub step: u32,
    /// Where in the input the vertices' ends start, and the solids.
    pub ends: u32,
    pub solids: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct SearchParams {
    pub at: TableOffsets,
    pub period: Period,
    pub queries: Bases,
    pub targets: Bases,
    pub first_rows: [u32; 8],
    pub region: [[f32; 4]; 2],
    /// Of [`PAIRS`] and the [`QUEUE`], and the counts beyond which the search gives up.
    pub capacities: [u32; 2],
    pub stop_above: [u32; 2],
    pub most_targets: u32,
    pub margin: f32,
    pub box_margin: f32,
    pub element_margin: f32,
    /// For each round.
    pub work_capacity: u32,
    /// The walk's place in the job.
    pub walk: u32,
    pub kind: u32,
    pub query_feature: u32,
    pub target_feature: u32,
    /// Of the target set.
    pub world_starts: u32,
    /// The page: runs of leaves, whose ends may lie beyond the last.
    pub query_begin: u32,
    pub query_end: u32,
    pub target_begin: u32,
    pub target_end: u32,
    /// The most work items that one walk is split into.
    pub fan_out: u32,
    /// The query leaves are walked in slices, and the queue is drained after each.
    pub slices: u32,
    pub slice: u32,
    pub round: u32,
    /// For a pair with no impact.
    pub gap_limit: f32,
    /// For a sweep: where in the input the vertices' ends start, its options, and whether it is for a safe step.
    pub ends: u32,
    pub sweep_steps: u32,
    pub resting_fraction: f32,
    pub prunes: u32,
    /// Where in the input the solids start.
    pub solids: u32,
    /// The first invocation of this part of a dispatch.
    pub first: u32,
    /// Where among the ids each tree's labels start.
    pub query_labels: u32,
    pub target_labels: u32,
    /// While there are fewer walks than this, several invocations share each.
    pub device_width: u32,
}

/// Particles, segments, triangles and solids, fixed and moving.
pub(super) const MAX_SEARCHED: usize = 8;

/// A tree that seekers look in.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct Searched {
    pub base: Bases,
    pub feature: u32,
    pub world_starts: u32,
    pub unused: [u32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct NearestParams {
    pub at: TableOffsets,
    pub searched: [Searched; MAX_SEARCHED],
    /// As in a search, whose way of reporting its work this shares. Hits take the place of pairs.
    pub capacities: [u32; 2],
    pub stop_above: [u32; 2],
    pub sets: u32,
    pub solids: u32,
    pub wanted: u32,
    /// The seekers to take or, if it `resumes`, the items, which follow the room for new ones.
    pub first: u32,
    pub count: u32,
    pub resumes: u32,
    pub work_capacity: u32,
    pub unused: u32,
}

/// What a seeker has yet to look in, and how far.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct Subtree {
    pub seeker: u32,
    /// Among the trees that are searched.
    pub place: u32,
    pub node: u32,
    pub limit: f32,
}

/// Where a body's positions lie in the caller's buffer, in words, and where they go.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct LoadParams {
    pub first_word: u32,
    pub stride: u32,
    pub first_vertex: u32,
    pub count: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct PublishParams {
    pub capacity: u32,
    /// A bit for each that was walked.
    pub trees: u32,
}

/// The `TangencyStatus` of `shaders/contacts.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct Published {
    pub workgroups: [u32; 3],
    pub count: u32,
    pub flags: u32,
    pub needed: u32,
    pub recordings: u32,
    pub missed: u32,
    pub most_needed: u32,
}

/// What a recording leaves on the device. Counts go on past the capacities, and so give those needed.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct Status {
    pub nodes_visited: u64,
    pub pair_tests: u64,
    pub flags: u32,
    /// To [`PAIRS`], borderline ones included, and in the present slice to the [`QUEUE`].
    pub appended: [u32; 2],
    pub borderline: u32,
    /// 1 if ordering must cut rows into buckets.
    pub long_rows: u32,
    /// The work items of the present slice, and the most of any round so far.
    pub work: [u32; SPLIT_ROUNDS],
    pub work_needed: u32,
    /// For each walk, the most candidates in one of its slices.
    pub queue_needed: [u32; MAX_WALKS],
    /// A bit for each tree in which an element left its box, and for each that a refit spoilt.
    pub escaped: u32,
    pub spoilt: u32,
    /// For each refitted tree, the sum over its branches.
    pub growth: [u32; MAX_SETS],
    /// How many distinct pairs a sampled frame tested.
    pub trials: u32,
    /// How many floats below 1 the earliest hit of a safe step lies, so that a cleared status has none.
    pub pruned: u32,
    /// The complement of the first vertex that was loaded with a bad position, or 0.
    pub bad_vertex: u32,
    pub unused: u32,
}

impl Status {
    pub fn horizon(&self) -> f32 {
        f32::from_bits(1f32.to_bits() - self.pruned)
    }
}

/// Arguments of indirect dispatches, each beside the count that its kernels check against.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct Plan {
    pub work_groups: [u32; 3],
    pub work_count: u32,
    pub queue_groups: [u32; 3],
    pub queue_count: u32,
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

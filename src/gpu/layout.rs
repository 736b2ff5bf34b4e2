//! The host's side of the structs in `shaders/shared/types.wgsl`.

use bytemuck::{Pod, Zeroable};

use crate::geometry::lattice::Lattice;
use crate::job::bvh::Grid;
use crate::job::{MAX_SETS, TableOffsets};

pub(crate) const MAX_TRAVERSALS: usize = 32;
/// How often the rest of a traversal can be split into work items.
pub(crate) const SPLIT_ROUNDS: usize = 2;
/// An internal node's growth is summed in steps of one over this.
pub(crate) const GROWTH_UNIT: u32 = 16;

/// The outputs that kernels append to: contacts, and candidates for them.
pub(crate) const PAIRS: usize = 0;
pub(crate) const QUEUE: usize = 1;

/// [`Status::flags`]: the search gave up, at [`SearchParams::stop_above`] or for a degraded BVH.
pub(crate) const STOPPED: u32 = 1;
/// [`Status::flags`]: work items did not fit.
pub(crate) const WORK_OVERFLOW: u32 = 2;
/// [`Status::flags`]: a traversal outlasted the last round, which only a faulty driver can bring about.
pub(crate) const UNFINISHED: u32 = 4;
/// [`Status::flags`]: candidates did not fit.
pub(crate) const QUEUE_OVERFLOW: u32 = 8;

/// In [`Status::bad_vertex`].
pub(crate) const BAD_QUERY: u32 = 1 << 31;

/// What the build leaves on the device about one BVH.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct BvhHeader {
    pub grid: Grid,
    pub leaves_needed: u32,
    /// 0 if the leaves did not fit, so that later kernels do nothing.
    pub leaf_count: u32,
    pub unused: [u32; 2],
}

/// Where a BVH starts in each of the buffers that all BVHs share. Links are relative to these.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct Bases {
    /// Among the primitives of its shape.
    pub primitives: u32,
    pub ids: u32,
    pub nodes: u32,
    pub bvh: u32,
}

/// One BVH of a batch.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct BvhParams {
    pub base: Bases,
    /// These four describe the [`PrimitiveSet`](crate::job::PrimitiveSet).
    pub count: u32,
    pub feature: u32,
    pub first: u32,
    pub listed: u32,
    pub leaf_capacity: u32,
    pub samples: u32,
    pub unsampled_bits: u32,
    /// Where it starts in the build's buffers: among the primitives, at a multiple of 32; among the rows of the
    /// sort's counts; and among the breakpoints.
    pub first_place: u32,
    pub first_row: u32,
    pub first_breakpoint: u32,
    pub unused: [u32; 2],
}

/// Enough for a cloth on a fixed mesh.
pub(crate) const MAX_BATCH_BVHS: usize = 6;

/// A batch of BVHs that get the same update in the same dispatches.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct BuildParams {
    pub at: TableOffsets,
    pub lattice: Lattice,
    pub bvhs: [BvhParams; MAX_BATCH_BVHS],
    pub bvh_count: u32,
    pub leaf_size: u32,
    /// The primitives that one workgroup of the sort takes.
    pub sort_tile: u32,
    /// The most that the recorded passes sort.
    pub key_bits: u32,
    pub skin: f32,
    /// Whether AABBs are fitted only if a primitive has left its own.
    pub lazy: u32,
    pub is_new: u32,
    /// The growth beyond which a refit marks its BVH as degraded, in steps of [`GROWTH_UNIT`], or 0 for none.
    pub max_growth: u32,
    /// The sort's pass, or the pyramid's level.
    pub step: u32,
    /// Where in the input the simplices' vertices start, how far from them their ends do, and where the OBBs do.
    pub starts: u32,
    pub ends: u32,
    pub obbs: u32,
    /// The predicate by which a degraded BVH is rebuilt at once. With 0 it stops the search instead.
    pub rebuilds_if: u32,
    pub unused: [u32; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct SearchParams {
    pub at: TableOffsets,
    pub queries: Bases,
    pub targets: Bases,
    pub first_rows: [u32; 8],
    pub region: [[f32; 4]; 2],
    /// Of [`PAIRS`] and the [`QUEUE`], and the counts beyond which the search gives up.
    pub capacities: [u32; 2],
    pub stop_above: [u32; 2],
    pub max_targets: u32,
    pub margin: f32,
    pub aabb_margin: f32,
    pub primitive_margin: f32,
    /// For each round.
    pub work_capacity: u32,
    /// The traversal's place in the job.
    pub traversal: u32,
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
    /// The most work items that one traversal is split into.
    pub fan_out: u32,
    /// The query leaves are traversed in slices, and the queue is drained after each.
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
    /// Where in the input the OBBs start.
    pub obbs: u32,
    /// The first invocation of this part of a dispatch.
    pub first: u32,
    /// Where among the ids each BVH's labels start.
    pub query_labels: u32,
    pub target_labels: u32,
    /// While there are fewer traversals than this, several invocations share each.
    pub device_width: u32,
    /// The predicates whose dispatches this recording lacks.
    pub unrecorded: u32,
    /// For a [batch of drawn blocks](super::sampling::blocks), and otherwise 0.
    pub draw_count: u32,
    pub salt: u32,
    pub doubtful_capacity: u32,
    /// For surface contacts, the tangent of half the crease angle.
    pub crease_slope: f32,
    /// Whether the queue holds the pairs that a sweep's first pass has left.
    pub is_requeued: u32,
    /// For a resident sampler, where among the work items each leaf's draw starts, and otherwise 0.
    pub first_draw: u32,
    /// Whether the BVHs are in search frames.
    pub is_framed: u32,
}

/// Particles, segments, triangles and OBBs, fixed and moving.
pub(crate) const MAX_CAST_TARGETS: usize = 8;

/// A BVH that query shapes look in.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct CastTarget {
    pub base: Bases,
    pub feature: u32,
    pub world_starts: u32,
    pub unused: [u32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct CastParams {
    pub at: TableOffsets,
    pub targets: [CastTarget; MAX_CAST_TARGETS],
    /// As in a search, whose way of reporting its work this shares. Hits take the place of pairs.
    pub capacities: [u32; 2],
    pub stop_above: [u32; 2],
    pub sets: u32,
    pub obbs: u32,
    pub mode: u32,
    /// The first query shape or item of this part of a dispatch. Its [`Plan`] says where they end.
    pub first: u32,
    /// Where among the items those start that it takes, and those that it makes.
    pub resumed_items: u32,
    pub new_items: u32,
    pub work_capacity: u32,
    /// How many nearest features.
    pub wanted: u32,
    /// Whether it takes items.
    pub resumes: u32,
    /// The hits start with a slot each for so many queries from the first on. Further ones follow those.
    pub first_query: u32,
    pub slots: u32,
    /// Whether the host decides what `f32` cannot. If not, that counts as a hit.
    pub has_fallback: u32,
}

/// Where rays or points lie in a buffer, in words, and what they share.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct CastLoadParams {
    pub first_word: u32,
    pub stride: u32,
    pub count: u32,
    pub first_query: u32,
    /// Whether they are [`PackedRay`](crate::job::cast::PackedRay)s, and whether those have unit directions already.
    pub is_cast: u32,
    pub is_unit: u32,
    pub world: u32,
    pub mask: u32,
    /// A point's.
    pub reach: f32,
    pub is_sorted: u32,
    pub step: u32,
}

/// What a query shape has yet to look in, and how far.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct Subtree {
    pub query_shape: u32,
    /// Among the BVHs that are searched.
    pub place: u32,
    pub node: u32,
    pub limit: f32,
}

/// Where a body's values lie in the caller's buffers, in words, and where they go.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct LoadParams {
    /// Where positions may lie.
    pub valid: [[f32; 4]; 2],
    /// Of the starts, the ends, the radii and the on/off flags. Those that no buffer gives have a stride of 0.
    pub first_words: [u32; 4],
    pub strides: [u32; 4],
    pub first_vertex: u32,
    pub count: u32,
    /// Where in the input the vertices' ends start, or 0 without a sweep.
    pub ends: u32,
    pub max_radius: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct PublishParams {
    pub capacity: u32,
    /// A bit for each BVH that was traversed.
    pub traversed: u32,
    pub has_safe_step: u32,
    /// How many rays or points there are, or `u32::MAX` for a query of pairs.
    pub queries: u32,
}

/// The `TangencySummary` of `shaders/shared/contacts.wgsl`.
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
    pub borderline: u32,
    pub safe_step: f32,
    pub unsaved: u32,
    pub is_cut_short: u32,
    pub estimate: f32,
}

/// What a recording leaves on the device. Counts go on past the capacities, and so give those needed.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct Status {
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
    /// For each traversal, the most candidates in one of its slices.
    pub queue_needed: [u32; MAX_TRAVERSALS],
    /// A bit for each BVH in which a primitive left its AABB, and for each that a refit degraded.
    pub escaped: u32,
    pub degraded: u32,
    /// For each refitted BVH, the sum over its internal nodes.
    pub growth: [u32; MAX_SETS],
    /// How many distinct pairs a sampled frame tested.
    pub pair_samples: u32,
    /// How many floats below 1 the earliest hit of a safe step lies, so that a cleared status has none.
    pub pruned: u32,
    /// The complement of the first vertex that was loaded with a bad value, or of a ray's or point's number with [`BAD_QUERY`]. Otherwise 0.
    pub bad_vertex: u32,
    /// A bit for each [predicate](super::runtime::predicates) that a kernel has set.
    pub predicates: u32,
    /// The pairs in the cache's list, unless this recording filled it.
    pub pairs_reused: u32,
    /// For resident contacts: how many times a vertex lies in the AABB of a solid mesh.
    pub solid_points: u32,
    /// Those that the list does not serve. Counting stops once they are too many.
    pub fast_vertices: u32,
    pub fast_primitives: [u32; MAX_SETS],
    pub unused: u32,
}

impl Status {
    /// The host has no use for the bytes after these.
    pub const READ_BACK: usize = std::mem::offset_of!(Self, fast_vertices);

    pub fn from_read_back(bytes: &[u8]) -> Self {
        let mut status = Self::default();
        bytemuck::bytes_of_mut(&mut status)[..Self::READ_BACK].copy_from_slice(bytes);
        status
    }

    pub fn t_max(&self) -> f32 {
        f32::from_bits(1f32.to_bits() - self.pruned)
    }
}

/// Arguments of indirect dispatches, each beside the count that its kernels check against.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct Plan {
    pub work_groups: [u32; 3],
    pub work_count: u32,
    pub queue_groups: [u32; 3],
    pub queue_count: u32,
    pub pair_groups: [u32; 3],
    pub pair_count: u32,
    pub refine_groups: [u32; 3],
    pub refined: u32,
    pub bucket_blocks: [u32; 3],
    /// What the device has added to the margin, for a search that fills the pair cache.
    pub skin: f32,
}

/// A query leaf, and a run of target leaves that it has yet to traverse.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct WorkItem {
    pub query: u32,
    pub begin: u32,
    pub end: u32,
}

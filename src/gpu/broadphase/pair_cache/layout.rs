//! The host's side of the structs in `shaders/broadphase/pair_cache/types.wgsl`.

use bytemuck::{Pod, Zeroable};

use crate::gpu::layout::Bases;
use crate::job::TableOffsets;

/// As columns, each padded to four.
pub(crate) type Matrix = [[f32; 4]; 3];

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct CacheParams {
    pub at: TableOffsets,
    /// The set that a fast primitive is in, and the one that it is searched for in.
    pub queries: Bases,
    pub targets: Bases,
    /// The displacement gradients from the periodic cell that the host last knew a list to be filled in, and back.
    pub strain: Matrix,
    pub inverse_strain: Matrix,
    pub margin: f32,
    pub primitive_margin: f32,
    /// The caller's, or 0, and the most that a periodic cell allows.
    pub skin: f32,
    pub max_skin: f32,
    /// Whether nothing but motion has come between the last fill and now.
    pub has_list: u32,
    /// The shared motion's [`Freedom`](crate::geometry::shared_motion::Freedom).
    pub freedom: u32,
    pub vertex_count: u32,
    /// Where in the input the vertices' ends start, or 0 without a sweep.
    pub ends: u32,
    /// How many fast primitives of one set are searched for.
    pub max_fast: u32,
    /// Of the queue, the searched pairs or the list: whichever the kernel fills or reviews.
    pub capacity: u32,
    /// A bit for each BVH that the list is filled from.
    pub traversed: u32,
    /// Whether the fast primitives are each pair's `b`.
    pub is_reversed: u32,
    pub kind: u32,
    pub query_feature: u32,
    pub target_feature: u32,
    pub world_starts: u32,
    /// Where the two sets' fast primitives are listed.
    pub query_list: u32,
    pub target_list: u32,
    /// These three describe a [`PrimitiveSet`](crate::job::PrimitiveSet).
    pub first: u32,
    pub listed: u32,
    pub count: u32,
    pub unused: [u32; 3],
}

/// What the cache's kernels pass on to each other, and from one recording to the next.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct CacheState {
    /// The arguments of a dispatch over the list, and its pairs.
    pub groups: [u32; 3],
    pub count: u32,
    /// The shared motion's displacement gradient, and the inverse of its linear part.
    pub gradient: Matrix,
    pub inverse: Matrix,
    pub strain_at_fill: Matrix,
    pub inverse_strain_at_fill: Matrix,
    pub rotation: [f32; 4],
    /// To the vertices' starts, and to their ends.
    pub translations: [[f32; 4]; 2],
    pub centre: [f32; 3],
    pub min_stretch: f32,
    /// The list has every pair whose gap was at most this.
    pub margin: f32,
    pub allowance: f32,
    pub is_filled: u32,
    /// How many queries the list has served, and what filling it and its ageing have cost.
    pub queries: u32,
    pub spent: f32,
    /// With more, a new list costs less.
    pub max_fast_vertices: u32,
    /// The fewest fast vertices that a sweep has had with this list, if it had any.
    pub min_swept_fast: u32,
    /// The rest chooses the skin of a resident list, as [`SkinPolicy`](crate::job::pair_cache::SkinPolicy) does for others.
    pub size: f32,
    pub speed: f32,
    pub steps_seen: u32,
    pub skin: f32,
    /// How often the skin is halved, after searches that did not fit.
    pub skin_cut: f32,
    pub pause: u32,
    pub paused_for: u32,
    pub unused: [u32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct FastPrimitive {
    pub lo: [f32; 3],
    pub id: u32,
    pub hi: [f32; 3],
    pub unused: u32,
}

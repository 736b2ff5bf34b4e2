//! The host's side of the structs in `shaders/sampling/types.wgsl`.

use bytemuck::{Pod, Zeroable};

use crate::gpu::layout::Bases;
use crate::job::TableOffsets;

/// Most fields are those of the job's [`Sampling`](crate::job::sampling::pairs::Sampling) and of one of its rounds.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct SampleParams {
    pub at: TableOffsets,
    /// Each kind of feature's first bit in the heat.
    pub first_of: [u32; 3],
    pub margin: f32,
    /// As in a search, whose way of appending contacts this shares.
    pub capacities: [u32; 2],
    pub stop_above: [u32; 2],
    pub seed: [u32; 2],
    pub hierarchy: u32,
    pub bias: u32,
    pub descent: u32,
    pub has_heat: u32,
    pub has_particles: u32,
    pub sides: u32,
    pub probe_leaf_samples: u32,
    pub probes_each: u32,
    pub leaf_samples: u32,
    pub search_budget: u32,
    pub retests: u32,
    pub slots: u32,
    pub round: u32,
    pub draws: u32,
    pub ceiling: u32,
    pub divisor: u32,
    pub eagerness: u32,
    /// The BVH of particles that is being linked.
    pub first_id: u32,
    pub id_count: u32,
    pub unused: [u32; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct Side {
    pub queries: Bases,
    pub targets: Bases,
    pub kind: u32,
    pub reversed: u32,
    /// Of the query set, and of the target set.
    pub feature: u32,
    pub world_starts: u32,
    pub looks_across: u32,
    pub unused: [u32; 3],
}

/// Where a frame stands between two rounds.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct Progress {
    /// The pair samples or draws that the coming round takes its pairs from.
    pub source_groups: [u32; 3],
    pub sources: u32,
    /// The pair samples that the last round added.
    pub test_groups: [u32; 3],
    pub first_untested: u32,
    pub scan_blocks: [u32; 3],
    pub pair_samples: u32,
    pub quota: u32,
    pub spent: u32,
    pub draws: u32,
    /// The pairs of all the search's leaf samples.
    pub pool: u32,
}

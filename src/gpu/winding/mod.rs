//! Records inside tests: the clusters of meshes with holes, and a dispatch over the points for each BVH.

use bytemuck::{Pod, Zeroable};

use super::bvh::BvhSet;
use super::kernels::Kernel;
use super::layout::CastTarget;
use super::runtime::buffer::GrowableBuffer;
use super::runtime::recorder::{Recorder, Size};
use super::stage::StageInput;
use crate::job::TableOffsets;
use crate::job::winding::{CLUSTER_BITS, WindingBatch};
use crate::types::Stage;

/// That of an invocation's 4,096 steps, in the units of [`SUBMIT_WORK`](super::runtime::recorder::SUBMIT_WORK).
const MAX_WORK: u64 = 1 << 15;
/// Its size in `shaders/winding/types.wgsl`.
type Cluster = [f32; 24];

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct WindingParams {
    pub at: TableOffsets,
    pub bvh: CastTarget,
    /// Where each level of this BVH's clusters starts.
    pub level_starts: [u32; 12],
    /// As in a search, whose way of reporting its work this shares.
    pub capacities: [u32; 2],
    pub stop_above: [u32; 2],
    pub triangles: u32,
    /// The level of clusters to make.
    pub level: u32,
    /// The first point of this part of a dispatch, and how many there are in all.
    pub first: u32,
    pub count: u32,
    /// Whether a point in a closed mesh gets a second ray if the first cannot decide.
    pub retries: u32,
    pub unused: [u32; 3],
}

/// How far a point's test has come. All zeros are its start.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct WindingState {
    pub next: u32,
    pub sum: f32,
    pub error: f32,
    /// The lowest two bits are its [`Location`](crate::job::winding::Location), once it has one.
    pub progress: u32,
}

#[derive(Default)]
pub(crate) struct WindingBuffers {
    pub points: GrowableBuffer,
    pub states: GrowableBuffer,
    clusters: GrowableBuffer,
}

pub(crate) struct WindingDispatch<'a> {
    pub batch: &'a WindingBatch,
    /// How many points are on the device.
    pub count: u32,
    /// Whether it goes on from the states and the clusters of the last.
    pub resumes: bool,
    /// If only the device knows how many there are: the dispatch for them. `count` is then the most.
    pub size: Option<Size<'a>>,
}

impl WindingBuffers {
    pub fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        StageInput { job, uploaded, bvhs: BvhSet { headers, nodes, ids, .. }, specs, status }: StageInput<'_>,
        &WindingDispatch { batch, count, resumes, size }: &WindingDispatch<'_>,
    ) {
        let (Self { points, states, clusters }, mut cluster_count) = (self, 0);
        let describe = |number: usize| {
            let (set, has_holes) = (&job.sets[number], batch.has_holes_in(number));
            let bvh = CastTarget {
                base: specs[number].base,
                world_starts: set.world_starts,
                ..CastTarget::default()
            };
            let mut values = WindingParams {
                at: job.input.tables.at,
                bvh,
                triangles: set.count,
                count,
                retries: size.is_some().into(),
                ..WindingParams::default()
            };
            let levels = if has_holes { set.count.ilog2() / CLUSTER_BITS } else { 0 };
            for level in 1..=levels {
                values.level_starts[level as usize] = cluster_count;
                cluster_count += set.count >> (CLUSTER_BITS * level);
            }
            (values, levels)
        };
        let sets: Vec<_> = (0..job.sets.len()).filter(|&set| batch.uses(set)).map(describe).collect();
        recorder.fit::<Cluster>(clusters, cluster_count.max(1));
        recorder.fit::<WindingState>(states, count);
        if !resumes {
            recorder.clear([&*states]);
        }
        for (values, levels) in sets {
            for level in (1..=levels).filter(|_| !resumes) {
                let params = recorder.params(WindingParams { level, ..values });
                recorder.stage(Stage::Tree).dispatch(
                    Kernel::WindingClusters,
                    Size::Threads(values.triangles >> (CLUSTER_BITS * level)),
                    &[&params, ids, &uploaded.input, &uploaded.tables, clusters],
                );
            }
            let parts = recorder.parts(size.unwrap_or(Size::Threads(count)), count, MAX_WORK, |first| {
                WindingParams { first, ..values }
            });
            recorder.stage(Stage::Traversal).dispatch_parts(
                Kernel::WindingLocate,
                &parts,
                &[headers, nodes, ids, &uploaded.input, &uploaded.tables, clusters, points, status, states],
            );
        }
    }
}

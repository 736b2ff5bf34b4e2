//! Records what solid meshes change of the contacts: inside tests, the ways out, and the contacts that would hold a feature in.
//!
//! The kernels can bind no more buffers, so one of words holds in turn:
//!
//! | Written by | Words |
//! |---|---|
//! | The host | For each vertex, one more than its solid mesh, and where its list is. The lists of meshes that a vertex may be inside of, each after its length. Every mesh. A mesh is named as in a [`WindingPoint`] |
//! | Kernels, once cleared | Each mesh's AABB. The shallowest push on each edge and face |
//! | Kernels | The points of each vertex, and of each contact |

use std::mem::offset_of;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable, cast_slice};

use crate::gpu::bvh::build::Builder;
use crate::gpu::bvh::{BvhSet, BvhSpec};
use crate::gpu::cast::{CastBuffers, Rounds};
use crate::gpu::kernels::Kernel;
use crate::gpu::kernels::constants::LEAF_SIZE;
use crate::gpu::layout::{BvhHeader, Plan, SPLIT_ROUNDS, SearchParams, Status};
use crate::gpu::narrowphase::PairBuffers;
use crate::gpu::pipeline::Pipeline;
use crate::gpu::runtime::buffer::GrowableBuffer;
use crate::gpu::runtime::limits::binding_limit;
use crate::gpu::runtime::predicates::IF_SOLID_GROWN;
use crate::gpu::runtime::recorder::{Recorder, Size};
use crate::gpu::stage::StageInput;
use crate::gpu::winding::{WindingBuffers, WindingDispatch, WindingParams};
use crate::job::cast::{CastBatch, HitMode, PackedHit, QueryShape};
use crate::job::winding::WindingPoint;
use crate::job::{Job, TableOffsets, Work};
use crate::types::{ContactKey, Error, Result, Revision, Stage};

/// Of the inside tests. A point that outlasts them is undecided.
const LOCATE_ROUNDS: u32 = 4;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct SolidParams {
    pub at: TableOffsets,
    pub margin: f32,
    pub vertex_count: u32,
    pub capacity: u32,
    pub point_capacity: u32,
    /// Where these start among the words.
    pub meshes: u32,
    pub bounds: u32,
    pub pushes: u32,
    pub links: u32,
    pub edge_count: u32,
    pub round: u32,
    /// A bit for each BVH of solid meshes.
    pub traversed: u32,
    pub unused: u32,
}

/// A recording's solid meshes.
pub(crate) struct SolidJob {
    /// An inside test of no points, over the meshes' own layout.
    pub job: Job,
    /// The words that the host writes. They change only with that job's tables.
    pub words: Arc<Vec<u32>>,
}

pub(super) struct ResidentSolids {
    pub bvhs: BvhSet,
    pub status: GrowableBuffer,
    /// Of the meshes' own layout, and when they were made.
    tables: (GrowableBuffer, Revision),
    words: GrowableBuffer,
    /// How many points of vertices there may be, beyond one for each.
    spare_points: u32,
    /// The contacts with the meshes as surfaces.
    contacts: GrowableBuffer,
    /// Only their plans are used: for the points of vertices, and for all.
    planned: [PairBuffers; 2],
    winding: WindingBuffers,
    exits: CastBuffers,
    rounds: Rounds,
}

impl Default for ResidentSolids {
    fn default() -> Self {
        let (status, tables, words, spare_points, contacts, planned, winding, exits, rounds) =
            Default::default();
        let bvhs = BvhSet::rebuilt_if(IF_SOLID_GROWN);
        Self { bvhs, status, tables, words, spare_points, contacts, planned, winding, exits, rounds }
    }
}

impl ResidentSolids {
    /// Replaces the pipeline's pairs, of this `capacity`, by those that solid meshes call for. They are left in no order, and
    /// with the reversed ones marked. Returns the update that each of the meshes' BVHs got.
    pub fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        pipeline: &mut Pipeline,
        (job, solids): (&Job, &SolidJob),
        capacity: u32,
    ) -> Result<Vec<BvhSpec>> {
        let values = self.prepare(recorder, job, solids, capacity)?;
        let (specs, own) =
            (self.bvhs.plan(recorder, &solids.job)?, pipeline.uploaded.with_tables(&self.tables.0));
        let builder = pipeline.builder(&solids.job, &self.bvhs, LEAF_SIZE);
        Builder { uploaded: &own, status: &self.status, ..builder }.record(recorder, &specs);
        recorder.copy(
            &pipeline.pairs.keys,
            (&self.contacts, 0),
            u64::from(capacity) * size_of::<ContactKey>() as u64,
        );
        self.record_points(recorder, pipeline, values);

        let Self { bvhs, status, planned, winding, exits, rounds, .. } = self;
        let stage = StageInput { job: &solids.job, uploaded: &own, bvhs, specs: &specs, status };
        let [of_vertices, of_all] = planned.each_ref().map(|planned| &planned.plan);
        let each_point = |plan| Size::Indirect(plan, offset_of!(Plan, pair_groups));
        let Work::Winding(batch) = &solids.job.work else { unreachable!("it is an inside test") };
        for round in 0..LOCATE_ROUNDS {
            let (count, size) = (values.point_capacity + 2 * capacity, Some(each_point(of_all)));
            winding.record(recorder, stage, &WindingDispatch { batch, count, resumes: round > 0, size });
        }
        let params =
            recorder.params(WindingParams { count: values.point_capacity, ..WindingParams::default() });
        recorder.stage(Stage::Traversal).dispatch(
            Kernel::SolidProbes,
            each_point(of_vertices),
            &[&params, of_vertices, &winding.points, &winding.states, &exits.query_shapes],
        );
        // The traversal counts its hits and work items where the points were counted.
        let [first, end] = [offset_of!(Status, appended), offset_of!(Status, work_needed)]
            .map(|bytes| (bytes / size_of::<u32>()) as u32);
        recorder.clear_words(status, first..end);
        let sets = (0..solids.job.sets.len()).filter(|&set| batch.uses(set)).collect();
        let probes = CastBatch::of_probes(Arc::default(), sets, HitMode::First);
        rounds.record(
            recorder,
            stage,
            (exits, &probes),
            (each_point(of_vertices), of_vertices),
            values.point_capacity,
        );
        self.record_contacts(recorder, pipeline, values);
        Ok(specs)
    }

    /// Sizes the buffers, and uploads what has changed.
    fn prepare(
        &mut self,
        recorder: &mut Recorder<'_>,
        job: &Job,
        solids: &SolidJob,
        capacity: u32,
    ) -> Result<SolidParams> {
        let (limits, tables) = (&recorder.device.limits, &solids.job.input.tables);
        let [vertex_count, edge_count, face_count, _] = tables.counts;
        let Work::Winding(batch) = &solids.job.work else { unreachable!("it is an inside test") };
        let point_capacity = vertex_count.saturating_add(self.spare_points);
        let hit_capacity = self.rounds.hit_capacity(limits, point_capacity.into())?;
        let points = u64::from(point_capacity) + 2 * u64::from(capacity);
        let (mesh_count, bounds) = (batch.meshes.len() as u64, solids.words.len() as u64);
        let links = bounds + 6 * mesh_count + u64::from(edge_count + face_count);
        let words = links + 2 * u64::from(vertex_count + capacity);
        let (needed, limit) =
            ((points * size_of::<WindingPoint>() as u64).max(4 * words), binding_limit(limits));
        if needed > limit {
            return Err(Error::TooLarge { what: "bytes for contacts with solid meshes", needed, limit });
        }

        // New buffers, since the queue writes them before any unsubmitted recording runs.
        if self.tables.1 != tables.made {
            (self.tables, self.words) = ((GrowableBuffer::default(), tables.made), GrowableBuffer::default());
            recorder.fit::<u32>(&mut self.tables.0, tables.words.len() as u32);
            recorder.device.queue.write_buffer(self.tables.0.get(), 0, cast_slice(&tables.words));
        }
        if recorder.fit::<u32>(&mut self.words, words as u32) {
            recorder.device.queue.write_buffer(self.words.get(), 0, cast_slice(&solids.words));
        }
        recorder.clear_words(&self.words, bounds as u32..links as u32);
        recorder.fit::<Status>(&mut self.status, 1);
        recorder.clear([&self.status]);
        recorder.fit::<ContactKey>(&mut self.contacts, capacity);
        recorder.fit::<WindingPoint>(&mut self.winding.points, points as u32);
        recorder.fit::<QueryShape>(&mut self.exits.query_shapes, point_capacity);
        recorder.fit::<PackedHit>(&mut self.exits.hits, hit_capacity as u32);
        self.planned.iter_mut().for_each(|planned| planned.fit(recorder, 0));
        Ok(SolidParams {
            at: job.input.tables.at,
            margin: job.margin,
            vertex_count,
            capacity,
            point_capacity,
            meshes: (bounds - mesh_count) as u32,
            bounds: bounds as u32,
            pushes: (bounds + 6 * mesh_count) as u32,
            links: links as u32,
            edge_count,
            traversed: batch.meshes.iter().fold(0, |bits, mesh| bits | 1 << mesh.set),
            ..SolidParams::default()
        })
    }

    fn record_points(
        &self,
        recorder: &mut Recorder<'_>,
        Pipeline { uploaded, pairs, status, .. }: &Pipeline,
        values: SolidParams,
    ) {
        let each_vertex = Size::Threads(values.vertex_count);
        let each_contact = Size::Indirect(&pairs.plan, offset_of!(Plan, pair_groups));
        for (round, size) in (0..).zip([each_vertex, each_vertex, each_contact]) {
            let params = recorder.params(SolidParams { round, ..values });
            recorder.stage(Stage::Traversal).dispatch(
                Kernel::SolidPoints,
                size,
                &[
                    &params,
                    &pairs.plan,
                    &uploaded.input,
                    &uploaded.tables,
                    &self.contacts,
                    &self.words,
                    &self.winding.points,
                    &self.status,
                    status,
                ],
            );
            if let Some(planned) = round.checked_sub(1) {
                let params = recorder.params(SearchParams {
                    capacities: [u32::MAX, 0],
                    round: SPLIT_ROUNDS as u32,
                    ..SearchParams::default()
                });
                let plan = &self.planned[planned as usize].plan;
                recorder.stage(Stage::Traversal).dispatch(
                    Kernel::Plan,
                    Size::Row(1),
                    &[&params, &self.status, plan],
                );
            }
        }
    }

    fn record_contacts(
        &self,
        recorder: &mut Recorder<'_>,
        Pipeline { uploaded, pairs, status, .. }: &Pipeline,
        values: SolidParams,
    ) {
        let (Self { words, contacts, exits, winding, .. }, PairBuffers { plan, keys, .. }) = (self, pairs);
        let params = [0, 1].map(|round| recorder.params(SolidParams { round, ..values }));
        let (input, tables, mut pass) = (&uploaded.input, &uploaded.tables, recorder.stage(Stage::Traversal));
        pass.dispatch(
            Kernel::SolidExits,
            Size::Threads(values.vertex_count),
            &[&params[0], &self.bvhs.headers, input, tables, words, &exits.hits, &self.status, status, keys],
        );
        for params in &params {
            pass.dispatch(
                Kernel::SolidRelease,
                Size::Indirect(plan, offset_of!(Plan, pair_groups)),
                &[params, plan, input, tables, contacts, &exits.hits, &winding.states, words, status, keys],
            );
        }
    }

    /// After a recording that may have failed here, and left this status.
    pub fn make_room(
        &mut self,
        limits: &wgpu::Limits,
        job: &Job,
        status: &Status,
        headers: &[BvhHeader],
    ) -> Result<()> {
        self.bvhs.rebuild_overflowed(job, headers);
        let (vertices, points) = (job.input.tables.counts[0], status.solid_points);
        if points > vertices + self.spare_points {
            self.spare_points = points + points / 4 - vertices;
        } else if status.flags != 0 {
            self.rounds.make_room(limits, vertices + self.spare_points, status)?;
        }
        Ok(())
    }
}

/// Comes after the ordering and the geometry of what [`ResidentSolids::record`] left.
pub(super) fn record_reversal(
    recorder: &mut Recorder<'_>,
    stage @ StageInput { job, uploaded, .. }: StageInput<'_>,
    pairs: &PairBuffers,
) {
    let (params, PairBuffers { plan, keys, geometry, .. }) = (recorder.params(stage.search_params()), pairs);
    recorder.stage(Stage::Geometry).dispatch(
        Kernel::SolidReverse { has_geometry: job.output.geometry },
        Size::Indirect(plan, offset_of!(Plan, pair_groups)),
        &[&params, plan, &uploaded.input, &uploaded.tables, keys, geometry],
    );
}

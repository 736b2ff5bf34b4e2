//! Lists the contacts by vertex. Each entry becomes a key, so that the ordering of contacts can sort them.

use std::mem::offset_of;

use crate::gpu::kernels::Kernel;
use crate::gpu::layout::{Plan, SPLIT_ROUNDS, SearchParams, Status};
use crate::gpu::narrowphase::PairBuffers;
use crate::gpu::pipeline::Pipeline;
use crate::gpu::runtime::buffer::GrowableBuffer;
use crate::gpu::runtime::recorder::{Recorder, Size};
use crate::job::Job;
use crate::types::{FeatureKind, Stage};

/// The most vertices of one pair: those of an edge and a face.
pub(super) const MAX_ENTRIES_EACH: u64 = 5;

#[derive(Default)]
pub(crate) struct ByVertex {
    /// What the caller binds: where each vertex's list starts, where the last ends, and the lists.
    pub lists: GrowableBuffer,
    entries: PairBuffers,
    status: GrowableBuffer,
}

impl ByVertex {
    /// Comes after the status is `published`, for contacts of this `capacity`.
    pub(super) fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        Pipeline { uploaded, pairs, order, .. }: &mut Pipeline,
        job: &Job,
        (published, capacity): (&GrowableBuffer, u32),
    ) {
        let vertices_of =
            |features: [FeatureKind; 2]| features.map(|feature| feature.vertex_count() as u32).iter().sum();
        let each = job
            .traversals()
            .iter()
            .map(|traversal| vertices_of(traversal.kind.features()))
            .max()
            .unwrap_or(0u32);
        let (rows, entry_capacity) = (job.input.tables.counts[FeatureKind::Vertex as usize], each * capacity);
        self.entries.fit(recorder, entry_capacity);
        recorder.fit::<Status>(&mut self.status, 1);
        recorder.clear([&self.status]);
        order.fit(recorder, rows, entry_capacity, true);

        let Self { lists, entries: PairBuffers { keys, plan, .. }, status } = &*self;
        let values = SearchParams {
            at: job.input.tables.at,
            capacities: [entry_capacity, 0],
            stop_above: [u32::MAX; 2],
            max_targets: capacity,
            round: SPLIT_ROUNDS as u32,
            ..SearchParams::default()
        };
        let params = &recorder.params(values);
        let [starts, indices] =
            [0, 1].map(|round| recorder.params(SearchParams { round, first: rows + 1, ..values }));
        let pass = &mut recorder.stage(Stage::Order);
        pass.dispatch(
            Kernel::ByVertexList,
            Size::Indirect(published, 0),
            &[params, published, &pairs.keys, &uploaded.tables, status, keys],
        );
        pass.dispatch(Kernel::Plan, Size::Row(1), &[params, status, plan]);
        order.record(pass, params, plan, status, keys);
        for (params, size) in [
            (starts, Size::Threads(rows + 1)),
            (indices, Size::Indirect(plan, offset_of!(Plan, pair_groups))),
        ] {
            pass.dispatch(Kernel::ByVertexWrite, size, &[&params, plan, keys, order.row_starts(), lists]);
        }
    }
}

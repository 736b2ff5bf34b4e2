//! Records a sampled frame whose every choice is made on the device. docs/sampling.md gives the method.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable, bytes_of};

use crate::geometry::lattice::Lattice;
use crate::gpu::broadphase::{Search, TraversalBuffers};
use crate::gpu::kernels::constants::{CANDIDATES_EACH, SAMPLER_BINS};
use crate::gpu::kernels::{Kernel, Space};
use crate::gpu::layout::{Plan, SPLIT_ROUNDS, SearchParams, WorkItem};
use crate::gpu::narrowphase::{self, PairBuffers, queue};
use crate::gpu::runtime::buffer::GrowableBuffer;
use crate::gpu::runtime::recorder::{Recorder, Size};
use crate::gpu::runtime::upload::Uploaded;
use crate::gpu::stage::StageInput;
use crate::job::{Job, Tables};
use crate::types::{ContactKey, FeatureKind, Revision, Stage};

/// Sums of pair tests stay within 31 bits.
const MAX_BUDGET: u64 = 1 << 30;

/// The start of a `SamplerState` in `shaders/sampling/resident/state.wgsl`. Two words for each feature follow its counts.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct SamplerHeader {
    pub seed: [u32; 2],
    pub first_of: [u32; 2],
    pub budget: u32,
}

/// Of the rest of that struct.
const STATE_WORDS: u32 = 10 + SAMPLER_BINS;

#[derive(Default)]
pub(crate) struct ResidentSampler {
    header: SamplerHeader,
    /// What the caller binds.
    pub weights: GrowableBuffer,
    state: GrowableBuffer,
    /// The tables that its features are numbered by.
    tables: Revision,
    traversal: TraversalBuffers,
    /// The candidates that are tested.
    kept: GrowableBuffer,
}

/// Fits a lattice to the positions that the device has.
pub(super) fn record_lattice(
    recorder: &mut Recorder<'_>,
    job: &Job,
    uploaded: &Uploaded,
    lattice: &mut GrowableBuffer,
) {
    recorder.fit::<Lattice>(lattice, 1);
    let query_end = job.input.vertices.len() as u32;
    let params = recorder.params(SearchParams { margin: job.margin, query_end, ..SearchParams::default() });
    recorder.stage(Stage::Sampling).dispatch(
        Kernel::ResidentLattice,
        Size::Row(1),
        &[&params, &uploaded.input, &*lattice],
    );
}

impl ResidentSampler {
    pub fn new(budget: u64, seed: [u32; 2]) -> Self {
        let header = SamplerHeader { seed, budget: budget.min(MAX_BUDGET) as u32, first_of: [0; 2] };
        Self { header, ..Self::default() }
    }

    /// Appends the contacts to `output`. The BVHs must be up to date, and on a lattice.
    pub(super) fn record_search(
        &mut self,
        recorder: &mut Recorder<'_>,
        stage @ StageInput { job, uploaded, specs, status, .. }: StageInput<'_>,
        search: &Search<'_>,
        output: &PairBuffers,
    ) {
        self.start_afresh_if_edited(recorder, &job.input.tables);
        let first_draw = SPLIT_ROUNDS as u32 * search.capacity.work;
        let leaves = specs.iter().map(|spec| spec.base.nodes / 2 + spec.leaf_capacity).max().unwrap_or(0);
        recorder.fit::<WorkItem>(&mut self.traversal.work, first_draw + leaves);
        self.traversal.queue.fit(recorder, job, search.capacity.queue);
        recorder.fit::<ContactKey>(&mut self.kept, search.capacity.queue);
        let values = SearchParams { first_draw, ..stage.search_params() };
        self.record_draws(recorder, stage, values);

        let (Self { state, traversal, kept, .. }, PairBuffers { plan, keys, .. }) = (&*self, output);
        let each_run = |recorder: &mut Recorder<'_>, values| {
            queue::parts(recorder, plan, values, CANDIDATES_EACH, narrowphase::pair_work(job))
        };
        let thin = |recorder: &mut Recorder<'_>, counts, values| {
            let parts = each_run(recorder, values);
            recorder.stage(Stage::Sampling).dispatch_parts(
                Kernel::ResidentThin { counts, space: Space::Open },
                &parts,
                &[plan, &traversal.queue.candidates, &uploaded.input, &uploaded.tables, status, kept, state],
            );
            parts
        };
        traversal.record_with(recorder, stage, search, values, output, |recorder, _, values| {
            drop(thin(recorder, true, values))
        });
        recorder.stage(Stage::Sampling).dispatch(Kernel::ResidentCut, Size::Row(1), &[state, status]);
        traversal.record_with(recorder, stage, search, values, output, |recorder, traversal, values| {
            let parts = thin(recorder, false, values);
            recorder.stage(Stage::Sampling).dispatch(
                Kernel::Plan,
                Size::Row(1),
                &[&parts[0].params, status, plan],
            );
            queue::dispatch(
                recorder,
                stage,
                narrowphase::kernel(job, traversal.kind, false),
                &parts,
                (plan, kept),
                keys,
            );
        });
    }

    fn start_afresh_if_edited(&mut self, recorder: &mut Recorder<'_>, tables: &Tables) {
        if std::mem::replace(&mut self.tables, tables.made) == tables.made {
            return;
        }
        let first_of = [FeatureKind::Edge, FeatureKind::Face].map(|kind| tables.first_of(kind));
        let words = (size_of::<SamplerHeader>() / size_of::<u32>()) as u32
            + STATE_WORDS
            + 2 * tables.first_of(FeatureKind::Box);
        // A new buffer, since the queue writes it before any unsubmitted recording runs.
        self.state = GrowableBuffer::default();
        recorder.fit::<u32>(&mut self.state, words);
        recorder.device.queue.write_buffer(
            self.state.get(),
            0,
            bytes_of(&SamplerHeader { first_of, ..self.header }),
        );
    }

    fn record_draws(
        &self,
        recorder: &mut Recorder<'_>,
        StageInput { job, bvhs, specs, .. }: StageInput<'_>,
        values: SearchParams,
    ) {
        for (number, (set, spec)) in job.sets.iter().zip(specs).enumerate() {
            if job.traversals().iter().any(|traversal| traversal.queries == number) {
                let params = recorder.params(SearchParams {
                    queries: spec.base,
                    query_feature: set.class.feature() as u32,
                    ..values
                });
                recorder.stage(Stage::Sampling).dispatch(
                    Kernel::ResidentDraw,
                    Size::Threads(spec.leaf_capacity),
                    &[&params, &bvhs.headers, &bvhs.nodes, &bvhs.ids, &self.state, &self.traversal.work],
                );
            }
        }
    }

    /// Comes after the status of a [search](Self::record_search) is `published`.
    pub(super) fn record_weights(
        &self,
        recorder: &mut Recorder<'_>,
        pairs: &PairBuffers,
        published: &GrowableBuffer,
    ) {
        let each_pair = Size::Indirect(&pairs.plan, offset_of!(Plan, pair_groups));
        for (round, size) in (0..).zip([each_pair, Size::Row(1)]) {
            let params = recorder.params(SearchParams { round, ..SearchParams::default() });
            recorder.stage(Stage::Sampling).dispatch(
                Kernel::ResidentWeigh,
                size,
                &[&params, &pairs.keys, &self.state, &self.weights, published],
            );
        }
    }
}

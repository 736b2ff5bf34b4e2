//! The queue of candidates, and the dispatches that drain it.

use std::mem::offset_of;

use bytemuck::cast_slice;

use super::{DISTANCE_WORK, PairBuffers, pair_work};
use crate::gpu::kernels::Kernel;
use crate::gpu::kernels::constants::{CANDIDATES_EACH, FIRST_STEPS};
use crate::gpu::layout::{Plan, QUEUE, SearchParams, Status};
use crate::gpu::runtime::buffer::GrowableBuffer;
use crate::gpu::runtime::recorder::{Bind, Part, Recorder, Size};
use crate::gpu::stage::StageInput;
use crate::job::Job;
use crate::types::{ContactKey, Stage};

#[derive(Default)]
pub(crate) struct Queue {
    pub candidates: GrowableBuffer,
    /// Those that a sweep's first steps leave open. All would fit.
    requeued: GrowableBuffer,
    /// What the host lists: the candidates, and then how many there are of each kind.
    listed: GrowableBuffer,
}

fn requeues(job: &Job) -> bool {
    job.has_impacts() && job.sweep().is_some_and(|sweep| sweep.steps > FIRST_STEPS)
}

impl Queue {
    pub fn fit(&mut self, recorder: &mut Recorder<'_>, job: &Job, capacity: u32) {
        recorder.fit::<ContactKey>(&mut self.candidates, capacity);
        if requeues(job) {
            recorder.fit::<ContactKey>(&mut self.requeued, capacity);
        }
    }

    /// Tests candidates that the host gives in order, and appends the contacts.
    pub fn record_listed(
        &mut self,
        recorder: &mut Recorder<'_>,
        stage: StageInput<'_>,
        candidates: &[ContactKey],
        output: &PairBuffers,
    ) {
        let (runs, count) = (ContactKey::by_kind(candidates).collect::<Vec<_>>(), candidates.len() as u32);
        let counts: Vec<_> = runs.iter().map(|run| run.len() as u32).collect();
        recorder
            .stage_bytes(&mut self.listed, &[cast_slice(candidates), cast_slice::<_, u8>(&counts)].concat());
        self.fit(recorder, stage.job, count);
        let (mut keys_at, mut count_at) = (0, size_of_val(candidates) as u64);
        for run in runs {
            let (kind, queued) = (run[0].kind(), offset_of!(Status, appended) + QUEUE * size_of::<u32>());
            recorder.copy_from((&self.listed, keys_at), (&self.candidates, 0), size_of_val(run) as u64);
            recorder.copy_from(
                (&self.listed, count_at),
                (stage.status, queued as u64),
                size_of::<u32>() as u64,
            );
            (keys_at, count_at) = (keys_at + size_of_val(run) as u64, count_at + size_of::<u32>() as u64);

            let [query_feature, target_feature] = kind.features().map(|feature| feature as u32);
            let values = SearchParams {
                kind: kind as u32,
                query_feature,
                target_feature,
                capacities: [count; 2],
                stop_above: [count; 2],
                ..stage.search_params()
            };
            let params = recorder.params(values);
            recorder.stage(Stage::Traversal).dispatch(
                Kernel::Plan,
                Size::Row(1),
                &[&params, stage.status, &output.plan],
            );
            self.record_tests(recorder, stage, super::kernel(stage.job, kind, false), values, output);
        }
    }

    /// Tests as many candidates as the output's plan says with a [`kernel`](super::kernel), and appends the contacts.
    pub fn record_tests(
        &self,
        recorder: &mut Recorder<'_>,
        stage: StageInput<'_>,
        kernel: Kernel,
        values: SearchParams,
        PairBuffers { plan, keys, .. }: &PairBuffers,
    ) {
        let Self { candidates, requeued, .. } = self;
        if !requeues(stage.job) {
            let parts = parts(recorder, plan, values, CANDIDATES_EACH, pair_work(stage.job));
            return dispatch(recorder, stage, kernel, &parts, (plan, candidates), keys);
        }
        let first = parts(recorder, plan, values, CANDIDATES_EACH, u64::from(FIRST_STEPS) * DISTANCE_WORK);
        dispatch(recorder, stage, kernel, &first, (plan, candidates), requeued);
        let second =
            parts(recorder, plan, SearchParams { is_requeued: 1, ..values }, 1, pair_work(stage.job));
        recorder.stage(Stage::Traversal).dispatch(
            Kernel::Plan,
            Size::Row(1),
            &[&second[0].params, stage.status, plan],
        );
        dispatch(recorder, stage, kernel, &second, (plan, requeued), keys);
    }
}

/// Of a dispatch over a queue, whose invocations take `each` candidates of at most this `work`.
pub(crate) fn parts<'a>(
    recorder: &mut Recorder<'_>,
    plan: &'a GrowableBuffer,
    values: SearchParams,
    each: u32,
    work: u64,
) -> Vec<Part<'a>> {
    recorder.parts(
        Size::Indirect(plan, offset_of!(Plan, queue_groups)),
        values.capacities[QUEUE].div_ceil(each),
        u64::from(each) * work,
        |first| SearchParams { first, ..values },
    )
}

/// For a kernel with the bindings of `shaders/narrowphase/candidates.wgsl`.
pub(crate) fn dispatch(
    recorder: &mut Recorder<'_>,
    StageInput { uploaded, status, .. }: StageInput<'_>,
    kernel: Kernel,
    parts: &[Part<'_>],
    (plan, queue): (&dyn Bind, &GrowableBuffer),
    output: &GrowableBuffer,
) {
    let bindings: [&dyn Bind; 6] = [plan, queue, &uploaded.input, &uploaded.tables, status, output];
    recorder.stage(Stage::Traversal).dispatch_parts(kernel, parts, &bindings);
}

//! The queue of candidates, and the dispatches that drain it.

use std::mem::offset_of;

use super::{DISTANCE_WORK, PairBuffers, pair_work};
use crate::gpu::kernels::Kernel;
use crate::gpu::kernels::constants::{CANDIDATES_EACH, FIRST_STEPS};
use crate::gpu::layout::{Plan, QUEUE, SearchParams};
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

    /// Tests as many candidates as the output's plan says with a [`kernel`](super::kernel), and appends the contacts.
    pub fn record_tests(
        &self,
        recorder: &mut Recorder<'_>,
        stage: StageInput<'_>,
        kernel: Kernel,
        values: SearchParams,
        PairBuffers { plan, keys, .. }: &PairBuffers,
    ) {
        let Self { candidates, requeued } = self;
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

//! Records the retest of the cached pairs, which keeps their order, and their merge with the searched ones.

use std::mem::offset_of;

use super::PairCache;
use super::layout::CacheState;
use crate::gpu::kernels::constants::{CANDIDATES_EACH, WORKGROUP};
use crate::gpu::kernels::{Described, Kernel, Retest, Space};
use crate::gpu::layout::{Plan, SearchParams};
use crate::gpu::narrowphase::{self, PairBuffers};
use crate::gpu::runtime::buffer::GrowableBuffer;
use crate::gpu::runtime::recorder::{Recorder, Size};
use crate::gpu::stage::StageInput;
use crate::types::Stage;

/// `shaders/broadphase/pair_cache/retest.wgsl` describes them.
#[derive(Default)]
pub(super) struct RetestBuffers {
    masks: GrowableBuffer,
    group_counts: GrowableBuffer,
    run_counts: GrowableBuffer,
}

impl PairCache {
    /// Writes the list's pairs that pass to `output`, with gaps for the searched ones, and plans for all. Nothing passes if the
    /// device has set a predicate whose dispatches are `unrecorded`.
    pub fn record_retest(
        &mut self,
        recorder: &mut Recorder<'_>,
        stage @ StageInput { job, uploaded, status, .. }: StageInput<'_>,
        (output, capacity): (&PairBuffers, u32),
        unrecorded: u32,
    ) {
        let Self {
            state,
            list,
            searched,
            fast,
            retest: RetestBuffers { masks, group_counts, run_counts },
            ..
        } = self;
        let groups = self.capacity / (CANDIDATES_EACH * WORKGROUP) + 1;
        recorder.fit::<[u32; 2]>(masks, groups * WORKGROUP);
        recorder.fit::<u32>(group_counts, groups);
        recorder.fit::<u32>(run_counts, groups.div_ceil(WORKGROUP));
        recorder.clear([&*run_counts]);

        let values = SearchParams { capacities: [capacity, 0], unrecorded, ..stage.search_params() };
        let (each_run, work) =
            (Size::Indirect(state, offset_of!(CacheState, groups)), narrowphase::pair_work(job));
        let parts =
            recorder.parts(each_run, groups * WORKGROUP, u64::from(CANDIDATES_EACH) * work, |first| {
                SearchParams { first, ..values }
            });
        let described = narrowphase::described(job);
        let retest = match job.sweep() {
            Some(_) => Retest::Swept,
            None if job.output.surface.is_some()
                && described == Described::Proximity
                && job.input.periodic.is_none() =>
            {
                Retest::Surface
            }
            None => Retest::Discrete,
        };
        recorder.stage(Stage::Traversal).dispatch_parts(
            Kernel::CacheRetest { retest, described, space: Space::of(job) },
            &parts,
            &[
                state,
                &list.keys,
                &uploaded.input,
                &uploaded.tables,
                &fast.bits,
                status,
                masks,
                group_counts,
                run_counts,
            ],
        );
        let (PairBuffers { plan, keys, .. }, params) = (output, &parts[0].params);
        recorder.stage(Stage::Order).dispatch(
            Kernel::CacheCompact,
            each_run,
            &[
                params,
                state,
                &searched.plan,
                &list.keys,
                &searched.keys,
                group_counts,
                run_counts,
                masks,
                status,
                plan,
                keys,
            ],
        );
    }

    /// Fills the gaps.
    pub fn record_merge(&self, recorder: &mut Recorder<'_>, PairBuffers { plan, keys, .. }: &PairBuffers) {
        let Self { state, list, searched, retest, .. } = self;
        recorder.stage(Stage::Order).dispatch(
            Kernel::CacheMerge,
            Size::Indirect(&searched.plan, offset_of!(Plan, pair_groups)),
            &[state, &searched.plan, plan, &list.keys, &searched.keys, &retest.masks, keys],
        );
    }
}

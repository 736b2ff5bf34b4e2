//! Records a nearest-first traversal that no host follows: a set number of rounds take its work items, and their hits are
//! merged into the slots.

use std::mem::offset_of;

use super::{CastBuffers, cast_params};
use crate::gpu::kernels::Kernel;
use crate::gpu::layout::{CastParams, PAIRS, Plan, SearchParams, Status, Subtree};
use crate::gpu::narrowphase::PairBuffers;
use crate::gpu::runtime::buffer::GrowableBuffer;
use crate::gpu::runtime::limits::binding_limit;
use crate::gpu::runtime::recorder::{Bind, Recorder, Size};
use crate::gpu::stage::StageInput;
use crate::job::cast::{CastBatch, PackedHit, QueryShape};
use crate::types::{Error, Result, Stage};

/// Few query shapes outlast even the first dispatch.
const FIRST_ROUNDS: u32 = 3;
/// Each round descends at least one level, and a BVH has no more.
const MAX_ROUNDS: u32 = 96;

pub(crate) struct Rounds {
    count: u32,
    /// For the items of one round, and for the hits of all.
    capacity: u32,
    /// Only its plan is used.
    planned: PairBuffers,
    best: GrowableBuffer,
}

impl Default for Rounds {
    fn default() -> Self {
        Self { count: FIRST_ROUNDS, capacity: 1 << 15, planned: Default::default(), best: Default::default() }
    }
}

impl Rounds {
    /// The hits that a buffer must hold for so many query shapes.
    pub fn hit_capacity(&mut self, limits: &wgpu::Limits, slots: u64) -> Result<u64> {
        let limit = binding_limit(limits) / size_of::<QueryShape>() as u64;
        if slots > limit {
            return Err(Error::TooLarge { what: "rays or points on the GPU", needed: slots, limit });
        }
        self.capacity = self.capacity.max(slots as u32 / 4).min(Self::max_capacity(limits, slots));
        Ok(slots + u64::from(self.capacity))
    }

    fn max_capacity(limits: &wgpu::Limits, slots: u64) -> u32 {
        (binding_limit(limits) / size_of::<PackedHit>() as u64 - slots) as u32
    }

    /// After a traversal of at most so many `slots` that did not finish, and left this status.
    pub fn make_room(&mut self, limits: &wgpu::Limits, slots: u32, status: &Status) -> Result<()> {
        let (limit, needed) =
            (Self::max_capacity(limits, slots.into()), status.work[0].max(status.appended[PAIRS]));
        if self.capacity == limit && (needed > limit || self.count == MAX_ROUNDS) {
            return Err(Error::TooLarge {
                what: "work items of rays or points",
                needed: needed.max(limit + 1).into(),
                limit: limit.into(),
            });
        }
        self.count = (2 * self.count).min(MAX_ROUNDS);
        self.capacity = needed.max(self.capacity).saturating_mul(4).min(limit);
        Ok(())
    }

    /// Fills the first of so many `slots` for the query shapes that the `first` dispatch and its plan take. The buffer of hits
    /// must have [its capacity](Self::hit_capacity).
    pub fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        stage @ StageInput { status, .. }: StageInput<'_>,
        (buffers, batch): (&mut CastBuffers, &CastBatch),
        first: (Size<'_>, &dyn Bind),
        slots: u32,
    ) {
        let Self { count, capacity, ref mut planned, ref mut best } = *self;
        planned.fit(recorder, 0);
        recorder.fit::<[Subtree; 2]>(&mut buffers.items, capacity);
        recorder.fit::<[u32; 2]>(best, slots);
        recorder.clear([&*best]);
        let (plan, whole) = (&planned.plan, cast_params(stage, batch, capacity));
        let record_plan = |recorder: &mut Recorder<'_>| {
            let params =
                recorder.params(SearchParams { capacities: [capacity, 0], ..SearchParams::default() });
            recorder.stage(Stage::Traversal).dispatch(Kernel::Plan, Size::Row(1), &[&params, status, plan]);
        };
        for round in 0..=count {
            let params = recorder.params(CastParams {
                resumed_items: (1 - round % 2) * capacity,
                new_items: round % 2 * capacity,
                work_capacity: if round < count { capacity } else { 0 },
                resumes: (round > 0).into(),
                slots,
                ..whole
            });
            let resumed = (Size::Indirect(plan, offset_of!(Plan, work_groups)), plan as &dyn Bind);
            let (size, starts) = if round == 0 { first } else { resumed };
            let bindings = [&[&params as &dyn Bind], &buffers.bindings(stage, starts)[..]].concat();
            recorder.stage(Stage::Traversal).dispatch(super::kernel(batch), size, &bindings);
            record_plan(recorder);
            if round < count {
                let work = (offset_of!(Status, work) / size_of::<u32>()) as u32;
                recorder.clear_words(status, work..work + 1);
            }
        }
        for round in 0..3 {
            let params = recorder.params(SearchParams { round, first: slots, ..SearchParams::default() });
            recorder.stage(Stage::Order).dispatch(
                Kernel::CastMerge,
                Size::Indirect(plan, offset_of!(Plan, pair_groups)),
                &[&params, plan, &buffers.hits, &*best, status],
            );
        }
    }
}

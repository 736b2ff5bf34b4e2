//! Records the nearest-first traversal of rays and shapes.
//!
//! An invocation takes one query shape for a bounded number of steps. It leaves the subtrees that it has
//! not reached as work items, which a later dispatch resumes.

mod load;
mod rounds;

use std::ops::Range;

use bytemuck::cast_slice;

use super::bvh::BvhSet;
use super::kernels::Kernel;
use super::layout::{CastParams, CastTarget, Plan, Subtree};
use super::runtime::buffer::GrowableBuffer;
use super::runtime::recorder::{Bind, Recorder, Size};
use super::stage::StageInput;
use crate::job::cast::{CastBatch, HitMode, PackedHit};
use crate::types::Stage;
use load::QueryLoader;
pub(crate) use load::QuerySource;
pub(crate) use rounds::Rounds;

/// That of an invocation's 1,024 steps, in the units of [`SUBMIT_WORK`](super::runtime::recorder::SUBMIT_WORK).
const MAX_WORK: u64 = 1 << 14;

#[derive(Default)]
pub(crate) struct CastBuffers {
    pub query_shapes: GrowableBuffer,
    /// Space for new work items, and then those that a dispatch resumes.
    pub items: GrowableBuffer,
    /// Any slots, and then the hits that were appended.
    pub hits: GrowableBuffer,
    loader: QueryLoader,
}

/// What the invocations of one dispatch start from.
pub(crate) enum Starts {
    /// Those of the uploaded ones.
    QueryShapes(Range<usize>),
    Items(Vec<Subtree>),
}

pub(crate) struct CastDispatch<'a> {
    pub batch: &'a CastBatch,
    pub starts: &'a Starts,
    pub hit_capacity: u32,
    pub item_capacity: u32,
    /// The queries that have a slot for their hit.
    pub slots: Range<u32>,
    /// Rays that are first to be made into the query shapes.
    pub source: Option<QuerySource<'a>>,
}

impl Starts {
    pub fn len(&self) -> usize {
        match self {
            Self::QueryShapes(query_shapes) => query_shapes.len(),
            Self::Items(items) => items.len(),
        }
    }

    /// What one invocation appends fits anywhere, so halving comes to an end.
    pub fn halves(self) -> [Self; 2] {
        let half = self.len() / 2;
        match self {
            Self::QueryShapes(Range { start, end }) => {
                [start..start + half, start + half..end].map(Self::QueryShapes)
            }
            Self::Items(mut items) => [items.split_off(half), items].map(Self::Items),
        }
    }
}

impl CastBuffers {
    pub fn record_load(
        &mut self,
        recorder: &mut Recorder<'_>,
        source: &QuerySource<'_>,
        status: &GrowableBuffer,
    ) {
        self.loader.record(recorder, source, &mut self.query_shapes, status);
    }

    pub fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        stage: StageInput<'_>,
        &CastDispatch { batch, starts, hit_capacity, item_capacity, ref slots, ref source }: &CastDispatch<
            '_,
        >,
    ) {
        if let Some(source) = source {
            self.record_load(recorder, source, stage.status);
        }
        let (count, slot_count) = (starts.len() as u32, slots.len() as u32);
        let (first, resumed) = match starts {
            Starts::QueryShapes(query_shapes) => (query_shapes.start as u32, &[][..]),
            Starts::Items(items) => (0, &items[..]),
        };
        recorder.fit::<PackedHit>(&mut self.hits, slot_count + hit_capacity);
        if resumed.is_empty() && count < slot_count {
            recorder.clear([&self.hits]);
        }
        recorder.fit::<Subtree>(&mut self.items, item_capacity + resumed.len() as u32);
        let offset = u64::from(item_capacity) * size_of::<Subtree>() as u64;
        recorder.device.queue.write_buffer(self.items.get(), offset, cast_slice(resumed));
        let mut whole = cast_params(stage, batch, hit_capacity);
        (whole.resumed_items, whole.work_capacity) = (item_capacity, item_capacity);
        (whole.resumes, whole.has_fallback) = ((!resumed.is_empty()).into(), 1);
        (whole.first_query, whole.slots) = (slots.start, slot_count);
        let work = MAX_WORK * if batch.mode == HitMode::Nearest { 4 } else { 1 };
        let parts = recorder.parts(Size::Threads(count), count, work, |skipped| {
            // rustc 1.95 crashes on struct update syntax here.
            let mut part = whole;
            part.first = first + skipped;
            part
        });
        let plan = recorder.params(Plan { pair_count: first + count, work_count: count, ..Plan::default() });
        recorder.stage(Stage::Traversal).dispatch_parts(kernel(batch), &parts, &self.bindings(stage, &plan));
    }

    /// The traversal's, after its parameters.
    fn bindings<'a>(&'a self, stage: StageInput<'a>, plan: &'a dyn Bind) -> [&'a dyn Bind; 10] {
        let StageInput { uploaded, bvhs: BvhSet { headers, nodes, ids, .. }, status, .. } = stage;
        let Self { query_shapes, items, hits, .. } = self;
        [headers, nodes, ids, &uploaded.input, &uploaded.tables, query_shapes, status, items, hits, plan]
    }
}

fn kernel(&CastBatch { is_cast, is_thin, mode, .. }: &CastBatch) -> Kernel {
    Kernel::Cast { is_cast, nearest: mode == HitMode::Nearest, is_thin }
}

fn cast_params(
    stage @ StageInput { job, .. }: StageInput<'_>,
    batch: &CastBatch,
    hit_capacity: u32,
) -> CastParams {
    CastParams {
        at: job.input.tables.at,
        targets: targets(stage, batch),
        capacities: [hit_capacity, 0],
        sets: batch.sets.len() as u32,
        obbs: job.input.obbs_at(),
        mode: batch.mode as u32,
        wanted: batch.wanted,
        ..CastParams::default()
    }
}

fn targets<const N: usize>(
    StageInput { job, specs, .. }: StageInput<'_>,
    batch: &CastBatch,
) -> [CastTarget; N] {
    let describe = |&set: &usize| CastTarget {
        base: specs[set].base,
        feature: job.sets[set].class.feature() as u32,
        world_starts: job.sets[set].world_starts,
        ..CastTarget::default()
    };
    std::array::from_fn(|index| batch.sets.get(index).map(describe).unwrap_or_default())
}

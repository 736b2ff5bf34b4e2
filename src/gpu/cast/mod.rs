//! Records the nearest-first traversal of rays and shapes.
//!
//! An invocation takes one query shape for a bounded number of steps. It leaves the subtrees that it has
//! not reached as work items, which a later dispatch resumes.

use std::ops::Range;

use bytemuck::cast_slice;

use super::bvh::BvhSet;
use super::kernels::Kernel;
use super::layout::{CastParams, CastTarget, Subtree};
use super::runtime::buffer::GrowableBuffer;
use super::runtime::recorder::{Recorder, Size};
use super::stage::StageInput;
use crate::job::cast::{CastBatch, HitMode, PackedHit};
use crate::types::Stage;

/// That of an invocation's 1,024 steps, in the units of [`SUBMIT_WORK`](super::runtime::recorder::SUBMIT_WORK).
const MAX_WORK: u64 = 1 << 14;

#[derive(Default)]
pub(crate) struct CastBuffers {
    pub query_shapes: GrowableBuffer,
    /// Space for new work items, and then those that a dispatch resumes.
    pub items: GrowableBuffer,
    pub hits: GrowableBuffer,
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
    pub fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        stage: StageInput<'_>,
        dispatch: &CastDispatch<'_>,
    ) {
        let StageInput { job, uploaded, bvhs: BvhSet { headers, nodes, ids, .. }, status, .. } = stage;
        let CastDispatch { batch, starts, hit_capacity, item_capacity } = *dispatch;
        let (Self { query_shapes, items, hits }, count) = (self, starts.len() as u32);
        let (first, resumed) = match starts {
            Starts::QueryShapes(query_shapes) => (query_shapes.start as u32, &[][..]),
            Starts::Items(items) => (0, &items[..]),
        };
        recorder.fit::<PackedHit>(hits, hit_capacity);
        recorder.fit::<Subtree>(items, item_capacity + resumed.len() as u32);
        let offset = u64::from(item_capacity) * size_of::<Subtree>() as u64;
        recorder.device.queue.write_buffer(items.get(), offset, cast_slice(resumed));
        let whole = CastParams {
            at: job.input.tables.at,
            targets: targets(stage, batch),
            capacities: [hit_capacity, 0],
            sets: batch.sets.len() as u32,
            obbs: job.input.obbs_at(),
            mode: batch.mode as u32,
            resumes: (!resumed.is_empty()).into(),
            work_capacity: item_capacity,
            wanted: batch.wanted,
            ..CastParams::default()
        };
        let nearest = batch.mode == HitMode::Nearest;
        let parts =
            recorder.parts(Size::Threads(count), count, MAX_WORK * if nearest { 4 } else { 1 }, |skipped| {
                // rustc 1.95 crashes on struct update syntax here.
                let mut part = whole;
                (part.first, part.count) = (first + skipped, count - skipped);
                part
            });
        recorder.stage(Stage::Traversal).dispatch_parts(
            Kernel::Cast { is_cast: batch.is_cast, nearest },
            &parts,
            &[headers, nodes, ids, &uploaded.input, &uploaded.tables, query_shapes, status, items, hits],
        );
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

//! Records the overlap traversals for one page of output.
//!
//! Pairs of spheres or of the caller's AABBs are decided in the traversal. Other pairs are candidates: they
//! go to a queue, which the narrowphase drains after each slice of the query leaves.

pub(crate) mod capacity;
pub(crate) mod estimator;
pub(crate) mod pages;
pub(crate) mod pair_cache;

use std::mem::offset_of;

use super::bvh::BvhSet;
use super::kernels::constants::{LEAF_BUDGET, LEAF_SIZE, MAX_LANES_EACH, WORKGROUP};
use super::kernels::{Kernel, Pairing, Space, Starts};
use super::layout::{Plan, SPLIT_ROUNDS, SearchParams, WorkItem};
use super::narrowphase::queue::Queue;
use super::narrowphase::{self, PairBuffers};
use super::runtime::buffer::GrowableBuffer;
use super::runtime::params::Params;
use super::runtime::recorder::{Part, Pass, Recorder, Size};
use super::stage::StageInput;
use crate::job::{Job, PrimitiveClass, Shape, Traversal};
use crate::types::Stage;
use capacity::Capacity;
use estimator::{BufferSizes, OptionalSteps};
use pages::Page;

/// A slice gives up once it has this many times the candidates that fit, which keeps a mistaken query short.
const QUEUE_PATIENCE: u32 = 8;

/// The most work of one invocation of a traversal, in the units of
/// [`SUBMIT_WORK`](super::runtime::recorder::SUBMIT_WORK).
const TRAVERSAL_WORK: u64 = LEAF_BUDGET as u64 * LEAF_SIZE.pow(2) as u64;

/// A search stops at this many pairs whatever the limit, so that its count cannot wrap.
const MAX_COUNTED_PAIRS: u64 = 1 << 30;

/// One page of a job's overlap traversals, and the buffer sizes for it.
#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    pub page: &'a Page,
    pub capacity: Capacity,
    /// For each of the job's traversals.
    pub slices: &'a [u32],
    pub steps: OptionalSteps,
    /// The search gives up once it has found more pairs than this.
    pub stop_above: u32,
    /// Whether it only counts the pair tests, and makes none. It then gives up as soon as the queue is full.
    pub counts_only: bool,
    /// Whether it goes on to turn periodic keys into plain ones and shifts, which the host otherwise does.
    pub unpacks_images: bool,
}

#[derive(Default)]
pub(crate) struct TraversalBuffers {
    pub work: GrowableBuffer,
    pub queue: Queue,
}

/// The dispatches of one slice of a traversal.
struct Slice<'a> {
    traversal: Traversal,
    /// Each with the parameters of the plan that follows it.
    rounds: Vec<(Vec<Part<'a>>, Params)>,
    values: SearchParams,
}

impl TraversalBuffers {
    /// Appends the page's pairs to `output`. The status then shows whether they fitted.
    pub fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        stage: StageInput<'_>,
        search: &Search<'_>,
        output: &PairBuffers,
    ) {
        recorder.fit::<[WorkItem; SPLIT_ROUNDS]>(&mut self.work, search.capacity.work);
        self.queue.fit(recorder, stage.job, search.capacity.queue);
        self.record_with(
            recorder,
            stage,
            search,
            stage.search_params(),
            output,
            |recorder, traversal, values| {
                let kernel = narrowphase::kernel(stage.job, traversal.kind, search.counts_only);
                self.queue.record_tests(recorder, stage, kernel, values, output);
            },
        );
    }

    /// The same, in buffers that have their sizes. `drain` records what is done with the queue after each slice.
    pub fn record_with(
        &self,
        recorder: &mut Recorder<'_>,
        stage: StageInput<'_>,
        search: &Search<'_>,
        values: SearchParams,
        output: &PairBuffers,
        drain: impl Fn(&mut Recorder<'_>, Traversal, SearchParams),
    ) {
        let Search { capacity, steps, stop_above, counts_only, .. } = *search;
        let values = SearchParams {
            capacities: [capacity.pairs, capacity.queue],
            stop_above: [stop_above, if counts_only { 1 } else { QUEUE_PATIENCE } * capacity.queue],
            work_capacity: if steps.split_rounds { capacity.work } else { 0 },
            ..values
        };
        let slices_of = |traversal| search.slices_of(recorder, stage, &output.plan, traversal, values);
        let slices: Vec<_> = search.page.traversals.clone().flat_map(slices_of).collect();
        for slice in &slices {
            self.record_rounds(&mut recorder.stage(Stage::Traversal), stage, slice, output);
            if fills_queue(stage.job, slice.traversal) {
                drain(recorder, slice.traversal, slice.values);
            }
        }
    }

    fn record_rounds(
        &self,
        pass: &mut Pass<'_>,
        StageInput { job, uploaded, bvhs, status, .. }: StageInput<'_>,
        Slice { traversal, rounds, .. }: &Slice<'_>,
        PairBuffers { plan, keys, .. }: &PairBuffers,
    ) {
        let BvhSet { headers, nodes, primitives, ids, .. } = bvhs;
        let [queries, targets] =
            [traversal.queries, traversal.targets].map(|set| &primitives[job.sets[set].shape() as usize]);
        let filtered = job.input.tables.at.filtered == 1;
        let starts = if job.draws_blocks() { Starts::Drawn } else { Starts::All };
        let kernel =
            Kernel::Traversal { pairing: pairing(job, *traversal), filtered, space: Space::of(job), starts };
        let output = if fills_queue(job, *traversal) { &self.queue.candidates } else { keys };
        for (parts, params) in rounds {
            pass.dispatch_parts(
                kernel,
                parts,
                &[headers, plan, nodes, queries, targets, ids, &uploaded.tables, status, &self.work, output],
            );
            pass.dispatch(Kernel::Plan, Size::Row(1), &[params, status, plan]);
        }
    }
}

impl<'a> Search<'a> {
    /// One that gives up beyond `max_pairs`, but never before its buffers are full.
    pub fn new(page: &'a Page, sizes: &'a BufferSizes, max_pairs: u64) -> Self {
        let BufferSizes { capacity, ref slices, steps, .. } = *sizes;
        let stop_above = max_pairs.clamp(capacity.pairs.into(), MAX_COUNTED_PAIRS) as u32;
        Self { page, capacity, slices, steps, stop_above, counts_only: false, unpacks_images: false }
    }

    fn slices_of<'b>(
        &self,
        recorder: &mut Recorder<'_>,
        StageInput { job, specs, .. }: StageInput<'_>,
        plan: &'b GrowableBuffer,
        number: usize,
        shared: SearchParams,
    ) -> Vec<Slice<'b>> {
        let (traversal, slices, width) =
            (job.traversals()[number], self.slices[number], recorder.device.width);
        let (queries, targets) = (&specs[traversal.queries], &specs[traversal.targets]);
        let [query_feature, target_feature] = traversal.kind.features().map(|feature| feature as u32);
        let values = SearchParams {
            queries: queries.base,
            targets: targets.base,
            query_labels: queries.labels_at(&job.sets[traversal.queries]),
            target_labels: targets.labels_at(&job.sets[traversal.targets]),
            traversal: number as u32,
            kind: traversal.kind as u32,
            query_feature,
            target_feature,
            world_starts: job.sets[traversal.targets].world_starts,
            query_begin: self.page.queries.start,
            query_end: self.page.queries.end.min(queries.leaf_capacity),
            target_begin: self.page.targets.start,
            target_end: self.page.targets.end,
            fan_out: fan_out(targets.leaf_capacity.saturating_mul(job.max_images())),
            slices,
            device_width: width,
            ..shared
        };
        let leaves = (values.query_end - values.query_begin).div_ceil(WORKGROUP * slices) * WORKGROUP;
        let last_round = if self.steps.split_rounds { SPLIT_ROUNDS as u32 } else { 0 };
        let slice = |slice| {
            let rounds = (0..=last_round).map(|round| {
                let traversals = if round == 0 { leaves } else { self.capacity.work };
                let invocations = traversals.max(width.min(traversals * MAX_LANES_EACH));
                let size = match round {
                    0 => Size::Threads(invocations),
                    _ => Size::Indirect(plan, offset_of!(Plan, work_groups)),
                };
                let work = (TRAVERSAL_WORK * u64::from(traversals) / u64::from(invocations.max(1))).max(1);
                let parts = recorder.parts(size, invocations, work, |first| SearchParams {
                    slice,
                    round,
                    first,
                    ..values
                });
                let round = if round == last_round { SPLIT_ROUNDS as u32 } else { round };
                (parts, recorder.params(SearchParams { round, ..values }))
            });
            Slice { traversal, rounds: rounds.collect(), values }
        };
        (0..slices).map(slice).collect()
    }
}

fn fills_queue(job: &Job, traversal: Traversal) -> bool {
    traversal.finds_candidates || job.draws_blocks()
}

fn pairing(job: &Job, traversal: Traversal) -> Pairing {
    match job.sets[traversal.queries].class {
        _ if job.sets[traversal.targets].shape() == Shape::Sphere && fills_queue(job, traversal) => {
            Pairing::NearSpheres
        }
        _ if traversal.finds_candidates => Pairing::Candidates(job.sets[traversal.queries].shape()),
        PrimitiveClass::Aabbs => Pairing::Aabbs,
        _ => Pairing::Spheres,
    }
}

/// The fewest work items to a split that leave no run longer than the budget in the last round.
fn fan_out(leaves: u32) -> u32 {
    let runs = leaves.div_ceil(LEAF_BUDGET);
    (2..=runs).find(|parts| parts.pow(SPLIT_ROUNDS as u32) >= runs).unwrap_or(2)
}

//! Records the search for fast primitives, whose candidates go through the narrowphase as a traversal's do.

use super::PairCache;
use super::layout::{CacheParams, FastPrimitive};
use crate::gpu::bvh::BvhSet;
use crate::gpu::kernels::{Kernel, Space};
use crate::gpu::layout::{MAX_TRAVERSALS, SearchParams};
use crate::gpu::narrowphase::{self, queue::Queue};
use crate::gpu::runtime::buffer::GrowableBuffer;
use crate::gpu::runtime::limits::binding_limit;
use crate::gpu::runtime::predicates::IF_STALE;
use crate::gpu::runtime::recorder::{Recorder, Size};
use crate::gpu::runtime::upload::Uploaded;
use crate::gpu::stage::StageInput;
use crate::job::{Job, MAX_SETS, Traversal};
use crate::types::{ContactKey, Stage};

/// In searches of the whole scene: what any search for fast primitives costs, and what the most of them add.
pub(crate) const FAST_SEARCH_COST: f32 = 0.1;
pub(crate) const ALL_FAST_COST: f32 = 0.6;
/// Of one set, so that the loop over them stays within a driver's budget.
pub(crate) const MAX_FAST: u32 = 1 << 14;
const MIN_FAST: u32 = 32;
/// The space for each one's candidates in one traversal, and for its contacts in all.
const CANDIDATES_PER_FAST: u32 = 64;
const CONTACTS_PER_FAST: u32 = 32;

#[derive(Default)]
pub(super) struct FastBuffers {
    /// One for each vertex.
    pub bits: GrowableBuffer,
    /// For each cached set, its [`FastPrimitive`]s.
    lists: GrowableBuffer,
    queue: Queue,
}

impl FastBuffers {
    pub fn fit(&mut self, recorder: &mut Recorder<'_>, job: &Job, max_fast: u32) {
        recorder.fit::<u32>(&mut self.bits, (job.input.vertices.len() as u32).div_ceil(u32::BITS));
        recorder.fit::<FastPrimitive>(&mut self.lists, job.cached_sets().count() as u32 * max_fast);
        self.queue.fit(recorder, job, CANDIDATES_PER_FAST * max_fast);
        recorder.clear([&self.bits]);
    }
}

/// The most of one set that are searched for. Each is tested against every other, so this keeps that linear in the scene.
pub(super) fn max_primitives(limits: &wgpu::Limits, job: &Job) -> u32 {
    let count: u64 = job.cached_sets().map(|set| u64::from(job.sets[set].count)).sum();
    let each =
        size_of::<[FastPrimitive; MAX_SETS]>().max(CANDIDATES_PER_FAST as usize * size_of::<ContactKey>());
    let fitting = (binding_limit(limits) / each as u64).min(MAX_FAST.into());
    (count / 8).min((128 * count).isqrt()).clamp(MIN_FAST.into(), fitting) as u32
}

/// The capacity that the searched pairs need, for an output of this one.
pub(crate) fn searched_capacity(job: &Job, values: &CacheParams, output: u32) -> u32 {
    if job.is_wholly_cached() { output.min(CONTACTS_PER_FAST * values.max_fast) } else { output }
}

impl PairCache {
    /// Appends the fast primitives' pairs to the searched ones, or has the device set [`IF_STALE`].
    pub fn record_fast_search(
        &self,
        recorder: &mut Recorder<'_>,
        stage @ StageInput { job, uploaded, status, .. }: StageInput<'_>,
        values: CacheParams,
        capacity: u32,
    ) {
        let (Self { state, fast: FastBuffers { bits, lists, .. }, .. }, Uploaded { input, tables, .. }) =
            (self, uploaded);
        for number in job.cached_sets() {
            let set = &job.sets[number];
            let params = recorder.params(CacheParams {
                first: set.first,
                listed: set.listed.into(),
                count: set.count,
                ..self.between(job, [number; 2], values)
            });
            recorder.stage(Stage::Traversal).dispatch(
                Kernel::CacheFastList,
                Size::Threads(set.count),
                &[&params, state, input, tables, bits, lists, status],
            );
        }
        job.cached_traversals()
            .for_each(|traversal| self.record_traversal(recorder, stage, traversal, values, capacity));
        let (params, if_stale) =
            (recorder.params(CacheParams { capacity, ..values }), recorder.predicate(IF_STALE));
        let mut pass = recorder.stage(Stage::Traversal);
        pass.dispatch(Kernel::CacheFastReview, Size::Row(1), &[&params, state, status, &if_stale]);
    }

    fn record_traversal(
        &self,
        recorder: &mut Recorder<'_>,
        stage @ StageInput { job, uploaded: Uploaded { input, tables, .. }, status, .. }: StageInput<'_>,
        Traversal { queries, targets, kind, .. }: Traversal,
        values: CacheParams,
        capacity: u32,
    ) {
        let Self {
            bvhs: BvhSet { headers, nodes, ids, .. }, fast: FastBuffers { bits, lists, queue }, ..
        } = self;
        let (queue_capacity, plan) = (CANDIDATES_PER_FAST * values.max_fast, &self.searched.plan);
        let directions =
            (0..).zip([[queries, targets], [targets, queries]]).take(1 + usize::from(queries != targets));
        let searches = directions.map(|(is_reversed, sets)| {
            let values = self.between(job, sets, values);
            recorder.params(CacheParams {
                is_reversed,
                kind: kind as u32,
                capacity: queue_capacity,
                ..values
            })
        });
        let searches: Vec<_> = searches.collect();
        let tests = SearchParams {
            kind: kind as u32,
            // No traversal that shares the status has this number, since some are cached.
            traversal: MAX_TRAVERSALS as u32 - 1,
            capacities: [capacity, queue_capacity],
            stop_above: [u32::MAX; 2],
            ..stage.search_params()
        };
        let planned = recorder.params(tests);
        let mut pass = recorder.stage(Stage::Traversal);
        for params in &searches {
            pass.dispatch(
                Kernel::CacheFastSearch { space: Space::of(job) },
                Size::Threads(values.max_fast),
                &[
                    params,
                    &self.state,
                    headers,
                    nodes,
                    ids,
                    input,
                    tables,
                    bits,
                    lists,
                    status,
                    &queue.candidates,
                ],
            );
        }
        pass.dispatch(Kernel::Plan, Size::Row(1), &[&planned, status, plan]);
        queue.record_tests(recorder, stage, narrowphase::kernel(job, kind, false), tests, &self.searched);
    }

    /// For the fast primitives of the first set, against the second.
    fn between(&self, job: &Job, sets: [usize; 2], values: CacheParams) -> CacheParams {
        let [queries, targets] = sets.map(|set| self.specs[set].base);
        let [query_feature, target_feature] = sets.map(|set| job.sets[set].class.feature() as u32);
        let [query_list, target_list] =
            sets.map(|set| job.cached_sets().filter(|&other| other < set).count() as u32 * values.max_fast);
        let world_starts = job.sets[sets[1]].world_starts;
        CacheParams {
            queries,
            targets,
            query_feature,
            target_feature,
            query_list,
            target_list,
            world_starts,
            ..values
        }
    }
}

//! The recordings that go through the pair cache. docs/architecture.md gives the method.

use super::Pipeline;
use crate::gpu::broadphase::Search;
use crate::gpu::broadphase::estimator::OptionalSteps;
use crate::gpu::broadphase::pair_cache::layout::CacheParams;
use crate::gpu::broadphase::pair_cache::{PairCache, fast};
use crate::gpu::bvh::build::Builder;
use crate::gpu::bvh::{BvhSet, BvhSpec};
use crate::gpu::kernels::constants::LEAF_SIZE;
use crate::gpu::runtime::predicates::{IF_FAST, IF_NARROW, IF_STALE, IF_WIDE};
use crate::gpu::runtime::recorder::Recorder;
use crate::gpu::stage::StageInput;
use crate::job::Job;
use crate::job::pair_cache::MotionSample;
use crate::types::Result;

/// A query that takes its pairs from the list.
pub(crate) struct Reuse<'a> {
    pub sample: &'a MotionSample,
    /// Of the job's [uncached part](Job::uncached_part), with the output's capacity.
    pub search: Search<'a>,
    /// Whether a search for fast primitives is recorded.
    pub searches_fast: bool,
    pub refill: Option<Refill<'a>>,
}

/// How the device fills a stale list by itself.
pub(crate) struct Refill<'a> {
    /// The job's [cached part](Job::cached_part), which the cache has [planned](PairCache::plan_fill) for.
    pub job: &'a Job,
    pub is_certain: bool,
    /// With a skin, and without.
    pub wide: Search<'a>,
    pub narrow: Search<'a>,
}

impl Reuse<'_> {
    /// If the device sets one of these predicates, the recording has no result.
    pub fn unrecorded(&self) -> u32 {
        u32::from(!self.searches_fast) * IF_FAST + u32::from(self.refill.is_none()) * IF_STALE
    }
}

impl Pipeline {
    /// Fills the list with the pairs of a job's [cached part](Job::cached_part). The input must have been recorded.
    pub fn record_fill(
        &mut self,
        recorder: &mut Recorder<'_>,
        job: &Job,
        cache: &mut PairCache,
        search: &Search<'_>,
    ) -> Result<()> {
        cache.forget();
        cache.plan_fill(recorder, job, search.capacity.pairs)?;
        let values = cache.params(recorder, job);
        self.record_list_bvhs(recorder, job, cache);
        self.record_list_search(recorder, job, cache, search);
        self.record_list_order(recorder, job, cache, values);
        Ok(())
    }

    /// The input must have been recorded. `bvhs` are for the job's [uncached part](Job::uncached_part), if it has one.
    /// Returns the update that each of those got.
    pub fn record_reuse(
        &mut self,
        recorder: &mut Recorder<'_>,
        job: &Job,
        cache: &mut PairCache,
        bvhs: &mut BvhSet,
        reuse @ Reuse { sample, search, refill, .. }: &Reuse<'_>,
    ) -> Result<Vec<BvhSpec>> {
        let has_list = refill.as_ref().is_none_or(|refill| !refill.is_certain).into();
        let (values, capacity) =
            (CacheParams { has_list, ..cache.params(recorder, job) }, search.capacity.pairs);
        let searched_capacity = fast::searched_capacity(job, &values, capacity);
        self.pairs.fit(recorder, capacity);
        cache.searched.fit(recorder, searched_capacity);
        recorder.clear([&cache.searched.plan]);

        let stage = StageInput { job, uploaded: &self.uploaded, bvhs, specs: &[], status: &self.status };
        cache.record_check(recorder, stage, sample, values);
        if reuse.searches_fast {
            recorder.predicated(Some(IF_FAST), |recorder| {
                cache.record_fast_search(recorder, stage, values, searched_capacity);
            });
        }
        if let Some(refill) = refill {
            recorder
                .predicated(Some(IF_STALE), |recorder| self.record_refill(recorder, cache, refill, values));
        }
        let mut specs = Vec::new();
        if !job.is_wholly_cached() {
            let job = &job.uncached_part();
            specs = bvhs.plan(recorder, job)?;
            self.builder(job, bvhs, LEAF_SIZE).record(recorder, &specs);
            let stage =
                StageInput { job, uploaded: &self.uploaded, bvhs, specs: &specs, status: &self.status };
            self.traversal.record(recorder, stage, search, &cache.searched);
        }

        let Self { uploaded, status, order, pairs, .. } = self;
        let stage = StageInput { job, uploaded, bvhs, specs: &specs, status };
        let (merges, predicate) =
            (reuse.searches_fast || !job.is_wholly_cached(), job.is_wholly_cached().then_some(IF_FAST));
        if merges {
            recorder.predicated(predicate, |recorder| {
                cache.searched.record_plan(recorder, stage, searched_capacity);
                cache.searched.record_order(recorder, stage, order, searched_capacity, OptionalSteps::ALL);
            });
        }
        cache.record_retest(recorder, stage, (pairs, capacity), reuse.unrecorded());
        if merges {
            recorder.predicated(predicate, |recorder| cache.record_merge(recorder, pairs));
        }
        pairs.record_geometry(recorder, stage, capacity);
        if search.unpacks_images {
            pairs.record_shifts(recorder, stage, capacity);
        }
        Ok(specs)
    }

    fn record_refill(
        &mut self,
        recorder: &mut Recorder<'_>,
        cache: &PairCache,
        Refill { job, wide, narrow, .. }: &Refill<'_>,
        values: CacheParams,
    ) {
        cache.record_skin(recorder, &self.status, values);
        self.record_list_bvhs(recorder, job, cache);
        recorder.predicated(Some(IF_WIDE), |recorder| self.record_list_search(recorder, job, cache, wide));
        cache.record_fallback(recorder, &self.status, values);
        recorder
            .predicated(Some(IF_NARROW), |recorder| self.record_list_search(recorder, job, cache, narrow));
        self.record_list_order(recorder, job, cache, values);
    }

    fn record_list_bvhs(&mut self, recorder: &mut Recorder<'_>, job: &Job, cache: &PairCache) {
        let builder = self.builder(job, &cache.bvhs, LEAF_SIZE);
        Builder { status: &cache.fill_status, ..builder }.record(recorder, &cache.specs);
    }

    fn record_list_search(
        &mut self,
        recorder: &mut Recorder<'_>,
        job: &Job,
        cache: &PairCache,
        search: &Search<'_>,
    ) {
        self.traversal.record(recorder, cache.fill_stage(job, &self.uploaded), search, &cache.list);
    }

    fn record_list_order(
        &mut self,
        recorder: &mut Recorder<'_>,
        job: &Job,
        cache: &PairCache,
        values: CacheParams,
    ) {
        let stage = cache.fill_stage(job, &self.uploaded);
        cache.list.record_plan(recorder, stage, values.capacity);
        cache.list.record_order(recorder, stage, &mut self.order, values.capacity, OptionalSteps::ALL);
        cache.record_snapshot(recorder, &self.uploaded, &self.status, values);
    }
}

//! Answers a query from the pair cache. The host chooses the skin, and the device says when the list is stale.
//!
//! Encoding dispatches that will be skipped costs more than a second submit now and then. So a step records a fill only once the device
//! has called for one, and a search for fast primitives only if the last step had some.

use super::{Driver, Report, Workspace};
use crate::gpu::broadphase::Search;
use crate::gpu::broadphase::capacity::{Capacity, PairFormat};
use crate::gpu::broadphase::estimator::{CapacityEstimator, Fit};
use crate::gpu::broadphase::pages::Page;
use crate::gpu::broadphase::pair_cache::PairCache;
use crate::gpu::layout::Status;
use crate::gpu::pipeline::cached::Reuse;
use crate::gpu::runtime::predicates::{IF_FAST, IF_STALE};
use crate::job::pair_cache::{MAX_IDLE, SkinPolicy};
use crate::job::{Bounding, Job};
use crate::types::Result;

#[derive(Default)]
pub(super) struct CacheWorkspace {
    pub policy: SkinPolicy,
    pub cache: PairCache,
    /// For the list, and for the output.
    fill_estimator: CapacityEstimator,
    estimator: CapacityEstimator,
    /// The list's margin, and how many queries it has served.
    margin: f32,
    queries: u32,
    idle_queries: u32,
    had_fast: bool,
    /// A sweep of this [length](SkinPolicy::sweep_length) would find the list stale, and cost a wait to learn it.
    max_sweep_length: f64,
}

impl CacheWorkspace {
    fn retire(&mut self) {
        self.cache.forget();
        self.policy.retired(std::mem::take(&mut self.queries));
    }
}

enum Reused {
    Fits(Box<Status>),
    Stale,
    /// The pairs are more than a page holds.
    TooMany,
}

impl Driver<'_> {
    pub(super) fn pair_cache(&mut self) -> &mut CacheWorkspace {
        &mut self.workspace.pair_caches[self.job.pair_list()]
    }

    /// Returns whether it has the answer. If not, the whole scene had better be searched.
    pub(super) async fn reuse_pairs(&mut self) -> Result<bool> {
        let has_answer = self.try_list().await?;
        let (job, Workspace { pair_caches, bvh_sets, .. }) = (self.job, &mut *self.workspace);
        let cache = &mut pair_caches[job.pair_list()].cache;
        if !has_answer && job.bounding() == Bounding::Present && !cache.holds_for(&job.input) {
            cache.forget();
            bvh_sets[Bounding::Present.bvh_set()].start_from(&mut cache.bvhs);
        }
        Ok(has_answer)
    }

    async fn try_list(&mut self) -> Result<bool> {
        let (job, own) = (self.job, self.pair_cache());
        own.idle_queries = own.idle_queries.saturating_add(u32::from(!job.traversals().is_empty()));
        if own.idle_queries == MAX_IDLE + 1 {
            own.retire();
            own.cache = PairCache::default();
        }
        if !job.may_reuse_pairs() {
            return Ok(false);
        }
        own.policy.observe(job);
        let has_list = own.cache.holds_for(&job.input);
        if has_list && own.policy.is_too_wide(job, own.margin) || own.policy.is_search_cheaper(job) {
            return Ok(false);
        }
        let mut reused = if has_list { self.retest().await? } else { Reused::Stale };
        if let Reused::Fits(status) = &reused {
            self.found.stats.pairs_reused = status.pairs_reused.into();
        } else if matches!(reused, Reused::Stale) {
            reused = self.renew().await?;
        }
        let own = self.pair_cache();
        match reused {
            Reused::Fits(status) => {
                (own.queries, own.idle_queries) = (own.queries.saturating_add(1), 0);
                return self.read_page(&status, None).await.map(|()| true);
            }
            // A sweep that reaches too far says nothing against the list.
            Reused::Stale if job.sweep().is_some() => {}
            Reused::Stale => own.retire(),
            Reused::TooMany => {
                own.retire();
                own.policy.back_off();
            }
        }
        Ok(false)
    }

    /// Fills a new list and tries that, if one would pay.
    async fn renew(&mut self) -> Result<Reused> {
        let (job, own) = (self.job, self.pair_cache());
        let Some(margin) = own.policy.cache_margin(job) else {
            return Ok(Reused::Stale);
        };
        own.retire();
        (own.margin, own.idle_queries, own.had_fast, own.max_sweep_length) =
            (margin, 0, false, f64::INFINITY);
        if job.is_wholly_cached() {
            let Workspace { pair_caches, bvh_sets, .. } = &mut *self.workspace;
            pair_caches[job.pair_list()].cache.bvhs.start_from(&mut bvh_sets[Bounding::Present.bvh_set()]);
        }
        if !self.fill(&self.job.cached_part(margin)).await? {
            return Ok(Reused::TooMany);
        }
        let reused = self.retest().await?;
        if matches!(reused, Reused::Stale) {
            self.pair_cache().policy.back_off();
        }
        Ok(reused)
    }

    /// Returns whether the pairs fitted.
    async fn fill(&mut self, wide: &Job) -> Result<bool> {
        let job = self.job;
        let (page, max_pairs) =
            (Page::whole(0..wide.traversals().len()), self.pair_cache().policy.max_pairs(job));
        let limit = self.workspace.budget.capacity(&self.device.limits, PairFormat::of(wide));
        let limit = Capacity { pairs: max_pairs.clamp(1, limit.pairs.into()) as u32, ..limit };
        loop {
            let sizes = self.pair_cache().fill_estimator.buffer_sizes(wide, &page, limit);
            let search = Search::new(&page, &sizes, limit.pairs.into());
            let (encoder, ()) = self.record(|recorder, pipeline, own, _| {
                pipeline.record_input(recorder, wide);
                pipeline.record_fill(recorder, wide, &mut own.cache, &search)
            })?;
            let PairCache { fill_status, bvhs, .. } = &self.workspace.pair_caches[job.pair_list()].cache;
            let Report { status, headers } =
                self.submit_for(encoder, wide, [fill_status, &bvhs.headers].map(Clone::clone), &[]).await?;
            let CacheWorkspace { cache, policy, fill_estimator, .. } =
                &mut self.workspace.pair_caches[job.pair_list()];
            if !cache.bvhs.review(wide, &cache.specs, &status, &headers, &mut self.found.stats) {
                continue;
            }
            match fill_estimator.review(wide, &page, &sizes, &status) {
                Fit::Fitted => {
                    policy.filled(status.nodes_visited + status.pair_tests);
                    self.found.stats.nodes_visited += status.nodes_visited;
                    self.found.stats.pair_tests += status.pair_tests;
                    return Ok(true);
                }
                Fit::Retry => {}
                Fit::Split(_) => {
                    cache.free_list();
                    *fill_estimator = CapacityEstimator::default();
                    return Ok(false);
                }
            }
        }
    }

    async fn retest(&mut self) -> Result<Reused> {
        let (job, own) = (self.job, self.pair_cache());
        let Some(length) = own.policy.sweep_length(job) else {
            return self.run_retest().await;
        };
        // A path that is longer than the skin has an end that is beyond half of it.
        if length >= own.max_sweep_length.min(f64::from(own.margin - job.margin)) {
            return Ok(Reused::Stale);
        }
        let reused = self.run_retest().await?;
        if matches!(reused, Reused::Stale) {
            self.pair_cache().max_sweep_length = length;
        }
        Ok(reused)
    }

    async fn run_retest(&mut self) -> Result<Reused> {
        let (job, rest) = (self.job, &self.job.uncached_part());
        let (page, set) = (Page::whole(0..rest.traversals().len()), job.bounding().bvh_set());
        loop {
            let Workspace { pair_caches, estimators, .. } = &mut *self.workspace;
            let own = &mut pair_caches[job.pair_list()];
            own.estimator.reserve_as(&estimators[set]);
            let (sizes, searches_fast) = (own.estimator.buffer_sizes(rest, &page, self.limit), own.had_fast);
            let search = Search::new(&page, &sizes, self.max_pairs());
            let (encoder, specs) = self.record(|recorder, pipeline, own, bvhs| {
                let reuse = Reuse { sample: &own.policy.sample, search, searches_fast, refill: None };
                pipeline.record_input(recorder, job);
                pipeline.record_reuse(recorder, job, &mut own.cache, bvhs, &reuse)
            })?;
            let rows = self.expected_rows(search.capacity.pairs);
            let Report { status, headers } = self.submit(encoder, rest, rows).await?;
            let Workspace { pair_caches, bvh_sets, recorder, .. } = &mut *self.workspace;
            let own = &mut pair_caches[job.pair_list()];
            self.found.stats.dispatches_skipped += recorder.predicated_counts().skipped(status.predicates);
            let are_sound = bvh_sets[set].review(rest, &specs, &status, &headers, &mut self.found.stats);
            own.had_fast = status.predicates & IF_FAST != 0;
            if status.predicates & IF_STALE != 0 {
                return Ok(Reused::Stale);
            } else if !are_sound || own.had_fast && !searches_fast {
                continue;
            }
            self.check_search(&status)?;
            match self.pair_cache().estimator.review(rest, &page, &sizes, &status) {
                Fit::Fitted => return Ok(Reused::Fits(Box::new(status))),
                Fit::Retry => {}
                Fit::Split(_) => return Ok(Reused::TooMany),
            }
        }
    }
}

//! Reuses pairs between steps (a Verlet list). The pairs of fast primitives, and those that are not cached, are
//! searched for and merged in.

mod fast;
mod gaps;
mod list;
mod retest;
mod search;
mod spheres;

use fearless_simd::Level;

use super::traversal::Parts;
use crate::cpu::bvh::scene::SceneBvhs;
use crate::cpu::counts::{Counts, Total};
use crate::job::pair_cache::{FILL_COST, MAX_IDLE, SkinPolicy};
use crate::job::{Found, Job, check_limit};
use crate::types::{Error, Result, Stage, Stats};
use fast::FastPrimitives;
use list::PairList;
use search::Search;

/// In searches of the whole scene: one for fast primitives can cost a refit, and this much if they are all fast.
const REFIT_COST: f32 = 0.3;
const ALL_FAST_COST: f32 = 4.0;
/// Beyond this, the whole scene is searched instead.
const MAX_FAST_COST: f32 = 0.7;

#[derive(Default)]
pub(crate) struct PairCache {
    policy: SkinPolicy,
    list: Option<PairList>,
    /// How many queries the list has served, and what filling it and its ageing have cost.
    queries: u32,
    spent: f32,
    /// The least that a sweep's fast primitives have cost with this list. A newer one would not save that.
    sweep_cost: f32,
    idle_queries: u32,
    search: Search,
}

/// What the cache borrows of the pipeline.
pub(crate) struct Searcher<'a> {
    pub level: Level,
    pub bvhs: &'a mut SceneBvhs,
    pub parts: &'a mut Parts,
}

impl PairCache {
    /// Puts the job's pairs into `found`, in order, unless the whole scene had better be searched.
    pub fn find(
        &mut self,
        mut searcher: Searcher<'_>,
        job: &Job,
        found: &mut Found,
    ) -> Result<Option<Counts>> {
        self.idle_queries += u32::from(!job.traversals().is_empty());
        if self.list.as_ref().is_some_and(|list| !list.holds_for(&job.input) || self.idle_queries > MAX_IDLE)
        {
            self.retire();
        }
        if !job.may_reuse_pairs() {
            return Ok(None);
        }
        let (level, stats) = (searcher.level, &mut found.stats);
        stats.timed(Stage::Traversal, || self.policy.observe(job));
        let is_too_wide = self.list.as_ref().is_some_and(|list| self.policy.is_too_wide(job, list.margin));
        if is_too_wide || self.policy.is_search_cheaper(job) {
            return Ok(None);
        }
        let (mut fast, mut counts) = (self.fast_primitives(level, job, stats)?, Counts::default());
        // The mean cost of a query is lowest if the list is renewed once the next would cost more than that.
        let is_dear =
            fast.as_ref().is_none_or(|fast| self.cost_of_age(job, fast) * self.queries as f32 > self.spent);
        let margin = if is_dear { self.policy.cache_margin(job) } else { None };
        if let Some(margin) = margin {
            counts = self.fill(&mut searcher, job, margin, stats)?;
            fast = self.fast_primitives(level, job, stats)?;
            if fast.is_none() {
                self.policy.back_off();
            }
        }
        let Some(fast) = fast else {
            // A sweep that reaches too far says nothing against the list.
            if job.sweep().is_none() {
                self.retire();
            }
            return Ok(None);
        };
        self.spent += self.cost_of_age(job, &fast);
        (self.queries, self.idle_queries) = (self.queries.saturating_add(1), 0);
        if margin.is_none() {
            stats.pairs_reused = self.list.as_ref().map_or(0, |list| list.keys.len() as u64);
        }
        let limit = job.output.limit;
        match self.reuse(&mut searcher, job, &fast, found) {
            Err(Error::TooManyContacts { .. }) => Err(Error::TooManyContacts { limit }),
            Err(error) => Err(error),
            Ok(more) => check_limit(found.keys.len() as u64, limit).map(|()| Some(counts + more)),
        }
    }

    /// Takes note of a search of the whole scene.
    pub fn searched(&mut self, job: &Job, counts: Counts) {
        self.policy.searched(job, counts.nodes_visited, counts.pair_tests);
    }

    /// `None` unless there is a list that can serve the job.
    fn fast_primitives(
        &mut self,
        level: Level,
        job: &Job,
        stats: &mut Stats,
    ) -> Result<Option<FastPrimitives>> {
        let Some(list) = &mut self.list else {
            return Ok(None);
        };
        stats.timed(Stage::Traversal, || list.drop_disabled(&job.input.tables));
        let fast =
            stats.timed(Stage::Traversal, || FastPrimitives::find(level, job, list, &self.policy.sample))?;
        Ok(fast.filter(|fast| cost(fast) <= MAX_FAST_COST))
    }

    fn cost_of_age(&mut self, job: &Job, fast: &FastPrimitives) -> f32 {
        if job.sweep().is_none() {
            return cost(fast);
        }
        self.sweep_cost = self.sweep_cost.min(cost(fast));
        cost(fast) - self.sweep_cost
    }

    /// Returns the list, for its memory.
    fn retire(&mut self) -> Option<PairList> {
        self.list.take().inspect(|_| self.policy.retired(self.queries))
    }

    /// Leaves no list if the pairs are too many.
    fn fill(
        &mut self,
        searcher: &mut Searcher<'_>,
        job: &Job,
        margin: f32,
        stats: &mut Stats,
    ) -> Result<Counts> {
        let mut list = self.retire().unwrap_or_default();
        (self.queries, self.spent, self.sweep_cost) = (0, FILL_COST, f32::INFINITY);
        match list.fill(searcher, job, margin, self.policy.max_pairs(job), stats) {
            Ok(counts) => {
                self.policy.filled(counts.nodes_visited + counts.pair_tests);
                (self.list, self.idle_queries) = (Some(list), 0);
                Ok(counts)
            }
            Err(Error::TooManyContacts { .. }) => {
                *searcher.parts = Parts::default();
                Ok(Counts::default())
            }
            Err(Error::OutOfMemory { .. }) => {
                // It may have left a BVH half built.
                (*searcher.bvhs, *searcher.parts) = Default::default();
                Ok(Counts::default())
            }
            Err(error) => Err(error),
        }
    }

    fn reuse(
        &mut self,
        searcher: &mut Searcher<'_>,
        job: &Job,
        fast: &FastPrimitives,
        Found { keys, t_max, stats, .. }: &mut Found,
    ) -> Result<Counts> {
        // A pair can come from the list, and from the search for each of its two primitives.
        let total = Total::new(job.output.limit.saturating_mul(3), false);
        let (list, level) = (self.list.as_mut().expect("it serves"), searcher.level);
        let searched = self.search.run(searcher, job, (list, fast), &total, stats)?;
        let retested = stats.timed(Stage::Traversal, || {
            if job.sweep().is_none() && fast.share > 0.0 {
                list.forget_gaps(&fast.vertices)?;
            }
            retest::run(level, job, (list, fast.gap_change), &self.search.keys, &total, searcher.parts)
        })?;
        stats.timed(Stage::Order, || retest::merge(list, &retested, searcher.parts, keys))?;
        *t_max = Some(total.t_max.time());
        Ok(retested.iter().fold(searched, |counts, task| counts + task.counts))
    }
}

fn cost(fast: &FastPrimitives) -> f32 {
    if fast.share == 0.0 { 0.0 } else { REFIT_COST + ALL_FAST_COST * fast.share }
}

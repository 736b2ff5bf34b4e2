//! Finds the pairs that the list may lack: those of fast primitives, and those of traversals that are not cached.

use fearless_simd::Level;
use rayon::prelude::*;

use super::Searcher;
use super::fast::FastPrimitives;
use super::list::PairList;
use crate::cpu::broadphase::queue::QUEUE;
use crate::cpu::broadphase::traversal;
use crate::cpu::bvh::scene::SceneBvhs;
use crate::cpu::counts::{Counts, Total};
use crate::cpu::narrowphase::{self, order};
use crate::job::{Job, Traversal};
use crate::types::{ContactKey, Error, Result, Stage, Stats};

/// A traversal, with whether its queries and its targets are only the fast ones.
type Pass = (Traversal, [bool; 2]);

#[derive(Default)]
pub(super) struct Search {
    fast_bvhs: Box<SceneBvhs>,
    /// What the last run found, in order and each once.
    pub keys: Vec<ContactKey>,
}

impl Search {
    pub fn run(
        &mut self,
        searcher: &mut Searcher<'_>,
        job: &Job,
        (list, fast): (&mut PairList, &FastPrimitives),
        total: &Total,
        stats: &mut Stats,
    ) -> Result<Counts> {
        self.keys.clear();
        if passes(job, fast).is_empty() {
            return Ok(Counts::default());
        }
        let counts = match self.in_snapshot(searcher, job, (list, fast), stats)? {
            Some(counts) => counts,
            None => self.at_present(searcher, job, fast, total, stats)?,
        };
        stats.timed(Stage::Order, || order::sort(searcher.parts.filled(), job, &mut self.keys))?;
        self.keys.dedup();
        Ok(counts)
    }

    fn at_present(
        &mut self,
        searcher: &mut Searcher<'_>,
        job: &Job,
        fast: &FastPrimitives,
        total: &Total,
        stats: &mut Stats,
    ) -> Result<Counts> {
        let passes = passes(job, fast);
        let is_needed = |set| {
            passes.iter().any(|&(Traversal { queries, targets, .. }, [fast_queries, fast_targets])| {
                queries == set && !fast_queries || targets == set && !fast_targets
            })
        };
        searcher.bvhs.update(searcher.level, job, is_needed, stats)?;
        self.traverse(searcher, job, fast, &passes, total, stats)
    }

    /// Saves the refit, if the scene's BVHs are still those that filled the list.
    ///
    /// With the fast vertices moved back by the shared motion, none is fast in the list's snapshot. So every contact is
    /// within the list's margin there.
    fn in_snapshot(
        &mut self,
        searcher: &mut Searcher<'_>,
        job: &Job,
        (list, fast): (&mut PairList, &FastPrimitives),
        stats: &mut Stats,
    ) -> Result<Option<Counts>> {
        let is_plain = job.sweep().is_none() && job.input.periodic.is_none() && job.is_wholly_cached();
        if !is_plain || !searcher.bvhs.are_current(&list.snapshot_job(job)) {
            return Ok(None);
        }
        let (level, total) = (searcher.level, Total::new(list.max_pairs, false));
        // A cast may have rebuilt one without its labels.
        searcher.bvhs.update(level, &list.snapshot_job(job), |set| job.needs_bvh(set), stats)?;
        let found = fast.while_moved_back(level, job, list, |list| {
            let wide = &list.snapshot_job(job);
            // Those BVHs hold the fast primitives where they were, and so miss the pairs among them.
            let are_both_fast = |&&Traversal { queries, targets, .. }: &&Traversal| {
                !fast.ids[queries].is_empty() && !fast.ids[targets].is_empty()
            };
            let mut passes = passes(wide, fast);
            passes.extend(wide.traversals().iter().filter(are_both_fast).map(|&both| (both, [true; 2])));
            self.traverse(searcher, wide, fast, &passes, &total, stats)
        })?;
        let counts = match found {
            None | Some(Err(Error::TooManyContacts { .. })) => return Ok(None),
            Some(counts) => counts?,
        };
        let parts = searcher.parts.filled_mut().par_iter_mut().map(|part| keep_contacts(level, job, part));
        Ok(Some(counts + stats.timed(Stage::Traversal, || parts.reduce(Counts::default, |a, b| a + b))))
    }

    /// The scene's BVHs are ready for the passes, whose pairs replace those in the searcher's parts.
    fn traverse(
        &mut self,
        Searcher { level, bvhs, parts }: &mut Searcher<'_>,
        job: &Job,
        fast: &FastPrimitives,
        passes: &[Pass],
        total: &Total,
        stats: &mut Stats,
    ) -> Result<Counts> {
        self.fast_bvhs.build_subsets(*level, job, bvhs, &fast.ids, stats)?;
        parts.clear();
        stats.timed(Stage::Traversal, || {
            passes.iter().try_fold(Counts::default(), |counts, &(traversal, are_fast)| {
                let sides = are_fast.map(|is_fast| if is_fast { &*self.fast_bvhs } else { &**bvhs });
                Ok(counts + traversal::between(*level, job, traversal, sides, total, parts)?)
            })
        })
    }
}

fn passes(job: &Job, fast: &FastPrimitives) -> Vec<Pass> {
    let mut passes = Vec::new();
    for &traversal @ Traversal { queries, targets, .. } in job.traversals() {
        if !job.is_cached(&traversal) {
            passes.push((traversal, [false, false]));
            continue;
        }
        passes.extend((!fast.ids[targets].is_empty()).then_some((traversal, [false, true])));
        let has_fast_queries = queries != targets && !fast.ids[queries].is_empty();
        passes.extend(has_fast_queries.then_some((traversal, [true, false])));
    }
    passes
}

/// The keys are all of one kind.
fn keep_contacts(level: Level, job: &Job, keys: &mut Vec<ContactKey>) -> Counts {
    let (mut kept, mut counts) = (0, Counts::default());
    for first in (0..keys.len()).step_by(QUEUE) {
        let (kind, end) = (keys[first].kind(), keys.len().min(first + QUEUE));
        let (count, work) = narrowphase::filter_candidates(level, job, kind, &mut keys[first..end]);
        keys.copy_within(first..first + count, kept);
        (kept, counts) = (kept + count, counts + work);
    }
    keys.truncate(kept);
    counts
}

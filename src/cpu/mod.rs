//! The pipeline's stages on threads and SIMD.

mod broadphase;
mod bvh;
mod cast;
mod ccd;
mod counts;
mod narrowphase;
mod sampling;
mod simd;
mod sort;
#[cfg(test)]
pub(crate) mod tests;
mod winding;

use fearless_simd::Level;

use broadphase::pair_cache::{PairCache, Searcher};
use broadphase::traversal::{self, Parts};
use broadphase::{baselines, listed};
pub(crate) use bvh::keys::spread;
use bvh::primitives::Primitives;
use bvh::scene::SceneBvhs;
use ccd::impacts;
use counts::{Counts, Total};
pub(crate) use narrowphase::closest_features::{ClosestFeatures, NO_VERTEX, find_closest_features};
use narrowphase::{geometry, order};
pub(crate) use sort::sort_into;

use crate::job::pair_cache::PAIR_LISTS;
use crate::job::winding::{Location, WindingBatch};
use crate::job::{self, Found, Job, Work};
use crate::types::{Baseline, Error, Result, Stage};

/// Items to a task in the simple parallel loops. A smaller scene stays on the calling thread.
const BLOCK: usize = 1 << 13;

/// BVHs and memory that one query after another reuses.
#[derive(Default)]
pub(crate) struct Workspace {
    bvhs: SceneBvhs,
    pair_caches: [PairCache; PAIR_LISTS],
    parts: Parts,
    blocks: sampling::blocks::Workspace,
    sampling: sampling::pairs::Scratch,
    baseline: Option<baselines::Workspace>,
}

pub(crate) fn description() -> String {
    let threads = rayon::current_num_threads();
    format!("CPU, {threads} thread{}", if threads == 1 { "" } else { "s" })
}

pub(crate) fn run(
    workspace: &mut Workspace,
    baseline: Option<Baseline>,
    job: &Job,
    found: Found,
) -> Result<Found> {
    if workspace.baseline.is_none() {
        workspace.baseline = baseline.map(baselines::Workspace::new);
    }
    run_at(Level::new(), workspace, job, found)
}

fn run_at(level: Level, workspace: &mut Workspace, job: &Job, mut found: Found) -> Result<Found> {
    let counts = workspace.find(level, job, &mut found)?;
    let Found { keys, geometry, impacts, stats, .. } = &mut found;
    Counts {
        nodes_visited: stats.nodes_visited,
        pair_tests: stats.pair_tests,
        borderline_pairs: stats.borderline_pairs,
    } = counts;
    if !job.finds_pairs() {
        return Ok(found);
    }
    if let Some(sweep) = job.sweep().filter(|_| job.has_impacts()) {
        stats.timed(Stage::Geometry, || impacts::compute(level, job, sweep, keys, impacts))?;
    }
    if job.output.geometry {
        stats.timed(Stage::Geometry, || geometry::compute(level, job, keys, impacts, geometry))?;
    } else {
        geometry.clear();
    }
    Ok(found)
}

impl Workspace {
    /// Leaves the keys or the hits in `found`.
    fn find(&mut self, level: Level, job: &Job, found: &mut Found) -> Result<Counts> {
        let (Self { bvhs, pair_caches, parts, blocks, baseline, .. }, list) = (&mut *self, job.pair_list());
        let counts = if let Some(candidates) = &job.candidates {
            let total = Total::new(job.output.limit, false);
            let counts = found
                .stats
                .timed(Stage::Traversal, || listed::test(level, job, candidates, &total, parts))?;
            found.t_max = Some(total.t_max.time());
            counts
        } else if let Some(baseline) = baseline {
            baseline.search(level, job, parts, &mut found.stats)?
        } else if let Work::SampledBlocks(_, frame) = &job.work {
            return blocks.sample(level, job, frame, parts, found);
        } else if let Some(counts) = pair_caches[list].find(Searcher { level, bvhs, parts }, job, found)? {
            return Ok(counts);
        } else {
            self.search_bvhs(level, job, found)
                .inspect(|&counts| self.pair_caches[list].searched(job, counts))?
        };
        if job.finds_pairs() {
            found.stats.timed(Stage::Order, || order::collect(self.parts.filled(), job, &mut found.keys))?;
        }
        Ok(counts)
    }

    /// Leaves hits in `found`, and pairs in the workspace's parts.
    fn search_bvhs(&mut self, level: Level, job: &Job, found: &mut Found) -> Result<Counts> {
        let Found { hits, hits_are_ranked, locations, t_max, stats, sampled, .. } = found;
        self.bvhs.update(level, job, |set| job.needs_bvh(set), stats)?;
        let mut search = |total: &Total| {
            stats.timed(Stage::Traversal, || traversal::all(level, job, &self.bvhs, total, &mut self.parts))
        };
        let over_budget = match &job.work {
            Work::Cast(batch) => {
                *hits_are_ranked = true;
                return stats.timed(Stage::Traversal, || cast::find(level, job, batch, &mut self.bvhs, hits));
            }
            Work::Winding(batch) => {
                return stats.timed(Stage::Traversal, || self.locate(level, job, batch, locations));
            }
            Work::Discrete(_) | Work::SampledBlocks(..) | Work::Swept(..) => None,
            Work::Sampled(_, frame) => match search(&Total::new(frame.budget, true)) {
                Err(Error::TooManyContacts { .. }) => Some(frame),
                counted => counted.map(|_| None)?,
            },
        };
        let Some(frame) = over_budget else {
            let total = Total::new(job.output.limit, false);
            return search(&total).inspect(|_| *t_max = Some(total.t_max.time()));
        };
        stats.timed(Stage::Sampling, || {
            self.parts.clear();
            let keys = &mut self.parts.take(1)[0];
            let bvhs = &self.bvhs.aabbs[job.bounding().bvh_set()];
            let (result, counts) =
                sampling::pairs::sample(level, job, frame, bvhs, &mut self.sampling, keys)?;
            *sampled = Some(result);
            job::check_limit(keys.len() as u64, job.output.limit).map(|()| counts)
        })
    }

    fn locate(
        &mut self,
        level: Level,
        job: &Job,
        batch: &WindingBatch,
        locations: &mut Vec<Location>,
    ) -> Result<Counts> {
        let bvhs = &mut self.bvhs.aabbs[job.bounding().bvh_set()];
        for (set, bvh) in bvhs.iter_mut().enumerate().filter(|&(set, _)| batch.uses(set)) {
            bvh.wide.gather(&bvh.nodes);
            if batch.has_holes_in(set) {
                bvh.clusters.fill(&Primitives::new(&job.input, &job.sets[set]), &bvh.ids)?;
            }
        }
        winding::locate(level, job, batch, bvhs, locations)
    }
}

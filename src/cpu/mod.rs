//! The pipeline's stages on threads and SIMD.

mod baselines;
mod bounds;
mod features;
mod filters;
mod fit;
mod geometry;
mod impacts;
mod keys;
mod labels;
mod leaves;
mod members;
mod narrowphase;
mod nearest;
mod order;
mod pairings;
mod queue;
mod random;
mod sampling;
mod seeking;
mod shapes;
mod simd;
mod sort;
mod supports;
mod sweep;
#[cfg(test)]
pub(crate) mod tests;
mod topology;
mod tree;
mod walk;
mod wide;

use fearless_simd::Level;

use members::Members;
use narrowphase::{Counts, Search, Total};
use nearest::Searched;
use pairings::{Overlaps, SpherePairs};
use shapes::{Boxes, Shape, Spheres};
pub(crate) use sort::sort_into;
pub(crate) use supports::{NO_VERTEX, Support, find_supports};
use tree::{BuildScratch, Tree};
use walk::Parts;

use crate::job::probing::{PackedHit, Probing};
use crate::job::{self, FORESTS, Found, Job, MAX_SETS, Walk};
use crate::{Baseline, ContactKind, Error, Result, Stage, Stats};

/// Elements to a task in the simple parallel loops. A smaller scene stays on the calling thread.
const BLOCK: usize = 1 << 13;

/// Trees and memory that one query after another reuses.
#[derive(Default)]
pub(crate) struct Workspace {
    /// Each set has a tree in one of the two.
    spheres: [Tree<4>; MAX_SETS],
    boxes: [[Tree<6>; MAX_SETS]; FORESTS],
    scratch: BuildScratch,
    parts: Parts,
    sampling: sampling::Scratch,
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
    let counts = match &mut workspace.baseline {
        Some(baseline) => baseline.search(level, job, &mut workspace.parts, &mut found.stats)?,
        None => workspace.search_trees(level, job, &mut found)?,
    };
    let Found { keys, geometry, impacts, stats, .. } = &mut found;
    Counts {
        nodes_visited: stats.nodes_visited,
        pair_tests: stats.pair_tests,
        borderline_pairs: stats.borderline_pairs,
    } = counts;
    if job.probing.is_some() {
        return Ok(found);
    }
    stats.timed(Stage::Order, || order::collect(workspace.parts.filled(), job, keys))?;
    if let Some(sweep) = job.sweep.filter(|_| job.has_impacts()) {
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
    /// Leaves hits in `found`, and pairs in the workspace's parts.
    fn search_trees(&mut self, level: Level, job: &Job, found: &mut Found) -> Result<Counts> {
        let Found { hits, horizon, stats, sampled, .. } = found;
        self.update_trees(level, job, stats)?;
        if let Some(probing) = &job.probing {
            return stats.timed(Stage::Traversal, || self.probe(level, job, probing, hits));
        }

        let mut search = |total: &Total| stats.timed(Stage::Traversal, || self.search(level, job, total));
        let frame = match job.sampling.as_ref().map(|frame| (frame, search(&Total::new(frame.budget, true))))
        {
            Some((frame, Err(Error::TooManyContacts { .. }))) => frame,
            Some((_, Err(error))) => return Err(error),
            _ => {
                let total = Total::new(job.output.limit, false);
                return search(&total).inspect(|_| *horizon = Some(total.horizon.time()));
            }
        };
        stats.timed(Stage::Sampling, || {
            self.parts.clear();
            let keys = &mut self.parts.take(1)[0];
            let trees = &self.boxes[job.bounding().forest()];
            let (result, counts) = sampling::sample(level, job, frame, trees, &mut self.sampling, keys)?;
            *sampled = Some(result);
            job::check_limit(keys.len() as u64, job.output.limit).map(|()| counts)
        })
    }

    fn update_trees(&mut self, level: Level, job: &Job, stats: &mut Stats) -> Result<()> {
        let Self { spheres, boxes, scratch, .. } = self;
        let boxes = &mut boxes[job.bounding().forest()];
        for (number, set) in job.sets.iter().enumerate() {
            job.cancellation.check()?;
            let members = Members::new(&job.input, set);
            match set.shape() {
                _ if set.count == 0 => (spheres[number], boxes[number]) = Default::default(),
                _ if !job.walks_over(number) => {}
                job::Shape::Spheres => {
                    spheres[number].prepare::<Spheres>(level, job, members, scratch, stats)?
                }
                job::Shape::Boxes => boxes[number].prepare::<Boxes>(level, job, members, scratch, stats)?,
            }
        }
        Ok(())
    }

    fn probe(
        &mut self,
        level: Level,
        job: &Job,
        probing: &Probing,
        hits: &mut Vec<PackedHit>,
    ) -> Result<Counts> {
        let (spheres, boxes) = (&mut self.spheres, &mut self.boxes[job.bounding().forest()]);
        let is_spheres = |set: usize| job.sets[set].shape() == job::Shape::Spheres;
        let casts = if probing.are_cast { probing.seekers.len() } else { 0 };
        for &set in &probing.sets {
            let members = &Members::new(&job.input, &job.sets[set]);
            if is_spheres(set) {
                spheres[set].widen(members, casts)?
            } else {
                boxes[set].widen(members, casts)?
            }
        }
        let tree = |&set: &usize| {
            if is_spheres(set) { Searched::Spheres(&spheres[set]) } else { Searched::Boxes(&boxes[set]) }
        };
        nearest::find(level, job, probing, &probing.sets.iter().map(tree).collect::<Vec<_>>(), hits)
    }

    fn search(&mut self, level: Level, job: &Job, total: &Total) -> Result<Counts> {
        self.parts.clear();
        job.walks
            .iter()
            .try_fold(Counts::default(), |counts, &walk| Ok(counts + self.walk(level, job, walk, total)?))
    }

    fn walk(&mut self, level: Level, job: &Job, walk: Walk, total: &Total) -> Result<Counts> {
        let Self { spheres, boxes, parts, .. } = self;
        let boxes = &boxes[job.bounding().forest()];
        let Walk { queries, targets, kind, .. } = walk;
        match job.sets[queries].shape() {
            job::Shape::Spheres if kind == ContactKind::VertexVertex => {
                let search = Search {
                    level,
                    job,
                    walk,
                    queries: &spheres[queries],
                    targets: &spheres[targets],
                    total,
                };
                match job.input.period {
                    Some(period) => walk::find(&search, SpherePairs::periodic(job, period), parts),
                    None => walk::find(&search, SpherePairs::open(job), parts),
                }
            }
            job::Shape::Spheres => {
                let search =
                    Search { level, job, walk, queries: &spheres[queries], targets: &boxes[targets], total };
                walk::find(&search, Overlaps::<Spheres>::new(job), parts)
            }
            job::Shape::Boxes => {
                let search =
                    Search { level, job, walk, queries: &boxes[queries], targets: &boxes[targets], total };
                walk::find(&search, Overlaps::<Boxes>::new(job), parts)
            }
        }
    }
}

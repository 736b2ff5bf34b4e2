//! The pipeline's stages on threads and SIMD.

mod bounds;
mod features;
mod filters;
mod fit;
mod geometry;
mod impacts;
mod keys;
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
use tree::{BuildScratch, Tree};
use walk::Parts;

use crate::job::probing::{PackedHit, Probing};
use crate::job::{self, FORESTS, Found, Job, MAX_SETS, Walk};
use crate::{ContactKind, Error, Result, Stage, Stats};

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
}

pub(crate) fn description() -> String {
    let threads = rayon::current_num_threads();
    format!("CPU, {threads} thread{}", if threads == 1 { "" } else { "s" })
}

pub(crate) fn run(workspace: &mut Workspace, job: &Job, found: Found) -> Result<Found> {
    run_at(Level::new(), workspace, job, found)
}

fn run_at(level: Level, workspace: &mut Workspace, job: &Job, mut found: Found) -> Result<Found> {
    let Found { keys, geometry, impacts, hits, horizon, stats, sampled, .. } = &mut found;
    workspace.update_trees(level, job, stats)?;
    if let Some(probing) = &job.probing {
        let counts = stats.timed(Stage::Traversal, || workspace.probe(level, job, probing, hits))?;
        (stats.nodes_visited, stats.pair_tests) = (counts.nodes_visited, counts.pair_tests);
        return Ok(found);
    }

    let mut search = |total: &Total| stats.timed(Stage::Traversal, || workspace.search(level, job, total));
    let beyond_budget =
        match job.sampling.as_ref().map(|frame| (frame, search(&Total::new(frame.budget, true)))) {
            Some((frame, Err(Error::TooManyContacts { .. }))) => Some(frame),
            Some((_, Err(error))) => return Err(error),
            _ => None,
        };
    let counts = match beyond_budget {
        None => {
            let total = Total::new(job.output.limit, false);
            search(&total).inspect(|_| *horizon = Some(total.horizon.time()))?
        }
        Some(frame) => stats.timed(Stage::Sampling, || {
            workspace.parts.clear();
            let keys = &mut workspace.parts.take(1)[0];
            let trees = &workspace.boxes[job.bounding().forest()];
            let (result, counts) = sampling::sample(level, job, frame, trees, &mut workspace.sampling, keys)?;
            *sampled = Some(result);
            job::check_limit(keys.len() as u64, job.output.limit).map(|()| counts)
        })?,
    };
    Counts {
        nodes_visited: stats.nodes_visited,
        pair_tests: stats.pair_tests,
        borderline_pairs: stats.borderline_pairs,
    } = counts;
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
    fn update_trees(&mut self, level: Level, job: &Job, stats: &mut Stats) -> Result<()> {
        let Self { spheres, boxes, scratch, .. } = self;
        let boxes = &mut boxes[job.bounding().forest()];
        for (number, set) in job.sets.iter().enumerate() {
            let members = Members::new(&job.input, set);
            match set.shape() {
                _ if set.count == 0 => (spheres[number], boxes[number]) = Default::default(),
                _ if !job.walks_over(number) => {}
                job::Shape::Spheres => {
                    spheres[number].update::<Spheres>(level, members, job.upkeep, scratch, stats)?
                }
                job::Shape::Boxes => {
                    boxes[number].update::<Boxes>(level, members, job.upkeep, scratch, stats)?
                }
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

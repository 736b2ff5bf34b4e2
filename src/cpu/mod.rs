//! The pipeline's stages on threads and SIMD.

mod bounds;
mod features;
mod filters;
mod fit;
mod geometry;
mod keys;
mod leaves;
mod members;
mod narrowphase;
mod order;
mod pairings;
mod queue;
mod shapes;
mod sort;
#[cfg(test)]
pub(crate) mod tests;
mod topology;
mod tree;
mod walk;

use std::sync::atomic::AtomicU64;

use fearless_simd::Level;

use members::Members;
use narrowphase::Search;
use pairings::{Overlaps, SpherePairs};
use shapes::{Boxes, Shape, Spheres};
use tree::{BuildScratch, Tree};
use walk::Parts;

use crate::job::{self, Found, Job, MAX_SETS, Walk};
use crate::{ContactKind, Result, Stage, Stats};

/// Elements to a task in the simple parallel loops. A smaller scene stays on the calling thread.
const BLOCK: usize = 1 << 13;

/// Trees and memory that one query after another reuses.
#[derive(Default)]
pub(crate) struct Workspace {
    /// Each set has a tree in one of the two.
    spheres: [Tree<4>; MAX_SETS],
    boxes: [Tree<6>; MAX_SETS],
    scratch: BuildScratch,
    parts: Parts,
}

pub(crate) fn description() -> String {
    let threads = rayon::current_num_threads();
    format!("CPU, {threads} thread{}", if threads == 1 { "" } else { "s" })
}

pub(crate) fn run(workspace: &mut Workspace, job: &Job, found: Found) -> Result<Found> {
    run_at(Level::new(), workspace, job, found)
}

fn run_at(level: Level, workspace: &mut Workspace, job: &Job, mut found: Found) -> Result<Found> {
    let Found { keys, geometry, stats } = &mut found;
    *stats = Stats::default();
    workspace.update_trees(level, job, stats)?;

    workspace.parts.clear();
    let total = AtomicU64::new(0);
    for &walk in &job.walks {
        let counts = stats.timed(Stage::Traversal, || workspace.walk(level, job, walk, &total))?;
        stats.nodes_visited += counts.nodes_visited;
        stats.pair_tests += counts.pair_tests;
        stats.borderline_pairs += counts.borderline_pairs;
    }
    stats.timed(Stage::Order, || order::collect(workspace.parts.filled(), job, keys))?;
    if job.output.geometry {
        stats.timed(Stage::Geometry, || geometry::compute(level, job, keys, geometry))?;
    } else {
        geometry.clear();
    }
    Ok(found)
}

impl Workspace {
    fn update_trees(&mut self, level: Level, job: &Job, stats: &mut Stats) -> Result<()> {
        let Self { spheres, boxes, scratch, .. } = self;
        for (number, set) in job.sets.iter().enumerate() {
            let members = Members::new(&job.input, set);
            match set.class.shape() {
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

    fn walk(
        &mut self,
        level: Level,
        job: &Job,
        walk: Walk,
        found: &AtomicU64,
    ) -> Result<narrowphase::Counts> {
        let Self { spheres, boxes, parts, .. } = self;
        let Walk { queries, targets, kind } = walk;
        match job.sets[queries].class.shape() {
            job::Shape::Spheres if kind == ContactKind::VertexVertex => {
                let search = Search {
                    level,
                    job,
                    walk,
                    queries: &spheres[queries],
                    targets: &spheres[targets],
                    found,
                };
                match job.input.period {
                    Some(period) => walk::find(&search, SpherePairs::periodic(job, period), parts),
                    None => walk::find(&search, SpherePairs::open(job), parts),
                }
            }
            job::Shape::Spheres => {
                let search =
                    Search { level, job, walk, queries: &spheres[queries], targets: &boxes[targets], found };
                walk::find(&search, Overlaps::<Spheres>::new(job), parts)
            }
            job::Shape::Boxes => {
                let search =
                    Search { level, job, walk, queries: &boxes[queries], targets: &boxes[targets], found };
                walk::find(&search, Overlaps::<Boxes>::new(job), parts)
            }
        }
    }
}

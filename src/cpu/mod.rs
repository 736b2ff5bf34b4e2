//! The pipeline's stages on threads and SIMD.

mod bounds;
mod geometry;
mod keys;
mod leaves;
mod narrowphase;
mod order;
mod shapes;
mod sort;
#[cfg(test)]
pub(crate) mod tests;
mod topology;
mod tree;
mod walk;

use fearless_simd::Level;

use shapes::{Boxes, Shape, Spheres};
use tree::{BuildScratch, Tree};

use crate::query::{Elements, Found, Job};
use crate::structure::MAX_LEAF_SIZE;
use crate::{ContactKey, Result, Stage, Stats};

/// Elements to a task in the simple parallel loops. A smaller scene stays on the calling thread.
const BLOCK: usize = 1 << 13;

/// Memory that one query after another reuses.
#[derive(Default)]
pub(crate) struct Workspace {
    spheres: [Tree<4>; 2],
    boxes: [Tree<6>; 2],
    scratch: Scratch,
}

#[derive(Default)]
struct Scratch {
    build: BuildScratch,
    /// The pairs that each task of the walk found.
    parts: Vec<Vec<ContactKey>>,
}

pub(crate) fn description() -> String {
    let threads = rayon::current_num_threads();
    format!("CPU, {threads} thread{}", if threads == 1 { "" } else { "s" })
}

pub(crate) fn run(workspace: &mut Workspace, job: &Job, found: Found) -> Result<Found> {
    run_at(Level::new(), workspace, job, found)
}

fn run_at(level: Level, workspace: &mut Workspace, job: &Job, mut found: Found) -> Result<Found> {
    let Workspace { spheres: sphere_trees, boxes: box_trees, scratch } = workspace;
    found.stats = Stats::default();
    match &job.elements {
        Elements::Spheres(spheres) => {
            find_pairs::<4, Spheres>(level, spheres, job, sphere_trees, scratch, &mut found)?;
            if job.geometry {
                let Found { keys, geometry, stats } = &mut found;
                stats.timed(Stage::Geometry, || geometry::compute(spheres, job.margin, keys, geometry))?;
            }
        }
        Elements::Boxes(boxes) => {
            find_pairs::<6, Boxes>(level, bytemuck::cast_slice(boxes), job, box_trees, scratch, &mut found)?;
        }
    }
    if !job.geometry {
        found.geometry.clear();
    }
    Ok(found)
}

fn find_pairs<const W: usize, S: Shape<W>>(
    level: Level,
    elements: &[[f32; W]],
    job: &Job,
    trees: &mut [Tree<W>; 2],
    scratch: &mut Scratch,
    Found { keys, stats, .. }: &mut Found,
) -> Result<()> {
    for (tree, set) in trees.iter_mut().zip(&job.sets) {
        tree.build::<S>(level, &elements[set.clone()], MAX_LEAF_SIZE, &mut scratch.build, stats)?;
    }
    let trees = &trees[..job.sets.len()];
    let counts =
        stats.timed(Stage::Traversal, || walk::find::<W, S>(level, trees, job, &mut scratch.parts))?;
    stats.nodes_visited = counts.nodes_visited;
    stats.pair_tests = counts.pair_tests;
    stats.borderline_pairs = counts.borderline_pairs;
    stats.timed(Stage::Order, || order::collect(&scratch.parts, job, keys))
}

//! Measures on the host how much a refitted BVH has [grown](crate::job::update). A backend's own measure is not the same
//! on every device.

use glam::Vec3A;

use crate::geometry::aabb;
use crate::job::{Input, Job};
use crate::types::FeatureKind;

/// The growth of each BVH is measured on so many runs of so many features.
const WATCHED_RUNS: usize = 48;
const WATCHED_RUN: usize = 6;
/// No single run speaks for a whole BVH.
const MAX_WATCHED_RATIO: f32 = 3.0;

/// Runs of one BVH's features, each with its size when the BVH was built.
pub(super) struct Watched {
    kind: FeatureKind,
    runs: Vec<(Vec<u32>, f32)>,
}

impl Watched {
    /// `ids` are in the BVH's order.
    pub fn new(job: &Job, kind: FeatureKind, ids: &[u32]) -> Self {
        let runs = ids.chunks_exact(WATCHED_RUN);
        let step = runs.len().div_ceil(WATCHED_RUNS).max(1);
        Self {
            kind,
            runs: runs.step_by(step).map(|run| (run.to_vec(), size_of_run(&job.input, kind, run))).collect(),
        }
    }

    pub fn growth(&self, input: &Input) -> f32 {
        let growth = |(run, size): &(Vec<u32>, f32)| {
            let ratio = (size_of_run(input, self.kind, run) / size).min(MAX_WATCHED_RATIO);
            ratio * ratio * ratio
        };
        self.runs.iter().map(growth).sum::<f32>() / self.runs.len().max(1) as f32
    }
}

fn size_of_run(input: &Input, kind: FeatureKind, ids: &[u32]) -> f32 {
    let bounds = ids.iter().map(|&id| {
        let (mut core, radius) = input.core_bounds(kind, id);
        if kind == FeatureKind::Vertex && input.needs_wrapping() {
            core = [Vec3A::from_slice(&input.wrapped(id as usize, input.vertices[id as usize])); 2];
        }
        [(core[0] - radius).into(), (core[1] + radius).into()]
    });
    bounds.reduce(aabb::union).map_or(0.0, aabb::size)
}

//! Ray casts, shape casts and closest points, by nearest-first traversal of a wide BVH.

mod collapse;
mod hits;
mod nearest;
mod output;
mod rays;
mod shear;
mod traversal;
pub(crate) mod wide;

use fearless_simd::Level;

use super::bvh::primitives::Primitives;
use super::bvh::scene::SceneBvhs;
use super::counts::Counts;
use crate::job::cast::{CastBatch, PackedHit, QueryShape};
use crate::job::{Job, Shape};
use crate::types::{FeatureKind, Result};
use traversal::Searched;

/// A probe saves about what copying the triangles of so many leaves costs, and a cast what one does.
const LEAVES_TO_A_PROBE: usize = 32;

/// The BVHs of the batch's sets are up to date.
pub(crate) fn find(
    level: Level,
    job: &Job,
    batch: &CastBatch,
    bvhs: &mut SceneBvhs,
    hits: &mut Vec<PackedHit>,
) -> Result<Counts> {
    let (spheres, aabbs) = (&mut bvhs.spheres, &mut bvhs.aabbs[job.bounding().bvh_set()]);
    let is_spheres = |set: usize| job.sets[set].shape() == Shape::Sphere;
    let is_point =
        |query_shape: &&QueryShape| batch.is_cast || query_shape.kind == FeatureKind::Vertex as u32;
    let faces = job.input.tables.counts[FeatureKind::Face as usize] as usize;
    let count = match &batch.rays {
        Some(_) => faces,
        None => batch.query_shapes.iter().filter(is_point).take(faces).count(),
    };
    let leaves_repaid = if batch.is_cast { count } else { LEAVES_TO_A_PROBE * count };
    for &set in &batch.sets {
        let primitives = &Primitives::new(&job.input, &job.sets[set]);
        if is_spheres(set) {
            spheres[set].widen(primitives, leaves_repaid)?
        } else {
            aabbs[set].widen(primitives, leaves_repaid)?
        }
    }
    if let Some(rays) = &batch.rays {
        return rays::find(level, job, (batch, rays), aabbs, hits);
    }
    let bvh = |&set: &usize| {
        if is_spheres(set) { Searched::Spheres(&spheres[set]) } else { Searched::Aabbs(&aabbs[set]) }
    };
    traversal::find(level, job, batch, &batch.sets.iter().map(bvh).collect::<Vec<_>>(), hits)
}

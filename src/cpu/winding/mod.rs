//! Inside tests: exact ray crossings for closed meshes, and the generalized winding number for those with holes.

pub(crate) mod clusters;
mod crossings;

use fearless_simd::Level;
use rayon::prelude::*;

use super::bvh::Bvh;
use super::bvh::primitives::Primitives;
use super::counts::Counts;
use crate::geometry::winding::boundary_term;
use crate::job::Job;
use crate::job::winding::{
    FIRST_TOLERANCE, FillRule, HALF_TIE, Location, SolidMesh, TOLERANCE_FACTOR, WindingBatch, WindingPoint,
};
use crate::types::{Result, memory};
use crossings::CrossingCounter;

/// Points to a task.
const TASK: usize = 1 << 9;
/// About what the first pass over the clusters costs, in boundary edges. Each further one costs this many times the last.
const FIRST_PASS_COST: usize = 256;
const PASS_GROWTH: usize = 4;

/// `bvhs` are up to date, with their wide nodes and clusters.
pub(crate) fn locate(
    level: Level,
    job: &Job,
    batch: &WindingBatch,
    bvhs: &[Bvh<6>],
    locations: &mut Vec<Location>,
) -> Result<Counts> {
    locations.clear();
    memory::extend(locations, std::iter::repeat_n(Location::Outside, batch.points.len()))?;
    let tasks =
        locations.par_chunks_mut(TASK).zip(batch.points.par_chunks(TASK)).map(|(locations, points)| {
            job.cancellation.check()?;
            let (mut counts, mut counter) = (Counts::default(), CrossingCounter::new(level));
            for (location, point) in locations.iter_mut().zip(points) {
                let mesh = &batch.meshes[point.world() as usize];
                let primitives = &Primitives::new(&job.input, &job.sets[mesh.set]);
                *location = Location::of(is_inside(
                    &bvhs[mesh.set],
                    primitives,
                    mesh,
                    point,
                    &mut counter,
                    &mut counts,
                ));
            }
            Ok(counts)
        });
    tasks.try_reduce(Counts::default, |a, b| Ok(a + b))
}

fn is_inside(
    bvh: &Bvh<6>,
    primitives: &Primitives<'_>,
    SolidMesh { boundary, first_vertex, .. }: &SolidMesh,
    point: &WindingPoint,
    counter: &mut CrossingCounter,
    counts: &mut Counts,
) -> bool {
    // The clusters are tried for as long as they cost less than the boundary, which gives the winding number with no error.
    let (mut tolerance, mut cost) = (FIRST_TOLERANCE, FIRST_PASS_COST);
    while cost < boundary.edges.len() {
        let Some((sum, error)) = bvh.clusters.winding_number(primitives, &bvh.ids, point, tolerance, counts)
        else {
            break;
        };
        if (sum.abs() - 0.5).abs() > error {
            return sum.abs() > 0.5;
        }
        (tolerance, cost) = (tolerance * TOLERANCE_FACTOR, cost * PASS_GROWTH);
    }
    let Some(crossings) = counter.count(bvh, primitives, point, counts) else {
        return true;
    };
    match boundary.rule {
        FillRule::NonZero => crossings != 0,
        FillRule::EvenOdd => crossings % 2 != 0,
        FillRule::Generalized => {
            counts.pair_tests += boundary.edges.len() as u64;
            let term = |edge: &[u32; 2]| {
                boundary_term(point.position, edge.map(|end| primitives.position(first_vertex + end)))
            };
            (f64::from(crossings) + boundary.edges.iter().map(term).sum::<f64>()).abs() > 0.5 + HALF_TIE
        }
    }
}

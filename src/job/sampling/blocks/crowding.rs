//! What can be told of a block before it is searched: where it lies, and how crowded it is.

use glam::Vec3A;

use crate::geometry::aabb::Aabb;
use crate::job::Job;
use crate::types::FeatureKind;

/// Crowding is measured on runs of so many features, and counts from this many times that of the median block.
const CROWDING_RUN: usize = 16;
const USUAL_CROWDING: f32 = 2.0;
/// In a sparser scene, a run is not called crowded for one stray contact.
const MIN_CROWDING: f32 = 0.01;

pub(crate) struct Block {
    pub count: u32,
    /// Its count, or more if it is far more crowded than most: what its pair tests are taken to go by.
    pub mass: f32,
    pub bounds: Aabb,
}

/// A block whose mass is its crowding: about how many features each one's AABB meets within its run.
pub(super) fn measure(job: &Job, kind: FeatureKind, ids: &[u32]) -> Block {
    let cube = |sides: Vec3A| [f64::from(sides.max_element()); 3].iter().product::<f64>();
    let (mut whole, mut meetings) = ([Vec3A::INFINITY, Vec3A::NEG_INFINITY], 0.0);
    // A loop that does nothing but fetch keeps many cache misses in flight.
    let cores: Vec<_> = ids.iter().map(|&id| job.input.core_bounds(kind, id)).collect();
    for run in cores.chunks(CROWDING_RUN) {
        let (mut lower, mut upper, mut volume) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY, 0.0);
        for &([lo, hi], radius) in run {
            let [lo, hi] = [lo - (radius + job.margin / 2.0), hi + (radius + job.margin / 2.0)];
            (lower, upper, volume) = (lower.min(lo), upper.max(hi), volume + cube(hi - lo));
        }
        let filled = if cube(upper - lower) > 0.0 { volume / cube(upper - lower) } else { run.len() as f64 };
        meetings += 8.0 * filled * (run.len() - 1) as f64;
        whole = [whole[0].min(lower), whole[1].max(upper)];
    }
    Block { count: ids.len() as u32, mass: meetings as f32 / ids.len() as f32, bounds: whole.map(Into::into) }
}

/// Turns the crowdings of one set's blocks into masses.
pub(super) fn with_masses(mut blocks: Vec<Block>) -> Vec<Block> {
    let mut crowdings: Vec<_> = blocks.iter().map(|block| block.mass).collect();
    let median = *crowdings.select_nth_unstable_by(blocks.len() / 2, f32::total_cmp).1;
    let usual = USUAL_CROWDING * median.max(MIN_CROWDING);
    blocks.iter_mut().for_each(|block| block.mass = block.count as f32 * (block.mass / usual).max(1.0));
    blocks
}

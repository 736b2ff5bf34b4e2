//! Scenes of spheres, with about two contacts for each.

use std::f64::consts::PI;

use glam::DVec3;
use rayon::prelude::*;

use super::Generator;
use crate::bodies::BodyData;
use crate::types::{Random, Result, memory};

const MIXED_RADIUS_SPAN: f64 = 30.0;
const CLUSTER_SIZE_SPAN: f64 = 1000.0;
/// The standard deviation of the widest cluster.
const WIDEST_CLUSTER: f64 = 0.05;
const MAX_CLUSTERS: usize = 32;
/// The furthest that a particle moves in a frame, as a fraction of its radius.
const DRIFT: f64 = 0.2;

/// Draws one particle's centre and radius.
pub(super) type Draw = fn(&Generator, &mut Random) -> (DVec3, f64);

pub(super) fn frame(generator: &Generator, draw: Draw, frame: u32) -> Result<BodyData> {
    let (mut positions, mut radii) = (Vec::new(), Vec::new());
    memory::reserve(&mut positions, generator.count)?;
    memory::reserve(&mut radii, generator.count)?;
    let particles = (0..generator.count).into_par_iter().map(|index| {
        let mut random = Random::new(generator.seed, index as u64);
        let (centre, radius) = draw(generator, &mut random);
        let velocity = random.gaussian().normalize_or_zero() * random.unit() * DRIFT * radius;
        ((centre + velocity * f64::from(frame)).as_vec3().to_array(), radius as f32)
    });
    particles.unzip_into_vecs(&mut positions, &mut radii);
    Ok(BodyData { positions, radii: Some(radii), ..BodyData::default() })
}

/// N² / 2 pairs, each in contact with chance 4π/3 (2r)³, make 2N contacts.
fn radius_for(count: usize) -> f64 {
    (3.0 / (8.0 * PI * count as f64)).cbrt()
}

pub(super) fn uniform(generator: &Generator, random: &mut Random) -> (DVec3, f64) {
    (random.in_cube(), radius_for(generator.count))
}

pub(super) fn mixed(generator: &Generator, random: &mut Random) -> (DVec3, f64) {
    let moment = |power: f64| (MIXED_RADIUS_SPAN.powf(power) - 1.0) / (power * MIXED_RADIUS_SPAN.ln());
    let mean_radius_sum_cubed = 2.0 * moment(3.0) + 6.0 * moment(2.0) * moment(1.0);
    let smallest = 2.0 * radius_for(generator.count) / mean_radius_sum_cubed.cbrt();
    (random.in_cube(), smallest * MIXED_RADIUS_SPAN.powf(random.unit()))
}

pub(super) fn clustered(generator: &Generator, random: &mut Random) -> (DVec3, f64) {
    let clusters = (generator.count / 256).clamp(2, MAX_CLUSTERS);
    let cluster = (random.unit() * clusters as f64).floor();
    let size = WIDEST_CLUSTER / CLUSTER_SIZE_SPAN.powf(cluster / (clusters - 1) as f64);
    let centre = Random::new(generator.seed, !(cluster as u64)).in_cube();
    // Two of a cluster's points meet as often as in a cube of this side.
    let side = 2.0 * PI.sqrt() * size;
    (centre + random.gaussian() * size, side * radius_for(generator.count.div_ceil(clusters)))
}

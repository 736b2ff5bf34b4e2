//! The tests of AABBs that come before CCD.

use std::ops::Range;

use fearless_simd::{Level, f32x16, prelude::*};
use glam::{Vec3A, Vec4};

use crate::cpu::broadphase::pairings::{Overlaps, Pairing};
use crate::cpu::broadphase::queue::QUEUE;
use crate::cpu::bvh::shapes::{Aabbs, thickened};
use crate::cpu::narrowphase::{corners_of, gather_corner, keep_lanes};
use crate::cpu::simd::{LANES, dispatch};
use crate::geometry::distance::features::SMALLEST_FRAME;
use crate::geometry::distance::sphere::Sphere;
use crate::geometry::real::Vector;
use crate::job::pair_cache::allowance::GRAZE;
use crate::job::{Input, Job};
use crate::types::{ContactKey, ContactKind};

/// Drops the pairs that an axis separates by more than a graze at both ends of their motion, and so throughout. Moves the others
/// to the front with their corners, and returns how many they are.
#[cfg_attr(optimized, inline(always))]
pub(super) fn keep_near(
    job: &Job,
    kind: ContactKind,
    keys: &mut [ContactKey],
    corners: &mut [[u32; 5]],
) -> usize {
    let (starts, ends, mut are_near) = (&job.input.vertices[..], &job.input.ends[..], [false; QUEUE + LANES]);
    for (is_near, corners) in are_near.iter_mut().zip(&corners[..keys.len()]) {
        let ([ahead, behind], [end_ahead, end_behind]) =
            (gaps(starts, kind, corners), gaps(ends, kind, corners));
        let reach = starts[corners[0] as usize][3] + starts[corners[2] as usize][3] + job.margin;
        let (ahead, behind) = (ahead.min(end_ahead), behind.min(end_behind));
        // The lesser gap is minus the width of the two together.
        let size = reach - ahead.min(behind).min_element();
        *is_near = !ahead.max(behind).cmpgt(Vec3A::splat(reach + GRAZE * (size + SMALLEST_FRAME))).any();
    }
    let mut kept = 0;
    for (place, &is_near) in are_near[..keys.len()].iter().enumerate() {
        (keys[kept], corners[kept]) = (keys[place], corners[place]);
        kept += usize::from(is_near);
    }
    kept
}

/// On each axis, how far the second feature lies beyond the first, and the first beyond the second.
#[cfg_attr(optimized, inline(always))]
fn gaps(points: &[Sphere], kind: ContactKind, &[a0, a1, b0, b1, b2]: &[u32; 5]) -> [Vec3A; 2] {
    let at = |vertex: u32| Vec3A::from_vec4(Vec4::from(points[vertex as usize]));
    let [a_count, b_count] = kind.features().map(|feature| feature.vertex_count());
    let (a0, b0, b1) = (at(a0), at(b0), at(b1));
    let (a1, b2) = (if a_count > 1 { at(a1) } else { a0 }, if b_count > 2 { at(b2) } else { b1 });
    [b0.min(b1).min(b2) - a0.max(a1), a0.min(a1) - b0.max(b1).max(b2)]
}

/// Keeps the pairs that a plain traversal would bring to CCD, which may take others for grazing hits.
pub(super) fn keep_candidates(level: Level, job: &Job, kind: ContactKind, keys: &mut [ContactKey]) -> usize {
    dispatch!(level, simd => keep_overlapping(simd, job, kind, keys))
}

#[cfg_attr(optimized, inline(always))]
fn keep_overlapping<V: Simd>(simd: V, job: &Job, kind: ContactKind, keys: &mut [ContactKey]) -> usize {
    let (pairing, mut kept) = (Overlaps::<Aabbs>::new(job), 0);
    let [a_count, b_count] = kind.features().map(|feature| feature.vertex_count());
    for first in (0..keys.len()).step_by(LANES) {
        let lanes = first..keys.len().min(first + LANES);
        let corners = corners_of(&job.input, kind, &keys[lanes.clone()]);
        let a = swept_aabbs(simd, &job.input, &corners, 0..a_count);
        let b = swept_aabbs(simd, &job.input, &corners, 2..2 + b_count);
        kept = keep_lanes(keys, kept, lanes, pairing.test(a, b, None).0.to_bitmask() as u32);
    }
    kept
}

#[cfg_attr(optimized, inline(always))]
fn swept_aabbs<V: Simd>(
    simd: V,
    input: &Input,
    corners: &[[u32; 5]; LANES],
    own: Range<usize>,
) -> [f32x16<V>; 6] {
    let [far, mut radii] = [f32x16::splat(simd, f32::INFINITY); 2];
    let mut cores = [far, far, far, -far, -far, -far];
    for corner in own {
        // The starts come last, since only they have the radii.
        for points in [&input.ends, &input.vertices] {
            let (Vector { x, y, z }, fourth) = gather_corner(simd, points, corners, corner);
            let [x0, y0, z0, x1, y1, z1] = cores;
            (cores, radii) = ([x0.min(x), y0.min(y), z0.min(z), x1.max(x), y1.max(y), z1.max(z)], fourth);
        }
    }
    thickened(cores, radii)
}

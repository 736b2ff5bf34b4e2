//! Narrows down the nearest features of a point or a sphere in `f32`, so that only the last few are tested in `f64`.

use fearless_simd::{f32x16, prelude::*};

use crate::cpu::bvh::leaves::Leaf;
use crate::cpu::bvh::shapes::{load, splat};
use crate::cpu::simd::LANES;
use crate::geometry::cast::shape::FRAME_SPAN;
use crate::geometry::distance::closest;
use crate::geometry::distance::features::{self, DISTANCE_ERROR_BOUND, LocalFrame, Pair};
use crate::geometry::distance::sphere::{ABSOLUTE_ERROR_BOUND, RELATIVE_ERROR_BOUND, Sphere};
use crate::geometry::real::Vector;
use crate::job::cast::MAX_NEAREST;
use crate::types::{FeatureKind, Result, memory};

/// The CPU rounds to nearest, which halves the usual bound. The rest is for the last few operations, and for ties.
const TRIANGLE_ERROR_BOUND: f32 = DISTANCE_ERROR_BOUND / 2.0 + 8.0 * f32::EPSILON;

/// A probe's centre and radius.
pub(super) type Ball = ([f32; 3], f32);

/// A lower and an upper bound on each gap. They are wide enough for ties after rounding to `f32`.
pub(super) type Gaps<V> = [f32x16<V>; 2];

#[cfg_attr(optimized, inline(always))]
pub(super) fn sphere_gaps<V: Simd>(simd: V, spheres: &Leaf<4>, (centre, radius): Ball) -> Gaps<V> {
    let [x, y, z, radii] = load(simd, &spheres.columns);
    let distances = Vector::new(x - centre[0], y - centre[1], z - centre[2]).squared().sqrt();
    let radii = radii + radius;
    let error = (distances + radii) * RELATIVE_ERROR_BOUND + ABSOLUTE_ERROR_BOUND.sqrt();
    [distances - radii - error, distances - radii + error]
}

/// `None` if no triangle is within `limit`.
#[cfg_attr(optimized, inline(always))]
pub(super) fn triangle_gaps<V: Simd>(
    simd: V,
    triangles: &Leaf<9>,
    occupied: u32,
    (centre, radius): Ball,
    limit: f32,
) -> Option<Gaps<V>> {
    let [ax, ay, az, bx, by, bz, cx, cy, cz] = load(simd, &triangles.columns);
    let [x, y, z] = splat(simd, centre);
    let (point, radii) = (Vector::new(x, y, z), f32x16::splat(simd, radius));
    let corners = [point, point, Vector::new(ax, ay, az), Vector::new(bx, by, bz), Vector::new(cx, cy, cz)];
    let frame @ LocalFrame { b: [b0, b1, b2], unit, .. } = LocalFrame::new(&Pair { corners, radii }, radii);
    // Seen from afar, the direction to a triangle's middle is nearly the best.
    let reach = ((radii + limit) / unit).min(f32x16::splat(simd, FRAME_SPAN));
    if !(frame.separates(b0 + b1 + b2, reach).to_bitmask() as u32) & occupied == 0 {
        return None;
    }
    let closest = closest::vertex_face(b0, b1, b2);
    let ((separation, length), error) =
        (frame.separation(features::direction(&closest)), TRIANGLE_ERROR_BOUND);
    Some([(separation / length - error) * unit - radii, (closest.distance() + error) * unit - radii])
}

/// A feature that may be among the nearest, with the bounds on its gap.
#[derive(Clone, Copy)]
pub(super) struct Listed {
    pub gaps: [f32; 2],
    pub kind: FeatureKind,
    pub id: u32,
    /// Only a particle has one. Its leaf is in the cache now, and the scene's vertices are not.
    pub sphere: Sphere,
}

/// Those of one probe.
pub(super) struct Shortlist {
    wanted: usize,
    /// The least upper bounds so far, in order.
    bounds: [[f32; LANES]; MAX_NEAREST as usize / LANES],
    listed: Vec<Listed>,
    kept: Vec<Listed>,
}

impl Shortlist {
    pub fn new(wanted: u32) -> Self {
        let (wanted, bounds) = (wanted.min(MAX_NEAREST) as usize, [[f32::INFINITY; LANES]; _]);
        Self { wanted, bounds, listed: Vec::new(), kept: Vec::new() }
    }

    /// A gap that none of the wanted features exceeds.
    #[cfg_attr(optimized, inline(always))]
    pub fn bound(&self) -> f32 {
        self.bounds.as_flattened()[self.wanted - 1]
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn add<V: Simd>(&mut self, simd: V, listed: Listed) -> Result<()> {
        // An insertion with no branch: each place takes the middle one of itself, the place before and the new bound.
        let mut before = f32x16::splat(simd, f32::NEG_INFINITY);
        for row in &mut self.bounds[..self.wanted.div_ceil(LANES)] {
            let own = f32x16::load_array_ref(simd, row);
            (*row, before) = (own.min(before.slide::<{ LANES - 1 }>(own).max(listed.gaps[1])).into(), own);
        }
        memory::reserve(&mut self.listed, 1).map(|()| self.listed.push(listed))
    }

    /// Those that are still in the running, nearly in order. It is then ready for another probe.
    #[cfg_attr(optimized, inline(always))]
    pub fn take<V: Simd>(&mut self, simd: V) -> Result<&[Listed]> {
        let (bound, rows, mut count) = (self.bound(), &mut self.bounds[..self.wanted.div_ceil(LANES)], 0);
        for place in 0..self.listed.len() {
            let listed = self.listed[place];
            (self.listed[count], count) = (listed, count + usize::from(listed.gaps[0] <= bound));
        }
        self.kept.clear();
        memory::extend(&mut self.kept, self.listed[..count].iter().copied())?;
        // Unless some tie, the bounds below each one's own give its place.
        let mut places = 0u128;
        for listed in self.listed[..count].iter().filter(|_| count <= self.wanted) {
            let mut place = 0;
            for row in &*rows {
                place += f32x16::load_array_ref(simd, row).simd_lt(listed.gaps[1]).to_bitmask().count_ones();
            }
            let place = (place as usize).min(count - 1);
            (self.kept[place], places) = (*listed, places | 1 << place);
        }
        if places.count_ones() as usize != count {
            self.kept.copy_from_slice(&self.listed[..count]);
        }
        rows.fill([f32::INFINITY; LANES]);
        self.listed.clear();
        Ok(&self.kept)
    }
}

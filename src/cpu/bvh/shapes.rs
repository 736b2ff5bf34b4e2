//! What the BVH and its traversal need to know of a primitive, sixteen at a time.

use fearless_simd::{f32x16, i32x16, mask32x16, prelude::*};

use super::primitives::Primitives;
use crate::geometry::aabb::Aabb;
use crate::geometry::distance::sphere::AABB_GROWTH;
use crate::job::{PrimitiveClass, PrimitiveSet};

/// One AABB in each lane.
pub(crate) type LaneAabbs<V> = [[f32x16<V>; 3]; 2];

/// A kind of primitive, given by `W` numbers.
pub(crate) trait BoundingVolume<const W: usize> {
    /// Whether the two [`corners`](Self::corners) are one point, which halves the work on keys.
    const CORNERS_COINCIDE: bool;

    /// Two points that are read without rounding, and whose midpoint gives the primitive its key.
    fn corners(primitives: &Primitives<'_>, id: u32) -> Aabb;

    /// Its numbers, and any radius that they lack.
    fn primitive(primitives: &Primitives<'_>, id: u32) -> ([f32; W], f32);

    /// What a BVH holds for primitives with these radii.
    fn thicken<V: Simd>(set: &PrimitiveSet, volumes: [f32x16<V>; W], radii: f32x16<V>) -> [f32x16<V>; W];

    /// AABBs that hold the primitives, up to one rounding.
    fn aabbs<V: Simd>(volumes: [f32x16<V>; W]) -> LaneAabbs<V>;
}

pub(crate) struct Spheres;

impl BoundingVolume<4> for Spheres {
    const CORNERS_COINCIDE: bool = true;

    #[cfg_attr(optimized, inline(always))]
    fn corners(primitives: &Primitives<'_>, id: u32) -> Aabb {
        let [x, y, z, _] = primitives.vertices[id as usize];
        [[x, y, z]; 2]
    }

    #[cfg_attr(optimized, inline(always))]
    fn primitive(primitives: &Primitives<'_>, id: u32) -> ([f32; 4], f32) {
        (primitives.vertices[id as usize], 0.0)
    }

    #[cfg_attr(optimized, inline(always))]
    fn thicken<V: Simd>(_: &PrimitiveSet, volumes: [f32x16<V>; 4], _: f32x16<V>) -> [f32x16<V>; 4] {
        volumes
    }

    #[cfg_attr(optimized, inline(always))]
    fn aabbs<V: Simd>([x, y, z, radius]: [f32x16<V>; 4]) -> LaneAabbs<V> {
        let radius = radius * AABB_GROWTH;
        [[x - radius, y - radius, z - radius], [x + radius, y + radius, z + radius]]
    }
}

pub(crate) struct Aabbs;

impl BoundingVolume<6> for Aabbs {
    const CORNERS_COINCIDE: bool = false;

    #[cfg_attr(optimized, inline(always))]
    fn corners(primitives: &Primitives<'_>, id: u32) -> Aabb {
        primitives.core(id).0
    }

    #[cfg_attr(optimized, inline(always))]
    fn primitive(primitives: &Primitives<'_>, id: u32) -> ([f32; 6], f32) {
        let (core, radius) = primitives.core(id);
        (bytemuck::cast(core), radius)
    }

    #[cfg_attr(optimized, inline(always))]
    fn thicken<V: Simd>(set: &PrimitiveSet, cores: [f32x16<V>; 6], radii: f32x16<V>) -> [f32x16<V>; 6] {
        match set.bounding.lattice() {
            Some(lattice) => lattice.bounds(cores, radii),
            None if set.class == PrimitiveClass::Aabbs => cores,
            None => thickened(cores, radii),
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn aabbs<V: Simd>([x0, y0, z0, x1, y1, z1]: [f32x16<V>; 6]) -> LaneAabbs<V> {
        [[x0, y0, z0], [x1, y1, z1]]
    }
}

/// AABBs grown by the radii, and rounded outwards.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn thickened<V: Simd>(mut cores: [f32x16<V>; 6], radii: f32x16<V>) -> [f32x16<V>; 6] {
    let radii = radii * AABB_GROWTH;
    for axis in 0..3 {
        (cores[axis], cores[3 + axis]) = (-next_up(radii - cores[axis]), next_up(cores[3 + axis] + radii));
    }
    cores
}

/// Of finite numbers.
#[cfg_attr(optimized, inline(always))]
fn next_up<V: Simd>(values: f32x16<V>) -> f32x16<V> {
    // Adding zero leaves no negative one.
    let bits: i32x16<V> = (values + 0.0).bitcast();
    (bits + (bits >> 31 | 1)).bitcast()
}

#[cfg_attr(optimized, inline(always))]
pub(crate) fn overlap<V: Simd>([a_lo, a_hi]: LaneAabbs<V>, [b_lo, b_hi]: LaneAabbs<V>) -> mask32x16<V> {
    (a_lo[0].simd_le(b_hi[0]) & b_lo[0].simd_le(a_hi[0]))
        & (a_lo[1].simd_le(b_hi[1]) & b_lo[1].simd_le(a_hi[1]))
        & (a_lo[2].simd_le(b_hi[2]) & b_lo[2].simd_le(a_hi[2]))
}

/// The same AABB in every lane.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn splat_aabb<V: Simd>(simd: V, [lo, hi]: Aabb) -> LaneAabbs<V> {
    [splat(simd, lo), splat(simd, hi)]
}

// `array::map` would not be inlined into the caller's target features, hence the plain loops.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn splat<V: Simd, const W: usize>(simd: V, values: [f32; W]) -> [f32x16<V>; W] {
    let mut lanes = [f32x16::splat(simd, 0.0); W];
    for (lane, value) in lanes.iter_mut().zip(values) {
        *lane = f32x16::splat(simd, value);
    }
    lanes
}

#[cfg_attr(optimized, inline(always))]
pub(crate) fn load<V: Simd, const W: usize>(simd: V, columns: &[[f32; 16]; W]) -> [f32x16<V>; W] {
    let mut lanes = [f32x16::splat(simd, 0.0); W];
    for (lane, column) in lanes.iter_mut().zip(columns) {
        *lane = f32x16::load_array_ref(simd, column);
    }
    lanes
}

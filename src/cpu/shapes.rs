//! What the tree and its walk need to know of an element, sixteen at a time.

use fearless_simd::{f32x16, i32x16, mask32x16, prelude::*};

use super::Members;
use crate::geometry::aabb::Aabb;
use crate::geometry::sphere::BOX_GROWTH;
use crate::job::{Class, Set};

/// One box in each lane.
pub(super) type LaneBoxes<V> = [[f32x16<V>; 3]; 2];

/// A kind of element, given by `W` numbers.
pub(super) trait Shape<const W: usize> {
    /// Whether the two [`corners`](Self::corners) are one point, which halves the work on keys.
    const CORNERS_COINCIDE: bool;

    /// Two points that are read without rounding, and whose midpoint gives the element its key.
    fn corners(members: &Members<'_>, id: u32) -> Aabb;

    /// Its numbers, and any radius that they lack.
    fn element(members: &Members<'_>, id: u32) -> ([f32; W], f32);

    /// What a tree holds for elements with these radii.
    fn thicken<V: Simd>(set: &Set, elements: [f32x16<V>; W], radii: f32x16<V>) -> [f32x16<V>; W];

    /// Boxes that hold the elements, up to one rounding.
    fn boxes<V: Simd>(elements: [f32x16<V>; W]) -> LaneBoxes<V>;
}

pub(super) struct Spheres;

impl Shape<4> for Spheres {
    const CORNERS_COINCIDE: bool = true;

    #[inline(always)]
    fn corners(members: &Members<'_>, id: u32) -> Aabb {
        let [x, y, z, _] = members.vertices[id as usize];
        [[x, y, z]; 2]
    }

    #[inline(always)]
    fn element(members: &Members<'_>, id: u32) -> ([f32; 4], f32) {
        (members.vertices[id as usize], 0.0)
    }

    #[inline(always)]
    fn thicken<V: Simd>(_: &Set, elements: [f32x16<V>; 4], _: f32x16<V>) -> [f32x16<V>; 4] {
        elements
    }

    #[inline(always)]
    fn boxes<V: Simd>([x, y, z, radius]: [f32x16<V>; 4]) -> LaneBoxes<V> {
        let radius = radius * BOX_GROWTH;
        [[x - radius, y - radius, z - radius], [x + radius, y + radius, z + radius]]
    }
}

pub(super) struct Boxes;

impl Shape<6> for Boxes {
    const CORNERS_COINCIDE: bool = false;

    #[inline(always)]
    fn corners(members: &Members<'_>, id: u32) -> Aabb {
        members.core(id).0
    }

    #[inline(always)]
    fn element(members: &Members<'_>, id: u32) -> ([f32; 6], f32) {
        let (core, radius) = members.core(id);
        (bytemuck::cast(core), radius)
    }

    #[inline(always)]
    fn thicken<V: Simd>(set: &Set, mut cores: [f32x16<V>; 6], radii: f32x16<V>) -> [f32x16<V>; 6] {
        match set.bounding.lattice() {
            Some(lattice) => return lattice.bounds(cores, radii),
            None if set.class == Class::Boxes => {}
            None => {
                let radii = radii * BOX_GROWTH;
                for axis in 0..3 {
                    (cores[axis], cores[3 + axis]) =
                        (-next_up(radii - cores[axis]), next_up(cores[3 + axis] + radii));
                }
            }
        }
        cores
    }

    #[inline(always)]
    fn boxes<V: Simd>([x0, y0, z0, x1, y1, z1]: [f32x16<V>; 6]) -> LaneBoxes<V> {
        [[x0, y0, z0], [x1, y1, z1]]
    }
}

/// Of finite numbers.
#[inline(always)]
fn next_up<V: Simd>(values: f32x16<V>) -> f32x16<V> {
    // Adding zero leaves no negative one.
    let bits: i32x16<V> = (values + 0.0).bitcast();
    (bits + (bits >> 31 | 1)).bitcast()
}

#[inline(always)]
pub(super) fn overlap<V: Simd>([a_lo, a_hi]: LaneBoxes<V>, [b_lo, b_hi]: LaneBoxes<V>) -> mask32x16<V> {
    (a_lo[0].simd_le(b_hi[0]) & b_lo[0].simd_le(a_hi[0]))
        & (a_lo[1].simd_le(b_hi[1]) & b_lo[1].simd_le(a_hi[1]))
        & (a_lo[2].simd_le(b_hi[2]) & b_lo[2].simd_le(a_hi[2]))
}

/// The same box in every lane.
#[inline(always)]
pub(super) fn splat_box<V: Simd>(simd: V, [lo, hi]: Aabb) -> LaneBoxes<V> {
    [splat(simd, lo), splat(simd, hi)]
}

// `array::map` would not be inlined into the caller's target features, hence the plain loops.
#[inline(always)]
pub(super) fn splat<V: Simd, const W: usize>(simd: V, values: [f32; W]) -> [f32x16<V>; W] {
    let mut lanes = [f32x16::splat(simd, 0.0); W];
    for (lane, value) in lanes.iter_mut().zip(values) {
        *lane = f32x16::splat(simd, value);
    }
    lanes
}

#[inline(always)]
pub(super) fn load<V: Simd, const W: usize>(simd: V, columns: &[[f32; 16]; W]) -> [f32x16<V>; W] {
    let mut lanes = [f32x16::splat(simd, 0.0); W];
    for (lane, column) in lanes.iter_mut().zip(columns) {
        *lane = f32x16::load_array_ref(simd, column);
    }
    lanes
}

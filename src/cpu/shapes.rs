//! What the tree and its walk need to know of an element, sixteen at a time.

use fearless_simd::{f32x16, mask32x16, prelude::*};

use crate::geometry::aabb::Aabb;
use crate::geometry::referee;
use crate::geometry::sphere::{self, ABSOLUTE_ALLOWANCE, BOX_GROWTH, RELATIVE_ALLOWANCE};

/// One box in each lane.
pub(super) type LaneBoxes<V> = [[f32x16<V>; 3]; 2];

/// What `f32` arithmetic shows about the pair in each lane.
pub(super) struct Verdict<V: Simd> {
    /// The pair's own boxes come within the margin, so it counts as a pair test.
    pub near: mask32x16<V>,
    /// It is not proven to be clear.
    pub possible: mask32x16<V>,
    /// It is proven to be a contact.
    pub certain: mask32x16<V>,
}

/// A kind of element, given by `W` numbers.
pub(super) trait Shape<const W: usize> {
    /// Whether the two [`corners`](Self::corners) are one point, which halves the work on keys.
    const CORNERS_COINCIDE: bool;

    /// Two points that are read without arithmetic, and whose midpoint gives the element its key.
    fn corners(element: &[f32; W]) -> Aabb;

    /// Boxes that hold the elements, up to one rounding.
    fn boxes<V: Simd>(elements: [f32x16<V>; W]) -> LaneBoxes<V>;

    fn test<V: Simd>(a: [f32x16<V>; W], b: [f32x16<V>; W], margin: f32x16<V>) -> Verdict<V>;

    /// Decides a pair that is possible but not certain.
    fn referee(a: [f32; W], b: [f32; W], margin: f32) -> bool;
}

pub(super) struct Spheres;

impl Shape<4> for Spheres {
    const CORNERS_COINCIDE: bool = true;

    #[inline(always)]
    fn corners(&[x, y, z, _]: &[f32; 4]) -> Aabb {
        [[x, y, z]; 2]
    }

    #[inline(always)]
    fn boxes<V: Simd>([x, y, z, radius]: [f32x16<V>; 4]) -> LaneBoxes<V> {
        let radius = radius * BOX_GROWTH;
        [[x - radius, y - radius, z - radius], [x + radius, y + radius, z + radius]]
    }

    #[inline(always)]
    fn test<V: Simd>(a: [f32x16<V>; 4], b: [f32x16<V>; 4], margin: f32x16<V>) -> Verdict<V> {
        let sphere::Separation { offset: [x, y, z], reach, excess } = sphere::separation(a, b, margin);
        let allowance = reach * reach * RELATIVE_ALLOWANCE + ABSOLUTE_ALLOWANCE;
        Verdict {
            near: x.abs().max(y.abs()).max(z.abs()).simd_le(reach),
            possible: excess.simd_le(allowance),
            certain: excess.simd_lt(-allowance),
        }
    }

    fn referee(a: [f32; 4], b: [f32; 4], margin: f32) -> bool {
        referee::spheres_touch(a, b, margin)
    }
}

pub(super) struct Boxes;

impl Shape<6> for Boxes {
    const CORNERS_COINCIDE: bool = false;

    #[inline(always)]
    fn corners(element: &[f32; 6]) -> Aabb {
        bytemuck::cast(*element)
    }

    #[inline(always)]
    fn boxes<V: Simd>([x0, y0, z0, x1, y1, z1]: [f32x16<V>; 6]) -> LaneBoxes<V> {
        [[x0, y0, z0], [x1, y1, z1]]
    }

    #[inline(always)]
    fn test<V: Simd>(a: [f32x16<V>; 6], b: [f32x16<V>; 6], _: f32x16<V>) -> Verdict<V> {
        let hit = overlap(Self::boxes(a), Self::boxes(b));
        Verdict { near: hit, possible: hit, certain: hit }
    }

    fn referee(_: [f32; 6], _: [f32; 6], _: f32) -> bool {
        unreachable!("boxes are compared exactly, so none is borderline")
    }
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

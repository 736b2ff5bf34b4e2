//! The images of a cell that one query can reach.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3};

use super::cell::Cell;
use crate::geometry::aabb::Aabb;
use crate::geometry::real::{rounded_down, rounded_up, widen};

/// The most images in a stencil, and along one vector. A GPU packs each of an image's numbers into ten bits.
pub(crate) const MAX_IMAGES: u64 = 100_000;
pub(crate) const MAX_IMAGES_ALONG: u64 = 1001;

/// How far the `f32` offset from a wrapped position to an image of another is off on one axis, as a share of that
/// position plus the terms of the translation.
///
/// At a full ULP an operation, each wrapped position is off by 2 and the translation by 3.5. Applying it adds 2.
pub(crate) const WRAP_ERROR_BOUND: f32 = 8.0 * f32::EPSILON;

/// Wrapped positions stay this close to the cell, in fractional coordinates.
const MAX_OVERHANG: f64 = 1.0 / 1024.0;

/// The lowest and the highest fractional coordinates of something.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FractionalBounds {
    pub lower: DVec3,
    pub upper: DVec3,
}

impl FractionalBounds {
    pub const EMPTY: Self = Self { lower: DVec3::INFINITY, upper: DVec3::NEG_INFINITY };
    /// Of all wrapped positions.
    pub const WRAPPED: Self =
        Self { lower: DVec3::splat(-MAX_OVERHANG), upper: DVec3::splat(1.0 + MAX_OVERHANG) };

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { lower: self.lower.min(other.lower), upper: self.upper.max(other.upper) }
    }

    pub fn grown(self, by: DVec3) -> Self {
        Self { lower: self.lower - by, upper: self.upper + by }
    }
}

/// A cell, with the images from `-range` to `range`. They are numbered in lexicographic order.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct Stencil {
    pub cell: Cell,
    pub range: [i32; 3],
    /// The fractional bounds of everything that has images.
    pub lower: [f32; 3],
    pub upper: [f32; 3],
    /// 0 if no particle needs wrapping, so that BVHs hold the caller's own positions.
    pub may_wrap: u32,
    /// 0 if two particles can only meet at their nearest image, which their key then need not name.
    pub numbers_images: u32,
}

impl Stencil {
    /// With every image of `targets` that can meet `queries`. Beyond the limits, the error has the images along each vector.
    pub fn new(cell: Cell, queries: FractionalBounds, targets: FractionalBounds) -> Result<Self, [u64; 3]> {
        let furthest = (queries.upper - targets.lower).max(targets.upper - queries.lower) * (1.0 + 1e-6);
        let range = DVec3::select(cell.inverse_widths().cmpgt(DVec3::ZERO), furthest.floor(), DVec3::ZERO);
        let counts = 2.0 * range + 1.0;
        if counts.max_element() > MAX_IMAGES_ALONG as f64 || counts.element_product() > MAX_IMAGES as f64 {
            return Err(counts.as_u64vec3().into());
        }
        let (lower, upper) =
            (targets.lower.to_array().map(rounded_down), targets.upper.to_array().map(rounded_up));
        Ok(Self { cell, range: range.as_ivec3().into(), lower, upper, may_wrap: 1, numbers_images: 1 })
    }

    #[inline]
    fn sides(&self) -> IVec3 {
        2 * IVec3::from(self.range) + 1
    }

    #[inline]
    pub fn image_count(&self) -> u32 {
        self.sides().element_product() as u32
    }

    #[inline]
    pub fn number_of(&self, image: IVec3) -> u32 {
        let (sides, place) = (self.sides(), image + IVec3::from(self.range));
        ((place.x * sides.y + place.y) * sides.z + place.z) as u32
    }

    #[inline]
    pub fn image(&self, number: u32) -> IVec3 {
        let sides = self.sides().as_uvec3();
        let (row, z) = (number / sides.z, number % sides.z);
        IVec3::new((row / sides.y) as i32, (row % sides.y) as i32, z as i32) - IVec3::from(self.range)
    }

    /// As [`Cell::wraps`].
    #[inline]
    pub fn wraps(&self, position: [f32; 3]) -> IVec3 {
        if self.may_wrap == 0 { IVec3::ZERO } else { self.cell.wraps(position) }
    }

    /// The first and the last corner of the block of images that may reach an AABB of wrapped positions.
    pub fn images_reaching(&self, aabb: Aabb) -> [IVec3; 2] {
        let ([lo, hi], origin, inverse) =
            (aabb.map(widen), widen(self.cell.origin), self.cell.inverse_matrix());
        let rounding = (lo.abs() + hi.abs() + origin.abs()) * f64::from(WRAP_ERROR_BOUND);
        let (centre, half) =
            (inverse * ((lo + hi) / 2.0 - origin), inverse.abs() * ((hi - lo) / 2.0 + rounding));
        let range = IVec3::from(self.range).as_dvec3();
        [
            (centre - half - widen(self.upper)).ceil().clamp(-range, DVec3::ZERO).as_ivec3(),
            (centre + half - widen(self.lower)).floor().clamp(DVec3::ZERO, range).as_ivec3(),
        ]
    }

    /// The sum of the sizes of an image's terms on each axis, and on which axes its offsets are rounded at all.
    pub fn rounding(&self, image: IVec3) -> ([f32; 3], [bool; 3]) {
        let sizes = self.cell.vectors().abs();
        let terms = sizes * image.abs().as_dvec3();
        let is_rounded = (terms + sizes * DVec3::splat(self.may_wrap.into())).cmpgt(DVec3::ZERO);
        (terms.as_vec3().into(), is_rounded.into())
    }
}

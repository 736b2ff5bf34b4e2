//! Boxes in whole numbers, which every device gets alike. Sampling builds its trees of them.
//!
//! A box's numbers are kept as the bits of positive floats. Those compare as the numbers do, so the
//! trees and walks take them as they take any box.

use bytemuck::{Pod, Zeroable};
use glam::Vec3A;
use rayon::prelude::*;

use super::aabb::Aabb;
use super::real::Real;
use super::sphere::Sphere;

/// Coordinates are clamped to this many steps either side of zero, and reaches to twice as many.
pub(crate) const LATTICE_STEPS: i32 = 1 << 28;
/// The bits that stand for zero.
pub(crate) const LATTICE_ZERO: i32 = 1 << 30;
/// A step of anything smaller would let a subnormal number count, and drivers may flush those.
pub(crate) const SMALLEST_LATTICE: f32 = 1e-20;

const SAMPLES: u32 = 1024;
/// A vertex this many times as far out as seven in eight is not worth their resolution.
const FAR: f32 = 1024.0;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct Lattice {
    /// Powers of two, so that multiplying rounds nothing: steps to a unit, and the last step's place.
    pub scale: f32,
    pub limit: f32,
    /// In steps: half the margin, and all that truncating takes from a box.
    pub padding: i32,
    pub unused: u32,
}

impl Lattice {
    /// Spans the vertices, but for far outliers. Clamping those only brings boxes closer.
    pub fn fit(vertices: &[Sphere], margin: f32) -> Self {
        let size = |&[x, y, z, _]: &Sphere| x.abs().most(y.abs()).most(z.abs());
        // Multiples of the golden ratio fall in step with no pattern in the numbering.
        let place = |sample: u32| (u64::from(sample.wrapping_mul(0x9e37_79b9)) * vertices.len() as u64) >> 32;
        let mut sizes: Vec<_> =
            (0..SAMPLES).filter_map(|sample| vertices.get(place(sample) as usize)).map(size).collect();
        sizes.sort_unstable_by(|a, b| b.total_cmp(a));
        let usual = sizes.get(sizes.len() / 8).copied().unwrap_or(0.0);
        let largest = vertices.par_iter().with_min_len(1 << 15).map(size).reduce(|| 0.0, Real::most);
        let limit = 2.0 * largest.min(FAR * usual).max(SMALLEST_LATTICE).octave();
        let lattice = Self { scale: LATTICE_STEPS as f32 / limit, limit, ..Self::default() };
        Self { padding: lattice.reach(margin / 2.0) + 3, ..lattice }
    }

    /// The box around `core` that meets that of anything within the margin.
    #[inline(always)]
    pub fn bounds(&self, [lo, hi]: Aabb, radius: f32) -> Aabb {
        let reach = (self.reach(radius) + self.padding).min(2 * LATTICE_STEPS);
        let (limit, mut bounds) = (Vec3A::splat(self.limit), [[0; 3]; 2]);
        for (bound, (corner, reach)) in bounds.iter_mut().zip([(lo, -reach), (hi, reach)]) {
            let steps = (Vec3A::from(corner).clamp(-limit, limit) * self.scale).as_ivec3();
            *bound = (steps + (LATTICE_ZERO + reach)).into();
        }
        bytemuck::cast(bounds)
    }

    #[inline(always)]
    fn reach(&self, length: f32) -> i32 {
        (length.least(2.0 * self.limit) * self.scale) as i32
    }
}

/// About a quarter of the sum of a box's sides, in steps.
#[inline(always)]
pub(crate) fn size([lo, hi]: Aabb) -> u32 {
    (0..3).map(|axis| (hi[axis].to_bits() - lo[axis].to_bits()) / 4).sum()
}

#[inline(always)]
pub(crate) fn centre([lo, hi]: Aabb) -> [f32; 3] {
    [0, 1, 2].map(|axis| f32::from_bits((lo[axis].to_bits() + hi[axis].to_bits()) / 2))
}

//! AABBs quantised to integers, which every device gets alike. Sampling builds its BVHs of them.
//!
//! An AABB's numbers are kept as the bits of positive floats. Those compare as the numbers do, so the BVHs
//! and traversals take them as they take any AABB.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x16, i32x16, prelude::*};
use rayon::prelude::*;

use super::aabb::Aabb;
use super::distance::sphere::Sphere;
use super::real::octave;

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
    /// In steps: half the margin, and all that truncating takes from an AABB.
    pub padding: i32,
    pub unused: u32,
}

impl Lattice {
    /// Spans the vertices, but for far outliers. Clamping those only brings AABBs closer.
    pub fn fit(vertices: &[Sphere], margin: f32) -> Self {
        let size = |&[x, y, z, _]: &Sphere| x.abs().max(y.abs()).max(z.abs());
        // Multiples of the golden ratio fall in step with no pattern in the numbering.
        let place = |sample: u32| (u64::from(sample.wrapping_mul(0x9e37_79b9)) * vertices.len() as u64) >> 32;
        let mut sizes: Vec<_> =
            (0..SAMPLES).filter_map(|sample| vertices.get(place(sample) as usize)).map(size).collect();
        sizes.sort_unstable_by(|a, b| b.total_cmp(a));
        let usual = sizes.get(sizes.len() / 8).copied().unwrap_or(0.0);
        let largest = vertices.par_iter().with_min_len(1 << 15).map(size).reduce(|| 0.0, f32::max);
        let limit = 2.0 * octave(largest.min(FAR * usual).max(SMALLEST_LATTICE));
        let lattice = Self { scale: LATTICE_STEPS as f32 / limit, limit, ..Self::default() };
        Self { padding: lattice.reach(margin / 2.0) + 3, ..lattice }
    }

    /// The AABBs around `cores`, given as lower and then upper corners, that meet those of anything within the margin.
    #[cfg_attr(optimized, inline(always))]
    pub fn bounds<V: Simd>(&self, mut cores: [f32x16<V>; 6], radii: f32x16<V>) -> [f32x16<V>; 6] {
        let reach: i32x16<V> = (radii.min(2.0 * self.limit) * self.scale).to_int();
        let reach = (reach + self.padding).min(2 * LATTICE_STEPS);
        for (column, bound) in cores.iter_mut().enumerate() {
            let steps: i32x16<V> = (bound.max(-self.limit).min(self.limit) * self.scale).to_int();
            *bound = (if column < 3 { steps - reach } else { steps + reach } + LATTICE_ZERO).bitcast();
        }
        cores
    }

    #[cfg_attr(optimized, inline(always))]
    fn reach(&self, length: f32) -> i32 {
        (length.min(2.0 * self.limit) * self.scale) as i32
    }
}

/// About a quarter of the sum of an AABB's sides, in steps.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn size([lo, hi]: Aabb) -> u32 {
    (0..3).map(|axis| (hi[axis].to_bits() - lo[axis].to_bits()) / 4).sum()
}

#[cfg_attr(optimized, inline(always))]
pub(crate) fn centre([lo, hi]: Aabb) -> [f32; 3] {
    [0, 1, 2].map(|axis| f32::from_bits((lo[axis].to_bits() + hi[axis].to_bits()) / 2))
}

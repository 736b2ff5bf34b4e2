//! Periodic boxes.

use bytemuck::{Pod, Zeroable};

use super::MAX_COORDINATE;
use super::real::Real;

/// The faces of an axis that does not wrap: so far out that no image is ever the nearest.
const OPEN: f32 = 8.0 * MAX_COORDINATE;

/// A box whose opposite faces are joined. The fourth components pad it for the GPU.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct Period {
    pub lo: [f32; 4],
    pub hi: [f32; 4],
    /// Two boxes that together span this much may meet through the faces. It is the side, less what
    /// rounding can take from such a span.
    pub span: [f32; 4],
}

impl Period {
    /// `None` for an axis that does not wrap.
    pub fn new(axes: [Option<[f32; 2]>; 3]) -> Self {
        let mut period = Self::default();
        for (axis, faces) in axes.into_iter().enumerate() {
            let [lo, hi] = faces.unwrap_or([-OPEN, OPEN]);
            (period.lo[axis], period.hi[axis]) = (lo, hi);
            period.span[axis] = hi - lo - 8.0 * f32::EPSILON * (lo.abs() + hi.abs()) - 1e-36;
        }
        period
    }

    pub fn side(&self, axis: usize) -> f64 {
        f64::from(self.hi[axis]) - f64::from(self.lo[axis])
    }

    /// The image of a coordinate that lies in the box, rounded once.
    pub fn wrap(&self, axis: usize, value: f32) -> f32 {
        let (lo, hi) = (self.lo[axis], self.hi[axis]);
        if (lo..=hi).contains(&value) {
            return value;
        }
        let inside = (f64::from(value) - f64::from(lo)).rem_euclid(self.side(axis));
        ((f64::from(lo) + inside) as f32).clamp(lo, hi)
    }

    /// From `a` to the nearest image of `b`, both in the box. The way through the faces is a sum of
    /// two distances, so it is good to 2 ULP however large the box.
    #[inline(always)]
    pub fn offset<T: Real>(&self, axis: usize, a: T, b: T) -> T {
        let direct = b - a;
        let around = (a.least(b) - a.constant(self.lo[axis])) + (a.constant(self.hi[axis]) - a.most(b));
        T::choose(around.below(direct.size()), T::choose(a.below(b), -around, around), direct)
    }
}

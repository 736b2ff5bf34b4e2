//! Where each body lies in its periodic cell.

use glam::{DVec3, Vec4};
use rayon::prelude::*;

use super::COPY_BLOCK;
use crate::geometry::distance::sphere::Sphere;
use crate::geometry::periodic::{Cell, FractionalBounds, UNWRAPPED_OVERHANG};
use crate::geometry::real::widen;

/// Of a body's vertices, at the start of any motion.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub bounds: FractionalBounds,
    /// Whether one is beyond the cell's [valid positions](Cell::valid_positions).
    pub is_far: bool,
    /// The two largest.
    pub radii: [f32; 2],
    /// The furthest that one moves along each cell vector.
    pub motion: DVec3,
}

impl Extent {
    pub const EMPTY: Self =
        Self { bounds: FractionalBounds::EMPTY, is_far: false, radii: [0.0; 2], motion: DVec3::ZERO };

    pub fn new(cell: &Cell, starts: &[Sphere], ends: Option<&[Sphere]>) -> Self {
        let blocks = starts.par_chunks(COPY_BLOCK).enumerate();
        let of_block = |(block, starts)| {
            Self::of_block(cell, starts, ends.map_or(&[], |ends| &ends[block * COPY_BLOCK..]))
        };
        blocks.map(of_block).reduce(|| Self::EMPTY, Self::union)
    }

    fn of_block(cell: &Cell, starts: &[Sphere], ends: &[Sphere]) -> Self {
        let (inverse, origin, mut extent) = (cell.inverse_matrix(), widen(cell.origin), Self::EMPTY);
        let position = |&[x, y, z, _]: &Sphere| widen([x, y, z]);
        let (mut lo, mut hi) = (Vec4::INFINITY, Vec4::NEG_INFINITY);
        for start in starts {
            let fractional = inverse * (position(start) - origin);
            extent.bounds = extent.bounds.union(FractionalBounds { lower: fractional, upper: fractional });
            (lo, hi) = (lo.min(Vec4::from(*start)), hi.max(Vec4::from(*start)));
            if start[3] > extent.radii[1] {
                extent.radii = with_radius(extent.radii, start[3]);
            }
        }
        for (start, end) in starts.iter().zip(ends) {
            extent.motion = extent.motion.max((inverse * (position(end) - position(start))).abs());
        }
        let [lower, upper] = cell.valid_positions();
        Self { is_far: (0..3).any(|axis| lo[axis] < lower[axis] || hi[axis] > upper[axis]), ..extent }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union(other.bounds),
            is_far: self.is_far || other.is_far,
            radii: other.radii.into_iter().fold(self.radii, with_radius),
            motion: self.motion.max(other.motion),
        }
    }

    /// Whether particles with this extent may need wrapping.
    pub fn overhangs(&self) -> bool {
        let FractionalBounds { lower, upper } = self.bounds;
        lower.min_element() < -UNWRAPPED_OVERHANG || upper.max_element() > 1.0 + UNWRAPPED_OVERHANG
    }
}

fn with_radius([first, second]: [f32; 2], radius: f32) -> [f32; 2] {
    [first.max(radius), second.max(first.min(radius))]
}

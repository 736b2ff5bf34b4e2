//! Periodic boxes, as the caller gives them.

use super::validate::AXES;
use crate::geometry::periodic::Cell;
use crate::types::{Error, MAX_COORDINATE, Result};

/// A cell whose opposite faces are joined, for [`Scene::set_periodic_box`](crate::Scene::set_periodic_box). It may be
/// slanted (triclinic) or turned, and periodic along any of its three vectors.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[doc(alias("pbc", "cell", "lattice", "triclinic"))]
pub struct PeriodicBox {
    origin: [f32; 3],
    span: Span,
    axes: [bool; 3],
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Span {
    UpTo([f32; 3]),
    Vectors([[f32; 3]; 3]),
}

impl PeriodicBox {
    /// The box between two corners, periodic on every axis.
    pub fn new(lower: [f32; 3], upper: [f32; 3]) -> Self {
        Self { origin: lower, span: Span::UpTo(upper), axes: [true; 3] }
    }

    /// The cell that three vectors span from `origin`, periodic along each. They may be in either handedness.
    pub fn from_vectors(origin: [f32; 3], vectors: [[f32; 3]; 3]) -> Self {
        Self { origin, span: Span::Vectors(vectors), axes: [true; 3] }
    }

    /// Chooses which of the three vectors are periodic; a box has them along x, y and z. The others mean nothing, and
    /// may be zero.
    pub fn axes(self, axes: [bool; 3]) -> Self {
        Self { axes, ..self }
    }

    /// The corner that the vectors start from.
    pub fn origin(&self) -> [f32; 3] {
        self.origin
    }

    /// Each vector that is periodic. They are `f64`, since the side between two `f32` corners need not be an `f32`.
    pub fn vectors(&self) -> [Option<[f64; 3]>; 3] {
        let (ends, starts) = self.ends_and_starts();
        [0, 1, 2].map(|index| {
            let mut vector = ends[index].map(f64::from);
            vector[index] -= f64::from(starts[index]);
            self.axes[index].then_some(vector)
        })
    }

    /// For each axis that is periodic, where its lower and upper faces lie. A slanted or turned cell has no such
    /// faces, and gives `None` for all three: use [`vectors`](Self::vectors).
    pub fn faces(&self) -> [Option<[f32; 2]>; 3] {
        let vectors = match self.span {
            Span::UpTo(upper) => {
                return [0, 1, 2].map(|axis| self.axes[axis].then_some([self.origin[axis], upper[axis]]));
            }
            Span::Vectors(vectors) => vectors,
        };
        let leaves_axis = |index: usize| (0..3).any(|axis| axis != index && vectors[index][axis] != 0.0);
        let is_box = !(0..3).any(|index| self.axes[index] && leaves_axis(index));
        [0, 1, 2].map(|axis| {
            let (start, end) = (self.origin[axis], self.origin[axis] + vectors[axis][axis]);
            (is_box && self.axes[axis]).then_some([start.min(end), start.max(end)])
        })
    }

    /// As in a [`Cell`].
    fn ends_and_starts(&self) -> ([[f32; 3]; 3], [f32; 3]) {
        match self.span {
            Span::UpTo([x, y, z]) => ([[x, 0.0, 0.0], [0.0, y, 0.0], [0.0, 0.0, z]], self.origin),
            Span::Vectors(vectors) => (vectors, [0.0; 3]),
        }
    }

    pub(crate) fn cell(&self) -> Result<Cell> {
        let (mut origin, mut periodic) = (self.origin, (0..3).filter(|&index| self.axes[index]));
        let in_range = |point: [f32; 3]| point.iter().all(|at| at.abs() <= MAX_COORDINATE);
        match self.span {
            Span::UpTo(upper) => {
                let rises = |&axis: &usize| {
                    -MAX_COORDINATE <= origin[axis]
                        && origin[axis] < upper[axis]
                        && upper[axis] <= MAX_COORDINATE
                };
                if let Some(axis) = periodic.find(|axis| !rises(axis)) {
                    return Err(Error::InvalidPeriodicBox {
                        axis: AXES[axis],
                        lower: origin[axis],
                        upper: upper[axis],
                    });
                }
                origin = [0, 1, 2].map(|axis| if self.axes[axis] { origin[axis] } else { 0.0 });
            }
            Span::Vectors(vectors) if in_range(origin) && periodic.all(|index| in_range(vectors[index])) => {}
            Span::Vectors(_) => {
                return Err(Error::InvalidCell {
                    reason: "its origin and vectors must be finite and within ±1e18",
                });
            }
        }
        let (ends, starts) = self.ends_and_starts();
        let reason =
            "it is degenerate, since a periodic vector is zero or lies in the line or plane of the others";
        Cell::new(origin, ends, starts, self.axes).ok_or(Error::InvalidCell { reason })
    }
}

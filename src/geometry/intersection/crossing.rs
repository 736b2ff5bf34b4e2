//! Segment-triangle intersection by signed volumes (scalar triple products), with error bounds. It is the
//! floating-point filter for [`exact`](super::exact).

use crate::geometry::distance::closest::{TINY, across, edge_edge, saturate, vertex_face};
use crate::geometry::distance::features::LocalFrame;
use crate::geometry::real::{Real, Vector, Verdict};

/// How far a determinant can be off, as a share of the sum of its terms' sizes: 3 ULP from the three
/// factors of a term, 5 from the arithmetic, and 3 from adding four determinants.
pub(crate) const ORIENTATION_ERROR_BOUND: f32 = 16.0 * f32::EPSILON;

/// Over a frame's unit, the most that flushing subnormal coordinates takes from a determinant.
pub(crate) const FLUSHED_DETERMINANT: f32 = 1e-35;

/// A signed volume, and a bound on its error.
#[derive(Clone, Copy)]
pub(crate) struct Volume<T> {
    value: T,
    error: T,
}

impl<T: Real> Volume<T> {
    /// The least error in a frame with this unit.
    #[cfg_attr(optimized, inline(always))]
    pub fn floor(unit: T) -> T {
        unit.constant(FLUSHED_DETERMINANT) / unit + unit.constant(TINY)
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn new(a: Vector<T>, b: Vector<T>, c: Vector<T>, floor: T) -> Self {
        let (p, q) = (b.abs(), c.abs());
        let terms = Vector::new(p.y * q.z + p.z * q.y, p.z * q.x + p.x * q.z, p.x * q.y + p.y * q.x);
        Self {
            value: a.dot(b.cross(c)),
            error: a.abs().dot(terms) * floor.constant(ORIENTATION_ERROR_BOUND) + floor,
        }
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn is_positive(self) -> T::Mask {
        self.error.lt(self.value)
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn is_negative(self) -> T::Mask {
        self.value.lt(-self.error)
    }
}

#[cfg_attr(optimized, inline(always))]
pub(crate) fn classify<T: Real>(frame: &LocalFrame<T>) -> Verdict<T> {
    let &LocalFrame { a1, b: [b0, b1, b2], unit } = frame;
    let floor = Volume::floor(unit);
    // The edge's orientation about each side of the face, and which side of its plane each end is on.
    let [s0, s1, s2] =
        [Volume::new(a1, b0, b1, floor), Volume::new(a1, b1, b2, floor), Volume::new(a1, b2, b0, floor)];
    let start = Volume::new(b0, b1, b2, floor);
    let end = Volume {
        value: start.value - (s0.value + s1.value + s2.value),
        error: start.error + (s0.error + s1.error + s2.error),
    };

    let one_side = start.is_positive() & end.is_positive() | start.is_negative() & end.is_negative();
    let both_sides = start.is_positive() & end.is_negative() | start.is_negative() & end.is_positive();
    let passes_by = (s0.is_positive() | s1.is_positive() | s2.is_positive())
        & (s0.is_negative() | s1.is_negative() | s2.is_negative());
    let passes_through = s0.is_positive() & s1.is_positive() & s2.is_positive()
        | s0.is_negative() & s1.is_negative() & s2.is_negative();

    // In a flat sheet every volume is zero, so axes within the plane must separate the neighbours.
    let normal = (b1 - b0).cross(b2 - b0);
    let mut clear = one_side | passes_by;
    for side in [b1 - b0, b2 - b1, b0 - b2, a1, a1.zero() - a1] {
        clear = clear | frame.separates(normal.cross(side), unit.constant(0.0));
    }
    Verdict { possible: !clear, certain: both_sides & passes_through }
}

/// A point that a crossing edge and face have in common: its place along the edge, then on the face.
///
/// Where the edge meets the face's plane is ill-conditioned if it nearly lies in it. But then one of
/// its ends is on the face, or it passes over a side.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn locate<T: Real>(&LocalFrame { a1, b: [b0, b1, b2], unit }: &LocalFrame<T>) -> [T; 3] {
    let (zero, one) = (unit.constant(0.0), unit.constant(1.0));
    let normal = across(b2 - b0, b1 - b0).cross(b1 - b0);
    let slope = normal.dot(a1);
    let in_plane = saturate(normal.dot(b0) * slope / (slope * slope).max(unit.constant(TINY)));

    let (mut best, mut min_squared) = (a1.zero(), unit.constant(f32::MAX));
    // A side starts at some place on the face, and moves by a step along it.
    let candidates = [
        (in_plane, b0, b1, [zero, zero], [one, zero]),
        (zero, b1, b2, [one, zero], [-one, one]),
        (one, b0, b2, [zero, zero], [zero, one]),
    ];
    for (on_edge, from, to, start, step) in candidates {
        let point = a1 * on_edge;
        let (face, side) = (vertex_face(b0 - point, b1 - point, b2 - point), edge_edge(a1, from, to));
        let [along_edge, t] = side.barycentric;
        for (place, squared) in [
            (Vector::new(on_edge, face.barycentric[0], face.barycentric[1]), face.offset.squared()),
            (Vector::new(along_edge, start[0] + step[0] * t, start[1] + step[1] * t), side.offset.squared()),
        ] {
            best = Vector::select(squared.lt(min_squared), place, best);
            min_squared = min_squared.min(squared);
        }
    }
    [best.x, best.y, best.z]
}

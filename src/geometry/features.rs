//! Pairs of vertices, edges and faces: what rounded arithmetic proves of them, and their geometry.

use super::closest::{self, Closest, TINY, ratio};
use super::crossing;
use super::real::{Real, Vector, Verdict};
use crate::ContactKind;

/// How far either bound on a distance can be from what it claims, in a [`Frame`]'s units.
///
/// Coordinates and the reach are below 2, and each operation is given a full ULP. In units of 2^-23,
/// the offset between two points of the features is off by 28, its length by 14 more, and the reach by
/// 4. A separation is off by 26 in its dot products, 16 in its direction's length, and those 4.
pub(crate) const ALLOWANCE: f32 = 64.0 * f32::EPSILON;

/// A frame's unit is at least about this, so that flushed subnormals are lost in the allowance.
pub(crate) const SMALLEST_FRAME: f32 = 1e-30;

/// A vector whose square is below this is all rounding, and gives no direction.
pub(crate) const NO_DIRECTION: f32 = 1e-20;
const NO_WIDE_DIRECTION: f32 = 1e-28;

/// Two features' vertices, laid out as by [`Tables::corners`](crate::job::Tables::corners).
#[derive(Clone, Copy)]
pub(crate) struct Pair<T> {
    pub corners: [Vector<T>; 5],
    /// The sum of the two.
    pub radii: T,
}

/// A pair with its first vertex moved to the origin, and scaled by a power of two to a size near 1.
pub(crate) struct Frame<T> {
    pub a1: Vector<T>,
    pub b: [Vector<T>; 3],
    /// The length that is 1 in the frame.
    pub unit: T,
}

impl<T: Real> Frame<T> {
    /// `reach` is a length that must be below 2 in the frame too.
    #[inline(always)]
    pub fn new(&Pair { corners: [a0, a1, b0, b1, b2], .. }: &Pair<T>, reach: T) -> Self {
        let [a1, b0, b1, b2] = [a1 - a0, b0 - a0, b1 - a0, b2 - a0];
        let extent = a1.extent().most(b0.extent()).most(b1.extent()).most(b2.extent());
        let unit = extent.most(reach).most(reach.constant(SMALLEST_FRAME)).octave();
        let scale = unit.constant(1.0) / unit;
        Self { a1: a1 * scale, b: [b0 * scale, b1 * scale, b2 * scale], unit }
    }

    #[inline(always)]
    pub fn closest(&self, kind: ContactKind) -> Closest<T> {
        let [b0, b1, b2] = self.b;
        match kind {
            ContactKind::VertexFace => closest::vertex_face(b0, b1, b2),
            ContactKind::EdgeEdge => closest::edge_edge(self.a1, b0, b1),
            _ => closest::vertex_edge(b0, b1),
        }
    }

    /// Whether the second feature is proven to lie more than `distance` beyond the first along `direction`.
    #[inline(always)]
    pub fn separates(&self, direction: Vector<T>, distance: T) -> T::Mask {
        let [b0, b1, b2] = self.b;
        let nearest = direction.dot(b0).least(direction.dot(b1)).least(direction.dot(b2));
        let separation = nearest - direction.dot(self.a1).most(distance.constant(0.0));
        let length = direction.squared().most(distance.constant(TINY)).root();
        ((distance + distance.constant(ALLOWANCE)) * length).below(separation)
    }
}

/// The offset, less the rounding that it has along the slides. Where the distance is small beside
/// the features, that rounding would tilt it.
#[inline(always)]
pub(super) fn direction<T: Real>(closest: &Closest<T>) -> Vector<T> {
    let mut direction = closest.offset;
    for slide in closest.slides {
        let tilt = slide * ratio(direction, slide);
        let is_rounding = tilt.squared().at_most(tilt.x.constant(ALLOWANCE * ALLOWANCE));
        direction = Vector::choose(is_rounding, direction - tilt, direction);
    }
    direction
}

/// Any two points bound the distance from above, and any direction bounds it from below, however
/// roughly the closest points were found.
#[inline(always)]
pub(crate) fn judge<T: Real>(kind: ContactKind, pair: &Pair<T>, margin: T) -> Verdict<T> {
    if kind == ContactKind::EdgeFace {
        return crossing::judge(&Frame::new(pair, margin.constant(0.0)));
    }
    let frame = Frame::new(pair, pair.radii + margin);
    let reach = (pair.radii + margin) / frame.unit;
    let closest = frame.closest(kind);
    Verdict {
        possible: !frame.separates(direction(&closest), reach),
        certain: (closest.distance() + reach.constant(ALLOWANCE)).below(reach),
    }
}

/// The six numbers of a [`ContactGeometry`](crate::ContactGeometry) or, for an edge and a face, of a
/// [`CrossingGeometry`](crate::CrossingGeometry).
#[inline(always)]
pub(crate) fn describe<T: Real>(kind: ContactKind, pair: &Pair<T>, margin: T) -> [T; 6] {
    let frame = Frame::new(pair, margin.constant(0.0));
    if kind == ContactKind::EdgeFace {
        let [on_edge, s, t] = crossing::locate(&frame);
        let point = pair.corners[0] + (pair.corners[1] - pair.corners[0]) * on_edge;
        return [point.x, point.y, point.z, on_edge, s, t];
    }
    let closest = frame.closest(kind);
    let offset = direction(&closest);
    let normal = or_else(offset, normal_when_touching(&frame));
    let normal = normal * (margin.constant(1.0) / normal.squared().root());
    // Rounding must not put a contact's gap beyond the margin.
    let gap = (offset.squared().root() * frame.unit - pair.radii).least(margin);
    [normal.x, normal.y, normal.z, gap, closest.along[0], closest.along[1]]
}

/// A direction at right angles to both features, with a vertex taken to be in front of a face.
#[inline(always)]
fn normal_when_touching<T: Real>(&Frame { a1, b: [b0, b1, b2], unit }: &Frame<T>) -> Vector<T> {
    let (zero, one) = (unit.constant(0.0), unit.constant(1.0));
    // One of the two terms is zero: `b` is a face only if `a` is a vertex.
    let (first, second) = (a1 + (b2 - b1), b1 - b0);
    let Vector { x, y, z } = Vector::choose(first.squared().below(second.squared()), second, first);
    let beside = Vector::choose(z.size().below(x.size()), Vector::new(-y, x, zero), Vector::new(zero, -z, y));
    or_else(closest::across(first, second).cross(second), or_else(beside, Vector::new(one, zero, zero)))
}

#[inline(always)]
fn or_else<T: Real>(direction: Vector<T>, fallback: Vector<T>) -> Vector<T> {
    let least = direction.x.constant(if T::IS_WIDE { NO_WIDE_DIRECTION } else { NO_DIRECTION });
    Vector::choose(least.below(direction.squared()), direction, fallback)
}

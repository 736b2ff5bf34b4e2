//! The narrowphase of vertices, edges and faces: a floating-point filter that decides a pair only where its
//! error bounds allow, and the contact geometry. A pair's `reach` is its contact distance: both radii and the margin.

use super::closest::{self, Closest, TINY, ratio};
use crate::geometry::intersection::crossing;
use crate::geometry::real::{Real, Vector, Verdict};
use crate::geometry::static_kind::{Kind, match_kind};
use crate::types::ContactKind;

/// How far either bound on a distance can be from what it claims, in a [`LocalFrame`]'s units.
///
/// Coordinates and the reach are below 2, and each operation is given a full ULP. In units of 2^-23,
/// the offset between two points of the features is off by 28, its length by 14 more, and the reach by
/// 4. A separation is off by 26 in its dot products, 16 in its direction's length, and those 4.
pub(crate) const DISTANCE_ERROR_BOUND: f32 = 64.0 * f32::EPSILON;

/// A frame's unit is at least about this, so that flushed subnormals are lost in the error bound.
pub(crate) const SMALLEST_FRAME: f32 = 1e-30;

/// A vector whose square is below this is all rounding, and gives no direction.
pub(crate) const NO_DIRECTION: f32 = 1e-20;
const NO_DIRECTION_F64: f32 = 1e-28;

/// Two features' vertices, laid out as by [`Tables::corners`](crate::job::Tables::corners).
#[derive(Clone, Copy)]
pub(crate) struct Pair<T> {
    pub corners: [Vector<T>; 5],
    /// The sum of the two.
    pub radii: T,
}

/// A pair with its first vertex moved to the origin, and scaled by a power of two to a size near 1.
pub(crate) struct LocalFrame<T> {
    pub a1: Vector<T>,
    pub b: [Vector<T>; 3],
    /// The length that is 1 in the frame.
    pub unit: T,
}

impl<T: Real> LocalFrame<T> {
    /// `reach` is a length that must be below 2 in the frame too.
    #[cfg_attr(optimized, inline(always))]
    pub fn new(&Pair { corners: [a0, a1, b0, b1, b2], .. }: &Pair<T>, reach: T) -> Self {
        let [a1, b0, b1, b2] = [a1 - a0, b0 - a0, b1 - a0, b2 - a0];
        let extent = a1.extent().max(b0.extent()).max(b1.extent()).max(b2.extent());
        let unit = extent.max(reach).max(reach.constant(SMALLEST_FRAME)).octave();
        let scale = unit.constant(1.0) / unit;
        Self { a1: a1 * scale, b: [b0 * scale, b1 * scale, b2 * scale], unit }
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn closest<K: Kind>(&self, kind: K) -> Closest<T> {
        let [b0, b1, b2] = self.b;
        match_kind!(kind: K {
            VertexFace => closest::vertex_face(b0, b1, b2),
            EdgeEdge => closest::edge_edge(self.a1, b0, b1),
            // Two vertices are a vertex and an edge of no length.
            VertexVertex | VertexEdge => closest::vertex_edge(b0, b1),
        } never VertexBox | BoxBox | EdgeFace)
    }

    /// What an offset between any two points of the features proves.
    #[cfg_attr(optimized, inline(always))]
    fn verdict(&self, offset: Vector<T>, reach: T) -> Verdict<T> {
        let certain = (offset.squared().sqrt() + reach.constant(DISTANCE_ERROR_BOUND)).lt(reach);
        Verdict { possible: !self.separates(offset, reach), certain }
    }

    /// Whether the second feature is proven to lie more than `distance` beyond the first along `direction`.
    #[cfg_attr(optimized, inline(always))]
    pub fn separates(&self, direction: Vector<T>, distance: T) -> T::Mask {
        let (separation, length) = self.separation(direction);
        ((distance + distance.constant(DISTANCE_ERROR_BOUND)) * length).lt(separation)
    }

    /// How far it lies beyond, times the direction's length, and that length.
    #[cfg_attr(optimized, inline(always))]
    pub fn separation(&self, direction: Vector<T>) -> (T, T) {
        let [b0, b1, b2] = self.b;
        let nearest = direction.dot(b0).min(direction.dot(b1)).min(direction.dot(b2));
        let separation = nearest - direction.dot(self.a1).max(self.unit.constant(0.0));
        (separation, direction.squared().max(self.unit.constant(TINY)).sqrt())
    }
}

/// The offset, less the rounding that it has along the slides. Where the distance is small beside
/// the features, that rounding would tilt it.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn direction<T: Real>(closest: &Closest<T>) -> Vector<T> {
    let mut direction = closest.offset;
    for slide in closest.slides {
        let tilt = slide * ratio(direction, slide);
        let is_rounding = tilt.squared().le(tilt.x.constant(DISTANCE_ERROR_BOUND * DISTANCE_ERROR_BOUND));
        direction = Vector::select(is_rounding, direction - tilt, direction);
    }
    direction
}

/// Any two points bound the distance from above, and any direction bounds it from below, however
/// roughly the closest points were found.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn classify<T: Real, K: Kind>(kind: K, pair: &Pair<T>, margin: T) -> Verdict<T> {
    match_kind!(kind: K {
        EdgeFace => crossing::classify(&LocalFrame::new(pair, margin.constant(0.0))),
        EdgeEdge => classify_edges(kind, pair, margin),
        VertexVertex | VertexEdge | VertexFace => classify_distance(kind, pair, margin),
    } never VertexBox | BoxBox)
}

#[cfg_attr(optimized, inline(always))]
fn classify_edges<T: Real>(kind: impl Kind, pair: &Pair<T>, margin: T) -> Verdict<T> {
    let frame = LocalFrame::new(pair, pair.radii + margin);
    let reach = (pair.radii + margin) / frame.unit;
    let rough = frame.verdict(closest::rough_edge_edge(frame.a1, frame.b[0], frame.b[1]), reach);
    if !T::any(rough.possible & !rough.certain) {
        return rough;
    }
    let closest = frame.closest(kind);
    let certain = rough.certain | frame.verdict(closest.offset, reach).certain;
    Verdict { possible: rough.possible & !frame.separates(direction(&closest), reach), certain }
}

#[cfg_attr(optimized, inline(always))]
fn classify_distance<T: Real>(kind: impl Kind, pair: &Pair<T>, margin: T) -> Verdict<T> {
    let frame = LocalFrame::new(pair, pair.radii + margin);
    let reach = (pair.radii + margin) / frame.unit;
    let closest = frame.closest(kind);
    // The rough direction nearly always does.
    let Verdict { possible, certain } = frame.verdict(closest.offset, reach);
    if !T::any(possible & !certain) {
        return Verdict { possible, certain };
    }
    Verdict { possible: possible & !frame.separates(direction(&closest), reach), certain }
}

/// A number that the gap is proven to exceed, and that is close to it up to the margin. Without a proof it is NaN.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn gap_bound<T: Real>(kind: impl Kind, pair: &Pair<T>, margin: T) -> T {
    let (frame, error) = (LocalFrame::new(pair, pair.radii + margin), margin.constant(DISTANCE_ERROR_BOUND));
    let closest = frame.closest(kind);
    // Short enough of the distance for a rough direction to prove it.
    let guess = (closest.distance() * margin.constant(0.999) - error * margin.constant(4.0))
        .min((pair.radii + margin) / frame.unit);
    let is_proven = frame.separates(direction(&closest), guess);
    T::select(is_proven, (guess - error) * frame.unit - pair.radii, margin.constant(f32::NAN))
}

/// False only if the gap between an edge and a face is above the margin. It tries one direction, from the edge's middle.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn may_be_near<T: Real>(pair: &Pair<T>, margin: T) -> T::Mask {
    let frame = LocalFrame::new(pair, pair.radii + margin);
    let (middle, [b0, b1, b2]) = (frame.a1 * margin.constant(0.5), frame.b);
    let closest = closest::vertex_face(b0 - middle, b1 - middle, b2 - middle);
    !frame.separates(direction(&closest), (pair.radii + margin) / frame.unit)
}

/// The six numbers of a [`ContactGeometry`](crate::ContactGeometry) or, for an edge and a face, of a
/// [`CrossingGeometry`](crate::CrossingGeometry).
#[cfg_attr(optimized, inline(always))]
pub(crate) fn describe<T: Real>(kind: impl Kind, pair: &Pair<T>, margin: T) -> [T; 6] {
    let frame = LocalFrame::new(pair, margin.constant(0.0));
    if kind.get() == ContactKind::EdgeFace {
        let [on_edge, s, t] = crossing::locate(&frame);
        let point = pair.corners[0] + (pair.corners[1] - pair.corners[0]) * on_edge;
        return [point.x, point.y, point.z, on_edge, s, t];
    }
    let closest = frame.closest(kind);
    let offset = direction(&closest);
    let normal =
        if T::any(!has_direction(offset)) { or_else(offset, normal_when_touching(&frame)) } else { offset };
    let normal = normal * (margin.constant(1.0) / normal.squared().sqrt());
    // Rounding must not put a contact's gap beyond the margin.
    let gap = (offset.squared().sqrt() * frame.unit - pair.radii).min(margin);
    [normal.x, normal.y, normal.z, gap, closest.barycentric[0], closest.barycentric[1]]
}

/// A direction at right angles to both features, with a vertex taken to be in front of a face.
#[cfg_attr(optimized, inline(always))]
fn normal_when_touching<T: Real>(&LocalFrame { a1, b: [b0, b1, b2], unit }: &LocalFrame<T>) -> Vector<T> {
    let (zero, one) = (unit.constant(0.0), unit.constant(1.0));
    // One of the two terms is zero: `b` is a face only if `a` is a vertex.
    let (first, second) = (a1 + (b2 - b1), b1 - b0);
    let Vector { x, y, z } = Vector::select(first.squared().lt(second.squared()), second, first);
    let beside = Vector::select(z.abs().lt(x.abs()), Vector::new(-y, x, zero), Vector::new(zero, -z, y));
    or_else(closest::across(first, second).cross(second), or_else(beside, Vector::new(one, zero, zero)))
}

#[cfg_attr(optimized, inline(always))]
fn or_else<T: Real>(direction: Vector<T>, fallback: Vector<T>) -> Vector<T> {
    Vector::select(has_direction(direction), direction, fallback)
}

#[cfg_attr(optimized, inline(always))]
fn has_direction<T: Real>(vector: Vector<T>) -> T::Mask {
    vector.x.constant(if T::IS_F64 { NO_DIRECTION_F64 } else { NO_DIRECTION }).lt(vector.squared())
}

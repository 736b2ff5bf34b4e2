//! Closest points of point and segment, point and triangle, and two segments, without branches. The first
//! feature starts at the origin, and no coordinate is much above 1.
//!
//! Where a face is a sliver or edges are nearly parallel, one coordinate is ill-conditioned. It is
//! found first and the other is fitted to it, so that the distance is good all the same.

use crate::geometry::real::{Real, Vector};

/// The least that a squared length counts as, so that a feature of no length acts as a point.
pub(crate) const TINY: f32 = 1e-30;

#[derive(Clone, Copy)]
pub(crate) struct Closest<T> {
    /// Where the points lie, as [`ContactGeometry`](crate::ContactGeometry) has it.
    pub barycentric: [T; 2],
    /// From the first feature's point to the second's.
    pub offset: Vector<T>,
    /// Directions at right angles in which a point is free to slide, or zero.
    pub slides: [Vector<T>; 2],
}

impl<T: Real> Closest<T> {
    #[cfg_attr(optimized, inline(always))]
    pub fn distance(&self) -> T {
        self.offset.squared().sqrt()
    }

    #[cfg_attr(optimized, inline(always))]
    fn select(condition: T::Mask, a: Self, b: Self) -> Self {
        Self {
            barycentric: [
                T::select(condition, a.barycentric[0], b.barycentric[0]),
                T::select(condition, a.barycentric[1], b.barycentric[1]),
            ],
            offset: Vector::select(condition, a.offset, b.offset),
            slides: [
                Vector::select(condition, a.slides[0], b.slides[0]),
                Vector::select(condition, a.slides[1], b.slides[1]),
            ],
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn nearer(self, other: Self) -> Self {
        Self::select(other.offset.squared().lt(self.offset.squared()), other, self)
    }
}

/// The projection of `vector` onto `axis`, as a multiple of `axis`.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn ratio<T: Real>(vector: Vector<T>, axis: Vector<T>) -> T {
    vector.dot(axis) / axis.squared().max(axis.x.constant(TINY))
}

/// The part of `vector` at right angles to `axis`.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn across<T: Real>(vector: Vector<T>, axis: Vector<T>) -> Vector<T> {
    vector - axis * ratio(vector, axis)
}

#[cfg_attr(optimized, inline(always))]
pub(crate) fn saturate<T: Real>(value: T) -> T {
    value.max(value.constant(0.0)).min(value.constant(1.0))
}

/// `direction` if `place` is strictly between the ends of its edge.
#[cfg_attr(optimized, inline(always))]
fn slide<T: Real>(place: T, direction: Vector<T>) -> Vector<T> {
    let is_inside = place.constant(0.0).lt(place) & place.lt(place.constant(1.0));
    Vector::select(is_inside, direction, direction.zero())
}

/// Point and segment: the clamped projection (Ericson, Real-Time Collision Detection, 5.1.2).
#[cfg_attr(optimized, inline(always))]
pub(crate) fn vertex_edge<T: Real>(b0: Vector<T>, b1: Vector<T>) -> Closest<T> {
    let edge = b1 - b0;
    let s = saturate(-ratio(b0, edge));
    Closest {
        barycentric: [s, s.constant(0.0)],
        offset: b0 + edge * s,
        slides: [slide(s, edge), edge.zero()],
    }
}

/// Point and triangle: the projection onto its plane if that is inside, and otherwise the nearest of its edges.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn vertex_face<T: Real>(b0: Vector<T>, b1: Vector<T>, b2: Vector<T>) -> Closest<T> {
    let (zero, one) = (b0.x.constant(0.0), b0.x.constant(1.0));
    let (mut second, mut third) = (vertex_edge(b0, b2), vertex_edge(b1, b2));
    second.barycentric = [zero, second.barycentric[0]];
    third.barycentric = [one - third.barycentric[0], third.barycentric[0]];
    let on_rim = vertex_edge(b0, b1).nearer(second).nearer(third);

    let (base, side) = (b1 - b0, b2 - b0);
    let height = across(side, base);
    let t = -ratio(across(b0, base), height);
    let s = -ratio(b0 + side * t, base);
    let is_inside = zero.lt(s) & zero.lt(t) & (s + t).lt(one);
    let inside = Closest { barycentric: [s, t], offset: b0 + side * t + base * s, slides: [base, height] };
    Closest::select(is_inside, inside, on_rim)
}

/// Two segments: clamps one parameter, and fits each to the other in turn (after Ericson, 5.1.9).
#[cfg_attr(optimized, inline(always))]
pub(crate) fn edge_edge<T: Real>(a1: Vector<T>, b0: Vector<T>, b1: Vector<T>) -> Closest<T> {
    let edge = b1 - b0;
    let s = saturate(ratio(across(b0, edge), across(a1, edge)));
    let t = saturate(ratio(a1 * s - b0, edge));
    let on_b = b0 + edge * t;
    let s = saturate(ratio(on_b, a1));
    let along_b = slide(t, edge);
    Closest { barycentric: [s, t], offset: on_b - a1 * s, slides: [along_b, slide(s, across(a1, along_b))] }
}

/// The offset of [`edge_edge`] in a third of the dependent steps. It joins two points of the edges, but where they are nearly
/// parallel not the closest.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn rough_edge_edge<T: Real>(a1: Vector<T>, b0: Vector<T>, b1: Vector<T>) -> Vector<T> {
    let (edge, one, tiny) = (b1 - b0, a1.x.constant(1.0), a1.x.constant(TINY));
    let (aa, ab, bb) = (a1.squared(), a1.dot(edge), edge.squared());
    let (along_a, along_b) = (a1.dot(b0), edge.dot(b0));
    let s = saturate((along_a * bb - along_b * ab) / (aa * bb - ab * ab).max(tiny));
    let t = saturate((s * ab - along_b) * (one / bb.max(tiny)));
    let s = saturate((t * ab + along_a) * (one / aa.max(tiny)));
    b0 + edge * t - a1 * s
}

//! Closest points of vertices, edges and faces. The first feature starts at the origin, and no
//! coordinate is much above 1.
//!
//! Where a face is a sliver or edges are nearly parallel, one coordinate is ill-conditioned. It is
//! found first and the other is fitted to it, so that the distance is good all the same.

use super::real::{Real, Vector};

/// The least that a squared length counts as, so that a feature of no length acts as a point.
pub(crate) const TINY: f32 = 1e-30;

#[derive(Clone, Copy)]
pub(crate) struct Closest<T> {
    /// Where the points lie, as [`ContactGeometry`](crate::ContactGeometry) has it.
    pub along: [T; 2],
    /// From the first feature's point to the second's.
    pub offset: Vector<T>,
    /// Directions at right angles in which a point is free to slide, or zero.
    pub slides: [Vector<T>; 2],
}

impl<T: Real> Closest<T> {
    #[inline(always)]
    pub fn distance(&self) -> T {
        self.offset.squared().root()
    }

    #[inline(always)]
    fn choose(condition: T::Mask, a: Self, b: Self) -> Self {
        Self {
            along: [
                T::choose(condition, a.along[0], b.along[0]),
                T::choose(condition, a.along[1], b.along[1]),
            ],
            offset: Vector::choose(condition, a.offset, b.offset),
            slides: [
                Vector::choose(condition, a.slides[0], b.slides[0]),
                Vector::choose(condition, a.slides[1], b.slides[1]),
            ],
        }
    }

    #[inline(always)]
    fn nearer(self, other: Self) -> Self {
        Self::choose(other.offset.squared().below(self.offset.squared()), other, self)
    }
}

/// How many times `axis` goes into `vector`.
#[inline(always)]
pub(super) fn ratio<T: Real>(vector: Vector<T>, axis: Vector<T>) -> T {
    vector.dot(axis) / axis.squared().most(axis.x.constant(TINY))
}

/// The part of `vector` at right angles to `axis`.
#[inline(always)]
pub(super) fn across<T: Real>(vector: Vector<T>, axis: Vector<T>) -> Vector<T> {
    vector - axis * ratio(vector, axis)
}

#[inline(always)]
pub(super) fn saturate<T: Real>(value: T) -> T {
    value.most(value.constant(0.0)).least(value.constant(1.0))
}

/// `direction` if `place` is strictly between the ends of its edge.
#[inline(always)]
fn slide<T: Real>(place: T, direction: Vector<T>) -> Vector<T> {
    let is_inside = place.constant(0.0).below(place) & place.below(place.constant(1.0));
    Vector::choose(is_inside, direction, direction.zero())
}

#[inline(always)]
pub(super) fn vertex_edge<T: Real>(b0: Vector<T>, b1: Vector<T>) -> Closest<T> {
    let edge = b1 - b0;
    let s = saturate(-ratio(b0, edge));
    Closest { along: [s, s.constant(0.0)], offset: b0 + edge * s, slides: [slide(s, edge), edge.zero()] }
}

#[inline(always)]
pub(super) fn vertex_face<T: Real>(b0: Vector<T>, b1: Vector<T>, b2: Vector<T>) -> Closest<T> {
    let (zero, one) = (b0.x.constant(0.0), b0.x.constant(1.0));
    let (mut second, mut third) = (vertex_edge(b0, b2), vertex_edge(b1, b2));
    second.along = [zero, second.along[0]];
    third.along = [one - third.along[0], third.along[0]];
    let on_rim = vertex_edge(b0, b1).nearer(second).nearer(third);

    let (base, side) = (b1 - b0, b2 - b0);
    let height = across(side, base);
    let t = -ratio(across(b0, base), height);
    let s = -ratio(b0 + side * t, base);
    let is_inside = zero.below(s) & zero.below(t) & (s + t).below(one);
    let inside = Closest { along: [s, t], offset: b0 + side * t + base * s, slides: [base, height] };
    Closest::choose(is_inside, inside, on_rim)
}

#[inline(always)]
pub(super) fn edge_edge<T: Real>(a1: Vector<T>, b0: Vector<T>, b1: Vector<T>) -> Closest<T> {
    let edge = b1 - b0;
    let s = saturate(ratio(across(b0, edge), across(a1, edge)));
    let t = saturate(ratio(a1 * s - b0, edge));
    let on_b = b0 + edge * t;
    let s = saturate(ratio(on_b, a1));
    let along_b = slide(t, edge);
    Closest { along: [s, t], offset: on_b - a1 * s, slides: [along_b, slide(s, across(a1, along_b))] }
}

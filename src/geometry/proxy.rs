//! Closest points in whole numbers, good to about a thousandth of a pair's size. Sampling steers by
//! them, since every device gets them alike. The steps are those of [`closest`](super::closest).

use glam::{IVec2, IVec3, Vec3};

use super::lattice::{LATTICE_STEPS, SMALLEST_LATTICE};
use super::real::Real;
use super::sphere::Sphere;
use crate::ContactKind;

/// Places along a feature run from 0 to 2^this.
pub(crate) const ALONG_BITS: u32 = 10;
pub(crate) const WHOLE: i32 = 1 << ALONG_BITS;
/// A pair's coordinates and reach are at most 2^this, which keeps every product in range.
pub(crate) const PROXY_BITS: u32 = 11;

/// How positions become a pair's coarse numbers.
#[derive(Clone, Copy)]
pub(crate) struct Gauge {
    /// A power of two that exceeds the pair's own coordinates and reach.
    limit: f32,
    /// From fine steps to coarse ones.
    shift: u32,
}

impl Gauge {
    #[inline(always)]
    fn fine(self, [x, y, z, _]: Sphere) -> IVec3 {
        let limit = Vec3::splat(2.0 * self.limit);
        (Vec3::new(x, y, z).clamp(-limit, limit) * (LATTICE_STEPS as f32 / self.limit)).as_ivec3()
    }

    /// The way between two vertices, cut short if it is far longer than the pair.
    #[inline(always)]
    pub fn between(self, from: Sphere, to: Sphere) -> IVec3 {
        let limit = IVec3::splat(4 << PROXY_BITS);
        ((self.fine(to) - self.fine(from)) >> self.shift).clamp(-limit, limit)
    }

    /// A whole number times powers of two, so exact.
    pub fn length(self, steps: i32) -> f32 {
        steps as f32 * ((1 << self.shift) as f32 * self.limit / LATTICE_STEPS as f32)
    }
}

pub(crate) struct Proxy {
    pub gauge: Gauge,
    pub closest: Closest,
    pub distance: i32,
    /// Both radii and the margin.
    pub reach: i32,
    /// The largest coordinate, from the first vertex.
    pub size: i32,
}

#[derive(Clone, Copy)]
pub(crate) struct Closest {
    pub along: IVec2,
    pub offset: IVec3,
}

impl Proxy {
    pub fn new(kind: ContactKind, corners: [Sphere; 5], margin: f32) -> Self {
        let lengths = Vec3::new(corners[0][3], corners[2][3], margin);
        let largest = corners.iter().fold(lengths, |most, corner| most.max(Vec3::from_slice(corner).abs()));
        let mut gauge = Gauge { limit: 2.0 * largest.max_element().max(SMALLEST_LATTICE).octave(), shift: 0 };
        let reach = gauge.fine(lengths.extend(0.0).into()).element_sum();
        let origin = gauge.fine(corners[0]);
        let fine = [1, 2, 3, 4].map(|corner| gauge.fine(corners[corner]) - origin);
        let size = fine.iter().fold(IVec3::ZERO, |most, corner| most.max(corner.abs())).max_element();
        gauge.shift = (u32::BITS - PROXY_BITS).saturating_sub(size.max(reach).leading_zeros());

        let [a1, b0, b1, b2] = fine.map(|corner| corner >> gauge.shift);
        let closest = match kind {
            ContactKind::VertexFace => vertex_face(b0, b1, b2),
            ContactKind::EdgeEdge => edge_edge(a1, b0, b1),
            _ => vertex_edge(b0, b1),
        };
        let distance = f64::from(closest.offset.length_squared()).sqrt() as i32;
        Self { gauge, closest, distance, reach: reach >> gauge.shift, size: size >> gauge.shift }
    }
}

#[inline(always)]
fn ratio(vector: IVec3, axis: IVec3) -> i32 {
    let product = vector.dot(axis);
    let spare = (product.abs().leading_zeros() - 1).min(ALONG_BITS);
    (product << spare) / (axis.length_squared() >> (ALONG_BITS - spare)).max(1)
}

#[inline(always)]
fn part(vector: IVec3, share: i32) -> IVec3 {
    (vector * share) >> ALONG_BITS
}

#[inline(always)]
fn across(vector: IVec3, axis: IVec3) -> IVec3 {
    vector - part(axis, ratio(vector, axis))
}

#[inline(always)]
fn place(vector: IVec3, axis: IVec3) -> i32 {
    ratio(vector, axis).clamp(0, WHOLE)
}

#[inline(always)]
fn vertex_edge(b0: IVec3, b1: IVec3) -> Closest {
    let s = place(-b0, b1 - b0);
    Closest { along: IVec2::new(s, 0), offset: b0 + part(b1 - b0, s) }
}

fn vertex_face(b0: IVec3, b1: IVec3, b2: IVec3) -> Closest {
    let (base, side) = (b1 - b0, b2 - b0);
    let t = place(across(-b0, base), across(side, base));
    let s = place(-b0 - part(side, t), base);
    if s > 0 && t > 0 && s + t < WHOLE {
        return Closest { along: IVec2::new(s, t), offset: b0 + part(side, t) + part(base, s) };
    }
    let (mut second, mut third) = (vertex_edge(b0, b2), vertex_edge(b1, b2));
    second.along = IVec2::new(0, second.along.x);
    third.along = IVec2::new(WHOLE - third.along.x, third.along.x);
    let nearer =
        |a: Closest, b: Closest| if b.offset.length_squared() < a.offset.length_squared() { b } else { a };
    nearer(nearer(vertex_edge(b0, b1), second), third)
}

fn edge_edge(a1: IVec3, b0: IVec3, b1: IVec3) -> Closest {
    let edge = b1 - b0;
    let t = place(part(a1, place(across(b0, edge), across(a1, edge))) - b0, edge);
    let on_b = b0 + part(edge, t);
    let s = place(on_b, a1);
    Closest { along: IVec2::new(s, t), offset: on_b - part(a1, s) }
}

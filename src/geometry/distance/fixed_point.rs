//! Closest points in fixed point, good to a few thousandths of a pair's size, for sixteen pairs at once.
//! Sampling steers by them, since every device gets them alike. The steps are those of
//! [`closest`](super::closest).

use fearless_simd::{f32x16, i32x16, mask32x16, prelude::*};
use glam::{IVec3, Vec3};

use super::sphere::Sphere;
use crate::geometry::lattice::{LATTICE_STEPS, SMALLEST_LATTICE};
use crate::geometry::real::{Vector, octave};
use crate::geometry::static_kind::{Kind, match_kind};
use crate::types::ContactKind;

/// Barycentric coordinates run from 0 to 2^this.
pub(crate) const BARYCENTRIC_BITS: u32 = 10;
pub(crate) const WHOLE: i32 = 1 << BARYCENTRIC_BITS;
/// A pair's coordinates and reach are at most 2^this, which keeps every product in range.
pub(crate) const FIXED_POINT_BITS: u32 = 11;
/// Ratios are cut to this, below which a float's quotient is within one of the true one.
pub(crate) const MAX_RATIO: i32 = 1 << 20;

type Whole<V> = i32x16<V>;
type Point<V> = [Whole<V>; 3];

pub(crate) struct FixedPointPair<V: Simd> {
    /// Positions become fine steps by this power of two, and those become coarse ones by the shift.
    scale: f32x16<V>,
    shift: Whole<V>,
    pub closest: Closest<V>,
    pub distance: Whole<V>,
    /// Both radii and the margin.
    pub reach: Whole<V>,
    /// The largest coordinate, from the first vertex.
    pub size: Whole<V>,
}

#[derive(Clone, Copy)]
pub(crate) struct Closest<V: Simd> {
    pub barycentric: [Whole<V>; 2],
    pub offset: Point<V>,
}

impl<V: Simd> FixedPointPair<V> {
    /// `lengths` are both radii and the margin.
    #[cfg_attr(optimized, inline(always))]
    pub fn new<K: Kind>(kind: K, corners: &[Vector<f32x16<V>>; 5], lengths: Vector<f32x16<V>>) -> Self {
        let mut largest = lengths.extent().max(SMALLEST_LATTICE);
        for corner in corners {
            largest = largest.max(corner.extent());
        }
        let scale = f32x16::splat(largest.simd, (LATTICE_STEPS / 2) as f32) / octave(largest);
        let (origin, [first, second, margin]) = (steps(corners[0], scale), steps(lengths, scale));
        let (reach, mut size) = (first + second + margin, Whole::splat(scale.simd, 0));
        let mut others = [origin; 4];
        for (other, &corner) in others.iter_mut().zip(&corners[1..]) {
            *other = minus(steps(corner, scale), origin);
            size = size.max(other[0].abs()).max(other[1].abs()).max(other[2].abs());
        }
        // The exponent of 2n + 1 is the number of bits in n.
        let odd: f32x16<V> = ((size.max(reach) >> FIXED_POINT_BITS) * 2 + 1).to_float();
        let shift = (odd.bitcast::<Whole<V>>() >> 23) - 127;
        others.as_flattened_mut().iter_mut().for_each(
            #[cfg_attr(optimized, inline(always))]
            |value| *value >>= shift,
        );

        let [a1, b0, b1, b2] = others;
        let closest = match_kind!(kind: K {
            VertexFace => vertex_face(b0, b1, b2),
            EdgeEdge => edge_edge(a1, b0, b1),
            VertexVertex | VertexEdge => vertex_edge(b0, b1),
        } never VertexBox | BoxBox | EdgeFace);
        let distance = isqrt(dot(closest.offset, closest.offset));
        Self { scale, shift, closest, distance, reach: reach >> shift, size: size >> shift }
    }

    /// The gap less the margin: a whole number times powers of two, so exact.
    #[cfg_attr(optimized, inline(always))]
    pub fn excess(&self) -> f32x16<V> {
        let step: f32x16<V> = (Whole::splat(self.scale.simd, 1) << self.shift).to_float();
        (self.distance - self.reach).to_float::<f32x16<V>>() * (step / self.scale)
    }

    /// The offset between two vertices in one pair's steps, cut short if it is far longer than the pair.
    #[cfg_attr(optimized, inline(always))]
    pub fn between(&self, lane: usize, from: Sphere, to: Sphere) -> IVec3 {
        let (far, limit) = (Vec3::splat(2.0 * LATTICE_STEPS as f32), IVec3::splat(4 << FIXED_POINT_BITS));
        let steps =
            |[x, y, z, _]: Sphere| (Vec3::new(x, y, z) * self.scale[lane]).clamp(-far, far).as_ivec3();
        ((steps(to) - steps(from)) >> self.shift[lane]).clamp(-limit, limit)
    }
}

#[cfg_attr(optimized, inline(always))]
fn steps<V: Simd>(Vector { x, y, z }: Vector<f32x16<V>>, scale: f32x16<V>) -> Point<V> {
    [(x * scale).to_int(), (y * scale).to_int(), (z * scale).to_int()]
}

#[cfg_attr(optimized, inline(always))]
fn plus<V: Simd>(a: Point<V>, b: Point<V>) -> Point<V> {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

#[cfg_attr(optimized, inline(always))]
fn minus<V: Simd>(a: Point<V>, b: Point<V>) -> Point<V> {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[cfg_attr(optimized, inline(always))]
fn negated<V: Simd>([x, y, z]: Point<V>) -> Point<V> {
    [-x, -y, -z]
}

#[cfg_attr(optimized, inline(always))]
fn dot<V: Simd>(a: Point<V>, b: Point<V>) -> Whole<V> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[cfg_attr(optimized, inline(always))]
fn part<V: Simd>([x, y, z]: Point<V>, share: Whole<V>) -> Point<V> {
    [(x * share) >> BARYCENTRIC_BITS, (y * share) >> BARYCENTRIC_BITS, (z * share) >> BARYCENTRIC_BITS]
}

/// Makes exact a guess that is off by at most one.
#[cfg_attr(optimized, inline(always))]
fn corrected<V: Simd>(guess: Whole<V>, is_high: mask32x16<V>, is_low: mask32x16<V>) -> Whole<V> {
    is_high.select(guess - 1, is_low.select(guess + 1, guess))
}

#[cfg_attr(optimized, inline(always))]
fn isqrt<V: Simd>(square: Whole<V>) -> Whole<V> {
    let guess: Whole<V> = square.to_float::<f32x16<V>>().sqrt().to_int();
    corrected(guess, (guess * guess).simd_gt(square), ((guess + 1) * (guess + 1)).simd_le(square))
}

#[cfg_attr(optimized, inline(always))]
fn ratio<V: Simd>(vector: Point<V>, axis: Point<V>) -> Whole<V> {
    let (product, max_ratio) = (dot(vector, axis), Whole::splat(axis[0].simd, MAX_RATIO));
    let (above, below) =
        (product.abs() << (BARYCENTRIC_BITS / 2), (dot(axis, axis) >> (BARYCENTRIC_BITS / 2)).max(1));
    let guess =
        (above.to_float::<f32x16<V>>() / below.to_float::<f32x16<V>>()).to_int::<Whole<V>>().min(max_ratio);
    let rest = above - guess * below;
    let size = corrected(guess, rest.simd_lt(0), rest.simd_ge(below)).min(max_ratio);
    product.simd_lt(0).select(-size, size)
}

#[cfg_attr(optimized, inline(always))]
fn across<V: Simd>(vector: Point<V>, axis: Point<V>) -> Point<V> {
    minus(vector, part(axis, ratio(vector, axis)))
}

#[cfg_attr(optimized, inline(always))]
fn place<V: Simd>(vector: Point<V>, axis: Point<V>) -> Whole<V> {
    ratio(vector, axis).max(0).min(WHOLE)
}

#[cfg_attr(optimized, inline(always))]
fn select<V: Simd>(condition: mask32x16<V>, mut a: Closest<V>, b: Closest<V>) -> Closest<V> {
    for (ours, theirs) in a.barycentric.iter_mut().zip(b.barycentric) {
        *ours = condition.select(*ours, theirs);
    }
    for (ours, theirs) in a.offset.iter_mut().zip(b.offset) {
        *ours = condition.select(*ours, theirs);
    }
    a
}

#[cfg_attr(optimized, inline(always))]
fn nearer<V: Simd>(a: Closest<V>, b: Closest<V>) -> Closest<V> {
    select(dot(b.offset, b.offset).simd_lt(dot(a.offset, a.offset)), b, a)
}

#[cfg_attr(optimized, inline(always))]
fn vertex_edge<V: Simd>(b0: Point<V>, b1: Point<V>) -> Closest<V> {
    let s = place(negated(b0), minus(b1, b0));
    Closest { barycentric: [s, Whole::splat(s.simd, 0)], offset: plus(b0, part(minus(b1, b0), s)) }
}

#[cfg_attr(optimized, inline(always))]
fn vertex_face<V: Simd>(b0: Point<V>, b1: Point<V>, b2: Point<V>) -> Closest<V> {
    let (mut second, mut third) = (vertex_edge(b0, b2), vertex_edge(b1, b2));
    second.barycentric.reverse();
    third.barycentric = [-third.barycentric[0] + WHOLE, third.barycentric[0]];
    let on_rim = nearer(nearer(vertex_edge(b0, b1), second), third);

    let (base, side) = (minus(b1, b0), minus(b2, b0));
    let t = place(across(negated(b0), base), across(side, base));
    let on_side = plus(b0, part(side, t));
    let s = place(negated(on_side), base);
    let inside = Closest { barycentric: [s, t], offset: plus(on_side, part(base, s)) };
    select(s.simd_gt(0) & t.simd_gt(0) & (s + t).simd_lt(WHOLE), inside, on_rim)
}

#[cfg_attr(optimized, inline(always))]
fn edge_edge<V: Simd>(a1: Point<V>, b0: Point<V>, b1: Point<V>) -> Closest<V> {
    let edge = minus(b1, b0);
    let t = place(minus(part(a1, place(across(b0, edge), across(a1, edge))), b0), edge);
    let on_b = plus(b0, part(edge, t));
    let s = place(on_b, a1);
    Closest { barycentric: [s, t], offset: minus(on_b, part(a1, s)) }
}

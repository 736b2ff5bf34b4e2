//! A cell's vectors, and fractional coordinates in it.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DVec3, IVec3, Mat3};

use crate::geometry::aabb::Aabb;
use crate::geometry::real::widen;
use crate::geometry::shared_motion::outer;
use crate::types::MAX_COORDINATE;

/// Wrap counts come from fractional coordinates in fixed point, so that every device gets the same.
pub(crate) const FRACTION_BITS: u32 = 16;
/// A position this many of those units outside the cell is not wrapped. They are off by at most 21.
pub(crate) const KEPT_INSIDE: i32 = 32;
/// So a position whose true coordinates overhang the cell by no more than this is never wrapped.
pub(crate) const UNWRAPPED_OVERHANG: f64 = 8.0 / (1 << FRACTION_BITS) as f64;
/// How far from the cell a position may lie on each axis, in the cell's widths. Three such terms fit the fixed point.
pub(crate) const MAX_WIDTHS_AWAY: f64 = 1e4;

/// A cell is degenerate if its width along a vector is below this share of the vector's length, which is rounding.
const FLAT: f64 = 1e-6;
/// A narrower cell's inverse is kept divided by `TINY_SCALE`, to fit an `f32`. It must be a box.
const TINY_WIDTH: f64 = 1e-30;
const TINY_SCALE: f32 = (1u64 << 40) as f32;

/// Zero throughout for open space. Rows and columns that belong to a vector which is not periodic are zero too.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct Cell {
    /// Vector `i` is `ends[i]`, less `starts[i]` on axis `i`: a box's side need not be an `f32`.
    pub ends: [[f32; 3]; 3],
    pub starts: [f32; 3],
    pub origin: [f32; 3],
    /// For each axis, what a unit along it adds to the fractional coordinates.
    pub inverse: [[f32; 3]; 3],
    /// What `inverse` must be multiplied by: 1, unless the cell is tiny.
    pub inverse_scale: f32,
    /// The inverse in fixed point. Each axis is counted in steps of 2^exponent, and its factors are scaled by 2^30.
    pub exponents: [i32; 3],
    pub factors: [[i32; 3]; 3],
}

impl Cell {
    /// `None` if the periodic vectors are degenerate.
    pub fn new(origin: [f32; 3], ends: [[f32; 3]; 3], starts: [f32; 3], periodic: [bool; 3]) -> Option<Self> {
        let mut cell = Self { origin, ..Self::default() };
        for index in (0..3).filter(|&index| periodic[index]) {
            (cell.ends[index], cell.starts[index]) = (ends[index], starts[index]);
        }
        let vectors = cell.vectors();
        let duals = reciprocal_vectors([0, 1, 2].map(|index| vectors.col(index)), periodic);
        cell.inverse_scale = 1.0;
        for index in (0..3).filter(|&index| periodic[index]) {
            let width = duals[index].length_recip();
            if !(width.is_finite()
                && width >= FLAT * vectors.col(index).length()
                && (width >= TINY_WIDTH || cell.is_box()))
            {
                return None;
            }
            if width < TINY_WIDTH {
                cell.inverse_scale = TINY_SCALE;
            }
        }
        for axis in 0..3 {
            let rates = DVec3::from(duals.map(|dual| dual[axis]));
            cell.inverse[axis] = (rates / f64::from(cell.inverse_scale)).as_vec3().into();
            if cell.inverse[axis] != [0.0; 3] {
                let exponent = -rates.abs().max_element().log2().ceil() as i32 - FRACTION_BITS as i32;
                let factors = rates * 2f64.powi(exponent + FRACTION_BITS as i32 + 30);
                (cell.exponents[axis], cell.factors[axis]) = (exponent, factors.round().as_ivec3().into());
            }
        }
        Some(cell)
    }

    /// As columns.
    #[inline]
    pub fn vectors(&self) -> DMat3 {
        Mat3::from_cols_array_2d(&self.ends).as_dmat3() - DMat3::from_diagonal(widen(self.starts))
    }

    /// Takes an offset to fractional coordinates.
    #[inline]
    pub fn inverse_matrix(&self) -> DMat3 {
        Mat3::from_cols_array_2d(&self.inverse).as_dmat3() * f64::from(self.inverse_scale)
    }

    /// For each vector, one over the distance between the two faces that it joins.
    pub fn inverse_widths(&self) -> DVec3 {
        let inverse = self.inverse_matrix();
        [0, 1, 2].map(|index| inverse.row(index).length()).into()
    }

    #[inline]
    pub fn translation(&self, shift: IVec3) -> DVec3 {
        self.vectors() * shift.as_dvec3()
    }

    /// The displacement gradient that takes each of its vectors to the other's. `None` if others are periodic there.
    pub fn gradient_to(&self, other: &Self) -> Option<DMat3> {
        let [from, to] = [self, other].map(|cell| [0, 1, 2].map(|index| cell.vectors().col(index)));
        let [periodic, others] = [from, to].map(|vectors| vectors.map(|vector| vector != DVec3::ZERO));
        let duals = reciprocal_vectors(from, periodic);
        (periodic == others).then(|| (0..3).map(|index| outer(to[index] - from[index], duals[index])).sum())
    }

    /// The shift that brings `b` nearest to `a`, if that is well within half a width.
    #[inline]
    pub fn nearest_shift(&self, a: [f32; 3], b: [f32; 3]) -> IVec3 {
        let fractional = self.inverse_matrix() * (widen(a) - widen(b));
        (fractional + DVec3::splat(0.5).copysign(fractional)).as_ivec3()
    }

    /// The positions that [`wraps`](Self::wraps) takes.
    pub fn valid_positions(&self) -> Aabb {
        let inverse = self.inverse_matrix();
        let reach =
            DVec3::from([0, 1, 2].map(|axis| MAX_WIDTHS_AWAY / inverse.col(axis).abs().max_element()));
        let limit = DVec3::splat(MAX_COORDINATE.into());
        [-reach, reach].map(|reach| {
            let (bound, origin) = ((widen(self.origin) + reach).clamp(-limit, limit), widen(self.origin));
            // Rounding must not take a bound further out.
            [0, 1, 2].map(|axis| match bound[axis] as f32 {
                rounded if f64::from(rounded) > bound[axis].max(origin[axis]) => rounded.next_down(),
                rounded if f64::from(rounded) < bound[axis].min(origin[axis]) => rounded.next_up(),
                rounded => rounded,
            })
        })
    }

    /// How many of each vector to take from a position, to bring it into the cell or within 2^-10 of that.
    #[inline]
    pub fn wraps(&self, position: [f32; 3]) -> IVec3 {
        let mut fractional = IVec3::ZERO;
        for (axis, coordinate) in position.into_iter().enumerate() {
            let exponent = self.exponents[axis];
            let steps =
                whole_steps(coordinate, exponent).wrapping_sub(whole_steps(self.origin[axis], exponent));
            // The high part of a product, without 64 bits.
            let (high, low, factors) = (steps >> 16, steps & 0xffff, IVec3::from(self.factors[axis]));
            let (upper, lower): (IVec3, IVec3) = (factors >> 15, factors & 0x7fff);
            fractional += 2 * high * upper + ((high * lower) >> 14) + ((low * upper) >> 15);
        }
        let is_inside = fractional.cmpge(IVec3::splat(-KEPT_INSIDE))
            & fractional.cmple(IVec3::splat((1 << FRACTION_BITS) + KEPT_INSIDE));
        IVec3::select(is_inside, IVec3::ZERO, fractional >> FRACTION_BITS)
    }

    /// A position moved into the cell itself, for the caller to see.
    pub fn wrapped(&self, position: DVec3) -> DVec3 {
        let fractional = self.inverse_matrix() * (position - widen(self.origin));
        let is_inside = fractional.cmpge(DVec3::ZERO) & fractional.cmple(DVec3::splat(1.0 + 1e-7));
        let wraps = DVec3::select(is_inside, DVec3::ZERO, fractional.floor());
        (position - self.vectors() * wraps).as_vec3().as_dvec3()
    }

    /// Whether each periodic vector runs up its own axis.
    pub fn is_box(&self) -> bool {
        let vectors = self.vectors();
        vectors == DMat3::from_diagonal(vectors.diagonal().abs())
    }

    /// For a [box](Self::is_box), the image in it of a position that may lie any distance away, rounded once.
    pub fn wrapped_into_box(&self, position: [f32; 3]) -> [f32; 3] {
        let (sides, origin) = (self.vectors().diagonal(), widen(self.origin));
        let inside = origin + (widen(position) - origin).rem_euclid(sides);
        DVec3::select(sides.cmpgt(DVec3::ZERO), inside, widen(position)).as_vec3().into()
    }
}

/// The basis that is dual to the periodic vectors, in the space that they span.
fn reciprocal_vectors(mut vectors: [DVec3; 3], periodic: [bool; 3]) -> [DVec3; 3] {
    let across =
        |vectors: &[DVec3; 3], index: usize| vectors[(index + 1) % 3].cross(vectors[(index + 2) % 3]);
    let is_single = periodic.iter().filter(|&&periodic| periodic).count() == 1;
    if let Some(open) = periodic.iter().position(|&periodic| !periodic) {
        vectors[open] = across(&vectors, open);
    }
    [0, 1, 2].map(|index| {
        let normal = if is_single { vectors[index] } else { across(&vectors, index) };
        if periodic[index] { normal / normal.dot(vectors[index]) } else { DVec3::ZERO }
    })
}

/// `value` / 2^`exponent`, cut towards zero and modulo 2^32.
#[inline]
fn whole_steps(value: f32, exponent: i32) -> i32 {
    let (bits, biased) = (value.to_bits(), (value.to_bits() >> 23 & 0xff) as i32);
    let mantissa = bits & 0x7f_ffff | u32::from(biased > 0) << 23;
    let shift = biased.max(1) - 150 - exponent;
    let size = mantissa.unbounded_shl(shift.max(0) as u32).unbounded_shr((-shift).max(0) as u32) as i32;
    if value.is_sign_negative() { size.wrapping_neg() } else { size }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapped_positions_stay_near_the_cell_and_those_inside_do_not_move() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let scale = 2f32.powi(random.i32(-40..40));
            let mut point = || [0; 3].map(|_| (random.f32() - 0.5) * scale);
            let (origin, ends) = (point(), [point(), point(), point()]);
            let periodic = [0; 3].map(|_| random.u8(..4) > 0);
            let cell = Cell::new(origin, ends, [0.0; 3], periodic).unwrap();
            let duals = reciprocal_vectors([0, 1, 2].map(|index| cell.vectors().col(index)), periodic);
            let [lower, upper] = cell.valid_positions().map(widen);
            for share in [1e-5, 1e-4, 1e-2, 1.0] {
                let place = DVec3::from([0; 3].map(|_| (random.f64() - 0.5) * share));
                let position = (widen(origin) + (upper - lower) * place).as_vec3().into();
                let fractional = DVec3::from(duals.map(|dual| dual.dot(widen(position) - widen(origin))));
                let wraps = cell.wraps(position).as_dvec3();
                assert!((fractional - wraps - 0.5).abs().max_element() < 0.5 + 1.0 / 1024.0);
                assert!(
                    (fractional - 0.5).abs().max_element() > 0.5 + UNWRAPPED_OVERHANG || wraps == DVec3::ZERO
                );
            }
        }
    }
}

//! Sphere against sphere.

use glam::Vec3;

use super::period::Period;
use super::real::{Real, Vector, Verdict};
use crate::ContactGeometry;

/// The centre, then the radius.
pub(crate) type Sphere = [f32; 4];

/// How far an `f32` [`Separation::excess`] can be from the truth, as a share of reach².
///
/// At a full ULP (2^-23) an operation, in any order, the squared distance is off by 5 ULP, or 7 in a
/// periodic box, and the squared reach by 5. The comparison adds 2; 16 covers all higher-order terms.
pub(crate) const RELATIVE_ALLOWANCE: f32 = 16.0 * f32::EPSILON;

/// Covers squares that underflow or are flushed, each of which is off by at most 2^-126.
pub(crate) const ABSOLUTE_ALLOWANCE: f32 = 1e-30;

/// Radii and margins are scaled by this in boxes, so that no box parts a pair which rounding lets
/// the referee accept or the pair-test count include (3 ULP at worst).
pub(crate) const BOX_GROWTH: f32 = 1.0 + 8.0 * f32::EPSILON;

/// Centres this close on every axis have no direction that all drivers agree on.
pub(crate) const COINCIDENT: f32 = 1e-30;

/// How two spheres lie.
pub(crate) struct Separation<T> {
    /// From the first centre to the second.
    pub offset: Vector<T>,
    /// The distance between centres up to which the pair is a contact.
    pub reach: T,
    /// Distance² less reach²: at most zero for a contact.
    pub excess: T,
}

impl<T: Real> Separation<T> {
    #[inline(always)]
    pub fn new(a: [T; 4], b: [T; 4], margin: T, period: Option<&Period>) -> Self {
        let offset = match period {
            Some(period) => Vector::new(
                period.offset(0, a[0], b[0]),
                period.offset(1, a[1], b[1]),
                period.offset(2, a[2], b[2]),
            ),
            None => Vector::new(b[0] - a[0], b[1] - a[1], b[2] - a[2]),
        };
        let reach = a[3] + b[3] + margin;
        Self { offset, reach, excess: offset.squared() - reach * reach }
    }

    #[inline(always)]
    pub fn verdict(&self) -> Verdict<T> {
        let Self { reach, excess, .. } = *self;
        let allowance =
            reach * reach * reach.constant(RELATIVE_ALLOWANCE) + reach.constant(ABSOLUTE_ALLOWANCE);
        Verdict { possible: excess.at_most(allowance), certain: excess.below(-allowance) }
    }
}

/// The gap and normal of a pair that is known to be a contact.
#[inline]
pub(crate) fn contact(a: Sphere, b: Sphere, margin: f32, period: Option<&Period>) -> ContactGeometry {
    let Vector { x, y, z } = Separation::new(a, b, margin, period).offset;
    let offset = Vec3::new(x, y, z);
    let scale = offset.abs().max_element();
    let (distance, normal) = if scale < COINCIDENT {
        (0.0, Vec3::X)
    } else {
        // Scaled first, so that the squares cannot underflow.
        let direction = offset / scale;
        let length = direction.length();
        (length * scale, direction / length)
    };
    // Rounding must not put a contact's gap beyond the margin.
    ContactGeometry { normal: normal.into(), gap: (distance - (a[3] + b[3])).min(margin), along: [0.0; 2] }
}

//! Sphere against sphere.

use std::ops::{Add, Mul, Sub};

use glam::Vec3;

use crate::ContactGeometry;

/// The centre, then the radius.
pub(crate) type Sphere = [f32; 4];

/// How far an `f32` [`Separation::excess`] can be from the truth, as a share of reach².
///
/// At a full ULP (2^-23) an operation, in any order, the squared distance is off by 5 ULP and the
/// squared reach by 5. The comparison adds 2; 16 covers these and all higher-order terms.
pub(crate) const RELATIVE_ALLOWANCE: f32 = 16.0 * f32::EPSILON;

/// Covers squares that underflow or are flushed, each of which is off by at most 2^-126.
pub(crate) const ABSOLUTE_ALLOWANCE: f32 = 1e-30;

/// Radii and margins are scaled by this in boxes, so that no box parts a pair which rounding lets
/// the referee accept or the pair-test count include (3 ULP at worst).
pub(crate) const BOX_GROWTH: f32 = 1.0 + 8.0 * f32::EPSILON;

/// Centres this close on every axis have no direction that all drivers agree on.
pub(crate) const COINCIDENT: f32 = 1e-30;

/// How two spheres lie, in `f32`, in SIMD lanes or in the referee's `f64`.
pub(crate) struct Separation<T> {
    /// From the first centre to the second.
    pub offset: [T; 3],
    /// The distance between centres up to which the pair is a contact.
    pub reach: T,
    /// Distance² less reach²: at most zero for a contact.
    pub excess: T,
}

#[inline(always)]
pub(crate) fn separation<T>(a: [T; 4], b: [T; 4], margin: T) -> Separation<T>
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T>,
{
    let [x, y, z] = [b[0] - a[0], b[1] - a[1], b[2] - a[2]];
    let reach = a[3] + b[3] + margin;
    Separation { offset: [x, y, z], reach, excess: x * x + y * y + z * z - reach * reach }
}

/// The gap and normal of a pair that is known to be a contact.
#[inline]
pub(crate) fn contact(a: Sphere, b: Sphere, margin: f32) -> ContactGeometry {
    let offset = Vec3::from(separation(a, b, margin).offset);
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
    ContactGeometry::between_vertices((distance - (a[3] + b[3])).min(margin), normal.into())
}

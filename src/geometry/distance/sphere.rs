//! Sphere against sphere.

use crate::geometry::real::{Real, Vector, Verdict};

/// The centre, then the radius.
pub(crate) type Sphere = [f32; 4];

/// How far an `f32` [`Separation::excess`] can be from the truth, as a share of reach².
///
/// At a full ULP (2^-23) an operation, in any order, the squared distance is off by 5 ULP, and the squared
/// reach by 5. The comparison adds 2; 16 covers all higher-order terms.
pub(crate) const RELATIVE_ERROR_BOUND: f32 = 16.0 * f32::EPSILON;

/// What wrapping and translating a sphere adds to the error of an offset to it, as a share of that offset: 3 ULP.
pub(crate) const IMAGE_ERROR_BOUND: f32 = 4.0 * f32::EPSILON;

/// Covers squares that underflow or are flushed, each of which is off by at most 2^-126.
pub(crate) const ABSOLUTE_ERROR_BOUND: f32 = 1e-30;

/// Radii and margins are scaled by this in AABBs, so that no AABB separates a pair which rounding lets the
/// exact test accept or the pair-test count include (3 ULP at worst).
pub(crate) const AABB_GROWTH: f32 = 1.0 + 8.0 * f32::EPSILON;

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
    #[cfg_attr(optimized, inline(always))]
    pub fn new(a: [T; 4], b: [T; 4], margin: T) -> Self {
        let offset = Vector::new(b[0] - a[0], b[1] - a[1], b[2] - a[2]);
        let reach = a[3] + b[3] + margin;
        Self { offset, reach, excess: offset.squared() - reach * reach }
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn verdict(&self) -> Verdict<T> {
        self.verdict_within(self.error_bound())
    }

    /// For an offset to a periodic image, which is off by `error` and [a share of itself](IMAGE_ERROR_BOUND).
    #[cfg_attr(optimized, inline(always))]
    pub fn inexact_verdict(&self, error: T) -> Verdict<T> {
        let error = error + self.reach * error.constant(IMAGE_ERROR_BOUND);
        self.verdict_within(self.error_bound() + (self.reach + self.reach + error) * error)
    }

    #[cfg_attr(optimized, inline(always))]
    fn error_bound(&self) -> T {
        let reach = self.reach;
        reach * reach * reach.constant(RELATIVE_ERROR_BOUND) + reach.constant(ABSOLUTE_ERROR_BOUND)
    }

    #[cfg_attr(optimized, inline(always))]
    fn verdict_within(&self, error_bound: T) -> Verdict<T> {
        Verdict { possible: self.excess.le(error_bound), certain: self.excess.lt(-error_bound) }
    }
}

/// The normal and the gap of a pair that is known to be a contact. `offset` runs from the first centre to the second.
#[cfg_attr(optimized, inline(always))]
pub(crate) fn contact<T: Real>(offset: Vector<T>, radii: T, margin: T) -> [T; 4] {
    let (zero, one, scale) = (radii.constant(0.0), radii.constant(1.0), offset.extent());
    let is_coincident = scale.lt(radii.constant(COINCIDENT));
    // Scaled first, so that the squares cannot underflow.
    let scaled = Vector::new(offset.x / scale, offset.y / scale, offset.z / scale);
    let direction = Vector::select(is_coincident, Vector::new(one, zero, zero), scaled);
    let length = direction.squared().sqrt();
    let distance = T::select(is_coincident, zero, length * scale);
    // Rounding must not put a contact's gap beyond the margin.
    [direction.x / length, direction.y / length, direction.z / length, (distance - radii).min(margin)]
}

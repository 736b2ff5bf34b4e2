//! Takes a vertex into a search frame, with a radius that keeps every contact a candidate.
//!
//! A shared motion takes a point `x` to `M(t) x` and a translation, where `M(t) = I + tG`. With `r` for the residual, two points
//! are `M(t) ((p + t M⁻¹ r) - (q + t M⁻¹ s))` apart. So in the frame a vertex goes from `p` to `p + r`, strays from that line by
//! at most `|M⁻¹ - I| |r|`, and distances are at most `|M⁻¹|` times what they are. For a turn by `θ`, those norms are
//! `2 tan(θ/2)` and `1 / cos(θ/2)`.

use glam::{DMat3, DVec3};

use super::span::path;
use crate::geometry::distance::sphere::Sphere;
use crate::geometry::real::rounded_up;
use crate::geometry::shared_motion::SharedMotion;
use crate::job::Job;
use crate::job::pair_cache::allowance::GRAZE;

/// The transform's own rounding, as a share of its terms.
const F64_ERROR_BOUND: f64 = 64.0 * f64::EPSILON;

/// A rotation about a point.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Turn {
    pub rotation: DMat3,
    pub centre: DVec3,
}

impl Turn {
    pub const NONE: Self = Self { rotation: DMat3::IDENTITY, centre: DVec3::ZERO };
}

#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub turn: Turn,
    motion: SharedMotion,
    /// The two norms.
    stray: f64,
    stretch: f64,
    /// For a fixed body beside others in several frames: the AABB of how it moves in those, turned.
    spread: [DVec3; 2],
}

impl Frame {
    /// The motion turns by less than a half turn.
    pub fn new(turn: Turn, motion: SharedMotion, spread: [DVec3; 2]) -> Self {
        let sine = half_turn_sine(&motion);
        let stretch = (1.0 - sine * sine).sqrt().recip();
        Self { turn, motion, stray: 2.0 * sine * stretch, stretch, spread }
    }

    pub fn is_turned(&self) -> bool {
        self.turn != Turn::NONE
    }

    /// Two points whose AABB, with the first one's radius, holds all that a vertex sweeps. Only a sweep needs its span's `longest_edge`.
    #[inline]
    pub fn place(&self, job: &Job, vertex: usize, longest_edge: f64) -> [Sphere; 2] {
        let (path @ [from, to], Turn { rotation, centre }) = (path(job, vertex), self.turn);
        let (residual, start) = (self.motion.residual(path), rotation * (from - centre) + centre);
        let end = start + rotation * residual;
        let [lo, hi] = [start.min(end) + self.spread[0], start.max(end) + self.spread[1]];

        let (own, half_margin) = (residual.abs().element_sum(), f64::from(job.margin) / 2.0);
        let reach = (f64::from(job.input.vertices[vertex][3]) + half_margin) * self.stretch;
        // This vertex's share of the size of any pair that it is in, by which CCD takes a near miss for a hit.
        let size = longest_edge + reach + 5.0 * (own + (self.spread[1] - self.spread[0]).element_sum());
        let graze = if job.sweep().is_some() { f64::from(GRAZE) * size * self.stretch } else { 0.0 };
        let terms = from.abs() + to.abs() + centre.abs() + self.motion.centre.abs().as_dvec3();
        let rounding = f64::from(f32::EPSILON) * ((-lo).max(hi).max_element() + reach)
            + F64_ERROR_BOUND * (terms.element_sum() + own);
        let radius = rounded_up(reach - half_margin + self.stray * own + graze + rounding);
        [lo, hi].map(|corner| corner.as_vec3().extend(radius).into())
    }
}

/// The sine of half the angle that a rigid motion turns by.
pub(super) fn half_turn_sine(motion: &SharedMotion) -> f64 {
    (motion.gradient.to_cols_array().iter().map(|entry| entry * entry).sum::<f64>() / 8.0).sqrt()
}

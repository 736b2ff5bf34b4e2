//! A job's CCD settings, and the mode in which each pair is swept. docs/sweeps.md describes the method.

use super::input::Input;
use super::periodic::Placement;
use crate::geometry::ccd::advancement::{PairMotion, RESTING_SEPARATION};
use crate::geometry::distance::features::Pair;
use crate::types::{ContactKey, Impact, ImpactStatus};

/// With this, an invocation's loops stay far below what a driver may cut short.
pub(crate) const MAX_SWEEP_STEPS: u32 = 1024;

pub(crate) const MAX_RESTING_FRACTION: f32 = 0.9;

/// How a pair is followed. Of the two that its bodies ask for, the lower holds.
pub(crate) const AS_SWEPT: u32 = 0;
pub(crate) const AS_SPECULATIVE: u32 = 1;
pub(crate) const AS_DISCRETE: u32 = 2;
/// A body's code has what it asks of moving bodies in two bits, what of fixed ones in the next two, and these.
pub(crate) const IS_FIXED: u32 = 1 << 4;
/// The body rotates, so the substeps of rotational CCD sweep its pairs.
pub(crate) const IS_ROTATING: u32 = 1 << 5;

#[cfg_attr(optimized, inline(always))]
pub(crate) fn pair_mode(a: u32, b: u32) -> u32 {
    let asks = |own: u32, other: u32| (if other & IS_FIXED == 0 { own } else { own >> 2 }) & 3;
    if (a | b) & IS_ROTATING == 0 { asks(a, b).min(asks(b, a)) } else { AS_DISCRETE }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Impacts,
    /// Pairs that are clear until after the earliest hit so far are dropped.
    SafeStep,
    /// Geometry is that of the start. With ghosts, a pair gets one step and no impact.
    Speculation {
        ghosts: bool,
    },
    /// Only on a GPU: the pairs that some fractions of their vertices' motion might bring together. They have no impacts.
    Limit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sweep {
    pub purpose: Purpose,
    /// From 1 to [`MAX_SWEEP_STEPS`].
    pub steps: u32,
    pub resting_fraction: f32,
    /// If not, every pair is swept.
    pub has_modes: bool,
    /// If not, a kernel must itself take the safe side where `f32` cannot decide.
    pub has_fallback: bool,
}

impl Sweep {
    pub fn has_impacts(self) -> bool {
        !matches!(self.purpose, Purpose::Speculation { ghosts: true } | Purpose::Limit)
    }

    /// Whether a pair must come within the margin, or graze it, to be reported. A speculative one need not.
    pub fn needs_contact(self) -> bool {
        self.describes_impacts() && !self.has_modes
    }

    /// Whether a pair's geometry is that at its time of impact.
    pub fn describes_impacts(self) -> bool {
        matches!(self.purpose, Purpose::Impacts | Purpose::SafeStep)
    }
}

/// What rounding must not put the gap of a pair with this impact beyond.
pub(crate) fn gap_limit(impact: &Impact, margin: f32) -> f32 {
    if impact.status() == ImpactStatus::Touching { margin } else { f32::MAX }
}

/// The input must have its ends.
impl Input {
    /// For a pair with these [corners](super::Tables::corners).
    #[cfg_attr(optimized, inline(always))]
    pub fn pair_mode(&self, [a, _, b, ..]: [u32; 5]) -> u32 {
        pair_mode(self.ends[a as usize][3] as u32, self.ends[b as usize][3] as u32)
    }

    /// A pair's start and end in `f64`. In place of radii the end has what [`PairMotion::new`] takes there.
    #[inline]
    pub fn path(&self, placement: &Placement) -> [Pair<f64>; 2] {
        let [from, mut to] = [&self.vertices, &self.ends].map(|vertices| self.pair(vertices, placement));
        if placement.translation.is_some() {
            // The pair has left its coordinates, whose rounding sets how far apart it must be kept.
            let key = placement.key;
            let [a, _, b, ..] =
                self.tables.corners(key.kind(), key.a(), key.b()).map(|vertex| vertex as usize);
            let points = [self.vertices[a], self.ends[a], self.vertices[b], self.ends[b]];
            let largest =
                points.iter().flat_map(|point| &point[..3]).fold(0.0, |largest, at| at.abs().max(largest));
            to.radii = (-largest * RESTING_SEPARATION).into();
        }
        [from, to]
    }

    /// A pair's motion in `f64`, and its mode.
    pub fn motion(&self, key: ContactKey, margin: f32) -> (PairMotion<f64>, u32) {
        let placement = self.placement(key);
        let (key, [from, to]) = (placement.key, self.path(&placement));
        let mode = self.pair_mode(self.tables.corners(key.kind(), key.a(), key.b()));
        let to =
            if mode == AS_DISCRETE { Pair { corners: from.corners, radii: to.radii.min(0.0) } } else { to };
        (PairMotion::new(&from, &to, margin.into()), mode)
    }
}

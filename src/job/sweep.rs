//! What a job does about the bodies' motion. docs/sweeps.md describes the method.

use super::{Bounding, Job};
use crate::geometry::features::Pair;
use crate::geometry::referee;
use crate::geometry::sweep::Path;
use crate::{ContactKey, Impact, ImpactStatus};

/// With this, an invocation's loops stay far below what a driver may cut short.
pub(crate) const MAX_SWEEP_STEPS: u32 = 1024;

/// How a pair is followed. Of the two that its bodies ask for, the lower holds.
pub(crate) const AS_SWEPT: u32 = 0;
pub(crate) const AS_SPECULATIVE: u32 = 1;
pub(crate) const AS_DISCRETE: u32 = 2;
/// A body's code has what it asks of moving bodies in two bits, what of fixed ones in the next two, and these.
pub(crate) const IS_FIXED: u32 = 1 << 4;
/// Its pairs are followed along their arcs by other jobs.
pub(crate) const IS_TURNING: u32 = 1 << 5;

#[inline(always)]
pub(crate) fn pair_mode(a: u32, b: u32) -> u32 {
    let asks = |own: u32, other: u32| (if other & IS_FIXED == 0 { own } else { own >> 2 }) & 3;
    if (a | b) & IS_TURNING == 0 { asks(a, b).min(asks(b, a)) } else { AS_DISCRETE }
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
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sweep {
    pub purpose: Purpose,
    /// From 1 to [`MAX_SWEEP_STEPS`].
    pub steps: u32,
    pub resting_fraction: f32,
    /// If not, every pair is swept.
    pub has_modes: bool,
}

impl Job {
    /// The input must have its ends.
    pub fn use_sweep(&mut self, sweep: Sweep) {
        self.bound(Bounding::Swept);
        self.sweep = Some(sweep);
    }

    pub fn has_impacts(&self) -> bool {
        self.sweep.is_some_and(|sweep| sweep.purpose != Purpose::Speculation { ghosts: true })
    }

    /// Whether a pair's geometry is that at its time of impact.
    pub fn describes_impacts(&self) -> bool {
        self.sweep.is_some_and(|sweep| matches!(sweep.purpose, Purpose::Impacts | Purpose::SafeStep))
    }

    /// What rounding must not put a gap beyond, for a pair that may have an `impact`.
    pub fn gap_limit(&self, impact: Option<&Impact>) -> f32 {
        let is_contact =
            impact.map_or(self.sweep.is_none(), |impact| impact.status() == ImpactStatus::Touching);
        if is_contact { self.margin } else { f32::MAX }
    }

    /// For a pair with these [corners](super::Tables::corners).
    #[inline(always)]
    pub fn mode(&self, [a, _, b, ..]: [u32; 5]) -> u32 {
        pair_mode(self.input.ends[a as usize][3] as u32, self.input.ends[b as usize][3] as u32)
    }

    /// A pair's motion in `f64`, and its mode.
    pub fn path(&self, key: ContactKey) -> (Path<f64>, u32) {
        let corners = self.input.tables.corners(key.kind(), key.a(), key.b());
        let [from, to] = [&self.input.vertices, &self.input.ends]
            .map(|vertices| referee::widened(corners.map(|vertex| vertices[vertex as usize])));
        let mode = self.mode(corners);
        let to = if mode == AS_DISCRETE { Pair { radii: 0.0, ..from } } else { to };
        (Path::new(&from, &to, self.margin.into()), mode)
    }
}

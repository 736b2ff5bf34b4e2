//! What a job does about the bodies' motion. docs/sweeps.md describes the method.

use super::{Bounding, Job};
use crate::geometry::referee;
use crate::geometry::sweep::Path;
use crate::{ContactKey, Impact, ImpactStatus};

/// With this, an invocation's loops stay far below what a driver may cut short.
pub(crate) const MAX_SWEEP_STEPS: u32 = 1024;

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

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sweep {
    pub purpose: Purpose,
    /// From 1 to [`MAX_SWEEP_STEPS`].
    pub steps: u32,
    pub resting_fraction: f32,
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

    /// A pair's motion in `f64`.
    pub fn path(&self, key: ContactKey) -> Path<f64> {
        let corners = self.input.tables.corners(key.kind(), key.a(), key.b());
        let [from, to] = [&self.input.vertices, &self.input.ends]
            .map(|vertices| referee::widened(corners.map(|vertex| vertices[vertex as usize])));
        Path::new(&from, &to, self.margin.into())
    }
}

//! What to ask of a scene in motion.

use crate::job::ccd::{MAX_SWEEP_STEPS, Purpose, Sweep};
use crate::query::contacts::ContactQuery;

/// Options for [`Scene::sweep`](crate::Scene::sweep) and [`Scene::safe_step`](crate::Scene::safe_step).
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[doc(alias("ccd", "toi"))]
pub struct SweepQuery {
    pub(crate) contacts: ContactQuery,
    pub(crate) sweep: Sweep,
    pub(crate) max_turn: f32,
}

impl SweepQuery {
    /// Asks for every pair that touches on the way, in order and with its geometry at that time.
    pub fn new() -> Self {
        Self {
            contacts: ContactQuery::new(),
            sweep: Sweep {
                purpose: Purpose::Impacts,
                steps: 128,
                resting_fraction: 0.1,
                has_modes: false,
                has_fallback: true,
            },
            max_turn: 0.1,
        }
    }

    /// The gap at which a pair counts as colliding, which may not be negative. Default 0.
    pub fn margin(self, margin: f32) -> Self {
        Self { contacts: self.contacts.margin(margin), ..self }
    }

    /// A pair that starts within the margin limits the safe step only when the distance between its
    /// cores falls to this fraction of what it was. From 0 to 0.9; default 0.1.
    pub fn resting_fraction(self, resting_fraction: f32) -> Self {
        Self { sweep: Sweep { resting_fraction, ..self.sweep }, ..self }
    }

    /// How many steps a pair gets in `f32` before the host takes it over in `f64`. It is cut to the
    /// range from 1 to 1,024; default 128.
    pub fn max_steps(self, steps: u32) -> Self {
        Self { sweep: Sweep { steps: steps.clamp(1, MAX_SWEEP_STEPS), ..self.sweep }, ..self }
    }

    /// The most radians that a body [rotates](crate::Scene::set_rigid_motion) in one linear substep.
    /// A point at `r` from the axis is thickened by up to `r` × this² / 8. Default 0.1.
    pub fn max_turn(self, max_turn: f32) -> Self {
        Self { max_turn, ..self }
    }

    /// As [`ContactQuery::geometry`].
    pub fn geometry(self, geometry: bool) -> Self {
        Self { contacts: self.contacts.geometry(geometry), ..self }
    }

    /// As [`ContactQuery::ordered`].
    pub fn ordered(self, ordered: bool) -> Self {
        Self { contacts: self.contacts.ordered(ordered), ..self }
    }

    /// As [`ContactQuery::shifts`]. A sweep in a periodic box has them either way.
    pub fn shifts(self, shifts: bool) -> Self {
        Self { contacts: self.contacts.shifts(shifts), ..self }
    }

    /// As [`ContactQuery::max_contacts`]. Pairs count before the host drops those that it finds clear.
    pub fn max_contacts(self, limit: u64) -> Self {
        Self { contacts: self.contacts.max_contacts(limit), ..self }
    }

    pub(crate) fn for_purpose(&self, purpose: Purpose) -> Self {
        Self { sweep: Sweep { purpose, ..self.sweep }, ..self.clone() }
    }
}

impl Default for SweepQuery {
    fn default() -> Self {
        Self::new()
    }
}

/// Options for [`Scene::speculative_contacts`](crate::Scene::speculative_contacts).
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct SpeculativeQuery {
    sweep: SweepQuery,
    drop_ghosts: bool,
}

impl SpeculativeQuery {
    /// Asks for every pair that its motion could close, in order and with its present geometry.
    pub fn new() -> Self {
        Self::default()
    }

    /// The gap at which a pair counts as closed, which may not be negative. Default 0.
    pub fn margin(self, margin: f32) -> Self {
        Self { sweep: self.sweep.margin(margin), ..self }
    }

    /// As [`SweepQuery::max_turn`].
    pub fn max_turn(self, max_turn: f32) -> Self {
        Self { sweep: self.sweep.max_turn(max_turn), ..self }
    }

    /// Whether to leave out the pairs that a sweep shows to pass by. Default `false`.
    pub fn drop_ghosts(self, drop_ghosts: bool) -> Self {
        Self { drop_ghosts, ..self }
    }

    /// As [`ContactQuery::geometry`].
    pub fn geometry(self, geometry: bool) -> Self {
        Self { sweep: self.sweep.geometry(geometry), ..self }
    }

    /// As [`ContactQuery::ordered`].
    pub fn ordered(self, ordered: bool) -> Self {
        Self { sweep: self.sweep.ordered(ordered), ..self }
    }

    /// As [`SweepQuery::shifts`].
    pub fn shifts(self, shifts: bool) -> Self {
        Self { sweep: self.sweep.shifts(shifts), ..self }
    }

    /// As [`SweepQuery::max_contacts`].
    pub fn max_contacts(self, limit: u64) -> Self {
        Self { sweep: self.sweep.max_contacts(limit), ..self }
    }

    pub(crate) fn as_sweep(&self) -> SweepQuery {
        let query = self.sweep.for_purpose(Purpose::Speculation { ghosts: !self.drop_ghosts });
        if self.drop_ghosts { query } else { query.max_steps(1) }
    }
}

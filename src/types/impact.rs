//! When a moving pair meets.

use std::fmt;

use bytemuck::{Pod, Zeroable};

const STATUS_BITS: u32 = 3;
/// The cores start at distance zero.
pub(crate) const STUCK: u32 = 4;
/// The steps ran out while a resting pair was followed.
pub(crate) const CUT_SHORT: u32 = 8;
/// It awaits the `f64` fallback. No impact that is read back keeps this flag.
pub(crate) const UNSETTLED: u32 = 16;

/// What a sweep knows of a pair that it reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImpactStatus {
    /// Its gap reaches the margin at its time, within the sweep's tolerance.
    Hit = 0,
    /// It is a contact already at the start.
    Touching = 1,
    /// It is clear up to its time, where the steps ran out or stalled.
    Unresolved = 2,
    /// It is followed as [`Detection::Speculative`](crate::Detection::Speculative) has it, and may close its gap
    /// from its time on. Its geometry is that of the start.
    Speculative = 3,
}

impl ImpactStatus {
    pub(crate) const ALL: [Self; 4] = [Self::Hit, Self::Touching, Self::Unresolved, Self::Speculative];

    /// The name that files use, such as `hit`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hit => "hit",
            Self::Touching => "touching",
            Self::Unresolved => "unresolved",
            Self::Speculative => "speculative",
        }
    }
}

impl fmt::Display for ImpactStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// What a sweep adds to a contact, in 12 bytes: the time and the safe step as `f32`, then a `u32` with
/// the status in its two low bits and, in the next two, whether the pair is stuck and whether a resting one was cut short.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[doc(alias("toi", "time_of_impact", "ccd"))]
pub struct Impact {
    pub(crate) time: f32,
    pub(crate) safe_step: f32,
    pub(crate) state: u32,
}

impl Impact {
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn new(status: ImpactStatus, time: f32, safe_step: f32, flags: u32) -> Self {
        Self { time, safe_step, state: status as u32 | flags }
    }

    /// The time that the pair's geometry is for.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn described_at(&self) -> f32 {
        if self.status() == ImpactStatus::Speculative { 0.0 } else { self.time }
    }

    /// The time of impact, from 0 at the start to 1 at the end. It is never later than the true one.
    pub fn time(&self) -> f32 {
        self.time
    }

    /// Whether the pair hits, touches from the start, may hit, or could not be resolved.
    pub fn status(&self) -> ImpactStatus {
        ImpactStatus::ALL[(self.state & STATUS_BITS) as usize]
    }

    /// The fraction of the motion that this pair allows: its time of impact or, if it starts within the
    /// margin, the time at which its distance falls to the query's
    /// [`resting_fraction`](crate::SweepQuery::resting_fraction). It is 1 if that never happens.
    pub fn safe_step(&self) -> f32 {
        self.safe_step
    }

    /// Whether the cores start at distance zero. The pair then has no side to keep to, and limits no step.
    pub fn is_stuck(&self) -> bool {
        self.state & STUCK != 0
    }

    /// Whether the [`safe_step`](Self::safe_step) is only as far as the pair could be followed. That is so
    /// for an unresolved pair, and for a resting one whose steps ran out.
    pub fn is_cut_short(&self) -> bool {
        self.state & CUT_SHORT != 0 || self.status() == ImpactStatus::Unresolved
    }
}

impl fmt::Debug for Impact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Impact")
            .field("time", &self.time)
            .field("status", &self.status())
            .field("safe_step", &self.safe_step)
            .field("is_stuck", &self.is_stuck())
            .field("is_cut_short", &self.is_cut_short())
            .finish()
    }
}

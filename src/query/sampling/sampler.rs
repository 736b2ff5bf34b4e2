//! The sampler that a caller keeps from frame to frame.

use std::time::{Duration, Instant};

use super::Earlier;
use super::time_budget::{FIRST_BUDGET, Frame, TimeBudget};
use crate::job::sampling::pairs::Parts;
use crate::types::{Error, Estimate, Random, Result, Stats};

/// What a [`Sampler`] draws.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SamplingMethod {
    /// Compact blocks of features, each searched as an exact query would. A pair test costs about what it does there, and
    /// each contact has a [weight](crate::Contact::sample_weight).
    #[default]
    Blocks,
    /// Single pairs, from which it steps to nearer ones. A pair test costs about ten times as much. It supports neither
    /// periodic boxes nor solid boxes, and a frame that is not exact spends at most 4,194,304 tests.
    Pairs,
}

/// A budget of pair tests, and what earlier frames found. Pass it to [`Scene::sample`](crate::Scene::sample).
///
/// The same seed, budget and frames give the same contacts on every device.
#[derive(Clone, Debug)]
#[must_use]
pub struct Sampler {
    budget: u64,
    time: Option<TimeBudget>,
    seed: u64,
    frame: u64,
    method: SamplingMethod,
    parts: Parts,
    pub(super) earlier: Earlier,
}

impl Sampler {
    /// Spends at most `budget` pair tests a frame.
    pub fn new(budget: u64) -> Self {
        let parts = Parts { hierarchy: true, bias: true, descent: true, active_pairs: true };
        let (method, earlier) = Default::default();
        Self { budget, time: None, seed: 0, frame: 0, method, parts, earlier }
    }

    /// Adapts the budget after each frame, from 65,536 at first, so that later frames take at most about `time` from the
    /// call to the result. This alone is not reproducible. No budget makes a frame faster than updating its BVHs.
    pub fn timed(time: Duration) -> Self {
        Self { time: Some(TimeBudget::new(time)), ..Self::new(FIRST_BUDGET) }
    }

    /// Makes other random choices. Default 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Default [`SamplingMethod::Blocks`].
    pub fn method(self, method: SamplingMethod) -> Self {
        Self { method, ..self }
    }

    /// Selects [`SamplingMethod::Pairs`], and whether it draws only within leaves that overlap, rather than over the whole
    /// scene. Like the next three, this part of that method is on unless it is switched off.
    pub fn hierarchy(self, hierarchy: bool) -> Self {
        self.with_parts(|parts| Parts { hierarchy, ..parts })
    }

    /// Selects [`SamplingMethod::Pairs`], and whether it weights a pair of leaves by how many of their primitives lie in the
    /// overlap, and favours leaves with recent hits.
    pub fn bias(self, bias: bool) -> Self {
        self.with_parts(|parts| Parts { bias, ..parts })
    }

    /// Selects [`SamplingMethod::Pairs`], and whether it steps from a pair to nearer neighbours, and from a hit over its patch.
    pub fn descent(self, descent: bool) -> Self {
        self.with_parts(|parts| Parts { descent, ..parts })
    }

    /// Selects [`SamplingMethod::Pairs`], and whether it tests the last frame's near pairs again.
    pub fn active_pairs(self, active_pairs: bool) -> Self {
        self.with_parts(|parts| Parts { active_pairs, ..parts })
    }

    /// The next frame's budget.
    pub fn budget(&self) -> u64 {
        self.budget
    }

    /// Changes the budget, and keeps what was found.
    pub fn set_budget(&mut self, budget: u64) {
        self.budget = budget;
    }

    /// Its budget and seed, for frames that stay on a GPU.
    pub(crate) fn for_device(&self) -> Result<(u64, [u32; 2])> {
        if self.time.is_some() || self.method == SamplingMethod::Pairs {
            return Err(Error::Unsupported {
                what: "sampling by time or pair by pair, with the results left on the GPU,",
            });
        }
        Ok((self.budget, self.frame_seed()))
    }

    fn with_parts(self, change: impl FnOnce(Parts) -> Parts) -> Self {
        Self { method: SamplingMethod::Pairs, parts: change(self.parts), ..self }
    }

    /// `None` if it samples blocks.
    pub(super) fn pair_parts(&self) -> Option<Parts> {
        (self.method == SamplingMethod::Pairs).then_some(self.parts)
    }

    pub(super) fn frame(&self) -> u64 {
        self.frame
    }

    pub(super) fn frame_seed(&self) -> [u32; 2] {
        let bits = Random::new(self.seed, self.frame).bits();
        [bits as u32, (bits >> 32) as u32]
    }

    /// For a frame that has to build its BVHs.
    pub(super) fn budget_with_build(&self) -> u64 {
        self.time.as_ref().map_or(self.budget, |time| time.with_build().min(self.budget))
    }

    /// Of a frame that began at `start`.
    pub(super) fn finish_frame(
        &mut self,
        earlier: Earlier,
        estimate: Estimate,
        stats: &Stats,
        start: Instant,
    ) {
        if let Some(time) = &mut self.time {
            self.budget = time.after(&Frame {
                budget: self.budget,
                pair_tests: stats.pair_tests,
                is_exact: estimate.is_exact,
                built_bvhs: stats.features_rebuilt > 0,
                elapsed: start.elapsed(),
                fixed: earlier.history.as_ref().map(|history| history.search_start - start),
            });
        }
        (self.earlier, self.frame) = (earlier, self.frame + 1);
    }
}

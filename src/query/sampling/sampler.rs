//! The sampler that a caller keeps from frame to frame.

use std::time::Duration;

use super::active::Active;
use crate::job::Found;
use crate::job::sampling::{Parts, Sampling};
use crate::types::Random;

/// A budget by time starts here, and never falls below the minimum.
const FIRST_TIMED_BUDGET: u64 = 1 << 16;
const MIN_TIMED_BUDGET: u64 = 1 << 10;

/// A budget of pair tests, and what earlier frames found. Pass it to [`Scene::sample`](crate::Scene::sample).
///
/// The same seed, budget and frames give the same contacts on every device. The four parts of the
/// method are all on by default, and can be switched off to measure their worth.
#[derive(Clone, Debug)]
#[must_use]
pub struct Sampler {
    budget: u64,
    time: Option<Duration>,
    seed: u64,
    frame: u64,
    parts: Parts,
    pub(crate) active: Active,
}

impl Sampler {
    /// Spends at most `budget` pair tests a frame. A frame that is not exact spends at most 4,194,304.
    pub fn new(budget: u64) -> Self {
        let parts = Parts { hierarchy: true, bias: true, descent: true, active_pairs: true };
        Self { budget, time: None, seed: 0, frame: 0, parts, active: Active::default() }
    }

    /// Adapts the budget after each frame, from 65,536 at first, so that frames take about `time` from the
    /// call to the result. This alone is not reproducible. No budget makes a frame faster than building its BVHs.
    pub fn timed(time: Duration) -> Self {
        Self { time: Some(time), ..Self::new(FIRST_TIMED_BUDGET) }
    }

    /// Picks other random pairs. Default 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Whether to draw only within leaves that overlap, rather than over the whole scene.
    pub fn hierarchy(self, hierarchy: bool) -> Self {
        Self { parts: Parts { hierarchy, ..self.parts }, ..self }
    }

    /// Whether to weight a pair of leaves by how many of their primitives lie in the overlap, and to favour
    /// leaves with recent hits.
    pub fn bias(self, bias: bool) -> Self {
        Self { parts: Parts { bias, ..self.parts }, ..self }
    }

    /// Whether to step from a pair to nearer neighbours, and from a hit over its patch.
    pub fn descent(self, descent: bool) -> Self {
        Self { parts: Parts { descent, ..self.parts }, ..self }
    }

    /// Whether to test the last frame's near pairs again.
    pub fn active_pairs(self, active_pairs: bool) -> Self {
        Self { parts: Parts { active_pairs, ..self.parts }, ..self }
    }

    /// The next frame's budget.
    pub fn budget(&self) -> u64 {
        self.budget
    }

    /// Changes the budget, and keeps what was found.
    pub fn set_budget(&mut self, budget: u64) {
        self.budget = budget;
    }

    /// The next frame, without its active pairs.
    pub(crate) fn sampling(&self) -> Sampling {
        let bits = Random::new(self.seed, self.frame).bits();
        Sampling::new(self.budget, [bits as u32, (bits >> 32) as u32], self.parts)
    }

    pub(crate) fn finish_frame(&mut self, active: Active, found: &Found, elapsed: Duration) {
        (self.active, self.frame) = (active, self.frame + 1);
        self.adapt_budget(found.stats.pair_tests, found.estimate.is_none(), elapsed);
    }

    fn adapt_budget(&mut self, pair_tests: u64, is_exact: bool, elapsed: Duration) {
        if let Some(time) = self.time {
            let factor = (time.as_secs_f64() / elapsed.as_secs_f64().max(1e-9)).clamp(0.5, 2.0);
            // A budget that an exact frame left unspent says nothing of the time, so it does not run far ahead.
            let held = if is_exact { self.budget.min(2 * pair_tests) } else { self.budget };
            let (base, min_budget) =
                if factor < 1.0 { (pair_tests, MIN_TIMED_BUDGET) } else { (held, self.budget) };
            self.budget = ((base as f64 * factor) as u64).max(min_budget);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_budget_by_time_settles_where_frames_take_that_time() {
        // A frame of 5 ms and 100 ns a test, in a scene of `exact` tests.
        let settled = |milliseconds, exact: u64| {
            let mut sampler = Sampler::timed(Duration::from_millis(milliseconds));
            for _ in 0..40 {
                let tests = sampler.budget().min(exact);
                sampler.adapt_budget(tests, tests == exact, Duration::from_nanos(5_000_000 + 100 * tests));
            }
            sampler.budget()
        };
        assert!(settled(6, u64::MAX).abs_diff(10_000) < 100);
        assert!(settled(105, u64::MAX).abs_diff(1_000_000) < 1000);
        assert_eq!(settled(1, u64::MAX), MIN_TIMED_BUDGET);
        assert_eq!(settled(105, 100_000), 400_000);
        assert_eq!(settled(105, 0), Sampler::timed(Duration::from_millis(105)).budget());
    }
}

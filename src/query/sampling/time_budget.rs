//! Turns a time for each frame into a budget of pair tests.

use std::time::Duration;

/// A budget by time starts here, and never falls below the minimum.
pub(super) const FIRST_BUDGET: u64 = 1 << 16;
const MIN_BUDGET: u64 = 1 << 10;
/// The share of the time that is planned for. The rest covers the differences between frames.
const PLANNED: f64 = 0.9;
/// The most that a budget grows in one frame, since small frames say little of large ones.
const MAX_GROWTH: f64 = 4.0;

/// What one frame took.
pub(super) struct Frame {
    pub budget: u64,
    pub pair_tests: u64,
    pub is_exact: bool,
    pub built_bvhs: bool,
    pub elapsed: Duration,
    /// The part that no budget changes, if that is known.
    pub fixed: Option<Duration>,
}

#[derive(Clone, Debug)]
pub(super) struct TimeBudget {
    time: f64,
    /// In seconds: the fixed part of the last frame that built its BVHs, and one pair test.
    with_build: f64,
    each_test: f64,
}

impl TimeBudget {
    pub fn new(time: Duration) -> Self {
        Self { time: time.as_secs_f64(), with_build: 0.0, each_test: 0.0 }
    }

    /// The budget for the frame after this one.
    pub fn after(
        &mut self,
        &Frame { budget, pair_tests, is_exact, built_bvhs, elapsed, fixed }: &Frame,
    ) -> u64 {
        let (elapsed, tests) = (elapsed.as_secs_f64().max(1e-9), pair_tests as f64);
        let (affordable, growth) = match fixed.map(|fixed| fixed.as_secs_f64()) {
            Some(fixed) => {
                self.each_test = (elapsed - fixed) / tests.max(1.0);
                if built_bvhs {
                    self.with_build = fixed;
                }
                (self.tests_after(fixed), MAX_GROWTH)
            }
            None => (tests * (self.time / elapsed).max(0.5), 2.0),
        };
        // A budget that an exact frame left unspent says nothing of the time, so it does not run far ahead.
        let base = if is_exact { budget.min(2 * pair_tests) } else { budget };
        if elapsed <= self.time && (is_exact || fixed.is_none()) {
            return budget.max((base as f64 * (self.time / elapsed).min(2.0)) as u64);
        }
        (affordable.min(growth * base as f64) as u64).max(MIN_BUDGET)
    }

    /// The most that a frame can spend if it has to build its BVHs.
    pub fn with_build(&self) -> u64 {
        (self.tests_after(self.with_build) as u64).max(MIN_BUDGET)
    }

    fn tests_after(&self, fixed: f64) -> f64 {
        (PLANNED * self.time - fixed) / self.each_test.max(f64::MIN_POSITIVE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The budgets and milliseconds of frames that take 5 ms and 100 ns a test, in a scene of `exact` tests.
    fn frames(milliseconds: u64, exact: u64, knows_fixed: bool) -> Vec<(u64, f64)> {
        let (mut timer, mut budget) = (TimeBudget::new(Duration::from_millis(milliseconds)), FIRST_BUDGET);
        let frame = |number| {
            let (pair_tests, fixed) = (budget.min(exact), Duration::from_millis(5));
            let elapsed = fixed + Duration::from_nanos(100 * pair_tests);
            let fixed = knows_fixed.then_some(fixed);
            let frame = Frame {
                budget,
                pair_tests,
                is_exact: pair_tests == exact,
                built_bvhs: number == 0,
                elapsed,
                fixed,
            };
            (std::mem::replace(&mut budget, timer.after(&frame)), elapsed.as_secs_f64() * 1e3)
        };
        (0..40).map(frame).collect()
    }

    #[test]
    fn a_time_holds_from_the_second_frame_on_and_most_of_it_is_spent() {
        for time in [6, 8, 20, 105, 5000] {
            let frames = frames(time, u64::MAX, true);
            assert!(frames[1..].iter().all(|&(_, taken)| taken <= time as f64), "{frames:?}");
            assert!(frames[6].1 > 0.85 * time as f64);
        }
    }

    #[test]
    fn where_the_fixed_part_is_unknown_the_budget_settles_at_the_time() {
        assert!(frames(6, u64::MAX, false)[39].0.abs_diff(10_000) < 100);
        assert!(frames(105, u64::MAX, false)[39].0.abs_diff(1_000_000) < 1000);
    }

    #[test]
    fn the_budget_neither_vanishes_nor_runs_ahead_of_exact_frames() {
        for knows_fixed in [false, true] {
            let settled = |milliseconds, exact| frames(milliseconds, exact, knows_fixed)[39].0;
            assert_eq!(
                [settled(1, u64::MAX), settled(105, 100_000), settled(105, 0)],
                [MIN_BUDGET, 400_000, FIRST_BUDGET]
            );
        }
    }
}

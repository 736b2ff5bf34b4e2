//! Forces each block in turn, which bounds how long a lasting contact can be missed.

use std::ops::Range;

/// Forced blocks take about one pair test in this many.
const FORCED_SHARE: f64 = 4.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct RoundRobin {
    /// The frames that a round takes. With 0 nothing is forced, since nothing is known of the cost.
    period: u32,
    /// The frames and the blocks of this round so far.
    elapsed: u32,
    done: u32,
    /// Whether the last round was given up for new blocks.
    was_cut_short: bool,
}

impl RoundRobin {
    /// The turns that are due in this frame.
    pub fn due(&self, blocks: u32) -> Range<u32> {
        self.done..self.turns_by(self.elapsed + 1, blocks).max(self.done)
    }

    fn turns_by(&self, frames: u32, blocks: u32) -> u32 {
        if self.period == 0 {
            return 0;
        }
        (u64::from(blocks) * u64::from(frames.min(self.period))).div_ceil(self.period.into()) as u32
    }

    /// Whose turn each is. Neighbouring turns are far apart, so that each frame's cost about the same.
    pub fn blocks_of(turns: Range<u32>, blocks: u32) -> impl Iterator<Item = u32> {
        let is_coprime = |&step: &u64| {
            let (mut a, mut b) = (step, u64::from(blocks));
            while b > 0 {
                (a, b) = (b, a % b);
            }
            a == 1
        };
        let step = ((0.618 * f64::from(blocks)) as u64..).find(is_coprime).unwrap_or(1);
        turns.map(move |turn| (u64::from(turn) * step % u64::from(blocks)) as u32)
    }

    /// After a frame that took so many `turns`. `share` is the part of the scene that its budget could search.
    pub fn advanced(self, turns: u32, blocks: u32, share: f64) -> Self {
        let mut next = Self { elapsed: self.elapsed + 1, done: self.done + turns, ..self };
        if next.done == blocks {
            next = Self { period: self.period, ..Self::default() };
        }
        // The period was promised, so it changes only when it must.
        let needed = (FORCED_SHARE / share).ceil().min(f64::from(1 << 30));
        if !(0.5..=1.3).contains(&(needed / f64::from(self.period))) {
            next.period = needed as u32;
            next.elapsed = (u64::from(next.done) * u64::from(next.period) / u64::from(blocks)) as u32;
        }
        next
    }

    pub fn is_between_rounds(&self) -> bool {
        self.elapsed == 0 && self.done == 0
    }

    /// For new blocks.
    pub fn restarted(self) -> Self {
        Self {
            period: self.period,
            was_cut_short: self.was_cut_short || !self.is_between_rounds(),
            ..Self::default()
        }
    }

    /// The most frames until any place is searched again: the rest of this round and all the next, which may have
    /// new blocks. Either may be late, since blocks differ in cost.
    pub fn max_wait(&self, blocks: u32) -> Option<u64> {
        let delay = self.period.div_ceil(4);
        let is_on_time = self.done >= self.turns_by(self.elapsed.saturating_sub(delay), blocks);
        (is_on_time && !self.was_cut_short).then_some(2 * u64::from(self.period + delay))
    }
}

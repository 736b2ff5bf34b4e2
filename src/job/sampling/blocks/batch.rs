//! Hands a backend the blocks in batches, each about as large as the budget still holds.

use std::ops::Range;

use super::selection::{Entry, OFFSET, Selection};
use super::subsample::{Draw, MAX_BLOCK_TESTS};
use crate::job::hash::random;

/// With no history, a first batch of so many blocks shows what they cost, and each next is at most so much larger.
const FIRST_BATCH: usize = 16;
const BATCH_GROWTH: usize = 6;

pub(crate) struct Batch {
    /// In the order of their blocks.
    pub draws: Vec<Draw>,
    /// For the hashes of pairs.
    pub salt: u32,
    /// The backend may give up beyond so many candidates.
    pub limit: u64,
}

impl Batch {
    /// The numbers of the draws that are of these blocks.
    pub fn among(&self, blocks: &Range<u32>) -> Range<usize> {
        let before = |block: u32| self.draws.partition_point(|draw| draw.block < block);
        before(blocks.start)..before(blocks.end)
    }
}

/// What a frame's batches so far say of the next.
pub(super) struct Pace {
    /// The pair tests that this frame's blocks were forecast and were seen to have, and how many blocks those are.
    pub calibration: ([f32; 2], usize),
    /// Lowered when a backend gives a batch up.
    pub max_draws: usize,
    /// Doubles with each batch, so that a forecast which is too high costs few of them.
    pub min_draws: usize,
}

impl Default for Pace {
    fn default() -> Self {
        Self { calibration: Default::default(), max_draws: usize::MAX, min_draws: 1 }
    }
}

impl Selection<'_> {
    /// The next blocks to search: about as many as the budget still holds. `None` once the choice is made.
    /// The backend can hold about `max_tests` candidates.
    pub fn next_batch(&self, max_tests: u32) -> Option<Batch> {
        let max_held = max_tests as f32;
        let end = self.cut.unwrap_or(self.order.len());
        let entry = |block: u32| &self.entries[block as usize];
        let mut waiting: Vec<_> = self.order[..end]
            .iter()
            .map(|&(_, block)| block)
            .filter(|&block| !entry(block).is_taken)
            .collect();
        // A block that has been counted may have to be subsampled, so it waits until that is known.
        let is_uncounted = |block: &u32| entry(*block).subsample.tests().is_none();
        let spent: u64 = if self.is_over_budget {
            self.entries.iter().filter(|entry| entry.is_taken).filter_map(Entry::cost).sum()
        } else {
            if waiting.iter().any(is_uncounted) {
                waiting.retain(is_uncounted);
            }
            self.entries.iter().map(Entry::min_cost).sum()
        };
        let left = self.room().saturating_sub(spent) as f32;

        let ([forecast, seen], counted) = self.pace.calibration;
        // A little weight on the forecast keeps a few empty blocks from making all seem free.
        let prior =
            64.0 + if self.frame.history.is_some() { self.room().min(1 << 30) as f32 / 32.0 } else { 0.0 };
        let scale = (seen + prior) / (forecast + prior);
        let traversed = |entry: &Entry| match entry.subsample.max_tests() {
            Some(_) => entry.subsample.seen() as f32,
            None => (scale * entry.forecast.tests)
                .max(entry.subsample.seen() as f32)
                .min(self.limit_of(entry) as f32),
        };
        let cost = |entry: &Entry| match entry.cost() {
            Some(cost) if self.is_over_budget => cost as f32,
            Some(_) => 0.0,
            None if self.is_over_budget
                && (!entry.subsample.is_whole() || traversed(entry) > entry.quota.whole as f32) =>
            {
                entry.quota.thinned as f32
            }
            None => (traversed(entry) - entry.min_tests as f32).max(0.0),
        };
        // Blocks beyond the cut are traversed for nothing, so only a small batch aims past it.
        let all: f32 = waiting.iter().map(|&block| cost(entry(block))).sum();
        let is_last = left < self.room() as f32 / 5.0;
        let aim = left * if all < 1.1 * left || is_last { 1.2 } else { 0.9 };
        let is_blind = self.frame.history.is_none() && 4.0 * all > left;
        let max_draws = self.pace.max_draws.min(if is_blind {
            FIRST_BATCH.max(BATCH_GROWTH * counted)
        } else {
            usize::MAX
        });

        let (mut draws, mut costs, mut held) = (Vec::new(), 0.0, 0.0);
        for &block in waiting.iter().take(max_draws) {
            if costs > aim && draws.len() >= self.pace.min_draws && self.cut.is_none() || held > max_held {
                break;
            }
            let entry = entry(block);
            (costs, held) = (costs + cost(entry), held + traversed(entry));
            draws.push(entry.subsample.draw(
                block,
                self.limit_of(entry),
                random(self.frame.seed, OFFSET, block),
            ));
        }
        draws.sort_unstable_by_key(|draw| draw.block);
        let limit = (3.0 * held + 2.0 * left.min(max_held)) as u64 + (1 << 16);
        let limit = if draws.len() > 1 { limit } else { u64::MAX };
        (!draws.is_empty()).then_some(Batch { draws, salt: self.salt(), limit })
    }

    fn limit_of(&self, entry: &Entry) -> u32 {
        let to_fit =
            if self.is_over_budget { 0 } else { self.frame.budget.min(MAX_BLOCK_TESTS.into()) as u32 };
        entry.quota.traversed.max(to_fit)
    }
}

//! Priority sampling under a budget: the blocks are put in a weighted random order, and taken until one does not fit.
//!
//! A block's key is a uniform random number over its weight, and the threshold is the key of the first that does not
//! fit. A block that was taken would have been with any key below that threshold, so its probability is its weight times
//! the threshold.
//!
//! A cost is known only after a block's traversal, so a backend is handed the blocks in batches, and holds a batch's
//! candidates until it is told which to test. The batches decide only the time that a frame takes, never its result.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use super::BlockSampling;
use super::forecast::{Forecast, forecast};
use super::history::Record;
use super::partition::Blocks;
use super::retests::{PairRuns, Retests};
use super::round_robin::RoundRobin;
use super::subsample::{Draw, MAX_BLOCK_TESTS, Quota, Subsample};
use crate::job::Job;
use crate::job::hash::random;
use crate::types::{Error, Result};

/// Shares of what the retests leave of the budget. The forced blocks take at most the first together, and no
/// other block may take more than the second, so that each has a chance to fit.
const FORCED_SHARE: f32 = 0.5;
pub(super) const MAX_BLOCK_SHARE: f32 = 0.45;
/// A block may always take the first. A larger one is thinned to its share of the forecast, or else to the second.
const WHOLE_SHARE: f32 = 1.0 / 10.0;
const THINNED_SHARE: f32 = 1.0 / 64.0;
/// For each feature of a block, the pair tests that may be traversed to thin them.
const TRAVERSED_EACH: u32 = 128;
/// Of the mean, so that a pile leaves the other blocks a fair chance, and their contacts no vast weight.
const MIN_WEIGHT: f32 = 1.0 / 32.0;
/// What a feature's traversal costs, in pair tests.
const TRAVERSAL_COST: f32 = 0.25;

/// With no history, a first batch of so many blocks shows what they cost, and each next is at most so much larger.
const FIRST_BATCH: usize = 16;
const BATCH_GROWTH: usize = 6;

/// The streams of random numbers.
const KEY: u32 = 0;
const OFFSET: u32 = 1;
const SALT: u32 = 2;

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

pub(super) struct Entry {
    pub forecast: Forecast,
    pub weight: f32,
    retests: u32,
    quota: Quota,
    pub subsample: Subsample,
    /// A lower bound on the whole block's pair tests.
    min_tests: u32,
    pub is_taken: bool,
}

impl Entry {
    /// What a search of so many tests adds to the retests that it replaces.
    fn cost(&self, tests: u32) -> u64 {
        tests.saturating_sub(self.retests).into()
    }
}

pub(crate) struct Selection<'a> {
    pub(super) job: &'a Job,
    pub(super) frame: &'a BlockSampling,
    pub(super) blocks: Arc<Blocks>,
    pub(super) records: Vec<Record>,
    pub(super) round_robin: RoundRobin,
    pub(super) retests: Retests,
    pub(super) entries: Vec<Entry>,
    /// Each block under its key: those that are forced, and then the others from the lowest key.
    pub(super) order: Vec<(u32, u32)>,
    pub(super) forced: usize,
    /// The place in `order` of the first block that does not fit.
    pub(super) cut: Option<usize>,
    /// Whether the exact answer is known not to fit. Until then no block is subsampled.
    pub(super) is_over_budget: bool,
    /// The pair tests that this frame's blocks were forecast and were seen to have, and how many blocks those are.
    calibration: ([f32; 2], usize),
    /// Lowered when a backend gives a batch up.
    max_draws: usize,
    /// Doubles with each batch, so that a forecast which is too high costs few of them.
    min_draws: usize,
    pub(super) start: Instant,
}

impl<'a> Selection<'a> {
    pub fn new(job: &'a Job, frame: &'a BlockSampling, blocks: &Arc<Blocks>) -> Result<Self> {
        let count = blocks.list.len();
        let (mut records, round_robin) = match &frame.history {
            Some(history) => history.carried_to(blocks),
            None => (vec![Record::default(); count], RoundRobin::default()),
        };
        let start = Instant::now();
        let retests = Retests::new(job, frame, blocks)?;
        let retest_counts = retests.counts(count);
        if retests.count > 0
            && frame.history.as_ref().is_some_and(|history| history.blocks.anchor != blocks.anchor)
        {
            // They tell where the contacts are better than the old blocks do.
            records
                .iter_mut()
                .zip(&retest_counts)
                .for_each(|(record, &count)| record.contacts = count as f32);
        }
        let forecasts = forecast(blocks, &records, &retest_counts, frame.frame);
        let forced: Vec<_> = RoundRobin::blocks_of(round_robin.due(count as u32), count as u32).collect();
        let mut is_forced = vec![false; count];
        forced.iter().for_each(|&block| is_forced[block as usize] = true);

        let room = (frame.budget - retests.count) as f32;
        let all_tests = forecasts.iter().map(|forecast| forecast.tests).sum::<f32>().max(1.0);
        let entry = |block: usize| {
            let (forecast, retests) = (forecasts[block], retest_counts[block]);
            let share = if is_forced[block] { 1.0 } else { forecast.tests / all_tests };
            let thinned = (room * share.clamp(THINNED_SHARE, MAX_BLOCK_SHARE)).max(1.0);
            let whole = thinned.max(room * WHOLE_SHARE) + retests as f32;
            let traversed = ((4.0 * whole) as u32).clamp(TRAVERSED_EACH * blocks.size, MAX_BLOCK_TESTS);
            let cost = (forecast.tests - retests as f32).min(thinned)
                + TRAVERSAL_COST * blocks.list[block].count as f32;
            Entry {
                forecast,
                // This gives the least variance for the cost.
                weight: forecast.new_contacts / cost.sqrt(),
                retests,
                quota: Quota { whole: whole as u32, thinned: thinned as u32, traversed },
                subsample: Subsample::WHOLE,
                min_tests: retests,
                is_taken: false,
            }
        };
        let mut entries: Vec<_> = (0..count).map(entry).collect();
        let min_weight = MIN_WEIGHT * entries.iter().map(|entry| entry.weight).sum::<f32>() / count as f32;
        entries.iter_mut().for_each(|entry| entry.weight = entry.weight.max(min_weight));
        let keyed = |block: u32| {
            let unit = (random(frame.seed, KEY, block) as f32 + 0.5) / u32::MAX as f32;
            ((unit / entries[block as usize].weight).to_bits(), block)
        };
        let others = (0..count as u32).filter(|&block| !is_forced[block as usize]);
        let mut order: Vec<_> = forced.iter().copied().chain(others).map(keyed).collect();
        order[forced.len()..]
            .sort_unstable_by_key(|&(key, block)| u64::from(key) << u32::BITS | u64::from(block));
        Ok(Self {
            job,
            frame,
            blocks: Arc::clone(blocks),
            records,
            round_robin,
            retests,
            entries,
            order,
            forced: forced.len(),
            cut: None,
            is_over_budget: false,
            calibration: Default::default(),
            max_draws: usize::MAX,
            min_draws: 1,
            start,
        })
    }

    /// What the retests leave of the budget.
    pub(super) fn room(&self) -> u64 {
        self.frame.budget - self.retests.count
    }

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
            self.entries
                .iter()
                .filter(|entry| entry.is_taken)
                .map(|entry| entry.cost(entry.subsample.tests().unwrap_or(0)))
                .sum()
        } else {
            if waiting.iter().any(is_uncounted) {
                waiting.retain(is_uncounted);
            }
            self.entries.iter().map(|entry| entry.cost(entry.min_tests)).sum()
        };
        let left = self.room().saturating_sub(spent) as f32;

        let ([forecast, seen], counted) = self.calibration;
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
        let cost = |entry: &Entry| match entry.subsample.tests() {
            Some(tests) if self.is_over_budget => entry.cost(tests) as f32,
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
        let max_draws =
            self.max_draws.min(if is_blind { FIRST_BATCH.max(BATCH_GROWTH * counted) } else { usize::MAX });

        let (mut draws, mut costs, mut held) = (Vec::new(), 0.0, 0.0);
        for &block in waiting.iter().take(max_draws) {
            if costs > aim && draws.len() >= self.min_draws && self.cut.is_none() || held > max_held {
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
        (!draws.is_empty()).then_some(Batch { draws, salt: random(self.frame.seed, SALT, 0), limit })
    }

    fn limit_of(&self, entry: &Entry) -> u32 {
        let to_fit =
            if self.is_over_budget { 0 } else { self.frame.budget.min(MAX_BLOCK_TESTS.into()) as u32 };
        entry.quota.traversed.max(to_fit)
    }

    /// Takes each draw's count of pair tests, and returns for each whether its candidates are to be tested. The counts of a
    /// batch that was not `finished` are lower bounds.
    pub fn charge(&mut self, batch: &Batch, counts: &[u32], finished: bool) -> Result<Vec<bool>> {
        let mut is_held = vec![false; self.entries.len()];
        for (draw, &count) in batch.draws.iter().zip(counts) {
            let (entry, is_exact) = (&mut self.entries[draw.block as usize], finished && count <= draw.limit);
            if entry.subsample.is_whole() && entry.subsample.tests().is_none() {
                entry.min_tests = entry.min_tests.max(count);
                let ([forecast, seen], counted) = &mut self.calibration;
                if finished {
                    (*forecast, *counted) = (*forecast + entry.forecast.tests, *counted + 1);
                }
                *seen += count as f32;
            }
            entry.subsample.counted(count, is_exact);
            is_held[draw.block as usize] = is_exact;
            self.is_over_budget |= count > draw.limit;
        }
        if let ([draw], false) = (&batch.draws[..], finished)
            && counts[0] <= draw.limit
        {
            let (needed, limit) = (u64::from(counts[0]) + 1, counts[0].into());
            return Err(Error::TooLarge { what: "pair tests in one sampled block", needed, limit });
        }
        self.max_draws =
            if finished { self.max_draws.saturating_mul(2) } else { batch.draws.len().div_ceil(4) };
        self.is_over_budget |=
            self.entries.iter().map(|entry| entry.cost(entry.min_tests)).sum::<u64>() > self.room();
        self.min_draws = self.min_draws.saturating_mul(2);
        if self.is_over_budget {
            for (entry, is_held) in self.entries.iter_mut().zip(&mut is_held) {
                if let Some(reduced) = entry.subsample.reduced(entry.quota) {
                    (entry.subsample, *is_held, self.min_draws) = (reduced, false, 1);
                }
            }
        }
        self.take(&is_held);
        Ok(batch.draws.iter().map(|draw| self.entries[draw.block as usize].is_taken).collect())
    }

    /// Takes each block whose candidates are held and that is sure to fit, and finds the cut if it can be told.
    fn take(&mut self, is_held: &[bool]) {
        let fits_whole =
            !self.is_over_budget && self.entries.iter().all(|entry| entry.subsample.tests().is_some());
        let (room, mut place) = (self.room(), 0);
        // An upper bound, unless every cost so far is final.
        let (mut spent, mut is_certain) = (0, true);
        while let Some(&(_, block)) = self.order.get(place) {
            let entry = &mut self.entries[block as usize];
            let Some(max_tests) = entry.subsample.max_tests() else { return };
            let is_final = fits_whole
                || entry.subsample.tests().is_some() && entry.subsample.reduced(entry.quota).is_none();
            let allowed =
                if place < self.forced && !fits_whole { (FORCED_SHARE * room as f32) as u64 } else { room };
            if spent + entry.cost(max_tests) <= allowed {
                (spent, is_certain, place) =
                    (spent + entry.cost(max_tests), is_certain && is_final, place + 1);
                entry.is_taken |= is_final && is_held[block as usize];
            } else if !(is_certain && is_final) {
                return;
            } else if place < self.forced {
                // The rest of them take their chance with the others, and keep their turn for the next frame.
                self.forced = place;
                self.order[place..].sort_unstable();
            } else {
                return self.cut = Some(place);
            }
        }
    }

    /// The earlier contacts that no search has tested.
    pub fn retests(&self) -> Result<PairRuns> {
        self.retests.outside(&self.entries.iter().map(|entry| entry.is_taken).collect::<Vec<_>>())
    }
}

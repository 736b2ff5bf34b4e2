//! Priority sampling under a budget: the blocks are put in a weighted random order, and taken until one does not fit.
//!
//! A block's key is a uniform random number over its weight, and the threshold is the key of the first that does not
//! fit. A block that was taken would have been with any key below that threshold, so its probability is its weight times
//! the threshold.
//!
//! A cost is known only after a block's traversal, so a backend is handed the blocks in batches, and holds a batch's
//! candidates until it is told which to test. The batches decide only the time that a frame takes, never its result.

use std::sync::Arc;
use std::time::Instant;

use super::BlockSampling;
use super::batch::{Batch, Pace};
use super::forecast::{Forecast, forecast};
use super::history::Record;
use super::partition::Blocks;
use super::retests::{PairRuns, Retests};
use super::round_robin::RoundRobin;
use super::subsample::{MAX_BLOCK_TESTS, Quota, Subsample};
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

/// The streams of random numbers.
const KEY: u32 = 0;
pub(super) const OFFSET: u32 = 1;
const SALT: u32 = 2;

pub(super) struct Entry {
    pub forecast: Forecast,
    pub weight: f32,
    /// Its earlier contacts, and those of them that its search [replaces](Subsample::replaces).
    retests: u32,
    replaced: u32,
    pub quota: Quota,
    pub subsample: Subsample,
    /// A lower bound on the whole block's pair tests.
    pub min_tests: u32,
    pub is_taken: bool,
}

impl Entry {
    /// What its search adds to the retests, if that is known.
    pub fn cost(&self) -> Option<u64> {
        Some(self.subsample.tests()?.saturating_sub(self.replaced).into())
    }

    /// No further subsampling costs more.
    fn max_cost(&self) -> Option<u64> {
        self.cost().or(self.subsample.max_tests().map(|tests| tests.saturating_sub(self.retests).into()))
    }

    /// Of a search of the whole block.
    pub fn min_cost(&self) -> u64 {
        (self.min_tests - self.retests).into()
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
    pub(super) pace: Pace,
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
        let retest_counts = retests.counts(count, |_, _| true);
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
            let thinned =
                (room * (forecast.tests / all_tests).clamp(THINNED_SHARE, MAX_BLOCK_SHARE)).max(1.0);
            let whole_share = if is_forced[block] { MAX_BLOCK_SHARE } else { WHOLE_SHARE };
            let whole = thinned.max(room * whole_share) + retests as f32;
            let traversed = ((4.0 * whole) as u32).clamp(TRAVERSED_EACH * blocks.size, MAX_BLOCK_TESTS);
            let cost = (forecast.tests - retests as f32).min(thinned)
                + TRAVERSAL_COST * blocks.list[block].count as f32;
            Entry {
                forecast,
                // This gives the least variance for the cost.
                weight: forecast.new_contacts / cost.sqrt(),
                retests,
                replaced: retests,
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
            pace: Pace::default(),
            start,
        })
    }

    /// What the retests leave of the budget.
    pub(super) fn room(&self) -> u64 {
        self.frame.budget - self.retests.count
    }

    /// For the hashes of pairs.
    pub(super) fn salt(&self) -> u32 {
        random(self.frame.seed, SALT, 0)
    }

    /// Takes each draw's count of pair tests, and returns for each whether its candidates are to be tested. The counts of a
    /// batch that was not `finished` are lower bounds.
    pub fn charge(&mut self, batch: &Batch, counts: &[u32], finished: bool) -> Result<Vec<bool>> {
        let mut is_held = vec![false; self.entries.len()];
        for (draw, &count) in batch.draws.iter().zip(counts) {
            let (entry, is_exact) = (&mut self.entries[draw.block as usize], finished && count <= draw.limit);
            if entry.subsample.is_whole() && entry.subsample.tests().is_none() {
                entry.min_tests = entry.min_tests.max(count);
                let ([forecast, seen], counted) = &mut self.pace.calibration;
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
        self.pace.max_draws =
            if finished { self.pace.max_draws.saturating_mul(2) } else { batch.draws.len().div_ceil(4) };
        self.is_over_budget |= self.entries.iter().map(Entry::min_cost).sum::<u64>() > self.room();
        self.pace.min_draws = self.pace.min_draws.saturating_mul(2);
        if self.is_over_budget {
            self.subsample(&mut is_held);
        }
        self.take(&is_held);
        Ok(batch.draws.iter().map(|draw| self.entries[draw.block as usize].is_taken).collect())
    }

    /// Has each block that has turned out too large searched again, in part.
    fn subsample(&mut self, is_held: &mut [bool]) {
        let mut has_retests = false;
        for (entry, is_held) in self.entries.iter_mut().zip(is_held) {
            if let Some(reduced) = entry.subsample.reduced(entry.quota) {
                (entry.subsample, *is_held, self.pace.min_draws) = (reduced, false, 1);
                has_retests |= entry.retests > 0;
            }
        }
        if has_retests {
            let (entries, salt) = (&self.entries, self.salt());
            let counts =
                self.retests.counts(entries.len(), |block, key| entries[block].subsample.replaces(key, salt));
            self.entries.iter_mut().zip(counts).for_each(|(entry, count)| entry.replaced = count);
        }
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
            let Some(cost) = entry.max_cost() else { return };
            let is_final = fits_whole
                || entry.subsample.tests().is_some() && entry.subsample.reduced(entry.quota).is_none();
            let allowed =
                if place < self.forced && !fits_whole { (FORCED_SHARE * room as f32) as u64 } else { room };
            if spent + cost <= allowed {
                (spent, is_certain, place) = (spent + cost, is_certain && is_final, place + 1);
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
        let salt = self.salt();
        self.retests.without(|block, key| {
            self.entries[block].is_taken && self.entries[block].subsample.replaces(key, salt)
        })
    }
}

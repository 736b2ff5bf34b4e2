//! What a frame's contacts say: the weight of each, the Horvitz-Thompson estimate of their number, and the history.

use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;

use super::forecast::Totals;
use super::history::{History, Record};
use super::retests::{PairRuns, max_retests};
use super::round_robin::RoundRobin;
use super::selection::{Entry, MAX_BLOCK_SHARE, Selection};
use super::subsample::MAX_BLOCK_TESTS;
use crate::job::Found;
use crate::types::{ContactKey, Estimate, Missed, Result, Stage, memory};

/// Contacts whose blocks are looked up together.
const RUN: usize = 1 << 12;
/// Of an exact frame's contacts, so many for each block are counted.
const COUNTED_EACH: usize = 16;
/// A stride takes about so many targets or more, and each decides many pairs at once.
const STRIDED_TARGETS: f64 = 16.0;

/// How a block's pairs came to be tested.
#[derive(Clone, Copy)]
struct Chance {
    /// That the block is searched, and that a pair then is.
    block: f64,
    pair: f64,
    /// That an earlier contact is then tested, by the search or by itself.
    earlier: f64,
}

/// For a block's new contacts, and for those that would otherwise have been retested.
type ByAge<T> = [T; 2];

impl Selection<'_> {
    /// Completes a frame whose keys are final, and in order.
    pub fn finish(mut self, found: &mut Found, retested: usize) -> Result<()> {
        let (chances, began) = (self.chances(), Instant::now());
        let weights = found.weights.insert(std::mem::take(&mut found.spare_weights));
        memory::resize_for_overwrite(weights, found.keys.len())?;
        let contacts = if self.is_over_budget {
            self.weigh(&chances, &found.keys, weights)
        } else {
            weights.fill(1.0);
            self.rough_counts(&found.keys)
        };
        let mut taken = 0;
        for ((entry, record), block) in self.entries.iter().zip(&mut self.records).zip(0..) {
            if entry.is_taken {
                let [new, earlier] = contacts[block].map(f64::from);
                let all = new / chances[block].pair + earlier / chances[block].earlier;
                *record = Record {
                    frame: Some(self.frame.frame),
                    contacts: all as f32,
                    tests: entry.subsample.whole_tests(),
                };
                taken += u64::from(entry.subsample.tests().unwrap_or(0));
            }
        }
        found.stats.pair_tests = taken + retested as u64;

        let (budget, count) = (self.frame.budget, self.entries.len() as u32);
        let totals = Totals::new(&self.blocks, &self.records);
        let (mut round_robin, mut pairs) = (RoundRobin::default(), PairRuns::default());
        found.estimate = Some(Estimate::exact(found.keys.len()));
        if self.is_over_budget {
            // A search costs only what it adds to the retests.
            let all_searches = (totals.tests - self.retests.count as f64).max(self.room() as f64 + 1.0);
            round_robin =
                self.round_robin.advanced(self.forced as u32, count, self.room() as f64 / all_searches);
            // A block that has never been searched may be too large for that.
            let max_whole = (MAX_BLOCK_SHARE * self.room() as f32).min(MAX_BLOCK_TESTS as f32);
            let is_searched_whole = |record: &Record| record.frame.is_some() && record.tests <= max_whole;
            let max_wait = round_robin
                .max_wait(count)
                .filter(|_| taken > 0 && self.records.iter().all(is_searched_whole));
            let missed = (taken > 0).then(|| self.missed(&chances, &contacts));
            found.estimate =
                Some(Estimate { max_wait, ..Estimate::new(found.keys.len(), missed, self.job.all_pairs()) });
            if max_retests(budget, totals) > 0 {
                pairs = PairRuns::new(&found.keys)?;
            }
        }
        let Self { blocks, records, start, .. } = self;
        found.history = Some(Arc::new(History {
            blocks,
            records,
            round_robin,
            totals,
            pairs: Arc::new(pairs),
            search_start: start,
        }));
        found.stats.add_time(Stage::Sampling, began.elapsed());
        Ok(())
    }

    fn chances(&self) -> Vec<Chance> {
        let threshold = self.cut.map_or(f64::INFINITY, |place| f32::from_bits(self.order[place].0).into());
        let of_entry = |entry: &Entry| Chance {
            block: (f64::from(entry.weight) * threshold).min(1.0),
            pair: entry.subsample.probability(),
            earlier: if entry.subsample.is_strided() { entry.subsample.probability() } else { 1.0 },
        };
        let mut chances: Vec<_> = self.entries.iter().map(of_entry).collect();
        self.order[..self.forced].iter().for_each(|&(_, block)| chances[block as usize].block = 1.0);
        chances
    }

    /// For an exact frame, whose counts only steer the next: about how many contacts each block has.
    fn rough_counts(&self, keys: &[ContactKey]) -> Vec<ByAge<u32>> {
        let mut counts = vec![[0; 2]; self.entries.len()];
        let step = (keys.len() / (COUNTED_EACH * counts.len())).max(1);
        let sample: Vec<_> = keys.iter().copied().step_by(step).collect();
        self.blocks
            .owners(&self.job.input, &sample)
            .into_iter()
            .for_each(|owner| counts[usize::from(owner)][0] += step as u32);
        counts
    }

    /// Writes each contact's weight, and returns how many each block has.
    fn weigh(&self, chances: &[Chance], keys: &[ContactKey], weights: &mut [f32]) -> Vec<ByAge<u32>> {
        // An earlier contact is tested whether or not its block is drawn.
        let of_block = |(entry, chance): (&Entry, &Chance)| match entry.is_taken {
            true => [chance.block * chance.pair, chance.earlier].map(|chance| chance.recip() as f32),
            false => [1.0; 2],
        };
        let by_block: Vec<ByAge<f32>> = self.entries.iter().zip(chances).map(of_block).collect();
        let earlier = &self.retests.pairs;
        let parts = if earlier.0.is_empty() { keys.chunks(RUN).collect() } else { earlier.split(keys) };
        let mut rest = weights;
        let parts: Vec<_> =
            parts.into_iter().filter_map(|keys| Some((keys, rest.split_off_mut(..keys.len())?))).collect();
        let zeros = || vec![[0; 2]; by_block.len()];
        let weigh = |mut counts: Vec<ByAge<u32>>,
                     (part, (keys, weights)): (usize, (&[ContactKey], &mut [f32]))| {
            let mut earlier = earlier.0.get(part).map_or(&[][..], Vec::as_slice);
            for (keys, weights) in keys.chunks(RUN).zip(weights.chunks_mut(RUN)) {
                let (owners, ages) =
                    (self.blocks.owners(&self.job.input, keys), are_among(keys, &mut earlier));
                for ((owner, is_earlier), weight) in owners.into_iter().zip(ages).zip(weights) {
                    counts[usize::from(owner)][usize::from(is_earlier)] += 1;
                    *weight = by_block[usize::from(owner)][usize::from(is_earlier)];
                }
            }
            counts
        };
        let add = |mut sums: Vec<ByAge<u32>>, more: Vec<ByAge<u32>>| {
            sums.as_flattened_mut().iter_mut().zip(more.as_flattened()).for_each(|(sum, more)| *sum += more);
            sums
        };
        let each_task = parts.len() / (4 * rayon::current_num_threads());
        let counts =
            parts.into_par_iter().enumerate().with_min_len(each_task).fold(zeros, weigh).reduce_with(add);
        counts.unwrap_or_else(zeros)
    }

    fn missed(&self, chances: &[Chance], contacts: &[ByAge<u32>]) -> Missed {
        let (mut missed, mut hits, mut costliest) = (Missed::default(), 0.0, 0.0f64);
        // The new contacts in all, as the searches estimate them and as their forecasts do.
        let (mut estimated, mut forecast) = (0.0, 0.0);
        let blocks = || self.entries.iter().zip(chances);
        for ((entry, &Chance { block, pair, earlier: retested }), counts) in
            blocks().zip(contacts).filter(|((entry, _), _)| entry.is_taken)
        {
            let [new, earlier] = counts.map(f64::from);
            let (of_new, all) = (new / (block * pair), new / (block * pair) + earlier / retested);
            missed.total += all - new - earlier;
            missed.variance += of_new * of_new * (1.0 - block)
                + of_new / block * (1.0 - pair) / pair
                + earlier * (1.0 - retested) / (retested * retested);
            if entry.subsample.is_strided() {
                missed.variance += all * all / STRIDED_TARGETS;
            }
            missed.heaviest = missed.heaviest.max(of_new * (1.0 - block)).max((block * pair).recip());
            if block < 1.0 {
                hits += new.min(1.0);
                costliest = costliest.max(f64::from(entry.subsample.whole_tests()) / block);
            }
            (estimated, forecast) =
                (estimated + of_new, forecast + f64::from(entry.forecast.new_contacts) / block);
        }
        // Any block that was left out might have been one more hit. While hits are few, all its tests might be contacts.
        for (entry, chance) in blocks().filter(|(entry, _)| !entry.is_taken) {
            let likely = f64::from(entry.forecast.new_contacts) * estimated / forecast;
            missed.heaviest = missed.heaviest.max(likely.max(1.0) / chance.block);
        }
        missed.heaviest = missed.heaviest.max(costliest / (1.0 + hits));
        missed
    }
}

/// Whether each key is among `others`, of which it drops those that it has passed. Both are in order.
fn are_among(keys: &[ContactKey], others: &mut &[ContactKey]) -> Vec<bool> {
    let (mut is_among, mut own, mut other) = (vec![false; keys.len()], 0, 0);
    // No branch depends on a comparison.
    while own < keys.len() && other < others.len() {
        let (key, next) = (keys[own], others[other]);
        is_among[own] = key == next;
        (own, other) = (own + usize::from(key <= next), other + usize::from(next <= key));
    }
    *others = &others[other..];
    is_among
}

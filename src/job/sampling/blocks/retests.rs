//! The last frame's contacts, which are tested again unless their block is searched.

use rayon::prelude::*;

use super::BlockSampling;
use super::forecast::Totals;
use super::partition::{BlockNumber, Blocks};
use crate::job::Job;
use crate::types::{ContactKey, Result, memory};

/// Pairs are retested only if all contacts fit in this share of the budget. Nearly each retest yields a contact to
/// order and describe, so retesting some of them finds no more in the same time than searching does.
const MAX_SHARE: f64 = 0.6;
/// With more than this share of the exact query's pair tests, searching alone finds nearly every contact.
const MAX_USEFUL_BUDGET: f64 = 0.8;
const RUN: usize = 1 << 13;

/// Pairs in order, in runs that threads take one at a time. None is empty.
#[derive(Default)]
pub(crate) struct PairRuns(pub Vec<Vec<ContactKey>>);

impl PairRuns {
    pub fn new(keys: &[ContactKey]) -> Result<Self> {
        Self::of(keys.par_chunks(RUN).map(memory::copy))
    }

    fn of(runs: impl ParallelIterator<Item = Result<Vec<ContactKey>>>) -> Result<Self> {
        let mut runs: Vec<_> = runs.collect::<Result<_>>()?;
        runs.retain(|run| !run.is_empty());
        Ok(Self(runs))
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    /// Cuts sorted `keys` where the runs start, so that each run has one part to be merged with.
    pub fn split<'a>(&self, mut keys: &'a [ContactKey]) -> Vec<&'a [ContactKey]> {
        let mut before = |run: &Vec<ContactKey>| keys.split_off(..keys.partition_point(|&key| key < run[0]));
        let mut parts: Vec<_> = self.0.iter().skip(1).filter_map(&mut before).collect();
        parts.push(keys);
        parts
    }
}

/// Every key is written and only some are kept, since a branch would be mispredicted.
fn filtered(keys: &[ContactKey], keep: impl Iterator<Item = bool>) -> Result<Vec<ContactKey>> {
    let (mut kept, mut count) = (memory::copy(keys)?, 0);
    for (&key, keep) in keys.iter().zip(keep) {
        kept[count] = key;
        count += usize::from(keep);
    }
    kept.truncate(count);
    Ok(kept)
}

pub(super) fn max_retests(budget: u64, totals: Totals) -> usize {
    let (budget, most) = (budget as f64, MAX_SHARE * budget as f64);
    if totals.contacts <= most && budget < MAX_USEFUL_BUDGET * totals.tests { most as usize } else { 0 }
}

/// Each is among the exact query's pair tests. So a search of its block takes its place at no extra cost, and the
/// frame's count shows whether the exact answer fits.
#[derive(Default)]
pub(super) struct Retests {
    pub pairs: PairRuns,
    pub count: u64,
    /// For each run, the block of each pair.
    owners: Vec<Vec<BlockNumber>>,
}

impl Retests {
    pub fn new(job: &Job, frame: &BlockSampling, blocks: &Blocks) -> Result<Self> {
        // The budget may have changed since they were kept.
        let mut room = frame.history.as_ref().map_or(0, |history| max_retests(frame.budget, history.totals));
        let fitting = |run: &'_ Vec<ContactKey>| {
            let count = run.len().min(room);
            room -= count;
            count
        };
        let (runs, counts) =
            (&frame.earlier_pairs.0, frame.earlier_pairs.0.iter().map(fitting).collect::<Vec<_>>());
        let still_near = |(run, count): (&Vec<ContactKey>, usize)| {
            filtered(&run[..count], job.exact().are_pair_tests(&run[..count]).into_iter())
        };
        let pairs = PairRuns::of(runs.par_iter().zip(counts).map(still_near))?;
        let owners = pairs.0.par_iter().map(|run| blocks.owners(&job.input, run)).collect();
        Ok(Self { count: pairs.count() as u64, pairs, owners })
    }

    /// For each block, how many of its pairs `counts` takes.
    pub fn counts(&self, blocks: usize, counts: impl Fn(usize, ContactKey) -> bool) -> Vec<u32> {
        let mut totals = vec![0; blocks];
        for (run, owners) in self.pairs.0.iter().zip(&self.owners) {
            for (&key, block) in run.iter().zip(owners.iter().copied().map(usize::from)) {
                totals[block] += u32::from(counts(block, key));
            }
        }
        totals
    }

    /// `drops` is given each pair with its block.
    pub fn without(&self, drops: impl Fn(usize, ContactKey) -> bool + Sync) -> Result<PairRuns> {
        PairRuns::of(self.pairs.0.par_iter().zip(&self.owners).map(|(run, owners)| {
            filtered(run, run.iter().zip(owners).map(|(&key, &owner)| !drops(owner.into(), key)))
        }))
    }
}

//! The pairs that a frame has tested, and how new ones get in without duplicates.
//!
//! A new pair bids for a slot that its hash names, and the highest bid wins. A pair that loses to another
//! keeps its step, and bids for another slot in the next round. One thread writes the tables: plain
//! stores overlap their cache misses, and atomic ones do not.

use rayon::prelude::*;

use crate::job::hash::hash_key;
use crate::job::sampling::pairs::{BID_ROUND_SHIFT, BID_STEP_BITS, FURTHEST, PairSample, Sampling};
use crate::types::{ContactKey, Result, memory};

/// Pair samples to a task.
pub(crate) const TASK: usize = 512;

#[derive(Default)]
pub(crate) struct TestedPairs {
    pub pair_samples: Vec<PairSample>,
    /// A hash set with linear probing, of pair samples' places, each plus one.
    seen: Vec<u32>,
    bids: Vec<u32>,
}

/// A step to a pair that has not been tested.
pub(crate) struct Offer {
    key: ContactKey,
    bid: u32,
}

impl Offer {
    pub fn new(key: ContactKey, round: u32, source: usize, step: u32) -> Self {
        Self { key, bid: (round + 1) << BID_ROUND_SHIFT | (source as u32) << BID_STEP_BITS | step }
    }
}

impl TestedPairs {
    pub fn reset(&mut self, sampling: &Sampling) -> Result<()> {
        for table in [&mut self.seen, &mut self.bids] {
            table.clear();
            memory::extend(table, std::iter::repeat_n(0, sampling.slots() as usize))?;
        }
        self.pair_samples.clear();
        memory::reserve(&mut self.pair_samples, sampling.search_budget as usize)?;
        self.pair_samples.extend_from_slice(&sampling.retests);
        Ok(())
    }

    pub fn has(&self, key: ContactKey) -> bool {
        let places = (hash_key(key, 0) as usize..).map(|slot| self.seen[slot & (self.seen.len() - 1)]);
        places.take_while(|&place| place != 0).any(|place| self.pair_samples[place as usize - 1].key == key)
    }

    /// Drops the offers of pairs that have been tested.
    pub fn keep_new(&self, offers: &mut Vec<Offer>) {
        // A loop that does nothing but fetch keeps many cache misses in flight.
        let first = |offer: &Offer| self.seen[hash_key(offer.key, 0) as usize & (self.seen.len() - 1)];
        let mut firsts = offers.iter().map(first).collect::<Vec<_>>().into_iter();
        offers.retain(|offer| firsts.next() == Some(0) || !self.has(offer.key));
    }

    /// Tests the pair samples from `first` on, and enters them in the set.
    pub fn test_from(&mut self, first: usize, test: impl Fn(&mut [PairSample]) + Send + Sync) {
        let mask = self.seen.len() - 1;
        for (place, pair_sample) in (first as u32 + 1..).zip(&self.pair_samples[first..]) {
            let mut slot = hash_key(pair_sample.key, 0) as usize;
            while self.seen[slot & mask] != 0 {
                slot += 1;
            }
            self.seen[slot & mask] = place;
        }
        self.pair_samples[first..].par_chunks_mut(TASK).for_each(test);
    }

    /// Adds up to `limit` of the winners, in order. With `are_steps`, the sources are pair samples, which
    /// keep the steps that were not taken.
    pub fn admit(&mut self, offers: &[Vec<Offer>], salt: u32, limit: usize, are_steps: bool) {
        let Self { pair_samples, bids, .. } = self;
        let mask = bids.len() - 1;
        let slot = |offer: &Offer| hash_key(offer.key, salt) as usize & mask;
        // Bids rise from offer to offer, so the last is the highest.
        offers.iter().flatten().for_each(|offer| bids[slot(offer)] = offer.bid);
        let end = pair_samples.len() + limit;
        for offer in offers.iter().flatten() {
            let source = (offer.bid % (1 << BID_ROUND_SHIFT)) as usize >> BID_STEP_BITS;
            if pair_samples.len() < end && bids[slot(offer)] == offer.bid {
                let excess = if are_steps { pair_samples[source].excess } else { FURTHEST };
                pair_samples.push(PairSample { key: offer.key, excess, state: 0 });
            } else if are_steps {
                pair_samples[source].state |= 1 << (offer.bid % (1 << BID_STEP_BITS));
            }
        }
    }
}

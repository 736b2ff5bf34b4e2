//! How many contacts a sampled frame missed.

use std::time::Instant;

use crate::job::sampling::{
    CERTAIN, LeafSample, MAX_SAMPLED, MAX_TARGET_LEAVES, NEAR, POSSIBLE, PairSample, RECENT,
    SAMPLED_LEAF_SIZE, Sampled, Sampling,
};
use crate::job::{Found, Job, Work};
use crate::types::{Estimate, Result, Stage, memory};

/// The normal quantile of a two-sided 95% interval.
const SPREAD: f64 = 1.96;

pub(super) fn review(job: &Job, found: &mut Found) -> Result<()> {
    if let Work::Sampled(_, sampling) = &job.work {
        let start = Instant::now();
        estimate(job, sampling, found)?;
        found.stats.add_time(Stage::Sampling, start.elapsed());
    }
    Ok(())
}

/// Gives a frame its estimate, and leaves in its pair samples the pairs that are to stay active.
fn estimate(job: &Job, sampling: &Sampling, found: &mut Found) -> Result<()> {
    let Some(Sampled { pair_samples, probes, leaf_samples }) = &mut found.sampled else {
        let (mut pair_samples, kept) = (Vec::new(), found.keys.len().min(MAX_SAMPLED as usize));
        memory::extend(
            &mut pair_samples,
            found.keys[..kept].iter().map(|&key| PairSample::new(key, CERTAIN | RECENT)),
        )?;
        found.sampled = Some(Sampled { pair_samples, ..Sampled::default() });
        return Ok(());
    };
    pair_samples.retain_mut(|pair_sample| {
        pair_sample.state =
            pair_sample.state & !(POSSIBLE | CERTAIN) | if job.is_contact(pair_sample) { CERTAIN } else { 0 };
        pair_sample.state & (CERTAIN | NEAR) != 0
    });

    found.stats.nodes_visited +=
        leaf_samples.iter().map(|leaf_sample| u64::from(leaf_sample.steps)).sum::<u64>();
    let mut missed = Missed::default();
    for (leaf_sample, probes) in leaf_samples.iter().zip(probes.chunks(sampling.probes_each.max(1) as usize))
    {
        missed.add(sampling, leaf_sample, probes.iter().filter(|probe| job.is_contact(probe)).count());
        found.stats.pair_tests += if leaf_sample.pairs > 0 { probes.len() as u64 } else { 0 };
    }
    keep_hits(job, probes, pair_samples)?;
    let count = found.keys.len() as u64;
    let max_missed = if probes.is_empty() { all_pairs(job) } else { missed.high().ceil() as u64 };
    let in_all = |missed: u64| count.saturating_add(missed).min(all_pairs(job));
    found.estimate = Some(Estimate {
        contacts: in_all(missed.total.round() as u64),
        low: in_all(missed.low() as u64),
        high: in_all(max_missed).max(count + 1),
        is_exact: false,
    });
    Ok(())
}

/// A probe's hit may be the only sign of a patch, so the next frame follows it.
fn keep_hits(job: &Job, probes: &[PairSample], pair_samples: &mut Vec<PairSample>) -> Result<()> {
    let mut hits: Vec<_> =
        probes.iter().filter(|probe| job.is_contact(probe)).map(|probe| probe.key).collect();
    hits.sort_unstable();
    hits.dedup();
    memory::extend(pair_samples, hits.into_iter().map(|key| PairSample::new(key, CERTAIN | RECENT)))
}

fn all_pairs(job: &Job) -> u64 {
    let count = |set: usize| u64::from(job.sets[set].count);
    let pairs = |a: usize, b: usize| if a == b { count(a) * (count(a) - 1) / 2 } else { count(a) * count(b) };
    job.traversals().iter().map(|traversal| pairs(traversal.queries, traversal.targets)).sum()
}

/// An inverse-probability-weighted sum over independent leaf samples: each hit counts for one over its chance.
#[derive(Default)]
struct Missed {
    total: f64,
    /// The successive-difference estimator: half the squared differences between neighbouring leaf samples.
    /// Each has its own stratum of the leaves, so on average this bounds the total's variance.
    variance: f64,
    last: f64,
    /// The most that one hit could have counted for.
    heaviest: f64,
}

impl Missed {
    fn add(&mut self, sampling: &Sampling, leaf_sample: &LeafSample, hits: usize) {
        // Without the hierarchy, the multiplier is all target leaves, and either side can draw a pair.
        let shared = if sampling.parts.hierarchy { 1 } else { 2 * MAX_TARGET_LEAVES };
        let each_pair = f64::from(leaf_sample.chance[1]) * f64::from(leaf_sample.multiplier)
            / (f64::from(leaf_sample.chance[0]) * f64::from(sampling.probes()) * shared as f64);
        let sum = hits as f64 * each_pair * f64::from(leaf_sample.pairs);
        self.total += sum;
        self.variance += sum * (sum - std::mem::replace(&mut self.last, sum));
        // Even if no leaf sample held a pair, a leaf that none picked may.
        let pairs = leaf_sample.pairs.max(SAMPLED_LEAF_SIZE.pow(2) as u32);
        self.heaviest = self.heaviest.max(each_pair * f64::from(pairs));
    }

    fn low(&self) -> f64 {
        if self.total == 0.0 { 0.0 } else { gamma_quantile(self.total, self.variance, -SPREAD) }
    }

    /// As if one more hit had come, of the heaviest kind. This keeps the interval wide when hits are few.
    fn high(&self) -> f64 {
        gamma_quantile(self.total + self.heaviest, self.variance + self.heaviest * self.heaviest, SPREAD)
    }
}

/// A quantile of the gamma distribution by Wilson and Hilferty's approximation, at a normal quantile.
fn gamma_quantile(mean: f64, variance: f64, normal: f64) -> f64 {
    let ninth = variance / (9.0 * mean * mean);
    let root = (1.0 - ninth + normal * ninth.sqrt()).max(0.0);
    mean * root * root * root
}

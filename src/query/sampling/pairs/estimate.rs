//! How many contacts a sampled frame missed.

use std::time::Instant;

use crate::job::sampling::pairs::{
    CERTAIN, LeafSample, MAX_SAMPLED, MAX_TARGET_LEAVES, NEAR, POSSIBLE, PairSample, RECENT,
    SAMPLED_LEAF_SIZE, Sampled, Sampling,
};
use crate::job::{Found, Job, Work};
use crate::types::{Estimate, Missed, Result, Stage, memory};

pub(in crate::query::sampling) fn review(job: &Job, found: &mut Found) -> Result<()> {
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
    let mut sum = ProbeSum::default();
    for (leaf_sample, probes) in leaf_samples.iter().zip(probes.chunks(sampling.probes_each.max(1) as usize))
    {
        sum.add(sampling, leaf_sample, probes.iter().filter(|probe| job.is_contact(probe)).count());
        found.stats.pair_tests += if leaf_sample.pairs > 0 { probes.len() as u64 } else { 0 };
    }
    keep_hits(job, probes, pair_samples)?;
    found.estimate =
        Some(Estimate::new(found.keys.len(), (!probes.is_empty()).then_some(sum.missed), job.all_pairs()));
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

/// An inverse-probability-weighted sum over independent leaf samples: each hit counts for one over its chance.
#[derive(Default)]
struct ProbeSum {
    /// Its variance is the successive-difference estimator: half the squared differences between neighbouring leaf
    /// samples. Each has its own stratum of the leaves, so on average this bounds the total's variance.
    missed: Missed,
    last: f64,
}

impl ProbeSum {
    fn add(&mut self, sampling: &Sampling, leaf_sample: &LeafSample, hits: usize) {
        // Without the hierarchy, the multiplier is all target leaves, and either side can draw a pair.
        let shared = if sampling.parts.hierarchy { 1 } else { 2 * MAX_TARGET_LEAVES };
        let each_pair = f64::from(leaf_sample.chance[1]) * f64::from(leaf_sample.multiplier)
            / (f64::from(leaf_sample.chance[0]) * f64::from(sampling.probes()) * shared as f64);
        let (missed, sum) = (&mut self.missed, hits as f64 * each_pair * f64::from(leaf_sample.pairs));
        missed.total += sum;
        missed.variance += sum * (sum - std::mem::replace(&mut self.last, sum));
        // Even if no leaf sample held a pair, a leaf that none picked may.
        let pairs = leaf_sample.pairs.max(SAMPLED_LEAF_SIZE.pow(2) as u32);
        missed.heaviest = missed.heaviest.max(each_pair * f64::from(pairs));
    }
}

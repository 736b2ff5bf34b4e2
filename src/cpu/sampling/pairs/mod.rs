//! Sampled detection. `shaders/sampling/` holds the twins, and docs/sampling.md the method.

mod draw;
mod leaf_samples;
mod pair_tests;
mod pick;
mod steps;
mod tested_pairs;
#[cfg(test)]
mod tests;

use fearless_simd::Level;
use rayon::prelude::*;

use crate::cpu::bvh::Bvh;
use crate::cpu::counts::Counts;
use crate::job::hash::{mix, random};
use crate::job::sampling::pairs::{
    ALL_STEPS, CERTAIN, LeafSample, POSSIBLE, PROBE, PairSample, ROUND, Sampled, Sampling, Side,
    THINNED_TOGETHER,
};
use crate::job::{Job, NO_FEATURE};
use crate::types::{ContactKey, Result, memory};
use leaf_samples::SampledLeafPairs;
use pair_tests::Origin;
use tested_pairs::{Offer, TASK, TestedPairs};

/// Memory that one frame after another reuses.
#[derive(Default)]
pub(crate) struct Scratch {
    tested: TestedPairs,
    leaf_pairs: Vec<SampledLeafPairs>,
    beside: Vec<[u32; 2]>,
    crowding: Vec<u32>,
}

/// What every part of a frame reads.
struct Context<'a> {
    level: Level,
    job: &'a Job,
    sampling: &'a Sampling,
    bvhs: &'a [Bvh<6>],
    sides: Vec<Side>,
    /// For each particle, those before and after it in its BVH. Empty without particles.
    beside: &'a [[u32; 2]],
    /// As [`pick::measure_crowding`] leaves it.
    crowding: &'a [u32],
}

/// Some leaf samples, and where each one's weight starts among all of theirs.
struct Pool<'a> {
    leaf_samples: &'a [LeafSample],
    leaf_pairs: &'a [SampledLeafPairs],
    starts: Vec<u32>,
}

/// Puts the contacts in `keys`, in any order.
pub(crate) fn sample(
    level: Level,
    job: &Job,
    sampling: &Sampling,
    bvhs: &[Bvh<6>],
    Scratch { tested, leaf_pairs, beside, crowding }: &mut Scratch,
    keys: &mut Vec<ContactKey>,
) -> Result<(Sampled, Counts)> {
    link_particles(job, bvhs, beside)?;
    let sides = job.sides();
    pick::measure_crowding(job, bvhs, &sides, crowding)?;
    let context = Context { level, job, sampling, bvhs, sides, beside, crowding };
    memory::resize_for_overwrite(leaf_pairs, sampling.leaf_samples() as usize)?;
    let issue = |(number, leaf_pairs)| context.issue(number as u32, leaf_pairs);
    let leaf_samples: Vec<_> = leaf_pairs.par_iter_mut().enumerate().with_min_len(16).map(issue).collect();
    let first = sampling.probe_leaf_samples as usize;
    let pool = Pool::new(&leaf_samples[first..], &leaf_pairs[first..]);

    tested.reset(sampling)?;
    tested.test_from(0, |pair_samples| context.test(pair_samples, Origin::LastFrame));
    let mut spent = tested.pair_samples.len() as u32;
    for (number, round) in (0..).zip(sampling.rounds()) {
        job.cancellation.check()?;
        let (first, quota) = (tested.pair_samples.len(), round.ceiling.saturating_sub(spent) / round.divisor);
        spent += if round.draws {
            context.draw_round(tested, number, quota, &pool)
        } else {
            context.step_round(tested, number, quota, round.eagerness)
        };
        tested.test_from(first, |pair_samples| context.test(pair_samples, Origin::Search));
    }

    let probe = |number| context.probe(tested, number, &leaf_samples, leaf_pairs);
    let mut probes: Vec<_> = (0..sampling.probes()).into_par_iter().with_min_len(TASK).map(probe).collect();
    probes.par_chunks_mut(TASK).for_each(|probes| context.test(probes, Origin::Probe));
    let is_borderline = |pair_sample: &&PairSample| pair_sample.state & (POSSIBLE | CERTAIN) == POSSIBLE;
    let borderline_pairs = tested.pair_samples.iter().filter(is_borderline).count() as u64;
    keys.clear();
    memory::reserve(keys, tested.pair_samples.len())?;
    keys.extend(
        tested
            .pair_samples
            .iter()
            .filter(|pair_sample| job.is_contact(pair_sample))
            .map(|pair_sample| pair_sample.key),
    );
    let sampled = Sampled { pair_samples: std::mem::take(&mut tested.pair_samples), probes, leaf_samples };
    Ok((sampled, Counts { pair_tests: spent.into(), borderline_pairs, ..Counts::default() }))
}

fn link_particles(job: &Job, bvhs: &[Bvh<6>], beside: &mut Vec<[u32; 2]>) -> Result<()> {
    beside.clear();
    for set in job.particle_sets() {
        let missing = job.input.vertices.len() - beside.len();
        memory::extend(beside, std::iter::repeat_n([NO_FEATURE; 2], missing))?;
        for pair in bvhs[set].ids.windows(2) {
            (beside[pair[0] as usize][1], beside[pair[1] as usize][0]) = (pair[1], pair[0]);
        }
    }
    Ok(())
}

impl<'a> Pool<'a> {
    fn new(leaf_samples: &'a [LeafSample], leaf_pairs: &'a [SampledLeafPairs]) -> Self {
        let mut starts = vec![0];
        leaf_samples.iter().for_each(|leaf_sample| {
            starts.push(starts[starts.len() - 1] + leaf_sample.pairs * leaf_sample.pair_weight())
        });
        Self { leaf_samples, leaf_pairs, starts }
    }
}

impl Context<'_> {
    /// Stratified sampling: draws one pair from each of equal strata of the pool, from a random start.
    /// Returns the tests spent.
    fn draw_round(&self, tested: &mut TestedPairs, round: u32, quota: u32, pool: &Pool<'_>) -> u32 {
        let (pairs, salt) =
            (pool.starts[pool.leaf_samples.len()], random(self.sampling.seed, ROUND + round, 0));
        let draws = quota.min(pairs);
        let offer = |number: u32| {
            let stretch = pairs / draws;
            let place = (salt % pairs + number * stretch + mix(salt ^ mix(number)) % stretch) % pairs;
            let leaf_sample = pool.starts.partition_point(|&start| start <= place) - 1;
            let pair = (place - pool.starts[leaf_sample]) / pool.leaf_samples[leaf_sample].pair_weight();
            let drawn = self.draw(&pool.leaf_samples[leaf_sample], &pool.leaf_pairs[leaf_sample], pair);
            (drawn.state != 0).then(|| Offer::new(drawn.key, round, number as usize, 0))
        };
        let task = |first: u32| {
            let mut offers = (first..draws.min(first + TASK as u32)).filter_map(offer).collect();
            tested.keep_new(&mut offers);
            offers
        };
        let offers: Vec<_> = (0..draws).into_par_iter().step_by(TASK).map(task).collect();
        tested.admit(&offers, salt, draws as usize, false);
        draws
    }

    /// Takes the steps of as many pair samples as the quota is likely to pay for. Returns the tests spent.
    fn step_round(&self, tested: &mut TestedPairs, round: u32, quota: u32, eagerness: u32) -> u32 {
        let (count, salt) = (tested.pair_samples.len(), random(self.sampling.seed, ROUND + round, 0));
        let takes_part =
            |first: &usize| mix(salt ^ mix(*first as u32)) % (count as u32) < (eagerness * quota).div_ceil(8);
        let groups: Vec<_> = (0..count).step_by(THINNED_TOGETHER).filter(takes_part).collect();
        let sources = |&first: &usize| first..count.min(first + THINNED_TOGETHER);
        let task = |groups: &[usize]| {
            let mut offers = Vec::new();
            for source in groups.iter().flat_map(sources) {
                let pair_sample = &tested.pair_samples[source];
                let mut steps = pair_sample.state & ALL_STEPS;
                while steps != 0 {
                    let step = steps.trailing_zeros();
                    offers
                        .extend(self.step(pair_sample, step).map(|key| Offer::new(key, round, source, step)));
                    steps &= steps - 1;
                }
            }
            tested.keep_new(&mut offers);
            offers
        };
        let offers: Vec<_> = groups.par_chunks(TASK / THINNED_TOGETHER).map(task).collect();
        groups.iter().flat_map(sources).for_each(|source| tested.pair_samples[source].state &= !ALL_STEPS);
        tested.admit(&offers, salt, quota as usize, true);
        (tested.pair_samples.len() - count) as u32
    }

    fn probe(
        &self,
        tested: &TestedPairs,
        number: u32,
        leaf_samples: &[LeafSample],
        leaf_pairs: &[SampledLeafPairs],
    ) -> PairSample {
        let place = (number / self.sampling.probes_each) as usize;
        let Some(pair) = random(self.sampling.seed, PROBE, number).checked_rem(leaf_samples[place].pairs)
        else {
            return bytemuck::Zeroable::zeroed();
        };
        let PairSample { key, state, .. } = self.draw(&leaf_samples[place], &leaf_pairs[place], pair);
        PairSample::new(key, (state != 0 && !tested.has(key)).into())
    }
}

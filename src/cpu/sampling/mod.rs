//! Sampled detection. `shaders/sampling/` holds the twins, and docs/sampling.md the method.

mod draw;
mod ledger;
mod pick;
mod steps;
#[cfg(test)]
mod tests;
mod tickets;
mod trial;

use fearless_simd::Level;
use rayon::prelude::*;

use super::narrowphase::Counts;
use super::random::{mix, random};
use super::{Members, Tree};
use crate::job::sampling::{
    ALL_STEPS, CERTAIN, POSSIBLE, PROBE, ROUND, Sampled, Sampling, Side, THINNED_TOGETHER, Ticket, Trial,
};
use crate::job::{Job, NO_FEATURE};
use crate::{ContactKey, Result, memory};
use ledger::{Ledger, Offer, TASK};
use tickets::Meetings;
use trial::Origin;

/// Memory that one frame after another reuses.
#[derive(Default)]
pub(super) struct Scratch {
    ledger: Ledger,
    meetings: Vec<Meetings>,
    beside: Vec<[u32; 2]>,
    crowding: Vec<u32>,
}

/// What every part of a frame reads.
struct Context<'a> {
    level: Level,
    job: &'a Job,
    sampling: &'a Sampling,
    trees: &'a [Tree<6>],
    sides: Vec<Side>,
    /// For each particle, those before and after it in its tree. Empty without particles.
    beside: &'a [[u32; 2]],
    /// As [`pick::measure_crowding`] leaves it.
    crowding: &'a [u32],
}

/// Some tickets, and where each one's weight starts among all of theirs.
struct Pool<'a> {
    tickets: &'a [Ticket],
    meetings: &'a [Meetings],
    starts: Vec<u32>,
}

/// Puts the contacts in `keys`, in any order.
pub(super) fn sample(
    level: Level,
    job: &Job,
    sampling: &Sampling,
    trees: &[Tree<6>],
    Scratch { ledger, meetings, beside, crowding }: &mut Scratch,
    keys: &mut Vec<ContactKey>,
) -> Result<(Sampled, Counts)> {
    link_particles(job, trees, beside)?;
    let sides = job.sides();
    pick::measure_crowding(job, trees, &sides, crowding)?;
    let context = Context { level, job, sampling, trees, sides, beside, crowding };
    memory::resize_for_overwrite(meetings, sampling.tickets() as usize)?;
    let issue = |(number, meetings)| context.issue(number as u32, meetings);
    let tickets: Vec<_> = meetings.par_iter_mut().enumerate().with_min_len(16).map(issue).collect();
    let first = sampling.probe_tickets as usize;
    let pool = Pool::new(&tickets[first..], &meetings[first..]);

    ledger.reset(sampling)?;
    ledger.test_from(0, |trials| context.test(trials, Origin::LastFrame));
    let mut spent = ledger.trials.len() as u32;
    for (number, round) in (0..).zip(sampling.rounds()) {
        job.cancellation.check()?;
        let (first, allowance) = (ledger.trials.len(), round.ceiling.saturating_sub(spent) / round.divisor);
        spent += if round.draws {
            context.draw_round(ledger, number, allowance, &pool)
        } else {
            context.step_round(ledger, number, allowance, round.eagerness)
        };
        ledger.test_from(first, |trials| context.test(trials, Origin::Search));
    }

    let probe = |number| context.probe(ledger, number, &tickets, meetings);
    let mut probes: Vec<_> = (0..sampling.probes()).into_par_iter().with_min_len(TASK).map(probe).collect();
    probes.par_chunks_mut(TASK).for_each(|probes| context.test(probes, Origin::Probe));
    let is_borderline = |trial: &&Trial| trial.state & (POSSIBLE | CERTAIN) == POSSIBLE;
    let borderline_pairs = ledger.trials.iter().filter(is_borderline).count() as u64;
    keys.clear();
    memory::reserve(keys, ledger.trials.len())?;
    keys.extend(ledger.trials.iter().filter(|trial| job.is_contact(trial)).map(|trial| trial.key));
    let sampled = Sampled { trials: std::mem::take(&mut ledger.trials), probes, tickets };
    Ok((sampled, Counts { pair_tests: spent.into(), borderline_pairs, ..Counts::default() }))
}

fn link_particles(job: &Job, trees: &[Tree<6>], beside: &mut Vec<[u32; 2]>) -> Result<()> {
    beside.clear();
    for set in job.particle_sets() {
        let missing = job.input.vertices.len() - beside.len();
        memory::extend(beside, std::iter::repeat_n([NO_FEATURE; 2], missing))?;
        for pair in trees[set].ids.windows(2) {
            (beside[pair[0] as usize][1], beside[pair[1] as usize][0]) = (pair[1], pair[0]);
        }
    }
    Ok(())
}

impl<'a> Pool<'a> {
    fn new(tickets: &'a [Ticket], meetings: &'a [Meetings]) -> Self {
        let mut starts = vec![0];
        tickets
            .iter()
            .for_each(|ticket| starts.push(starts[starts.len() - 1] + ticket.pairs * ticket.pair_weight()));
        Self { tickets, meetings, starts }
    }
}

impl Context<'_> {
    /// Draws one pair from each of equal stretches of the pool, from a random start. Returns the tests spent.
    fn draw_round(&self, ledger: &mut Ledger, round: u32, allowance: u32, pool: &Pool<'_>) -> u32 {
        let (pairs, salt) = (pool.starts[pool.tickets.len()], random(self.sampling.seed, ROUND + round, 0));
        let draws = allowance.min(pairs);
        let offer = |number: u32| {
            let stretch = pairs / draws;
            let place = (salt % pairs + number * stretch + mix(salt ^ mix(number)) % stretch) % pairs;
            let ticket = pool.starts.partition_point(|&start| start <= place) - 1;
            let pair = (place - pool.starts[ticket]) / pool.tickets[ticket].pair_weight();
            let drawn = self.draw(&pool.tickets[ticket], &pool.meetings[ticket], pair);
            (drawn.state != 0).then(|| Offer::new(drawn.key, round, number as usize, 0))
        };
        let task = |first: u32| {
            let mut offers = (first..draws.min(first + TASK as u32)).filter_map(offer).collect();
            ledger.keep_new(&mut offers);
            offers
        };
        let offers: Vec<_> = (0..draws).into_par_iter().step_by(TASK).map(task).collect();
        ledger.admit(&offers, salt, draws as usize, false);
        draws
    }

    /// Takes the steps of as many trials as the allowance is likely to pay for. Returns the tests spent.
    fn step_round(&self, ledger: &mut Ledger, round: u32, allowance: u32, eagerness: u32) -> u32 {
        let (count, salt) = (ledger.trials.len(), random(self.sampling.seed, ROUND + round, 0));
        let takes_part = |first: &usize| {
            mix(salt ^ mix(*first as u32)) % (count as u32) < (eagerness * allowance).div_ceil(8)
        };
        let groups: Vec<_> = (0..count).step_by(THINNED_TOGETHER).filter(takes_part).collect();
        let sources = |&first: &usize| first..count.min(first + THINNED_TOGETHER);
        let task = |groups: &[usize]| {
            let mut offers = Vec::new();
            for source in groups.iter().flat_map(sources) {
                let trial = &ledger.trials[source];
                let mut steps = trial.state & ALL_STEPS;
                while steps != 0 {
                    let step = steps.trailing_zeros();
                    offers.extend(self.step(trial, step).map(|key| Offer::new(key, round, source, step)));
                    steps &= steps - 1;
                }
            }
            ledger.keep_new(&mut offers);
            offers
        };
        let offers: Vec<_> = groups.par_chunks(TASK / THINNED_TOGETHER).map(task).collect();
        groups.iter().flat_map(sources).for_each(|source| ledger.trials[source].state &= !ALL_STEPS);
        ledger.admit(&offers, salt, allowance as usize, true);
        (ledger.trials.len() - count) as u32
    }

    fn probe(&self, ledger: &Ledger, number: u32, tickets: &[Ticket], meetings: &[Meetings]) -> Trial {
        let place = (number / self.sampling.probes_each) as usize;
        let Some(pair) = random(self.sampling.seed, PROBE, number).checked_rem(tickets[place].pairs) else {
            return bytemuck::Zeroable::zeroed();
        };
        let Trial { key, state, .. } = self.draw(&tickets[place], &meetings[place], pair);
        Trial::new(key, (state != 0 && !ledger.has(key)).into())
    }
}

//! How many contacts a sampled frame missed.

use crate::job::sampling::{
    CERTAIN, MAX_SAMPLED, NEAR, POSSIBLE, RECENT, SAMPLED_LEAF_SIZE, Sampled, Sampling,
};
use crate::job::sampling::{TICKET_LEAVES, Ticket, Trial};
use crate::job::{Found, Job};
use crate::{Result, memory};

/// The normal quantile of a two-sided 95% interval.
const SPREAD: f64 = 1.96;

/// The true number of contacts, as far as a sampled frame can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Estimate {
    contacts: u64,
    low: u64,
    high: u64,
    is_exact: bool,
}

impl Estimate {
    pub(crate) fn exact(contacts: usize) -> Self {
        let contacts = contacts as u64;
        Self { contacts, low: contacts, high: contacts, is_exact: true }
    }

    /// Those found, and an unbiased estimate of those missed.
    pub fn contacts(&self) -> u64 {
        self.contacts
    }

    /// The lower end of a 95% interval. It is never below the number found.
    pub fn low(&self) -> u64 {
        self.low
    }

    /// The upper end of that interval. Unless the frame is exact, it is above the number found.
    pub fn high(&self) -> u64 {
        self.high
    }

    /// Whether the exact answer fitted in the budget, so that nothing was missed.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }
}

/// Gives a frame its estimate, and leaves in its trials the pairs that are to stay active.
pub(crate) fn review(job: &Job, sampling: &Sampling, found: &mut Found) -> Result<()> {
    let Some(Sampled { trials, probes, tickets }) = &mut found.sampled else {
        let (mut trials, kept) = (Vec::new(), found.keys.len().min(MAX_SAMPLED as usize));
        memory::extend(&mut trials, found.keys[..kept].iter().map(|&key| Trial::new(key, CERTAIN | RECENT)))?;
        found.sampled = Some(Sampled { trials, ..Sampled::default() });
        return Ok(());
    };
    trials.retain_mut(|trial| {
        trial.state = trial.state & !(POSSIBLE | CERTAIN) | if job.is_contact(trial) { CERTAIN } else { 0 };
        trial.state & (CERTAIN | NEAR) != 0
    });

    found.stats.nodes_visited += tickets.iter().map(|ticket| u64::from(ticket.steps)).sum::<u64>();
    let mut missed = Missed::default();
    for (ticket, probes) in tickets.iter().zip(probes.chunks(sampling.probes_each.max(1) as usize)) {
        missed.add(sampling, ticket, probes.iter().filter(|probe| job.is_contact(probe)).count());
        found.stats.pair_tests += if ticket.pairs > 0 { probes.len() as u64 } else { 0 };
    }
    keep_hits(job, probes, trials)?;
    let count = found.keys.len() as u64;
    let most = if probes.is_empty() { all_pairs(job) } else { missed.high().ceil() as u64 };
    let in_all = |missed: u64| count.saturating_add(missed).min(all_pairs(job));
    found.estimate = Some(Estimate {
        contacts: in_all(missed.total.round() as u64),
        low: in_all(missed.low() as u64),
        high: in_all(most).max(count + 1),
        is_exact: false,
    });
    Ok(())
}

/// A probe's hit may be the only sign of a patch, so the next frame follows it.
fn keep_hits(job: &Job, probes: &[Trial], trials: &mut Vec<Trial>) -> Result<()> {
    let mut hits: Vec<_> =
        probes.iter().filter(|probe| job.is_contact(probe)).map(|probe| probe.key).collect();
    hits.sort_unstable();
    hits.dedup();
    memory::extend(trials, hits.into_iter().map(|key| Trial::new(key, CERTAIN | RECENT)))
}

fn all_pairs(job: &Job) -> u64 {
    let count = |set: usize| u64::from(job.sets[set].count);
    let pairs = |a: usize, b: usize| if a == b { count(a) * (count(a) - 1) / 2 } else { count(a) * count(b) };
    job.walks.iter().map(|walk| pairs(walk.queries, walk.targets)).sum()
}

/// A sum over independent tickets, each of whose hits counts for one over its chance.
#[derive(Default)]
struct Missed {
    total: f64,
    /// Half the squared differences between neighbouring tickets. Each has its own stretch of the
    /// leaves, so on average this bounds the total's variance.
    variance: f64,
    last: f64,
    /// The most that one hit could have counted for.
    heaviest: f64,
}

impl Missed {
    fn add(&mut self, sampling: &Sampling, ticket: &Ticket, hits: usize) {
        // Without the hierarchy, the multiplier is all target leaves, and either side can draw a pair.
        let shared = if sampling.parts.hierarchy { 1 } else { 2 * TICKET_LEAVES };
        let each_pair = f64::from(ticket.chance[1]) * f64::from(ticket.multiplier)
            / (f64::from(ticket.chance[0]) * f64::from(sampling.probes()) * shared as f64);
        let sum = hits as f64 * each_pair * f64::from(ticket.pairs);
        self.total += sum;
        self.variance += sum * (sum - std::mem::replace(&mut self.last, sum));
        // Even if no ticket held a pair, a leaf that none picked may.
        let pairs = ticket.pairs.max(SAMPLED_LEAF_SIZE.pow(2) as u32);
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

/// Wilson and Hilferty's approximation, at a normal quantile.
fn gamma_quantile(mean: f64, variance: f64, normal: f64) -> f64 {
    let ninth = variance / (9.0 * mean * mean);
    let root = (1.0 - ninth + normal * ninth.sqrt()).max(0.0);
    mean * root * root * root
}

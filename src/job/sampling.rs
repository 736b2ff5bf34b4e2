//! One frame of sampling: how its budget is dealt, and what it leaves for the host.
//! docs/sampling.md describes the method.

use bytemuck::{Pod, Zeroable};

use super::{Class, Job, MAX_SETS, Walk};
use crate::ContactKey;

/// The most pair tests that a frame samples. Their records then fit one binding on any GPU.
pub(crate) const MAX_SAMPLED: u32 = 1 << 22;
/// On every device.
pub(crate) const SAMPLED_LEAF_SIZE: usize = 8;

/// The most target leaves that a ticket keeps, and the most steps that its walk takes at a go.
pub(crate) const TICKET_LEAVES: usize = 32;
pub(crate) const TICKET_STEPS: u32 = 2048;
/// In a pile of at least this many leaves, a ticket's walk enters only every so many runs of `PILE_RUN` leaves,
/// which leaves it about `TICKET_LEAVES`. Its steps then grow only with the depth of the tree.
pub(crate) const PILE_LEAVES: u32 = 256;
pub(crate) const PILE_RUN: u32 = 8;
/// How many leaves a ticket looks at for one with recent hits.
pub(crate) const HOT_TRIES: u32 = 16;
const DRAWS_EACH_TICKET: u32 = 64;
/// The first round of draws spends one in this many of the tests that are left.
const FIRST_DRAWS_SHARE: u32 = 3;

/// A round with little to spend takes the steps of only some groups of this many trials.
pub(crate) const THINNED_TOGETHER: usize = 64;

/// One pair test in this many is a probe.
const PROBE_SHARE: u32 = 10;
/// Probes share a ticket only once there are this many tickets, which keeps the estimate's variance well known.
const FEW_TICKETS: u32 = 1024;
const PROBES_EACH_TICKET: u32 = 10;
/// Of all leaves together.
pub(crate) const MAX_CROWDING: u32 = 1 << 25;
/// The most steps that are spent on finding a target leaf to measure the crowding from.
pub(crate) const CROWDING_STEPS: u32 = 96;
/// Probes pick leaves evenly with this many times the weight that they give to crowding.
pub(crate) const EVEN_SHARES: u32 = 7;
// Picking a leaf squares a count of tickets, and adds a weight.
const _: () = assert!(((MAX_SAMPLED - MAX_SAMPLED / 11) / DRAWS_EACH_TICKET).pow(2) < u32::MAX - (1 << 29));

/// The streams of random numbers.
pub(crate) const PICK: u32 = 0;
pub(crate) const THIN: u32 = 1;
pub(crate) const NARROW: u32 = 2;
pub(crate) const PROBE: u32 = 3;
/// Each round adds its number.
pub(crate) const ROUND: u32 = 4;

/// A pair that was tested, or is about to be.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Trial {
    pub key: ContactKey,
    /// The gap less the margin, by the integer proxy. Before the test, that of the pair it came from.
    pub excess: f32,
    /// Its steps that are yet to be taken, each feature's corner, and the flags below.
    pub state: u32,
}

/// A step replaces one feature by a neighbour. `a` has the low bits of a state, and `b` the next.
pub(crate) const STEPS_EACH: u32 = 12;
pub(crate) const ALL_STEPS: u32 = (1 << (2 * STEPS_EACH)) - 1;
/// Two bits for each feature: an edge's end that is nearer the closest point, or a face's furthest corner.
pub(crate) const CORNER_SHIFT: u32 = 2 * STEPS_EACH;
/// Worth keeping for the next frame.
pub(crate) const NEAR: u32 = 1 << 28;
/// What `f32` shows. Drivers differ in these, so nothing steers by them before the referee has spoken.
pub(crate) const POSSIBLE: u32 = 1 << 29;
pub(crate) const CERTAIN: u32 = 1 << 30;

/// It is new, or has moved since it was last tested.
pub(crate) const RECENT: u32 = 1 << 31;

/// Above every pair's excess.
pub(crate) const FURTHEST: f32 = 1e30;

/// A bid for a new pair is its round, then its source's place, then its step.
pub(crate) const BID_STEP_BITS: u32 = 5;
pub(crate) const BID_ROUND_SHIFT: u32 = BID_STEP_BITS + MAX_SAMPLED.ilog2();

impl Trial {
    /// A pair that came from no other.
    pub fn new(key: ContactKey, state: u32) -> Self {
        Self { key, excess: FURTHEST, state }
    }
}

/// A leaf that was picked at random, with some of the leaves that it overlaps.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct Ticket {
    /// For a probe's ticket, the chance of its leaf being picked, as a fraction.
    pub chance: [u32; 2],
    /// How many pairs of elements it holds, and how many times as many they stand for.
    pub pairs: u32,
    pub multiplier: u32,
    /// Its place among the job's [`sides`](Job::sides), its leaf, and the place of that leaf's first element.
    pub side: u32,
    pub leaf: u32,
    pub first: u32,
    /// The nodes that its walks visited.
    pub steps: u32,
}

/// Keeps the sum of all tickets' weights in range.
pub(crate) const MAX_PAIR_WEIGHT: u32 = 4;

impl Ticket {
    /// Each of its pairs' share of the search's draws.
    pub fn pair_weight(&self) -> u32 {
        self.multiplier.min(MAX_PAIR_WEIGHT)
    }
}

/// A walk, or its reverse. A pair of leaves is drawn only from the smaller of the two.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Side {
    pub walk: Walk,
    pub reversed: bool,
}

impl Job {
    /// Whether a pile among a side's targets would not show among its queries. A moving mesh's does.
    pub fn looks_across(&self, Side { walk, .. }: &Side) -> bool {
        let is_mesh = |set: usize| set >= MAX_SETS / 2 && self.sets[set].class != Class::Particles;
        walk.queries != walk.targets && !(is_mesh(walk.queries) && is_mesh(walk.targets))
    }

    pub fn sides(&self) -> Vec<Side> {
        let both = |&walk: &Walk| {
            let back = Walk { queries: walk.targets, targets: walk.queries, ..walk };
            let sides = [Side { walk, reversed: false }, Side { walk: back, reversed: true }];
            sides.into_iter().take(if walk.queries == walk.targets { 1 } else { 2 })
        };
        self.walks.iter().flat_map(both).collect()
    }

    /// Those whose trees are built.
    pub fn particle_sets(&self) -> Vec<usize> {
        (0..self.sets.len())
            .filter(|&set| self.sets[set].class == Class::Particles && self.walks_over(set))
            .collect()
    }

    pub fn is_contact(&self, trial: &Trial) -> bool {
        trial.state & CERTAIN != 0 || trial.state & POSSIBLE != 0 && self.referee(trial.key)
    }
}

/// Which parts of the method are on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Parts {
    pub hierarchy: bool,
    pub bias: bool,
    pub descent: bool,
    pub active_pairs: bool,
}

/// A batch of new pairs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Round {
    /// Whether they are drawn, or stepped to.
    pub draws: bool,
    /// It may spend one in `divisor` of the tests that are left below `ceiling`.
    pub ceiling: u32,
    pub divisor: u32,
    /// The steps of about this many trials are taken for every eight tests that it may spend.
    pub eagerness: u32,
}

pub(crate) struct Sampling {
    pub budget: u64,
    pub seed: [u32; 2],
    pub parts: Parts,
    pub has_faces: bool,
    /// Independent draws, from which the total is estimated.
    pub probe_tickets: u32,
    pub probes_each: u32,
    /// The tests that are left for the search.
    pub room: u32,
    /// Distinct pairs that pass the filters, and at most `room`.
    pub retests: Vec<Trial>,
    /// A bit for each vertex, edge and face in turn, set if it had a recent hit. Empty without any.
    pub heat: Vec<u32>,
}

impl Sampling {
    pub fn new(budget: u64, seed: [u32; 2], parts: Parts) -> Self {
        let sampled = budget.min(MAX_SAMPLED.into()) as u32;
        let probes = sampled.div_ceil(PROBE_SHARE);
        let probe_tickets = probes.min(FEW_TICKETS.max(probes / PROBES_EACH_TICKET));
        let probes_each = probes / probe_tickets.max(1);
        let room = sampled - probe_tickets * probes_each;
        Self {
            budget,
            seed,
            parts,
            has_faces: false,
            probe_tickets,
            probes_each,
            room,
            retests: Vec::new(),
            heat: Vec::new(),
        }
    }

    pub fn probes(&self) -> u32 {
        self.probe_tickets * self.probes_each
    }

    /// Those of the probes come first.
    pub fn tickets(&self) -> u32 {
        let draws = self.room - self.retests.len() as u32;
        // With nothing known of a mesh yet, steps take all that the first draws leave.
        let is_mostly_steps = self.parts.descent && self.has_faces && self.retests.is_empty();
        let each = DRAWS_EACH_TICKET * if is_mostly_steps { FIRST_DRAWS_SHARE } else { 1 };
        self.probe_tickets + draws.div_ceil(each).max(draws.min(FEW_TICKETS / 16))
    }

    /// Of the set of tested pairs, and of the table in which new ones compete.
    pub fn slots(&self) -> u32 {
        (2 * self.room).next_power_of_two().max(1024)
    }

    /// Follows the known pairs first, then draws and follows those, and spends what is left on draws.
    pub fn rounds(&self) -> Vec<Round> {
        let draws = |divisor| Round { draws: true, ceiling: self.room, divisor, eagerness: 0 };
        if !self.parts.descent {
            return vec![draws(1)];
        }
        // A trial may lead to many new pairs or to none, so the rounds start modestly and end with all.
        let steps = |ceiling, eagerness: &'static [u32]| {
            eagerness.iter().map(move |&eagerness| Round { draws: false, ceiling, divisor: 1, eagerness })
        };
        // Where every trial is new, a few of them lead to as many pairs as can be paid for.
        let (of_known, of_drawn): (&[_], _) = if self.retests.is_empty() {
            (&[], &[2, 2, 8, 32, 128])
        } else {
            (&[2, 8], &[2, 8, 32, 128, 128])
        };
        let following = steps(self.room - self.room / 10, of_known);
        following
            .chain([draws(FIRST_DRAWS_SHARE)])
            .chain(steps(self.room, of_drawn))
            .chain([draws(1)])
            .collect()
    }
}

/// What a backend hands back beside the contacts, if it sampled.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sampled {
    pub trials: Vec<Trial>,
    /// Ticket after ticket. Only those outside `trials` have any flags.
    pub probes: Vec<Trial>,
    /// Those of the probes come first.
    pub tickets: Vec<Ticket>,
}

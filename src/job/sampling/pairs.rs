//! One frame of sampling: how its budget is dealt, and what it leaves for the host.
//! docs/sampling.md describes the method.

use bytemuck::{Pod, Zeroable};

use crate::job::Job;
use crate::job::sets::{MAX_SETS, PrimitiveClass, Traversal};
use crate::types::ContactKey;

/// The most pair tests that a frame samples. Their records then fit one binding on any GPU.
pub(crate) const MAX_SAMPLED: u32 = 1 << 22;
/// On every device.
pub(crate) const SAMPLED_LEAF_SIZE: usize = 8;

/// The most target leaves that a leaf sample keeps, and the most steps that its traversal takes at a go.
pub(crate) const MAX_TARGET_LEAVES: usize = 32;
pub(crate) const LEAF_SAMPLE_STEPS: u32 = 2048;
/// In a pile of at least this many leaves, a leaf sample's traversal enters only every so many runs of
/// `PILE_RUN` leaves, which leaves it about `MAX_TARGET_LEAVES`. Its steps then grow only with the depth of the BVH.
pub(crate) const PILE_LEAVES: u32 = 256;
pub(crate) const PILE_RUN: u32 = 8;
/// How many leaves a leaf sample looks at for one with recent hits.
pub(crate) const HOT_TRIES: u32 = 16;
const DRAWS_EACH_LEAF_SAMPLE: u32 = 64;
/// The first round of draws spends one in this many of the tests that are left.
const FIRST_DRAWS_SHARE: u32 = 3;

/// A round with little to spend takes the steps of only some groups of this many pair samples.
pub(crate) const THINNED_TOGETHER: usize = 64;

/// One pair test in this many is a probe.
const PROBE_SHARE: u32 = 10;
/// Probes share a leaf sample only once there are this many leaf samples, which keeps the estimate's variance
/// well known.
const FEW_LEAF_SAMPLES: u32 = 1024;
const PROBES_EACH_LEAF_SAMPLE: u32 = 10;
/// Of all leaves together.
pub(crate) const MAX_CROWDING: u32 = 1 << 25;
/// The most steps that are spent on finding a target leaf to measure the crowding from.
pub(crate) const CROWDING_STEPS: u32 = 96;
/// Probes pick leaves evenly with this many times the weight that they give to crowding.
pub(crate) const EVEN_SHARES: u32 = 7;
// Picking a leaf squares a count of leaf samples, and adds a weight.
const _: () =
    assert!(((MAX_SAMPLED - MAX_SAMPLED / 11) / DRAWS_EACH_LEAF_SAMPLE).pow(2) < u32::MAX - (1 << 29));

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
pub(crate) struct PairSample {
    pub key: ContactKey,
    /// The gap less the margin, in fixed point. Before the test, that of the pair it came from.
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
/// What `f32` shows. Drivers differ in these, so nothing steers by them before the exact test.
pub(crate) const POSSIBLE: u32 = 1 << 29;
pub(crate) const CERTAIN: u32 = 1 << 30;

/// It is new, or has moved since it was last tested.
pub(crate) const RECENT: u32 = 1 << 31;

/// Above every pair's excess.
pub(crate) const FURTHEST: f32 = 1e30;

/// A bid for a new pair is its round, then its source's place, then its step.
pub(crate) const BID_STEP_BITS: u32 = 5;
pub(crate) const BID_ROUND_SHIFT: u32 = BID_STEP_BITS + MAX_SAMPLED.ilog2();

impl PairSample {
    /// A pair that came from no other.
    pub fn new(key: ContactKey, state: u32) -> Self {
        Self { key, excess: FURTHEST, state }
    }
}

/// A leaf that was picked at random, with some of the leaves that it overlaps.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct LeafSample {
    /// For a probe's leaf sample, the chance of its leaf being picked, as a fraction.
    pub chance: [u32; 2],
    /// How many pairs of primitives it holds, and how many times as many they stand for.
    pub pairs: u32,
    pub multiplier: u32,
    /// Its place among the job's [`sides`](Job::sides), its leaf, and the place of that leaf's first primitive.
    pub side: u32,
    pub leaf: u32,
    pub first: u32,
    /// The nodes that its traversals visited.
    pub steps: u32,
}

/// Keeps the sum of all leaf samples' weights in range.
pub(crate) const MAX_PAIR_WEIGHT: u32 = 4;

impl LeafSample {
    /// Each of its pairs' share of the search's draws.
    pub fn pair_weight(&self) -> u32 {
        self.multiplier.min(MAX_PAIR_WEIGHT)
    }
}

/// A traversal, or its reverse. A pair of leaves is drawn only from the smaller of the two.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Side {
    pub traversal: Traversal,
    pub reversed: bool,
}

impl Job {
    /// Whether a pile among a side's targets would not show among its queries. A moving mesh's does.
    pub fn looks_across(&self, Side { traversal, .. }: &Side) -> bool {
        let is_mesh = |set: usize| set >= MAX_SETS / 2 && self.sets[set].class != PrimitiveClass::Particles;
        traversal.queries != traversal.targets && !(is_mesh(traversal.queries) && is_mesh(traversal.targets))
    }

    pub fn sides(&self) -> Vec<Side> {
        let both = |&traversal: &Traversal| {
            let back = Traversal { queries: traversal.targets, targets: traversal.queries, ..traversal };
            let sides = [Side { traversal, reversed: false }, Side { traversal: back, reversed: true }];
            sides.into_iter().take(if traversal.queries == traversal.targets { 1 } else { 2 })
        };
        self.traversals().iter().flat_map(both).collect()
    }

    /// Those whose BVHs are built.
    pub fn particle_sets(&self) -> Vec<usize> {
        (0..self.sets.len())
            .filter(|&set| self.sets[set].class == PrimitiveClass::Particles && self.needs_bvh(set))
            .collect()
    }

    pub fn is_contact(&self, pair_sample: &PairSample) -> bool {
        pair_sample.state & CERTAIN != 0
            || pair_sample.state & POSSIBLE != 0 && self.exact().is_contact(pair_sample.key)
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
    /// The steps of about this many pair samples are taken for every eight tests that it may spend.
    pub eagerness: u32,
}

#[derive(Clone)]
pub(crate) struct Sampling {
    pub budget: u64,
    pub seed: [u32; 2],
    pub parts: Parts,
    pub has_faces: bool,
    /// Independent draws, from which the total is estimated.
    pub probe_leaf_samples: u32,
    pub probes_each: u32,
    /// The tests that are left for the search.
    pub search_budget: u32,
    /// Distinct pairs that pass the filters, and at most `search_budget`.
    pub retests: Vec<PairSample>,
    /// A bit for each vertex, edge and face in turn, set if it had a recent hit. Empty without any.
    pub heat: Vec<u32>,
}

impl Sampling {
    pub fn new(budget: u64, seed: [u32; 2], parts: Parts) -> Self {
        let sampled = budget.min(MAX_SAMPLED.into()) as u32;
        let probes = sampled.div_ceil(PROBE_SHARE);
        let probe_leaf_samples = probes.min(FEW_LEAF_SAMPLES.max(probes / PROBES_EACH_LEAF_SAMPLE));
        let probes_each = probes / probe_leaf_samples.max(1);
        let search_budget = sampled - probe_leaf_samples * probes_each;
        Self {
            budget,
            seed,
            parts,
            has_faces: false,
            probe_leaf_samples,
            probes_each,
            search_budget,
            retests: Vec::new(),
            heat: Vec::new(),
        }
    }

    pub fn probes(&self) -> u32 {
        self.probe_leaf_samples * self.probes_each
    }

    /// Those of the probes come first.
    pub fn leaf_samples(&self) -> u32 {
        let draws = self.search_budget - self.retests.len() as u32;
        // With nothing known of a mesh yet, steps take all that the first draws leave.
        let is_mostly_steps = self.parts.descent && self.has_faces && self.retests.is_empty();
        let each = DRAWS_EACH_LEAF_SAMPLE * if is_mostly_steps { FIRST_DRAWS_SHARE } else { 1 };
        self.probe_leaf_samples + draws.div_ceil(each).max(draws.min(FEW_LEAF_SAMPLES / 16))
    }

    /// Of the set of tested pairs, and of the table in which new ones compete.
    pub fn slots(&self) -> u32 {
        (2 * self.search_budget).next_power_of_two().max(1024)
    }

    /// Follows the known pairs first, then draws and follows those, and spends what is left on draws.
    pub fn rounds(&self) -> Vec<Round> {
        let draws = |divisor| Round { draws: true, ceiling: self.search_budget, divisor, eagerness: 0 };
        if !self.parts.descent {
            return vec![draws(1)];
        }
        // A pair sample may lead to many new pairs or to none, so the rounds start modestly and end with all.
        let steps = |ceiling, eagerness: &'static [u32]| {
            eagerness.iter().map(move |&eagerness| Round { draws: false, ceiling, divisor: 1, eagerness })
        };
        // Where every pair sample is new, a few of them lead to as many pairs as can be paid for.
        let (of_known, of_drawn): (&[_], _) = if self.retests.is_empty() {
            (&[], &[2, 2, 8, 32, 128])
        } else {
            (&[2, 8], &[2, 8, 32, 128, 128])
        };
        let following = steps(self.search_budget - self.search_budget / 10, of_known);
        following
            .chain([draws(FIRST_DRAWS_SHARE)])
            .chain(steps(self.search_budget, of_drawn))
            .chain([draws(1)])
            .collect()
    }
}

/// What a backend hands back beside the contacts, if it sampled.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sampled {
    pub pair_samples: Vec<PairSample>,
    /// Leaf sample after leaf sample. Only those outside `pair_samples` have any flags.
    pub probes: Vec<PairSample>,
    /// Those of the probes come first.
    pub leaf_samples: Vec<LeafSample>,
}

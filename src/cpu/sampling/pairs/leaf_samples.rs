//! Finds for each leaf sample's leaf the leaves that it overlaps and is to draw from.

use std::ops::Range;

use super::Context;
use super::pick::crowding_at;
use crate::cpu::bvh::Bvh;
use crate::cpu::bvh::primitives::Primitives;
use crate::geometry::aabb::{self, Aabb};
use crate::geometry::lattice;
use crate::job::bvh::leaf_node;
use crate::job::hash::{mix, random};
use crate::job::sampling::pairs::{
    LEAF_SAMPLE_STEPS, LeafSample, MAX_TARGET_LEAVES, NARROW, PILE_LEAVES, PILE_RUN, SAMPLED_LEAF_SIZE, Side,
    THIN,
};

/// A target leaf of a leaf sample.
#[derive(Clone, Copy, Default, bytemuck::Zeroable)]
pub(crate) struct LeafPair {
    /// The place of its first primitive.
    pub first: u32,
    /// A bit for each primitive that can be drawn, of the leaf sample's leaf and of this one.
    pub lanes: [u8; 2],
    /// The leaf sample's pairs up to and including these.
    pub end: u16,
}

pub(crate) type SampledLeafPairs = [LeafPair; MAX_TARGET_LEAVES];

/// A fair sample of a traversal's leaves: each is kept if its hash has `level` leading zeros.
struct Kept {
    leaves: [u32; MAX_TARGET_LEAVES + 1],
    len: usize,
    level: u32,
    salt: u32,
    /// Of all the traversals that were made for it.
    steps: u32,
}

/// The runs of [`PILE_RUN`] leaves that a traversal may enter: one in `stride`, a power of two.
#[derive(Clone, Copy)]
struct Stripes {
    stride: u32,
    phase: u32,
}

impl Stripes {
    fn include_any(self, leaves: Range<u32>) -> bool {
        let run = leaves.start / PILE_RUN;
        (run + (self.phase.wrapping_sub(run) & (self.stride - 1))) * PILE_RUN < leaves.end
    }
}

impl Kept {
    fn offer(&mut self, leaf: u32) {
        let stays = |leaf: u32, level| mix(leaf ^ self.salt).leading_zeros() >= level;
        self.leaves[self.len] = leaf;
        self.len += usize::from(stays(leaf, self.level));
        while self.len > MAX_TARGET_LEAVES {
            self.level += 1;
            for place in 0..std::mem::take(&mut self.len) {
                self.leaves[self.len] = self.leaves[place];
                self.len += usize::from(stays(self.leaves[place], self.level));
            }
        }
    }
}

impl Context<'_> {
    pub(crate) fn issue(&self, number: u32, leaf_pairs: &mut SampledLeafPairs) -> LeafSample {
        let leaf_sample = self.pick(number);
        let (side, leaf) = (leaf_sample.side as usize, leaf_sample.leaf as usize);
        let traversal = self.sides[side].traversal;
        let (queries, targets) = (&self.bvhs[traversal.queries], &self.bvhs[traversal.targets]);
        let salt = random(self.sampling.seed, THIN, number);
        let mut kept = Kept { leaves: [0; MAX_TARGET_LEAVES + 1], len: 0, level: 0, salt, steps: 0 };
        let mut multiplier = targets.leaves.len() as u32;
        if self.sampling.parts.hierarchy {
            multiplier = self.cover(number, self.sides[side], leaf, &mut kept);
        } else {
            (0..MAX_TARGET_LEAVES as u32).for_each(|draw| kept.offer(mix(salt ^ mix(draw)) % multiplier));
        }

        let lanes = |own: &Bvh<6>, leaf: usize, other: &Bvh<6>, other_leaf: usize| {
            let is_biased = self.sampling.parts.bias && self.sampling.parts.hierarchy;
            let reaching =
                if is_biased { reaching(own, leaf, leaf_aabb(other, other_leaf)) } else { u8::MAX };
            reaching & own.occupied_lanes(leaf) as u8
        };
        let mut pairs = 0;
        for (leaf_pair, &target) in leaf_pairs.iter_mut().zip(&kept.leaves[..kept.len]) {
            let target = target as usize;
            // The leaf sample's own leaf is at hand, and may spare fetching the other.
            let ours = lanes(queries, leaf, targets, target);
            let lanes = [ours, if ours == 0 { 0 } else { lanes(targets, target, queries, leaf) }];
            let [ours, theirs] = lanes.map(u8::count_ones);
            let is_itself =
                self.sampling.parts.hierarchy && (traversal.queries, leaf) == (traversal.targets, target);
            pairs += if is_itself { ours * (ours - 1) / 2 } else { ours * theirs };
            *leaf_pair = LeafPair { first: targets.nodes[leaf_node(target)].link, lanes, end: pairs as u16 };
        }
        leaf_pairs[kept.len..].fill(LeafPair { end: pairs as u16, ..LeafPair::default() });
        LeafSample {
            pairs,
            multiplier,
            steps: kept.steps,
            first: queries.nodes[leaf_node(leaf)].link,
            ..leaf_sample
        }
    }

    /// Keeps a fair sample of the leaves to draw from, and returns how many each stands for.
    fn cover(&self, number: u32, side: Side, leaf: usize, kept: &mut Kept) -> u32 {
        let [own, other] = [side.traversal.queries, side.traversal.targets]
            .map(|set| Primitives::new(&self.job.input, &self.job.sets[set]));
        let (queries, targets) = (&self.bvhs[side.traversal.queries], &self.bvhs[side.traversal.targets]);
        let mut run = 0..targets.leaves.len();
        if self.job.input.tables.at.world_bits > 0 {
            run = targets.leaves_of(&other, own.world(queries.leaves[leaf].ids[0]));
        }
        let pile = crowding_at(self.job, self.bvhs, &side, leaf).min(run.len() as u32);
        let stride = if pile < PILE_LEAVES { 1 } else { 1 << (pile / MAX_TARGET_LEAVES as u32).ilog2() };
        // A traversal that is too long is started again on a random quarter of its run.
        let (mut quarters, mut multiplier) = (random(self.sampling.seed, NARROW, number), stride);
        let stripes = Stripes { stride, phase: mix(quarters) };
        while !self.traverse(side, leaf, run.clone(), stripes, kept) {
            let quarter = |count: usize| run.start + run.len() * count / 4;
            run = quarter(quarters as usize % 4)..quarter(quarters as usize % 4 + 1);
            (quarters, multiplier, kept.len, kept.level) = (quarters / 4, 4 * multiplier, 0, 0);
        }
        multiplier << kept.level
    }

    /// Returns whether it got to the end.
    fn traverse(
        &self,
        Side { traversal, .. }: Side,
        leaf: usize,
        run: Range<usize>,
        stripes: Stripes,
        kept: &mut Kept,
    ) -> bool {
        let (nodes, own) =
            (&self.bvhs[traversal.targets].nodes, leaf_aabb(&self.bvhs[traversal.queries], leaf));
        let own_size = lattice::size(own);
        let mut at = if run.start > 0 { nodes[leaf_node(run.start - 1)].escape as usize } else { 0 };
        let (mut next, mut steps) = (run.start, 0);
        while next < run.end && steps < LEAF_SAMPLE_STEPS {
            let node = &nodes[at];
            let size = lattice::size([node.lo, node.hi]);
            let reached = aabb::overlap(own, [node.lo, node.hi])
                & (size >= own_size)
                & stripes.include_any(next as u32..node.escape / 2);
            steps += 1;
            if reached && at % 2 == 0 {
                at = node.link as usize;
                continue;
            }
            if reached && (size, traversal.targets, at / 2) >= (own_size, traversal.queries, leaf) {
                kept.offer(at as u32 / 2);
            }
            at = node.escape as usize;
            next = at / 2;
        }
        kept.steps += steps;
        next >= run.end
    }
}

pub(crate) fn leaf_aabb(bvh: &Bvh<6>, leaf: usize) -> Aabb {
    let node = &bvh.nodes[leaf_node(leaf)];
    [node.lo, node.hi]
}

/// A bit for each of a leaf's primitives whose AABB meets `other`.
pub(crate) fn reaching(bvh: &Bvh<6>, leaf: usize, other: Aabb) -> u8 {
    let (columns, mut meets) = (&bvh.leaves[leaf].columns, [true; SAMPLED_LEAF_SIZE]);
    for axis in 0..3 {
        for (lane, meets) in meets.iter_mut().enumerate() {
            *meets &= (columns[axis][lane] <= other[1][axis]) & (other[0][axis] <= columns[3 + axis][lane]);
        }
    }
    // Gathers the lowest bit of each byte in the highest byte.
    (u64::from_le_bytes(meets.map(u8::from)).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
}

//! Turns a number into one of a leaf sample's pairs.

use super::Context;
use super::leaf_samples::SampledLeafPairs;
use crate::cpu::broadphase::queue::LANE_LISTS;
use crate::job::sampling::pairs::{LeafSample, PairSample, Side};
use crate::types::ContactKey;

impl Context<'_> {
    /// The pair sample has a step, to itself, if the pair may be tested.
    pub(crate) fn draw(
        &self,
        leaf_sample: &LeafSample,
        leaf_pairs: &SampledLeafPairs,
        number: u32,
    ) -> PairSample {
        let leaf_pair =
            leaf_pairs[leaf_pairs.partition_point(|leaf_pair| u32::from(leaf_pair.end) <= number)];
        let (rank, width) = (u32::from(leaf_pair.end) - 1 - number, leaf_pair.lanes[1].count_ones());
        let Side { traversal, reversed } = self.sides[leaf_sample.side as usize];
        let is_itself = self.sampling.parts.hierarchy
            && (traversal.queries, leaf_sample.first) == (traversal.targets, leaf_pair.first);
        // Within one leaf, each primitive is paired with those up to half way round from it.
        let ours = if is_itself { (rank + rank / width + 1) % width } else { rank / width };
        let a = self.bvhs[traversal.queries].ids
            [(leaf_sample.first + set_bit(leaf_pair.lanes[0], ours)) as usize];
        let b = self.bvhs[traversal.targets].ids
            [(leaf_pair.first + set_bit(leaf_pair.lanes[1], rank % width)) as usize];
        let key = if reversed {
            ContactKey::of(traversal.kind, b, a)
        } else {
            ContactKey::of(traversal.kind, a, b)
        };
        PairSample::new(key, self.job.input.tables.allows(key).into())
    }
}

fn set_bit(bits: u8, rank: u32) -> u32 {
    (LANE_LISTS[usize::from(bits)] >> (8 * rank)) as u32 % 8
}

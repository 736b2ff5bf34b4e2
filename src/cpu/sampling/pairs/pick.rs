//! Picks each leaf sample's leaf.

use rayon::prelude::*;

use super::Context;
use super::leaf_samples::leaf_aabb;
use crate::cpu::BLOCK;
use crate::cpu::bvh::Bvh;
use crate::geometry::aabb::{self, Aabb};
use crate::geometry::lattice;
use crate::job::Job;
use crate::job::bvh::leaf_node;
use crate::job::hash::random;
use crate::job::sampling::pairs::{
    CROWDING_STEPS, EVEN_SHARES, HOT_TRIES, LeafSample, MAX_CROWDING, PICK, Sampling, Side,
};
use crate::types::{Result, memory};

/// Fills `starts` with where each leaf's crowding starts among that of all sides' query leaves, and then the total.
pub(crate) fn measure_crowding(
    job: &Job,
    bvhs: &[Bvh<6>],
    sides: &[Side],
    starts: &mut Vec<u32>,
) -> Result<()> {
    let choices = sides.iter().map(|side| bvhs[side.traversal.queries].leaves.len()).sum::<usize>();
    starts.clear();
    memory::reserve(starts, choices + 1)?;
    for side in sides {
        let leaves = (0..bvhs[side.traversal.queries].leaves.len()).into_par_iter().with_min_len(BLOCK);
        starts.par_extend(
            leaves.map(|leaf| crowding_at(job, bvhs, side, leaf).min(MAX_CROWDING / choices as u32)),
        );
    }
    starts.push(0);
    starts.iter_mut().fold(0, |before, start| before + std::mem::replace(start, before));
    Ok(())
}

/// About how many of a side's target leaves cover the centre of one of its query leaves.
pub(crate) fn crowding_at(job: &Job, bvhs: &[Bvh<6>], side: &Side, leaf: usize) -> u32 {
    let (own, other) = (&bvhs[side.traversal.queries], &bvhs[side.traversal.targets]);
    let centre = [lattice::centre(leaf_aabb(own, leaf)); 2];
    if job.looks_across(side) {
        return first_over(other, centre).map_or(0, |leaf| 1 + crowding(other, leaf, centre));
    }
    crowding(own, leaf, centre)
}

fn first_over(bvh: &Bvh<6>, point: Aabb) -> Option<usize> {
    let mut at = 0;
    for _ in 0..CROWDING_STEPS {
        let node = bvh.nodes[..2 * bvh.leaves.len()].get(at)?;
        at = match aabb::overlap(point, [node.lo, node.hi]) {
            true if at % 2 == 1 => return Some(at / 2),
            true => node.link as usize,
            false => node.escape as usize,
        };
    }
    None
}

/// About how many other leaves cover a point in this one, from those 1, 2, 4, … places along the BVH.
fn crowding(bvh: &Bvh<6>, leaf: usize, centre: Aabb) -> u32 {
    let covers = |other: usize| other < bvh.leaves.len() && aabb::overlap(centre, leaf_aabb(bvh, other));
    let at_stride = |stride: usize| {
        stride as u32 * (u32::from(covers(leaf + stride)) + u32::from(covers(leaf.wrapping_sub(stride))))
    };
    (0..u32::BITS).map(|octave| at_stride(1 << octave)).take_while(|&count| count > 0).sum()
}

impl Context<'_> {
    /// A leaf sample that has its leaf, and no pairs yet.
    pub(crate) fn pick(&self, number: u32) -> LeafSample {
        match number.checked_sub(self.sampling.probe_leaf_samples) {
            None => self.pick_for_probes(number),
            Some(rank) => self.pick_for_search(number, rank),
        }
    }

    /// A part of the weight follows the crowding, so that a small pile is not passed over.
    fn pick_for_probes(&self, number: u32) -> LeafSample {
        let choices = self.choices();
        let even = (EVEN_SHARES * self.crowding[choices as usize]).max(1);
        let (scale, floor) = ((choices / even).max(1), even.div_ceil(choices));
        let start = |choice: u32| scale * self.crowding[choice as usize] + floor * choice;
        let place = self.in_own_stretch(number, number, self.sampling.probe_leaf_samples, start(choices));
        let choice = (0..=choices.ilog2()).rev().fold(0, |choice, octave| {
            let next = choices.min(choice + (1 << octave));
            if start(next) <= place { next } else { choice }
        });
        LeafSample {
            chance: [start(choice + 1) - start(choice), start(choices)],
            ..self.leaf_sample_for(choice)
        }
    }

    /// Every other leaf sample looks for a leaf with recent hits.
    fn pick_for_search(&self, number: u32, rank: u32) -> LeafSample {
        let (Sampling { seed, probe_leaf_samples, heat, .. }, choices) = (self.sampling, self.choices());
        let count = self.sampling.leaf_samples() - probe_leaf_samples;
        let even = self.leaf_sample_for(self.in_own_stretch(number, rank, count, choices));
        if (number ^ seed[0]).is_multiple_of(2) || heat.is_empty() {
            return even;
        }
        let anywhere =
            |attempt| self.leaf_sample_for(random(*seed, PICK, number * HOT_TRIES + attempt) % choices);
        let mut tries = [even].into_iter().chain((1..HOT_TRIES).map(anywhere));
        tries.find(|leaf_sample| self.is_hot(leaf_sample)).unwrap_or(even)
    }

    /// A random place below `total`. Each of `count` leaf samples has its own stratum, which spreads them evenly.
    fn in_own_stretch(&self, number: u32, rank: u32, count: u32, total: u32) -> u32 {
        let any = random(self.sampling.seed, PICK, number * HOT_TRIES) % total;
        rank * (total / count) + (rank * (total % count) + any) / count
    }

    fn choices(&self) -> u32 {
        self.crowding.len() as u32 - 1
    }

    fn leaf_sample_for(&self, choice: u32) -> LeafSample {
        let leaves = |side: u32| self.bvhs[self.sides[side as usize].traversal.queries].leaves.len() as u32;
        let (mut side, mut leaf) = (0, choice);
        while leaf >= leaves(side) {
            (side, leaf) = (side + 1, leaf - leaves(side));
        }
        LeafSample { side, leaf, ..LeafSample::default() }
    }

    fn is_hot(&self, &LeafSample { side, leaf, .. }: &LeafSample) -> bool {
        let set = self.sides[side as usize].traversal.queries;
        let (bvh, kind) = (&self.bvhs[set], self.job.sets[set].class.feature());
        let [first, end] = [leaf, leaf + 1].map(|leaf| bvh.nodes[leaf_node(leaf as usize)].link as usize);
        let mut bits = bvh.ids[first..end].iter().map(|&id| self.job.input.tables.first_of(kind) + id);
        bits.any(|bit| self.sampling.heat[bit as usize / 32] >> (bit % 32) & 1 == 1)
    }
}

//! Sweep and prune on one axis: that on which the AABBs are most spread. Insertion sort keeps their lower
//! ends in order from frame to frame.

use std::ops::Range;

use rayon::prelude::*;

use super::{Method, Ranked, sample, sort_by};
use crate::cpu::BLOCK;
use crate::geometry::aabb::Aabb;
use crate::types::{Result, memory};

/// Beyond this many moves for each AABB, sorting anew is quicker than insertion.
const MOVES_EACH: usize = 16;

#[derive(Default)]
pub(crate) struct SweepAndPrune {
    axis: usize,
    order: Vec<Ranked>,
    /// For each place, the first whose AABB starts beyond its own.
    ends: Vec<u32>,
}

impl SweepAndPrune {
    pub fn update(&mut self, aabbs: &[Aabb], keeps_order: bool, spare: &mut Vec<Ranked>) -> Result<()> {
        let spreads = [0, 1, 2].map(|axis| spread(aabbs, axis));
        let widest = (0..3).max_by(|&a, &b| spreads[a].total_cmp(&spreads[b])).unwrap_or(0);
        let is_kept =
            keeps_order && self.order.len() == aabbs.len() && 1.5 * spreads[self.axis] >= spreads[widest];
        if !(is_kept && self.sort_by_insertion(aabbs)) {
            self.axis = widest;
            sort_by(aabbs, u32::BITS, |aabb| rank(aabb[0][widest]), spare, &mut self.order)?;
        }

        let Self { axis, order, ends } = self;
        memory::resize_for_overwrite(ends, aabbs.len())?;
        ends.par_iter_mut().with_min_len(BLOCK).enumerate().for_each(|(place, end)| {
            let upper = u64::from(rank(aabbs[order[place] as u32 as usize][1][*axis]));
            let is_within = |ranked: &Ranked| ranked >> 32 <= upper;
            let (rest, mut reach) = (&order[place..], 16);
            while rest.get(reach).is_some_and(is_within) {
                reach *= 4;
            }
            *end = (place + rest[..reach.min(rest.len())].partition_point(is_within)) as u32;
        });
        Ok(())
    }

    /// Returns false if it gave up.
    fn sort_by_insertion(&mut self, aabbs: &[Aabb]) -> bool {
        let Self { axis, order, .. } = self;
        order.par_iter_mut().with_min_len(BLOCK).for_each(|ranked| {
            let index = *ranked as u32;
            *ranked = u64::from(rank(aabbs[index as usize][0][*axis])) << 32 | u64::from(index);
        });
        let mut moves = 0;
        (1..order.len()).all(|from| {
            let (ranked, mut to) = (order[from], from);
            while to > 0 && order[to - 1] > ranked {
                order[to] = order[to - 1];
                to -= 1;
            }
            order[to] = ranked;
            moves += from - to;
            moves <= MOVES_EACH * (from + 1024)
        })
    }
}

impl Method for SweepAndPrune {
    #[cfg_attr(optimized, inline(always))]
    fn primitive(&self, place: usize) -> u32 {
        self.order[place] as u32
    }

    #[cfg_attr(optimized, inline(always))]
    fn runs(&self, place: usize) -> impl Iterator<Item = Range<usize>> {
        std::iter::once(place + 1..self.ends[place] as usize)
    }
}

/// Between the quartiles, so that a stray AABB does not choose the axis.
fn spread(aabbs: &[Aabb], axis: usize) -> f32 {
    let mut starts: Vec<_> = sample(aabbs).step_by(8).map(|aabb| aabb[0][axis]).collect();
    starts.sort_unstable_by(f32::total_cmp);
    starts[3 * starts.len() / 4] - starts[starts.len() / 4]
}

/// An integer with the order of the float, and the same for both zeros.
#[cfg_attr(optimized, inline(always))]
fn rank(value: f32) -> u32 {
    let bits = (value + 0.0).to_bits();
    bits ^ ((bits as i32 >> 31) as u32 | 1 << 31)
}

//! Finds the blocks that touch each other.

use rayon::prelude::*;

use super::crowding::Block;
use crate::geometry::aabb::{self, Aabb};

/// A pile would otherwise make the lists quadratic.
const MAX_NEIGHBOURS: usize = 64;
const FAN_OUT: usize = 8;

pub(super) fn neighbours(blocks: &[Block]) -> Vec<Vec<u32>> {
    // Blocks are in Morton order, so runs of them make a hierarchy.
    let mut levels = vec![blocks.iter().map(|block| block.bounds).collect::<Vec<_>>()];
    while let Some(level) = levels.last().filter(|level| level.len() > FAN_OUT) {
        levels
            .push(level.chunks(FAN_OUT).filter_map(|run| run.iter().copied().reduce(aabb::union)).collect());
    }
    let touching = |block: &Block| {
        let mut found = Vec::new();
        collect_touching(&levels, 0, block.bounds, &mut found);
        found
    };
    blocks.par_iter().with_min_len(256).map(touching).collect()
}

/// `first` is that of a run in the last of `levels`.
fn collect_touching(levels: &[Vec<Aabb>], first: usize, bounds: Aabb, found: &mut Vec<u32>) {
    let Some((level, below)) = levels.split_last() else { return };
    for (place, &other) in level.iter().enumerate().skip(first).take(FAN_OUT) {
        if found.len() < MAX_NEIGHBOURS && aabb::overlap(bounds, other) {
            match below {
                [] => found.push(place as u32),
                _ => collect_touching(below, place * FAN_OUT, bounds, found),
            }
        }
    }
}

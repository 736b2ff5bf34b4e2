//! The overlap walk. Sixteen neighbouring leaves go through the tree together, one to a lane.

use std::ops::Range;

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::Members;
use super::filters::LeafFilters;
use super::narrowphase::{Counts, LANES, Narrowphase, Packet, Search};
use super::pairings::Pairing;
use super::shapes::{load, splat_box};
use super::simd::dispatch;
use crate::geometry::aabb::{self, Aabb};
use crate::structure::leaf_node;
use crate::{ContactKey, Result};

/// Fewer query leaves than this are not worth a task of their own.
const MIN_TASK_LEAVES: usize = 8 * LANES;
/// Enough tasks to even out a scene whose density varies.
const TASKS_PER_THREAD: usize = 32;

/// The pairs that each task of each walk found.
#[derive(Default)]
pub(super) struct Parts {
    parts: Vec<Vec<ContactKey>>,
    filled: usize,
}

impl Parts {
    pub fn clear(&mut self) {
        self.filled = 0;
    }

    pub fn filled(&self) -> &[Vec<ContactKey>] {
        &self.parts[..self.filled]
    }

    pub fn take(&mut self, count: usize) -> &mut [Vec<ContactKey>] {
        self.filled += count;
        self.parts.resize_with(self.filled.max(self.parts.len()), Vec::new);
        &mut self.parts[self.filled - count..self.filled]
    }
}

/// Walks the query leaves through the target tree, and adds each task's pairs to `parts`.
pub(super) fn find<const Q: usize, const T: usize>(
    search: &Search<'_, Q, T>,
    pairing: impl Pairing<Q, T>,
    parts: &mut Parts,
) -> Result<Counts> {
    let leaf_count = search.queries.leaves.len();
    let task_leaves = (leaf_count / (TASKS_PER_THREAD * rayon::current_num_threads()))
        .max(MIN_TASK_LEAVES)
        .next_multiple_of(LANES);
    let parts = parts.take(leaf_count.div_ceil(task_leaves));
    let tasks = parts.par_iter_mut().with_max_len(1).enumerate().map(|(task, part)| {
        search.total.add(0)?;
        let leaves = task * task_leaves..leaf_count.min((task + 1) * task_leaves);
        // Moved out meanwhile: neighbouring vectors' lengths share a cache line.
        let mut keys = std::mem::take(part);
        keys.clear();
        let counts = dispatch!(search.level, simd => walk_task(simd, search, pairing, leaves, &mut keys));
        *part = keys;
        counts
    });
    tasks.try_reduce(Counts::default, |a, b| Ok(a + b))
}

#[inline(always)]
fn walk_task<const Q: usize, const T: usize, V: Simd>(
    simd: V,
    search: &Search<'_, Q, T>,
    pairing: impl Pairing<Q, T>,
    mut leaves: Range<usize>,
    keys: &mut Vec<ContactKey>,
) -> Result<Counts> {
    let mut narrowphase = Narrowphase::new(search, pairing, keys);
    while !leaves.is_empty() {
        let (world_end, targets) = world_at(search, leaves.start);
        let end = world_end.min(leaves.end);
        if !targets.is_empty() {
            for first in (leaves.start..end).step_by(LANES) {
                walk_packet(simd, search, first..end.min(first + LANES), targets.clone(), &mut narrowphase)?;
            }
        }
        leaves.start = end;
    }
    Ok(narrowphase.counts)
}

/// Where the query leaves of a leaf's world end, and that world's target leaves.
fn world_at<const Q: usize, const T: usize>(search: &Search<'_, Q, T>, leaf: usize) -> (usize, Range<usize>) {
    let Search { job, walk, queries, targets, .. } = search;
    if job.input.tables.at.world_bits == 0 {
        return (queries.leaves.len(), 0..targets.leaves.len());
    }
    let [own, other] = [walk.queries, walk.targets].map(|set| Members::new(&job.input, &job.sets[set]));
    let world = own.world(queries.leaves[leaf].ids[0]);
    (queries.leaves_of(&own, world).end, targets.leaves_of(&other, world))
}

#[inline(always)]
fn walk_packet<const Q: usize, const T: usize, P: Pairing<Q, T>, V: Simd>(
    simd: V,
    search: &Search<'_, Q, T>,
    leaves: Range<usize>,
    targets: Range<usize>,
    narrowphase: &mut Narrowphase<'_, Q, T, P>,
) -> Result<()> {
    const NOWHERE: Aabb = [[f32::INFINITY; 3], [f32::NEG_INFINITY; 3]];
    let mut packet = Packet { first: leaves.start, boxes: [NOWHERE; LANES], occupied: [0; LANES] };
    let region = search.job.region();
    for (lane, leaf) in leaves.clone().enumerate() {
        let node = &search.queries.nodes[leaf_node(leaf)];
        let grown = aabb::grow([node.lo, node.hi], search.job.box_margin());
        if aabb::overlap(grown, region) {
            packet.boxes[lane] = grown;
        }
        packet.occupied[lane] = search.queries.occupied_lanes(leaf);
    }
    let corner = |corner: usize| [0, 1, 2].map(|axis| packet.boxes.map(|aabb| aabb[corner][axis]));
    let boxes = [load(simd, &corner(0)), load(simd, &corner(1))];
    let (own_labels, labels) = (&search.queries.filters.labels, &search.targets.filters.labels[..]);
    let filters = (!labels.is_empty())
        .then(|| LeafFilters::of_unions(leaves.clone().map(|leaf| own_labels[leaf_node(leaf)])));
    narrowphase.start_packet(leaves);

    let (nodes, pairing) = (&search.targets.nodes[..], narrowphase.pairing);
    let within_one_set = search.walk.queries == search.walk.targets;
    let mut at = match targets.start {
        // Within one set, a leaf meets only itself and later leaves, so that each pair comes once.
        _ if within_one_set => leaf_node(packet.first),
        0 => 0,
        start => nodes[leaf_node(start - 1)].escape as usize,
    };
    let mut visited = 0;
    loop {
        let node = &nodes[at];
        visited += 1;
        let mut lanes = pairing.reaches(boxes, splat_box(simd, [node.lo, node.hi])).to_bitmask() as u32;
        if let Some(filters) = &filters {
            lanes &= filters.allow(simd, labels[at]);
        }
        if lanes != 0 {
            if at % 2 == 0 {
                at = node.link as usize;
                continue;
            }
            if within_one_set {
                lanes &= (2 << (at / 2 - packet.first).min(LANES)) - 1;
            }
            narrowphase.meet(simd, &packet, lanes, at / 2)?;
        }
        at = node.escape as usize;
        if at / 2 >= targets.end {
            break;
        }
    }
    narrowphase.counts.nodes_visited += visited;
    narrowphase.finish_packet(simd, &packet)
}

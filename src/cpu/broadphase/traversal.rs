//! Stackless packet traversal, by escape links. Sixteen neighbouring query leaves go through the BVH
//! together, one to a SIMD lane.

use std::ops::Range;

use fearless_simd::{Level, prelude::*};
use rayon::prelude::*;

use super::filters::LeafFilters;
use super::leaf_pairs::{LeafPairs, Search};
use super::packet::{Images, Packet};
use super::pairings::{Overlaps, Pairing, SpherePairs};
use crate::cpu::bvh::primitives::Primitives;
use crate::cpu::bvh::scene::SceneBvhs;
use crate::cpu::bvh::shapes::{Aabbs, Spheres, overlap, splat_aabb};
use crate::cpu::counts::{Counts, Total};
use crate::cpu::simd::{LANES, dispatch};
use crate::job::bvh::leaf_node;
use crate::job::{Job, Shape, Traversal};
use crate::types::{ContactKey, ContactKind, Result};

/// Fewer query leaves than this are not worth a task of their own.
const MIN_TASK_LEAVES: usize = 8 * LANES;
/// Enough tasks to even out a scene whose density varies.
const TASKS_PER_THREAD: usize = 32;

/// The pairs that each task of each traversal found.
#[derive(Default)]
pub(crate) struct Parts {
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

    pub fn filled_mut(&mut self) -> &mut [Vec<ContactKey>] {
        &mut self.parts[..self.filled]
    }

    pub fn take(&mut self, count: usize) -> &mut [Vec<ContactKey>] {
        self.filled += count;
        self.parts.resize_with(self.filled.max(self.parts.len()), Vec::new);
        &mut self.parts[self.filled - count..self.filled]
    }
}

/// Runs the job's traversals, whose pairs replace those in `parts`.
pub(crate) fn all(
    level: Level,
    job: &Job,
    bvhs: &SceneBvhs,
    total: &Total,
    parts: &mut Parts,
) -> Result<Counts> {
    parts.clear();
    job.traversals().iter().try_fold(Counts::default(), |counts, &traversal| {
        Ok(counts + between(level, job, traversal, [bvhs; 2], total, parts)?)
    })
}

/// Runs one traversal, with its queries' BVH from the first of `sides` and its targets' from the second.
pub(crate) fn between(
    level: Level,
    job: &Job,
    traversal: Traversal,
    sides: [&SceneBvhs; 2],
    total: &Total,
    parts: &mut Parts,
) -> Result<Counts> {
    let bvhs = |side: usize, set: usize| {
        (&sides[side].spheres[set], &sides[side].aabbs[job.bounding().bvh_set()][set])
    };
    let ((queries, query_aabbs), (target_spheres, targets)) =
        (bvhs(0, traversal.queries), bvhs(1, traversal.targets));
    match job.sets[traversal.queries].shape() {
        Shape::Sphere if traversal.kind == ContactKind::VertexVertex => {
            let search = Search { level, job, traversal, queries, targets: target_spheres, total };
            match job.input.periodic {
                Some(_) => find(&search, SpherePairs::<true>::new(job), parts),
                None => find(&search, SpherePairs::<false>::new(job), parts),
            }
        }
        Shape::Sphere => find(
            &Search { level, job, traversal, queries, targets, total },
            Overlaps::<Spheres>::new(job),
            parts,
        ),
        Shape::Aabb => {
            let search = Search { level, job, traversal, queries: query_aabbs, targets, total };
            find(&search, Overlaps::<Aabbs>::new(job), parts)
        }
    }
}

/// Traverses the target BVH with the query leaves, and adds each task's pairs to `parts`.
fn find<const Q: usize, const T: usize>(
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
        let counts = dispatch!(search.level, simd => traverse_task(simd, search, pairing, leaves, &mut keys));
        *part = keys;
        counts
    });
    tasks.try_reduce(Counts::default, |a, b| Ok(a + b))
}

#[inline(always)]
fn traverse_task<const Q: usize, const T: usize, V: Simd>(
    simd: V,
    search: &Search<'_, Q, T>,
    pairing: impl Pairing<Q, T>,
    mut leaves: Range<usize>,
    keys: &mut Vec<ContactKey>,
) -> Result<Counts> {
    let mut leaf_pairs = LeafPairs::new(search, pairing, keys);
    while !leaves.is_empty() {
        let (world_end, targets) = world_at(search, leaves.start);
        let end = world_end.min(leaves.end);
        if !targets.is_empty() {
            for first in (leaves.start..end).step_by(LANES) {
                traverse_packet(
                    simd,
                    search,
                    first..end.min(first + LANES),
                    targets.clone(),
                    &mut leaf_pairs,
                )?;
            }
        }
        leaves.start = end;
    }
    Ok(leaf_pairs.counts)
}

/// Where the query leaves of a leaf's world end, and that world's target leaves.
fn world_at<const Q: usize, const T: usize>(search: &Search<'_, Q, T>, leaf: usize) -> (usize, Range<usize>) {
    let Search { job, traversal, queries, targets, .. } = search;
    if job.input.tables.at.world_bits == 0 {
        return (queries.leaves.len(), 0..targets.leaves.len());
    }
    let [own, other] =
        [traversal.queries, traversal.targets].map(|set| Primitives::new(&job.input, &job.sets[set]));
    let world = own.world(queries.leaves[leaf].ids[0]);
    (queries.find_leaves_of(&own, world).end, targets.find_leaves_of(&other, world))
}

#[inline(always)]
fn traverse_packet<const Q: usize, const T: usize, P: Pairing<Q, T>, V: Simd>(
    simd: V,
    search: &Search<'_, Q, T>,
    leaves: Range<usize>,
    targets: Range<usize>,
    leaf_pairs: &mut LeafPairs<'_, Q, T, P>,
) -> Result<()> {
    let Search { job, traversal, queries, .. } = *search;
    let stencil =
        if P::MAY_BE_PERIODIC { job.input.stencil(queries.leaves[leaves.start].ids[0]) } else { None };
    let mut packet = Packet::new(job, traversal.kind, queries, leaves.clone(), stencil);
    let mut images = stencil.map(|stencil| Images::new(stencil, traversal.kind, &packet));
    let (own_labels, labels) = (&search.queries.filters.labels, &search.targets.filters.labels[..]);
    let filters = (!labels.is_empty())
        .then(|| LeafFilters::of_unions(leaves.clone().map(|leaf| own_labels[leaf_node(leaf)])));
    leaf_pairs.start_packet(leaves);

    loop {
        if let Some(images) = &mut images
            && !images.advance(simd, &mut packet)
        {
            return Ok(());
        }
        visit_targets(simd, search, &packet, filters.as_ref(), targets.clone(), leaf_pairs)?;
        if images.is_none() {
            return Ok(());
        }
    }
}

#[inline(always)]
fn visit_targets<const Q: usize, const T: usize, P: Pairing<Q, T>, V: Simd>(
    simd: V,
    search: &Search<'_, Q, T>,
    packet: &Packet,
    filters: Option<&LeafFilters>,
    targets: Range<usize>,
    leaf_pairs: &mut LeafPairs<'_, Q, T, P>,
) -> Result<()> {
    let (nodes, labels) = (&search.targets.nodes[..], &search.targets.filters.labels[..]);
    let within_one_set = std::ptr::addr_eq(search.queries, search.targets);
    let mut at = match targets.start {
        // Within one set, a leaf meets only itself and later leaves, so that each pair comes once.
        _ if within_one_set => leaf_node(packet.first),
        0 => 0,
        start => nodes[leaf_node(start - 1)].escape as usize,
    };
    let (aabbs, mut visited) = (packet.aabbs(simd), 0);
    loop {
        let node = &nodes[at];
        visited += 1;
        let mut lanes = overlap(aabbs, splat_aabb(simd, [node.lo, node.hi])).to_bitmask() as u32;
        if let Some(filters) = filters {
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
            leaf_pairs.meet(simd, packet, lanes, at / 2)?;
        }
        at = node.escape as usize;
        if at / 2 >= targets.end {
            break;
        }
    }
    leaf_pairs.counts.nodes_visited += visited;
    leaf_pairs.finish_packet(simd, packet)
}

//! Stackless packet traversal, by escape links. Sixteen neighbouring query leaves go through the BVH
//! together, one to a SIMD lane.

use std::ops::Range;

use fearless_simd::{Level, prelude::*};
use rayon::prelude::*;

use super::drawn::{Drawn, Held, Meter};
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
    into(level, job, traversal, sides, total, Output::All(parts))
}

/// Which query leaves a traversal takes, and where each task's pairs go.
pub(crate) enum Output<'a> {
    /// They are added.
    All(&'a mut Parts),
    /// They replace those of the first tasks, and candidates are left untested.
    Drawn(&'a Drawn<'a>, &'a mut Vec<Held>),
}

/// As [`between`].
pub(crate) fn into(
    level: Level,
    job: &Job,
    traversal: Traversal,
    sides: [&SceneBvhs; 2],
    total: &Total,
    output: Output<'_>,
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
                Some(_) => find(&search, SpherePairs::<true>::new(job), output),
                None => find(&search, SpherePairs::<false>::new(job), output),
            }
        }
        Shape::Sphere => find(
            &Search { level, job, traversal, queries, targets, total },
            Overlaps::<Spheres>::new(job),
            output,
        ),
        Shape::Aabb => {
            let search = Search { level, job, traversal, queries: query_aabbs, targets, total };
            find(&search, Overlaps::<Aabbs>::new(job), output)
        }
    }
}

/// Traverses the target BVH with the query leaves.
fn find<const Q: usize, const T: usize>(
    search: &Search<'_, Q, T>,
    pairing: impl Pairing<Q, T>,
    output: Output<'_>,
) -> Result<Counts> {
    let add = |a, b| Ok(a + b);
    match output {
        Output::All(parts) => {
            let leaf_count = search.queries.leaves.len();
            let task_leaves = (leaf_count / (TASKS_PER_THREAD * rayon::current_num_threads()))
                .max(MIN_TASK_LEAVES)
                .next_multiple_of(LANES);
            let parts = parts.take(leaf_count.div_ceil(task_leaves));
            let tasks = parts.par_iter_mut().with_max_len(1).enumerate().map(|(task, part)| {
                let leaves = task * task_leaves..leaf_count.min((task + 1) * task_leaves);
                run_task::<Q, T, false>(search, pairing, &[leaves], part, None)
            });
            tasks.try_reduce(Counts::default, add)
        }
        Output::Drawn(drawn, held) => {
            let tasks = drawn.tasks();
            held.resize_with(tasks.len().max(held.len()), Held::default);
            let tasks = held.par_iter_mut().zip(tasks).with_max_len(1).map(|(held, draws)| {
                let mut owners = std::mem::take(&mut held.draws);
                let meter = Meter::new(search.job, search.traversal, drawn, draws.start, &mut owners);
                let counts =
                    run_task::<Q, T, true>(search, pairing, &drawn.runs(draws), &mut held.keys, Some(meter));
                held.draws = owners;
                counts
            });
            tasks.try_reduce(Counts::default, add)
        }
    }
}

fn run_task<const Q: usize, const T: usize, const DRAWN: bool>(
    search: &Search<'_, Q, T>,
    pairing: impl Pairing<Q, T>,
    runs: &[Range<usize>],
    part: &mut Vec<ContactKey>,
    meter: Option<Meter<'_>>,
) -> Result<Counts> {
    search.total.add(0)?;
    // Moved out meanwhile: neighbouring vectors' lengths share a cache line.
    let mut keys = std::mem::take(part);
    keys.clear();
    let counts = dispatch!(search.level, simd => traverse_task::<Q, T, DRAWN, _>(simd, search, pairing, runs, &mut keys, meter));
    *part = keys;
    counts
}

#[cfg_attr(optimized, inline(always))]
fn traverse_task<const Q: usize, const T: usize, const DRAWN: bool, V: Simd>(
    simd: V,
    search: &Search<'_, Q, T>,
    pairing: impl Pairing<Q, T>,
    runs: &[Range<usize>],
    keys: &mut Vec<ContactKey>,
    meter: Option<Meter<'_>>,
) -> Result<Counts> {
    let mut leaf_pairs = LeafPairs::<Q, T, DRAWN, _>::new(search, pairing, keys, meter);
    for mut leaves in runs.iter().cloned() {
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

#[cfg_attr(optimized, inline(always))]
fn traverse_packet<const Q: usize, const T: usize, const DRAWN: bool, P: Pairing<Q, T>, V: Simd>(
    simd: V,
    search: &Search<'_, Q, T>,
    leaves: Range<usize>,
    targets: Range<usize>,
    leaf_pairs: &mut LeafPairs<'_, '_, Q, T, DRAWN, P>,
) -> Result<()> {
    let Search { job, traversal, queries, .. } = *search;
    let stencil =
        if P::MAY_BE_PERIODIC { job.input.stencil(queries.leaves[leaves.start].ids[0]) } else { None };
    let mut packet = Packet::new(job, traversal.kind, queries, leaves.clone(), stencil);
    let mut images = stencil.map(|stencil| Images::new(stencil, traversal.kind, &packet));
    let (own_labels, labels) = (&search.queries.filters.labels, &search.targets.filters.labels[..]);
    let filters = (!labels.is_empty())
        .then(|| LeafFilters::of_labels(leaves.clone().map(|leaf| own_labels[leaf_node(leaf)])));
    leaf_pairs.start_packet(&packet, leaves);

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

#[cfg_attr(optimized, inline(always))]
fn visit_targets<const Q: usize, const T: usize, const DRAWN: bool, P: Pairing<Q, T>, V: Simd>(
    simd: V,
    search: &Search<'_, Q, T>,
    packet: &Packet,
    filters: Option<&LeafFilters>,
    targets: Range<usize>,
    leaf_pairs: &mut LeafPairs<'_, '_, Q, T, DRAWN, P>,
) -> Result<()> {
    let (nodes, labels) = (&search.targets.nodes[..], &search.targets.filters.labels[..]);
    let within_one_set = std::ptr::addr_eq(search.queries, search.targets);
    let mut at = match targets.start {
        // Within one set, a leaf meets only itself and later leaves, so that each pair comes once.
        _ if within_one_set => leaf_node(packet.first),
        0 => 0,
        start => nodes[leaf_node(start - 1)].escape as usize,
    };
    let (aabbs, stride, mut visited) = (packet.aabbs(simd), leaf_pairs.stride, 0);
    // The first leaf that has been neither met nor ruled out.
    let mut next = at / 2;
    loop {
        let node = &nodes[at];
        visited += 1;
        let mut lanes = overlap(aabbs, splat_aabb(simd, [node.lo, node.hi])).to_bitmask() as u32;
        if let Some(filters) = filters {
            lanes &= filters.allow(simd, labels[at]);
        }
        if DRAWN && stride.mask != 0 {
            let [first, end] = [next, node.escape as usize / 2].map(|leaf| nodes[leaf_node(leaf)].link);
            lanes *= u32::from(stride.distance(first) < end - first);
        }
        if DRAWN {
            lanes &= leaf_pairs.searching;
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
        next = at / 2;
        if next >= targets.end {
            break;
        }
    }
    leaf_pairs.counts.nodes_visited += visited;
    leaf_pairs.finish_packet(simd, packet)
}

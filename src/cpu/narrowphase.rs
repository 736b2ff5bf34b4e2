//! Tests the elements of leaves that the walk brings together.
//!
//! Work passes through two small queues. Whole vectors are appended and the length advanced by the
//! lanes that count, so no branch depends on a test's outcome.

use std::sync::atomic::{AtomicU64, Ordering};

use fearless_simd::{f32x16, mask32x16, prelude::*, u32x16};

use super::Shape;
use super::leaves::Leaf;
use super::shapes::{load, overlap, splat, splat_box};
use super::tree::Tree;
use crate::geometry::aabb::Aabb;
use crate::query::Output;
use crate::structure::MAX_LEAF_SIZE;
use crate::{ContactKey, Result, memory};

pub(super) const LANES: usize = MAX_LEAF_SIZE;
const QUEUE: usize = 1024;

/// What all tasks of one walk share.
pub(super) struct Search<'a, const W: usize> {
    pub queries: &'a Tree<W>,
    pub targets: &'a Tree<W>,
    pub within_one_set: bool,
    pub margin: f32,
    pub output: Output,
    pub found: AtomicU64,
}

/// Consecutive query leaves that walk together.
pub(super) struct Packet {
    pub first: usize,
    /// Grown by the margin.
    pub boxes: [Aabb; LANES],
    pub occupied: [u32; LANES],
}

#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub nodes_visited: u64,
    pub pair_tests: u64,
    pub borderline_pairs: u64,
}

impl std::ops::Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            nodes_visited: self.nodes_visited + other.nodes_visited,
            pair_tests: self.pair_tests + other.pair_tests,
            borderline_pairs: self.borderline_pairs + other.borderline_pairs,
        }
    }
}

/// Pairs of numbers, of which the first varies by lane and the second does not.
struct Queue {
    varying: [u32; QUEUE + LANES],
    shared: [u32; QUEUE + LANES],
    len: usize,
}

impl Queue {
    const EMPTY: Self = Self { varying: [0; QUEUE + LANES], shared: [0; QUEUE + LANES], len: 0 };

    #[inline(always)]
    fn push<V: Simd>(&mut self, simd: V, lanes: u32, varying: u32x16<V>, shared: u32) {
        let kept = varying.compress(mask32x16::from_bitmask(simd, u64::from(lanes)));
        let len = self.len;
        kept.store_slice(&mut self.varying[len..len + LANES]);
        u32x16::splat(simd, shared).store_slice(&mut self.shared[len..len + LANES]);
        self.len = len + lanes.count_ones() as usize;
    }

    #[inline(always)]
    fn is_full(&self) -> bool {
        self.len > QUEUE
    }

    #[inline(always)]
    fn drain(&mut self) -> impl ExactSizeIterator<Item = (u32, u32)> {
        let len = std::mem::take(&mut self.len);
        self.varying[..len].iter().copied().zip(self.shared[..len].iter().copied())
    }
}

pub(super) struct Narrowphase<'a, const W: usize> {
    search: &'a Search<'a, W>,
    /// Target elements that reach a query leaf's box, as
    /// (the query's lane in the packet × `LANES` + the element's lane, the target leaf).
    candidates: Queue,
    /// Contacts, as (the query element's id, the target element's).
    hits: Queue,
    keys: &'a mut Vec<ContactKey>,
    pub counts: Counts,
}

impl<'a, const W: usize> Narrowphase<'a, W> {
    pub fn new(search: &'a Search<'a, W>, keys: &'a mut Vec<ContactKey>) -> Self {
        Self { search, candidates: Queue::EMPTY, hits: Queue::EMPTY, keys, counts: Counts::default() }
    }

    /// Queues the elements of a target leaf that reach the box of each query leaf in `lanes`.
    #[inline(always)]
    pub fn meet<S: Shape<W>, V: Simd>(
        &mut self,
        simd: V,
        packet: &Packet,
        mut lanes: u32,
        target: usize,
    ) -> Result<()> {
        let boxes = S::boxes(load(simd, &self.search.targets.leaves[target].columns));
        let occupied = self.search.targets.occupied_lanes(target);
        let lane_numbers = u32x16::load_array(simd, std::array::from_fn(|lane| lane as u32));
        while lanes != 0 {
            let query = lanes.trailing_zeros() as usize % LANES;
            lanes &= lanes - 1;
            let reaching =
                overlap(boxes, splat_box(simd, packet.boxes[query])).to_bitmask() as u32 & occupied;
            self.candidates.push(simd, reaching, lane_numbers + (query * LANES) as u32, target as u32);
            if self.candidates.is_full() {
                self.test_queued::<S, V>(simd, packet)?;
            }
        }
        Ok(())
    }

    /// Tests each queued element against all those of its query leaf.
    #[inline(always)]
    pub fn test_queued<S: Shape<W>, V: Simd>(&mut self, simd: V, packet: &Packet) -> Result<()> {
        let Self { search, candidates, hits, keys, counts } = self;
        let margin = f32x16::splat(simd, search.margin);
        let (queries, targets) = (&search.queries.leaves[packet.first..], &search.targets.leaves[..]);
        let mut pair_tests = 0;
        for (lanes, target) in candidates.drain() {
            let (query, lane) = (lanes as usize / LANES % LANES, lanes as usize % LANES);
            let (query_leaf, target_leaf) = (&queries[query], &targets[target as usize]);
            let same_leaf = std::ptr::eq(query_leaf, target_leaf);
            let wanted = std::hint::select_unpredictable(same_leaf, (1 << lane) - 1, packet.occupied[query]);

            let element = splat(simd, target_leaf.element(lane));
            let verdict = S::test(load(simd, &query_leaf.columns), element, margin);
            pair_tests += (verdict.near.to_bitmask() as u32 & wanted).count_ones();
            let mut contacts = verdict.certain.to_bitmask() as u32 & wanted;
            let borderline = verdict.possible.to_bitmask() as u32 & wanted & !contacts;
            if borderline != 0 {
                counts.borderline_pairs += u64::from(borderline.count_ones());
                contacts |= settle::<W, S>(query_leaf, borderline, target_leaf.element(lane), search.margin);
            }
            hits.push(simd, contacts, u32x16::load_array_ref(simd, &query_leaf.ids), target_leaf.ids[lane]);
            if hits.is_full() {
                store(search, hits, keys)?;
            }
        }
        counts.pair_tests += u64::from(pair_tests);
        Ok(())
    }

    #[inline(always)]
    pub fn finish(mut self) -> Result<Counts> {
        store(self.search, &mut self.hits, self.keys)?;
        Ok(self.counts)
    }
}

/// Those of a leaf's `borderline` lanes that the referee finds in contact with `element`.
#[cold]
fn settle<const W: usize, S: Shape<W>>(
    leaf: &Leaf<W>,
    borderline: u32,
    element: [f32; W],
    margin: f32,
) -> u32 {
    (0..LANES)
        .filter(|&lane| borderline >> lane & 1 == 1 && S::referee(leaf.element(lane), element, margin))
        .fold(0, |contacts, lane| contacts | 1 << lane)
}

#[inline(always)]
fn store<const W: usize>(search: &Search<'_, W>, hits: &mut Queue, keys: &mut Vec<ContactKey>) -> Result<()> {
    let count = hits.len as u64;
    search.output.check_limit(search.found.fetch_add(count, Ordering::Relaxed) + count)?;
    memory::reserve(keys, hits.len)?;
    if search.within_one_set {
        keys.extend(hits.drain().map(|(a, b)| ContactKey::new(a.min(b), a.max(b))));
    } else {
        keys.extend(hits.drain().map(|(a, b)| ContactKey::new(a, b)));
    }
    Ok(())
}

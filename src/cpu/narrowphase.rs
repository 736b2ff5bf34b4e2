//! Tests the elements of leaves that the walk brings together.
//!
//! Work passes through two small queues, so that no branch depends on a test's outcome.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use fearless_simd::{Level, prelude::*};

use super::filters::{LeafFilters, LeafVertices};
use super::leaves::Leaf;
use super::pairings::Pairing;
use super::queue::Queue;
use super::shapes::{load, splat, splat_box};
use super::sweep::{self, Horizon};
use super::tree::Tree;
use super::{Shape, features};
use crate::geometry::aabb::Aabb;
use crate::job::{Job, Walk, check_limit};
use crate::structure::MAX_LEAF_SIZE;
use crate::{ContactKey, ContactKind, Result, memory};

pub(super) const LANES: usize = MAX_LEAF_SIZE;

/// What all tasks of one walk share.
pub(super) struct Search<'a, const Q: usize, const T: usize> {
    pub level: Level,
    pub job: &'a Job,
    pub walk: Walk,
    pub queries: &'a Tree<Q>,
    pub targets: &'a Tree<T>,
    pub total: &'a Total,
}

/// The pairs so far over all walks, and their limit.
pub(super) struct Total {
    count: AtomicU64,
    limit: u64,
    /// Whether the walks only count their pair tests, and make none.
    is_tally: bool,
    pub horizon: Horizon,
}

impl Total {
    pub fn new(limit: u64, is_tally: bool) -> Self {
        Self { count: AtomicU64::new(0), limit, is_tally, horizon: Horizon::new() }
    }

    #[inline(always)]
    pub fn add(&self, count: usize) -> Result<()> {
        check_limit(self.count.fetch_add(count as u64, Ordering::Relaxed) + count as u64, self.limit)
    }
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

impl Counts {
    /// Those of the `borderline` lanes that the referee finds to be contacts.
    #[cold]
    pub fn settle(&mut self, job: &Job, borderline: u32, key: impl Fn(usize) -> ContactKey) -> u32 {
        self.borderline_pairs += u64::from(borderline.count_ones());
        let touching = (0..LANES).filter(|&lane| borderline >> lane & 1 == 1 && job.referee(key(lane)));
        touching.fold(0, |contacts, lane| contacts | 1 << lane)
    }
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

pub(super) struct Narrowphase<'a, const Q: usize, const T: usize, P> {
    search: &'a Search<'a, Q, T>,
    pub pairing: P,
    /// For each leaf of the packet. Empty if the scene has no filters.
    filters: Vec<LeafFilters>,
    /// Likewise. Empty if the walk's features cannot share a vertex.
    vertices: Vec<LeafVertices>,
    /// Target elements that reach a query leaf's box, as (that leaf, the element's lane, its leaf).
    reaching: Queue,
    /// Contacts, or candidates for them, as (the query leaf, its element's lane, the target element's id).
    hits: Queue,
    keys: &'a mut Vec<ContactKey>,
    pub counts: Counts,
}

impl<'a, const Q: usize, const T: usize, P: Pairing<Q, T>> Narrowphase<'a, Q, T, P> {
    pub fn new(search: &'a Search<'a, Q, T>, pairing: P, keys: &'a mut Vec<ContactKey>) -> Self {
        let (reaching, hits) = (Queue::EMPTY, Queue::EMPTY);
        Self {
            search,
            pairing,
            filters: Vec::new(),
            vertices: Vec::new(),
            reaching,
            hits,
            keys,
            counts: Counts::default(),
        }
    }

    pub fn start_packet(&mut self, leaves: Range<usize>) {
        let Search { job, walk, queries, .. } = self.search;
        let (tables, kind, leaves) = (&job.input.tables, walk.kind.features()[0], &queries.leaves[leaves]);
        if tables.at.filtered == 1 {
            self.filters.clear();
            self.filters.extend(leaves.iter().map(|leaf| LeafFilters::new(tables, kind, &leaf.ids)));
        }
        if matches!(walk.kind, ContactKind::VertexFace | ContactKind::EdgeEdge | ContactKind::EdgeFace)
            && !job.output.adjacent
        {
            self.vertices.clear();
            self.vertices.extend(leaves.iter().map(|leaf| LeafVertices::new(tables, kind, &leaf.ids)));
        }
    }

    /// Queues the elements of a target leaf that reach the box of each query leaf in `lanes`.
    #[inline(always)]
    pub fn meet<V: Simd>(&mut self, simd: V, packet: &Packet, mut lanes: u32, target: usize) -> Result<()> {
        let boxes = P::Target::boxes(load(simd, &self.search.targets.leaves[target].columns));
        let occupied = self.search.targets.occupied_lanes(target);
        while lanes != 0 {
            let query = lanes.trailing_zeros() as usize % LANES;
            lanes &= lanes - 1;
            let reaching =
                self.pairing.reaches(splat_box(simd, packet.boxes[query]), boxes).to_bitmask() as u32;
            self.reaching.push(simd, query, reaching & occupied, target as u32);
            if self.reaching.is_full() {
                self.test_queued(simd, packet)?;
            }
        }
        Ok(())
    }

    /// Tests each queued element against all those of its query leaf.
    #[inline(always)]
    fn test_queued<V: Simd>(&mut self, simd: V, packet: &Packet) -> Result<()> {
        let Self { search, pairing, filters, vertices, reaching, hits, keys, counts } = self;
        let (&Search { job, walk, .. }, pairing) = (*search, *pairing);
        let (queries, targets) = (&search.queries.leaves[packet.first..], &search.targets.leaves[..]);
        let (tables, target_kind, mut pair_tests) = (&*job.input.tables, walk.kind.features()[1], 0);
        for (query, lane, target) in reaching.drain() {
            let (query_leaf, target_leaf) = (&queries[query], &targets[target as usize]);
            let (same_leaf, id) = (std::ptr::addr_eq(query_leaf, target_leaf), target_leaf.ids[lane]);
            let mut wanted =
                std::hint::select_unpredictable(same_leaf, (1 << lane) - 1, packet.occupied[query]);
            if let Some(filters) = filters.get(query) {
                wanted &= filters.allow(simd, tables.body(target_kind, id).1);
            }
            if let Some(vertices) = vertices.get(query) {
                wanted &= vertices.apart_from(simd, tables.vertices(target_kind, id));
            }

            let element = splat(simd, target_leaf.element(lane));
            let (near, verdict) = pairing.test(load(simd, &query_leaf.columns), element);
            pair_tests += (near.to_bitmask() as u32 & wanted).count_ones();
            let mut contacts = verdict.certain.to_bitmask() as u32 & wanted;
            let borderline = verdict.possible.to_bitmask() as u32 & wanted & !contacts;
            if borderline != 0 {
                contacts |= counts
                    .settle(job, borderline, |lane| ContactKey::new(walk.kind, query_leaf.ids[lane], id));
            }
            hits.push(simd, query, contacts, id);
            if hits.is_full() {
                store(search, queries, hits, keys, counts)?;
            }
        }
        if !walk.finds_candidates {
            counts.pair_tests += u64::from(pair_tests);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn finish_packet<V: Simd>(&mut self, simd: V, packet: &Packet) -> Result<()> {
        self.test_queued(simd, packet)?;
        let queries = &self.search.queries.leaves[packet.first..];
        store(self.search, queries, &mut self.hits, self.keys, &mut self.counts)
    }
}

#[inline(always)]
fn store<const Q: usize, const T: usize>(
    &Search { level, job, walk, total, .. }: &Search<'_, Q, T>,
    queries: &[Leaf<Q>],
    hits: &mut Queue,
    keys: &mut Vec<ContactKey>,
    counts: &mut Counts,
) -> Result<()> {
    job.cancellation.check()?;
    let first = keys.len();
    let hits = hits.drain().map(|(query, lane, id)| (queries[query].ids[lane], id));
    let hits = hits.map(|(a, b)| ContactKey::of(walk.kind, a, b));
    if total.is_tally {
        let tables = &job.input.tables;
        let admits =
            |key: &ContactKey| tables.admits(walk.kind, key.b(), tables.corners(walk.kind, key.a(), key.b()));
        return total.add(hits.filter(admits).count());
    }
    memory::extend(keys, hits)?;
    if walk.finds_candidates {
        let (kept, work) = match job.sweep {
            Some(sweep) => sweep::sift(level, job, sweep, &total.horizon, walk.kind, &mut keys[first..]),
            None => features::sift(level, job, walk.kind, &mut keys[first..]),
        };
        keys.truncate(first + kept);
        *counts = *counts + work;
    }
    job.keep_to_region(keys, first);
    total.add(keys.len() - first)
}

//! Tests the primitives of leaves that the traversal brings together.
//!
//! Work passes through two small queues, so that no branch depends on a test's outcome.

use std::ops::Range;

use fearless_simd::{Level, prelude::*, u32x16};

use super::drawn::Meter;
use super::filters::{LeafFilters, LeafVertices};
use super::packet::Packet;
use super::pairings::Pairing;
use super::queue::{QUEUE, Queue};
use crate::cpu::bvh::Bvh;
use crate::cpu::bvh::leaves::Leaf;
use crate::cpu::bvh::shapes::{BoundingVolume, load, overlap, splat, splat_aabb};
use crate::cpu::counts::{Counts, Total};
use crate::cpu::simd::LANES;
use crate::cpu::{ccd, narrowphase};
use crate::job::bvh::leaf_node;
use crate::job::sampling::blocks::Stride;
use crate::job::{ImageKeys, Job, Traversal};
use crate::types::{ContactKey, ContactKind, Result, memory};

/// What all tasks of one traversal share.
pub(crate) struct Search<'a, const Q: usize, const T: usize> {
    pub level: Level,
    pub job: &'a Job,
    pub traversal: Traversal,
    pub queries: &'a Bvh<Q>,
    pub targets: &'a Bvh<T>,
    pub total: &'a Total,
}

/// A target primitive, and a bit for each of a query leaf's that `f32` proves it to meet, or cannot rule out.
#[derive(Clone, Copy, Default)]
struct Verdicts {
    id: u32,
    certain: u16,
    possible: u16,
}

/// `DRAWN` is whether it has a meter. Without it the code for drawn blocks drops out, which would cost spheres a sixth more.
pub(crate) struct LeafPairs<'a, 'm, const Q: usize, const T: usize, const DRAWN: bool, P> {
    search: &'a Search<'a, Q, T>,
    pairing: P,
    /// For each leaf of the packet. Empty if the scene has no filters.
    filters: Vec<LeafFilters>,
    /// Likewise. Empty if the traversal's features cannot share a vertex.
    vertices: Vec<LeafVertices>,
    /// Target primitives that reach a query leaf's AABB, as (that leaf, the primitive's lane, its leaf).
    reaching: Queue,
    verdicts: [Verdicts; QUEUE + LANES],
    /// Contacts, or candidates for them, as (the query leaf, its primitive's lane, the target primitive's id).
    hits: Queue,
    keys: &'a mut Vec<ContactKey>,
    pub counts: Counts,
    /// Only for drawn blocks: their counts, the targets that the packet takes, and its leaves that go on.
    meter: Option<Meter<'m>>,
    pub stride: Stride,
    pub searching: u32,
}

impl<'a, 'm, const Q: usize, const T: usize, const DRAWN: bool, P: Pairing<Q, T>>
    LeafPairs<'a, 'm, Q, T, DRAWN, P>
{
    pub fn new(
        search: &'a Search<'a, Q, T>,
        pairing: P,
        keys: &'a mut Vec<ContactKey>,
        meter: Option<Meter<'m>>,
    ) -> Self {
        let (reaching, hits) = (Queue::EMPTY, Queue::EMPTY);
        Self {
            search,
            pairing,
            filters: Vec::new(),
            vertices: Vec::new(),
            reaching,
            verdicts: [Verdicts::default(); QUEUE + LANES],
            hits,
            keys,
            counts: Counts::default(),
            meter,
            stride: Stride::default(),
            searching: u32::MAX,
        }
    }

    pub fn start_packet(&mut self, packet: &Packet, leaves: Range<usize>) {
        if let Some(meter) = &mut self.meter {
            self.stride = meter.start_packet(packet, leaves.clone());
            self.searching = meter.flush();
        }
        let Search { job, traversal, queries, .. } = self.search;
        let (tables, kind, leaves) =
            (&job.input.tables, traversal.kind.features()[0], &queries.leaves[leaves]);
        if tables.at.filtered == 1 {
            self.filters.clear();
            self.filters.extend(leaves.iter().map(|leaf| LeafFilters::new(tables, kind, &leaf.ids)));
        }
        let may_share_vertex = match traversal.kind {
            ContactKind::VertexFace | ContactKind::EdgeEdge | ContactKind::EdgeFace => true,
            ContactKind::VertexVertex
            | ContactKind::VertexEdge
            | ContactKind::VertexBox
            | ContactKind::BoxBox => false,
        };
        if may_share_vertex && !job.output.adjacent {
            self.vertices.clear();
            self.vertices.extend(leaves.iter().map(|leaf| LeafVertices::new(tables, kind, &leaf.ids)));
        }
    }

    /// Queues the primitives of a target leaf that reach the AABB of each query leaf in `lanes`.
    #[cfg_attr(optimized, inline(always))]
    pub fn meet<V: Simd>(&mut self, simd: V, packet: &Packet, mut lanes: u32, target: usize) -> Result<()> {
        let aabbs = P::Target::aabbs(load(simd, &self.search.targets.leaves[target].columns));
        let mut occupied = self.search.targets.occupied_lanes(target);
        if DRAWN && self.stride.mask != 0 {
            occupied &=
                1u32.unbounded_shl(self.stride.distance(self.search.targets.nodes[leaf_node(target)].link));
        }
        while lanes != 0 {
            let query = lanes.trailing_zeros() as usize % LANES;
            lanes &= lanes - 1;
            let reaching = overlap(splat_aabb(simd, packet.aabb(query)), aabbs).to_bitmask() as u32;
            self.reaching.push(simd, query, reaching & occupied, target as u32);
            if self.reaching.is_full() {
                self.test_queued(simd, packet)?;
            }
        }
        Ok(())
    }

    /// Tests each queued primitive against all those of its query leaf.
    #[cfg_attr(optimized, inline(always))]
    fn test_queued<V: Simd>(&mut self, simd: V, packet: &Packet) -> Result<()> {
        let Self {
            search,
            pairing,
            filters,
            vertices,
            reaching,
            verdicts,
            hits,
            keys,
            counts,
            meter,
            searching,
            ..
        } = self;
        let (&Search { job, traversal, .. }, pairing) = (*search, *pairing);
        let mut meter = meter.as_mut().filter(|_| DRAWN);
        let (queries, targets) = (&search.queries.leaves[packet.first..], &search.targets.leaves[..]);
        let (tables, target_kind, mut pair_tests) = (&*job.input.tables, traversal.kind.features()[1], 0);
        let (image, image_keys) =
            (packet.image.as_ref().filter(|_| P::MAY_BE_PERIODIC), Self::keys(search, packet));
        let meets_self = u32::from(image.is_some_and(|image| image.meets_self));
        // A subset's primitives are among the queries too.
        let is_subset =
            traversal.queries == traversal.targets && !std::ptr::addr_eq(search.queries, search.targets);
        // The tests have a loop of their own, in which no address depends on an outcome.
        for ((query, lane, target), verdicts) in reaching.iter().zip(verdicts.iter_mut()) {
            let (query_leaf, target_leaf) = (&queries[query], &targets[target as usize]);
            let (same_leaf, id) = (std::ptr::addr_eq(query_leaf, target_leaf), target_leaf.ids[lane]);
            let mut wanted = std::hint::select_unpredictable(
                same_leaf,
                ((1 + meets_self) << lane) - 1,
                packet.occupied[query],
            );
            if is_subset {
                wanted &= !u32x16::load_array_ref(simd, &query_leaf.ids).simd_eq(id).to_bitmask() as u32;
            }
            if let Some(filters) = filters.get(query) {
                wanted &= filters.allow(simd, tables.label(target_kind, id));
            }
            if let Some(vertices) = vertices.get(query) {
                wanted &= vertices.apart_from(simd, tables, traversal.kind, id);
            }

            let primitive = splat(simd, target_leaf.primitive(lane));
            let (own, image) = (load(simd, &query_leaf.columns), image.map(|image| (image, query)));
            if let Some(meter) = &mut meter {
                let near = pairing.nearness(own, primitive, image, meter.sizes[query]);
                wanted &= near.possible.to_bitmask() as u32;
                let doubtful = wanted & !(near.certain.to_bitmask() as u32);
                if doubtful | meter.picky >> query & 1 != 0 {
                    wanted = meter
                        .admitted(query, wanted, doubtful, |lane| image_keys.key(query_leaf.ids[lane], id));
                }
                meter.counts[query] += wanted.count_ones();
                if P::FINDS_CANDIDATES {
                    *verdicts = Verdicts { id, certain: wanted as u16, possible: wanted as u16 };
                    continue;
                }
            }
            let (near, verdict) = pairing.test(own, primitive, image);
            pair_tests += (near.to_bitmask() as u32 & wanted).count_ones();
            let [certain, possible] = [verdict.certain.to_bitmask(), verdict.possible.to_bitmask()];
            *verdicts = Verdicts {
                id,
                certain: certain as u16 & wanted as u16,
                possible: possible as u16 & wanted as u16,
            };
        }
        for ((query, ..), &Verdicts { id, certain, possible }) in reaching.drain().zip(&*verdicts) {
            let (mut contacts, borderline) = (u32::from(certain), u32::from(possible & !certain));
            if borderline != 0 {
                contacts |=
                    counts.resolve(job, borderline, |lane| image_keys.key(queries[query].ids[lane], id));
            }
            hits.push(simd, query, contacts, id);
            if hits.is_full() {
                store(search, queries, image_keys, hits, keys, counts, meter.as_deref_mut())?;
            }
        }
        if let Some(meter) = meter {
            *searching = meter.flush();
        }
        if !traversal.finds_candidates {
            counts.pair_tests += u64::from(pair_tests);
        }
        Ok(())
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn finish_packet<V: Simd>(&mut self, simd: V, packet: &Packet) -> Result<()> {
        self.test_queued(simd, packet)?;
        if self.hits.is_empty() {
            return self.search.job.cancellation.check();
        }
        let (queries, image_keys) =
            (&self.search.queries.leaves[packet.first..], Self::keys(self.search, packet));
        let meter = self.meter.as_mut().filter(|_| DRAWN);
        store(self.search, queries, image_keys, &mut self.hits, self.keys, &mut self.counts, meter)
    }

    #[cfg_attr(optimized, inline(always))]
    fn keys(search: &Search<'_, Q, T>, packet: &Packet) -> ImageKeys {
        if P::MAY_BE_PERIODIC { packet.keys } else { ImageKeys::open(search.traversal.kind) }
    }
}

/// Keeps the hits of drawn blocks untested, since the budget may not reach them.
#[inline(never)]
fn hold<const Q: usize, const T: usize>(
    Search { job, total, .. }: &Search<'_, Q, T>,
    queries: &[Leaf<Q>],
    image_keys: ImageKeys,
    hits: &mut Queue,
    keys: &mut Vec<ContactKey>,
    meter: &mut Meter<'_>,
) -> Result<()> {
    job.cancellation.check()?;
    meter.note_owners(hits.leaves())?;
    let first = keys.len();
    memory::extend(
        keys,
        hits.drain().map(move |(query, lane, id)| image_keys.key(queries[query].ids[lane], id)),
    )?;
    total.add(keys.len() - first)
}

#[cfg_attr(optimized, inline(always))]
fn store<const Q: usize, const T: usize>(
    search @ &Search { level, job, traversal, total, .. }: &Search<'_, Q, T>,
    queries: &[Leaf<Q>],
    image_keys: ImageKeys,
    hits: &mut Queue,
    keys: &mut Vec<ContactKey>,
    counts: &mut Counts,
    meter: Option<&mut Meter<'_>>,
) -> Result<()> {
    if let Some(meter) = meter {
        return hold(search, queries, image_keys, hits, keys, meter);
    }
    job.cancellation.check()?;
    let first = keys.len();
    // Its own copy of `image_keys` stays in registers, where no store can alias it.
    let hits = hits.drain().map(move |(query, lane, id)| image_keys.key(queries[query].ids[lane], id));
    if total.counts_only {
        let tables = &job.input.tables;
        let admits = |key: &ContactKey| {
            tables.admits(traversal.kind, key.b(), tables.corners(traversal.kind, key.a(), key.b()))
        };
        return total.add(hits.filter(admits).count());
    }
    memory::extend(keys, hits)?;
    if traversal.finds_candidates {
        let (kept, work) = match job.sweep() {
            Some(sweep) => {
                ccd::filter_candidates(level, job, sweep, &total.t_max, traversal.kind, &mut keys[first..])
            }
            None => narrowphase::filter_candidates(level, job, traversal.kind, &mut keys[first..]),
        };
        keys.truncate(first + kept);
        *counts = *counts + work;
    }
    job.exact().keep_to_region(keys, first);
    total.add(keys.len() - first)
}

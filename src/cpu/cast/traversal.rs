//! Nearest-first traversal of a wide BVH, with a stack. One query shape is tested against the sixteen
//! children of a node, or the primitives of a leaf, at once.

use std::ops::Range;

use fearless_simd::{Level, f32x16, mask32x16, prelude::*, u32x16};
use glam::Vec3A;
use rayon::prelude::*;

use super::hits::HitCollector;
use super::wide::WideNode;
use crate::cpu::bvh::Bvh;
use crate::cpu::bvh::leaves::Leaf;
use crate::cpu::bvh::primitives::Primitives;
use crate::cpu::bvh::shapes::{Aabbs, BoundingVolume, LaneAabbs, Spheres, load, splat};
use crate::cpu::counts::{Counts, Total};
use crate::cpu::simd::{LANES, dispatch, set_bits};
use crate::cpu::sort;
use crate::geometry::aabb::Aabb;
use crate::geometry::cast::ray::CONE;
use crate::geometry::cast::shape::FRAME_SPAN;
use crate::geometry::distance::closest;
use crate::geometry::distance::features::{self, LocalFrame, Pair, SMALLEST_FRAME};
use crate::geometry::real::Vector;
use crate::job::cast::{CastBatch, HitMode, PackedHit, QueryShape};
use crate::job::{Job, NO_FEATURE};
use crate::types::{FeatureKind, Result, memory};

/// Query shapes to a task.
const TASK: usize = 1 << 9;
const LANE_BITS: u32 = LANES as u32 - 1;
/// The key of a child that is not to be visited: above the bits of any limit.
const UNREACHED: u32 = i32::MAX as u32;

#[derive(Clone, Copy)]
pub(crate) enum Searched<'a> {
    Spheres(&'a Bvh<4>),
    Aabbs(&'a Bvh<6>),
}

/// `bvhs` are those of the batch's sets, with their wide nodes.
pub(crate) fn find(
    level: Level,
    job: &Job,
    batch: &CastBatch,
    bvhs: &[Searched<'_>],
    hits: &mut Vec<PackedHit>,
) -> Result<Counts> {
    let total = Total::new(job.output.limit, false);
    let primitives = |&set: &usize| Primitives::new(&job.input, &job.sets[set]);
    let bvhs: Vec<_> = bvhs.iter().copied().zip(batch.sets.iter().map(primitives)).collect();
    let tasks = batch.query_shapes.par_chunks(TASK).map(|query_shapes| {
        let mut traverser = Traverser { stack: Vec::new(), collector: HitCollector::new(job, batch) };
        dispatch!(level, simd => {
            for query_shape in query_shapes.iter().filter(|query_shape| query_shape.mask != 0) {
                job.cancellation.check()?;
                traverser.collector.start(query_shape);
                let slabs = SlabTest::new(query_shape, batch.is_cast);
                for (bvh, primitives) in &bvhs {
                    traverser.traverse(simd, &slabs, *bvh, primitives, query_shape.world)?;
                }
                if batch.mode == HitMode::All {
                    total.add(traverser.collector.finish())?;
                }
            }
            Ok(())
        })?;
        Ok(traverser.collector.into_found())
    });
    let found = tasks.collect::<Result<Vec<_>>>()?;
    let parts: Vec<_> = found.iter().map(|(hits, _)| hits.as_slice()).collect();
    memory::resize_for_overwrite(hits, parts.iter().map(|part| part.len()).sum())?;
    let bits = batch.query_shapes.len().next_power_of_two().ilog2();
    sort::sort_into(&parts, hits, bits, &|hit: &PackedHit| hit.query.into())?;
    Ok(found.iter().fold(Counts::default(), |counts, &(_, work)| counts + work))
}

/// A lower bound on the distance of any hit within an AABB: a slab test for a cast, and otherwise the
/// distance between the AABBs.
struct SlabTest {
    /// The query shape's, rounded outwards.
    bounds: Aabb,
    is_cast: bool,
    /// On each axis, a bit for whether it moves back, and one over the speeds of its cone's two sides.
    back: u32,
    per_faster: [f32; 3],
    per_slower: [f32; 3],
}

impl SlabTest {
    #[cfg_attr(optimized, inline(always))]
    fn new(query_shape: &QueryShape, is_cast: bool) -> Self {
        let [lo, hi] = query_shape.bounds();
        let pad = (lo.abs().max(hi.abs()) + query_shape.radius) * (4.0 * f32::EPSILON) + SMALLEST_FRAME;
        let direction = Vec3A::from_vec4(query_shape.direction.into());
        // Along an axis that it hardly moves on, the cone spreads both ways.
        let slower =
            Vec3A::select(direction.abs().cmplt(Vec3A::splat(2.0 * CONE)), Vec3A::ZERO, direction.abs())
                - CONE;
        Self {
            bounds: [(lo - pad).into(), (hi + pad).into()],
            is_cast,
            back: direction.cmplt(Vec3A::ZERO).bitmask(),
            per_faster: (direction.abs() + CONE).recip().into(),
            per_slower: slower.recip().into(),
        }
    }

    /// The distance for each AABB, and whether it is within `limit`.
    #[cfg_attr(optimized, inline(always))]
    fn entries<V: Simd>(&self, simd: V, [lo, hi]: LaneAabbs<V>, limit: f32) -> (f32x16<V>, mask32x16<V>) {
        let (mut first, mut last) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, limit));
        if !self.is_cast {
            let mut gaps = [first; 3];
            for (axis, gap) in gaps.iter_mut().enumerate() {
                *gap = (lo[axis] - self.bounds[1][axis]).max(-hi[axis] + self.bounds[0][axis]).max(first);
            }
            let distance = Vector::new(gaps[0], gaps[1], gaps[2]).squared().sqrt() * (1.0 - CONE);
            return (distance, distance.simd_le(last));
        }
        for axis in 0..3 {
            let (per_faster, per_slower) = (self.per_faster[axis], self.per_slower[axis]);
            let (below, above) = (lo[axis] - self.bounds[1][axis], hi[axis] - self.bounds[0][axis]);
            let (near, far) = if self.back >> axis & 1 == 1 { (-above, -below) } else { (below, above) };
            first = first.max(near * per_faster);
            if per_slower < 0.0 {
                first = first.max(far * per_slower);
            } else {
                last = last.min(far * per_slower);
            }
        }
        (first, first.simd_le(last))
    }
}

/// A wide node's children that are yet to be visited: the bits of each one's entry, with its lane in the lowest.
struct Unvisited {
    keys: [u32; LANES],
    node: usize,
}

struct Traverser<'a> {
    stack: Vec<Unvisited>,
    collector: HitCollector<'a>,
}

impl Traverser<'_> {
    #[cfg_attr(optimized, inline(always))]
    fn traverse<V: Simd>(
        &mut self,
        simd: V,
        slabs: &SlabTest,
        bvh: Searched<'_>,
        primitives: &Primitives<'_>,
        world: u32,
    ) -> Result<()> {
        let (wide, leaves) = match bvh {
            Searched::Spheres(bvh) => (&bvh.wide.nodes, bvh.leaves_in(primitives, world)),
            Searched::Aabbs(bvh) => (&bvh.wide.nodes, bvh.leaves_in(primitives, world)),
        };
        let mut node = wide.len() - 1;
        let mut keys = self.open(simd, slabs, &wide[node], &leaves);
        loop {
            // Taking the minimum each time has no branch to mispredict, as sorting the children would.
            let key = keys.reduce_min();
            if (key & !LANE_BITS) as i32 > self.collector.limit.to_bits() as i32 {
                let Some(above) = self.stack.pop() else {
                    return Ok(());
                };
                (keys, node) = (u32x16::load_array_ref(simd, &above.keys), above.node);
                continue;
            }
            keys = keys.simd_eq(key).select(u32x16::splat(simd, UNREACHED), keys);
            let child = wide[node].children[(key & LANE_BITS) as usize] as usize;
            self.collector.counts.nodes_visited += 1;
            if child % 2 == 1 {
                self.test_leaf(simd, slabs, bvh, primitives, child / 2)?;
            } else {
                self.stack.push(Unvisited { keys: keys.into(), node });
                (keys, node) = (self.open(simd, slabs, &wide[child / 2], &leaves), child / 2);
            }
        }
    }

    /// The keys of its children.
    #[cfg_attr(optimized, inline(always))]
    fn open<V: Simd>(&self, simd: V, slabs: &SlabTest, node: &WideNode, leaves: &Range<usize>) -> u32x16<V> {
        const LANE_NUMBERS: [u32; LANES] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
        let (entries, is_reached) =
            slabs.entries(simd, Aabbs::aabbs(load(simd, &node.columns)), self.collector.limit);
        let is_in_world = u32x16::load_array_ref(simd, &node.ends).simd_gt(leaves.start as u32)
            & u32x16::load_array_ref(simd, &node.firsts).simd_lt(leaves.end as u32);
        let keys = entries.abs().to_bits() & !LANE_BITS | u32x16::load_array_ref(simd, &LANE_NUMBERS);
        (is_reached & is_in_world).select(keys, u32x16::splat(simd, UNREACHED))
    }

    #[cfg_attr(optimized, inline(always))]
    fn test_leaf<V: Simd>(
        &mut self,
        simd: V,
        slabs: &SlabTest,
        bvh: Searched<'_>,
        primitives: &Primitives<'_>,
        place: usize,
    ) -> Result<()> {
        let (aabbs, ids, occupied) = match (bvh, &self.collector.ray) {
            (Searched::Aabbs(bvh), Some(ray)) if !bvh.wide.triangles.is_empty() => {
                let leaf = &bvh.wide.triangles[place];
                let [ax, ay, az, bx, by, bz, cx, cy, cz] = load(simd, &leaf.columns);
                let corners = [Vector::new(ax, ay, az), Vector::new(bx, by, bz), Vector::new(cx, cy, cz)];
                let is_near = ray.may_meet(corners, self.collector.limit)
                    & !u32x16::load_array_ref(simd, &leaf.ids).simd_eq(NO_FEATURE);
                for lane in set_bits(is_near.to_bitmask() as u32) {
                    self.collector.test(FeatureKind::Face, leaf.ids[lane], Some(leaf.corners(lane)))?;
                }
                return Ok(());
            }
            (Searched::Spheres(bvh), _) => leaf::<4, Spheres, V>(simd, bvh, place),
            (Searched::Aabbs(bvh), _) => leaf::<6, Aabbs, V>(simd, bvh, place),
        };
        let (entries, is_reached) = slabs.entries(simd, aabbs, self.collector.limit);
        let reached = is_reached.to_bitmask() as u32 & occupied;
        if let (Searched::Aabbs(bvh), Some(ball)) = (bvh, self.collector.ball())
            && let Some(leaf) = bvh.wide.triangles.get(place).filter(|_| reached != 0)
        {
            return self.test_triangles(simd, leaf, ball, reached);
        }
        for lane in set_bits(reached) {
            if entries[lane] <= self.collector.limit {
                self.collector.test(primitives.set.class.feature(), ids[lane], None)?;
            }
        }
        Ok(())
    }

    /// Leaves to `f64` only the nearest of a leaf's triangles, and those that `f32` cannot prove to be further than it.
    #[cfg_attr(optimized, inline(always))]
    fn test_triangles<V: Simd>(
        &mut self,
        simd: V,
        leaf: &Leaf<9>,
        (centre, radius): ([f32; 3], f32),
        mut lanes: u32,
    ) -> Result<()> {
        let [ax, ay, az, bx, by, bz, cx, cy, cz] = load(simd, &leaf.columns);
        let [x, y, z] = splat(simd, centre);
        let (point, radii) = (Vector::new(x, y, z), f32x16::splat(simd, radius));
        let corners =
            [point, point, Vector::new(ax, ay, az), Vector::new(bx, by, bz), Vector::new(cx, cy, cz)];
        let frame = LocalFrame::new(&Pair { corners, radii }, radii);
        let closest = closest::vertex_face(frame.b[0], frame.b[1], frame.b[2]);
        let (direction, distances) = (features::direction(&closest), closest.distance() * frame.unit);
        loop {
            let reach = ((radii + self.collector.limit) / frame.unit).min(f32x16::splat(simd, FRAME_SPAN));
            lanes &= !(frame.separates(direction, reach).to_bitmask() as u32);
            let Some(lane) = set_bits(lanes).min_by_key(|&lane| distances[lane].to_bits()) else {
                return Ok(());
            };
            lanes ^= 1 << lane;
            self.collector.test(FeatureKind::Face, leaf.ids[lane], None)?;
        }
    }
}

/// Its primitives' AABBs and ids, and a bit for each that it has.
#[cfg_attr(optimized, inline(always))]
fn leaf<const W: usize, S: BoundingVolume<W>, V: Simd>(
    simd: V,
    bvh: &Bvh<W>,
    leaf: usize,
) -> (LaneAabbs<V>, &[u32; LANES], u32) {
    (S::aabbs(load(simd, &bvh.leaves[leaf].columns)), &bvh.leaves[leaf].ids, bvh.occupied_lanes(leaf))
}

//! Nearest-first traversal of a wide BVH, with a stack. One query shape is tested against the sixteen
//! children of a node, or the primitives of a leaf, at once.

use std::ops::Range;

use fearless_simd::{Level, f32x16, mask32x16, prelude::*, u32x16};
use glam::Vec3A;
use rayon::prelude::*;

use super::hits::{HitCollector, limit_after};
use super::nearest::{Gaps, Listed, Shortlist, sphere_gaps, triangle_gaps};
use super::output;
use super::shear::ShearedRay;
use super::wide::{LANE_BITS, UNREACHED, WideNode, last_key};
use crate::cpu::bvh::Bvh;
use crate::cpu::bvh::leaves::Leaf;
use crate::cpu::bvh::primitives::Primitives;
use crate::cpu::bvh::shapes::{Aabbs, BoundingVolume, LaneAabbs, Spheres, load};
use crate::cpu::counts::{Counts, Total};
use crate::cpu::simd::{LANES, dispatch, set_bits};
use crate::geometry::aabb::Aabb;
use crate::geometry::cast::ray::CONE;
use crate::geometry::distance::features::SMALLEST_FRAME;
use crate::geometry::real::Vector;
use crate::job::Job;
use crate::job::cast::{CastBatch, HitMode, PackedHit, QueryShape};
use crate::types::{FeatureKind, Result};

/// Query shapes to a task.
const TASK: usize = 1 << 9;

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
    let features = batch.sets.iter().map(|&set| job.sets[set].count as usize).sum();
    let mut places = output::places(batch, hits, features)?;
    let mut tasks: Vec<_> = places.chunks_mut(TASK).collect();
    tasks.resize_with(batch.query_shapes.len().div_ceil(TASK), Default::default);
    let tasks = batch.query_shapes.par_chunks(TASK).zip(tasks).map(|(query_shapes, places)| {
        let (collector, shortlist) = (HitCollector::new(job, batch), Shortlist::new(batch.wanted));
        let mut traverser = Traverser { stack: Vec::new(), collector, shortlist, ray: None };
        let mut placed = 0;
        dispatch!(level, simd => {
            for (number, query_shape) in query_shapes.iter().enumerate().filter(|(_, query_shape)| query_shape.mask != 0) {
                job.cancellation.check()?;
                traverser.collector.start(query_shape);
                traverser.ray = (batch.is_cast && query_shape.is_thin())
                    .then(|| ShearedRay::new(query_shape.origin, query_shape.direction()));
                let slabs = SlabTest::new(query_shape, batch.is_cast);
                for (bvh, primitives) in &bvhs {
                    traverser.traverse(simd, &slabs, *bvh, primitives, query_shape.world)?;
                }
                if traverser.collector.ball().is_some() {
                    traverser.collector.test_listed(traverser.shortlist.take(simd)?)?;
                }
                if let Some(place) = places.get_mut(number) {
                    placed += traverser.collector.move_into(place);
                }
                if batch.mode == HitMode::All {
                    total.add(traverser.collector.finish())?;
                }
            }
            Ok(())
        })?;
        Ok((traverser.collector.into_found(), placed))
    });
    let ((parts, counts), placed): ((Vec<_>, Vec<_>), Vec<usize>) = tasks.collect::<Result<_>>()?;
    if hits.is_empty() {
        output::in_query_order(&parts, hits)?;
    } else if placed.iter().sum::<usize>() < hits.len() {
        hits.retain(|hit| hit.normal != [0.0; 3]);
    }
    Ok(counts.into_iter().fold(Counts::default(), |a, b| a + b))
}

/// A lower bound on the distance of any hit within an AABB: a slab test for a cast, and otherwise the
/// distance between the AABBs. That one is left squared, since its root would delay every step.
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

    /// The greatest entry that is within a distance. It keeps its sign, and stays below the entries of spare lanes.
    #[cfg_attr(optimized, inline(always))]
    fn last_entry(&self, limit: f32) -> f32 {
        if self.is_cast {
            return limit;
        }
        (limit * limit.abs() * (1.0 + 3.0 * CONE) + f32::MIN_POSITIVE).min(f32::MAX)
    }

    /// The entry for each AABB, and whether it is within `limit`.
    #[cfg_attr(optimized, inline(always))]
    fn entries<V: Simd>(&self, simd: V, [lo, hi]: LaneAabbs<V>, limit: f32) -> (f32x16<V>, mask32x16<V>) {
        let (mut first, mut last) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, self.last_entry(limit)));
        if !self.is_cast {
            let mut gaps = [first; 3];
            for (axis, gap) in gaps.iter_mut().enumerate() {
                *gap = (lo[axis] - self.bounds[1][axis]).max(-hi[axis] + self.bounds[0][axis]).max(first);
            }
            let squared = Vector::new(gaps[0], gaps[1], gaps[2]).squared();
            return (squared, squared.simd_le(last));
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

/// The [keys](WideNode::keys) of a node's children that are yet to be visited.
struct Unvisited {
    keys: [u32; LANES],
    node: usize,
}

struct Traverser<'a> {
    stack: Vec<Unvisited>,
    collector: HitCollector<'a>,
    shortlist: Shortlist,
    /// If the query shape is cast and has no size.
    ray: Option<ShearedRay>,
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
        let mut keys = self.open(simd, slabs, &wide[node], leaves.as_ref());
        loop {
            // Taking the minimum each time has no branch to mispredict, as sorting the children would.
            let key = keys.reduce_min();
            if key as i32 > last_key(slabs.last_entry(self.collector.limit)) {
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
                (keys, node) = (self.open(simd, slabs, &wide[child / 2], leaves.as_ref()), child / 2);
            }
        }
    }

    /// The keys of its children.
    #[cfg_attr(optimized, inline(always))]
    fn open<V: Simd>(
        &self,
        simd: V,
        slabs: &SlabTest,
        node: &WideNode,
        leaves: Option<&Range<usize>>,
    ) -> u32x16<V> {
        node.keys(slabs.entries(simd, Aabbs::aabbs(load(simd, &node.columns)), self.collector.limit), leaves)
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
        let (ball, limit) = (self.collector.ball(), self.collector.limit);
        let (aabbs, ids, occupied) = match bvh {
            Searched::Spheres(bvh) => {
                if let Some(ball) = ball {
                    let (spheres, occupied) = (&bvh.leaves[place], bvh.occupied_lanes(place));
                    return self.list(
                        FeatureKind::Vertex,
                        spheres,
                        occupied,
                        sphere_gaps(simd, spheres, ball),
                    );
                }
                leaf::<4, Spheres, V>(simd, bvh, place)
            }
            Searched::Aabbs(bvh) => match (bvh.wide.triangles.get(place), self.ray, ball) {
                (Some(triangles), Some(ray), _) => {
                    return set_bits(ray.may_meet(simd, triangles)).try_for_each(|lane| {
                        self.collector.test(
                            FeatureKind::Face,
                            triangles.ids[lane],
                            Some(triangles.corners(lane)),
                        )
                    });
                }
                (Some(triangles), _, Some(ball)) => {
                    let occupied = bvh.occupied_lanes(place);
                    return match triangle_gaps(simd, triangles, occupied, ball, limit) {
                        Some(gaps) => self.list(FeatureKind::Face, triangles, occupied, gaps),
                        None => Ok(()),
                    };
                }
                _ => leaf::<6, Aabbs, V>(simd, bvh, place),
            },
        };
        let (entries, is_reached) = slabs.entries(simd, aabbs, limit);
        for lane in set_bits(is_reached.to_bitmask() as u32 & occupied) {
            if entries[lane] <= slabs.last_entry(self.collector.limit) {
                self.collector.test(primitives.set.class.feature(), ids[lane], None)?;
            }
        }
        Ok(())
    }

    /// Puts on the shortlist those of a leaf's features that are within the limit.
    #[cfg_attr(optimized, inline(always))]
    fn list<const W: usize, V: Simd>(
        &mut self,
        kind: FeatureKind,
        Leaf { columns, ids }: &Leaf<W>,
        occupied: u32,
        [lower, upper]: Gaps<V>,
    ) -> Result<()> {
        // Spare lanes repeat another, or are NaN.
        if self.collector.wants_nearest_of_all() {
            self.collector.limit = self.collector.limit.min(limit_after(upper.reduce_min_precise()));
        }
        for lane in set_bits(lower.simd_le(self.collector.limit).to_bitmask() as u32 & occupied) {
            if self.collector.may_find(kind, ids[lane]) {
                let sphere = [columns[0][lane], columns[1][lane], columns[2][lane], columns[3][lane]];
                self.shortlist.add(
                    lower.simd,
                    Listed { gaps: [lower[lane], upper[lane]], kind, id: ids[lane], sphere },
                )?;
            }
        }
        self.collector.limit = self.collector.limit.min(limit_after(self.shortlist.bound()));
        Ok(())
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

//! The nearest-first walk. One seeker tests the sixteen children of a wide node, or the elements of a leaf, at once.

use std::ops::Range;

use fearless_simd::{Level, f32x16, mask32x16, prelude::*, u32x16};
use glam::Vec3A;
use rayon::prelude::*;

use super::narrowphase::{Counts, LANES, Total};
use super::seeking::Seeking;
use super::shapes::{Boxes, LaneBoxes, Shape, Spheres, load};
use super::simd::{dispatch, set_bits};
use super::tree::Tree;
use super::wide::WideNode;
use super::{Members, sort};
use crate::geometry::aabb::Aabb;
use crate::geometry::cast::CONE;
use crate::geometry::features::SMALLEST_FRAME;
use crate::geometry::real::Vector;
use crate::job::probing::{PackedHit, Probing, Seeker, Wanted};
use crate::job::{Job, NO_FEATURE};
use crate::{FeatureKind, Result, memory};

/// Seekers to a task.
const TASK: usize = 1 << 9;
const LANE_BITS: u32 = LANES as u32 - 1;
/// The key of a child that is not to be visited: above the bits of any limit.
const UNREACHED: u32 = i32::MAX as u32;

#[derive(Clone, Copy)]
pub(super) enum Searched<'a> {
    Spheres(&'a Tree<4>),
    Boxes(&'a Tree<6>),
}

/// `trees` are those of the probing's sets, with their wide nodes.
pub(super) fn find(
    level: Level,
    job: &Job,
    probing: &Probing,
    trees: &[Searched<'_>],
    hits: &mut Vec<PackedHit>,
) -> Result<Counts> {
    let total = Total::new(job.output.limit, false);
    let members = |&set: &usize| Members::new(&job.input, &job.sets[set]);
    let trees: Vec<_> = trees.iter().copied().zip(probing.sets.iter().map(members)).collect();
    let tasks = probing.seekers.par_chunks(TASK).map(|seekers| {
        let mut walker = Walker { put_off: Vec::new(), seeking: Seeking::new(job, probing) };
        dispatch!(level, simd => {
            for seeker in seekers.iter().filter(|seeker| seeker.mask != 0) {
                job.cancellation.check()?;
                walker.seeking.start(seeker);
                let gauge = Gauge::new(seeker, probing.are_cast);
                for (tree, members) in &trees {
                    walker.walk(simd, &gauge, *tree, members, seeker.world)?;
                }
                if probing.wanted == Wanted::All {
                    total.add(walker.seeking.finish())?;
                }
            }
            Ok(())
        })?;
        Ok(walker.seeking.into_found())
    });
    let found = tasks.collect::<Result<Vec<_>>>()?;
    let parts: Vec<_> = found.iter().map(|(hits, _)| hits.as_slice()).collect();
    memory::resize_for_overwrite(hits, parts.iter().map(|part| part.len()).sum())?;
    let bits = probing.seekers.len().next_power_of_two().ilog2();
    sort::sort_into(&parts, hits, bits, &|hit: &PackedHit| hit.query.into())?;
    Ok(found.iter().fold(Counts::default(), |counts, &(_, work)| counts + work))
}

/// Gives a lower bound on the distance of any hit within a box.
struct Gauge {
    /// The seeker's, rounded outwards.
    bounds: Aabb,
    is_cast: bool,
    /// On each axis, a bit for whether it moves back, and one over the speeds of its cone's two sides.
    back: u32,
    per_faster: [f32; 3],
    per_slower: [f32; 3],
}

impl Gauge {
    #[inline(always)]
    fn new(seeker: &Seeker, is_cast: bool) -> Self {
        let [lo, hi] = seeker.bounds();
        let pad = (lo.abs().max(hi.abs()) + seeker.radius) * (4.0 * f32::EPSILON) + SMALLEST_FRAME;
        let way = Vec3A::from_vec4(seeker.way.into());
        // Along an axis that it hardly moves on, the cone spreads both ways.
        let slower = Vec3A::select(way.abs().cmplt(Vec3A::splat(2.0 * CONE)), Vec3A::ZERO, way.abs()) - CONE;
        Self {
            bounds: [(lo - pad).into(), (hi + pad).into()],
            is_cast,
            back: way.cmplt(Vec3A::ZERO).bitmask(),
            per_faster: (way.abs() + CONE).recip().into(),
            per_slower: slower.recip().into(),
        }
    }

    /// The distance for each box, and whether it is within `limit`.
    #[inline(always)]
    fn entries<V: Simd>(&self, simd: V, [lo, hi]: LaneBoxes<V>, limit: f32) -> (f32x16<V>, mask32x16<V>) {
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

struct Walker<'a> {
    put_off: Vec<Unvisited>,
    seeking: Seeking<'a>,
}

impl Walker<'_> {
    #[inline(always)]
    fn walk<V: Simd>(
        &mut self,
        simd: V,
        gauge: &Gauge,
        tree: Searched<'_>,
        members: &Members<'_>,
        world: u32,
    ) -> Result<()> {
        let (wide, leaves) = match tree {
            Searched::Spheres(tree) => (&tree.wide.nodes, tree.leaves_in(members, world)),
            Searched::Boxes(tree) => (&tree.wide.nodes, tree.leaves_in(members, world)),
        };
        let mut node = wide.len() - 1;
        let mut keys = self.open(simd, gauge, &wide[node], &leaves);
        loop {
            // Taking the least each time has no branch to mispredict, as sorting the children would.
            let key = keys.reduce_min();
            if (key & !LANE_BITS) as i32 > self.seeking.limit.to_bits() as i32 {
                let Some(above) = self.put_off.pop() else {
                    return Ok(());
                };
                (keys, node) = (u32x16::load_array_ref(simd, &above.keys), above.node);
                continue;
            }
            keys = keys.simd_eq(key).select(u32x16::splat(simd, UNREACHED), keys);
            let child = wide[node].children[(key & LANE_BITS) as usize] as usize;
            self.seeking.counts.nodes_visited += 1;
            if child % 2 == 1 {
                self.test_leaf(simd, gauge, tree, members, child / 2)?;
            } else {
                self.put_off.push(Unvisited { keys: keys.into(), node });
                (keys, node) = (self.open(simd, gauge, &wide[child / 2], &leaves), child / 2);
            }
        }
    }

    /// The keys of its children.
    #[inline(always)]
    fn open<V: Simd>(&self, simd: V, gauge: &Gauge, node: &WideNode, leaves: &Range<usize>) -> u32x16<V> {
        const LANE_NUMBERS: [u32; LANES] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
        let (entries, is_reached) =
            gauge.entries(simd, Boxes::boxes(load(simd, &node.columns)), self.seeking.limit);
        let is_in_world = u32x16::load_array_ref(simd, &node.ends).simd_gt(leaves.start as u32)
            & u32x16::load_array_ref(simd, &node.firsts).simd_lt(leaves.end as u32);
        let keys = entries.abs().to_bits() & !LANE_BITS | u32x16::load_array_ref(simd, &LANE_NUMBERS);
        (is_reached & is_in_world).select(keys, u32x16::splat(simd, UNREACHED))
    }

    #[inline(always)]
    fn test_leaf<V: Simd>(
        &mut self,
        simd: V,
        gauge: &Gauge,
        tree: Searched<'_>,
        members: &Members<'_>,
        place: usize,
    ) -> Result<()> {
        let (boxes, ids, occupied) = match (tree, &self.seeking.ray) {
            (Searched::Boxes(tree), Some(ray)) if !tree.wide.triangles.is_empty() => {
                let leaf = &tree.wide.triangles[place];
                let [ax, ay, az, bx, by, bz, cx, cy, cz] = load(simd, &leaf.columns);
                let corners = [Vector::new(ax, ay, az), Vector::new(bx, by, bz), Vector::new(cx, cy, cz)];
                let is_near = ray.may_meet(corners, self.seeking.limit)
                    & !u32x16::load_array_ref(simd, &leaf.ids).simd_eq(NO_FEATURE);
                for lane in set_bits(is_near.to_bitmask() as u32) {
                    self.seeking.test(FeatureKind::Face, leaf.ids[lane], Some(leaf.corners(lane)))?;
                }
                return Ok(());
            }
            (Searched::Spheres(tree), _) => leaf::<4, Spheres, V>(simd, tree, place),
            (Searched::Boxes(tree), _) => leaf::<6, Boxes, V>(simd, tree, place),
        };
        let (entries, is_reached) = gauge.entries(simd, boxes, self.seeking.limit);
        for lane in set_bits(is_reached.to_bitmask() as u32 & occupied) {
            if entries[lane] <= self.seeking.limit {
                self.seeking.test(members.set.class.feature(), ids[lane], None)?;
            }
        }
        Ok(())
    }
}

/// Its elements' boxes and ids, and a bit for each that it has.
#[inline(always)]
fn leaf<const W: usize, S: Shape<W>, V: Simd>(
    simd: V,
    tree: &Tree<W>,
    leaf: usize,
) -> (LaneBoxes<V>, &[u32; LANES], u32) {
    (S::boxes(load(simd, &tree.leaves[leaf].columns)), &tree.leaves[leaf].ids, tree.occupied_lanes(leaf))
}

//! The nearest-first walk. One seeker tests the sixteen children of a wide node, or the elements of a leaf, at once.

use std::ops::Range;

use fearless_simd::{Level, f32x16, prelude::*, u32x16};
use rayon::prelude::*;

use super::Members;
use super::narrowphase::{Counts, LANES, Total};
use super::seeking::Seeking;
use super::shapes::{Boxes, LaneBoxes, Shape, Spheres, load};
use super::simd::dispatch;
use super::tree::Tree;
use super::wide::WideNode;
use crate::geometry::aabb::Aabb;
use crate::geometry::cast::CONE;
use crate::geometry::features::SMALLEST_FRAME;
use crate::geometry::real::Vector;
use crate::job::Job;
use crate::job::probing::{PackedHit, Probing, Seeker, Wanted};
use crate::{Result, memory};

/// Seekers to a task.
const TASK: usize = 1 << 9;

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
    let tasks = probing.seekers.par_chunks(TASK).enumerate().map(|(task, seekers)| {
        let mut walker = Walker { put_off: Vec::new(), seeking: Seeking::new(job, probing) };
        for (number, seeker) in ((task * TASK) as u32..).zip(seekers).filter(|(_, seeker)| seeker.mask != 0) {
            walker.seeking.start(number, seeker);
            let gauge = Gauge::new(seeker, probing.are_cast);
            for (&set, &tree) in probing.sets.iter().zip(trees) {
                let members = Members::new(&job.input, &job.sets[set]);
                dispatch!(level, simd => walker.walk(simd, &gauge, tree, &members, seeker.world))?;
            }
            let found = walker.seeking.finish();
            if probing.wanted == Wanted::All {
                total.add(found)?;
            }
        }
        Ok(walker.seeking.into_found())
    });
    let parts = tasks.collect::<Result<Vec<_>>>()?;
    memory::reserve(hits, parts.iter().map(|(hits, _)| hits.len()).sum())?;
    Ok(parts.into_iter().fold(Counts::default(), |counts, (part, work)| {
        hits.extend_from_slice(&part);
        counts + work
    }))
}

/// Gives a lower bound on the distance of any hit within a box.
struct Gauge {
    /// The seeker's, rounded outwards.
    bounds: Aabb,
    /// For a cast, on each axis: whether it moves back, and one over the speeds of its cone's two sides.
    course: Option<[(bool, f32, f32); 3]>,
}

impl Gauge {
    fn new(seeker: &Seeker, is_cast: bool) -> Self {
        let [lo, hi] = seeker.bounds().map(|corner| corner.as_vec3());
        let pad = lo.abs().max(hi.abs()) * (2.0 * f32::EPSILON) + SMALLEST_FRAME;
        // Along an axis that it hardly moves on, the cone spreads both ways.
        let slower = |speed: f32| if speed < 2.0 * CONE { -CONE } else { speed - CONE };
        let course = |way: f32| (way < 0.0, 1.0 / (way.abs() + CONE), 1.0 / slower(way.abs()));
        Self {
            bounds: [(lo - pad).into(), (hi + pad).into()],
            course: is_cast.then(|| seeker.direction().map(course)),
        }
    }

    /// The distance for each box, and a bit for each that is within `limit`.
    #[inline(always)]
    fn entries<V: Simd>(&self, simd: V, [lo, hi]: LaneBoxes<V>, limit: f32) -> (f32x16<V>, u32) {
        let (mut first, mut last) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, limit));
        let Some(course) = &self.course else {
            let mut gaps = [first; 3];
            for (axis, gap) in gaps.iter_mut().enumerate() {
                *gap = (lo[axis] - self.bounds[1][axis]).max(-hi[axis] + self.bounds[0][axis]).max(first);
            }
            let distance = Vector::new(gaps[0], gaps[1], gaps[2]).squared().sqrt() * (1.0 - CONE);
            return (distance, distance.simd_le(last).to_bitmask() as u32);
        };
        for (axis, &(is_back, per_faster, per_slower)) in course.iter().enumerate() {
            let (below, above) = (lo[axis] - self.bounds[1][axis], hi[axis] - self.bounds[0][axis]);
            let (near, far) = if is_back { (-above, -below) } else { (below, above) };
            first = first.max(near * per_faster);
            if per_slower < 0.0 {
                first = first.max(far * per_slower);
            } else {
                last = last.min(far * per_slower);
            }
        }
        (first, first.simd_le(last).to_bitmask() as u32)
    }
}

struct Walker<'a> {
    /// Children with their entries, the nearest last.
    put_off: Vec<(f32, u32)>,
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
            Searched::Spheres(tree) => (&tree.wide, tree.leaves_in(members, world)),
            Searched::Boxes(tree) => (&tree.wide, tree.leaves_in(members, world)),
        };
        self.put_off.extend((!leaves.is_empty()).then_some((0.0, 2 * (wide.len() as u32 - 1))));
        while let Some((entry, child)) = self.put_off.pop() {
            let place = child as usize / 2;
            if entry > self.seeking.limit {
                continue;
            }
            self.seeking.counts.nodes_visited += 1;
            if child % 2 == 0 {
                self.open(simd, gauge, &wide[place], &leaves);
                continue;
            }
            let (boxes, ids, occupied) = match tree {
                Searched::Spheres(tree) => leaf::<4, Spheres, V>(simd, tree, place),
                Searched::Boxes(tree) => leaf::<6, Boxes, V>(simd, tree, place),
            };
            let (entries, mut lanes) = gauge.entries(simd, boxes, self.seeking.limit);
            lanes &= occupied;
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize % LANES;
                lanes &= lanes - 1;
                if entries[lane] <= self.seeking.limit {
                    self.seeking.test(members.set.class.feature(), ids[lane])?;
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn open<V: Simd>(&mut self, simd: V, gauge: &Gauge, node: &WideNode, leaves: &Range<usize>) {
        let (entries, mut lanes) =
            gauge.entries(simd, Boxes::boxes(load(simd, &node.columns)), self.seeking.limit);
        let is_in_world = u32x16::load_array_ref(simd, &node.ends).simd_gt(leaves.start as u32)
            & u32x16::load_array_ref(simd, &node.firsts).simd_lt(leaves.end as u32);
        lanes &= is_in_world.to_bitmask() as u32;
        let start = self.put_off.len();
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize % LANES;
            lanes &= lanes - 1;
            let (child, mut place) = ((entries[lane], node.children[lane]), self.put_off.len());
            self.put_off.push(child);
            while place > start && self.put_off[place - 1].0 < child.0 {
                self.put_off.swap(place - 1, place);
                place -= 1;
            }
        }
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

//! Nearest-first traversal for many rays among thin triangles, each of which wants one hit.
//!
//! The rays of a wave take a step each in turn, sorted into those that open a node and those that test a leaf. So no branch
//! depends on a step's outcome, the loads of many rays overlap, and the rays need no order.

use std::ops::Range;

use fearless_simd::{Level, f32x16, i32x16, mask32x16, prelude::*, u32x16};
use glam::Vec3A;
use rayon::prelude::*;

use super::hits::limit_after;
use super::shear::ShearedRay;
use super::wide::{LANE_BITS, UNREACHED, WideNode, last_key};
use crate::cpu::bvh::Bvh;
use crate::cpu::bvh::primitives::Primitives;
use crate::cpu::counts::Counts;
use crate::cpu::narrowphase::order;
use crate::cpu::simd::{LANES, dispatch, set_bits};
use crate::geometry::cast::ray::CONE;
use crate::geometry::distance::features::SMALLEST_FRAME;
use crate::job::Job;
use crate::job::bvh::Node;
use crate::job::cast::{CastBatch, HitMode, HitTest, PackedHit, PackedRay, Rays};
use crate::types::{FeatureKind, Result, memory};

/// Rays that traverse in turn, and those of a task.
const WAVE: usize = 128;
const TASK: usize = 16 * WAVE;

/// `bvhs` are numbered as the sets are. Those of the batch have their wide nodes and triangles.
pub(super) fn find(
    level: Level,
    job: &Job,
    (batch, rays): (&CastBatch, &Rays),
    bvhs: &[Bvh<6>],
    hits: &mut Vec<PackedHit>,
) -> Result<Counts> {
    let height = batch.sets.iter().map(|&set| bvhs[set].wide.height).max().unwrap_or(0);
    let tasks = rays.packed.par_chunks(TASK).enumerate().map(|(task, packed)| {
        let (mut wave, mut found) = (Wave::new(job, batch.mode, rays, height), Vec::new());
        memory::reserve(&mut found, packed.len())?;
        for (packed, first) in packed.chunks(WAVE).zip((task * TASK..).step_by(WAVE)) {
            job.cancellation.check()?;
            wave.start(packed, first as u32);
            for &set in &batch.sets {
                let leaves = bvhs[set].leaves_in(&Primitives::new(&job.input, &job.sets[set]), rays.world);
                dispatch!(level, simd => wave.traverse(simd, packed, &bvhs[set], leaves.as_ref()));
            }
            found.extend(wave.best.iter_mut().filter_map(Option::take));
        }
        found.shrink_to_fit();
        Ok((found, wave.counts))
    });
    let (parts, counts): (Vec<_>, Vec<_>) = tasks.collect::<Result<_>>()?;
    order::join(&parts, hits)?;
    Ok(counts.into_iter().fold(Counts::default(), |a, b| a + b))
}

/// The slab test of a ray that is widened into a cone. On each axis, a plane's distance is a linear function of its place:
/// one for the side by which the ray enters an AABB, and one for the side by which it leaves.
#[derive(Clone, Copy, Default)]
struct Slabs {
    is_back: [bool; 3],
    slopes: [[f32; 3]; 2],
    intercepts: [[f32; 3]; 2],
}

impl Slabs {
    #[cfg_attr(optimized, inline(always))]
    fn new(ray: &PackedRay, root: &Node) -> Self {
        let (origin, direction) = (Vec3A::from(ray.origin), Vec3A::from(ray.direction));
        let (lo, hi) = (Vec3A::from(root.lo), Vec3A::from(root.hi));
        let (signs, speeds) = (Vec3A::ONE.copysign(direction), direction.abs());
        let pad = origin.abs() * (4.0 * f32::EPSILON) + SMALLEST_FRAME;
        // Along an axis that it hardly moves on, the cone also spreads backwards, as far as it can within the root.
        let (is_slow, furthest) = (speeds.cmplt(Vec3A::splat(2.0 * CONE)), (origin - lo).max(hi - origin));
        let spread = Vec3A::splat(2.0 * CONE * furthest.element_sum().min(ray.reach));
        let behind = Vec3A::select(is_slow, pad + spread, pad);
        let slower = Vec3A::select(is_slow, Vec3A::splat(CONE), speeds - CONE);
        let (near, far) = (signs / (speeds + CONE), signs / slower);
        Self {
            is_back: [
                direction.x.is_sign_negative(),
                direction.y.is_sign_negative(),
                direction.z.is_sign_negative(),
            ],
            slopes: [near.into(), far.into()],
            intercepts: [(-(origin + signs * pad) * near).into(), ((signs * behind - origin) * far).into()],
        }
    }

    /// Where it enters each child, and whether it does so within `limit`.
    #[cfg_attr(optimized, inline(always))]
    fn entries<V: Simd>(&self, simd: V, node: &WideNode, limit: f32) -> (f32x16<V>, mask32x16<V>) {
        let (mut first, mut last) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, limit));
        for axis in 0..3 {
            let upper = 3 * usize::from(self.is_back[axis]);
            let near = f32x16::load_array_ref(simd, &node.columns[axis + upper]);
            let far = f32x16::load_array_ref(simd, &node.columns[axis + 3 - upper]);
            first = first.max(near.mul_add(self.slopes[0][axis], self.intercepts[0][axis]));
            last = last.min(far.mul_add(self.slopes[1][axis], self.intercepts[1][axis]));
        }
        (first, first.simd_le(last))
    }
}

/// Rays of a wave, each with a number. A push always writes, and counts only if it is wanted.
struct Steps {
    steps: [(u32, u32); WAVE],
    len: usize,
}

impl Steps {
    const EMPTY: Self = Self { steps: [(0, 0); WAVE], len: 0 };

    /// Each ray is offered at most once.
    #[cfg_attr(optimized, inline(always))]
    fn push_if(&mut self, is_wanted: bool, ray: usize, number: u32) {
        self.steps[self.len % WAVE] = (ray as u32, number);
        self.len += usize::from(is_wanted);
    }

    #[cfg_attr(optimized, inline(always))]
    fn drain(&mut self) -> impl ExactSizeIterator<Item = (usize, usize)> {
        let steps = &self.steps[..std::mem::take(&mut self.len)];
        steps.iter().map(|&(ray, number)| (ray as usize % WAVE, number as usize))
    }
}

/// The [keys](WideNode::keys) of a node's children that are yet to be visited.
#[repr(align(64))]
#[derive(Clone, Copy)]
struct Unvisited([u32; LANES]);

struct Wave<'a> {
    job: &'a Job,
    mode: HitMode,
    rays: &'a Rays,
    /// The place of its first ray among all.
    first: u32,
    slabs: [Slabs; WAVE],
    sheared: [ShearedRay; WAVE],
    /// The distance up to which hits still count. Below zero once no more are wanted.
    limits: [f32; WAVE],
    best: [Option<PackedHit>; WAVE],
    /// The stacks, a level after another. The lowest level holds nothing, and a ray is done there.
    unvisited: Vec<Unvisited>,
    nodes: Vec<u32>,
    counts: Counts,
}

impl<'a> Wave<'a> {
    fn new(job: &'a Job, mode: HitMode, rays: &'a Rays, height: usize) -> Self {
        Self {
            job,
            mode,
            rays,
            first: 0,
            slabs: [Slabs::default(); WAVE],
            sheared: [ShearedRay::default(); WAVE],
            limits: [0.0; WAVE],
            best: [None; WAVE],
            unvisited: vec![Unvisited([UNREACHED; LANES]); (height + 1) * WAVE],
            nodes: vec![0; (height + 1) * WAVE],
            counts: Counts::default(),
        }
    }

    fn start(&mut self, packed: &[PackedRay], first: u32) {
        self.first = first;
        for ((ray, sheared), limit) in packed.iter().zip(&mut self.sheared).zip(&mut self.limits) {
            *sheared = ShearedRay::new(ray.origin, ray.direction);
            *limit = if ray.mask == 0 { -1.0 } else { ray.reach };
        }
    }

    #[cfg_attr(optimized, inline(always))]
    fn traverse<V: Simd>(
        &mut self,
        simd: V,
        packed: &[PackedRay],
        bvh: &Bvh<6>,
        leaves: Option<&Range<usize>>,
    ) {
        let (wide, triangles) = (&bvh.wide.nodes[..], &bvh.wide.triangles[..]);
        let [mut to_open, mut to_test, mut near] = [Steps::EMPTY; 3];
        let (mut tops, mut going, mut count) = ([0; WAVE], [0; WAVE], packed.len());
        for (ray, packed) in packed.iter().enumerate() {
            (self.slabs[ray], tops[ray], going[ray]) = (Slabs::new(packed, &bvh.nodes[0]), ray, ray);
            to_open.push_if(true, ray, wide.len() as u32 - 1);
        }
        let [mut lanes, mut ids] = [[0; WAVE]; 2];
        while count > 0 {
            let (unvisited, nodes) = (&mut self.unvisited[..], &mut self.nodes[..]);
            for (ray, node) in to_open.drain() {
                let entries = self.slabs[ray].entries(simd, &wide[node], self.limits[ray]);
                let top = tops[ray] + WAVE;
                (unvisited[top].0, nodes[top]) = (wide[node].keys(entries, leaves).into(), node as u32);
                tops[ray] = if entries.1.any_true() { top } else { top - WAVE };
            }

            for place in 0..std::mem::take(&mut count) {
                let ray = going[place] % WAVE;
                let (top, last) = (tops[ray], last_key(self.limits[ray]));
                let keys = u32x16::load_array_ref(simd, &unvisited[top].0);
                let key = keys.reduce_min();
                let rest = keys.simd_eq(key).select(u32x16::splat(simd, UNREACHED), keys);
                unvisited[top].0 = rest.into();
                let child = wide[nodes[top] as usize].children[(key & LANE_BITS) as usize];
                let (is_due, is_leaf) = (key as i32 <= last, child % 2 == 1);
                to_open.push_if(is_due & !is_leaf, ray, child / 2);
                to_test.push_if(is_due & is_leaf, ray, child / 2);
                let is_spent = rest.bitcast::<i32x16<V>>().simd_gt(last).all_true() & (top >= WAVE);
                tops[ray] = top - WAVE * usize::from(is_spent);
                going[count % WAVE] = ray;
                count += usize::from(is_due & !is_leaf | (tops[ray] >= WAVE));
            }
            self.counts.nodes_visited += (to_open.len + to_test.len) as u64;

            let tested = to_test.len;
            for ((ray, leaf), lanes) in to_test.drain().zip(&mut lanes) {
                *lanes = self.sheared[ray].may_meet(simd, &triangles[leaf]);
            }
            for (place, &lanes) in lanes[..tested].iter().enumerate() {
                near.push_if(lanes != 0, place, lanes);
            }
            // A loop that does nothing but fetch keeps many cache misses in flight.
            for (id, &(place, lanes)) in ids.iter_mut().zip(&near.steps[..near.len]) {
                *id = triangles[to_test.steps[place as usize].1 as usize].ids
                    [lanes.trailing_zeros() as usize % LANES];
            }
            for ((place, lanes), &id) in near.drain().zip(&ids) {
                let (ray, leaf) = to_test.steps[place];
                let (triangles, mut lanes) = (&triangles[leaf as usize], set_bits(lanes as u32));
                if let Some(lane) = lanes.next() {
                    self.test(ray as usize, id, triangles.corners(lane));
                }
                lanes.for_each(|lane| self.test(ray as usize, triangles.ids[lane], triangles.corners(lane)));
            }
        }
    }

    #[inline(never)]
    fn test(&mut self, ray: usize, id: u32, corners: [Vec3A; 3]) {
        let (input, query_shape) = (&self.job.input, &self.rays.query_shape(self.first + ray as u32));
        let (line, limit) = (query_shape.ray(true), &mut self.limits[ray]);
        if *limit < 0.0 || !input.tables.is_in_layers(FeatureKind::Face, id, query_shape.mask) {
            return;
        }
        self.counts.pair_tests += 1;
        let test = HitTest { input, query_shape, ray: line.as_ref(), is_cast: true };
        if let Some(hit) = test.hit(FeatureKind::Face, id, Some(corners), *limit) {
            *limit = if self.mode == HitMode::Any { -1.0 } else { limit.min(limit_after(hit.distance)) };
            let best = self.best[ray].get_or_insert(hit);
            *best = std::cmp::min_by_key(*best, hit, PackedHit::rank);
        }
    }
}

//! The classic broadphases. Each puts the elements in an order, and names the runs of it that an element is tested against.

mod grid;
mod scan;
mod sweep_and_prune;

use std::ops::Range;

use fearless_simd::Level;
use rayon::prelude::*;

use super::narrowphase::{Counts, Total};
use super::pairings::{Overlaps, SpherePairs};
use super::shapes::Boxes;
use super::walk::Parts;
use super::{BLOCK, Members, sort};
use crate::geometry::aabb::{self, Aabb};
use crate::geometry::sphere::BOX_GROWTH;
use crate::job::{Job, Shape, Walk};
use crate::{Baseline, Error, Result, Stage, Stats, UpdatePolicy, memory};
use grid::Grid;
use scan::Scan;
use sweep_and_prune::SweepAndPrune;

/// A sort key in the upper half, and an element's index in the lower.
type Ranked = u64;

trait Method: Sync {
    /// The index of the element at a place in the order.
    fn element(&self, place: usize) -> u32;

    /// Gives runs of places that hold every element which meets this one, and whose pair with it is [its own](Self::owns).
    fn runs(&self, place: usize) -> impl Iterator<Item = Range<usize>>;

    /// Exactly one of two elements owns their pair.
    fn owns(&self, place: usize, other: usize) -> bool {
        place < other
    }
}

struct BruteForce(usize);

impl Method for BruteForce {
    fn element(&self, place: usize) -> u32 {
        place as u32
    }

    #[inline(always)]
    fn runs(&self, place: usize) -> impl Iterator<Item = Range<usize>> {
        std::iter::once(place + 1..self.0)
    }
}

/// The elements of a walk's one or two sets, numbered together.
#[derive(Clone, Copy)]
struct Joined<'a> {
    sets: [Members<'a>; 2],
    count: usize,
}

impl<'a> Joined<'a> {
    fn new(job: &'a Job, walk: Walk) -> Self {
        let sets = [walk.queries, walk.targets].map(|set| Members::new(&job.input, &job.sets[set]));
        let second = if walk.queries == walk.targets { 0 } else { sets[1].set.count };
        Self { sets, count: (sets[0].set.count + second) as usize }
    }

    #[inline(always)]
    fn is_second(&self, index: u32) -> bool {
        index >= self.sets[0].set.count
    }

    #[inline(always)]
    fn id(&self, index: u32) -> u32 {
        index
            .checked_sub(self.sets[0].set.count)
            .map_or_else(|| self.sets[0].id(index), |at| self.sets[1].id(at))
    }
}

/// What one frame keeps for the next.
pub(super) struct Workspace {
    baseline: Baseline,
    boxes: Vec<Aabb>,
    spare: Vec<Ranked>,
    /// One for each walk, since it keeps its order.
    sweeps: Vec<SweepAndPrune>,
    grid: Grid,
    columns: scan::Columns,
}

impl Workspace {
    pub fn new(baseline: Baseline) -> Self {
        let (boxes, spare, sweeps, grid, columns) = Default::default();
        Self { baseline, boxes, spare, sweeps, grid, columns }
    }

    pub fn search(
        &mut self,
        level: Level,
        job: &Job,
        parts: &mut Parts,
        stats: &mut Stats,
    ) -> Result<Counts> {
        if job.probing.is_some()
            || job.input.period.is_some()
            || job.walks.iter().any(|walk| walk.finds_candidates)
        {
            return Err(Error::Unsupported {
                what: "on a baseline, any search but for pairs of boxes or exact contacts of particles in open space",
            });
        }
        let (Self { baseline, boxes, spare, sweeps, grid, columns }, mut counts) = (self, Counts::default());
        let total = &Total::new(job.output.limit, false);
        parts.clear();
        sweeps.resize_with(job.walks.len(), Default::default);
        for (&walk, sweep) in job.walks.iter().zip(sweeps) {
            let scan = Scan { level, job, joined: Joined::new(job, walk), total };
            if *baseline != Baseline::BruteForce {
                stats.timed(Stage::Bounds, || bound(job, scan.joined, boxes))?;
            }
            let found = match baseline {
                Baseline::BruteForce => find(&scan, &BruteForce(scan.joined.count), columns, parts, stats),
                Baseline::SweepAndPrune => {
                    let keeps_order = job.upkeep.policy != UpdatePolicy::Rebuild;
                    stats.timed(Stage::Sort, || sweep.update(boxes, keeps_order, spare))?;
                    find(&scan, sweep, columns, parts, stats)
                }
                Baseline::Grid => {
                    stats.timed(Stage::Sort, || grid.fill(boxes, spare))?;
                    find(&scan, grid, columns, parts, stats)
                }
            };
            counts = counts + found?;
        }
        Ok(counts)
    }
}

fn find(
    scan: &Scan<'_>,
    method: &impl Method,
    columns: &mut scan::Columns,
    parts: &mut Parts,
    stats: &mut Stats,
) -> Result<Counts> {
    stats.timed(Stage::Traversal, || match scan.joined.sets[0].set.shape() {
        Shape::Spheres => scan.find(method, SpherePairs::open(scan.job), columns, parts),
        Shape::Boxes => scan.find(method, Overlaps::<Boxes>::new(scan.job), columns, parts),
    })
}

/// Boxes that meet if their elements do.
fn bound(job: &Job, joined: Joined<'_>, boxes: &mut Vec<Aabb>) -> Result<()> {
    memory::resize_for_overwrite(boxes, joined.count)?;
    let margin = job.element_margin() / 2.0;
    boxes.par_iter_mut().with_min_len(BLOCK).enumerate().for_each(|(index, aabb)| {
        let (core, radius) = joined.sets[0].core(joined.id(index as u32));
        *aabb = aabb::grow(core, radius * BOX_GROWTH + margin);
    });
    Ok(())
}

/// Up to about a thousand, spread over the input.
fn sample(boxes: &[Aabb]) -> impl Iterator<Item = &Aabb> + Clone {
    boxes.iter().step_by(boxes.len().div_ceil(1024) | 1)
}

/// Orders the boxes by a key of so many bits.
fn sort_by(
    boxes: &[Aabb],
    bits: u32,
    key: impl Fn(&Aabb) -> u32 + Sync,
    spare: &mut Vec<Ranked>,
    order: &mut Vec<Ranked>,
) -> Result<()> {
    memory::resize_for_overwrite(spare, boxes.len())?;
    memory::resize_for_overwrite(order, boxes.len())?;
    spare.par_iter_mut().zip(boxes).with_min_len(BLOCK).enumerate().for_each(|(index, (ranked, aabb))| {
        *ranked = u64::from(key(aabb)) << 32 | index as u64;
    });
    sort::sort_into(&spare.chunks(BLOCK).collect::<Vec<_>>(), order, bits, &|ranked: &Ranked| ranked >> 32)
}

//! The classic broadphases. Each puts the primitives in an order, and names the runs of it that a primitive
//! is tested against.

mod grid;
mod scan;
mod sweep_and_prune;

use std::ops::Range;

use fearless_simd::Level;
use rayon::prelude::*;

use super::pairings::{Overlaps, SpherePairs};
use super::traversal::Parts;
use crate::cpu::bvh::primitives::Primitives;
use crate::cpu::bvh::shapes::Aabbs;
use crate::cpu::counts::{Counts, Total};
use crate::cpu::{BLOCK, sort};
use crate::geometry::aabb::{self, Aabb};
use crate::geometry::distance::sphere::AABB_GROWTH;
use crate::job::{Job, Shape, Traversal, UpdatePolicy};
use crate::types::{Baseline, Error, Result, Stage, Stats, memory};
use grid::Grid;
use scan::Scan;
use sweep_and_prune::SweepAndPrune;

/// A sort key in the upper half, and a primitive's index in the lower.
type Ranked = u64;

trait Method: Sync {
    /// The index of the primitive at a place in the order.
    fn primitive(&self, place: usize) -> u32;

    /// Gives runs of places that hold every primitive which meets this one, and whose pair with it is [its
    /// own](Self::owns).
    fn runs(&self, place: usize) -> impl Iterator<Item = Range<usize>>;

    /// Exactly one of two primitives owns their pair.
    fn owns(&self, place: usize, other: usize) -> bool {
        place < other
    }
}

struct BruteForce(usize);

impl Method for BruteForce {
    fn primitive(&self, place: usize) -> u32 {
        place as u32
    }

    #[cfg_attr(optimized, inline(always))]
    fn runs(&self, place: usize) -> impl Iterator<Item = Range<usize>> {
        std::iter::once(place + 1..self.0)
    }
}

/// The primitives of a traversal's one or two sets, numbered together.
#[derive(Clone, Copy)]
struct Joined<'a> {
    sets: [Primitives<'a>; 2],
    count: usize,
}

impl<'a> Joined<'a> {
    fn new(job: &'a Job, traversal: Traversal) -> Self {
        let sets =
            [traversal.queries, traversal.targets].map(|set| Primitives::new(&job.input, &job.sets[set]));
        let second = if traversal.queries == traversal.targets { 0 } else { sets[1].set.count };
        Self { sets, count: (sets[0].set.count + second) as usize }
    }

    #[cfg_attr(optimized, inline(always))]
    fn is_second(&self, index: u32) -> bool {
        index >= self.sets[0].set.count
    }

    #[cfg_attr(optimized, inline(always))]
    fn id(&self, index: u32) -> u32 {
        index
            .checked_sub(self.sets[0].set.count)
            .map_or_else(|| self.sets[0].id(index), |at| self.sets[1].id(at))
    }
}

/// What one frame keeps for the next.
pub(crate) struct Workspace {
    baseline: Baseline,
    aabbs: Vec<Aabb>,
    spare: Vec<Ranked>,
    /// One for each traversal, since it keeps its order.
    sweeps: Vec<SweepAndPrune>,
    grid: Grid,
    columns: scan::Columns,
}

impl Workspace {
    pub fn new(baseline: Baseline) -> Self {
        let (aabbs, spare, sweeps, grid, columns) = Default::default();
        Self { baseline, aabbs, spare, sweeps, grid, columns }
    }

    pub fn search(
        &mut self,
        level: Level,
        job: &Job,
        parts: &mut Parts,
        stats: &mut Stats,
    ) -> Result<Counts> {
        if !job.finds_pairs()
            || job.draws_blocks()
            || job.input.periodic.is_some()
            || job.traversals().iter().any(|traversal| traversal.finds_candidates)
        {
            return Err(Error::Unsupported {
                what: "on a baseline, any search but for pairs of boxes or exact contacts of particles in open space",
            });
        }
        let (Self { baseline, aabbs, spare, sweeps, grid, columns }, mut counts) = (self, Counts::default());
        let total = &Total::new(job.output.limit, false);
        parts.clear();
        sweeps.resize_with(job.traversals().len(), Default::default);
        for (&traversal, sweep) in job.traversals().iter().zip(sweeps) {
            let scan = Scan { level, job, joined: Joined::new(job, traversal), total };
            if *baseline != Baseline::BruteForce {
                stats.timed(Stage::Bounds, || bound(job, scan.joined, aabbs))?;
            }
            let found = match baseline {
                Baseline::BruteForce => find(&scan, &BruteForce(scan.joined.count), columns, parts, stats),
                Baseline::SweepAndPrune => {
                    let keeps_order = job.settings.updates.policy != UpdatePolicy::Rebuild;
                    stats.timed(Stage::Sort, || sweep.update(aabbs, keeps_order, spare))?;
                    find(&scan, sweep, columns, parts, stats)
                }
                Baseline::Grid => {
                    stats.timed(Stage::Sort, || grid.fill(aabbs, spare))?;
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
        Shape::Sphere => scan.find(method, SpherePairs::<false>::new(scan.job), columns, parts),
        Shape::Aabb => scan.find(method, Overlaps::<Aabbs>::new(scan.job), columns, parts),
    })
}

/// AABBs that meet if their primitives do.
fn bound(job: &Job, joined: Joined<'_>, aabbs: &mut Vec<Aabb>) -> Result<()> {
    memory::resize_for_overwrite(aabbs, joined.count)?;
    let margin = job.primitive_margin() / 2.0;
    aabbs.par_iter_mut().with_min_len(BLOCK).enumerate().for_each(|(index, aabb)| {
        let (core, radius) = joined.sets[0].core(joined.id(index as u32));
        *aabb = aabb::grow(core, radius * AABB_GROWTH + margin);
    });
    Ok(())
}

/// Up to about a thousand, spread over the input.
fn sample(aabbs: &[Aabb]) -> impl Iterator<Item = &Aabb> + Clone {
    aabbs.iter().step_by(aabbs.len().div_ceil(1024) | 1)
}

/// Orders the AABBs by a key of so many bits.
fn sort_by(
    aabbs: &[Aabb],
    bits: u32,
    key: impl Fn(&Aabb) -> u32 + Sync,
    spare: &mut Vec<Ranked>,
    order: &mut Vec<Ranked>,
) -> Result<()> {
    memory::resize_for_overwrite(spare, aabbs.len())?;
    memory::resize_for_overwrite(order, aabbs.len())?;
    spare.par_iter_mut().zip(aabbs).with_min_len(BLOCK).enumerate().for_each(|(index, (ranked, aabb))| {
        *ranked = u64::from(key(aabb)) << 32 | index as u64;
    });
    sort::sort_into(&spare.chunks(BLOCK).collect::<Vec<_>>(), order, bits, &|ranked: &Ranked| ranked >> 32)
}

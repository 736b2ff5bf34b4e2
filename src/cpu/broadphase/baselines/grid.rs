//! A uniform grid, with each AABB sorted into the cell of its lower corner. A row of cells along x is one run.
//!
//! Cells suit nine AABBs in ten. Of two AABBs, the one that spans more cells looks for the other, so a few
//! large ones do not coarsen the grid. Outliers are clamped to the outer cells.

use std::ops::Range;

use glam::{UVec3, Vec3};
use rayon::prelude::*;

use super::{Method, Ranked, sample, sort_by};
use crate::cpu::BLOCK;
use crate::geometry::aabb::Aabb;
use crate::types::{Result, memory};

/// The most cells for each AABB.
const CELLS_EACH: f32 = 2.0;

#[derive(Default)]
pub(crate) struct Grid {
    cells: Cells,
    order: Vec<Ranked>,
    /// The first place of each cell, and then the end.
    starts: Vec<u32>,
    /// For each place, the cell of its lower corner, and the most further cells that it reaches on any axis, or 1.
    homes: Vec<[u32; 4]>,
}

#[derive(Clone, Copy, Default)]
struct Cells {
    corner: Vec3,
    per_length: f32,
    counts: UVec3,
}

impl Cells {
    fn fit(aabbs: &[Aabb]) -> Self {
        let sorted = |value: &dyn Fn(&Aabb) -> f32| {
            let mut values: Vec<_> = sample(aabbs).map(value).collect();
            values.sort_unstable_by(f32::total_cmp);
            values
        };
        let sizes = sorted(&|&[lo, hi]| (Vec3::from(hi) - Vec3::from(lo)).max_element());
        let (starts, trimmed) = ([0, 1, 2].map(|axis| sorted(&|aabb| aabb[0][axis])), sizes.len() / 500);
        let [lower, upper] = [trimmed, sizes.len() - 1 - trimmed]
            .map(|at| Vec3::from(starts.each_ref().map(|starts| starts[at])));
        let (extent, max_cells) = (upper - lower, CELLS_EACH * aabbs.len() as f32);
        let mut side = (1.001 * sizes[9 * sizes.len() / 10]).max(extent.max_element() / max_cells).max(1e-30);
        let counts = |side: f32| (extent / side).floor() + 1.0;
        while counts(side).element_product() > max_cells {
            side *= 1.1;
        }
        Self { corner: lower, per_length: side.recip(), counts: counts(side).as_uvec3() }
    }

    /// Rounding keeps order, which is all that the search relies on.
    #[cfg_attr(optimized, inline(always))]
    fn of(&self, point: [f32; 3]) -> UVec3 {
        ((Vec3::from(point) - self.corner) * self.per_length).as_uvec3().min(self.counts - 1)
    }

    #[cfg_attr(optimized, inline(always))]
    fn number(&self, x: u32, y: u32, z: u32) -> u32 {
        (z * self.counts.y + y) * self.counts.x + x
    }
}

impl Grid {
    pub fn fill(&mut self, aabbs: &[Aabb], spare: &mut Vec<Ranked>) -> Result<()> {
        let cells = Cells::fit(aabbs);
        let (Self { order, starts, homes, .. }, count) = (&mut *self, cells.counts.element_product());
        let key = |aabb: &Aabb| {
            let UVec3 { x, y, z } = cells.of(aabb[0]);
            cells.number(x, y, z)
        };
        sort_by(aabbs, count.next_power_of_two().ilog2(), key, spare, order)?;

        memory::resize_for_overwrite(starts, count as usize + 1)?;
        starts.par_chunks_mut(BLOCK).enumerate().for_each(|(block, starts)| {
            let within = |ranked: &Ranked| ((ranked >> 32) as usize).checked_sub(block * BLOCK);
            let mut place = order.partition_point(|ranked| within(ranked).is_none());
            starts.fill(0);
            order[place..]
                .iter()
                .filter_map(within)
                .take_while(|&cell| cell < BLOCK)
                .for_each(|cell| starts[cell] += 1);
            starts.iter_mut().for_each(|start| place += std::mem::replace(start, place as u32) as usize);
        });
        memory::resize_for_overwrite(homes, aabbs.len())?;
        homes.par_iter_mut().zip(&*order).with_min_len(BLOCK).for_each(|(home, &ranked)| {
            let [lo, hi] = aabbs[ranked as u32 as usize];
            *home = cells.of(lo).extend((cells.of(hi) - cells.of(lo)).max_element().max(1)).into();
        });
        self.cells = cells;
        Ok(())
    }
}

impl Method for Grid {
    #[cfg_attr(optimized, inline(always))]
    fn primitive(&self, place: usize) -> u32 {
        self.order[place] as u32
    }

    #[cfg_attr(optimized, inline(always))]
    fn runs(&self, place: usize) -> impl Iterator<Item = Range<usize>> {
        let [x, y, z, span] = self.homes[place];
        let home = UVec3::new(x, y, z);
        let (lower, upper) =
            (home.saturating_sub(UVec3::splat(span)), (home + span).min(self.cells.counts - 1));
        // One of the least span owns only later places.
        let (first, mut row) = if span == 1 { (place + 1, [y, z]) } else { (0, [lower.y, lower.z]) };
        std::iter::from_fn(move || {
            let [y, z] = (row[1] <= upper.z).then_some(row)?;
            row = if y < upper.y { [y + 1, z] } else { [lower.y, z + 1] };
            let start = |x| self.starts[self.cells.number(x, y, z) as usize] as usize;
            Some(start(lower.x).max(first)..start(upper.x + 1))
        })
    }

    #[cfg_attr(optimized, inline(always))]
    fn owns(&self, place: usize, other: usize) -> bool {
        (self.homes[other][3], place) < (self.homes[place][3], other)
    }
}

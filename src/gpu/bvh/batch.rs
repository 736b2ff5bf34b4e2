//! Groups the BVHs of a recording into batches that share their dispatches, as `shaders/bvh/batch.wgsl` reads them.
//!
//! A small BVH fills a fraction of a card, and its build is some twenty dispatches that each wait for the last.

use super::BvhSpec;
use crate::gpu::kernels::Primitives;
use crate::gpu::kernels::constants::{LEAF_SIZE, MAX_SORT_TILES, MIN_SORT_TILE, SORT_BLOCK, WIDE_WORKGROUP};
use crate::gpu::layout::{BuildParams, BvhParams, GROWTH_UNIT, MAX_BATCH_BVHS};
use crate::gpu::runtime::limits::binding_limit;
use crate::gpu::runtime::recorder::Size;
use crate::job::bvh::{sample_count, unsampled_bits};
use crate::job::{DEGRADED_GROWTH, Job, REBUILD_GROWTH, Update, UpdatePolicy};

/// So many primitives fill any card. More in one batch would only take more scratch memory.
const MAX_BATCH_PRIMITIVES: u64 = 1 << 22;

/// BVHs that get the same update.
#[derive(Clone, Copy)]
pub(super) struct Batch {
    pub update: Update,
    pub params: BuildParams,
}

/// What a batch needs of the build's buffers.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    pub places: u32,
    pub rows: u32,
    pub breakpoints: u32,
    pub leaves: u32,
}

impl Batch {
    /// Leaves out the BVHs that are kept as they are.
    pub fn all(job: &Job, specs: &[BvhSpec], limits: &wgpu::Limits) -> Vec<Self> {
        let max_primitives = MAX_BATCH_PRIMITIVES.min(binding_limit(limits) / size_of::<[u64; 2]>() as u64);
        let count = |spec: &BvhSpec| u64::from(job.sets[spec.base.bvh as usize].count);
        let mut batches: Vec<Vec<BvhSpec>> = Vec::new();
        for spec in specs.iter().filter(|spec| spec.update != Update::Keep) {
            let has_room = |batch: &&mut Vec<BvhSpec>| {
                batch[0].update == spec.update
                    && batch.len() < MAX_BATCH_BVHS
                    && batch.iter().chain([spec]).map(count).sum::<u64>() <= max_primitives
            };
            match batches.iter_mut().find(has_room) {
                Some(batch) => batch.push(*spec),
                None => batches.push(vec![*spec]),
            }
        }
        batches.iter().map(|specs| Self::new(job, specs)).collect()
    }

    pub fn new(job: &Job, specs: &[BvhSpec]) -> Self {
        let (update, updates) = (specs[0].update, job.settings.updates);
        let total: u32 = specs.iter().map(|spec| job.sets[spec.base.bvh as usize].count).sum();
        let max_growth = match specs[0].rebuilds_if {
            Some(_) => REBUILD_GROWTH,
            None if updates.policy == UpdatePolicy::Refit => 0.0,
            None => DEGRADED_GROWTH,
        };
        let is_framed = job.bounding().is_framed();
        let params = BuildParams {
            at: job.input.tables.at,
            lattice: job.bounding().lattice().unwrap_or_default(),
            leaf_size: LEAF_SIZE as u32,
            sort_tile: (total / MAX_SORT_TILES).next_multiple_of(WIDE_WORKGROUP).max(MIN_SORT_TILE),
            key_bits: specs.iter().map(|spec| spec.key_bits).max().unwrap_or(0),
            skin: updates.skin,
            lazy: (update == Update::Lazy).into(),
            is_new: (update == Update::Rebuild).into(),
            max_growth: (max_growth * GROWTH_UNIT as f32) as u32,
            rebuilds_if: specs[0].rebuilds_if.unwrap_or(0),
            starts: if is_framed { job.input.framed_at() } else { 0 },
            ends: if is_framed { job.input.vertices.len() as u32 } else { job.input.ends_at() },
            obbs: job.input.obbs_at(),
            ..BuildParams::default()
        };
        let mut batch = Self { update, params };
        for spec in specs {
            let (set, so_far) = (&job.sets[spec.base.bvh as usize], batch.extent());
            batch.push(BvhParams {
                base: spec.base,
                count: set.count,
                feature: set.class.feature() as u32,
                first: set.first,
                listed: set.listed.into(),
                leaf_capacity: spec.leaf_capacity,
                samples: sample_count(set.count as usize),
                unsampled_bits: unsampled_bits(set.count as usize),
                first_place: so_far.places,
                first_row: so_far.rows,
                first_breakpoint: so_far.breakpoints,
                unused: [0; 2],
            });
        }
        batch
    }

    /// The same BVHs, built anew.
    pub fn rebuilt(self) -> Self {
        Self { update: Update::Rebuild, params: BuildParams { lazy: 0, is_new: 1, ..self.params } }
    }

    fn push(&mut self, bvh: BvhParams) {
        self.params.bvhs[self.params.bvh_count as usize] = bvh;
        self.params.bvh_count += 1;
    }

    pub fn bvhs(&self) -> &[BvhParams] {
        &self.params.bvhs[..self.params.bvh_count as usize]
    }

    pub fn extent(&self) -> Extent {
        self.bvhs().iter().fold(Extent::default(), |so_far, bvh| {
            let tiles = bvh.count.div_ceil(self.params.sort_tile);
            Extent {
                places: so_far.places + bvh.count.next_multiple_of(u32::BITS),
                rows: so_far.rows + 2 * tiles.div_ceil(SORT_BLOCK) + tiles,
                breakpoints: so_far.breakpoints + bvh.samples,
                leaves: so_far.leaves.max(bvh.base.nodes / 2 + bvh.leaf_capacity),
            }
        })
    }

    /// For a kernel that has variants: the BVHs that take each. They keep their places in the buffers.
    pub fn split<V: PartialEq>(&self, variant: impl Fn(usize) -> V) -> Vec<(V, Self)> {
        let mut parts: Vec<(V, Self)> = Vec::new();
        for &bvh in self.bvhs() {
            let own = variant(bvh.base.bvh as usize);
            let place = parts.iter().position(|(other, _)| *other == own).unwrap_or_else(|| {
                parts.push((own, Self { params: BuildParams { bvh_count: 0, ..self.params }, ..*self }));
                parts.len() - 1
            });
            parts[place].1.push(bvh);
        }
        parts
    }

    /// As [`split`](Self::split), for the kernels that make keys. A vertex has the same key as a simplex of one
    /// corner, so a mesh's vertices need no dispatch of their own.
    pub fn split_for_keys(&self, job: &Job) -> Vec<(Primitives, Self)> {
        let of = |set: usize| Primitives::of(job, &job.sets[set]);
        let has_simplices = self.bvhs().iter().any(|bvh| of(bvh.base.bvh as usize) == Primitives::Simplices);
        self.split(|set| match of(set) {
            Primitives::Vertices if has_simplices => Primitives::Simplices,
            primitives => primitives,
        })
    }

    /// For a kernel whose workgroups each take so many primitives.
    pub fn by_primitives(&self, each: u32) -> Size<'static> {
        Size::Groups(self.bvhs().iter().map(|bvh| bvh.count.div_ceil(each)).sum())
    }

    pub fn by_leaves(&self, each: u32) -> Size<'static> {
        Size::Groups(self.bvhs().iter().map(|bvh| bvh.leaf_capacity.div_ceil(each)).sum())
    }
}

//! The LBVH: Morton codes, a radix sort, the radix tree over the sorted keys, and a bottom-up fit or refit.

mod bounds;
mod fit;
pub(crate) mod keys;
mod labels;
pub(crate) mod leaves;
pub(crate) mod primitives;
pub(crate) mod scene;
pub(crate) mod shapes;
mod topology;
mod wrap;

use std::ops::Range;

use fearless_simd::Level;
use rayon::prelude::*;

use super::cast::wide::WideBvh;
use super::winding::clusters::Clusters;
use super::{BLOCK, sort};
use crate::job::bvh::{Grid, MAX_LEAF_SIZE, Node, leaf_node, node_count};
use crate::job::sampling::pairs::SAMPLED_LEAF_SIZE;
use crate::job::{
    DEGRADED_GROWTH, Job, PrimitiveClass, PrimitiveSet, Update, UpdateHistory, UpdatePolicy, UpdateSettings,
};
use crate::types::memory::resize_for_overwrite;
use crate::types::{Result, Stage, Stats};
use fit::LeafAabbs;
use keys::Keyed;
use labels::NodeLabels;
use leaves::{Cuts, Leaf};
use primitives::Primitives;
use shapes::BoundingVolume;

#[derive(Default)]
pub(crate) struct Bvh<const W: usize> {
    pub grid: Grid,
    pub nodes: Vec<Node>,
    pub leaves: Vec<Leaf<W>>,
    /// In sorted order.
    pub ids: Vec<u32>,
    /// Made when a query shape needs it, and cleared by any update.
    pub wide: WideBvh,
    /// Likewise, for the winding number.
    pub clusters: Clusters,
    pub filters: NodeLabels,
    /// Of the internal nodes, when they were built.
    sizes: Vec<f32>,
    history: UpdateHistory,
}

/// Memory that is needed only while a BVH is built.
#[derive(Default)]
pub(crate) struct BuildScratch {
    keyed: Vec<Keyed>,
    pub sorted: Vec<Keyed>,
    cuts: Cuts,
}

impl<const W: usize> Bvh<W> {
    /// Readies the BVH for a job.
    pub fn prepare<S: BoundingVolume<W>>(
        &mut self,
        level: Level,
        job: &Job,
        primitives: Primitives<'_>,
        scratch: &mut BuildScratch,
        stats: &mut Stats,
    ) -> Result<()> {
        self.update::<S>(level, primitives, job.settings.updates, scratch, stats)?;
        if job.traversals().is_empty() {
            return Ok(());
        }
        stats.timed(Stage::Tree, || self.filters.update(&primitives, &self.nodes, &self.ids))
    }

    pub fn is_current(&self, set: &PrimitiveSet, updates: UpdateSettings) -> bool {
        self.history.next_update(set, updates) == Update::Keep
    }

    /// Brings the BVH up to date with a set that is not empty.
    pub fn update<S: BoundingVolume<W>>(
        &mut self,
        level: Level,
        primitives: Primitives<'_>,
        updates: UpdateSettings,
        scratch: &mut BuildScratch,
        stats: &mut Stats,
    ) -> Result<()> {
        let update = self.history.next_update(&primitives.set, updates);
        if update != Update::Keep {
            self.wide.clear();
            self.clusters.clear();
        }
        match update {
            Update::Keep => return Ok(()),
            Update::Lazy
                if stats.timed(Stage::Tree, || self.load::<S>(level, primitives, LeafAabbs::Keep)) =>
            {
                self.history.reused(&primitives.set);
                return Ok(());
            }
            Update::Lazy | Update::Refit => {
                let growth =
                    stats.timed(Stage::Tree, || self.fit::<S>(level, primitives, updates.skin, false));
                if growth <= DEGRADED_GROWTH || updates.policy == UpdatePolicy::Refit {
                    self.history.refitted(&primitives.set, growth, stats);
                    return Ok(());
                }
                self.history.degraded();
            }
            Update::Rebuild => {}
        }
        let leaf_size =
            if primitives.set.bounding.lattice().is_some() { SAMPLED_LEAF_SIZE } else { MAX_LEAF_SIZE };
        self.build::<S>(level, primitives, leaf_size, scratch, stats)?;
        stats.timed(Stage::Tree, || self.fit::<S>(level, primitives, updates.skin, true));
        self.history.rebuilt(&primitives.set, stats);
        Ok(())
    }

    /// Makes the BVH's structure, without primitives or AABBs.
    pub fn build<S: BoundingVolume<W>>(
        &mut self,
        level: Level,
        primitives: Primitives<'_>,
        leaf_size: usize,
        BuildScratch { keyed, sorted, cuts }: &mut BuildScratch,
        stats: &mut Stats,
    ) -> Result<()> {
        let count = primitives.set.count as usize;
        self.filters.forget();
        let breakpoints;
        (self.grid, breakpoints) = stats.timed(Stage::Bounds, || bounds::fit_grid::<W, S>(&primitives));
        stats.timed(Stage::Keys, || {
            resize_for_overwrite(keyed, count)?;
            keys::compute::<W, S>(level, &self.grid, &breakpoints, primitives, keyed);
            Ok(())
        })?;
        stats.timed(Stage::Sort, || {
            resize_for_overwrite(sorted, count)?;
            let (parts, bits) = (keyed.chunks(BLOCK).collect::<Vec<_>>(), self.grid.key_bits);
            sort::sort_into(&parts, sorted, bits, &move |keyed: &Keyed| keyed.key >> (u64::BITS - bits))
        })?;
        stats.timed(Stage::Tree, || {
            cuts.find(sorted, leaf_size, self.grid.world_bits);
            let leaf_count = cuts.depths.len();
            resize_for_overwrite(&mut self.ids, count)?;
            resize_for_overwrite(&mut self.leaves, leaf_count)?;
            resize_for_overwrite(&mut self.sizes, leaf_count)?;
            resize_for_overwrite(&mut self.nodes, node_count(leaf_count))?;
            self.ids.par_iter_mut().zip(&*sorted).with_min_len(BLOCK).for_each(|(id, keyed)| *id = keyed.id);
            topology::connect(cuts, &mut self.nodes);
            Ok(())
        })
    }

    /// Loads the primitives and sets every AABB. Returns the BVH's growth.
    pub fn fit<S: BoundingVolume<W>>(
        &mut self,
        level: Level,
        primitives: Primitives<'_>,
        skin: f32,
        is_new: bool,
    ) -> f32 {
        self.load::<S>(level, primitives, LeafAabbs::Grow(skin));
        fit::fit_branches(&mut self.nodes[..2 * self.leaves.len()], &mut self.sizes, is_new)
    }

    fn load<S: BoundingVolume<W>>(
        &mut self,
        level: Level,
        primitives: Primitives<'_>,
        aabbs: LeafAabbs,
    ) -> bool {
        fit::load_leaves::<W, S>(level, primitives, &self.ids, &mut self.leaves, &mut self.nodes, aabbs)
    }

    /// Collapses it into a wide BVH, for a batch that repays copying the triangles of so many leaves.
    pub fn widen(&mut self, primitives: &Primitives<'_>, leaves_repaid: usize) -> Result<()> {
        self.wide.gather(&self.nodes);
        if primitives.set.class == PrimitiveClass::Faces && leaves_repaid >= self.leaves.len() {
            self.wide.load_triangles(primitives, &self.nodes, &self.ids)?;
        }
        Ok(())
    }

    /// A bit for each lane of a leaf that holds a primitive of its own.
    #[cfg_attr(optimized, inline(always))]
    pub fn occupied_lanes(&self, leaf: usize) -> u32 {
        (1 << (self.nodes[leaf_node(leaf + 1)].link - self.nodes[leaf_node(leaf)].link)) - 1
    }

    /// As [`leaves_of`](Self::leaves_of), unless the scene has only one.
    #[cfg_attr(optimized, inline(always))]
    pub fn leaves_in(&self, primitives: &Primitives<'_>, world: u32) -> Option<Range<usize>> {
        (primitives.tables.at.world_bits > 0).then(|| self.leaves_of(primitives, world))
    }

    /// As [`leaves_of`](Self::leaves_of), for a BVH that may hold only a subset, of which the tables know nothing.
    pub fn find_leaves_of(&self, primitives: &Primitives<'_>, world: u32) -> Range<usize> {
        if self.ids.len() == primitives.set.count as usize {
            return self.leaves_of(primitives, world);
        }
        let first_of = |world| self.leaves.partition_point(|leaf| primitives.world(leaf.ids[0]) < world);
        first_of(world)..first_of(world + 1)
    }

    /// The leaves that hold a world's primitives.
    pub fn leaves_of(&self, primitives: &Primitives<'_>, world: u32) -> Range<usize> {
        let leaf_at = |place| self.nodes.as_chunks().0.partition_point(|[_, leaf]| leaf.link < place);
        let [start, end] = primitives.tables.world_span(&primitives.set, world).map(leaf_at);
        start..end
    }
}

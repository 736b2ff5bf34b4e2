//! A tree, and the order of the stages that build and refit it.

use std::ops::Range;

use fearless_simd::Level;
use rayon::prelude::*;

use super::fit::{self, LeafBoxes};
use super::keys::{self, Keyed};
use super::labels::NodeLabels;
use super::leaves::{Cuts, Leaf};
use super::wide::Wide;
use super::{BLOCK, Members, Shape, bounds, sort, topology};
use crate::job::sampling::SAMPLED_LEAF_SIZE;
use crate::job::{Class, History, Job, SPOILT_GROWTH, Update, Upkeep};
use crate::memory::resize_for_overwrite;
use crate::structure::{Grid, MAX_LEAF_SIZE, Node, leaf_node, node_count};
use crate::{Result, Stage, Stats, UpdatePolicy};

#[derive(Default)]
pub(super) struct Tree<const W: usize> {
    pub grid: Grid,
    pub nodes: Vec<Node>,
    pub leaves: Vec<Leaf<W>>,
    /// In sorted order.
    pub ids: Vec<u32>,
    /// Made when a seeker needs it, and cleared by any update.
    pub wide: Wide,
    pub filters: NodeLabels,
    /// Of the branches, when they were built.
    sizes: Vec<f32>,
    history: History,
}

/// Memory that is needed only while a tree is built.
#[derive(Default)]
pub(super) struct BuildScratch {
    keyed: Vec<Keyed>,
    pub sorted: Vec<Keyed>,
    cuts: Cuts,
}

impl<const W: usize> Tree<W> {
    /// Readies the tree for a job.
    pub fn prepare<S: Shape<W>>(
        &mut self,
        level: Level,
        job: &Job,
        members: Members<'_>,
        scratch: &mut BuildScratch,
        stats: &mut Stats,
    ) -> Result<()> {
        self.update::<S>(level, members, job.upkeep, scratch, stats)?;
        if job.walks.is_empty() {
            return Ok(());
        }
        stats.timed(Stage::Tree, || self.filters.update(&members, &self.nodes, &self.ids))
    }

    /// Brings the tree up to date with a set that is not empty.
    pub fn update<S: Shape<W>>(
        &mut self,
        level: Level,
        members: Members<'_>,
        upkeep: Upkeep,
        scratch: &mut BuildScratch,
        stats: &mut Stats,
    ) -> Result<()> {
        let update = self.history.next_update(&members.set, upkeep);
        if update != Update::Keep {
            self.wide.clear();
        }
        match update {
            Update::Keep => return Ok(()),
            Update::Lazy if stats.timed(Stage::Tree, || self.load::<S>(level, members, LeafBoxes::Keep)) => {
                self.history.reused(&members.set);
                return Ok(());
            }
            Update::Lazy | Update::Refit => {
                let growth = stats.timed(Stage::Tree, || self.fit::<S>(level, members, upkeep.skin, false));
                if growth <= SPOILT_GROWTH || upkeep.policy == UpdatePolicy::Refit {
                    self.history.refitted(&members.set, growth, stats);
                    return Ok(());
                }
                self.history.spoilt();
            }
            Update::Rebuild => {}
        }
        let leaf_size =
            if members.set.bounding.lattice().is_some() { SAMPLED_LEAF_SIZE } else { MAX_LEAF_SIZE };
        self.build::<S>(level, members, leaf_size, scratch, stats)?;
        stats.timed(Stage::Tree, || self.fit::<S>(level, members, upkeep.skin, true));
        self.history.rebuilt(&members.set, stats);
        Ok(())
    }

    /// Makes the tree's structure, without elements or boxes.
    pub fn build<S: Shape<W>>(
        &mut self,
        level: Level,
        members: Members<'_>,
        leaf_size: usize,
        BuildScratch { keyed, sorted, cuts }: &mut BuildScratch,
        stats: &mut Stats,
    ) -> Result<()> {
        let count = members.set.count as usize;
        self.filters.forget();
        let knots;
        (self.grid, knots) = stats.timed(Stage::Bounds, || bounds::fit_grid::<W, S>(&members));
        stats.timed(Stage::Keys, || {
            resize_for_overwrite(keyed, count)?;
            keys::compute::<W, S>(level, &self.grid, &knots, members, keyed);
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

    /// Loads the elements and sets every box. Returns the tree's growth.
    pub fn fit<S: Shape<W>>(&mut self, level: Level, members: Members<'_>, skin: f32, is_new: bool) -> f32 {
        self.load::<S>(level, members, LeafBoxes::Grow(skin));
        fit::fit_branches(&mut self.nodes[..2 * self.leaves.len()], &mut self.sizes, is_new)
    }

    fn load<S: Shape<W>>(&mut self, level: Level, members: Members<'_>, boxes: LeafBoxes) -> bool {
        fit::load_leaves::<W, S>(level, members, &self.ids, &mut self.leaves, &mut self.nodes, boxes)
    }

    /// Readies it for seekers, of which so many are cast.
    pub fn widen(&mut self, members: &Members<'_>, casts: usize) -> Result<()> {
        self.wide.gather(&self.nodes);
        if members.set.class == Class::Faces && casts >= self.leaves.len() {
            self.wide.load_triangles(members, &self.nodes, &self.ids)?;
        }
        Ok(())
    }

    /// A bit for each lane of a leaf that holds an element of its own.
    #[inline(always)]
    pub fn occupied_lanes(&self, leaf: usize) -> u32 {
        (1 << (self.nodes[leaf_node(leaf + 1)].link - self.nodes[leaf_node(leaf)].link)) - 1
    }

    /// As [`leaves_of`](Self::leaves_of), in a scene that may have only one.
    #[inline(always)]
    pub fn leaves_in(&self, members: &Members<'_>, world: u32) -> Range<usize> {
        if members.tables.at.world_bits == 0 { 0..self.leaves.len() } else { self.leaves_of(members, world) }
    }

    /// The leaves that hold a world's elements.
    pub fn leaves_of(&self, members: &Members<'_>, world: u32) -> Range<usize> {
        let leaf_at = |place| self.nodes.as_chunks().0.partition_point(|[_, leaf]| leaf.link < place);
        let [start, end] = members.tables.world_span(&members.set, world).map(leaf_at);
        start..end
    }
}

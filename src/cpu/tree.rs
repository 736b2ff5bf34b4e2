//! A tree, and the order of the stages that build it.

use fearless_simd::Level;

use super::keys::{self, Keyed};
use super::leaves::{self, Cuts, Leaf};
use super::{BLOCK, Shape, bounds, sort, topology};
use crate::memory::resize_for_overwrite;
use crate::structure::{Grid, Node, leaf_node, node_count};
use crate::{Result, Stage, Stats};

#[derive(Default)]
pub(super) struct Tree<const W: usize> {
    pub grid: Grid,
    pub nodes: Vec<Node>,
    pub leaves: Vec<Leaf<W>>,
}

/// Memory that is needed only while a tree is built.
#[derive(Default)]
pub(super) struct BuildScratch {
    keyed: Vec<Keyed>,
    pub sorted: Vec<Keyed>,
    cuts: Cuts,
}

impl<const W: usize> Tree<W> {
    /// `elements` may not be empty.
    pub fn build<S: Shape<W>>(
        &mut self,
        level: Level,
        elements: &[[f32; W]],
        leaf_size: usize,
        BuildScratch { keyed, sorted, cuts }: &mut BuildScratch,
        stats: &mut Stats,
    ) -> Result<()> {
        let knots;
        (self.grid, knots) = stats.timed(Stage::Bounds, || bounds::fit_grid::<W, S>(elements));
        stats.timed(Stage::Keys, || {
            resize_for_overwrite(keyed, elements.len())?;
            keys::compute::<W, S>(level, &self.grid, &knots, elements, keyed);
            Ok(())
        })?;
        stats.timed(Stage::Sort, || {
            resize_for_overwrite(sorted, elements.len())?;
            let (parts, bits) = (keyed.chunks(BLOCK).collect::<Vec<_>>(), self.grid.key_bits);
            sort::sort_into(&parts, sorted, bits, &move |keyed: &Keyed| keyed.key >> (u64::BITS - bits))
        })?;
        stats.timed(Stage::Tree, || {
            cuts.find(sorted, leaf_size);
            let leaf_count = cuts.depths.len();
            resize_for_overwrite(&mut self.leaves, leaf_count)?;
            resize_for_overwrite(&mut self.nodes, node_count(leaf_count))?;
            leaves::fill::<W, S>(level, elements, sorted, &cuts.starts, &mut self.leaves, &mut self.nodes);
            self.nodes[leaf_node(leaf_count)].link = elements.len() as u32;
            topology::connect(&cuts.depths, &mut self.nodes[..2 * leaf_count]);
            Ok(())
        })
    }

    /// A bit for each lane of a leaf that holds an element of its own.
    #[inline(always)]
    pub(super) fn occupied_lanes(&self, leaf: usize) -> u32 {
        (1 << (self.nodes[leaf_node(leaf + 1)].link - self.nodes[leaf_node(leaf)].link)) - 1
    }
}

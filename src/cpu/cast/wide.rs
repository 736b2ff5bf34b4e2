//! A wide BVH: the binary one, collapsed into nodes of up to sixteen children that are tested at once.

use bytemuck::Zeroable;
use glam::Vec3A;
use rayon::prelude::*;

use crate::cpu::bvh::leaves::Leaf;
use crate::cpu::bvh::primitives::Primitives;
use crate::cpu::simd::LANES;
use crate::job::NO_FEATURE;
use crate::job::bvh::{Node, leaf_node};
use crate::types::{FeatureKind, Result, memory};

#[derive(Default)]
pub(crate) struct WideBvh {
    /// The root comes last.
    pub nodes: Vec<WideNode>,
    /// Each leaf's corners, if it has had rays or points enough to pay for them and no triangle is thick. Spare lanes have no id.
    pub triangles: Vec<Leaf<9>>,
}

impl WideBvh {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.triangles.clear();
    }

    pub fn gather(&mut self, nodes: &[Node]) {
        if self.nodes.is_empty() {
            let mut gatherer = Gatherer { nodes, wide: &mut self.nodes, open: Vec::new() };
            // A BVH of one leaf has a root with no right child.
            let root = usize::from(nodes[1].escape == nodes[0].escape);
            gatherer.subtree(root, 0);
            gatherer.close(0..gatherer.open.len(), root);
        }
    }

    /// `ids` are the BVH's, in sorted order.
    pub fn load_triangles(&mut self, primitives: &Primitives<'_>, nodes: &[Node], ids: &[u32]) -> Result<()> {
        if !self.triangles.is_empty() {
            return Ok(());
        }
        memory::resize_for_overwrite(&mut self.triangles, nodes.len() / 2 - 1)?;
        let are_thin = self.triangles.par_iter_mut().enumerate().with_min_len(256).all(|(place, leaf)| {
            let [first, end] = [place, place + 1].map(|leaf| nodes[leaf_node(leaf)].link as usize);
            leaf.ids = [NO_FEATURE; LANES];
            ids[first..end].iter().enumerate().all(|(lane, &id)| {
                let corners = primitives
                    .tables
                    .vertices(FeatureKind::Face, id)
                    .map(|vertex| primitives.vertices[vertex as usize]);
                (0..9).for_each(|column| leaf.columns[column][lane] = corners[column / 3][column % 3]);
                leaf.ids[lane] = id;
                corners[0][3] == 0.0
            })
        });
        if !are_thin {
            self.triangles.clear();
        }
        Ok(())
    }
}

impl Leaf<9> {
    #[cfg_attr(optimized, inline(always))]
    pub fn corners(&self, lane: usize) -> [Vec3A; 3] {
        let [ax, ay, az, bx, by, bz, cx, cy, cz] = self.primitive(lane);
        [Vec3A::new(ax, ay, az), Vec3A::new(bx, by, bz), Vec3A::new(cx, cy, cz)]
    }
}

#[repr(C, align(64))]
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct WideNode {
    /// The lower corners, then the upper.
    pub columns: [[f32; LANES]; 6],
    /// Twice a wide node's place, or a leaf's node.
    pub children: [u32; LANES],
    /// The run of leaves under each child. It is empty in a spare lane.
    pub firsts: [u32; LANES],
    pub ends: [u32; LANES],
}

#[derive(Clone, Copy)]
struct Child {
    node: usize,
    name: u32,
    first: u32,
}

struct Gatherer<'a> {
    nodes: &'a [Node],
    wide: &'a mut Vec<WideNode>,
    /// Children that have no wide node yet, from left to right.
    open: Vec<Child>,
}

impl Gatherer<'_> {
    /// Adds at most sixteen children that cover the subtree. Closing the fuller side first leaves few lanes spare.
    fn subtree(&mut self, node: usize, first: u32) {
        if node % 2 == 1 {
            return self.open.push(Child { node, name: node as u32, first });
        }
        let (start, left) = (self.open.len(), self.nodes[node].link as usize);
        let right = self.nodes[left].escape as usize;
        self.subtree(left, first);
        let mut middle = self.open.len();
        self.subtree(right, right as u32 / 2);
        while self.open.len() - start > LANES {
            if middle - start > self.open.len() - middle {
                self.close(start..middle, left);
                middle = start + 1;
            } else {
                self.close(middle..self.open.len(), right);
            }
        }
    }

    /// Replaces the children that cover `node` by one.
    fn close(&mut self, children: std::ops::Range<usize>, node: usize) {
        let mut wide = WideNode::zeroed();
        for (lane, child) in self.open[children.clone()].iter().enumerate() {
            let Node { lo, hi, escape, .. } = self.nodes[child.node];
            wide.columns
                .iter_mut()
                .zip(lo.into_iter().chain(hi))
                .for_each(|(column, value)| column[lane] = value);
            (wide.children[lane], wide.firsts[lane], wide.ends[lane]) = (child.name, child.first, escape / 2);
        }
        self.open.splice(children, [Child { node, name: 2 * self.wide.len() as u32, first: wide.firsts[0] }]);
        self.wide.push(wide);
    }
}

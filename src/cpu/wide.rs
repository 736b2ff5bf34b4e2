//! Gathers a tree's branches into nodes of up to sixteen children, which a seeker tests at once.

use bytemuck::Zeroable;

use super::narrowphase::LANES;
use crate::structure::Node;

#[repr(C, align(64))]
#[derive(Clone, Copy, Zeroable)]
pub(super) struct WideNode {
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

/// The root comes last.
pub(super) fn gather(nodes: &[Node], wide: &mut Vec<WideNode>) {
    let mut gatherer = Gatherer { nodes, wide, open: Vec::new() };
    // A tree of one leaf has a root with no right child.
    let root = usize::from(nodes[1].escape == nodes[0].escape);
    gatherer.subtree(root, 0);
    gatherer.close(0..gatherer.open.len(), root);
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

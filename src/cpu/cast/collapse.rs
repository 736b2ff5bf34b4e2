//! Chooses the nodes of a binary BVH that become wide ones, so that their surface area is least (Ylitie et al., 2017).

use bytemuck::Zeroable;
use glam::Vec3A;

use super::wide::{LANE_BITS, WideNode};
use crate::cpu::simd::LANES;
use crate::geometry::aabb;
use crate::job::bvh::Node;

/// What a node costs beside its area, so that among nodes of no area the fewest are made.
const MIN_COST: f32 = 1e-30;

/// Adds the wide nodes with the root last, and returns the most that lie on a path.
pub(super) fn collapse(nodes: &[Node], wide: &mut Vec<WideNode>) -> usize {
    // A BVH of one leaf has a root with no right child.
    let root = usize::from(nodes[1].escape == nodes[0].escape);
    let scale = aabb::size([nodes[0].lo, nodes[0].hi]).recip();
    let mut collapser =
        Collapser { nodes, scale, splits: vec![[0; LANES]; nodes.len() / 2], wide, open: Vec::new() };
    collapser.plan(root);
    collapser.close(root, 0).height
}

#[derive(Clone, Copy)]
struct Child {
    node: usize,
    name: u32,
    first: u32,
    height: usize,
}

struct Collapser<'a> {
    nodes: &'a [Node],
    scale: f32,
    /// For each internal node and each number of lanes less one, how many of them its left child gets. With 0 it becomes a
    /// wide node, and takes one lane. The first is for that wide node's own lanes.
    splits: Vec<[u8; LANES]>,
    wide: &'a mut Vec<WideNode>,
    /// Children that have no wide node yet, from left to right.
    open: Vec<Child>,
}

impl Collapser<'_> {
    fn children(&self, node: usize) -> [usize; 2] {
        let left = self.nodes[node].link as usize;
        [left, self.nodes[left].escape as usize]
    }

    /// Returns the least cost of a subtree in each number of lanes less one, and how many lanes it can fill.
    fn plan(&mut self, node: usize) -> ([f32; LANES], usize) {
        if node % 2 == 1 {
            return ([0.0; LANES], 1);
        }
        let [left, right] = self.children(node);
        let ((left, left_lanes), (right, right_lanes)) = (self.plan(left), self.plan(right));
        let (mut padded, mut best) = ([f32::INFINITY; 2 * LANES], [i32::MAX; LANES]);
        padded[LANES..].copy_from_slice(&right);
        // A cost's bits have the split in their lowest.
        for (split, &left) in (1..LANES).zip(&left[..left_lanes]) {
            for (best, right) in best.iter_mut().zip(&padded[LANES - split..]) {
                *best = (*best).min(((left + right).to_bits() & !LANE_BITS | split as u32) as i32);
            }
        }
        let sides = (Vec3A::from(self.nodes[node].hi) - Vec3A::from(self.nodes[node].lo)) * self.scale;
        let area = sides.dot(Vec3A::new(sides.y, sides.z, sides.x));
        let closed = (f32::from_bits(best[LANES - 1] as u32) + area + MIN_COST).to_bits() & !LANE_BITS;
        let (mut costs, mut splits) = ([0.0; LANES], [0; LANES]);
        for ((cost, split), &best) in costs.iter_mut().zip(&mut splits).zip(&best) {
            let least = best.min(closed as i32) as u32;
            (*cost, *split) = (f32::from_bits(least & !LANE_BITS), (least & LANE_BITS) as u8);
        }
        splits[0] = (best[LANES - 1] as u32 & LANE_BITS) as u8;
        self.splits[node / 2] = splits;
        (costs, LANES.min(left_lanes + right_lanes))
    }

    /// Adds at most so many children that cover a subtree, whose first leaf is `first`.
    fn spread(&mut self, node: usize, first: u32, lanes: usize) {
        let child = match self.splits[node / 2][lanes - 1] {
            _ if node % 2 == 1 => Child { node, name: node as u32, first, height: 0 },
            split if split == 0 || lanes == 1 => self.close(node, first),
            split => return self.divide(node, first, [split.into(), lanes - usize::from(split)]),
        };
        self.open.push(child);
    }

    fn divide(&mut self, node: usize, first: u32, lanes: [usize; 2]) {
        let [left, right] = self.children(node);
        self.spread(left, first, lanes[0]);
        self.spread(right, right as u32 / 2, lanes[1]);
    }

    /// Makes a subtree's wide node.
    fn close(&mut self, node: usize, first: u32) -> Child {
        let (start, split) = (self.open.len(), usize::from(self.splits[node / 2][0]));
        if node % 2 == 1 {
            self.spread(node, first, 1)
        } else {
            self.divide(node, first, [split, LANES - split])
        }
        let (mut wide, mut height) = (WideNode::zeroed(), 0);
        wide.columns = [1.0, 1.0, 1.0, -1.0, -1.0, -1.0].map(|sign| [sign * f32::INFINITY; LANES]);
        for (lane, child) in self.open.drain(start..).enumerate() {
            let Node { lo, hi, escape, .. } = self.nodes[child.node];
            wide.columns
                .iter_mut()
                .zip([lo, hi].as_flattened())
                .for_each(|(column, &value)| column[lane] = value);
            (wide.children[lane], wide.firsts[lane], wide.ends[lane]) = (child.name, child.first, escape / 2);
            height = height.max(child.height + 1);
        }
        self.wide.push(wide);
        Child { node, name: 2 * (self.wide.len() as u32 - 1), first, height }
    }
}

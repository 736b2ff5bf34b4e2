//! Joins the leaves into a radix tree, with escape links and boxes.

use crate::geometry::aabb::{self, Aabb};
use crate::structure::{Node, leaf_node};

/// Subtrees with fewer leaves are built on one thread.
const PARALLEL_LEAVES: usize = 1 << 11;

/// `nodes` holds two nodes for each entry of `depths`, the leaves' boxes and links already set.
pub(super) fn connect(depths: &[u8], nodes: &mut [Node]) {
    let end = nodes.len() as u32;
    let [lo, hi] = subtree(depths, nodes, 0, 0, end);
    if depths.len() == 1 {
        // Walks start at node 0 even when the only leaf needs no branch.
        nodes[0] = Node { lo, link: leaf_node(0) as u32, hi, escape: end };
    }
}

/// Builds the subtree over `depths.len()` leaves from `first`, with `root` on top, and returns its box.
fn subtree(depths: &[u8], nodes: &mut [Node], first: usize, root: usize, escape: u32) -> Aabb {
    if depths.len() == 1 {
        let leaf = &mut nodes[leaf_node(0)];
        leaf.escape = escape;
        return [leaf.lo, leaf.hi];
    }
    let shallowest = depths[1..].iter().copied().fold(u8::MAX, u8::min);
    let split = 1 + depths[1..].iter().take_while(|&&depth| depth != shallowest).count();
    let (left_depths, right_depths) = depths.split_at(split);
    let (left_nodes, right_nodes) = nodes.split_at_mut(2 * split);

    // A left child is numbered for its last leaf and a right child for its first.
    let left = 2 * (first + split - 1) + usize::from(left_depths.len() == 1);
    let right = 2 * (first + split) + usize::from(right_depths.len() == 1);
    let mut build_left = || subtree(left_depths, left_nodes, first, left, right as u32);
    let mut build_right = || subtree(right_depths, right_nodes, first + split, right, escape);
    let (left_box, right_box) = if depths.len() < PARALLEL_LEAVES {
        (build_left(), build_right())
    } else {
        rayon::join(build_left, build_right)
    };

    let [lo, hi] = aabb::union(left_box, right_box);
    nodes[root - 2 * first] = Node { lo, link: left as u32, hi, escape };
    [lo, hi]
}

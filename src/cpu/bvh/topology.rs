//! Joins the leaves into a binary radix tree with escape links. It splits top-down at the highest differing
//! bit, and numbers the nodes as Karras (2012) does.

use super::leaves::Cuts;
use crate::job::bvh::{Node, leaf_node};

/// Subtrees with fewer leaves stay on one thread.
pub(crate) const PARALLEL_LEAVES: usize = 1 << 11;

/// Sets every node's links. `nodes` includes the closing leaf.
pub(crate) fn connect(cuts: &Cuts, nodes: &mut [Node]) {
    let leaves = cuts.depths.len();
    let end = 2 * leaves as u32;
    nodes[leaf_node(leaves)].link = cuts.starts[leaves];
    // Traversals start at node 0 even when the only leaf needs no internal node.
    (nodes[0].link, nodes[0].escape) = (leaf_node(0) as u32, end);
    subtree(cuts, &mut nodes[..2 * leaves], 0, 0, end);
}

/// A right child is numbered for its first leaf.
pub(crate) fn right_child(first: usize, leaves: usize) -> usize {
    2 * first + usize::from(leaves == 1)
}

/// Builds the subtree whose nodes are `nodes`, from leaf `first` on, with `root` on top.
fn subtree(cuts: &Cuts, nodes: &mut [Node], first: usize, root: usize, escape: u32) {
    let leaves = nodes.len() / 2;
    if leaves == 1 {
        (nodes[1].link, nodes[1].escape) = (cuts.starts[first], escape);
        return;
    }
    let depths = &cuts.depths[first + 1..first + leaves];
    let shallowest = depths.iter().copied().fold(u8::MAX, u8::min);
    let split = 1 + depths.iter().take_while(|&&depth| depth != shallowest).count();
    // A left child is numbered for its last leaf.
    let left = 2 * (first + split - 1) + usize::from(split == 1);
    let right = right_child(first + split, leaves - split);
    (nodes[root - 2 * first].link, nodes[root - 2 * first].escape) = (left as u32, escape);

    let (left_nodes, right_nodes) = nodes.split_at_mut(2 * split);
    let mut build_left = || subtree(cuts, left_nodes, first, left, right as u32);
    let mut build_right = || subtree(cuts, right_nodes, first + split, right, escape);
    if leaves < PARALLEL_LEAVES {
        build_left();
        build_right();
    } else {
        rayon::join(build_left, build_right);
    }
}

// How the nodes of a BVH are numbered: see `Node` in `src/job/bvh.rs`.

fn leaf_node(leaf: u32) -> u32 {
    return 2u * leaf + 1u;
}

// Traversals start at node 0 even when the only leaf needs no internal node.
fn branch_count(leaves: u32) -> u32 {
    return leaves - u32(leaves > 1u);
}

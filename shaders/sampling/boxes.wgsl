// Leaves' boxes on the lattice. The including kernel declares `nodes`.

fn leaf_box(tree: Bases, leaf: u32) -> Aabb {
    return Aabb(nodes[tree.nodes + leaf_node(leaf)].lo, nodes[tree.nodes + leaf_node(leaf)].hi);
}

fn overlap(a: Aabb, b: Aabb) -> bool {
    return all((a.lo <= b.hi) & (b.lo <= a.hi));
}

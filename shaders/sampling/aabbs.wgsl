// Leaves' AABBs on the lattice. The importing kernel declares `nodes`.

#import bvh/nodes
#import shared/types

fn leaf_aabb(base: Bases, leaf: u32) -> Aabb {
    return Aabb(nodes[base.nodes + leaf_node(leaf)].lo, nodes[base.nodes + leaf_node(leaf)].hi);
}

fn overlap(a: Aabb, b: Aabb) -> bool {
    return all((a.lo <= b.hi) & (b.lo <= a.hi));
}

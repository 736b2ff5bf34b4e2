// The pyramid holds an AABB for each whole, aligned block of 2, 4, 8, … leaves, as a segment tree does.
// The importing kernel declares `nodes` and `pyramid`.

#import bvh/batch
#import bvh/nodes
#import shared/types

// Where the pyramid keeps the AABB of the 2^level leaves from `block << level`, for levels from 1.
fn pyramid_place(level: u32, block: u32) -> u32 {
    return first_leaf() + (block << level) + (1u << (level - 1u)) - 1u;
}

// The AABB of the 2^level leaves from `block << level`.
fn block_aabb(level: u32, block: u32) -> Aabb {
    if level == 0u {
        let leaf = bvh.base.nodes + leaf_node(block);
        return Aabb(nodes[leaf].lo, nodes[leaf].hi);
    }
    return pyramid[pyramid_place(level, block)];
}

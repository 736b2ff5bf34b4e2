// The LBVH's hierarchy, built in parallel after Karras (2012).
// Reads the leaves' keys. Writes every node's child link and escape link.
// One invocation takes one leaf, and binary-searches the range and the split of the internal node of that number.

#import bvh/batch
#import bvh/nodes
#import bvh/radix_tree
#import shared/types

@group(0) @binding(0) var<uniform> params: BuildParams;
@group(0) @binding(1) var<uniform> bvhs: BvhSet;
@group(0) @binding(2) var<storage> leaf_keys: array<PlacedKey>;
@group(0) @binding(3) var<storage, read_write> nodes: array<Node>;

fn leaf_key(leaf: u32) -> PlacedKey {
    return leaf_keys[first_leaf() + leaf];
}

// The bits that a leaf shares with `key`, or -1 beyond the leaves.
fn depth_with(key: PlacedKey, leaf: i32, leaves: u32) -> i32 {
    let depth = i32(shared_bits(key, leaf_key(min(u32(leaf), leaves - 1u))));
    return select(-1, depth, u32(leaf) < leaves);
}

// How many leaves on from `start` share more than `depth` bits with it, given that fewer than
// `bound`, a power of two, do.
fn run_length(start: i32, direction: i32, depth: i32, bound: i32, leaves: u32) -> i32 {
    let key = leaf_key(u32(start));
    var length = 0;
    for (var stride = bound / 2; stride > 0; stride /= 2) {
        length += select(0, stride, depth_with(key, start + (length + stride) * direction, leaves) > depth);
    }
    return length;
}

// The largest subtree that starts at the next leaf.
fn escape_after(leaf: u32, leaves: u32) -> u32 {
    let next = leaf + 1u;
    if next == leaves {
        return 2u * leaves;
    }
    if next + 1u == leaves {
        return leaf_node(next);
    }
    let key = leaf_key(next);
    return 2u * next + u32(shared_bits(key, leaf_key(next + 1u)) < shared_bits(key, leaf_key(leaf)));
}

fn set_links(node: u32, link: u32, escape: u32) {
    nodes[bvh.base.nodes + node].link = link;
    nodes[bvh.base.nodes + node].escape = escape;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let branch = own_leaf(group, lane);
    let leaves = bvhs[bvh.base.bvh].leaf_count;
    if branch >= leaves {
        return;
    }
    let key = leaf_key(branch);
    set_links(leaf_node(branch), key.z, escape_after(branch, leaves));
    if branch == 0u {
        set_links(leaf_node(leaves), bvh.count, 0u);
    }
    if branch >= branch_count(leaves) {
        return;
    }

    let start = i32(branch);
    let before = depth_with(key, start - 1, leaves);
    let after = depth_with(key, start + 1, leaves);
    let direction = select(-1, 1, after >= before);
    let parent_depth = min(before, after);

    var bound = 2;
    while depth_with(key, start + bound * direction, leaves) > parent_depth {
        bound *= 2;
    }
    let other_end = start + direction * run_length(start, direction, parent_depth, bound, leaves);
    let near_side = run_length(start, direction, depth_with(key, other_end, leaves), bound, leaves);

    let first = u32(min(start, other_end));
    let last = u32(max(start, other_end));
    let left_last = u32(start + near_side * direction + min(direction, 0));
    set_links(2u * branch, 2u * left_last + u32(left_last == first), escape_after(last, leaves));
}

// Reads the leaves' keys, the leaf nodes and the pyramid. Writes the branches.
// One invocation finds the run of leaves under one branch, and its split (Karras, 2012).

@group(0) @binding(0) var<uniform> params: BuildParams;
@group(0) @binding(1) var<uniform> forest: Forest;
@group(0) @binding(2) var<storage> leaf_keys: array<PlacedKey>;
@group(0) @binding(3) var<storage> pyramid: array<Aabb>;
@group(0) @binding(4) var<storage, read_write> nodes: array<Node>;

// The bits that a leaf shares with `key`, or -1 beyond the leaves.
fn depth_with(key: PlacedKey, leaf: i32, leaves: u32) -> i32 {
    let depth = i32(shared_bits(key, leaf_keys[min(u32(leaf), leaves - 1u)]));
    return select(-1, depth, u32(leaf) < leaves);
}

// How many leaves on from `start` share more than `depth` bits with it, given that fewer than
// `bound`, a power of two, do.
fn run_length(start: i32, direction: i32, depth: i32, bound: i32, leaves: u32) -> i32 {
    let key = leaf_keys[start];
    var length = 0;
    for (var stride = bound / 2; stride > 0; stride /= 2) {
        length += select(0, stride, depth_with(key, start + (length + stride) * direction, leaves) > depth);
    }
    return length;
}

// The box of the leaves from `first` to `last`, from at most two blocks of each level.
fn run_box(first: u32, last: u32) -> Aabb {
    var aabb = block_box(0u, first);
    var begin = first + 1u;
    let end = last + 1u;
    while begin < end {
        let level = min(firstTrailingBit(begin), firstLeadingBit(end - begin));
        aabb = join(aabb, block_box(level, begin >> level));
        begin += 1u << level;
    }
    return aabb;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let branch = invocation_index(group, lane);
    let leaves = forest[params.tree].leaf_count;
    // Walks start at node 0 even when the only leaf needs no branch.
    if leaves == 0u || branch >= max(leaves - 1u, 1u) {
        return;
    }
    let start = i32(branch);
    let key = leaf_keys[branch];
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
    let aabb = run_box(first, last);
    let escape = nodes[params.node_base + leaf_node(last)].escape;
    nodes[params.node_base + 2u * branch] = Node(aabb.lo, 2u * left_last + u32(left_last == first), aabb.hi, escape);
}

// Types that kernels share with the host. `src/gpu/layout.rs` and `src/structure.rs` describe the
// fields, and a test compares the layouts. Constants come from `src/gpu/kernels.rs`.

struct Grid {
    lo: vec3<i32>,
    cell: i32,
    hi: vec3<i32>,
    key_bits: u32,
    knots: u32,
}

// On each axis: where a stretch starts, the size of its cells, and what makes their numbers follow on.
struct Knot {
    at: vec3<i32>,
    cell: vec3<i32>,
    offset: vec3<u32>,
}

struct Node {
    lo: vec3<f32>,
    link: u32,
    hi: vec3<f32>,
    escape: u32,
}

struct Tree {
    grid: Grid,
    element_base: u32,
    node_base: u32,
    leaves_needed: u32,
    leaf_count: u32,
}

alias Forest = array<Tree, MAX_TREES>;

struct BuildParams {
    tree: u32,
    count: u32,
    element_base: u32,
    node_base: u32,
    leaf_size: u32,
    leaf_capacity: u32,
    samples: u32,
    unsampled_bits: u32,
    tiles: u32,
    step: u32,
}

struct SearchParams {
    target_tree: u32,
    target_count: u32,
    query_begin: u32,
    query_end: u32,
    target_begin: u32,
    target_end: u32,
    margin: f32,
    box_margin: f32,
    fan_out: u32,
    work_capacity: u32,
    pair_capacity: u32,
    stop_above: u32,
    round: u32,
}

struct Status {
    flags: atomic<u32>,
    pairs: atomic<u32>,
    borderline: atomic<u32>,
    long_rows: atomic<u32>,
    work: array<atomic<u32>, SPLIT_ROUNDS>,
    nodes_visited: array<atomic<u32>, 2>,
    pair_tests: array<atomic<u32>, 2>,
}

struct Plan {
    work_groups: vec3<u32>,
    work_count: u32,
    pair_groups: vec3<u32>,
    pair_count: u32,
    refine_groups: vec3<u32>,
    refined: u32,
    bucket_blocks: vec3<u32>,
    unused: u32,
}

struct WorkItem {
    query: u32,
    begin: u32,
    end: u32,
}

struct ContactGeometry {
    normal: array<f32, 3>,
    gap: f32,
    along: array<f32, 2>,
}

struct Aabb {
    lo: vec3<f32>,
    hi: vec3<f32>,
}

// What f32 arithmetic shows about four pairs.
struct Verdict {
    // The pair's own boxes come within the margin, so it counts as a pair test.
    near: vec4<bool>,
    // It is not proven to be clear.
    possible: vec4<bool>,
    // It is proven to be a contact.
    certain: vec4<bool>,
}

// A 64-bit number: the low word, then the high.
alias Wide = vec2<u32>;

// Dispatches are rows of DISPATCH_WIDTH workgroups, so the last row may have some to spare.
fn group_index(group: vec3<u32>) -> u32 {
    return group.y * DISPATCH_WIDTH + group.x;
}

fn invocation_index(group: vec3<u32>, lane: u32) -> u32 {
    return group_index(group) * WORKGROUP + lane;
}

fn div_ceil(count: u32, size: u32) -> u32 {
    return (count + size - 1u) / size;
}

fn leaf_node(leaf: u32) -> u32 {
    return 2u * leaf + 1u;
}

fn contact_key(a: u32, b: u32, flags: u32) -> Wide {
    return Wide((b << FLAG_BITS) | flags, a);
}

fn key_a(key: Wide) -> u32 {
    return key.y & (MAX_FEATURES - 1u);
}

fn key_b(key: Wide) -> u32 {
    return key.x >> FLAG_BITS;
}

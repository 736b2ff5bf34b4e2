// Types that kernels share with the host. Their Rust twins, most of them in `src/gpu/layout.rs`, describe
// the fields, and a test compares the layouts. Constants come from `src/gpu/kernels/constants.rs`.

struct Grid {
    lo: vec3<i32>,
    cell: i32,
    hi: vec3<i32>,
    key_bits: u32,
    breakpoints: u32,
    world_bits: u32,
}

// On each axis: where a stretch starts, the size of its cells, and what makes their numbers follow on.
struct Breakpoint {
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

struct BvhHeader {
    grid: Grid,
    leaves_needed: u32,
    leaf_count: u32,
}

alias BvhSet = array<BvhHeader, MAX_SETS>;

struct TableOffsets {
    faces: u32,
    segments: u32,
    labels: u32,
    owners: u32,
    exclusion_starts: u32,
    has_exclusions: u32,
    world_bits: u32,
    filtered: u32,
    vertex_edges: u32,
    edge_faces: u32,
    face_edges: u32,
    has_neighbours: u32,
    obbs: u32,
    layer: u32,
    repeats: u32,
    stencils: u32,
    label_bodies: u32,
    incident_faces: u32,
    @size(8) incident_edges: u32,
}

struct BodyLabel {
    layer: u32,
    mask: u32,
    excluded_body: u32,
    world: u32,
}

// The bitwise or, over the primitives under a node, of their layers, masks, `excluded_body` and its complement.
// A BVH's labels follow its ids.
alias NodeLabel = vec4<u32>;

struct Bases {
    primitives: u32,
    ids: u32,
    nodes: u32,
    bvh: u32,
}

struct Lattice {
    scale: f32,
    limit: f32,
    @size(8) padding: i32,
}

struct BvhParams {
    base: Bases,
    count: u32,
    feature: u32,
    first: u32,
    listed: u32,
    leaf_capacity: u32,
    samples: u32,
    unsampled_bits: u32,
    first_place: u32,
    first_row: u32,
    @size(12) first_breakpoint: u32,
}

struct BuildParams {
    at: TableOffsets,
    lattice: Lattice,
    bvhs: array<BvhParams, MAX_BATCH_BVHS>,
    bvh_count: u32,
    leaf_size: u32,
    sort_tile: u32,
    key_bits: u32,
    skin: f32,
    lazy: u32,
    is_new: u32,
    max_growth: u32,
    step: u32,
    starts: u32,
    ends: u32,
    obbs: u32,
    @size(16) rebuilds_if: u32,
}

struct SearchParams {
    at: TableOffsets,
    queries: Bases,
    targets: Bases,
    first_rows: array<vec4<u32>, 2>,
    region: Aabb,
    capacities: vec2<u32>,
    stop_above: vec2<u32>,
    max_targets: u32,
    margin: f32,
    aabb_margin: f32,
    primitive_margin: f32,
    work_capacity: u32,
    traversal: u32,
    kind: u32,
    query_feature: u32,
    target_feature: u32,
    world_starts: u32,
    query_begin: u32,
    query_end: u32,
    target_begin: u32,
    target_end: u32,
    fan_out: u32,
    slices: u32,
    slice: u32,
    round: u32,
    gap_limit: f32,
    ends: u32,
    sweep_steps: u32,
    resting_fraction: f32,
    prunes: u32,
    obbs: u32,
    first: u32,
    query_labels: u32,
    target_labels: u32,
    device_width: u32,
    unrecorded: u32,
    draw_count: u32,
    salt: u32,
    doubtful_capacity: u32,
    crease_slope: f32,
    is_requeued: u32,
    first_draw: u32,
    is_framed: u32,
}

struct CastTarget {
    base: Bases,
    feature: u32,
    @size(12) world_starts: u32,
}

struct CastParams {
    at: TableOffsets,
    targets: array<CastTarget, MAX_CAST_TARGETS>,
    capacities: vec2<u32>,
    stop_above: vec2<u32>,
    sets: u32,
    obbs: u32,
    mode: u32,
    first: u32,
    resumed_items: u32,
    new_items: u32,
    work_capacity: u32,
    wanted: u32,
    resumes: u32,
    first_query: u32,
    slots: u32,
    has_fallback: u32,
}

struct CastLoadParams {
    first_word: u32,
    stride: u32,
    count: u32,
    first_query: u32,
    is_cast: u32,
    is_unit: u32,
    world: u32,
    mask: u32,
    reach: f32,
    is_sorted: u32,
    step: u32,
}

struct Subtree {
    query_shape: u32,
    place: u32,
    node: u32,
    limit: f32,
}

struct QueryShape {
    origin: vec3<f32>,
    radius: f32,
    direction: vec4<f32>,
    other: vec3<f32>,
    reach: f32,
    mask: u32,
    world: u32,
    kind: u32,
    query: u32,
}

struct PackedHit {
    query: u32,
    feature: u32,
    distance: f32,
    point: array<f32, 3>,
    normal: array<f32, 3>,
    barycentric: array<f32, 2>,
}

struct LoadParams {
    valid: Aabb,
    first_words: vec4<u32>,
    strides: vec4<u32>,
    first_vertex: u32,
    count: u32,
    ends: u32,
    max_radius: f32,
}

struct PublishParams {
    capacity: u32,
    traversed: u32,
    has_safe_step: u32,
    queries: u32,
}

// The start of a `TangencyStatus`, laid out so that it can be a uniform.
struct Published {
    workgroups: vec3<u32>,
    count: u32,
    flags: u32,
    needed: u32,
    recordings: u32,
    missed: u32,
}

struct Status {
    nodes_visited: array<atomic<u32>, 2>,
    pair_tests: array<atomic<u32>, 2>,
    flags: atomic<u32>,
    appended: array<atomic<u32>, 2>,
    borderline: atomic<u32>,
    long_rows: atomic<u32>,
    work: array<atomic<u32>, SPLIT_ROUNDS>,
    work_needed: atomic<u32>,
    queue_needed: array<atomic<u32>, MAX_TRAVERSALS>,
    escaped: atomic<u32>,
    degraded: atomic<u32>,
    growth: array<atomic<u32>, MAX_SETS>,
    pair_samples: atomic<u32>,
    pruned: atomic<u32>,
    bad_vertex: atomic<u32>,
    predicates: atomic<u32>,
    pairs_reused: atomic<u32>,
    solid_points: atomic<u32>,
    fast_vertices: atomic<u32>,
    @size(4u * MAX_SETS + 4u) fast_primitives: array<atomic<u32>, MAX_SETS>,
}

struct Plan {
    work_groups: vec3<u32>,
    work_count: u32,
    queue_groups: vec3<u32>,
    queue_count: u32,
    pair_groups: vec3<u32>,
    pair_count: u32,
    refine_groups: vec3<u32>,
    refined: u32,
    bucket_blocks: vec3<u32>,
    skin: f32,
}

struct WorkItem {
    query: u32,
    begin: u32,
    end: u32,
}

struct ContactGeometry {
    normal: array<f32, 3>,
    gap: f32,
    barycentric: array<f32, 2>,
}

struct Impact {
    time: f32,
    safe_step: f32,
    state: u32,
}

struct Aabb {
    lo: vec3<f32>,
    hi: vec3<f32>,
}

// The centre, then the radius.
alias Sphere = vec4<f32>;

// The lower corner, then the upper, as the bits of their floats.
struct PackedAabb {
    xy0: vec2<u32>,
    z0x1: vec2<u32>,
    yz1: vec2<u32>,
}

// What f32 arithmetic shows about a pair.
struct Verdicts {
    // The pair's own AABBs come within the margin, so it counts as a pair test.
    near: bool,
    // It is not proven to be clear.
    possible: bool,
    // It is proven to be a contact.
    certain: bool,
}

// A 64-bit number: the low word, then the high.
alias U64 = vec2<u32>;

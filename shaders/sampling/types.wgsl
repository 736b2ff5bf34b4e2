// Types that sampling's kernels share with the host, which has their twins in `src/gpu/sampling/layout.rs`
// and `src/job/sampling.rs`.

#import shared/types

struct SampleParams {
    at: TableOffsets,
    first_of: vec3<u32>,
    margin: f32,
    capacities: vec2<u32>,
    stop_above: vec2<u32>,
    seed: vec2<u32>,
    hierarchy: u32,
    bias: u32,
    descent: u32,
    has_heat: u32,
    has_particles: u32,
    sides: u32,
    probe_leaf_samples: u32,
    probes_each: u32,
    leaf_samples: u32,
    search_budget: u32,
    retests: u32,
    slots: u32,
    round: u32,
    draws: u32,
    ceiling: u32,
    divisor: u32,
    eagerness: u32,
    first_id: u32,
    id_count: u32,
}

struct Side {
    queries: Bases,
    targets: Bases,
    kind: u32,
    reversed: u32,
    feature: u32,
    world_starts: u32,
    @size(16) looks_across: u32,
}

alias Sides = array<Side, 2u * MAX_TRAVERSALS>;

struct Progress {
    source_groups: vec3<u32>,
    sources: u32,
    test_groups: vec3<u32>,
    first_untested: u32,
    scan_blocks: vec3<u32>,
    pair_samples: u32,
    quota: u32,
    spent: u32,
    draws: u32,
    pool: u32,
}

struct PairSample {
    key: U64,
    excess: f32,
    state: u32,
}

struct LeafSample {
    chance: vec2<u32>,
    pairs: u32,
    multiplier: u32,
    side: u32,
    leaf: u32,
    first: u32,
    steps: u32,
}

// The place of a target leaf's first primitive; then 8 bits for the lanes of the leaf sample's leaf, 8 for
// this one's, and 16 for the leaf sample's pairs up to and including these.
alias LeafPair = vec2<u32>;

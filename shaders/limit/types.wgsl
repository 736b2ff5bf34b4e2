// What the kernels that limit a motion share. `src/gpu/resident/limit.rs` gives their order.

#import shared/types

struct LimitParams {
    at: TableOffsets,
    margin: f32,
    ends: u32,
    sweep_steps: u32,
    resting_fraction: f32,
    vertex_count: u32,
    round: u32,
    // How many are recorded. What follows the last has the number LIMIT_ROUNDS.
    @size(8) rounds: u32,
}

// The phases. A round that never comes has the first.
const DONE = 0u;
const FREEZING = 1u;
const THAWING = 2u;

// The arguments of a round's dispatch over the pairs, which the vertices' kernel writes.
struct PairRound {
    groups: vec3<u32>,
    phase: u32,
}

// Those of its dispatch over the vertices, which the pairs' kernel writes.
struct VertexRound {
    groups: vec3<u32>,
    has_hits: atomic<u32>,
}

struct VertexState {
    // The bits of the least fraction that any of its pairs asks for.
    asked: atomic<u32>,
    // The round that is to test its pairs again, and above that, if it was frozen, one more than it has been slowed since.
    history: u32,
}

const ROUND_BITS = 16u;

fn is_driven(end: Sphere) -> bool {
    return (u32(max(end.w, 0.0)) & IS_FIXED) != 0u;
}

fn is_same_point(a: vec3<f32>, b: vec3<f32>) -> bool {
    return all(bitcast<vec3<u32>>(a) == bitcast<vec3<u32>>(b));
}

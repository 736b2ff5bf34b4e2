// Reads what the pairs have asked of each vertex. Writes its fraction and where that takes it, and plans the next round.
// It also runs before the first round, as round `LIMIT_ROUNDS + 1`, and after the last.
// One invocation takes one vertex.

#import limit/types
#import resident/summary
#import shared/dispatch
#import shared/types

@group(0) @binding(0) var<uniform> params: LimitParams;
@group(0) @binding(1) var<storage> vertices: array<Sphere>;
// The `VertexRound`s, whose last word says whether a pair was hit.
@group(0) @binding(2) var<storage> vertex_rounds: array<vec4<u32>>;
@group(0) @binding(3) var<storage, read_write> limited: array<vec4<f32>>;
@group(0) @binding(4) var<storage, read_write> states: array<VertexState>;
@group(0) @binding(5) var<storage, read_write> pair_rounds: array<PairRound>;
@group(0) @binding(6) var<storage, read_write> summary: Summary;

// The next round tests its pairs again. `slowdowns` is as the state holds it.
fn set_fraction(vertex: u32, asked: f32, slowdowns: u32, next_round: u32) {
    let fraction = select(asked, 0.0, asked < MIN_FRACTION);
    let start = vertices[vertex].xyz;
    let end = vertices[vertex + params.ends].xyz;
    // The candidates were found for the AABB of the whole motion.
    let between = clamp(start + (end - start) * fraction, min(start, end), max(start, end));
    limited[vertex] = vec4(select(select(between, start, fraction == 0.0), end, fraction == 1.0), fraction);
    atomicStore(&states[vertex].asked, bitcast<u32>(fraction));
    states[vertex].history = (slowdowns << ROUND_BITS) | next_round;
}

fn start(vertex: u32) {
    // Without all the pairs, only standing still is safe.
    set_fraction(vertex, f32(summary.status.flags == 0u || is_driven(vertices[vertex + params.ends])), 0u, 0u);
    if vertex == 0u {
        pair_rounds[0] = PairRound(groups_for(summary.status.count), select(FREEZING, DONE, summary.status.count == 0u));
        pair_rounds[LIMIT_ROUNDS + 1u].groups = groups_for(summary.status.count);
    }
}

fn apply(vertex: u32, asked: f32, slowdowns: u32) {
    let phase = pair_rounds[params.round].phase;
    let has_hits = vertex_rounds[params.round].w == 1u;
    if asked < limited[vertex].w {
        set_fraction(vertex, select(asked, 0.0, slowdowns > SLOWDOWNS), slowdowns + 1u, params.round + 1u);
    } else if phase == FREEZING && !has_hits && slowdowns > 0u {
        set_fraction(vertex, 1.0, 1u, params.round + 1u);
    }
    // With no hit in the first round, there is nothing to thaw.
    let next = select(select(DONE, THAWING, phase == FREEZING && params.round > 0u), phase, has_hits);
    let is_last = params.round + 1u == params.rounds;
    let goes_on = next == FREEZING || (next == THAWING && !is_last);
    if vertex == 0u {
        pair_rounds[select(params.round + 1u, LIMIT_ROUNDS, is_last)] = PairRound(groups_for(select(0u, summary.status.count, goes_on)), next);
    }
}

// If the rounds have run out: the planes of `divide.wgsl`, or the state in which freezing ended.
fn finish(vertex: u32, asked: f32, slowdowns: u32) {
    let phase = pair_rounds[LIMIT_ROUNDS].phase;
    if phase == FREEZING && asked < limited[vertex].w {
        set_fraction(vertex, asked, 0u, 0u);
    } else if phase == THAWING && slowdowns > 0u {
        set_fraction(vertex, 0.0, 0u, 0u);
    }
    if vertex == 0u {
        summary.is_cut_short = u32(phase != DONE);
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let vertex = invocation_index(group, lane);
    if vertex >= params.vertex_count {
        return;
    }
    let asked = bitcast<f32>(atomicLoad(&states[vertex].asked));
    let slowdowns = states[vertex].history >> ROUND_BITS;
    if params.round < LIMIT_ROUNDS {
        apply(vertex, asked, slowdowns);
    } else if params.round == LIMIT_ROUNDS {
        finish(vertex, asked, slowdowns);
    } else {
        start(vertex);
    }
}

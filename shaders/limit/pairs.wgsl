// Reads the pairs that have a vertex which the last round changed, and sweeps them again. Asks the vertices of each that is hit
// for a lower fraction. After the last round it flags the pairs that a driven body still hits, and those that have no side.
// One invocation takes one pair.

#import geometry/advancement
#import geometry/closest
#import geometry/features
#import limit/motion
#import limit/types
#import resident/summary
#import shared/contact_key
#import shared/dispatch
#import shared/pairs
#import shared/types

const KINDS = SIMPLEX_PAIRS;

@group(0) @binding(0) var<uniform> params: LimitParams;
@group(0) @binding(1) var<uniform> pair_rounds: array<PairRound, LIMIT_ROUNDS + 2u>;
@group(0) @binding(2) var<storage> vertices: array<Sphere>;
@group(0) @binding(3) var<storage> tables: array<u32>;
@group(0) @binding(4) var<storage> limited: array<vec4<f32>>;
@group(0) @binding(5) var<storage, read_write> pairs: array<U64>;
// For a pair that a driven body hits though its other vertices are frozen, the share of its distance that it then keeps.
@group(0) @binding(6) var<storage, read_write> shares: array<f32>;
@group(0) @binding(7) var<storage, read_write> states: array<VertexState>;
@group(0) @binding(8) var<storage, read_write> vertex_rounds: array<VertexRound>;
@group(0) @binding(9) var<storage, read_write> summary: Summary;

const NOT_PRESSED = -1.0;
// Its cores meet even so, and it slows nothing.
const LOST = -2.0;
// Beyond any distance in a pair's frame, so that it counts as resting.
const ANY_REACH = 64.0;

fn is_due(corners: Corners) -> bool {
    var is_due = false;
    for (var corner = 0u; corner < 5u; corner++) {
        let vertex = corner_at(corners, corner);
        if params.round > LIMIT_ROUNDS {
            is_due |= is_driven(vertices[vertex + params.ends]) && !is_same_point(limited[vertex].xyz, vertices[vertex].xyz);
        } else {
            is_due |= extractBits(states[vertex].history, 0u, ROUND_BITS) == params.round;
        }
    }
    return is_due;
}

// Whether its cores start so near that no motion can be proven safe.
fn is_stuck(key: U64, corners: Corners) -> bool {
    return length(closest_in(limited_path(corners).start, key_kind(key)).offset) <= 2.0 * SWEEP_ERROR_BOUND;
}

fn flag_unsaved(index: u32) {
    pairs[index].x |= UNSAVED_FLAG;
    atomicAdd(&summary.unsaved, 1u);
}

// Returns whether any vertex can be slowed.
fn slow_down(corners: Corners, phase: u32, step: f32) -> bool {
    var has_asked = false;
    for (var corner = 0u; corner < 5u; corner++) {
        let vertex = corner_at(corners, corner);
        if can_be_slowed(vertex) && (phase == FREEZING || (states[vertex].history >> ROUND_BITS) != 0u) {
            let fraction = select(limited[vertex].w * step * BACK_OFF, 0.0, phase == FREEZING);
            atomicMin(&states[vertex].asked, bitcast<u32>(abs(fraction)));
            has_asked = true;
        }
    }
    if has_asked && atomicLoad(&vertex_rounds[params.round].has_hits) == 0u {
        atomicStore(&vertex_rounds[params.round].has_hits, 1u);
    }
    return has_asked;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    if index >= summary.status.count {
        return;
    }
    if index == 0u && params.round < LIMIT_ROUNDS {
        vertex_rounds[params.round].groups = groups_for(params.vertex_count);
    }
    if params.round == 0u {
        shares[index] = NOT_PRESSED;
    }
    let key = pairs[index];
    let corners = corners_of(key_kind(key), key);
    let phase = pair_rounds[params.round].phase;
    if params.round > LIMIT_ROUNDS && is_stuck(key, corners) {
        flag_unsaved(index);
        return;
    }
    var share = select(NOT_PRESSED, shares[index], phase == THAWING);
    if !is_due(corners) || share == LOST {
        return;
    }

    // Only a pair that turns out to be pressed takes more than one sweep, to bisect its share.
    var path = limited_path(corners);
    var kept = LOST;
    for (var trial = 0u; trial <= SHARE_BITS + 1u; trial++) {
        if share >= 0.0 {
            path.reach = ANY_REACH;
            path.resting_fraction = share;
        }
        let step = allowed_step(classify_motion(key_kind(key), path, true, 1.0, params.sweep_steps));
        if trial > 0u {
            kept = select(kept, share, step == 1.0);
            shares[index] = kept;
        } else if step < 1.0 && params.round > LIMIT_ROUNDS {
            flag_unsaved(index);
            return;
        } else if step == 1.0 || slow_down(corners, phase, step) || phase == THAWING {
            return;
        }
        if trial == 1u && kept == LOST {
            return;
        }
        share = select(kept + 1.0 / f32(1u << trial), 0.0, trial == 0u);
    }
}

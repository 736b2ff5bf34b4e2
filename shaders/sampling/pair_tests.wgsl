// Reads the new pair samples. Enters them in the set of tested pairs, writes their steps and flags, and
// appends those that are, or may be, contacts.
// One invocation takes one. `src/cpu/sampling/pair_tests.rs` explains its choices.

#import geometry/features
#import geometry/fixed_point
#import sampling/pairs
#import sampling/random
#import sampling/steps
#import sampling/types
#import shared/compact
#import shared/contact_key
#import shared/dispatch
#import shared/pairs
#import shared/tables
#import shared/types

const KINDS = SIMPLEX_PAIRS;

@group(0) @binding(0) var<uniform> params: SampleParams;
@group(0) @binding(1) var<uniform> progress: Progress;
@group(0) @binding(2) var<storage> tables: array<u32>;
@group(0) @binding(3) var<storage> beside: array<u32>;
@group(0) @binding(4) var<storage, read_write> pair_samples: array<PairSample>;
@group(0) @binding(5) var<storage> vertices: array<Sphere>;
@group(0) @binding(6) var<storage, read_write> seen: array<atomic<u32>>;
@group(0) @binding(7) var<storage, read_write> status: Status;
@group(0) @binding(8) var<storage, read_write> pairs: array<U64>;

const ALL_VERTEX_EDGES = (1u << MAX_VERTEX_EDGES) - 1u;

struct Part {
    feature: u32,
    id: u32,
    corner: u32,
    // Of that corner: its weight, and its vertex.
    weight: i32,
    vertex: u32,
    toward: vec3<i32>,
}

fn describe_part(feature: u32, id: u32, corners: vec3<u32>, barycentric: vec2<i32>, toward: vec3<i32>) -> Part {
    let weights = vec3(WHOLE - barycentric.x - barycentric.y, barycentric);
    var corner = u32(weights.y > weights.x);
    if feature == FACE {
        corner = select(u32(weights.y < weights.x), 2u, weights.z < min(weights.x, weights.y));
    }
    return Part(feature, id, corner, weights[corner], corners[corner], toward);
}

fn spread(kind: u32, part: Part) -> u32 {
    if part.feature == FACE {
        return 7u;
    }
    let to_other_kinds = select(0u, ALL_VERTEX_EDGES << MAX_VERTEX_EDGES, kind >= VERTEX_FACE);
    return to_other_kinds | select(0u, ALL_VERTEX_EDGES, part.feature == VERTEX || is_segment(part.id));
}

fn descend(part: Part, scale: FixedScale) -> u32 {
    if part.feature == FACE {
        return u32(part.weight == 0) << part.corner;
    }
    if part.weight < WHOLE {
        return 0u;
    }
    let start = vertices[part.vertex].xyz;
    var steps = 0u;
    var best = 0;
    for (var edge_slot = 0u; edge_slot < MAX_VERTEX_EDGES; edge_slot++) {
        let other = vertex_beside(part.vertex, edge_slot);
        if other != NO_FEATURE {
            let gain = dot(offset_between(scale, start, vertices[other].xyz), part.toward);
            steps = select(steps, 1u << edge_slot, gain > best);
            best = max(best, gain);
        }
    }
    return steps;
}

fn test(pair_sample: PairSample) -> PairSample {
    let kind = key_kind(pair_sample.key);
    let corners = corners_of(kind, pair_sample.key);
    let pair = pair_of(corners);
    let quantised = fixed_point_pair(kind, pair, vec3(vertices[corners.a.x].w, vertices[corners.b.x].w, params.margin));
    let excess = to_length(quantised.scale, quantised.distance - quantised.reach);

    let barycentric = quantised.closest.barycentric;
    let on_a = select(vec2(0), vec2(barycentric.x, 0), kind == EDGE_EDGE);
    let on_b = select(barycentric, vec2(barycentric.y, 0), kind == EDGE_EDGE);
    let a = describe_part(features_of(kind).x, key_a(pair_sample.key), corners.a.xyy, on_a, quantised.closest.offset);
    let b = describe_part(features_of(kind).y, key_b(pair_sample.key), corners.b, on_b, -quantised.closest.offset);

    let is_retest = params.round == 0u;
    let is_as_before = is_retest && excess == pair_sample.excess;
    let is_hit = quantised.distance <= quantised.reach + quantised.reach / 16 + quantised.size / 64;
    var steps = 0u;
    if params.descent == 0u || is_as_before {
        steps = pair_sample.state & (ALL_STEPS * params.descent);
    } else if is_hit {
        steps = spread(kind, a) | (spread(kind, b) << STEPS_EACH);
    } else if is_retest || excess < pair_sample.excess {
        steps = descend(b, quantised.scale) << STEPS_EACH;
        if steps == 0u {
            steps = descend(a, quantised.scale);
        }
    }
    let near = select(0u, NEAR, quantised.distance <= quantised.reach + quantised.reach / 4 + quantised.size / 32);
    let verdict = classify(kind, pair, params.margin);
    let flags = near | select(RECENT, 0u, is_as_before) | (u32(verdict.possible) * POSSIBLE) | (u32(verdict.certain) * CERTAIN);
    return PairSample(pair_sample.key, excess, steps | ((a.corner | (b.corner << 2u)) << CORNER_SHIFT) | flags);
}

// Linear probing by atomic exchange. A displaced entry moves on, which leaves no gap in any probe sequence.
fn enter(key: U64, place: u32) {
    var slot = slot_of(key, 0u);
    for (var carried = place + 1u; carried != 0u; slot = (slot + 1u) & (params.slots - 1u)) {
        carried = atomicExchange(&seen[slot], carried);
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let place = progress.first_untested + invocation_index(group, lane);
    var pair_sample: PairSample;
    if place < progress.pair_samples {
        pair_sample = test(pair_samples[place]);
        pair_samples[place].excess = pair_sample.excess;
        pair_samples[place].state = pair_sample.state;
        enter(pair_sample.key, place);
    }
    let is_possible = (pair_sample.state & POSSIBLE) != 0u;
    borderline_pairs = u32(is_possible && (pair_sample.state & CERTAIN) == 0u);
    let offset = reserve_output(lane, PAIRS, u32(is_possible), false);
    let first = workgroupUniformLoad(&group_reservation).first;
    // The output's capacity covers every pair sample.
    if is_possible {
        pairs[first + offset] = pair_sample.key | U64(borderline_pairs * BORDERLINE_FLAG, 0u);
    }
    report_work(lane, 0u);
}

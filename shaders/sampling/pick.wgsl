// Reads the scanned crowding and the recent hits (`heat`). Writes the leaf samples, with their leaves and no pairs yet.
// One invocation takes one leaf sample. `src/cpu/sampling/pick.rs` explains the steps.

#import sampling/choices
#import sampling/random
#import sampling/types
#import shared/dispatch
#import shared/leaf_span
#import shared/types

@group(0) @binding(0) var<uniform> params: SampleParams;
@group(0) @binding(1) var<uniform> sides: Sides;
@group(0) @binding(2) var<uniform> bvhs: BvhSet;
@group(0) @binding(3) var<storage> nodes: array<Node>;
@group(0) @binding(4) var<storage> ids: array<u32>;
@group(0) @binding(5) var<storage> heat: array<u32>;
@group(0) @binding(6) var<storage> crowding: array<u32>;
@group(0) @binding(7) var<storage, read_write> leaf_samples: array<LeafSample>;

fn in_own_stretch(number: u32, rank: u32, count: u32, total: u32) -> u32 {
    return rank * (total / count) + (rank * (total % count) + random(PICK, number * HOT_TRIES) % total) / count;
}

fn leaf_sample_for(choice: u32, chance: vec2<u32>) -> LeafSample {
    let picked = chosen(choice);
    return LeafSample(chance, 0u, 0u, picked.x, picked.y, 0u, 0u);
}

// `factors` are the crowding's scale, and the floor.
fn weight_before(choice: u32, factors: vec2<u32>) -> u32 {
    return dot(factors, vec2(crowding[choice], choice));
}

fn pick_for_probes(number: u32, choices: u32) -> LeafSample {
    let even = max(EVEN_SHARES * crowding[choices], 1u);
    let factors = vec2(max(choices / even, 1u), div_ceil(even, choices));
    let total = weight_before(choices, factors);
    let place = in_own_stretch(number, number, params.probe_leaf_samples, total);
    var choice = 0u;
    for (var stride = 1u << firstLeadingBit(choices); stride > 0u; stride /= 2u) {
        let next = min(choice + stride, choices);
        choice = select(choice, next, weight_before(next, factors) <= place);
    }
    return leaf_sample_for(choice, vec2(weight_before(choice + 1u, factors) - weight_before(choice, factors), total));
}

fn is_hot(leaf_sample: LeafSample) -> bool {
    let side = sides[leaf_sample.side];
    let span = side.queries.ids + leaf_span(side.queries, leaf_sample.leaf);
    var hot = 0u;
    for (var place = span.x; place < span.y; place++) {
        let bit = params.first_of[side.feature] + ids[place];
        hot |= heat[bit / 32u] >> (bit % 32u);
    }
    return (hot & 1u) == 1u;
}

fn pick_for_search(number: u32, choices: u32) -> LeafSample {
    let even = in_own_stretch(number, number - params.probe_leaf_samples, params.leaf_samples - params.probe_leaf_samples, choices);
    let tries = HOT_TRIES * params.has_heat * ((number ^ params.seed.x) % 2u);
    for (var attempt = 0u; attempt < tries; attempt++) {
        let anywhere = random(PICK, number * HOT_TRIES + attempt) % choices;
        let leaf_sample = leaf_sample_for(select(anywhere, even, attempt == 0u), vec2(0u));
        if is_hot(leaf_sample) {
            return leaf_sample;
        }
    }
    return leaf_sample_for(even, vec2(0u));
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let number = invocation_index(group, lane);
    if number < params.probe_leaf_samples {
        leaf_samples[number] = pick_for_probes(number, choice_count());
    } else if number < params.leaf_samples {
        leaf_samples[number] = pick_for_search(number, choice_count());
    }
}

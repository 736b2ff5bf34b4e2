// The bindings and the output compaction of the kernels that drain the queue of candidates. One invocation
// takes CANDIDATES_EACH candidates, so that its workgroup reserves output only once.

#import geometry/features
#import narrowphase/admits
#import shared/compact
#import shared/contact_key
#import shared/dispatch
#import shared/kinds
#import shared/pairs
#import shared/space/{space}
#import shared/tables
#import shared/types

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<uniform> plan: Plan;
@group(0) @binding(2) var<storage> queue: array<U64>;
@group(0) @binding(3) var<storage> vertices: array<Sphere>;
@group(0) @binding(4) var<storage> tables: array<u32>;
@group(0) @binding(5) var<storage, read_write> status: Status;
@group(0) @binding(6) var<storage, read_write> pairs: array<U64>;

const_assert CANDIDATES_EACH <= 32u;

// The last candidate's features. A traversal lists one primitive's pairs together, so the next often shares one.
var<private> held_ids = vec2(MAX_FEATURES);
var<private> held_placement: Placement;
var<private> held_corners: Corners;
var<private> held_radii: vec2<f32>;
var<private> held_codes: vec2<f32>;
var<private> held_start: Pair;
var<private> held_end: Pair;

fn first_candidate(group: vec3<u32>, lane: u32) -> u32 {
    return (params.first + invocation_index(group, lane)) * CANDIDATES_EACH;
}

// A sampled frame tests only those of the draws that it takes: see `src/gpu/sampling/blocks.rs`.
fn is_wanted(place: u32) -> bool {
    let capacity = params.capacities[QUEUE];
    return params.draw_count == 0u || queue[2u * capacity + queue[capacity + place].x].x == 1u;
}

// Fetches a candidate's features, unless they are held already. Returns whether it may be tested.
fn hold(candidate: U64) -> bool {
    held_placement = placement_of(candidate);
    let key = held_placement.key;
    let features = features_in(params.kind);
    if key_a(key) != held_ids.x {
        let a = vertices_of(features.x, key_a(key)).xy;
        held_corners.a = a;
        held_radii.x = vertices[a.x].w;
        held_start.a0 = vertices[a.x].xyz;
        held_start.a1 = vertices[a.y].xyz;
        if SWEPT {
            held_codes.x = vertices[a.x + params.ends].w;
            held_end.a0 = vertices[a.x + params.ends].xyz;
            held_end.a1 = vertices[a.y + params.ends].xyz;
        }
    }
    if key_b(key) != held_ids.y {
        let b = vertices_of(features.y, key_b(key));
        held_corners.b = b;
        held_radii.y = vertices[b.x].w;
        held_start.b0 = vertices[b.x].xyz;
        held_start.b1 = vertices[b.y].xyz;
        held_start.b2 = vertices[b.z].xyz;
        if SWEPT {
            held_codes.y = vertices[b.x + params.ends].w;
            held_end.b0 = vertices[b.x + params.ends].xyz;
            held_end.b1 = vertices[b.y + params.ends].xyz;
            held_end.b2 = vertices[b.z + params.ends].xyz;
        }
    }
    held_ids = vec2(key_a(key), key_b(key));
    held_start.radii = held_radii.x + held_radii.y;
    // A particle that is switched off has a negative radius.
    return held_placement.is_allowed && held_start.radii >= 0.0 && admits(params.kind, key, held_corners, PERIODIC);
}

// `verdicts` have a bit for each candidate that is kept, for each that is borderline, and for each likely duplicate.
// `output` is what `pairs` stands for. Every invocation must call this.
fn append_kept(lane: u32, output: u32, first: u32, verdicts: vec3<u32>) {
    borderline_pairs = countOneBits(verdicts.y);
    let count = countOneBits(verdicts.x);
    let offset = reserve_output(lane, output, count, false);
    var place = workgroupUniformLoad(&group_reservation).first + offset;
    for (var bits = select(0u, verdicts.x, fitting(output, place, count) == count); bits != 0u; bits &= bits - 1u) {
        let i = firstTrailingBit(bits);
        pairs[place] = queue[first + i] | U64(((verdicts.y >> i) & 1u) * BORDERLINE_FLAG + ((verdicts.z >> i) & 1u) * DUPLICATE_FLAG, 0u);
        place++;
    }
    report_work(lane, 0u);
}

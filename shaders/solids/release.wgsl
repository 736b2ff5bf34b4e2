// Reads the contacts with the meshes as surfaces. Drops or reverses those that would hold a feature in, as
// `src/query/solids/contacts.rs` explains, and appends the rest. Round 0 only finds each feature's shallowest push.
// One invocation takes one contact.

#import cast/hits
#import shared/contact_key
#import shared/dispatch
#import shared/pairs
#import shared/tables
#import shared/types
#import solids/closest
#import solids/words

const KINDS = SIMPLEX_PAIRS;
// In ULP of its coordinates: a pair that is nearer may have been given the wrong side.
const UNSURE_SIDE = 16.0;
// A smaller weight may be none.
const UNSURE_WEIGHT = 1e-4;
// A push's direction has five bits on each axis, so a smaller cosine may have the other sign.
const UNSURE_COSINE = 0.15;
// Beside a key's flags.
const DROPPED = 8u;

@group(0) @binding(0) var<uniform> params: SolidParams;
@group(0) @binding(1) var<uniform> plan: Plan;
@group(0) @binding(2) var<storage> vertices: array<Sphere>;
@group(0) @binding(3) var<storage> tables: array<u32>;
@group(0) @binding(4) var<storage> contacts: array<U64>;
@group(0) @binding(5) var<storage> exits: array<PackedHit>;
// The `WindingState`s, whose last word has the location.
@group(0) @binding(6) var<storage> states: array<vec4<u32>>;
@group(0) @binding(7) var<storage, read_write> words: array<atomic<u32>>;
@group(0) @binding(8) var<storage, read_write> status: Status;
@group(0) @binding(9) var<storage, read_write> pairs: array<U64>;

var<workgroup> group_counts: array<atomic<u32>, 2>;
var<workgroup> group_first: u32;

// The vertex's location in a solid mesh, and the face of its way out.
fn exit_of(vertex: u32, solid: u32) -> vec2<u32> {
    for (var point = link_at(vertex).x; point < link_at(vertex).y; point++) {
        let face = exits[point].feature & (MAX_FEATURES - 1u);
        if exits[point].feature != NO_HIT && solid_of(vertices_of(FACE, face).x) == solid {
            return vec2(select(BORDERLINE, INSIDE, (exits[point].query & UNDECIDED) == 0u), face);
        }
    }
    return vec2(OUTSIDE, NO_HIT);
}

// For one side of a contact, whose closest point is `point`. `own` are that feature's vertices, and `number` is its own
// among the edges and faces. `direction` leads from it to the solid.
fn verdict_on_side(point: u32, own: vec3<u32>, number: u32, solid: u32, closest: ClosestPoints, direction: vec3<f32>) -> u32 {
    if point == NO_POINT || (states[point].w & 3u) == OUTSIDE {
        return 0u;
    } else if (states[point].w & 3u) != INSIDE {
        return BORDERLINE_FLAG;
    }
    let locations = vec3(exit_of(own.x, solid).x, exit_of(own.y, solid).x, exit_of(own.z, solid).x);
    if closest.min_weight <= 0.0 || any(locations == vec3(INSIDE)) {
        return DROPPED;
    }
    // The complement of its depth's high bits, above its direction.
    let steps = vec3<u32>(direction * 15.0 + 15.5);
    let push = (~(bitcast<u32>(closest.distance) << 1u) & 0xffff8000u) | dot(steps, vec3(1024u, 32u, 1u));
    let shallowest = max(atomicMax(&words[params.pushes + number], push), push);
    let cosine = dot(vec3<f32>((vec3(shallowest) >> vec3(10u, 5u, 0u)) & vec3(31u)) / 15.0 - 1.0, direction);
    let is_unsure = cosine < UNSURE_COSINE || closest.min_weight < UNSURE_WEIGHT || any(locations == vec3(BORDERLINE));
    return REVERSED_FLAG | select(0u, BORDERLINE_FLAG, is_unsure) | select(0u, DUPLICATE_FLAG, cosine <= 0.0);
}

// The flags that a contact gains.
fn verdict_on(index: u32) -> u32 {
    let key = contacts[index];
    let kind = key_kind(key);
    if kind != EDGE_EDGE && kind != VERTEX_FACE {
        return 0u;
    }
    let corners = corners_of(kind, key);
    let owners = vec2(solid_of(corners.a.x), solid_of(corners.b.x));
    if owners.x == owners.y {
        return 0u;
    }
    let closest = closest_points_of(key, corners);
    let direction = closest.offset / max(closest.distance, SMALLEST_FRAME);
    let points = link_at(params.vertex_count + index);
    let number_of_b = key_b(key) + select(params.edge_count, 0u, kind == EDGE_EDGE);
    var verdict = verdict_on_side(points.x, corners.a.xyy, key_a(key), owners.y, closest, direction)
        | verdict_on_side(points.y, corners.b, number_of_b, owners.x, closest, -direction);
    if has_no_side(closest, UNSURE_SIDE) && (kind == EDGE_EDGE || owners.x != NO_SOLID) {
        verdict = BORDERLINE_FLAG;
    }
    if kind == VERTEX_FACE {
        let exit = exit_of(corners.a.x, owners.y);
        verdict |= select(0u, BORDERLINE_FLAG, exit.x == BORDERLINE) | select(0u, DROPPED, exit.x == INSIDE || exit.y == key_b(key));
    }
    return verdict;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    var key: U64;
    var is_kept = false;
    if index < plan.pair_count {
        let verdict = verdict_on(index);
        key = contacts[index] | U64(verdict & ~DROPPED, 0u);
        is_kept = params.round == 1u && (verdict & DROPPED) == 0u;
    }
    let offset = atomicAdd(&group_counts[0], u32(is_kept));
    atomicAdd(&group_counts[1], select(0u, key.x & BORDERLINE_FLAG, is_kept));
    workgroupBarrier();
    if lane == 0u && params.round == 1u {
        group_first = atomicAdd(&status.appended[PAIRS], atomicLoad(&group_counts[0]));
        atomicAdd(&status.borderline, atomicLoad(&group_counts[1]));
    }
    let place = workgroupUniformLoad(&group_first) + offset;
    if is_kept && place < params.capacity {
        pairs[place] = key;
    }
}

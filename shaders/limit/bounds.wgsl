// Reads the contacts. Writes each vertex's displacement bound, as `src/query/limit/bounds.rs` explains it.
// In round 0 an invocation takes one vertex, and in round 1 one contact.

#import geometry/real
#import limit/types
#import shared/contact_key
#import shared/dispatch
#import shared/kinds
#import shared/tables
#import shared/types

const KINDS = ~0u;

@group(0) @binding(0) var<uniform> params: LimitParams;
@group(0) @binding(1) var<uniform> published: Published;
@group(0) @binding(2) var<storage> vertices: array<Sphere>;
@group(0) @binding(3) var<storage> tables: array<u32>;
@group(0) @binding(4) var<storage> pairs: array<U64>;
@group(0) @binding(5) var<storage> geometry: array<ContactGeometry>;
// The bits of floats that are not negative, which compare as those do.
@group(0) @binding(6) var<storage, read_write> bounds: array<atomic<u32>>;

const EPSILON = 1.0 / 8388608.0;

fn bound_of(vertex: u32, distance: f32) -> u32 {
    return bitcast<u32>(abs(max(BOUND_SHARE * distance - EPSILON * extent(vertices[vertex].xyz), 0.0)));
}

fn corner_count(feature: u32) -> u32 {
    return select(feature + 1u, 8u, feature == BOX);
}

// `own` is what `vertices_of` gives.
fn vertex_at(feature: u32, own: vec3<u32>, corner: u32) -> u32 {
    return select(select(select(own.x, own.y, corner == 1u), own.z, corner == 2u), own.x + corner, feature == BOX);
}

// No square is taken, since it might vanish.
fn size_of_feature(feature: u32, own: vec3<u32>) -> f32 {
    var furthest = 0.0;
    for (var corner = 1u; corner < corner_count(feature); corner++) {
        furthest = max(furthest, dot(abs(vertices[vertex_at(feature, own, corner)].xyz - vertices[own.x].xyz), vec3(1.0)));
    }
    return 2.0 * (furthest + vertices[own.x].w);
}

fn lower(feature: u32, own: vec3<u32>, distance: f32) {
    for (var corner = 0u; corner < corner_count(feature); corner++) {
        let vertex = vertex_at(feature, own, corner);
        if bound_of(vertex, distance) < atomicLoad(&bounds[vertex]) {
            atomicMin(&bounds[vertex], bound_of(vertex, distance));
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    if params.round == 0u && index < params.vertex_count {
        // Without all the contacts, only standing still is safe.
        atomicStore(&bounds[index], select(0u, bound_of(index, params.margin + 2.0 * vertices[index].w), published.flags == 0u));
    }
    if params.round == 0u || index >= published.count {
        return;
    }
    let features = features_in(key_kind(pairs[index]));
    let a = vertices_of(features.x, key_a(pairs[index]));
    let b = vertices_of(features.y, key_b(pairs[index]));
    let distance = geometry[index].gap + vertices[a.x].w + vertices[b.x].w;
    let tolerance = GAP_TOLERANCE * (params.margin + size_of_feature(features.x, a) + size_of_feature(features.y, b)) + FLUSHED_GAP;
    if distance >= -tolerance {
        lower(features.x, a, distance - tolerance);
        lower(features.y, b, distance - tolerance);
    }
}

// Lists the points that need an inside test. Round 0 bounds the solid meshes. Round 1 lists each vertex with every mesh whose
// AABB holds it, and round 2 the closest point of each edge or face in a contact with a mesh.
// One invocation takes one vertex, or in round 2 one contact.

#import geometry/aabb
#import shared/contact_key
#import shared/dispatch
#import shared/pairs
#import shared/types
#import solids/closest
#import solids/words

const KINDS = SIMPLEX_PAIRS;

@group(0) @binding(0) var<uniform> params: SolidParams;
@group(0) @binding(1) var<uniform> plan: Plan;
@group(0) @binding(2) var<storage> vertices: array<Sphere>;
@group(0) @binding(3) var<storage> tables: array<u32>;
@group(0) @binding(4) var<storage> contacts: array<U64>;
@group(0) @binding(5) var<storage, read_write> words: array<atomic<u32>>;
// `WindingPoint`s, by their bits.
@group(0) @binding(6) var<storage, read_write> points: array<vec4<u32>>;
@group(0) @binding(7) var<storage, read_write> status: Status;
@group(0) @binding(8) var<storage, read_write> search_status: Status;

// Integers that compare as the coordinates do. An AABB is the largest of those, and of their complements.
fn sortable(position: vec3<f32>) -> vec3<u32> {
    return bitcast<vec3<u32>>(ordered(position)) ^ vec3(0x80000000u);
}

fn raise(at: u32, values: vec3<u32>) {
    for (var axis = 0u; axis < 3u; axis++) {
        if values[axis] > word(at + axis) {
            atomicMax(&words[at + axis], values[axis]);
        }
    }
}

fn is_in_bounds(position: vec3<f32>, solid: u32) -> bool {
    let at = params.bounds + 6u * solid;
    let upper = vec3(word(at), word(at + 1u), word(at + 2u));
    let lower = ~vec3(word(at + 3u), word(at + 4u), word(at + 5u));
    return all((lower <= sortable(position)) & (sortable(position) <= upper));
}

// `listed` is as a `WindingPoint` names a mesh.
fn may_be_inside(vertex: u32, listed: u32) -> bool {
    return listed >> 2u != solid_of(vertex) && vertices[vertex].w >= 0.0 && is_in_bounds(vertices[vertex].xyz, listed >> 2u);
}

fn list_vertex(vertex: u32) {
    let list = word(2u * vertex + 1u);
    let end = list + 1u + word(list);
    var count = 0u;
    for (var at = list + 1u; at < end; at++) {
        count += u32(may_be_inside(vertex, word(at)));
    }
    var link = vec2(0u);
    if count > 0u {
        link = vec2(atomicAdd(&status.appended[PAIRS], count));
        if link.x + count > params.point_capacity {
            atomicOr(&status.flags, WORK_OVERFLOW);
            atomicMax(&status.solid_points, link.x + count);
        }
    }
    for (var at = select(list + 1u, end, count == 0u); at < end && link.y < params.point_capacity; at++) {
        if may_be_inside(vertex, word(at)) {
            points[link.y] = vec4(bitcast<vec3<u32>>(vertices[vertex].xyz), word(at));
            link.y++;
        }
    }
    atomicStore(&words[params.links + 2u * vertex], link.x);
    atomicStore(&words[params.links + 2u * vertex + 1u], link.y);
}

fn list_point(position: vec3<f32>, solid: u32) -> u32 {
    if solid == NO_SOLID || !is_in_bounds(position, solid) || atomicLoad(&status.flags) != 0u {
        return NO_POINT;
    }
    let point = atomicAdd(&status.appended[PAIRS], 1u);
    points[point] = vec4(bitcast<vec3<u32>>(position), word(params.meshes + solid));
    return point;
}

fn list_contact(index: u32) {
    let key = contacts[index];
    var link = vec2(NO_POINT);
    if key_kind(key) == EDGE_EDGE || key_kind(key) == VERTEX_FACE {
        let corners = corners_of(key_kind(key), key);
        let owners = vec2(solid_of(corners.a.x), solid_of(corners.b.x));
        let closest = closest_points_of(key, corners);
        if owners.x != owners.y && !has_no_side(closest, 2.0) {
            link.x = list_point(closest.on_a, select(NO_SOLID, owners.y, key_kind(key) == EDGE_EDGE));
            link.y = list_point(closest.on_a + closest.offset, owners.x);
        }
    }
    atomicStore(&words[params.links + 2u * (params.vertex_count + index)], link.x);
    atomicStore(&words[params.links + 2u * (params.vertex_count + index) + 1u], link.y);
    // The contacts that are kept are counted anew.
    if index == 0u {
        atomicStore(&search_status.appended[PAIRS], 0u);
        atomicStore(&search_status.borderline, 0u);
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    if index >= select(params.vertex_count, plan.pair_count, params.round == 2u) {
        return;
    }
    if params.round == 2u {
        list_contact(index);
    } else if params.round == 1u {
        list_vertex(index);
    } else if solid_of(index) != NO_SOLID {
        raise(params.bounds + 6u * solid_of(index), sortable(vertices[index].xyz));
        raise(params.bounds + 6u * solid_of(index) + 3u, ~sortable(vertices[index].xyz));
    }
}

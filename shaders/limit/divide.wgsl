// Runs only if the rounds did not suffice to freeze all that is hit. Reads the pairs. Asks each vertex to stop at the plane
// between the pair's features, which is safe whatever the others do.
// One invocation takes one pair.

#import geometry/features
#import limit/motion
#import limit/plane
#import limit/types
#import shared/contact_key
#import shared/dispatch
#import shared/pairs
#import shared/types

const KINDS = SIMPLEX_PAIRS;

@group(0) @binding(0) var<uniform> params: LimitParams;
@group(0) @binding(1) var<uniform> published: Published;
@group(0) @binding(2) var<storage> vertices: array<Sphere>;
@group(0) @binding(3) var<storage> tables: array<u32>;
@group(0) @binding(4) var<storage> limited: array<vec4<f32>>;
@group(0) @binding(5) var<storage> pairs: array<U64>;
@group(0) @binding(6) var<storage, read_write> states: array<VertexState>;

// `room` is its feature's.
fn stop_at_plane(vertex: u32, room: f32, behind: f32, forward: f32) {
    if can_be_slowed(vertex) && (room < 0.0 || forward > room + behind) {
        let share = select((room + behind) / max(forward, TINY), 0.0, room < 0.0);
        atomicMin(&states[vertex].asked, bitcast<u32>(abs(limited[vertex].w * share)));
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    if index >= published.count {
        return;
    }
    let key = pairs[index];
    let corners = corners_of(key_kind(key), key);
    let slab = slab_of(key_kind(key), limited_path(corners), pair_of(corners), limited_ends(corners));
    let wanted = room_wanted(slab);
    if wanted.x + wanted.y < slab.room {
        return;
    }
    // They share the room as they want it, but a driven body takes what it needs.
    let are_driven = vec2(is_driven(vertices[corners.a.x + params.ends]), is_driven(vertices[corners.b.x + params.ends]));
    let shared_out = select(wanted / max(wanted.x + wanted.y, TINY) * slab.room, max(slab.room - wanted.yx, vec2(0.0)), are_driven.yx);
    let rooms = select(shared_out, vec2(-1.0), slab.room < 0.0);
    stop_at_plane(corners.a.x, rooms.x, slab.behind_a.x, slab.forward_a.x);
    stop_at_plane(corners.a.y, rooms.x, slab.behind_a.y, slab.forward_a.y);
    stop_at_plane(corners.b.x, rooms.y, slab.behind_b.x, slab.forward_b.x);
    stop_at_plane(corners.b.y, rooms.y, slab.behind_b.y, slab.forward_b.y);
    stop_at_plane(corners.b.z, rooms.y, slab.behind_b.z, slab.forward_b.z);
}

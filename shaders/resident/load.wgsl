// Reads what the caller's buffers say of a body. Writes it into the input, or stops the search if a value is bad.
// One invocation takes one vertex.

#import resident/checks
#import shared/dispatch
#import shared/types

@group(0) @binding(0) var<uniform> params: LoadParams;
@group(0) @binding(1) var<storage> starts: array<u32>;
@group(0) @binding(2) var<storage> ends: array<u32>;
@group(0) @binding(3) var<storage> radii: array<u32>;
@group(0) @binding(4) var<storage> switches: array<u32>;
@group(0) @binding(5) var<storage, read_write> vertices: array<vec4<u32>>;
@group(0) @binding(6) var<storage, read_write> saved_radii: array<u32>;
@group(0) @binding(7) var<storage, read_write> status: Status;

// The radius of a particle that is switched off. Its AABB is inverted and its reach negative, whatever it is paired with.
const SWITCHED_OFF = -4e18;

fn checked(vertex: u32, bits: vec3<u32>, valid: Aabb) -> vec3<u32> {
    if is_within(bits, valid) {
        return bits;
    }
    report_bad(vertex);
    return vec3(0u);
}

fn load_vertex(vertex: u32, at: vec4<u32>) -> vec4<u32> {
    var own = vertices[vertex];
    if params.strides.w != 0u {
        if own.w != bitcast<u32>(f32(SWITCHED_OFF)) {
            saved_radii[vertex] = own.w;
        }
        // Its buffers may hold anything. It stays where it was, and so costs the pair cache nothing, but a limit must give its motion back.
        if switches[at.w] == 0u {
            let start = vec3(starts[at.x], starts[at.x + 1u], starts[at.x + 2u]);
            let follows = params.ends != 0u && params.strides.x != 0u && is_within(start, params.valid);
            return vec4(select(own.xyz, start, follows), bitcast<u32>(f32(SWITCHED_OFF)));
        }
        own.w = saved_radii[vertex];
    }
    if params.strides.x != 0u {
        own = vec4(checked(vertex, vec3(starts[at.x], starts[at.x + 1u], starts[at.x + 2u]), params.valid), own.w);
    }
    if params.strides.z != 0u {
        own.w = checked(vertex, vec3(radii[at.z]), Aabb(vec3(0.0), vec3(params.max_radius))).x;
    }
    return own;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    if index >= params.count {
        return;
    }
    let at = params.first_words + index * params.strides;
    let vertex = params.first_vertex + index;
    let own = load_vertex(vertex, at);
    vertices[vertex] = own;
    if params.ends != 0u && params.strides.x != 0u {
        var end = own.xyz;
        let given = vec3(ends[at.y], ends[at.y + 1u], ends[at.y + 2u]);
        if params.strides.y != 0u && (own.w != bitcast<u32>(f32(SWITCHED_OFF)) || is_within(given, params.valid)) {
            end = checked(vertex, given, params.valid);
        }
        vertices[vertex + params.ends] = vec4(end, vertices[vertex + params.ends].w);
    }
}

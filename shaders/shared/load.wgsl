// Reads a body's positions from the caller's buffer. Writes them beside its radii, or stops the search if one is bad.
// One invocation takes one vertex.

#import geometry/aabb
#import shared/dispatch
#import shared/types

@group(0) @binding(0) var<uniform> params: LoadParams;
@group(0) @binding(1) var<storage> words: array<u32>;
@group(0) @binding(2) var<storage, read_write> vertices: array<vec4<u32>>;
@group(0) @binding(3) var<storage, read_write> status: Status;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    if index >= params.count {
        return;
    }
    let at = params.first_word + index * params.stride;
    let vertex = params.first_vertex + index;
    var bits = vec3(words[at], words[at + 1u], words[at + 2u]);
    // By its bits, since a driver may take it that no float is NaN.
    let size = bitcast<vec3<i32>>(bits & vec3(0x7fffffffu));
    let position = select(size, -size, bits >= vec3(0x80000000u));
    if any((position < ordered(params.valid.lo)) | (position > ordered(params.valid.hi))) {
        bits = vec3(0u);
        atomicMax(&status.bad_vertex, ~vertex);
        atomicOr(&status.flags, STOPPED);
    }
    vertices[vertex] = vec4(bits, vertices[vertex].w);
}

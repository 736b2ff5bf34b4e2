// Reads the sorted ids of a BVH of particles. Writes for each those before and after it, plus one.
// One invocation takes one particle.

#import sampling/types
#import shared/dispatch

@group(0) @binding(0) var<uniform> params: SampleParams;
@group(0) @binding(1) var<storage> ids: array<u32>;
@group(0) @binding(2) var<storage, read_write> beside: array<vec2<u32>>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let place = invocation_index(group, lane);
    if place < params.id_count {
        let places = vec2(max(place, 1u) - 1u, min(place + 1u, params.id_count - 1u));
        let others = vec2(ids[params.first_id + places.x], ids[params.first_id + places.y]);
        beside[ids[params.first_id + place]] = select(others + 1u, vec2(0u), places == vec2(place));
    }
}

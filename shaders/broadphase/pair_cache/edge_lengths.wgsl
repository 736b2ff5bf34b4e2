// Reads the edges, as they were when the list was filled. Writes a bound on each vertex's longest, into cleared memory.
// One invocation takes one edge.

#import broadphase/pair_cache/types
#import shared/dispatch
#import shared/tables
#import shared/types

@group(0) @binding(0) var<uniform> params: CacheParams;
@group(0) @binding(1) var<storage> snapshot: array<Sphere>;
@group(0) @binding(2) var<storage> tables: array<u32>;
@group(0) @binding(3) var<storage, read_write> edge_lengths: array<atomic<u32>>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let edge = invocation_index(group, lane);
    if edge < params.count {
        let ends = vertices_of(EDGE, edge);
        // Floats that are not negative compare as their bits do.
        let bits = bitcast<u32>(dot(abs(snapshot[ends.x].xyz - snapshot[ends.y].xyz), vec3(1.0)));
        atomicMax(&edge_lengths[ends.x], bits);
        atomicMax(&edge_lengths[ends.y], bits);
    }
}

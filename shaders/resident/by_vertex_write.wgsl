// Reads the ordered entries of `by_vertex_list.wgsl`. Writes the caller's buffer: in round 0 where each vertex's list starts,
// and in round 1 the lists. `params.first` is the number of vertices and one.
// One invocation takes one word.

#import shared/contact_key
#import shared/dispatch
#import shared/types

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<uniform> plan: Plan;
@group(0) @binding(2) var<storage> entries: array<U64>;
@group(0) @binding(3) var<storage> row_starts: array<u32>;
@group(0) @binding(4) var<storage, read_write> by_vertex: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    if params.round == 0u && index < params.first {
        by_vertex[index] = params.first + row_starts[index];
    } else if params.round == 1u && index < plan.pair_count {
        by_vertex[params.first + index] = key_b(entries[index]);
    }
}

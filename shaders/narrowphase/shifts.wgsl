// Reads the pairs of a periodic scene, and the vertices. Writes each key without its image, and its shift.
// One invocation takes one pair.

#import shared/dispatch
#import shared/space/periodic
#import shared/types

const KINDS = (1u << VERTEX_VERTEX) | (1u << VERTEX_EDGE) | (1u << VERTEX_FACE) | (1u << VERTEX_BOX);

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<uniform> plan: Plan;
@group(0) @binding(2) var<storage, read_write> pairs: array<U64>;
@group(0) @binding(3) var<storage> vertices: array<Sphere>;
@group(0) @binding(4) var<storage> tables: array<u32>;
@group(0) @binding(5) var<storage, read_write> shifts: array<array<i32, 3>>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    if index < plan.pair_count {
        let placement = placement_of(pairs[index]);
        pairs[index] = placement.key;
        shifts[index] = array(placement.shift.x, placement.shift.y, placement.shift.z);
    }
}

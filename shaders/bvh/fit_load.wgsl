// Reads the sorted ids and the input. Writes the primitives in that order.
// One invocation takes one place.

#import bvh/batch
#import bvh/primitives/{primitives}
#import bvh/shapes/{shape}
#import shared/types

@group(0) @binding(0) var<uniform> params: BuildParams;
@group(0) @binding(1) var<storage> ids: array<u32>;
@group(0) @binding(2) var<storage> input: array<Input>;
@group(0) @binding(3) var<storage> tables: array<u32>;
@group(0) @binding(4) var<storage, read_write> sorted_primitives: array<Primitive>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    // Keeps the binding for the sources that do not read it.
    _ = tables[0];
    let place = own_primitive(group, lane);
    if place < bvh.count {
        sorted_primitives[bvh.base.primitives + place] = load_primitive(ids[bvh.base.ids + place]);
    }
}

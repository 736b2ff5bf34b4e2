// Reads the sorted items. Writes the primitives' ids and their whole keys in that order.
// One invocation takes one place.

#import bvh/batch
#import bvh/primitive_ids
#import bvh/radix_sort
#import shared/types

@group(0) @binding(0) var<uniform> params: BuildParams;
@group(0) @binding(1) var<uniform> bvhs: BvhSet;
@group(0) @binding(2) var<storage> items: array<SortItem>;
@group(0) @binding(3) var<storage> keys: array<U64>;
@group(0) @binding(4) var<storage> tables: array<u32>;
@group(0) @binding(5) var<storage, read_write> sorted_keys: array<U64>;
@group(0) @binding(6) var<storage, read_write> ids: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let place = own_primitive(group, lane);
    if place >= bvh.count {
        return;
    }
    let item = items[bvh.first_place + place];
    var key = U64(0u, item.x);
    if bvhs[bvh.base.bvh].grid.key_bits > 32u {
        key.x = keys[bvh.first_place + item.y].x;
    }
    sorted_keys[bvh.first_place + place] = key;
    ids[bvh.base.ids + place] = primitive_id(bvh.first, bvh.listed, item.y);
}

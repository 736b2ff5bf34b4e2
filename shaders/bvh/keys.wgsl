// Reads the primitives and the grid. Writes the Morton keys, and the items for the sort's first pass.
// One invocation takes one primitive.

#import bvh/morton
#import bvh/primitive_ids
#import bvh/primitives/{primitives}
#import bvh/radix_sort
#import shared/dispatch
#import shared/types

@group(0) @binding(0) var<uniform> params: BuildParams;
@group(0) @binding(1) var<uniform> bvhs: BvhSet;
@group(0) @binding(2) var<storage> input: array<Input>;
@group(0) @binding(3) var<storage, read_write> keys: array<U64>;
@group(0) @binding(4) var<storage, read_write> even_items: array<SortItem>;
@group(0) @binding(5) var<storage, read_write> odd_items: array<SortItem>;
@group(0) @binding(6) var<storage> breakpoints: array<Breakpoint>;
@group(0) @binding(7) var<storage> tables: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    if index >= params.count {
        return;
    }
    let grid = bvhs[params.base.bvh].grid;
    let key = morton_key(grid, primitive_id(index));
    var item = SortItem(key.y, index);
    // A key of one word travels whole in its item.
    if grid.key_bits > 32u {
        keys[index] = key;
        item.x = key.x;
    }
    if first_pass(grid) % 2u == 0u {
        even_items[index] = item;
    } else {
        odd_items[index] = item;
    }
}

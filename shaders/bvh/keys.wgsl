// Reads the primitives and the grid. Writes the Morton keys, and the items and cleared sums for the sort's first pass.
// One invocation takes one primitive.

#import bvh/batch
#import bvh/morton
#import bvh/primitive_ids
#import bvh/primitives/{primitives}
#import bvh/radix_sort
#import shared/types

@group(0) @binding(0) var<uniform> params: BuildParams;
@group(0) @binding(1) var<uniform> bvhs: BvhSet;
@group(0) @binding(2) var<storage> input: array<Input>;
@group(0) @binding(3) var<storage, read_write> keys: array<U64>;
@group(0) @binding(4) var<storage, read_write> even_items: array<SortItem>;
@group(0) @binding(5) var<storage, read_write> odd_items: array<SortItem>;
@group(0) @binding(6) var<storage> breakpoints: array<Breakpoint>;
@group(0) @binding(7) var<storage> tables: array<u32>;
@group(0) @binding(8) var<storage, read_write> counts: array<vec4<u32>>;

const_assert 4u * WORKGROUP == DIGITS;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = own_primitive(group, lane);
    let grid = bvhs[bvh.base.bvh].grid;
    // Each block has at least one whole workgroup.
    if index < block_count() * WORKGROUP {
        counts[block_row(index / WORKGROUP, first_pass(grid)) / 4u + lane] = vec4(0u);
    }
    if index >= bvh.count {
        return;
    }
    let place = bvh.first_place + index;
    let key = morton_key(grid, primitive_id(bvh.first, bvh.listed, index));
    var item = SortItem(key.y, index);
    // A key of one word travels whole in its item.
    if grid.key_bits > 32u {
        keys[place] = key;
        item.x = key.x;
    }
    if first_pass(grid) % 2u == 0u {
        even_items[place] = item;
    } else {
        odd_items[place] = item;
    }
}

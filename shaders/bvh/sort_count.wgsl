// Reads the radix sort's items. Writes each tile's histogram of this pass's digit.
// One workgroup takes one tile.

#import bvh/radix_sort
#import shared/dispatch
#import shared/types

@group(0) @binding(0) var<uniform> params: BuildParams;
@group(0) @binding(1) var<uniform> bvhs: BvhSet;
@group(0) @binding(2) var<storage> items: array<SortItem>;
@group(0) @binding(3) var<storage, read_write> counts: array<u32>;

var<workgroup> histogram: array<atomic<u32>, DIGITS>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let tile = group_index(group);
    let sort_pass = params.step;
    if tile >= params.tiles || sort_pass < first_pass(bvhs[params.base.bvh].grid) {
        return;
    }
    let end = min((tile + 1u) * SORT_TILE, params.count);
    for (var place = tile * SORT_TILE + lane; place < end; place += WORKGROUP) {
        atomicAdd(&histogram[digit_of(items[place].x, sort_pass)], 1u);
    }
    workgroupBarrier();
    for (var digit = lane; digit < DIGITS; digit += WORKGROUP) {
        counts[count_place(digit, tile, params.tiles)] = atomicLoad(&histogram[digit]);
    }
}

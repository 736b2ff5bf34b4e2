// Reads the radix sort's items. Writes each tile's histogram of this pass's digit, and adds it to its block's.
// One workgroup takes one tile.

#import bvh/batch
#import bvh/radix_sort
#import shared/types

@group(0) @binding(0) var<uniform> params: BuildParams;
@group(0) @binding(1) var<uniform> bvhs: BvhSet;
@group(0) @binding(2) var<storage> items: array<SortItem>;
@group(0) @binding(3) var<storage, read_write> counts: array<atomic<u32>>;

const_assert WORKGROUP == DIGITS;

var<workgroup> histogram: array<atomic<u32>, DIGITS>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let share = share_of(group, false, params.sort_tile);
    let own = params.bvhs[share.member];
    let tile = share.group;
    let sort_pass = params.step;
    if tile * params.sort_tile >= own.count || !takes_pass(bvhs[own.base.bvh].grid, sort_pass) {
        return;
    }
    let end = min((tile + 1u) * params.sort_tile, own.count);
    for (var place = tile * params.sort_tile + lane; place < end; place += WORKGROUP) {
        atomicAdd(&histogram[digit_of(items[own.first_place + place].x, sort_pass)], 1u);
    }
    workgroupBarrier();
    let count = atomicLoad(&histogram[lane]);
    atomicStore(&counts[tile_row(tile) + lane], count);
    atomicAdd(&counts[block_row(tile / SORT_BLOCK, sort_pass) + lane], count);
    if tile % SORT_BLOCK == 0u {
        atomicStore(&counts[block_row(tile / SORT_BLOCK, sort_pass + 1u) + lane], 0u);
    }
}

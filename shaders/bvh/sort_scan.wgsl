// Reads the radix sort's histograms. Writes in their place each digit's exclusive prefix sum over the tiles,
// and its total.
// One workgroup takes one digit.

#import bvh/radix_sort
#import shared/dispatch
#import shared/group_scan
#import shared/types

@group(0) @binding(0) var<uniform> params: BuildParams;
@group(0) @binding(1) var<uniform> bvhs: BvhSet;
@group(0) @binding(2) var<storage, read_write> counts: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    if params.step < first_pass(bvhs[params.base.bvh].grid) {
        return;
    }
    let row = count_place(group.x, 0u, params.tiles);
    let share = div_ceil(params.tiles, WORKGROUP);
    let begin = row + lane * share;
    let end = min(begin + share, row + params.tiles);

    var sum = 0u;
    for (var place = begin; place < end; place++) {
        sum += counts[place];
    }
    let scanned = group_scan(lane, sum);
    var before = scanned.before;
    for (var place = begin; place < end; place++) {
        let count = counts[place];
        counts[place] = before;
        before += count;
    }
    if lane == 0u {
        counts[row + params.tiles] = scanned.total;
    }
}

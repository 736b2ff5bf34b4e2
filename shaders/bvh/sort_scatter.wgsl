// Reads the radix sort's items and scanned counts. Writes the items in stable order of this pass's digit.
// One workgroup takes one tile, WORKGROUP items at a time.

#import bvh/radix_sort
#import shared/dispatch
#import shared/group_scan
#import shared/types

@group(0) @binding(0) var<uniform> params: BuildParams;
@group(0) @binding(1) var<uniform> bvhs: BvhSet;
@group(0) @binding(2) var<storage> counts: array<u32>;
@group(0) @binding(3) var<storage> keys: array<U64>;
@group(0) @binding(4) var<storage> items: array<SortItem>;
@group(0) @binding(5) var<storage, read_write> dealt: array<SortItem>;

const_assert WORKGROUP == 64u;

// For each digit, where its next item goes, and a bit for each lane whose item has it.
var<workgroup> next_place: array<u32, DIGITS>;
var<workgroup> holders: array<atomic<u32>, 2u * DIGITS>;

fn find_places(tile: u32, lane: u32) {
    const SHARE = DIGITS / WORKGROUP;
    var sum = 0u;
    for (var digit = lane * SHARE; digit < (lane + 1u) * SHARE; digit++) {
        next_place[digit] = sum + counts[count_place(digit, tile, params.tiles)];
        sum += counts[count_place(digit, params.tiles, params.tiles)];
    }
    let before = group_scan(lane, sum).before;
    for (var digit = lane * SHARE; digit < (lane + 1u) * SHARE; digit++) {
        next_place[digit] += before;
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let tile = group_index(group);
    let sort_pass = params.step;
    let count = params.count;
    if tile >= params.tiles || sort_pass < first_pass(bvhs[params.base.bvh].grid) {
        return;
    }
    find_places(tile, lane);

    let bit = 1u << (lane % 32u);
    let lower_lanes = select(U64(0xffffffffu, bit - 1u), U64(bit - 1u, 0u), lane < 32u);
    for (var first = tile * SORT_TILE; first < min((tile + 1u) * SORT_TILE, count); first += WORKGROUP) {
        // Lanes past the end rank last, so they disturb no real item.
        var item = items[min(first + lane, count - 1u)];
        let digit = digit_of(item.x, sort_pass);
        atomicOr(&holders[2u * digit + lane / 32u], bit);
        workgroupBarrier();

        let peers = U64(atomicLoad(&holders[2u * digit]), atomicLoad(&holders[2u * digit + 1u]));
        let rank = dot(countOneBits(peers & lower_lanes), U64(1u));
        let place = next_place[digit] + rank;
        workgroupBarrier();

        if rank + 1u == dot(countOneBits(peers), U64(1u)) {
            next_place[digit] = place + 1u;
        }
        // Each lane clears only its own bit, so the next items need not wait for it.
        atomicAnd(&holders[2u * digit + lane / 32u], ~bit);
        if sort_pass == PASSES_PER_WORD - 1u {
            item.x = keys[item.y].y;
        }
        if first + lane < count {
            dealt[place] = item;
        }
    }
}

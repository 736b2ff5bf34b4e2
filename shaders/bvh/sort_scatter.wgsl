// Reads the radix sort's items and counts. Writes the items in stable order of this pass's digit.
// One workgroup takes one tile, WORKGROUP items at a time.

#import bvh/batch
#import bvh/radix_sort
#import shared/group_scan
#import shared/types

@group(0) @binding(0) var<uniform> params: BuildParams;
@group(0) @binding(1) var<uniform> bvhs: BvhSet;
@group(0) @binding(2) var<storage> counts: array<u32>;
@group(0) @binding(3) var<storage> keys: array<U64>;
@group(0) @binding(4) var<storage> items: array<SortItem>;
@group(0) @binding(5) var<storage, read_write> dealt: array<SortItem>;

const_assert WORKGROUP == DIGITS && WORKGROUP == 8u * 32u;

// For each digit: where its next item goes, a bit for each lane whose item has it, and a byte for each word of
// those bits, which counts them.
var<workgroup> next_place: array<u32, DIGITS>;
var<workgroup> holders: array<atomic<u32>, 8u * DIGITS>;
var<workgroup> holder_counts: array<atomic<u32>, 2u * DIGITS>;

// Where a tile's first item with this digit goes. Every invocation must call this, each for its own digit.
fn first_place_of(tile: u32, digit: u32, sort_pass: u32) -> u32 {
    var total = 0u;
    var before = 0u;
    for (var block = 0u; block < block_count(); block++) {
        let count = counts[block_row(block, sort_pass) + digit];
        total += count;
        before += select(0u, count, block < tile / SORT_BLOCK);
    }
    for (var earlier = tile - tile % SORT_BLOCK; earlier < tile; earlier++) {
        before += counts[tile_row(earlier) + digit];
    }
    return before + group_scan(digit, total).before;
}

// The bytes of each word must come to less than 256.
fn byte_sums(words: U64) -> u32 {
    return dot((words * 0x01010101u) >> U64(24u), U64(1u));
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let share = share_of(group, false, params.sort_tile);
    let own = params.bvhs[share.member];
    let begin = share.group * params.sort_tile;
    let end = min(begin + params.sort_tile, own.count);
    let sort_pass = params.step;
    if begin >= end || !takes_pass(bvhs[own.base.bvh].grid, sort_pass) {
        return;
    }
    // Lanes past the end rank last, so they disturb no real item.
    var next = items[own.first_place + min(begin + lane, end - 1u)];
    next_place[lane] = own.first_place + first_place_of(share.group, lane, sort_pass);

    let word = lane / 32u;
    let bit = 1u << (lane % 32u);
    let byte = 1u << (word % 4u * 8u);
    let lower_bytes = select(U64(0xffffffffu, byte - 1u), U64(byte - 1u, 0u), word < 4u);
    for (var first = begin; first < end; first += WORKGROUP) {
        var item = next;
        // Fetched a round ahead, so that the barriers do not wait for memory.
        next = items[own.first_place + min(first + WORKGROUP + lane, end - 1u)];
        let digit = digit_of(item.x, sort_pass);
        atomicOr(&holders[word * DIGITS + digit], bit);
        atomicAdd(&holder_counts[word / 4u * DIGITS + digit], byte);
        workgroupBarrier();

        let peers = U64(atomicLoad(&holder_counts[digit]), atomicLoad(&holder_counts[DIGITS + digit]));
        let rank = byte_sums(peers & lower_bytes) + countOneBits(atomicLoad(&holders[word * DIGITS + digit]) & (bit - 1u));
        let place = next_place[digit] + rank;
        workgroupBarrier();

        if rank + 1u == byte_sums(peers) {
            next_place[digit] = place + 1u;
        }
        // Each lane takes back only what it added, so the next items need not wait for it.
        atomicAnd(&holders[word * DIGITS + digit], ~bit);
        atomicSub(&holder_counts[word / 4u * DIGITS + digit], byte);
        if sort_pass == PASSES_PER_WORD - 1u {
            item.x = keys[own.first_place + item.y].y;
        }
        if first + lane < end {
            dealt[place] = item;
        }
    }
}

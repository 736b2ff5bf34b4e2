// A stable LSD radix sort. Each pass is `sort_count.wgsl` and `sort_scatter.wgsl`, and `params.step` is its number.
// Digits that the scene's keys leave out are skipped.
//
// The table of counts has a row of DIGITS for each tile. Before those come the sums of each SORT_BLOCK tiles, so a
// tile adds up few rows to find its places, and no scan is dispatched. There are two sets of sums, which passes use
// in turn: each clears the next one's.

#import bvh/batch
#import shared/dispatch
#import shared/types

// The word of the key that is being sorted by, then the primitive's index.
alias SortItem = vec2<u32>;

const PASSES_PER_WORD = 32u / DIGIT_BITS;

fn first_pass(grid: Grid) -> u32 {
    return SORT_PASSES - grid.key_bits / DIGIT_BITS;
}

// If too few passes were recorded, none runs, and the BVH is left without leaves.
fn is_sortable(grid: Grid) -> bool {
    return grid.key_bits <= params.key_bits;
}

fn takes_pass(grid: Grid, sort_pass: u32) -> bool {
    return sort_pass >= first_pass(grid) && is_sortable(grid);
}

fn digit_of(word: u32, sort_pass: u32) -> u32 {
    return (word >> (sort_pass % PASSES_PER_WORD * DIGIT_BITS)) % DIGITS;
}

fn block_count() -> u32 {
    return div_ceil(bvh.count, params.sort_tile * SORT_BLOCK);
}

// These give where a row starts.
fn block_row(block: u32, sort_pass: u32) -> u32 {
    return (bvh.first_row + 2u * block + sort_pass % 2u) * DIGITS;
}

fn tile_row(tile: u32) -> u32 {
    return (bvh.first_row + 2u * block_count() + tile) * DIGITS;
}

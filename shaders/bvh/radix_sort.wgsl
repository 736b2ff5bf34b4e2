// A stable LSD radix sort. Each pass is `sort_count.wgsl`, `sort_scan.wgsl` and `sort_scatter.wgsl`, and
// `params.step` is its number. Digits that the scene's keys leave out are skipped.

#import shared/types

// The word of the key that is being sorted by, then the primitive's index.
alias SortItem = vec2<u32>;

const PASSES_PER_WORD = 32u / DIGIT_BITS;

fn first_pass(grid: Grid) -> u32 {
    return SORT_PASSES - grid.key_bits / DIGIT_BITS;
}

fn digit_of(word: u32, sort_pass: u32) -> u32 {
    return (word >> (sort_pass % PASSES_PER_WORD * DIGIT_BITS)) % DIGITS;
}

// The table of counts has a row for each digit: a count for each tile, then the row's total.
fn count_place(digit: u32, tile: u32, tiles: u32) -> u32 {
    return digit * (tiles + 1u) + tile;
}

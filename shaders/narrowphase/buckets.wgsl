// Pairs are ordered by a counting sort. A row is all the pairs of one kind with the same `a`.
//
// If any row is long, each row of k pairs is cut into at most k buckets by the high bits of `b`.
// No two pairs in a row have the same `b`, so of n possible values a bucket holds at most
// min(k, 2n / k) ≤ √(2n), and ranking within it is a bounded loop.
//
// The importing kernel declares `params` and `row_starts`.

#import narrowphase/rows
#import shared/contact_key
#import shared/types

fn row_of(key: U64) -> vec2<u32> {
    return vec2(row_starts[row_number(key)], row_starts[row_number(key) + 1u]);
}

fn bucket_of(key: U64, row: vec2<u32>) -> u32 {
    let width_bits = 32u - countLeadingZeros((params.max_targets - 1u) / (row.y - row.x));
    return row.x + (key_b(key) >> width_bits);
}

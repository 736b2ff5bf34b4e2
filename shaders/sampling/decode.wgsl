// Turns a number into one of a leaf sample's pairs. The importing kernel declares `sides`, `leaf_samples`,
// `leaf_pairs` and `ids`.

#import sampling/pairs
#import shared/types

fn set_bit(bits: u32, rank: u32) -> u32 {
    var rest = bits;
    for (var passed = 0u; passed < rank; passed++) {
        rest &= rest - 1u;
    }
    return firstTrailingBit(rest);
}

fn pair_of_leaf_sample(leaf_sample: u32, number: u32) -> U64 {
    var place = leaf_sample * MAX_TARGET_LEAVES;
    for (var stride = MAX_TARGET_LEAVES / 2u; stride > 0u; stride /= 2u) {
        place += select(0u, stride, leaf_pairs[place + stride - 1u].y >> 16u <= number);
    }
    let leaf_pair = leaf_pairs[place];
    let lanes = vec2(leaf_pair.y, leaf_pair.y >> 8u) & vec2(255u);
    let rank = (leaf_pair.y >> 16u) - 1u - number;
    let first = leaf_samples[leaf_sample].first;
    let side = sides[leaf_samples[leaf_sample].side];
    let width = countOneBits(lanes.y);
    // Within one leaf, each primitive is paired with those up to half way round from it.
    let ours = select(rank / width, (rank + rank / width + 1u) % width, meets_itself(side, first, leaf_pair.x));
    let own = first + set_bit(lanes.x, ours);
    let other = leaf_pair.x + set_bit(lanes.y, rank % width);
    let pair = vec2(ids[side.queries.ids + own], ids[side.targets.ids + other]);
    return key_of(side.kind, select(pair, pair.yx, side.reversed == 1u));
}

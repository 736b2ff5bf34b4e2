// Keys of pairs that may not exist, and the pairs of a leaf sample. The importing kernel declares `params`.

#import sampling/types
#import shared/contact_key
#import shared/types

const NO_PAIR = U64(NO_FEATURE);

// With the lower of two like features first.
fn key_of(kind: u32, ids: vec2<u32>) -> U64 {
    let swap = (kind == VERTEX_VERTEX || kind == EDGE_EDGE) && ids.y < ids.x;
    let ordered_ids = select(ids, ids.yx, swap);
    return select(contact_key(kind, ordered_ids.x, ordered_ids.y, 0u), NO_PAIR, any(ids == vec2(NO_FEATURE)));
}

fn features_of(kind: u32) -> vec2<u32> {
    return vec2(select(VERTEX, EDGE, kind == EDGE_EDGE), min(kind, FACE) - u32(kind == EDGE_EDGE));
}

const_assert VERTEX_VERTEX == VERTEX && VERTEX_EDGE == EDGE && VERTEX_FACE == FACE && EDGE_EDGE > FACE;

fn pair_weight(multiplier: u32) -> u32 {
    return min(multiplier, MAX_PAIR_WEIGHT);
}

// Whether a leaf pair is of a leaf with itself, and so holds each pair only one way round.
fn meets_itself(side: Side, first: u32, other_first: u32) -> bool {
    return params.hierarchy == 1u && side.queries.bvh == side.targets.bvh && first == other_first;
}

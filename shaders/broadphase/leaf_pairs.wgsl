// The leaf-against-leaf tests of `traversal.wgsl`. They append contacts or, for edges and faces, candidates.
// An invocation keeps its own leaf in registers, so each primitive that it fetches serves eight tests.

#import broadphase/filters
#import broadphase/images/{space}
#import broadphase/pairings/{pairing}
#import broadphase/starts/{starts}
#import shared/compact
#import shared/leaf_span
#import shared/tables
#import shared/types

const_assert LEAF_SIZE == 8u;

struct OwnLeaf {
    first: u32,
    // A bit for each primitive.
    occupied: u32,
    low: Quad,
    high: Quad,
    low_filters: QuadFilters,
    high_filters: QuadFilters,
}

// What testing one target leaf found. Bit 8j + i stands for its primitive j with our primitive i.
struct LeafPair {
    first: u32,
    image: u32,
    possible: U64,
    borderline: U64,
}

var<private> leaf_pairs: array<LeafPair, BATCH>;

fn query_id(place: u32) -> u32 {
    return ids[params.queries.ids + place];
}

fn target_id(place: u32) -> u32 {
    return ids[params.targets.ids + place];
}

fn load_quad(places: vec4<u32>) -> Quad {
    let at = params.queries.primitives + places;
    return quad(query_primitives[at.x], query_primitives[at.y], query_primitives[at.z], query_primitives[at.w]);
}

fn load_leaf(leaf: u32) -> OwnLeaf {
    let span = leaf_span(params.queries, leaf);
    let low = min(span.x + vec4(0u, 1u, 2u, 3u), vec4(span.y - 1u));
    let high = min(span.x + vec4(4u, 5u, 6u, 7u), vec4(span.y - 1u));
    let occupied = (1u << (span.y - span.x)) - 1u;
    return OwnLeaf(span.x, occupied, load_quad(low), load_quad(high), load_filters(low), load_filters(high));
}

fn lane_bits(low: vec4<bool>, high: vec4<bool>) -> u32 {
    let bits = select(vec4(0u), vec4(1u, 2u, 4u, 8u), low) | select(vec4(0u), vec4(16u, 32u, 64u, 128u), high);
    return bits.x | bits.y | bits.z | bits.w;
}

fn count_bits(bits: U64) -> u32 {
    return countOneBits(bits.x) + countOneBits(bits.y);
}

fn test_leaf(own: OwnLeaf, leaf: u32, image: Image) -> LeafPair {
    let span = leaf_span(params.targets, leaf);
    let same_leaf = within_one_set() && span.x == own.first;
    var leaf_pair = LeafPair(span.x, image.number, U64(0u), U64(0u));
    for (var j = 0u; j < span.y - span.x; j++) {
        var primitive = target_primitives[params.targets.primitives + span.x + j];
        if PERIODIC {
            primitive = image_of(primitive, image);
        }
        let low = test_quad(own.low, primitive, image);
        let high = test_quad(own.high, primitive, image);
        var wanted = select(own.occupied, ((1u + u32(image.meets_self)) << j) - 1u, same_leaf);
        if DRAWN && !takes_target(span.x + j) {
            wanted = 0u;
        }
        if FILTERED {
            let label = label_of(params.target_feature, target_id(span.x + j));
            wanted &= lane_bits(allows(own.low_filters, label), allows(own.high_filters, label));
        }
        let possible = lane_bits(low.possible, high.possible) & wanted;
        let place = select(U64(0u), U64(1u << (8u * (j % 4u))), U64(j / 4u) == U64(0u, 1u));
        leaf_pair.possible |= possible * place;
        leaf_pair.borderline |= (possible & ~lane_bits(low.certain, high.certain)) * place;
        if OUTPUT == PAIRS {
            pair_tests += countOneBits(lane_bits(low.near, high.near) & wanted);
        }
    }
    return leaf_pair;
}

// Tests the first `count` leaves of `met`, keeps those with contacts, and returns how many pairs.
fn test_leaves(own: OwnLeaf, count: u32) -> u32 {
    var kept = 0u;
    var found = 0u;
    for (var i = 0u; i < count; i++) {
        let leaf_pair = test_leaf(own, met[i], noted_image(i));
        leaf_pairs[kept] = leaf_pair;
        kept += u32(any(leaf_pair.possible != U64(0u)));
        found += count_bits(leaf_pair.possible);
        borderline_pairs += count_bits(leaf_pair.borderline);
    }
    return found;
}

fn write_pairs(own: OwnLeaf, first: u32, count: u32) {
    let written = fitting(OUTPUT, first, count);
    var leaf_pair: LeafPair;
    var taken = 0u;
    for (var i = 0u; i < written; i++) {
        if all(leaf_pair.possible == U64(0u)) {
            leaf_pair = leaf_pairs[taken];
            taken++;
        }
        let in_low = leaf_pair.possible.x != 0u;
        let bit = firstTrailingBit(select(leaf_pair.possible.y, leaf_pair.possible.x, in_low));
        let mask = select(U64(0u, 1u << bit), U64(1u << bit, 0u), in_low);
        leaf_pair.possible ^= mask;

        let a = query_id(own.first + bit % 8u);
        let b = target_id(leaf_pair.first + bit / 8u + select(4u, 0u, in_low));
        let flags = select(0u, BORDERLINE_FLAG, any((leaf_pair.borderline & mask) != U64(0u)));
        output[first + i] = image_key(a, b, leaf_pair.image, flags);
        note_owner(first + i);
    }
}

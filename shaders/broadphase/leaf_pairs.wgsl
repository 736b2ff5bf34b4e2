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

// Not an array, which some drivers would put in scratch memory.
struct Quad {
    a: Held,
    b: Held,
    c: Held,
    d: Held,
    size: f32,
}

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
    possible: U64,
    borderline: U64,
}

// Beside `met`, whose leaves give way to their first primitives.
var<workgroup> possible_pairs: array<U64, BATCH * WORKGROUP>;
var<workgroup> borderline_masks: array<U64, select(1u, BATCH * WORKGROUP, HAS_BORDERLINE)>;
// A bit for each of the batch's leaves that has pairs.
var<private> occupied_places: u32;

fn query_id(place: u32) -> u32 {
    return ids[params.queries.ids + place];
}

fn target_id(place: u32) -> u32 {
    return ids[params.targets.ids + place];
}

fn load_quad(places: vec4<u32>) -> Quad {
    let at = params.queries.primitives + places;
    let a = query_primitives[at.x];
    let b = query_primitives[at.y];
    let c = query_primitives[at.z];
    let d = query_primitives[at.w];
    return Quad(held(a), held(b), held(c), held(d), size_of(a, b, c, d));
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

// A byte each for `near`, `possible` and `certain`, with this bit of it set.
fn verdict_bits(verdicts: Verdicts, bit: u32) -> u32 {
    return select(0u, bit, verdicts.near) | select(0u, bit << 8u, verdicts.possible) | select(0u, bit << 16u, verdicts.certain);
}

// One after another, since vectors of four would hold four times the intermediate values.
fn test_quad(own: Quad, primitive: Target, image: Image) -> u32 {
    return verdict_bits(test_pair(own.a, own.size, primitive, image), 1u)
        | verdict_bits(test_pair(own.b, own.size, primitive, image), 2u)
        | verdict_bits(test_pair(own.c, own.size, primitive, image), 4u)
        | verdict_bits(test_pair(own.d, own.size, primitive, image), 8u);
}

fn count_bits(bits: U64) -> u32 {
    return countOneBits(bits.x) + countOneBits(bits.y);
}

fn test_leaf(own: OwnLeaf, leaf: u32, image: Image) -> LeafPair {
    let span = leaf_span(params.targets, leaf);
    let same_leaf = within_one_set() && span.x == own.first;
    var leaf_pair = LeafPair(span.x, U64(0u), U64(0u));
    for (var j = 0u; j < span.y - span.x; j++) {
        var primitive = target_primitives[params.targets.primitives + span.x + j];
        if PERIODIC {
            primitive = image_of(primitive, image);
        }
        let verdicts = test_quad(own.low, primitive, image) | (test_quad(own.high, primitive, image) << 4u);
        var wanted = select(own.occupied, ((1u + u32(image.meets_self)) << j) - 1u, same_leaf);
        if DRAWN && !takes_target(span.x + j) {
            wanted = 0u;
        }
        if FILTERED {
            let label = label_of(params.target_feature, target_id(span.x + j));
            wanted &= lane_bits(allows(own.low_filters, label), allows(own.high_filters, label));
        }
        let possible = (verdicts >> 8u) & wanted;
        let place = select(U64(0u), U64(1u << (8u * (j % 4u))), U64(j / 4u) == U64(0u, 1u));
        leaf_pair.possible |= possible * place;
        leaf_pair.borderline |= (possible & ~(verdicts >> 16u)) * place;
        if OUTPUT == PAIRS {
            pair_tests += countOneBits(verdicts & wanted);
        }
    }
    return leaf_pair;
}

// Tests the first `count` leaves of `met`, and returns how many pairs they have.
fn test_leaves(own: OwnLeaf, count: u32) -> u32 {
    // The occupied places, and above them the pairs, in one register.
    var tally = 0u;
    for (var i = 0u; i < count; i++) {
        let slot = batch_slot(i);
        let leaf_pair = test_leaf(own, met[slot], noted_image(slot));
        met[slot] = leaf_pair.first;
        possible_pairs[slot] = leaf_pair.possible;
        if HAS_BORDERLINE {
            borderline_masks[slot] = leaf_pair.borderline;
            borderline_pairs += count_bits(leaf_pair.borderline);
        }
        tally += (count_bits(leaf_pair.possible) << BATCH) | (u32(any(leaf_pair.possible != U64(0u))) << i);
    }
    occupied_places = extractBits(tally, 0u, BATCH);
    return tally >> BATCH;
}

fn write_pairs(own: OwnLeaf, first: u32, count: u32) {
    let written = fitting(OUTPUT, first, count);
    var leaf_pair: LeafPair;
    var slot = 0u;
    for (var i = 0u; i < written; i++) {
        if all(leaf_pair.possible == U64(0u)) {
            slot = batch_slot(firstTrailingBit(occupied_places));
            occupied_places &= occupied_places - 1u;
            leaf_pair = LeafPair(met[slot], possible_pairs[slot], U64(0u));
            if HAS_BORDERLINE {
                leaf_pair.borderline = borderline_masks[slot];
            }
        }
        let in_low = leaf_pair.possible.x != 0u;
        let bit = firstTrailingBit(select(leaf_pair.possible.y, leaf_pair.possible.x, in_low));
        let mask = select(U64(0u, 1u << bit), U64(1u << bit, 0u), in_low);
        leaf_pair.possible ^= mask;

        let a = query_id(own.first + bit % 8u);
        let b = target_id(leaf_pair.first + bit / 8u + select(4u, 0u, in_low));
        let flags = select(0u, BORDERLINE_FLAG, any((leaf_pair.borderline & mask) != U64(0u)));
        output[first + i] = image_key(a, b, slot, flags);
        note_owner(first + i);
    }
}

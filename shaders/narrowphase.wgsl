// The part of `walk.wgsl` that tests leaves against each other and writes out the contacts, or
// for edges and faces the candidates.
// An invocation keeps its own leaf in registers, so each element that it fetches serves eight tests.

const_assert LEAF_SIZE == 8u;

struct OwnLeaf {
    first: u32,
    // A bit for each element.
    occupied: u32,
    low: Quad,
    high: Quad,
    low_filters: QuadFilters,
    high_filters: QuadFilters,
}

// What testing one target leaf found. Bit 8j + i stands for its element j with our element i.
struct Meeting {
    first: u32,
    possible: Wide,
    borderline: Wide,
}

var<private> meetings: array<Meeting, BATCH>;

fn query_id(place: u32) -> u32 {
    return ids[params.queries.ids + place];
}

fn target_id(place: u32) -> u32 {
    return ids[params.targets.ids + place];
}

fn load_quad(places: vec4<u32>) -> Quad {
    let at = params.queries.elements + places;
    return quad(query_elements[at.x], query_elements[at.y], query_elements[at.z], query_elements[at.w]);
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

fn count_bits(bits: Wide) -> u32 {
    return countOneBits(bits.x) + countOneBits(bits.y);
}

fn test_leaf(own: OwnLeaf, leaf: u32) -> Meeting {
    let span = leaf_span(params.targets, leaf);
    let same_leaf = within_one_set() && span.x == own.first;
    var meeting = Meeting(span.x, Wide(0u), Wide(0u));
    for (var j = 0u; j < span.y - span.x; j++) {
        let element = target_elements[params.targets.elements + span.x + j];
        let low = test_quad(own.low, element);
        let high = test_quad(own.high, element);
        var wanted = select(own.occupied, (1u << j) - 1u, same_leaf);
        if FILTERED {
            let label = label_of(body_of(params.target_feature, target_id(span.x + j)));
            wanted &= lane_bits(allows(own.low_filters, label), allows(own.high_filters, label));
        }
        let possible = lane_bits(low.possible, high.possible) & wanted;
        let place = select(Wide(0u), Wide(1u << (8u * (j % 4u))), Wide(j / 4u) == Wide(0u, 1u));
        meeting.possible |= possible * place;
        meeting.borderline |= (possible & ~lane_bits(low.certain, high.certain)) * place;
        if OUTPUT == PAIRS {
            pair_tests += countOneBits(lane_bits(low.near, high.near) & wanted);
        }
    }
    return meeting;
}

// Tests the first `count` leaves of `met`, keeps those with contacts, and returns how many pairs.
fn test_leaves(own: OwnLeaf, count: u32) -> u32 {
    var kept = 0u;
    var found = 0u;
    for (var i = 0u; i < count; i++) {
        let meeting = test_leaf(own, met[i]);
        meetings[kept] = meeting;
        kept += u32(any(meeting.possible != Wide(0u)));
        found += count_bits(meeting.possible);
        borderline_pairs += count_bits(meeting.borderline);
    }
    return found;
}

fn write_pairs(own: OwnLeaf, first: u32, count: u32) {
    let written = fitting(OUTPUT, first, count);
    let lower_first = params.query_feature == params.target_feature;
    var meeting: Meeting;
    var taken = 0u;
    for (var i = 0u; i < written; i++) {
        if all(meeting.possible == Wide(0u)) {
            meeting = meetings[taken];
            taken++;
        }
        let in_low = meeting.possible.x != 0u;
        let bit = firstTrailingBit(select(meeting.possible.y, meeting.possible.x, in_low));
        let mask = select(Wide(0u, 1u << bit), Wide(1u << bit, 0u), in_low);
        meeting.possible ^= mask;

        let a = query_id(own.first + bit % 8u);
        let b = target_id(meeting.first + bit / 8u + select(4u, 0u, in_low));
        let swap = lower_first && b < a;
        let flags = select(0u, BORDERLINE_FLAG, any((meeting.borderline & mask) != Wide(0u)));
        output[first + i] = contact_key(params.kind, select(a, b, swap), select(b, a, swap), flags);
    }
}

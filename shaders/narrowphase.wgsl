// The part of `walk.wgsl` that tests leaves against each other and writes out the contacts.
// An invocation keeps its own leaf in registers, so each element that it fetches serves eight tests.

const_assert LEAF_SIZE == 8u;

struct OwnLeaf {
    first: u32,
    // A bit for each element.
    occupied: u32,
    low: Quad,
    high: Quad,
}

// What testing one target leaf found. Bit 8j + i stands for its element j with our element i.
struct Meeting {
    first: u32,
    possible: Wide,
    borderline: Wide,
}

var<private> meetings: array<Meeting, BATCH>;
var<private> pair_tests: u32;
var<private> borderline_pairs: u32;

// The places of a leaf's first element and of the one after its last.
fn leaf_span(tree: u32, leaf: u32) -> vec2<u32> {
    let node = forest[tree].node_base + leaf_node(leaf);
    return forest[tree].element_base + vec2(nodes[node].link, nodes[node + 2u].link);
}

fn load_quad(first: u32, last: u32) -> Quad {
    let places = min(first + vec4(0u, 1u, 2u, 3u), vec4(last));
    return quad(sorted_elements[places.x], sorted_elements[places.y], sorted_elements[places.z], sorted_elements[places.w]);
}

fn load_leaf(leaf: u32) -> OwnLeaf {
    let span = leaf_span(0u, leaf);
    let occupied = (1u << (span.y - span.x)) - 1u;
    return OwnLeaf(span.x, occupied, load_quad(span.x, span.y - 1u), load_quad(span.x + 4u, span.y - 1u));
}

fn lane_bits(low: vec4<bool>, high: vec4<bool>) -> u32 {
    let bits = select(vec4(0u), vec4(1u, 2u, 4u, 8u), low) | select(vec4(0u), vec4(16u, 32u, 64u, 128u), high);
    return bits.x | bits.y | bits.z | bits.w;
}

fn count_bits(bits: Wide) -> u32 {
    return countOneBits(bits.x) + countOneBits(bits.y);
}

fn test_leaf(own: OwnLeaf, leaf: u32) -> Meeting {
    let span = leaf_span(params.target_tree, leaf);
    let same_leaf = span.x == own.first;
    let margin = params.margin;
    var meeting = Meeting(span.x, Wide(0u), Wide(0u));
    for (var j = 0u; j < span.y - span.x; j++) {
        let element = sorted_elements[span.x + j];
        let low = test_quad(own.low, element, margin);
        let high = test_quad(own.high, element, margin);
        let wanted = select(own.occupied, (1u << j) - 1u, same_leaf);
        let possible = lane_bits(low.possible, high.possible) & wanted;
        let place = select(Wide(0u), Wide(1u << (8u * (j % 4u))), Wide(j / 4u) == Wide(0u, 1u));
        meeting.possible |= possible * place;
        meeting.borderline |= (possible & ~lane_bits(low.certain, high.certain)) * place;
        pair_tests += countOneBits(lane_bits(low.near, high.near) & wanted);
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
    // The count in the status tells the host that the buffer was too small.
    let fits = first <= params.pair_capacity && count <= params.pair_capacity - first;
    let within_one_set = params.target_tree == 0u;
    var meeting: Meeting;
    var taken = 0u;
    for (var i = 0u; i < select(0u, count, fits); i++) {
        if all(meeting.possible == Wide(0u)) {
            meeting = meetings[taken];
            taken++;
        }
        let in_low = meeting.possible.x != 0u;
        let bit = firstTrailingBit(select(meeting.possible.y, meeting.possible.x, in_low));
        let mask = select(Wide(0u, 1u << bit), Wide(1u << bit, 0u), in_low);
        meeting.possible ^= mask;

        let a = ids[own.first + bit % 8u];
        let b = ids[meeting.first + bit / 8u + select(4u, 0u, in_low)];
        let swap = within_one_set && b < a;
        let flags = select(0u, BORDERLINE_FLAG, any((meeting.borderline & mask) != Wide(0u)));
        pairs[first + i] = contact_key(select(a, b, swap), select(b, a, swap), flags);
    }
}

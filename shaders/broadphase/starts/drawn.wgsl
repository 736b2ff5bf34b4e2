// A traversal from the leaves of a sampled frame's drawn blocks. Its queries are the places in their list.
// `src/gpu/sampling/blocks.rs` describes the buffers.

#import shared/leaf_span
#import shared/types

const DRAWN = true;

@group(0) @binding(9) var<storage, read_write> work: array<atomic<u32>>;

var<private> own_query: u32;
var<private> draw: u32;
var<private> max_candidates: u32;
var<private> stride_mask: u32;
var<private> stride_offset: u32;

fn three_work_words(at: u32) -> vec3<u32> {
    return vec3(atomicLoad(&work[at]), atomicLoad(&work[at + 1u]), atomicLoad(&work[at + 2u]));
}

fn item_word(place: u32) -> u32 {
    return 4u * params.draw_count + 2u * params.query_end + 3u * place;
}

fn load_item(place: u32) -> WorkItem {
    let words = three_work_words(item_word(place));
    return WorkItem(words.x, words.y, words.z);
}

fn store_item(place: u32, item: WorkItem) {
    atomicStore(&work[item_word(place)], item.query);
    atomicStore(&work[item_word(place) + 1u], item.begin);
    atomicStore(&work[item_word(place) + 2u], item.end);
}

// Returns its leaf. It must come before the functions below.
fn start_query(query: u32) -> u32 {
    own_query = query;
    let listed = 4u * params.draw_count + 2u * query;
    draw = atomicLoad(&work[listed + 1u]);
    let words = three_work_words(params.draw_count + 3u * draw);
    max_candidates = words.x;
    stride_mask = words.y;
    stride_offset = words.z;
    return atomicLoad(&work[listed]);
}

fn query_of(leaf: u32) -> u32 {
    return own_query;
}

fn takes_query(leaf: u32) -> bool {
    return true;
}

fn distance_to_target(place: u32) -> u32 {
    return (stride_offset - place) & stride_mask;
}

// Whether the draw takes any target in this run of leaves.
fn takes_leaves(first: u32, end: u32) -> bool {
    if stride_mask == 0u {
        return true;
    }
    let place = leaf_span(params.targets, first).x;
    return distance_to_target(place) < leaf_span(params.targets, end - 1u).y - place;
}

fn takes_target(place: u32) -> bool {
    return distance_to_target(place) == 0u;
}

// Counts more candidates. Once the draw has too many, its traversals stop, and write no more.
fn is_within_limit(candidates: u32) -> bool {
    return atomicLoad(&work[draw]) <= max_candidates && atomicAdd(&work[draw], candidates) <= max_candidates;
}

fn note_owner(place: u32) {
    output[params.capacities[QUEUE] + place] = U64(draw, 0u);
}

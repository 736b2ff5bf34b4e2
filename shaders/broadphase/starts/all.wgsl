// A traversal from every query leaf, with the same functions as `drawn.wgsl`.

#import shared/types

const DRAWN = false;

@group(0) @binding(9) var<storage, read_write> work: array<WorkItem>;

fn load_item(place: u32) -> WorkItem {
    return work[place];
}

fn store_item(place: u32, item: WorkItem) {
    work[place] = item;
}

fn start_query(query: u32) -> u32 {
    return query;
}

fn query_of(leaf: u32) -> u32 {
    return leaf;
}

// A resident sampler says after the work items which leaves it has drawn.
fn takes_query(leaf: u32) -> bool {
    return params.first_draw == 0u || work[params.first_draw + params.queries.nodes / 2u + leaf].query == 1u;
}

fn takes_leaves(first: u32, end: u32) -> bool {
    return true;
}

fn takes_target(place: u32) -> bool {
    return true;
}

fn is_within_limit(candidates: u32) -> bool {
    return true;
}

fn note_owner(place: u32) {}

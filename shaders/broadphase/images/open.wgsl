// Open space has one image. These are the functions of `periodic.wgsl`, so that `traversal.wgsl` serves both.

#import shared/contact_key
#import shared/types
#import shared/worlds

fn first_work_item(query: u32, aabb: Aabb, leaves: vec2<u32>) -> WorkItem {
    return WorkItem(query, max(params.target_begin, leaves.x), min(params.target_end, leaves.y));
}

fn start_images(traversal: ptr<function, Traversal>, item: WorkItem) {
    traversal.node = first_node(params.targets, item.begin, item.end);
    traversal.next = item.begin;
    traversal.end = item.end;
}

fn has_one_image() -> bool {
    return true;
}

fn present_aabb() -> Aabb {
    return query_aabb_of(parked[own_lane].leaf);
}

fn next_image(traversal: ptr<function, Traversal>, aabb: ptr<function, Aabb>) {}

fn remainder_of(traversal: Traversal) -> vec2<u32> {
    return vec2(traversal.next, traversal.end);
}

fn note_image(slot: u32) {}

fn noted_image(slot: u32) -> Image {
    return Image();
}

fn image_key(a: u32, b: u32, slot: u32, flags: u32) -> U64 {
    let swap = params.query_feature == params.target_feature && b < a;
    return contact_key(params.kind, select(a, b, swap), select(b, a, swap), flags);
}

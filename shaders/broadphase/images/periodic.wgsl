// The periodic images that a query leaf of `traversal.wgsl` visits.
//
// Its run of target leaves is laid end to end, once for each image. Work items and pages are ranges of that
// longer run, so they are split and budgeted as in open space.

#import bvh/nodes
#import geometry/periodic
#import shared/contact_key
#import shared/leaf_span
#import shared/types

// Exceeds any translation by vectors so short that a driver may flush their parts.
const FLUSHED_IMAGES = 1e-28;

// Of the query leaf: its stencil's vectors and range, the block of images that it visits, and its own AABB.
var<private> cell_vectors: mat3x3<f32>;
var<private> stencil_range: vec3<i32>;
var<private> numbers_images: bool;
var<private> wrapped_axes: vec3<bool>;
var<private> lowest_image: vec3<i32>;
var<private> highest_image: vec3<i32>;
var<private> own_aabb: Aabb;
// Its target leaves, the present image, where that starts in the longer run, and where the work item ends.
var<private> run: vec2<u32>;
var<private> present_image: vec3<i32>;
var<private> image_start: u32;
var<private> item_end: u32;
// For each leaf of `met`, in ten bits to a vector.
var<workgroup> met_images: array<u32, BATCH * WORKGROUP>;

fn block_sides() -> vec3<u32> {
    return vec3<u32>(highest_image - lowest_image + 1);
}

// All of a query leaf's work on this page. It must come before the other functions.
fn first_work_item(query: u32, aabb: Aabb, leaves: vec2<u32>) -> WorkItem {
    let stencil = stencil_of(ids[params.queries.ids + leaf_span(params.queries, query).x]);
    cell_vectors = vectors_of(stencil);
    stencil_range = three_integers(stencil + STENCIL_RANGE);
    numbers_images = params.kind != VERTEX_VERTEX || tables[stencil + STENCIL_NUMBERS_IMAGES] == 1u;
    wrapped_axes = absolute(cell_vectors) * vec3(f32(tables[stencil + STENCIL_MAY_WRAP])) > vec3(0.0);
    own_aabb = aabb;
    run = leaves;

    let origin = three_floats(stencil + CELL_ORIGIN);
    let inverse = matrix_at(stencil + CELL_INVERSE);
    let rounding = (abs(aabb.lo) + abs(aabb.hi) + abs(origin)) * WRAP_ERROR_BOUND;
    let centre = inverse * (0.5 * (aabb.lo + aabb.hi) - origin);
    let half = absolute(inverse) * (0.5 * (aabb.hi - aabb.lo) + rounding);
    let range = vec3<f32>(stencil_range);
    lowest_image = vec3<i32>(clamp(ceil(centre - half - three_floats(stencil + STENCIL_UPPER)), -range, vec3(0.0)));
    highest_image = vec3<i32>(clamp(floor(centre + half - three_floats(stencil + STENCIL_LOWER)), vec3(0.0), range));
    if bitcast<f32>(tables[stencil + CELL_INVERSE_SCALE]) > 1.0 {
        lowest_image = -stencil_range;
        highest_image = stencil_range;
    }
    let sides = block_sides();
    return WorkItem(query, params.target_begin, min(params.target_end, sides.x * sides.y * sides.z * (run.y - run.x)));
}

fn image_at(image: vec3<i32>) -> Image {
    let terms = absolute(cell_vectors) * vec3<f32>(abs(image));
    let size = max(abs(own_aabb.lo), abs(own_aabb.hi));
    let error = select(vec3(0.0), (size + terms) * WRAP_ERROR_BOUND, wrapped_axes | (terms > vec3(0.0))) + FLUSHED_IMAGES;
    let sides = stencil_sides(stencil_range);
    let place = vec3<u32>(image + stencil_range);
    let number = (place.x * sides.y + place.y) * sides.z + place.z;
    return Image(cell_vectors * vec3<f32>(image), error, number, 2u * number >= sides.x * sides.y * sides.z);
}

// The query leaf's, as the present image of the targets sees it.
fn present_aabb() -> Aabb {
    let image = image_at(present_image);
    return Aabb(own_aabb.lo - image.translation - image.error, own_aabb.hi - image.translation + image.error);
}

// A traversal may start at any leaf, since the escape links lead on from there.
fn enter_image(traversal: ptr<function, Traversal>, skipped: u32) {
    traversal.next = run.x + skipped;
    traversal.node = leaf_node(traversal.next);
    traversal.end = run.x + min(item_end - image_start, run.y - run.x);
}

fn start_images(traversal: ptr<function, Traversal>, item: WorkItem) {
    if item.begin < item.end {
        present_image = lowest_image;
        if item.begin > 0u {
            let passed = item.begin / (run.y - run.x);
            present_image += place_in_block(passed, block_sides());
            image_start = passed * (run.y - run.x);
        }
        item_end = item.end;
        enter_image(traversal, item.begin - image_start);
    }
}

fn has_one_image() -> bool {
    return all(lowest_image == highest_image);
}

// Moves on if the present image is done and the work item is not.
fn next_image(traversal: ptr<function, Traversal>, aabb: ptr<function, Aabb>) {
    if traversal.next >= traversal.end && item_end - image_start > run.y - run.x {
        let is_last = present_image == highest_image;
        let advances = vec3(is_last.y && is_last.z, is_last.z, true);
        present_image = select(present_image, select(present_image + 1, lowest_image, is_last), advances);
        image_start += run.y - run.x;
        enter_image(traversal, 0u);
        *aabb = present_aabb();
    }
}

// What is left of the work item, in the longer run.
fn remainder_of(traversal: Traversal) -> vec2<u32> {
    return vec2(image_start + traversal.next - run.x, item_end);
}

fn note_image(slot: u32) {
    let place = vec3<u32>(present_image + 512);
    met_images[slot] = (place.x << 20u) | (place.y << 10u) | place.z;
}

fn noted_image(slot: u32) -> Image {
    return image_at(vec3<i32>((vec3(met_images[slot]) >> vec3(20u, 10u, 0u)) & vec3(1023u)) - 512);
}

// As `src/job/periodic.rs` describes it.
fn image_key(a: u32, b: u32, slot: u32, flags: u32) -> U64 {
    let number = noted_image(slot).number;
    let sides = stencil_sides(stencil_range);
    let count = sides.x * sides.y * sides.z;
    if params.kind != VERTEX_VERTEX {
        return contact_key(params.kind, a, b * count + number, flags);
    }
    let numbered = (max(a, b) - min(a, b)) * count + select(number, count - 1u - number, b < a);
    return contact_key(VERTEX_VERTEX, min(a, b), select(max(a, b), numbered, numbers_images), flags);
}

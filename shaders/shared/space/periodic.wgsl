// Pairs in a periodic scene, whose keys `src/job/periodic.rs` describes. The importing kernel declares `vertices`.

#import geometry/features
#import geometry/periodic
#import shared/contact_key
#import shared/kinds
#import shared/pairs
#import shared/tables
#import shared/types

struct Placement {
    // Without the image.
    key: U64,
    // False for an image that a wall does not have.
    is_allowed: bool,
    stencil: u32,
    shift: vec3<i32>,
}

fn placement_of(key: U64) -> Placement {
    let kind = key_kind(key);
    let a = key_a(key);
    let stencil = stencil_of(a);
    let is_particles = is_kind(kind, VERTEX_VERTEX);
    if is_particles && tables[stencil + STENCIL_NUMBERS_IMAGES] == 0u {
        let fractional = matrix_at(stencil + CELL_INVERSE) * (vertices[a].xyz - vertices[key_b(key)].xyz);
        return Placement(key, true, stencil, vec3<i32>(round(fractional)));
    }
    let range = three_integers(stencil + STENCIL_RANGE);
    let sides = stencil_sides(range);
    let count = sides.x * sides.y * sides.z;
    let image = place_in_block(key_b(key) % count, sides) - range;
    let b = key_b(key) / count + select(0u, a, is_particles);
    let shift = image + wraps_of(stencil, vertices[a].xyz);
    var placement = Placement(contact_key(kind, a, b, key.x & (BORDERLINE_FLAG | DUPLICATE_FLAG)), true, stencil, shift);
    if is_particles {
        placement.shift -= wraps_of(stencil, vertices[b].xyz);
    } else {
        let repeats = tables[params.at.repeats + body_of(features_in(kind).y, b)];
        placement.is_allowed = all((image == vec3(0)) | ((vec3(repeats) & vec3(1u, 2u, 4u)) != vec3(0u)));
    }
    return placement;
}

// From a point of `a` to one of the image of `b`.
fn placed_offset(placement: Placement, a: vec3<f32>, b: vec3<f32>) -> vec3<f32> {
    return image_offset(placement.stencil, a, b, placement.shift);
}

// With the particle at the origin. The offsets' rounding takes the place of that of the pair's local frame.
fn placed(placement: Placement, pair: Pair) -> Pair {
    let kind = key_kind(placement.key);
    let b0 = placed_offset(placement, pair.a0, pair.b0);
    var moved = Pair(vec3(0.0), vec3(0.0), b0, b0, b0, pair.radii);
    if !is_kind(kind, VERTEX_VERTEX) {
        moved.b1 = placed_offset(placement, pair.a0, pair.b1);
        moved.b2 = placed_offset(placement, pair.a0, pair.b2);
    }
    return moved;
}

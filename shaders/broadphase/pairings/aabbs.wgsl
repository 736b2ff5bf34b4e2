// AABB overlap tests, with the same functions as `spheres.wgsl`. Bounds are compared as integers, so exactly.

#import broadphase/queries/{shape}
#import broadphase/starts/{starts}
#import geometry/aabb
#import shared/types

alias Target = PackedAabb;

const HAS_BORDERLINE = DRAWN;

struct Held {
    lo: vec3<i32>,
    hi: vec3<i32>,
}

fn reach_of(query: Query) -> Aabb {
    if params.primitive_margin > 0.0 {
        return grow(query_aabb(query), params.primitive_margin + plan.skin);
    }
    return query_aabb(query);
}

fn held(query: Query) -> Held {
    let aabb = reach_of(query);
    return Held(ordered(aabb.lo), ordered(aabb.hi));
}

// The `rounding_size` of the four together, as `src/geometry/aabb.rs` has it.
fn size_of(a: Query, b: Query, c: Query, d: Query) -> f32 {
    let whole = join(join(reach_of(a), reach_of(b)), join(reach_of(c), reach_of(d)));
    let largest = max(-whole.lo, whole.hi);
    return 0.5 * max(max(largest.x, largest.y), largest.z) + whole.hi.x - whole.lo.x;
}

fn image_of(primitive: Target, image: Image) -> Target {
    let aabb = unpack_aabb(primitive);
    return pack_aabb(Aabb(aabb.lo + image.translation - image.error, aabb.hi + image.translation + image.error));
}

fn meets(a: Held, b: Aabb) -> bool {
    return all((a.lo <= ordered(b.hi)) & (ordered(b.lo) <= a.hi));
}

fn test_pair(a: Held, size: f32, primitive: Target, image: Image) -> Verdicts {
    let b = unpack_aabb(primitive);
    let hit = meets(a, b);
    if DRAWN {
        // Certain only if they would meet without any padding.
        let error = (size + b.hi.x - b.lo.x) * RELATIVE_ERROR_BOUND + 2.0 * FLUSH_ERROR_BOUND + 3.0 * image.error;
        return Verdicts(hit, hit, meets(a, Aabb(b.lo + error, b.hi - error)));
    }
    return Verdicts(hit, hit, hit);
}

// AABB overlap tests, with the same functions as `spheres.wgsl`. Bounds are compared as integers, so exactly.

#import broadphase/queries/{shape}
#import broadphase/starts/{starts}
#import geometry/aabb
#import shared/types

alias Target = PackedAabb;

struct QuadCorner {
    x: vec4<i32>,
    y: vec4<i32>,
    z: vec4<i32>,
}

struct Quad {
    lo: QuadCorner,
    hi: QuadCorner,
    // The `rounding_size` of the four together, as `src/geometry/aabb.rs` has it.
    size: f32,
}

fn quad_corner(a: vec3<i32>, b: vec3<i32>, c: vec3<i32>, d: vec3<i32>) -> QuadCorner {
    return QuadCorner(vec4(a.x, b.x, c.x, d.x), vec4(a.y, b.y, c.y, d.y), vec4(a.z, b.z, c.z, d.z));
}

fn reach_of(query: Query) -> Aabb {
    if params.primitive_margin > 0.0 {
        return grow(query_aabb(query), params.primitive_margin + plan.skin);
    }
    return query_aabb(query);
}

fn quad(first: Query, second: Query, third: Query, fourth: Query) -> Quad {
    let a = reach_of(first);
    let b = reach_of(second);
    let c = reach_of(third);
    let d = reach_of(fourth);
    let whole = join(join(a, b), join(c, d));
    let largest = max(-whole.lo, whole.hi);
    return Quad(
        quad_corner(ordered(a.lo), ordered(b.lo), ordered(c.lo), ordered(d.lo)),
        quad_corner(ordered(a.hi), ordered(b.hi), ordered(c.hi), ordered(d.hi)),
        0.5 * max(max(largest.x, largest.y), largest.z) + whole.hi.x - whole.lo.x,
    );
}

fn image_of(primitive: Target, image: Image) -> Target {
    let aabb = unpack_aabb(primitive);
    return pack_aabb(Aabb(aabb.lo + image.translation - image.error, aabb.hi + image.translation + image.error));
}

fn meets(a: Quad, b: Aabb) -> vec4<bool> {
    let lo = ordered(b.lo);
    let hi = ordered(b.hi);
    return (a.lo.x <= vec4(hi.x)) & (vec4(lo.x) <= a.hi.x)
        & (a.lo.y <= vec4(hi.y)) & (vec4(lo.y) <= a.hi.y)
        & (a.lo.z <= vec4(hi.z)) & (vec4(lo.z) <= a.hi.z);
}

fn test_quad(a: Quad, primitive: Target, image: Image) -> Verdicts {
    let b = unpack_aabb(primitive);
    let hit = meets(a, b);
    if DRAWN {
        // Certain only if they would meet without any padding.
        let error = (a.size + b.hi.x - b.lo.x) * RELATIVE_ERROR_BOUND + 2.0 * FLUSH_ERROR_BOUND + 3.0 * image.error;
        return Verdicts(hit, hit, meets(a, Aabb(b.lo + error, b.hi - error)));
    }
    return Verdicts(hit, hit, hit);
}

// Floats as integers, and AABBs rounded outwards.

#import shared/types

// Integers that compare as the floats do, even where a driver flushes subnormals.
fn ordered(value: vec3<f32>) -> vec3<i32> {
    let bits = bitcast<vec3<i32>>(value);
    let size = bits & vec3(0x7fffffff);
    return select(size, -size, bits < vec3(0));
}

fn from_ordered(value: vec3<i32>) -> vec3<f32> {
    return bitcast<vec3<f32>>(bitcast<vec3<u32>>(abs(value)) | (bitcast<vec3<u32>>(value) & vec3(0x80000000u)));
}

// Grows an AABB by `margin`, and by one float more to undo a rounding. The step is taken in integers, where
// no compiler can fold it away.
fn grow(aabb: Aabb, margin: f32) -> Aabb {
    return Aabb(from_ordered(ordered(aabb.lo - margin) - 1), from_ordered(ordered(aabb.hi + margin) + 1));
}

fn join(a: Aabb, b: Aabb) -> Aabb {
    return Aabb(min(a.lo, b.lo), max(a.hi, b.hi));
}

// An AABB that holds the sphere, up to one rounding.
fn sphere_aabb(sphere: Sphere) -> Aabb {
    let radius = sphere.w * AABB_GROWTH;
    return Aabb(sphere.xyz - radius, sphere.xyz + radius);
}

fn unpack_aabb(packed: PackedAabb) -> Aabb {
    return Aabb(bitcast<vec3<f32>>(vec3(packed.xy0, packed.z0x1.x)), bitcast<vec3<f32>>(vec3(packed.z0x1.y, packed.yz1)));
}

fn pack_aabb(aabb: Aabb) -> PackedAabb {
    let lo = bitcast<vec3<u32>>(aabb.lo);
    let hi = bitcast<vec3<u32>>(aabb.hi);
    return PackedAabb(lo.xy, vec2(lo.z, hi.x), hi.yz);
}

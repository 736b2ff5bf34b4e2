// Checks of the values in a caller's buffers. The importing kernel declares `status`.

#import geometry/aabb
#import shared/types

// By their bits, since a driver may take it that no float is NaN.
fn is_within(bits: vec3<u32>, valid: Aabb) -> bool {
    let size = bitcast<vec3<i32>>(bits & vec3(0x7fffffffu));
    let value = select(size, -size, bits >= vec3(0x80000000u));
    return all((ordered(valid.lo) <= value) & (value <= ordered(valid.hi)));
}

// Stops the search. `element` is a vertex, or has BAD_QUERY.
fn report_bad(element: u32) {
    atomicMax(&status.bad_vertex, ~element);
    atomicOr(&status.flags, STOPPED);
}

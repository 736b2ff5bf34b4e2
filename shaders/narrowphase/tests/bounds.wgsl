// The narrowphase's test for a bounds-only query: whether the two AABBs come within the contact distance.

#import geometry/features
#import shared/contact_key
#import shared/kinds
#import shared/pairs
#import shared/types

fn bounds_or(feature: u32, id: u32, corners: mat3x3<f32>) -> Aabb {
    if feature == BOX {
        let last = params.obbs + OBB_ROWS * id + OBB_ROWS - 1u;
        return Aabb(vertices[last - 1u].xyz, vertices[last].xyz);
    }
    return Aabb(min(min(corners[0], corners[1]), corners[2]), max(max(corners[0], corners[1]), corners[2]));
}

fn classify_candidate(key: U64) -> Verdict {
    let a = bounds_or(features_in(params.kind).x, key_a(key), mat3x3(held_start.a0, held_start.a1, held_start.a1));
    let b = bounds_or(features_in(params.kind).y, key_b(key), mat3x3(held_start.b0, held_start.b1, held_start.b2));
    let gaps = max(b.lo - a.hi, a.lo - b.hi);
    let reach = held_start.radii + params.margin;
    let error_bound = reach * RELATIVE_ERROR_BOUND + ABSOLUTE_ERROR_BOUND;
    return Verdict(all(gaps <= vec3(reach + error_bound)), all(gaps < vec3(reach - error_bound)));
}

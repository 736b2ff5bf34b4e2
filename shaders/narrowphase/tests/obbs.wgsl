// The narrowphase's test for candidates whose second feature is an OBB.

#import geometry/convex
#import geometry/features
#import narrowphase/obb_pair
#import shared/types

fn classify_candidate(key: U64) -> Verdict {
    let pair = obb_pair(held_placement, held_start.radii + params.margin);
    let reach = (held_start.radii + params.margin) * pair.scale;
    let found = separation_of(pair, reach + OBB_ERROR_BOUND);
    // No axis parts shapes that overlap by more than rounding. Otherwise two points bound the distance.
    let is_certain = (OBB_ERROR_BOUND < found.depth) | (found.distance + 2.0 * found.depth + OBB_ERROR_BOUND < reach);
    return Verdict(apart_along(pair, found.normal) <= reach + OBB_ERROR_BOUND, is_certain);
}

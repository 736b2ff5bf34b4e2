// The test of `features.wgsl` for candidates whose second feature is a box.

fn judge_held(key: Wide) -> Verdict {
    let pair = place_pair(convex_of(features_in(params.kind).x, key_a(key)), convex_of(BOX, key_b(key)), held_start.radii + params.margin);
    let reach = (held_start.radii + params.margin) * pair.scale;
    let found = separation_of(pair, reach + SOLID_ALLOWANCE);
    // No axis parts shapes that overlap by more than rounding. Otherwise two points bound the distance.
    let is_certain = (SOLID_ALLOWANCE < found.depth) | (found.distance + 2.0 * found.depth + SOLID_ALLOWANCE < reach);
    return Verdict(apart_along(pair, found.normal) <= reach + SOLID_ALLOWANCE, is_certain);
}

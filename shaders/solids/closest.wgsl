// Where a contact's features are closest. The importing kernel declares `vertices`.

#import geometry/features
#import geometry/real
#import shared/contact_key
#import shared/pairs
#import shared/types

struct ClosestPoints {
    on_a: vec3<f32>,
    // From there to `b`.
    offset: vec3<f32>,
    distance: f32,
    // The least weight of a vertex that is not alone in its feature.
    min_weight: f32,
}

// Of an edge-edge or a vertex-face pair.
fn closest_points_of(key: U64, corners: Corners) -> ClosestPoints {
    let pair = pair_of(corners);
    let frame = frame_of(pair, 0.0);
    let closest = closest_in(frame, key_kind(key));
    let along = closest.barycentric;
    let is_edges = key_kind(key) == EDGE_EDGE;
    let others = select(vec2(1.0 - along.x - along.y), 1.0 - along, is_edges);
    return ClosestPoints(
        pair.a0 + (pair.a1 - pair.a0) * select(0.0, along.x, is_edges),
        closest.offset * frame.unit,
        length(closest.offset) * frame.unit,
        min(min(along.x, along.y), min(others.x, others.y)),
    );
}

// Whether they are so near that rounding a point could change its side.
fn has_no_side(closest: ClosestPoints, ulp: f32) -> bool {
    return closest.distance <= ulp / 8388608.0 * extent(closest.on_a);
}

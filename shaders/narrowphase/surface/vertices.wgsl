// The surface contacts of a vertex: what f32 proves of the rule in `src/job/surface/vertices.rs`.
//
// Distances tell two neighbouring triangles apart only to second order in the offset from their edge. Which corners carry
// the closest point tells it to first order, so that is tried first.

#import geometry/closest
#import geometry/features
#import narrowphase/surface/incidence
#import narrowphase/surface/ternary
#import shared/contact_key
#import shared/kinds
#import shared/pairs
#import shared/space/{space}
#import shared/tables

// The closest point of a triangle or segment to the vertex.
struct Foot {
    corners: vec3<u32>,
    // For each corner, whether it is proven to have weight in the point, and whether to have none.
    has_weight: vec3<bool>,
    has_none: vec3<bool>,
    // The corners and the point in a local frame.
    points: mat3x3<f32>,
    offset: vec3<f32>,
    // In the scene's units.
    distance: f32,
    error: f32,
}

// Whether a corner is proven to draw the closest point off the side from `start` to `end`, and whether not to.
fn pull_of(corner: vec3<f32>, start: vec3<f32>, end: vec3<f32>, is_point: bool) -> vec2<bool> {
    let on_side = vertex_edge(start, end).offset;
    let pull = -dot(on_side, corner - on_side);
    // A short side's direction is rounded, which moves the point along it.
    let leverage = select(sqrt(squared(corner - on_side) / max(squared(end - start), TINY)), 0.0, is_point);
    let error = DISTANCE_ERROR_BOUND * (3.0 + leverage);
    return vec2(error < pull, pull < -error);
}

fn foot_on(kind: u32, placement: Placement, corners: Corners) -> Foot {
    let frame = frame_of(placed(placement, pair_of(corners)), 0.0);
    let is_face = is_kind(kind, VERTEX_FACE);
    let first = pull_of(frame.b0, frame.b1, frame.b2, !is_face);
    let second = pull_of(frame.b1, select(frame.b0, frame.b2, is_face), frame.b0, !is_face);
    let third = select(second, pull_of(frame.b2, frame.b0, frame.b1, false), is_face);
    let offset = closest_in(frame, select(VERTEX_EDGE, VERTEX_FACE, is_face)).offset;
    return Foot(
        corners.b,
        vec3(first.x, second.x, third.x),
        vec3(first.y, second.y, third.y),
        mat3x3(frame.b0, frame.b1, frame.b2),
        offset,
        length(offset) * frame.unit,
        2.0 * DISTANCE_ERROR_BOUND * frame.unit,
    );
}

// Whether `other` counts as nearer than `own`. One that holds the other's closest point is at least as near.
fn is_nearer(other: Foot, own: Foot, is_lower: bool) -> Ternary {
    let own_shared = are_among(own.corners, other.corners);
    let other_shared = are_among(other.corners, own.corners);
    if all(own_shared | own.has_none) && (is_lower || any(other.has_weight & !other_shared)) {
        return Ternary(true);
    }
    if all(other_shared | other.has_none) && (!is_lower || any(own.has_weight & !own_shared)) {
        return Ternary(false);
    }
    let nearer = is_below(other.distance, own.distance, own.error + other.error);
    return Ternary(nearer.x, nearer.x || (nearer.z && is_lower), nearer.z);
}

fn is_outdone(kind: u32, placement: Placement, corners: Corners) -> Ternary {
    let feature = features_in(kind).y;
    let id = key_b(placement.key);
    let own = foot_on(kind, placement, corners);
    let around = own.points - mat3x3(own.offset, own.offset, own.offset);
    let radius = params.crease_slope * length(own.offset);
    // The duality gap bounds the squared distance to the true closest point.
    let slopes = -own.offset * around;
    let error = sqrt(max(max(slopes.x, slopes.y), max(slopes.z, 0.0)) + 3.0 * DISTANCE_ERROR_BOUND);

    var outdone = Ternary(false);
    // The corners, and then a triangle's sides.
    for (var part = 0u; part < select(2u, 6u, feature == FACE) && !outdone.x; part++) {
        let first = part % 3u;
        let second = (part + part / 3u) % 3u;
        let start = select(select(around[0], around[1], first == 1u), around[2], first == 2u);
        let end = select(select(around[0], around[1], second == 1u), around[2], second == 2u);
        let ends = vec2(own.corners[first], own.corners[second]);
        let holds_point = all(are_among(own.corners, ends.xyy) | own.has_none);
        let distance = length(vertex_edge(start, end).offset);
        let is_near = Ternary(distance + error < radius, distance < radius + 8.0 * DISTANCE_ERROR_BOUND, distance - error <= radius) | Ternary(holds_point);
        if !is_near.z {
            continue;
        }
        let list = incident_to_either(feature, ends);
        outdone |= UNKNOWN & Ternary(capped_end(list) < list.y);
        for (var at = list.x; at < capped_end(list) && !outdone.x; at++) {
            let other = tables[at];
            let theirs = vertices_of(feature, other);
            if other != id && has_both(theirs, ends) && (feature == FACE || is_segment(other)) && layers_meet(corners.a, theirs) {
                var nearer = Ternary(true);
                if !(holds_point && other < id) {
                    nearer = is_nearer(foot_on(kind, placement, Corners(corners.a, theirs)), own, other < id);
                }
                outdone |= is_near & nearer;
            }
        }
    }
    return outdone;
}

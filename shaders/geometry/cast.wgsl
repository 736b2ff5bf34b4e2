// Ray casts, shape casts and closest points against one feature, as `src/geometry/cast/` explains them.
// Rounding grows with the distance, and may exceed the feature, so each test also says what it has proven.

#import geometry/closest
#import geometry/convex
#import geometry/features
#import geometry/real

struct CastHit {
    // False only for a proven miss.
    may_meet: bool,
    // Whether `distance`, `point` and `normal` are accurate beside the feature's size.
    is_accurate: bool,
    // A proven upper bound on the distance, or UNREACHED.
    furthest: f32,
    distance: f32,
    point: vec3<f32>,
    normal: vec3<f32>,
    barycentric: vec2<f32>,
}

const UNREACHED = 3e38;
const CAST_STEPS = 16u;
// In a frame's units. It exceeds the rounding of a gap after a step.
const CLOSE_ENOUGH = 16.0 / 8388608.0;
// In a frame's units. Among smaller features, stopping short by CLOSE_ENOUGH too often finds a neighbour first.
const SMALLEST_FEATURE = 128.0 * CLOSE_ENOUGH;
// Covers the host's slack, its rounding and ours, along axes that may differ.
const PROOF_SLACK = 4.0 * RAY_SLACK;

// For a triangle that is edge-on, and lies between these distances: a guess at the earliest hit.
fn undecided(origin: vec3<f32>, direction: vec3<f32>, distances: vec2<f32>, reach: f32) -> CastHit {
    let distance = clamp(distances.x, 0.0, reach);
    return CastHit(distances.y >= 0.0 && distances.x <= reach, false, UNREACHED, distance, origin + direction * distance, -direction, vec2(0.0));
}

// Ray against triangle, by 2D edge functions in a frame along the ray.
fn intersect_triangle(origin: vec3<f32>, direction: vec3<f32>, face: Convex, reach: f32) -> CastHit {
    let first = face.centre - origin;
    let size = extent(max(abs(first), max(abs(first + face.spans[1]), abs(first + face.spans[2]))));
    let scale = inverse_octave(max(size, SMALLEST_FRAME));
    let slack = PROOF_SLACK * (size * scale);
    let corners = mat3x3(scaled(first, scale), scaled(first + face.spans[1], scale), scaled(first + face.spans[2], scale));
    let beside = normalize(select(vec3(0.0, -direction.z, direction.y), vec3(-direction.y, direction.x, 0.0), abs(direction.z) < abs(direction.x)));
    let x = beside * corners;
    let y = cross(direction, beside) * corners;
    // Clamped, so that no compiler multiplies the differences out.
    let side_x = min(x.zxy - x.yzx, vec3(FRAME_SPAN));
    let side_y = min(y.zxy - y.yzx, vec3(FRAME_SPAN));
    let areas = x.yzx * side_y - y.yzx * side_x;
    let slacks = (abs(side_x) + abs(side_y)) * slack;
    let is_beside = all(x > vec3(slack)) | all(x < vec3(-slack)) | all(y > vec3(slack)) | all(y < vec3(-slack));
    if is_beside | (any(areas > slacks) & any(areas < -slacks)) {
        return CastHit();
    }
    let area = dot(areas, vec3(1.0));
    if abs(area) <= EDGE_ON * (dot(slacks, vec3(1.0)) + slack * slack) + TINY {
        let z = direction * corners;
        let distances = vec2(min(z.x, min(z.y, z.z)) - slack, max(z.x, max(z.y, z.z)) + slack);
        return undecided(origin, direction, distances * octave(max(size, SMALLEST_FRAME)), reach);
    }
    let normal = normalize(perpendicular(face.spans[1] * scale, face.spans[2] * scale) / abs(area));
    let distance = dot(first, normal) / dot(direction, normal);
    // The plane's rounding counts for more at a slant.
    let error = PROOF_SLACK * size / abs(dot(direction, normal));
    let is_proven = (all(areas > slacks) | all(areas < -slacks)) & (distance > error);
    return CastHit(
        (distance >= -error) & (distance - error <= reach),
        true,
        select(UNREACHED, distance + error, is_proven),
        max(distance, 0.0),
        origin + direction * distance,
        faceForward(normal, direction, normal),
        areas.yz / area,
    );
}

// How much further the query shape can go before it is proven to touch, in the frame's units. Any point of
// each core bounds the gap from above: the closest two, or a corner of the query shape and the inside of an OBB.
fn distance_to_proof(pair: ConvexPair, found: Separation, direction: vec3<f32>, thickness: f32) -> f32 {
    let offset = found.normal * found.distance;
    let along = dot(offset, direction);
    let aside = length(offset - direction * along);
    let inner = thickness - DISTANCE_ERROR_BOUND;
    var distance_moved = UNREACHED;
    if along > 0.0 && aside < inner {
        distance_moved = along - sqrt((inner - aside) * (inner + aside));
    }
    if pair.b.kind == BOX {
        let half = pair.b.half - DISTANCE_ERROR_BOUND;
        let speed = direction * pair.b.spans;
        let ahead = (pair.b.centre * pair.b.spans) * select(vec3(1.0), vec3(-1.0), speed < vec3(0.0));
        let enter = (ahead - half) / max(abs(speed), vec3(TINY));
        let entered = max(max(enter.x, enter.y), max(enter.z, 0.0));
        if all(vec3(entered) < (ahead + half) / max(abs(speed), vec3(TINY))) {
            distance_moved = min(distance_moved, entered);
        }
    }
    return distance_moved;
}

// The weights of a simplex's second and third vertex in one of its points.
fn barycentric_of(shape: Convex, point: vec3<f32>) -> vec2<f32> {
    let first = shape.centre - point;
    if shape.kind == FACE {
        return vertex_face(first, first + shape.spans[1], first + shape.spans[2]).barycentric;
    }
    return select(vec2(0.0), vertex_edge(first, first + shape.spans[1]).barycentric, shape.kind == EDGE);
}

// A shape cast by conservative advancement or, with no `direction`, the closest point. `radii` are the query
// shape's and the feature's.
fn meet(query_shape: Convex, direction: vec3<f32>, feature: Convex, radii: vec2<f32>, reach: f32) -> CastHit {
    var pair = place_pair(query_shape, feature, feature.centre - query_shape.centre, radii.x + radii.y);
    let start = pair.b.centre;
    let thickness = (radii.x + radii.y) * pair.scale;
    let limit = min(reach, FRAME_SPAN * pair.unit) * pair.scale;
    var distance_moved = 0.0;
    var met: CastHit;
    for (var step = 0u; step <= CAST_STEPS; step++) {
        iterations++;
        pair.b.centre = start - direction * distance_moved;
        let found = separation_of(pair, select(limit + thickness + CLOSE_ENOUGH, 1e3, IS_CAST));
        let gap = found.distance - thickness;
        let rate = dot(found.normal, direction);
        met.may_meet = gap <= select(limit, 0.0, IS_CAST) + CLOSE_ENOUGH || step == CAST_STEPS;
        if met.may_meet {
            let is_reversed = thickness == 0.0 && feature.kind != BOX && rate < 0.0;
            met.normal = select(-found.normal, found.normal, is_reversed);
            met.point = feature.centre + (found.point - pair.b.centre) * pair.unit + met.normal * radii.y;
            met.barycentric = barycentric_of(pair.b, found.point);
            // One more step takes out what was close enough, unless it grazes.
            let travelled = clamp(distance_moved + select(0.0, gap / max(rate, 0.1), rate > 0.1), 0.0, limit);
            met.distance = select(travelled, min(gap, select(limit, 0.0, IS_CAST)), step == 0u) * pair.unit;
            var furthest = gap + DISTANCE_ERROR_BOUND;
            if IS_CAST && (step > 0u || furthest > 0.0) {
                furthest = distance_moved + distance_to_proof(pair, found, direction, thickness) + DISTANCE_ERROR_BOUND;
            }
            met.furthest = select(UNREACHED, min(furthest, FRAME_SPAN) * pair.unit, furthest < FRAME_SPAN);
            let size = select(convex_size(pair.b) + radii.y * pair.scale, thickness, feature.kind == VERTEX);
            met.is_accurate = !IS_CAST || (gap <= CLOSE_ENOUGH && size >= SMALLEST_FEATURE);
            break;
        }
        let clear = max(apart_along(pair, found.normal) - thickness, gap / 2.0);
        if !IS_CAST || rate <= 0.0 || clear - CLOSE_ENOUGH / 4.0 > rate * (limit - distance_moved) {
            break;
        }
        distance_moved += clear / rate;
    }
    return met;
}

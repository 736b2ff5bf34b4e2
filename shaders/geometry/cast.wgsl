// A shape that moves along a line, or looks around it, against one feature, as `src/geometry/cast.rs` explains it.

struct Met {
    is_met: bool,
    distance: f32,
    point: vec3<f32>,
    normal: vec3<f32>,
}

struct Passage {
    is_edge_on: bool,
    met: Met,
}

const CAST_STEPS = 16u;
// In a frame's units. It exceeds the rounding of a gap after a step.
const CLOSE_ENOUGH = 16.0 / 8388608.0;

fn passage(origin: vec3<f32>, direction: vec3<f32>, face: Convex, reach: f32) -> Passage {
    let first = face.centre - origin;
    let size = extent(max(abs(first), max(abs(first + face.spans[1]), abs(first + face.spans[2]))));
    let scale = inverse_octave(max(size, SMALLEST_FRAME));
    let slack = RAY_SLACK * (size * scale);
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
    var found: Passage;
    if is_beside | (any(areas > slacks) & any(areas < -slacks)) {
        return found;
    }
    let area = dot(areas, vec3(1.0));
    found.is_edge_on = abs(area) <= EDGE_ON * (dot(slacks, vec3(1.0)) + slack * slack) + TINY;
    if !found.is_edge_on {
        let normal = normalize(perpendicular(face.spans[1] * scale, face.spans[2] * scale) / abs(area));
        let distance = dot(first, normal) / dot(direction, normal);
        let is_met = (distance >= -RAY_SLACK * size) & (distance <= reach + RAY_SLACK * size);
        found.met = Met(is_met, clamp(distance, 0.0, reach), origin + direction * distance, faceForward(normal, direction, normal));
    }
    return found;
}

// `radii` are the seeker's and the feature's. With no `direction` it gives the nearest point.
fn meet(seeker: Convex, direction: vec3<f32>, feature: Convex, radii: vec2<f32>, reach: f32) -> Met {
    var pair = place_pair(seeker, feature, radii.x + radii.y);
    let start = pair.b.centre;
    let thickness = (radii.x + radii.y) * pair.scale;
    let limit = min(reach, FRAME_SPAN * pair.unit) * pair.scale;
    var way = 0.0;
    var met: Met;
    for (var step = 0u; step <= CAST_STEPS; step++) {
        turns++;
        pair.b.centre = start - direction * way;
        let found = separation_of(pair, select(limit + thickness + CLOSE_ENOUGH, 1e3, ARE_CAST));
        let gap = found.distance - thickness;
        let rate = dot(found.normal, direction);
        met.is_met = gap <= select(limit, 0.0, ARE_CAST) + CLOSE_ENOUGH || step == CAST_STEPS;
        if met.is_met {
            let is_reversed = thickness == 0.0 && feature.kind != BOX && rate < 0.0;
            met.normal = select(-found.normal, found.normal, is_reversed);
            met.point = feature.centre + (found.point - pair.b.centre) * pair.unit + met.normal * radii.y;
            // One more step takes out what was close enough, unless it grazes.
            let travelled = clamp(way + select(0.0, gap / max(rate, 0.1), rate > 0.1), 0.0, limit);
            met.distance = select(travelled, min(gap, select(limit, 0.0, ARE_CAST)), step == 0u) * pair.unit;
            break;
        }
        let clear = max(apart_along(pair, found.normal) - thickness, gap / 2.0);
        if !ARE_CAST || rate <= 0.0 || clear - CLOSE_ENOUGH / 4.0 > rate * (limit - way) {
            break;
        }
        way += clear / rate;
    }
    return met;
}

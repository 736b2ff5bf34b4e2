// Segment-triangle intersection by signed volumes, as `src/geometry/intersection/crossing.rs` explains it.

#import geometry/closest
#import geometry/features

// A signed volume, and a bound on its error.
fn volume(a: vec3<f32>, b: vec3<f32>, c: vec3<f32>, min_error: f32) -> vec2<f32> {
    let terms = abs(b.yzx * c.zxy) + abs(b.zxy * c.yzx);
    return vec2(dot(a, cross(b, c)), dot(abs(a), terms) * ORIENTATION_ERROR_BOUND + min_error);
}

fn min_volume_error(frame: LocalFrame) -> f32 {
    return FLUSHED_DETERMINANT * frame.scale + TINY;
}

fn classify_crossing(frame: LocalFrame) -> Verdict {
    let min_error = min_volume_error(frame);
    let sides = transpose(mat3x2(
        volume(frame.a1, frame.b0, frame.b1, min_error),
        volume(frame.a1, frame.b1, frame.b2, min_error),
        volume(frame.a1, frame.b2, frame.b0, min_error),
    ));
    let start = volume(frame.b0, frame.b1, frame.b2, min_error);
    let ends = vec2(start.x, start.x - dot(sides[0], vec3(1.0)));
    let end_errors = vec2(start.y, start.y + dot(sides[1], vec3(1.0)));
    let above = ends > end_errors;
    let below = ends < -end_errors;
    let left = sides[0] > sides[1];
    let right = sides[0] < -sides[1];

    let normal = cross(frame.b1 - frame.b0, frame.b2 - frame.b0);
    let clear = all(above) | all(below) | (any(left) & any(right))
        | separates(frame, cross(normal, frame.b1 - frame.b0), 0.0)
        | separates(frame, cross(normal, frame.b2 - frame.b1), 0.0)
        | separates(frame, cross(normal, frame.b0 - frame.b2), 0.0)
        | separates(frame, cross(normal, frame.a1), 0.0)
        | separates(frame, cross(frame.a1, normal), 0.0);
    return Verdict(!clear, any(above) & any(below) & (all(left) | all(right)));
}

// Each of these holds a place along the edge, one on the face, and the squared distance between them.

fn closer(a: vec4<f32>, b: vec4<f32>) -> vec4<f32> {
    return select(a, b, b.w < a.w);
}

fn over_face(frame: LocalFrame, on_edge: f32) -> vec4<f32> {
    let point = frame.a1 * on_edge;
    let closest = vertex_face(frame.b0 - point, frame.b1 - point, frame.b2 - point);
    return vec4(on_edge, closest.barycentric, squared(closest.offset));
}

fn over_side(closest: Closest, start: vec2<f32>, step: vec2<f32>) -> vec4<f32> {
    return vec4(closest.barycentric.x, start + step * closest.barycentric.y, squared(closest.offset));
}

fn locate_crossing(frame: LocalFrame) -> vec3<f32> {
    let normal = cross(across(frame.b2 - frame.b0, frame.b1 - frame.b0), frame.b1 - frame.b0);
    let slope = dot(normal, frame.a1);
    var best = over_face(frame, saturate(dot(normal, frame.b0) * slope / max(slope * slope, TINY)));
    best = closer(best, over_side(edge_edge(frame.a1, frame.b0, frame.b1), vec2(0.0), vec2(1.0, 0.0)));
    best = closer(best, over_face(frame, 0.0));
    best = closer(best, over_side(edge_edge(frame.a1, frame.b1, frame.b2), vec2(1.0, 0.0), vec2(-1.0, 1.0)));
    best = closer(best, over_face(frame, 1.0));
    return closer(best, over_side(edge_edge(frame.a1, frame.b0, frame.b2), vec2(0.0), vec2(0.0, 1.0))).xyz;
}

// Pairs of vertices, edges and faces: what f32 proves of them, and their geometry.
// `src/geometry/distance/features.rs` explains each step and derives the error bound. The importing kernel
// declares `vertices`.

#import geometry/closest
#import geometry/crossing
#import geometry/real
#import shared/kinds
#import shared/pairs
#import shared/types

struct Pair {
    a0: vec3<f32>,
    a1: vec3<f32>,
    b0: vec3<f32>,
    b1: vec3<f32>,
    b2: vec3<f32>,
    radii: f32,
}

struct LocalFrame {
    a1: vec3<f32>,
    b0: vec3<f32>,
    b1: vec3<f32>,
    b2: vec3<f32>,
    unit: f32,
    scale: f32,
}

struct Verdict {
    possible: bool,
    certain: bool,
}

fn pair_of(corners: Corners) -> Pair {
    let a0 = vertices[corners.a.x];
    let b0 = vertices[corners.b.x];
    return Pair(a0.xyz, vertices[corners.a.y].xyz, b0.xyz, vertices[corners.b.y].xyz, vertices[corners.b.z].xyz, a0.w + b0.w);
}

// The largest coordinate, from the first vertex.
fn size_of(pair: Pair) -> f32 {
    return extent(max(max(abs(pair.a1 - pair.a0), abs(pair.b0 - pair.a0)), max(abs(pair.b1 - pair.a0), abs(pair.b2 - pair.a0))));
}

fn frame_of(pair: Pair, reach: f32) -> LocalFrame {
    return frame_of_size(pair, max(size_of(pair), reach));
}

fn frame_of_size(pair: Pair, size: f32) -> LocalFrame {
    let unit = octave(max(size, SMALLEST_FRAME));
    let scale = inverse_octave(unit);
    let b = mat3x3(scaled(pair.b0 - pair.a0, scale), scaled(pair.b1 - pair.a0, scale), scaled(pair.b2 - pair.a0, scale));
    return LocalFrame(scaled(pair.a1 - pair.a0, scale), b[0], b[1], b[2], unit, scale);
}

// The clamp changes nothing. It keeps a compiler from moving the scale out of later sums and products,
// which would then overflow or lose the local origin.
fn scaled(vector: vec3<f32>, scale: f32) -> vec3<f32> {
    return min(vector * scale, vec3(2.0));
}

fn closest_in(frame: LocalFrame, kind: u32) -> Closest {
    if is_kind(kind, VERTEX_FACE) {
        return vertex_face(frame.b0, frame.b1, frame.b2);
    } else if is_kind(kind, EDGE_EDGE) {
        return edge_edge(frame.a1, frame.b0, frame.b1);
    }
    return vertex_edge(frame.b0, frame.b1);
}

fn separates(frame: LocalFrame, direction: vec3<f32>, distance: f32) -> bool {
    let nearest = min(min(dot(direction, frame.b0), dot(direction, frame.b1)), dot(direction, frame.b2));
    let separation = nearest - max(dot(direction, frame.a1), 0.0);
    return (distance + DISTANCE_ERROR_BOUND) * sqrt(max(squared(direction), TINY)) < separation;
}

fn without_tilt(direction: vec3<f32>, along: vec3<f32>) -> vec3<f32> {
    let tilt = along * ratio(direction, along);
    return select(direction, direction - tilt, squared(tilt) <= DISTANCE_ERROR_BOUND * DISTANCE_ERROR_BOUND);
}

fn direction_of(closest: Closest) -> vec3<f32> {
    return without_tilt(without_tilt(closest.offset, closest.slide0), closest.slide1);
}

fn classify(kind: u32, pair: Pair, margin: f32) -> Verdict {
    if is_kind(kind, EDGE_FACE) {
        return classify_crossing(frame_of(pair, 0.0));
    }
    let frame = frame_of(pair, pair.radii + margin);
    let reach = (pair.radii + margin) * frame.scale;
    let closest = closest_in(frame, kind);
    return Verdict(!separates(frame, direction_of(closest), reach), length(closest.offset) + DISTANCE_ERROR_BOUND < reach);
}

fn may_be_near(pair: Pair, margin: f32) -> bool {
    let frame = frame_of(pair, pair.radii + margin);
    let middle = frame.a1 * 0.5;
    let closest = vertex_face(frame.b0 - middle, frame.b1 - middle, frame.b2 - middle);
    return !separates(frame, direction_of(closest), (pair.radii + margin) * frame.scale);
}

fn or_else(direction: vec3<f32>, fallback: vec3<f32>) -> vec3<f32> {
    return select(fallback, direction, NO_DIRECTION < squared(direction));
}

fn normal_when_touching(frame: LocalFrame) -> vec3<f32> {
    let first = frame.a1 + (frame.b2 - frame.b1);
    let second = frame.b1 - frame.b0;
    let longer = select(first, second, squared(first) < squared(second));
    let beside = select(vec3(0.0, -longer.z, longer.y), vec3(-longer.y, longer.x, 0.0), abs(longer.z) < abs(longer.x));
    return or_else(cross(across(first, second), second), or_else(beside, vec3(1.0, 0.0, 0.0)));
}

fn describe(kind: u32, pair: Pair, margin: f32) -> ContactGeometry {
    let frame = frame_of(pair, 0.0);
    if is_kind(kind, EDGE_FACE) {
        let place = locate_crossing(frame);
        let point = pair.a0 + (pair.a1 - pair.a0) * place.x;
        return ContactGeometry(array(point.x, point.y, point.z), place.x, array(place.y, place.z));
    }
    let closest = closest_in(frame, kind);
    let offset = direction_of(closest);
    let normal = normalize(or_else(offset, normal_when_touching(frame)));
    let gap = min(length(offset) * frame.unit - pair.radii, margin);
    return ContactGeometry(array(normal.x, normal.y, normal.z), gap, array(closest.barycentric.x, closest.barycentric.y));
}

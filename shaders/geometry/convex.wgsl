// The signed distance between points, segments, triangles and OBBs, by the separating axis test (SAT) and
// closest features. `src/geometry/distance/convex.rs` explains it.
// The importing kernel declares `params` and `vertices`.

#import geometry/closest
#import geometry/features
#import geometry/real
#import shared/tables

struct Convex {
    kind: u32,
    centre: vec3<f32>,
    spans: mat3x3<f32>,
    half: vec3<f32>,
}

struct ConvexPair {
    a: Convex,
    b: Convex,
    unit: f32,
    scale: f32,
}

struct Separation {
    distance: f32,
    depth: f32,
    normal: vec3<f32>,
    point: vec3<f32>,
}

struct Nearest {
    offset: vec3<f32>,
    point: vec3<f32>,
}

// An offset that strays from an axis by no more than this takes its direction from it.
const AXIS_SLACK = 16.0 / 8388608.0;
const NO_AXIS = -16.0;

// Iterations of the loops here, which a kernel may hold against a budget.
var<private> iterations: u32;

fn simplex(kind: u32, first: vec3<f32>, second: vec3<f32>, third: vec3<f32>) -> Convex {
    return Convex(kind, first, mat3x3(vec3(0.0), second - first, third - first), vec3(1.0));
}

fn obb(centre: vec3<f32>, rotation: vec4<f32>, half: vec3<f32>) -> Convex {
    let twice = 2.0 * rotation.xyz / dot(rotation, rotation);
    let squares = twice * rotation.xyz;
    let diagonal = 1.0 - squares.yxx - squares.zzy;
    let products = twice.yzx * rotation.zxy;
    let plus = products + twice * rotation.w;
    let minus = products - twice * rotation.w;
    let axes = mat3x3(diagonal.x, plus.z, minus.y, minus.z, diagonal.y, plus.x, plus.y, minus.x, diagonal.z);
    return Convex(BOX, centre, axes, half);
}

fn convex_of(feature: u32, id: u32) -> Convex {
    if feature == BOX {
        let first = params.obbs + OBB_ROWS * id;
        return obb(vertices[first].xyz, vertices[first + 1u], vertices[first + 2u].xyz);
    }
    let corners = vertices_of(feature, id);
    return simplex(feature, vertices[corners.x].xyz, vertices[corners.y].xyz, vertices[corners.z].xyz);
}

fn convex_size(shape: Convex) -> f32 {
    return extent(select(max(abs(shape.spans[1]), abs(shape.spans[2])), shape.half, shape.kind == BOX));
}

fn scaled_convex(shape: Convex, centre: vec3<f32>, scale: f32) -> Convex {
    let factors = select(vec2(scale, 1.0), vec2(1.0, scale), shape.kind == BOX);
    let spans = mat3x3(scaled(shape.spans[0], factors.x), scaled(shape.spans[1], factors.x), scaled(shape.spans[2], factors.x));
    return Convex(shape.kind, scaled(centre, scale), spans, scaled(shape.half, factors.y));
}

// `offset` runs from the first centre to the second.
fn place_pair(a: Convex, b: Convex, offset: vec3<f32>, reach: f32) -> ConvexPair {
    let unit = octave(max(max(max(extent(offset), reach), max(convex_size(a), convex_size(b))), SMALLEST_FRAME));
    let scale = inverse_octave(unit);
    return ConvexPair(scaled_convex(a, vec3(0.0), scale), scaled_convex(b, offset, scale), unit, scale);
}

fn column(shape: Convex, number: u32) -> vec3<f32> {
    return select(select(shape.spans[0], shape.spans[1], number == 1u), shape.spans[2], number == 2u);
}

fn corner_of(shape: Convex, number: u32) -> vec3<f32> {
    let half = select(shape.half, -shape.half, (vec3(number) & vec3(1u, 2u, 4u)) == vec3(0u));
    return shape.centre + select(column(shape, number), shape.spans * half, shape.kind == BOX);
}

fn edge_of(shape: Convex, number: u32) -> mat2x3<f32> {
    let bit = 1u << (number / 4u);
    let low = (number & 3u & (bit - 1u)) | ((number & 3u & ~(bit - 1u)) << 1u);
    let ends = select(vec2(number, (number + 1u) % 3u), vec2(low, low | bit), shape.kind == BOX);
    return mat2x3(corner_of(shape, ends.x), corner_of(shape, ends.y));
}

// How many corners, edges, edge directions and face normals a shape has.
fn part_counts(shape: Convex) -> vec4<u32> {
    return (vec4(0x8321u, 0xc310u, 0x3310u, 0x3100u) >> vec4(4u * shape.kind)) & vec4(15u);
}

fn edge_direction(shape: Convex, number: u32) -> vec3<f32> {
    return select(column(shape, (number + 1u) % 3u) - column(shape, number), column(shape, number), shape.kind == BOX);
}

fn perpendicular(u: vec3<f32>, v: vec3<f32>) -> vec3<f32> {
    return cross(u, across(v, u));
}

fn face_normal(shape: Convex, number: u32) -> vec3<f32> {
    return select(perpendicular(shape.spans[1], shape.spans[2]), column(shape, number), shape.kind == BOX);
}

fn span_along(shape: Convex, axis: vec3<f32>) -> vec2<f32> {
    let along = axis * shape.spans;
    let of_corners = vec2(min(min(along.x, along.y), along.z), max(max(along.x, along.y), along.z));
    return dot(shape.centre, axis) + select(of_corners, vec2(-1.0, 1.0) * dot(abs(along), shape.half), shape.kind == BOX);
}

fn apart_along(pair: ConvexPair, axis: vec3<f32>) -> f32 {
    return span_along(pair.b, axis).x - span_along(pair.a, axis).y;
}

fn offset_from(shape: Convex, point: vec3<f32>) -> vec3<f32> {
    let first = shape.centre - point;
    if shape.kind == BOX {
        let local = first * shape.spans;
        return shape.spans * (local - clamp(local, -shape.half, shape.half));
    }
    return direction_of(vertex_face(first, first + shape.spans[1], first + shape.spans[2]));
}

// SAT: the axis of largest separation, and that separation. It stops at one beyond `limit`.
fn best_axis(a: Convex, b: Convex, limit: f32) -> vec4<f32> {
    let a_counts = part_counts(a);
    let b_counts = part_counts(b);
    let normals = a_counts.w + b_counts.w;
    var best = vec4(0.0, 0.0, 0.0, NO_AXIS);
    for (var i = 0u; i < normals + a_counts.z * b_counts.z && best.w <= limit; i++) {
        let crossed = vec2(i - normals) / vec2(max(b_counts.z, 1u), 1u) % vec2(3u, max(b_counts.z, 1u));
        var axis = perpendicular(edge_direction(a, crossed.x), edge_direction(b, crossed.y));
        axis = select(select(axis, face_normal(a, i - b_counts.w), i < normals), face_normal(b, i), i < b_counts.w);
        let is_axis = TINY < squared(axis);
        axis *= inverseSqrt(max(squared(axis), TINY));
        let apart = vec2(span_along(b, axis).x, span_along(a, axis).x) - vec2(span_along(a, axis).y, span_along(b, axis).y);
        let tried = select(vec4(-axis, apart.y), vec4(axis, apart.x), apart.x > apart.y);
        best = select(best, tried, is_axis & (tried.w > best.w));
        iterations++;
    }
    let along = LocalFrame(a.spans[1], vec3(0.0), b.spans[1], b.spans[2], 1.0, 1.0);
    return select(best, vec4(normalize(normal_when_touching(along)), 0.0), best.w == NO_AXIS);
}

fn nearer_points(best: Nearest, offset: vec3<f32>, point: vec3<f32>) -> Nearest {
    let is_nearer = squared(offset) < squared(best.offset);
    return Nearest(select(best.offset, offset, is_nearer), select(best.point, point, is_nearer));
}

fn closest_points(a: Convex, b: Convex, axis: vec3<f32>, apart: f32) -> Nearest {
    var best = Nearest(vec3(1e3), vec3(0.0));
    for (var i = 0u; i < select(part_counts(a).x, 0u, a.kind != VERTEX && b.kind == VERTEX); i++) {
        let offset = offset_from(b, corner_of(a, i));
        best = nearer_points(best, offset, corner_of(a, i) + offset);
        iterations++;
    }
    for (var i = 0u; i < select(part_counts(b).x, 0u, a.kind == VERTEX); i++) {
        best = nearer_points(best, -offset_from(a, corner_of(b, i)), corner_of(b, i));
        iterations++;
    }
    let distance = length(best.offset);
    let is_beatable = AXIS_SLACK < length(best.offset - axis * apart);
    for (var i = 0u; i < part_counts(a).y && is_beatable; i++) {
        let ours = edge_of(a, i);
        let is_near = span_along(b, axis).x - max(dot(ours[0], axis), dot(ours[1], axis)) < distance;
        for (var j = 0u; j < part_counts(b).y && is_near; j++) {
            let theirs = edge_of(b, j);
            let closest = edge_edge(ours[1] - ours[0], theirs[0] - ours[0], theirs[1] - ours[0]);
            best = nearer_points(best, direction_of(closest), mix(theirs[0], theirs[1], closest.barycentric.y));
            iterations++;
        }
        iterations++;
    }
    return best;
}

// If an axis shows them to be more than `limit` apart, it gives only that axis and that bound.
fn separation_of(pair: ConvexPair, limit: f32) -> Separation {
    let axis = best_axis(pair.a, pair.b, limit);
    if axis.w > limit {
        return Separation(axis.w, 0.0, axis.xyz, vec3(0.0));
    }
    let depth = max(-axis.w, 0.0);
    var b = pair.b;
    b.centre += axis.xyz * depth;
    let nearest = closest_points(pair.a, b, axis.xyz, max(axis.w, 0.0));
    let distance = length(nearest.offset);
    let is_along = (AXIS_SLACK < depth) | (length(nearest.offset - axis.xyz * distance) <= AXIS_SLACK);
    let normal = select(nearest.offset / max(distance, AXIS_SLACK), axis.xyz, is_along);
    return Separation(distance - depth, depth, normal, nearest.point - axis.xyz * depth);
}

// Closest points in fixed point, as `src/geometry/distance/fixed_point.rs` explains them.

#import geometry/features
#import geometry/real

struct FixedScale {
    limit: f32,
    shift: u32,
}

struct FixedClosest {
    barycentric: vec2<i32>,
    offset: vec3<i32>,
}

struct FixedPointPair {
    scale: FixedScale,
    closest: FixedClosest,
    distance: i32,
    reach: i32,
    size: i32,
}

fn fine_steps(scale: FixedScale, position: vec3<f32>) -> vec3<i32> {
    let limit = vec3(2.0 * scale.limit);
    return vec3<i32>(clamp(position, -limit, limit) * (f32(LATTICE_STEPS) * inverse_octave(scale.limit)));
}

fn offset_between(scale: FixedScale, start: vec3<f32>, end: vec3<f32>) -> vec3<i32> {
    let limit = vec3(4i << FIXED_POINT_BITS);
    return clamp((fine_steps(scale, end) - fine_steps(scale, start)) >> vec3(scale.shift), -limit, limit);
}

fn to_length(scale: FixedScale, steps: i32) -> f32 {
    return f32(steps) * (f32(1u << scale.shift) * (1.0 / f32(LATTICE_STEPS)) * scale.limit);
}

fn largest(vector: vec3<i32>) -> i32 {
    return max(max(abs(vector.x), abs(vector.y)), abs(vector.z));
}

fn fixed_ratio(vector: vec3<i32>, axis: vec3<i32>) -> i32 {
    let half = BARYCENTRIC_BITS / 2u;
    return clamp((dot(vector, axis) << half) / max(dot(axis, axis) >> half, 1), -MAX_RATIO, MAX_RATIO);
}

fn part_of(vector: vec3<i32>, share: i32) -> vec3<i32> {
    return (vector * share) >> vec3(BARYCENTRIC_BITS);
}

fn fixed_across(vector: vec3<i32>, axis: vec3<i32>) -> vec3<i32> {
    return vector - part_of(axis, fixed_ratio(vector, axis));
}

fn fixed_place(vector: vec3<i32>, axis: vec3<i32>) -> i32 {
    return clamp(fixed_ratio(vector, axis), 0, WHOLE);
}

fn fixed_vertex_edge(b0: vec3<i32>, b1: vec3<i32>) -> FixedClosest {
    let s = fixed_place(-b0, b1 - b0);
    return FixedClosest(vec2(s, 0), b0 + part_of(b1 - b0, s));
}

fn fixed_nearer(a: FixedClosest, b: FixedClosest) -> FixedClosest {
    let is_second = dot(b.offset, b.offset) < dot(a.offset, a.offset);
    return FixedClosest(select(a.barycentric, b.barycentric, is_second), select(a.offset, b.offset, is_second));
}

fn fixed_vertex_face(b0: vec3<i32>, b1: vec3<i32>, b2: vec3<i32>) -> FixedClosest {
    let base = b1 - b0;
    let side = b2 - b0;
    let t = fixed_place(fixed_across(-b0, base), fixed_across(side, base));
    let s = fixed_place(-b0 - part_of(side, t), base);
    if s > 0 && t > 0 && s + t < WHOLE {
        return FixedClosest(vec2(s, t), b0 + part_of(side, t) + part_of(base, s));
    }
    var second = fixed_vertex_edge(b0, b2);
    var third = fixed_vertex_edge(b1, b2);
    second.barycentric = second.barycentric.yx;
    third.barycentric = vec2(WHOLE - third.barycentric.x, third.barycentric.x);
    return fixed_nearer(fixed_nearer(fixed_vertex_edge(b0, b1), second), third);
}

fn fixed_edge_edge(a1: vec3<i32>, b0: vec3<i32>, b1: vec3<i32>) -> FixedClosest {
    let edge = b1 - b0;
    let t = fixed_place(part_of(a1, fixed_place(fixed_across(b0, edge), fixed_across(a1, edge))) - b0, edge);
    let on_b = b0 + part_of(edge, t);
    let s = fixed_place(on_b, a1);
    return FixedClosest(vec2(s, t), on_b - part_of(a1, s));
}

// The float square root is only a guess, which the last step makes exact.
fn isqrt(square: i32) -> i32 {
    let guess = i32(sqrt(f32(square)));
    return guess - i32(guess * guess > square) + i32((guess + 1) * (guess + 1) <= square);
}

// `lengths` are both radii and the margin.
fn fixed_point_pair(kind: u32, pair: Pair, lengths: vec3<f32>) -> FixedPointPair {
    let max_abs = max(max(max(abs(pair.a0), abs(pair.a1)), max(abs(pair.b0), abs(pair.b1))), max(abs(pair.b2), lengths));
    var scale = FixedScale(2.0 * octave(max(extent(max_abs), SMALLEST_LATTICE)), 0u);
    let reach = dot(fine_steps(scale, lengths), vec3(1));
    let origin = fine_steps(scale, pair.a0);
    let a1 = fine_steps(scale, pair.a1) - origin;
    let b0 = fine_steps(scale, pair.b0) - origin;
    let b1 = fine_steps(scale, pair.b1) - origin;
    let b2 = fine_steps(scale, pair.b2) - origin;
    let size = largest(max(max(abs(a1), abs(b0)), max(abs(b1), abs(b2))));
    scale.shift = 32u - FIXED_POINT_BITS - min(countLeadingZeros(u32(max(size, reach))), 32u - FIXED_POINT_BITS);

    let shift = vec3(scale.shift);
    var closest: FixedClosest;
    if kind == VERTEX_FACE {
        closest = fixed_vertex_face(b0 >> shift, b1 >> shift, b2 >> shift);
    } else if kind == EDGE_EDGE {
        closest = fixed_edge_edge(a1 >> shift, b0 >> shift, b1 >> shift);
    } else {
        closest = fixed_vertex_edge(b0 >> shift, b1 >> shift);
    }
    return FixedPointPair(scale, closest, isqrt(dot(closest.offset, closest.offset)), reach >> scale.shift, size >> scale.shift);
}

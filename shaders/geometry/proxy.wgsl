// Closest points in whole numbers, as `src/geometry/proxy.rs` explains them.

struct Gauge {
    limit: f32,
    shift: u32,
}

struct Rough {
    along: vec2<i32>,
    offset: vec3<i32>,
}

struct Proxy {
    gauge: Gauge,
    closest: Rough,
    distance: i32,
    reach: i32,
    size: i32,
}

fn fine_steps(gauge: Gauge, position: vec3<f32>) -> vec3<i32> {
    let limit = vec3(2.0 * gauge.limit);
    return vec3<i32>(clamp(position, -limit, limit) * (f32(LATTICE_STEPS) * inverse_octave(gauge.limit)));
}

fn way_between(gauge: Gauge, start: vec3<f32>, end: vec3<f32>) -> vec3<i32> {
    let limit = vec3(4i << PROXY_BITS);
    return clamp((fine_steps(gauge, end) - fine_steps(gauge, start)) >> vec3(gauge.shift), -limit, limit);
}

fn gauged_length(gauge: Gauge, steps: i32) -> f32 {
    return f32(steps) * (f32(1u << gauge.shift) * (1.0 / f32(LATTICE_STEPS)) * gauge.limit);
}

fn largest(vector: vec3<i32>) -> i32 {
    return max(max(abs(vector.x), abs(vector.y)), abs(vector.z));
}

fn rough_ratio(vector: vec3<i32>, axis: vec3<i32>) -> i32 {
    let half = ALONG_BITS / 2u;
    return clamp((dot(vector, axis) << half) / max(dot(axis, axis) >> half, 1), -MAX_RATIO, MAX_RATIO);
}

fn part_of(vector: vec3<i32>, share: i32) -> vec3<i32> {
    return (vector * share) >> vec3(ALONG_BITS);
}

fn rough_across(vector: vec3<i32>, axis: vec3<i32>) -> vec3<i32> {
    return vector - part_of(axis, rough_ratio(vector, axis));
}

fn rough_place(vector: vec3<i32>, axis: vec3<i32>) -> i32 {
    return clamp(rough_ratio(vector, axis), 0, WHOLE);
}

fn rough_vertex_edge(b0: vec3<i32>, b1: vec3<i32>) -> Rough {
    let s = rough_place(-b0, b1 - b0);
    return Rough(vec2(s, 0), b0 + part_of(b1 - b0, s));
}

fn rough_nearer(a: Rough, b: Rough) -> Rough {
    let is_second = dot(b.offset, b.offset) < dot(a.offset, a.offset);
    return Rough(select(a.along, b.along, is_second), select(a.offset, b.offset, is_second));
}

fn rough_vertex_face(b0: vec3<i32>, b1: vec3<i32>, b2: vec3<i32>) -> Rough {
    let base = b1 - b0;
    let side = b2 - b0;
    let t = rough_place(rough_across(-b0, base), rough_across(side, base));
    let s = rough_place(-b0 - part_of(side, t), base);
    if s > 0 && t > 0 && s + t < WHOLE {
        return Rough(vec2(s, t), b0 + part_of(side, t) + part_of(base, s));
    }
    var second = rough_vertex_edge(b0, b2);
    var third = rough_vertex_edge(b1, b2);
    second.along = second.along.yx;
    third.along = vec2(WHOLE - third.along.x, third.along.x);
    return rough_nearer(rough_nearer(rough_vertex_edge(b0, b1), second), third);
}

fn rough_edge_edge(a1: vec3<i32>, b0: vec3<i32>, b1: vec3<i32>) -> Rough {
    let edge = b1 - b0;
    let t = rough_place(part_of(a1, rough_place(rough_across(b0, edge), rough_across(a1, edge))) - b0, edge);
    let on_b = b0 + part_of(edge, t);
    let s = rough_place(on_b, a1);
    return Rough(vec2(s, t), on_b - part_of(a1, s));
}

// The float root is only a guess, which the last step makes exact.
fn whole_root(square: i32) -> i32 {
    let guess = i32(sqrt(f32(square)));
    return guess - i32(guess * guess > square) + i32((guess + 1) * (guess + 1) <= square);
}

// `lengths` are both radii and the margin.
fn proxy_of(kind: u32, pair: Pair, lengths: vec3<f32>) -> Proxy {
    let most = max(max(max(abs(pair.a0), abs(pair.a1)), max(abs(pair.b0), abs(pair.b1))), max(abs(pair.b2), lengths));
    var gauge = Gauge(2.0 * octave(max(extent(most), SMALLEST_LATTICE)), 0u);
    let reach = dot(fine_steps(gauge, lengths), vec3(1));
    let origin = fine_steps(gauge, pair.a0);
    let a1 = fine_steps(gauge, pair.a1) - origin;
    let b0 = fine_steps(gauge, pair.b0) - origin;
    let b1 = fine_steps(gauge, pair.b1) - origin;
    let b2 = fine_steps(gauge, pair.b2) - origin;
    let size = largest(max(max(abs(a1), abs(b0)), max(abs(b1), abs(b2))));
    gauge.shift = 32u - PROXY_BITS - min(countLeadingZeros(u32(max(size, reach))), 32u - PROXY_BITS);

    let shift = vec3(gauge.shift);
    var closest: Rough;
    if kind == VERTEX_FACE {
        closest = rough_vertex_face(b0 >> shift, b1 >> shift, b2 >> shift);
    } else if kind == EDGE_EDGE {
        closest = rough_edge_edge(a1 >> shift, b0 >> shift, b1 >> shift);
    } else {
        closest = rough_vertex_edge(b0 >> shift, b1 >> shift);
    }
    return Proxy(gauge, closest, whole_root(dot(closest.offset, closest.offset)), reach >> gauge.shift, size >> gauge.shift);
}

// Closest points of point and segment, point and triangle, and two segments.
// `src/geometry/distance/closest.rs` explains them.

struct Closest {
    barycentric: vec2<f32>,
    offset: vec3<f32>,
    slide0: vec3<f32>,
    slide1: vec3<f32>,
}

fn squared(vector: vec3<f32>) -> f32 {
    return dot(vector, vector);
}

fn select_closest(condition: bool, a: Closest, b: Closest) -> Closest {
    return Closest(
        select(b.barycentric, a.barycentric, condition),
        select(b.offset, a.offset, condition),
        select(b.slide0, a.slide0, condition),
        select(b.slide1, a.slide1, condition),
    );
}

fn nearer(a: Closest, b: Closest) -> Closest {
    return select_closest(squared(b.offset) < squared(a.offset), b, a);
}

fn ratio(vector: vec3<f32>, axis: vec3<f32>) -> f32 {
    return dot(vector, axis) / max(squared(axis), TINY);
}

fn across(vector: vec3<f32>, axis: vec3<f32>) -> vec3<f32> {
    return vector - axis * ratio(vector, axis);
}

fn slide(place: f32, direction: vec3<f32>) -> vec3<f32> {
    return select(vec3(0.0), direction, (0.0 < place) & (place < 1.0));
}

fn vertex_edge(b0: vec3<f32>, b1: vec3<f32>) -> Closest {
    let edge = b1 - b0;
    let s = saturate(-ratio(b0, edge));
    return Closest(vec2(s, 0.0), b0 + edge * s, slide(s, edge), vec3(0.0));
}

fn vertex_face(b0: vec3<f32>, b1: vec3<f32>, b2: vec3<f32>) -> Closest {
    var second = vertex_edge(b0, b2);
    var third = vertex_edge(b1, b2);
    second.barycentric = second.barycentric.yx;
    third.barycentric = vec2(1.0 - third.barycentric.x, third.barycentric.x);
    let on_rim = nearer(nearer(vertex_edge(b0, b1), second), third);

    let base = b1 - b0;
    let side = b2 - b0;
    let height = across(side, base);
    let t = -ratio(across(b0, base), height);
    let s = -ratio(b0 + side * t, base);
    let is_inside = (0.0 < s) & (0.0 < t) & (s + t < 1.0);
    return select_closest(is_inside, Closest(vec2(s, t), b0 + side * t + base * s, base, height), on_rim);
}

fn edge_edge(a1: vec3<f32>, b0: vec3<f32>, b1: vec3<f32>) -> Closest {
    let edge = b1 - b0;
    let guess = saturate(ratio(across(b0, edge), across(a1, edge)));
    let t = saturate(ratio(a1 * guess - b0, edge));
    let on_b = b0 + edge * t;
    let s = saturate(ratio(on_b, a1));
    let along_b = slide(t, edge);
    return Closest(vec2(s, t), on_b - a1 * s, along_b, slide(s, across(a1, along_b)));
}

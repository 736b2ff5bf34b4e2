// The caller's boxes as the elements of a tree, with the same functions as `spheres.wgsl`.
// They are compared as integers, so exactly.

// The lower corner, then the upper, as the bits of their floats.
struct Element {
    xy0: vec2<u32>,
    z0x1: vec2<u32>,
    yz1: vec2<u32>,
}

fn element_corners(element: Element) -> Aabb {
    let lo = vec3(element.xy0, element.z0x1.x);
    let hi = vec3(element.z0x1.y, element.yz1);
    return Aabb(bitcast<vec3<f32>>(lo), bitcast<vec3<f32>>(hi));
}

fn element_box(element: Element) -> Aabb {
    return element_corners(element);
}

struct QuadCorner {
    x: vec4<i32>,
    y: vec4<i32>,
    z: vec4<i32>,
}

struct Quad {
    lo: QuadCorner,
    hi: QuadCorner,
}

fn quad_corner(a: vec3<i32>, b: vec3<i32>, c: vec3<i32>, d: vec3<i32>) -> QuadCorner {
    return QuadCorner(vec4(a.x, b.x, c.x, d.x), vec4(a.y, b.y, c.y, d.y), vec4(a.z, b.z, c.z, d.z));
}

fn quad(first: Element, second: Element, third: Element, fourth: Element) -> Quad {
    let a = element_corners(first);
    let b = element_corners(second);
    let c = element_corners(third);
    let d = element_corners(fourth);
    return Quad(
        quad_corner(ordered(a.lo), ordered(b.lo), ordered(c.lo), ordered(d.lo)),
        quad_corner(ordered(a.hi), ordered(b.hi), ordered(c.hi), ordered(d.hi)),
    );
}

fn test_quad(a: Quad, element: Element, margin: f32) -> Verdict {
    let b = element_corners(element);
    let lo = ordered(b.lo);
    let hi = ordered(b.hi);
    let hit = (a.lo.x <= vec4(hi.x)) & (vec4(lo.x) <= a.hi.x)
        & (a.lo.y <= vec4(hi.y)) & (vec4(lo.y) <= a.hi.y)
        & (a.lo.z <= vec4(hi.z)) & (vec4(lo.z) <= a.hi.z);
    return Verdict(hit, hit, hit);
}

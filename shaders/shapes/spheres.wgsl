// Spheres as the elements of a tree. `src/geometry/sphere.rs` derives the allowances.

// The centre, then the radius.
alias Element = vec4<f32>;

// Two points that are read without arithmetic, and whose midpoint gives the element its key.
fn element_corners(sphere: Element) -> Aabb {
    return Aabb(sphere.xyz, sphere.xyz);
}

// A box that holds the element, up to one rounding.
fn element_box(sphere: Element) -> Aabb {
    let radius = sphere.w * BOX_GROWTH;
    return Aabb(sphere.xyz - radius, sphere.xyz + radius);
}

// Four elements, one to a component.
struct Quad {
    x: vec4<f32>,
    y: vec4<f32>,
    z: vec4<f32>,
    radius: vec4<f32>,
}

fn quad(a: Element, b: Element, c: Element, d: Element) -> Quad {
    let columns = transpose(mat4x4(a, b, c, d));
    return Quad(columns[0], columns[1], columns[2], columns[3]);
}

fn test_quad(a: Quad, b: Element, margin: f32) -> Verdict {
    let x = b.x - a.x;
    let y = b.y - a.y;
    let z = b.z - a.z;
    let reach = a.radius + b.w + margin;
    let excess = x * x + y * y + z * z - reach * reach;
    let allowance = reach * reach * RELATIVE_ALLOWANCE + ABSOLUTE_ALLOWANCE;
    return Verdict(max(max(abs(x), abs(y)), abs(z)) <= reach, excess <= allowance, excess < -allowance);
}

// The gap and normal of a pair that is, or may be, a contact.
fn sphere_contact(a: Element, b: Element, margin: f32) -> ContactGeometry {
    let offset = b.xyz - a.xyz;
    let scale = max(max(abs(offset.x), abs(offset.y)), abs(offset.z));
    var distance = 0.0;
    var normal = vec3(1.0, 0.0, 0.0);
    if scale >= COINCIDENT {
        // Scaled by a power of two, so that the squares cannot underflow. It is made from bits:
        // a compiler may undo a division by `scale`.
        let octave = bitcast<u32>(scale) & 0x7f800000u;
        let direction = offset * bitcast<f32>(0x7f000000u - octave);
        let size = length(direction);
        distance = size * bitcast<f32>(octave);
        normal = direction / size;
    }
    // Rounding must not put a contact's gap beyond the margin.
    let gap = min(distance - (a.w + b.w), margin);
    return ContactGeometry(array(normal.x, normal.y, normal.z), gap, array(0.0, 0.0));
}

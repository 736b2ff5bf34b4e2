// Sphere against sphere. `src/geometry/sphere.rs` derives the allowances.
// The including kernel declares `params`, and `PERIODIC`.

// From each `a` to the nearest image of `b`, on axes whose faces are `lo` and `hi`.
fn nearest_offset(a: vec4<f32>, b: vec4<f32>, lo: vec4<f32>, hi: vec4<f32>) -> vec4<f32> {
    let direct = b - a;
    if !PERIODIC {
        return direct;
    }
    // Neither distance is negative. Saying so keeps a compiler from regrouping the sum.
    let around = max(min(a, b) - lo, vec4(0.0)) + max(hi - max(a, b), vec4(0.0));
    return select(direct, select(around, -around, a < b), around < abs(direct));
}

// The gap and normal of a pair that is, or may be, a contact.
fn sphere_contact(a: Sphere, b: Sphere) -> ContactGeometry {
    let offset = nearest_offset(a, b, params.period.lo, params.period.hi).xyz;
    let scale = extent(offset);
    var distance = 0.0;
    var normal = vec3(1.0, 0.0, 0.0);
    if scale >= COINCIDENT {
        // Scaled first, so that the squares cannot underflow.
        let direction = offset * inverse_octave(scale);
        let size = length(direction);
        distance = size * octave(scale);
        normal = direction / size;
    }
    // Rounding must not put a contact's gap beyond the margin.
    let gap = min(distance - (a.w + b.w), params.gap_limit);
    return ContactGeometry(array(normal.x, normal.y, normal.z), gap, array(0.0, 0.0));
}

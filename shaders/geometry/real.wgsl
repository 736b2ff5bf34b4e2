// Scaling by powers of two. They are made from bits, since a compiler may undo a division.

// The largest absolute component.
fn extent(vector: vec3<f32>) -> f32 {
    return max(max(abs(vector.x), abs(vector.y)), abs(vector.z));
}

// The largest power of two that is at most this positive, normal number.
fn octave(value: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(value) & 0x7f800000u);
}

fn inverse_octave(value: f32) -> f32 {
    return bitcast<f32>(0x7f000000u - (bitcast<u32>(value) & 0x7f800000u));
}

// Whether a feature with these vertices is fast. The importing kernel declares `fast_bits`.

fn is_fast(corners: vec3<u32>) -> bool {
    let words = vec3(fast_bits[corners.x / 32u], fast_bits[corners.y / 32u], fast_bits[corners.z / 32u]);
    return any(((words >> (corners % 32u)) & vec3(1u)) == vec3(1u));
}

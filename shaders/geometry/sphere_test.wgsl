// What f32 proves of four pairs of spheres. `src/geometry/distance/sphere.rs` derives the error bounds.

#import shared/types

// The offsets between the centres are in `x`, `y` and `z`. In a periodic cell they may be off by `offset_error`.
fn test_spheres(x: vec4<f32>, y: vec4<f32>, z: vec4<f32>, reach: vec4<f32>, offset_error: f32) -> Verdicts {
    let excess = x * x + y * y + z * z - reach * reach;
    var error_bound = reach * reach * RELATIVE_ERROR_BOUND + ABSOLUTE_ERROR_BOUND;
    if PERIODIC {
        let error = offset_error + reach * IMAGE_ERROR_BOUND;
        error_bound += (2.0 * reach + error) * error;
    }
    return Verdicts(max(max(abs(x), abs(y)), abs(z)) <= reach, excess <= error_bound, excess < -error_bound);
}

// What f32 proves of a pair of spheres. `src/geometry/distance/sphere.rs` derives the error bounds.

#import shared/types

// In a periodic cell, the `offset` between the centres may be off by `offset_error`.
fn test_spheres(offset: vec3<f32>, reach: f32, offset_error: f32) -> Verdicts {
    let excess = offset.x * offset.x + offset.y * offset.y + offset.z * offset.z - reach * reach;
    var error_bound = reach * reach * RELATIVE_ERROR_BOUND + ABSOLUTE_ERROR_BOUND;
    if PERIODIC {
        let error = offset_error + reach * IMAGE_ERROR_BOUND;
        error_bound += (2.0 * reach + error) * error;
    }
    // A particle that is switched off has a negative reach.
    let is_possible = (excess <= error_bound) & (reach >= 0.0);
    return Verdicts(max(max(abs(offset.x), abs(offset.y)), abs(offset.z)) <= reach, is_possible, excess < -error_bound);
}

// The part of a vertex's motion that is its own. The importing kernel declares `params` and `tables`.

#import geometry/periodic
#import geometry/real

// The affine map that moves `x` by `translation + gradient (x - centre)`.
struct SharedMotion {
    gradient: mat3x3<f32>,
    centre: vec3<f32>,
    translation: vec3<f32>,
}

struct Residual {
    offset: vec3<f32>,
    // The size of all that was summed, since a compiler may do that in any order.
    terms: f32,
}

fn identity() -> mat3x3<f32> {
    return mat3x3(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
}

// In a periodic cell, that of the particle's nearest image.
fn residual_of(motion: SharedMotion, vertex: u32, before: vec3<f32>, now: vec3<f32>) -> Residual {
    var offset = now - before - motion.translation - motion.gradient * (before - motion.centre);
    var terms = abs(now) + abs(before) + abs(motion.translation) + absolute(motion.gradient) * (abs(before) + abs(motion.centre));
    if PERIODIC {
        let stencil = stencil_of(vertex);
        let wraps = round(matrix_at(stencil + CELL_INVERSE) * offset);
        offset -= vectors_of(stencil) * wraps;
        terms += absolute(matrix_at(stencil + CELL_ENDS)) * abs(wraps) + abs(three_floats(stencil + CELL_STARTS) * wraps);
    }
    return Residual(offset, extent(terms));
}

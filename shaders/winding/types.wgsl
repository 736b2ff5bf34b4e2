// What the inside tests share with the host. `src/gpu/winding/mod.rs` describes the fields.

#import shared/types

struct WindingParams {
    at: TableOffsets,
    bvh: CastTarget,
    level_starts: array<vec4<u32>, 3>,
    capacities: vec2<u32>,
    stop_above: vec2<u32>,
    triangles: u32,
    level: u32,
    first: u32,
    count: u32,
    @size(16) retries: u32,
}

struct WindingPoint {
    position: vec3<f32>,
    solid: u32,
}

struct WindingState {
    next: u32,
    sum: f32,
    error: f32,
    progress: u32,
}

// Integrals over triangles, with x counted from the centre. Lengths are in radii, which keeps fourth powers in range.
struct Cluster {
    centre: vec3<f32>,
    radius: f32,
    // Of the normal n, of 1, of x, of |x|² and of n xᵀ.
    normal: vec3<f32>,
    area: f32,
    offset: vec3<f32>,
    spread: f32,
    moment: mat3x3<f32>,
}

// Levels count from 1. The importing kernel declares `params`.
fn cluster_place(level: u32, number: u32) -> u32 {
    return params.level_starts[level / 4u][level % 4u] + number;
}

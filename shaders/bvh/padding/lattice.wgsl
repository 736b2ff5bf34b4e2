// Quantises features' AABBs to an integer lattice, as `src/geometry/lattice.rs` explains.

#import shared/types

fn lattice_place(position: vec3<f32>) -> vec3<i32> {
    let limit = vec3(params.lattice.limit);
    return LATTICE_ZERO + vec3<i32>(clamp(position, -limit, limit) * params.lattice.scale);
}

fn bounds_of(core: Aabb, radius: f32) -> Aabb {
    let steps = i32(clamp(radius, -2.0 * params.lattice.limit, 2.0 * params.lattice.limit) * params.lattice.scale);
    let reach = min(steps + params.lattice.padding, 2 * LATTICE_STEPS);
    return Aabb(bitcast<vec3<f32>>(lattice_place(core.lo) - reach), bitcast<vec3<f32>>(lattice_place(core.hi) + reach));
}

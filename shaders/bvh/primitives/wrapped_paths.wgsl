// Reads moving particles as AABBs, with the same functions as `vertices.wgsl`. Each path is moved so that it starts in
// its periodic cell.

#import bvh/padding/{padding}
#import geometry/aabb
#import geometry/periodic
#import shared/types

alias Input = Sphere;

fn primitive_corners(id: u32) -> Aabb {
    let stencil = stencil_of(id);
    let shift = -wraps_of(stencil, input[id].xyz);
    let start = image_offset(stencil, vec3(0.0), input[id].xyz, shift);
    let end = image_offset(stencil, vec3(0.0), input[id + params.ends].xyz, shift);
    return Aabb(min(start, end), max(start, end));
}

fn load_primitive(id: u32) -> PackedAabb {
    return pack_aabb(bounds_of(primitive_corners(id), input[id].w));
}

// Reads OBBs, with the same functions as `vertices.wgsl`. The last two rows of each hold its AABB.

#import bvh/padding/{padding}
#import geometry/aabb
#import shared/tables
#import shared/types

alias Input = Sphere;

fn primitive_corners(id: u32) -> Aabb {
    let last = params.obbs + OBB_ROWS * id + OBB_ROWS - 1u;
    return Aabb(input[last - 1u].xyz, input[last].xyz);
}

fn load_primitive(id: u32) -> PackedAabb {
    return pack_aabb(bounds_of(primitive_corners(id), input[vertices_of(BOX, id).x].w));
}

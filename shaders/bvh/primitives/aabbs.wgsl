// Reads a set of the caller's AABBs, with the same functions as `vertices.wgsl`.

#import geometry/aabb
#import shared/types

alias Input = PackedAabb;

fn primitive_corners(id: u32) -> Aabb {
    return unpack_aabb(input[id]);
}

fn load_primitive(id: u32) -> PackedAabb {
    return input[id];
}

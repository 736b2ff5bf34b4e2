// AABBs as the primitives of a BVH: the caller's own, or those of edges or faces.

#import geometry/aabb
#import shared/types

alias Primitive = PackedAabb;

fn primitive_aabb(primitive: Primitive) -> Aabb {
    return unpack_aabb(primitive);
}

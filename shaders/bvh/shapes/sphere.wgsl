// Spheres as the primitives of a BVH.

#import geometry/aabb
#import shared/types

alias Primitive = Sphere;

fn primitive_aabb(primitive: Primitive) -> Aabb {
    return sphere_aabb(primitive);
}

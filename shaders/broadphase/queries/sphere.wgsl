// Spheres as the queries of an overlap traversal.

#import geometry/aabb
#import shared/types

alias Query = Sphere;

fn query_aabb(query: Query) -> Aabb {
    return sphere_aabb(query);
}

// AABBs as the queries of an overlap traversal.

#import geometry/aabb
#import shared/types

alias Query = PackedAabb;

fn query_aabb(query: Query) -> Aabb {
    return unpack_aabb(query);
}

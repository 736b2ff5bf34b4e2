// Grows the AABBs of edges and faces by their radius.

#import geometry/aabb
#import shared/types

fn bounds_of(core: Aabb, radius: f32) -> Aabb {
    return grow(core, radius * AABB_GROWTH);
}

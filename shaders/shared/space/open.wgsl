// Pairs in open space, with the same functions as `periodic.wgsl`.

#import geometry/features
#import shared/types

struct Placement {
    key: U64,
    is_allowed: bool,
}

fn placement_of(key: U64) -> Placement {
    return Placement(key, true);
}

fn placed_offset(placement: Placement, a: vec3<f32>, b: vec3<f32>) -> vec3<f32> {
    return b - a;
}

fn placed(placement: Placement, pair: Pair) -> Pair {
    return pair;
}

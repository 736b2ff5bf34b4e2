// The test of CCD's candidates. The importing kernel declares `params`, `vertices` and `status`.

#import broadphase/feature_aabbs
#import geometry/aabb
#import geometry/advancement
#import shared/pairs
#import shared/types

// Whether a plain traversal would bring a pair to CCD, which may take others for grazing hits.
fn is_candidate(kind: u32, key: U64) -> bool {
    let corners = corners_of(kind, key);
    return aabbs_overlap(grow(aabb_of(corners.a.xyy), params.primitive_margin), aabb_of(corners.b));
}

// Whether conservative advancement proves a pair clear. For a safe step, a hit lowers `t_max`.
fn stays_clear(kind: u32, path: PairMotion, steps: u32) -> bool {
    let prunes = params.prunes == 1u;
    var t_max = 1.0;
    if prunes {
        t_max = bitcast<f32>(ONE_BITS - atomicLoad(&status.pruned));
    }
    let advancement = classify_motion(kind, path, prunes, t_max, steps);
    if prunes && advancement.is_hit {
        atomicMax(&status.pruned, ONE_BITS - bitcast<u32>(advancement.time));
    }
    return advancement.is_clear;
}

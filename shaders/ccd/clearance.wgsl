// The test of CCD's candidates. The importing kernel declares `params` and `status`.

#import geometry/advancement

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

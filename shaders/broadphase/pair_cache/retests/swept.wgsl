// Retests cached pairs along their motion, with the same function as `discrete.wgsl`.

#import broadphase/pair_cache/features
#import ccd/clearance
#import ccd/paths
#import geometry/aabb
#import shared/compact
#import shared/contact_key
#import shared/pairs
#import shared/types

// CCD may take a pair for a grazing hit that a traversal would not have brought to it.
fn is_candidate(key: U64) -> bool {
    let corners = corners_of(key_kind(key), key);
    return aabbs_overlap(grow(aabb_of(corners.a.xyy), params.primitive_margin), aabb_of(corners.b));
}

fn retest(first: u32, wanted: u32) -> vec2<u32> {
    var open = 0u;
    for (var bits = wanted; bits != 0u; bits &= bits - 1u) {
        open |= u32(is_candidate(key_at(first + firstTrailingBit(bits)))) << firstTrailingBit(bits);
    }
    pair_tests = countOneBits(open);
    // Most are clear after a few steps. The rest start again together, so that few invocations idle.
    for (var round = u32(params.sweep_steps <= FIRST_STEPS); round < 2u; round++) {
        for (var bits = open; bits != 0u; bits &= bits - 1u) {
            let key = key_at(first + firstTrailingBit(bits));
            let steps = select(FIRST_STEPS, params.sweep_steps, round == 1u);
            open ^= u32(stays_clear(key_kind(key), path_of(key), steps)) << firstTrailingBit(bits);
        }
    }
    return vec2(open, 0u);
}

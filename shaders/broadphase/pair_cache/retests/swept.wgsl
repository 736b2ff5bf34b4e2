// Retests cached pairs along their motion, with the same function as `discrete.wgsl`.

#import ccd/clearance
#import ccd/paths
#import shared/compact
#import shared/contact_key
#import shared/types

// The workgroup's pairs that outlast the first steps, by their place among its own, and each invocation's that are still open.
var<workgroup> requeued: array<u32, WORKGROUP * CANDIDATES_EACH>;
var<workgroup> requeued_count: atomic<u32>;
var<workgroup> open_pairs: array<atomic<u32>, WORKGROUP>;

// Every invocation must call this. Those that outlast the first steps are shared out evenly, and start again.
fn retest(first: u32, wanted: u32) -> vec2<u32> {
    let lane = first / CANDIDATES_EACH % WORKGROUP;
    let base = first - lane * CANDIDATES_EACH;
    var candidates = 0u;
    for (var bits = wanted; bits != 0u; bits &= bits - 1u) {
        let key = key_at(first + firstTrailingBit(bits));
        candidates |= u32(is_candidate(key_kind(key), key)) << firstTrailingBit(bits);
    }
    pair_tests = countOneBits(candidates);
    for (var bits = candidates; bits != 0u; bits &= bits - 1u) {
        let key = key_at(first + firstTrailingBit(bits));
        if !stays_clear(key_kind(key), path_of(key), min(params.sweep_steps, FIRST_STEPS)) {
            requeued[atomicAdd(&requeued_count, 1u)] = lane * CANDIDATES_EACH + firstTrailingBit(bits);
        }
    }
    workgroupBarrier();
    for (var turn = lane; turn < atomicLoad(&requeued_count); turn += WORKGROUP) {
        let place = requeued[turn];
        let key = key_at(base + place);
        if params.sweep_steps <= FIRST_STEPS || !stays_clear(key_kind(key), path_of(key), params.sweep_steps) {
            atomicOr(&open_pairs[place / CANDIDATES_EACH], 1u << (place % CANDIDATES_EACH));
        }
    }
    workgroupBarrier();
    return vec2(atomicLoad(&open_pairs[lane]), 0u);
}

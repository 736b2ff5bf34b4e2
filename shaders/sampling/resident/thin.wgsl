// Reads a queue of the drawn blocks' candidates. With `COUNTS` it sorts them into the bins of their hashes. Otherwise it
// requeues those below the cut for the narrowphase, and notes which are in or near contact by their distance in fixed point.
// One invocation takes CANDIDATES_EACH candidates. `shaders/narrowphase/candidates.wgsl` has the other bindings.

#import geometry/fixed_point
#import narrowphase/candidates
#import sampling/resident/state
#import shared/contact_key
#import shared/kinds
#import shared/types

const KINDS = SIMPLEX_PAIRS;
const EXCLUSIONS = true;
const SWEPT = false;

@group(0) @binding(7) var<storage, read_write> sampling: SamplerState;

// The bins, and then the tests of cold and of hot blocks.
var<workgroup> group_counts: array<atomic<u32>, SAMPLER_BINS + 2u>;

fn bin_of(key: U64) -> u32 {
    let hash = frame_hash(key.y, key.x);
    let shift = firstLeadingBit(hash | 16u) - 4u;
    return 16u * shift + (hash >> shift);
}

fn note_hit(key: U64) {
    let pair = fixed_point_pair(params.kind, held_start, vec3(held_radii, params.margin));
    if pair.distance <= pair.reach + pair.reach / 16 + pair.size / 64 {
        let features = features_in(params.kind);
        atomicStore(&sampling.features[feature_number(features.x, key_a(key))].last_hit, sampling.frame + 1u);
        atomicStore(&sampling.features[feature_number(features.y, key_b(key))].last_hit, sampling.frame + 1u);
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let first = first_candidate(group, lane);
    var kept = 0u;
    for (var i = 0u; i < CANDIDATES_EACH && first + i < plan.queue_count; i++) {
        let key = queue[first + i];
        if COUNTS && hold(key) {
            atomicAdd(&group_counts[bin_of(key)], 1u);
            atomicAdd(&group_counts[SAMPLER_BINS + heat_of(features_in(params.kind), key)], 1u);
        } else if !COUNTS && bin_of(key) < sampling.cut && hold(key) {
            note_hit(key);
            kept |= 1u << i;
        }
    }
    append_kept(lane, QUEUE, first, vec3(kept, 0u, 0u));
    for (var bin = lane; COUNTS && bin < SAMPLER_BINS + 2u; bin += WORKGROUP) {
        let count = atomicLoad(&group_counts[bin]);
        if count > 0u && bin < SAMPLER_BINS {
            atomicAdd(&sampling.bins[bin], count);
        } else if count > 0u {
            atomicAdd(&sampling.tests[bin - SAMPLER_BINS], count);
        }
    }
}

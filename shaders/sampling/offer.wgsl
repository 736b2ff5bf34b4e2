// Reads the pair samples. Bids for the new pairs that their steps lead to, and drops their other steps.
// One invocation takes one pair sample. `src/cpu/sampling/tested_pairs.rs` explains the bids.

#import sampling/random
#import sampling/steps
#import sampling/tested_pairs
#import sampling/types
#import shared/dispatch

const KINDS = SIMPLEX_PAIRS;
const EXCLUSIONS = true;

@group(0) @binding(0) var<uniform> params: SampleParams;
@group(0) @binding(1) var<uniform> progress: Progress;
@group(0) @binding(2) var<storage> tables: array<u32>;
@group(0) @binding(3) var<storage> beside: array<u32>;
@group(0) @binding(4) var<storage, read_write> pair_samples: array<PairSample>;
@group(0) @binding(5) var<storage, read_write> bids: array<atomic<u32>>;
@group(0) @binding(6) var<storage> seen: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let source = invocation_index(group, lane);
    if source >= progress.sources || !takes_part(source - lane, progress.pair_samples, progress.quota) {
        return;
    }
    var state = pair_samples[source].state;
    if (state & ALL_STEPS) == 0u {
        return;
    }
    let pair_sample = PairSample(pair_samples[source].key, 0.0, state);
    for (var steps = state & ALL_STEPS; steps != 0u; steps &= steps - 1u) {
        let step = firstTrailingBit(steps);
        let key = step_from(pair_sample, step);
        if any(key != pair_sample.key) && is_new(key) {
            atomicMax(&bids[slot_of(key, round_salt())], bid_of(source, step));
        } else {
            state ^= 1u << step;
        }
    }
    pair_samples[source].state = state;
}

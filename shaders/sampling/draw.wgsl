// Reads the leaf samples. Writes a round's draws after the pair samples' capacity, and bids for those that are new.
// One invocation draws one pair from its own stratum of the pool.

#import sampling/decode
#import sampling/pairs
#import sampling/random
#import sampling/tested_pairs
#import sampling/types
#import shared/dispatch
#import shared/hash

const KINDS = SIMPLEX_PAIRS;
const EXCLUSIONS = true;

@group(0) @binding(0) var<uniform> params: SampleParams;
@group(0) @binding(1) var<uniform> progress: Progress;
@group(0) @binding(2) var<uniform> sides: Sides;
@group(0) @binding(3) var<storage> leaf_samples: array<LeafSample>;
@group(0) @binding(4) var<storage> leaf_pairs: array<LeafPair>;
@group(0) @binding(5) var<storage> ids: array<u32>;
@group(0) @binding(6) var<storage> tables: array<u32>;
@group(0) @binding(7) var<storage> seen: array<u32>;
@group(0) @binding(8) var<storage, read_write> pair_samples: array<PairSample>;
@group(0) @binding(9) var<storage> pool_starts: array<u32>;
@group(0) @binding(10) var<storage, read_write> bids: array<atomic<u32>>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let number = invocation_index(group, lane);
    if number >= progress.sources {
        return;
    }
    let stretch = progress.pool / progress.sources;
    let salt = round_salt();
    let place = (salt % progress.pool + number * stretch + scramble(salt ^ scramble(number)) % stretch) % progress.pool;
    let count = params.leaf_samples - params.probe_leaf_samples;
    var leaf_sample = 0u;
    for (var stride = 1u << firstLeadingBit(count); stride > 0u; stride /= 2u) {
        leaf_sample += select(0u, stride, pool_starts[min(leaf_sample + stride, count)] <= place);
    }
    let pair = (place - pool_starts[leaf_sample]) / pair_weight(leaf_samples[params.probe_leaf_samples + leaf_sample].multiplier);
    let key = pair_of_leaf_sample(params.probe_leaf_samples + leaf_sample, pair);
    let is_offered = is_new(key);
    pair_samples[params.search_budget + number] = PairSample(key, FURTHEST, u32(is_offered));
    if is_offered {
        atomicMax(&bids[slot_of(key, salt)], bid_of(number, 0u));
    }
}

// Reads the bids. Writes which of each source's steps won, and how many.
// One invocation takes one pair sample or draw.

#import sampling/random
#import sampling/steps
#import sampling/types
#import shared/dispatch

@group(0) @binding(0) var<uniform> params: SampleParams;
@group(0) @binding(1) var<uniform> progress: Progress;
@group(0) @binding(2) var<storage> tables: array<u32>;
@group(0) @binding(3) var<storage> beside: array<u32>;
@group(0) @binding(4) var<storage> pair_samples: array<PairSample>;
@group(0) @binding(5) var<storage> bids: array<u32>;
@group(0) @binding(6) var<storage, read_write> winners: array<u32>;
@group(0) @binding(7) var<storage, read_write> winner_counts: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let source = invocation_index(group, lane);
    if source >= progress.sources {
        return;
    }
    let place = params.draws * params.search_budget + source;
    var won = 0u;
    if takes_part(source - lane, progress.pair_samples, progress.quota) && (pair_samples[place].state & ALL_STEPS) != 0u {
        let pair_sample = pair_samples[place];
        for (var steps = pair_sample.state & ALL_STEPS; steps != 0u; steps &= steps - 1u) {
            let step = firstTrailingBit(steps);
            won |= u32(bids[slot_of(offered_pair(pair_sample, step), round_salt())] == bid_of(source, step)) << step;
        }
    }
    winners[source] = won;
    winner_counts[source] = countOneBits(won);
}

// Reads the winners and their scanned counts. Appends as many to the pair samples as the round may, in order.
// One invocation takes one pair sample or draw.

#import sampling/steps
#import sampling/types
#import shared/dispatch

@group(0) @binding(0) var<uniform> params: SampleParams;
@group(0) @binding(1) var<uniform> progress: Progress;
@group(0) @binding(2) var<storage> tables: array<u32>;
@group(0) @binding(3) var<storage> beside: array<u32>;
@group(0) @binding(4) var<storage, read_write> pair_samples: array<PairSample>;
@group(0) @binding(5) var<storage> winners: array<u32>;
@group(0) @binding(6) var<storage> winners_before: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let source = invocation_index(group, lane);
    if source >= progress.sources || winners[source] == 0u {
        return;
    }
    let place = params.draws * params.search_budget + source;
    var pair_sample = pair_samples[place];
    var rank = winners_before[source];
    for (var steps = winners[source]; steps != 0u && rank < progress.quota; steps &= steps - 1u) {
        let step = firstTrailingBit(steps);
        pair_samples[progress.pair_samples + rank] = PairSample(offered_pair(pair_sample, step), pair_sample.excess, 0u);
        pair_sample.state ^= 1u << step;
        rank++;
    }
    pair_samples[place].state = pair_sample.state;
}

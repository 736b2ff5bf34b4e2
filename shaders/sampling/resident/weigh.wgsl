// Reads the contacts. In round 0 it writes each one's weight, and in round 1 their sum, which ends the frame.
// One invocation takes one contact, or does it all.

#import resident/summary
#import sampling/resident/state
#import shared/contact_key
#import shared/dispatch
#import shared/kinds
#import shared/types

const KINDS = SIMPLEX_PAIRS;

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<storage> pairs: array<U64>;
@group(0) @binding(2) var<storage, read_write> sampling: SamplerState;
@group(0) @binding(3) var<storage, read_write> weights: array<f32>;
@group(0) @binding(4) var<storage, read_write> summary: Summary;

var<workgroup> group_found: array<atomic<u32>, 2>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    if params.round == 0u && index < summary.status.count {
        let heat = heat_of(features_in(key_kind(pairs[index])), pairs[index]);
        weights[index] = sampling.weights[heat];
        atomicAdd(&group_found[heat], 1u);
    }
    workgroupBarrier();
    if params.round == 0u && lane < 2u {
        atomicAdd(&sampling.found[lane], atomicLoad(&group_found[lane]));
    } else if params.round == 1u && index == 0u {
        let found = vec2(atomicExchange(&sampling.found[0], 0u), atomicExchange(&sampling.found[1], 0u));
        summary.estimate = dot(vec2<f32>(found), sampling.weights);
        sampling.frame++;
    }
}

// Reads the hits that work items found, which follow the slots. Puts each query shape's best in its slot.
// WGSL has no atomics of 64 bits, so round 0 finds the least distance, round 1 the lowest feature there, and round 2 writes.
// One invocation takes one hit.

#import cast/hits
#import geometry/aabb
#import shared/dispatch
#import shared/types

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<uniform> plan: Plan;
@group(0) @binding(2) var<storage, read_write> hits: array<PackedHit>;
// For each slot, the complements of that distance and that feature.
@group(0) @binding(3) var<storage, read_write> best: array<array<atomic<u32>, 2>>;
@group(0) @binding(4) var<storage, read_write> status: Status;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    if index >= plan.pair_count {
        return;
    }
    let hit = hits[params.first + index];
    let slot = hit.query & QUERY_BITS;
    let distance = ~(bitcast<u32>(ordered(vec3(hit.distance)).x) ^ 0x80000000u);
    if params.round == 0u {
        atomicMax(&best[slot][0], distance);
    } else if params.round == 1u && atomicLoad(&best[slot][0]) == distance {
        atomicMax(&best[slot][1], ~hit.feature);
    } else if params.round == 2u && atomicLoad(&best[slot][1]) == ~hit.feature && is_better(hit, hits[slot]) {
        atomicAdd(&status.borderline, hit.query / BORDERLINE_HIT - hits[slot].query / BORDERLINE_HIT);
        hits[slot] = hit;
    }
}

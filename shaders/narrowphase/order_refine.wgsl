// Reads the pairs and the rows. Counts each bucket, and writes the order in which each pair came to it.
// One invocation takes one pair. Runs only if some row is long.

#import narrowphase/buckets
#import shared/dispatch
#import shared/types

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<uniform> plan: Plan;
@group(0) @binding(2) var<storage> pairs: array<U64>;
@group(0) @binding(3) var<storage> row_starts: array<u32>;
@group(0) @binding(4) var<storage, read_write> bucket_counts: array<atomic<u32>>;
@group(0) @binding(5) var<storage, read_write> arrivals: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    if index >= plan.pair_count {
        return;
    }
    let key = pairs[index];
    arrivals[index] = atomicAdd(&bucket_counts[bucket_of(key, row_of(key))], 1u);
}

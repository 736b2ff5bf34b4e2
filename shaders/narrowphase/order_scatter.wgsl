// Reads the pairs. Writes them grouped by row, or by bucket if the rows were refined.
// One invocation takes one pair.

#import narrowphase/buckets
#import shared/dispatch
#import shared/types

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<uniform> plan: Plan;
@group(0) @binding(2) var<storage> pairs: array<U64>;
@group(0) @binding(3) var<storage> row_starts: array<u32>;
@group(0) @binding(4) var<storage> bucket_starts: array<u32>;
@group(0) @binding(5) var<storage> arrivals: array<u32>;
@group(0) @binding(6) var<storage, read_write> grouped: array<U64>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    if index >= plan.pair_count {
        return;
    }
    let key = pairs[index];
    let row = row_of(key);
    var start = row.x;
    if plan.refined == 1u {
        start = bucket_starts[bucket_of(key, row)];
    }
    grouped[start + arrivals[index]] = key;
}

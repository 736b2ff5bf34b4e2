// Reads the pairs. Counts each row, and writes the order in which each pair came to its row.
// One invocation takes one pair.

#import narrowphase/rows
#import shared/dispatch
#import shared/types

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<uniform> plan: Plan;
@group(0) @binding(2) var<storage> pairs: array<U64>;
@group(0) @binding(3) var<storage, read_write> row_counts: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> arrivals: array<u32>;
@group(0) @binding(5) var<storage, read_write> status: Status;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    if index >= plan.pair_count {
        return;
    }
    let arrival = atomicAdd(&row_counts[row_number(pairs[index])], 1u);
    arrivals[index] = arrival;
    if arrival == SHORT_ROW {
        atomicStore(&status.long_rows, 1u);
    }
}

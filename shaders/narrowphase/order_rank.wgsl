// Reads the grouped pairs. Writes them in key order.
// One invocation takes one pair, and counts those of its group that come before it.

#import narrowphase/buckets
#import narrowphase/rows
#import shared/dispatch
#import shared/types

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<uniform> plan: Plan;
@group(0) @binding(2) var<storage> grouped: array<U64>;
@group(0) @binding(3) var<storage> row_starts: array<u32>;
@group(0) @binding(4) var<storage> bucket_starts: array<u32>;
@group(0) @binding(5) var<storage, read_write> pairs: array<U64>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    if index >= plan.pair_count {
        return;
    }
    let key = grouped[index];
    var span = row_of(key);
    if plan.refined == 1u {
        let bucket = bucket_of(key, span);
        span = vec2(bucket_starts[bucket], bucket_starts[bucket + 1u]);
    } else if span.y - span.x > SHORT_ROW {
        // The recording has no buckets, and will be repeated with them.
        return;
    }
    var place = span.x;
    for (var other = span.x; other < span.y; other++) {
        place += u32(grouped[other].x < key.x);
    }
    pairs[place] = key;
}

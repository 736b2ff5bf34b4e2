// The second half of a reduce-then-scan prefix sum. Reads the blocks' sums. Replaces each value by the sum of
// those before it.
// One workgroup takes one block, and adds up the earlier blocks itself: it may not wait for them.

#import shared/group_scan

@group(0) @binding(0) var<storage> block_sums: array<u32>;
@group(0) @binding(1) var<storage, read_write> values: array<vec4<u32>>;

const SHARE = SCAN_BLOCK / 4u / WORKGROUP;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    var earlier = 0u;
    for (var block = lane; block < group.x; block += WORKGROUP) {
        earlier += block_sums[block];
    }
    var before = group_scan(lane, earlier).total;

    let begin = (group.x * WORKGROUP + lane) * SHARE;
    var sum = vec4(0u);
    for (var place = begin; place < begin + SHARE; place++) {
        sum += values[place];
    }
    before += group_scan(lane, dot(sum, vec4(1u))).before;
    for (var place = begin; place < begin + SHARE; place++) {
        let four = values[place];
        values[place] = before + vec4(0u, four.x, four.x + four.y, four.x + four.y + four.z);
        before += dot(four, vec4(1u));
    }
}

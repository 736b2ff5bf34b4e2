// The first half of a reduce-then-scan prefix sum. Reads whole blocks of SCAN_BLOCK values. Writes each block's sum.
// One workgroup takes one block.

@group(0) @binding(0) var<storage> values: array<vec4<u32>>;
@group(0) @binding(1) var<storage, read_write> block_sums: array<u32>;

var<workgroup> total: atomic<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    var sum = vec4(0u);
    for (var place = lane; place < SCAN_BLOCK / 4u; place += WORKGROUP) {
        sum += values[group.x * (SCAN_BLOCK / 4u) + place];
    }
    atomicAdd(&total, dot(sum, vec4(1u)));
    workgroupBarrier();
    if lane == 0u {
        block_sums[group.x] = atomicLoad(&total);
    }
}

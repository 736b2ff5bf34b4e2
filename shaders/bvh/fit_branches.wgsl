// Reads the leaves' AABBs and the pyramid. Writes the internal nodes' AABBs, and then their sizes for a new
// BVH or its growth for a refit, as `src/job/update.rs` defines it.
// One invocation takes one internal node, whose AABB is a range query on the pyramid.

#import bvh/batch
#import bvh/lazy
#import bvh/nodes
#import bvh/pyramid
#import geometry/aabb
#import shared/types

@group(0) @binding(0) var<uniform> params: BuildParams;
@group(0) @binding(1) var<uniform> bvhs: BvhSet;
@group(0) @binding(2) var<storage> pyramid: array<Aabb>;
@group(0) @binding(3) var<storage, read_write> nodes: array<Node>;
@group(0) @binding(4) var<storage, read_write> sizes: array<f32>;
@group(0) @binding(5) var<storage, read_write> status: Status;

var<workgroup> group_growth: atomic<u32>;

// The AABB of the leaves from `first` up to `end`, from at most two blocks of each level but the top one, `params.step`.
fn range_aabb(first: u32, end: u32) -> Aabb {
    var aabb = block_aabb(0u, first);
    var begin = first + 1u;
    while begin < end {
        let level = min(min(firstTrailingBit(begin), firstLeadingBit(end - begin)), params.step);
        aabb = join(aabb, block_aabb(level, begin >> level));
        begin += 1u << level;
    }
    return aabb;
}

fn fit(branch: u32) {
    let node = bvh.base.nodes + 2u * branch;
    var first = nodes[node].link;
    while (first & 1u) == 0u {
        first = nodes[bvh.base.nodes + first].link;
    }
    let aabb = range_aabb(first / 2u, nodes[node].escape / 2u);
    nodes[node].lo = aabb.lo;
    nodes[node].hi = aabb.hi;

    // Particles that are switched off have inverted AABBs.
    let size = dot(max(aabb.hi - aabb.lo, vec3(0.0)), vec3(1.0)) + SMALLEST_SIZE;
    if params.is_new == 1u {
        sizes[node / 2u] = size;
        return;
    }
    let built = sizes[node / 2u];
    let ratio = min(size, MAX_SIZE_RATIO * built) / built;
    atomicAdd(&group_growth, u32(ratio * ratio * ratio * f32(GROWTH_UNIT) + 0.5));
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let branch = own_leaf(group, lane);
    let branches = branch_count(bvhs[bvh.base.bvh].leaf_count);
    if branch < branches && !aabbs_hold() {
        fit(branch);
    }
    workgroupBarrier();
    let growth = atomicLoad(&group_growth);
    if lane == 0u && growth > 0u {
        // The sum may wrap later, but whoever takes it past the limit sees that.
        let sum = atomicAdd(&status.growth[bvh.base.bvh], growth) + growth;
        if params.max_growth > 0u && sum > branches * params.max_growth {
            atomicOr(&status.degraded, 1u << bvh.base.bvh);
            atomicOr(&status.flags, select(0u, STOPPED, params.rebuilds_if == 0u));
        }
    }
}

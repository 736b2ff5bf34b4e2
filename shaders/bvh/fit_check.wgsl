// Reads the sorted primitives and the leaves' old AABBs. Marks the BVH if a primitive has left its AABB.
// One invocation takes one leaf.

#import bvh/batch
#import bvh/lazy
#import bvh/leaf_aabb
#import bvh/nodes
#import bvh/shapes/{shape}
#import shared/types

@group(0) @binding(0) var<uniform> params: BuildParams;
@group(0) @binding(1) var<uniform> bvhs: BvhSet;
@group(0) @binding(2) var<storage> sorted_primitives: array<Primitive>;
@group(0) @binding(3) var<storage> nodes: array<Node>;
@group(0) @binding(4) var<storage, read_write> status: Status;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let leaf = own_leaf(group, lane);
    if leaf >= bvhs[bvh.base.bvh].leaf_count {
        return;
    }
    let tight = tight_aabb(leaf);
    let node = nodes[bvh.base.nodes + leaf_node(leaf)];
    // Strictly inside, which leaves the one float that undoes a rounding.
    if !all((node.lo < tight.lo) & (tight.hi < node.hi)) && aabbs_hold() {
        atomicOr(&status.escaped, 1u << bvh.base.bvh);
    }
}

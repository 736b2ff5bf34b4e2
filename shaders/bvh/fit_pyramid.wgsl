// Reads level `params.step` of the pyramid, the leaves being level 0. Writes PYRAMID_LEVELS more.
// One invocation joins two blocks, and its workgroup goes on as a parallel reduction.
//
// A refit from the leaves up would need atomics that order memory between workgroups.

#import bvh/batch
#import bvh/lazy
#import bvh/pyramid
#import geometry/aabb
#import shared/types

@group(0) @binding(0) var<uniform> params: BuildParams;
@group(0) @binding(1) var<uniform> bvhs: BvhSet;
@group(0) @binding(2) var<storage> nodes: array<Node>;
@group(0) @binding(3) var<storage, read_write> pyramid: array<Aabb>;
@group(0) @binding(4) var<storage, read_write> status: Status;

const_assert 1u << PYRAMID_LEVELS == 2u * WORKGROUP;

var<workgroup> joined: array<Aabb, WORKGROUP>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let share = share_of(group, true, (2u * WORKGROUP) << params.step);
    let whole_blocks = bvhs[params.bvhs[share.member].base.bvh].leaf_count >> (params.step + 1u);
    if share.group * WORKGROUP >= whole_blocks {
        return;
    }
    let blocks = select(whole_blocks, 0u, aabbs_hold());
    let block = share.group * WORKGROUP + lane;
    var aabb: Aabb;
    if block < blocks {
        aabb = join(block_aabb(params.step, 2u * block), block_aabb(params.step, 2u * block + 1u));
    }
    for (var rise = 0u; rise < PYRAMID_LEVELS; rise++) {
        let width = 1u << rise;
        if (lane & (width - 1u)) == 0u && block + width <= blocks {
            if rise > 0u {
                aabb = join(aabb, joined[lane + width / 2u]);
            }
            joined[lane] = aabb;
            pyramid[pyramid_place(params.step + 1u + rise, block >> rise)] = aabb;
        }
        workgroupBarrier();
    }
}

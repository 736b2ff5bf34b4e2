// One dispatch updates a batch of BVHs, each with its own run of workgroups. The importing kernel declares `params`.

#import shared/dispatch
#import shared/types

// The BVH that this invocation works on. WGSL takes it to vary by lane, so no barrier may depend on it.
var<private> bvh: BvhParams;

// A workgroup's BVH in the batch, and its number within that BVH's run.
struct Share {
    member: u32,
    group: u32,
}

// For a dispatch whose workgroups each take so many primitives, or leaves. It sets `bvh`.
fn share_of(group: vec3<u32>, of_leaves: bool, each: u32) -> Share {
    var share = Share(0u, group_index(group));
    for (; share.member + 1u < params.bvh_count; share.member++) {
        let member = params.bvhs[share.member];
        let groups = div_ceil(select(member.count, member.leaf_capacity, of_leaves), each);
        if share.group < groups {
            break;
        }
        share.group -= groups;
    }
    bvh = params.bvhs[share.member];
    return share;
}

// These set `bvh`, and give the invocation's number within it. That may lie beyond the last.
fn own_primitive(group: vec3<u32>, lane: u32) -> u32 {
    return share_of(group, false, WORKGROUP).group * WORKGROUP + lane;
}

fn own_leaf(group: vec3<u32>, lane: u32) -> u32 {
    return share_of(group, true, WORKGROUP).group * WORKGROUP + lane;
}

// A word has a bit for each of 32 primitives.
fn own_word(group: vec3<u32>, lane: u32) -> u32 {
    return share_of(group, false, 32u * WORKGROUP).group * WORKGROUP + lane;
}

// Where the BVH starts in the buffers that have a value for each leaf.
fn first_leaf() -> u32 {
    return bvh.base.nodes / 2u;
}

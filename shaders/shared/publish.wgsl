// Reads the status and the BVHs after a resident search. Writes the status that the caller's kernels bind.
// One invocation does it all.

#import shared/contacts
#import shared/dispatch
#import shared/types

@group(0) @binding(0) var<uniform> params: PublishParams;
@group(0) @binding(1) var<uniform> bvhs: BvhSet;
@group(0) @binding(2) var<storage, read_write> status: Status;
@group(0) @binding(3) var<storage, read_write> published: TangencyStatus;

const_assert TANGENCY_WORKGROUP == WORKGROUP && DISPATCH_WIDTH == 4096u && FEATURE_BITS == 29u && FLAG_BITS == 3u;
const_assert TANGENCY_VERTEX_FACE == VERTEX_FACE && TANGENCY_BOX_BOX == BOX_BOX && BORDERLINE_FLAG == 1u && DUPLICATE_FLAG == 2u;

@compute @workgroup_size(1)
fn main() {
    var is_unfinished = atomicLoad(&status.flags) != 0u;
    for (var bvh = 0u; bvh < MAX_SETS; bvh++) {
        is_unfinished |= ((params.traversed >> bvh) & 1u) == 1u && bvhs[bvh].leaf_count == 0u;
    }
    let needed = atomicLoad(&status.appended[PAIRS]);
    var flags = select(0u, TANGENCY_OVERFLOW, needed > params.capacity) | select(0u, TANGENCY_UNFINISHED, is_unfinished);
    if atomicLoad(&status.bad_vertex) != 0u {
        flags = TANGENCY_BAD_POSITION;
    }
    let count = select(0u, needed, flags == 0u);
    let groups = groups_for(count);
    let missed = published.missed + u32(flags != 0u);
    let most_needed = max(published.most_needed, needed);
    published = TangencyStatus(array(groups.x, groups.y, groups.z), count, flags, needed, published.recordings + 1u, missed, most_needed);
}

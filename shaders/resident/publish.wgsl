// Reads the status and the BVHs after a resident search. Writes the status that the caller's kernels bind.
// One invocation does it all.

#import resident/summary
#import shared/contacts
#import shared/dispatch
#import shared/types

@group(0) @binding(0) var<uniform> params: PublishParams;
@group(0) @binding(1) var<uniform> bvhs: BvhSet;
@group(0) @binding(2) var<storage, read_write> status: Status;
@group(0) @binding(3) var<storage, read_write> summary: Summary;

const_assert TANGENCY_WORKGROUP == WORKGROUP && DISPATCH_WIDTH == 4096u && FEATURE_BITS == 29u && FLAG_BITS == 3u;
const_assert TANGENCY_VERTEX_FACE == VERTEX_FACE && TANGENCY_BOX_BOX == BOX_BOX && BORDERLINE_FLAG == 1u && DUPLICATE_FLAG == 2u;
const_assert TANGENCY_EDGE_FACE == EDGE_FACE && TANGENCY_BOX == BOX && TANGENCY_SPECULATIVE == SPECULATIVE && UNSAVED_FLAG == 4u;

@compute @workgroup_size(1)
fn main() {
    var is_unfinished = atomicLoad(&status.flags) != 0u;
    for (var bvh = 0u; bvh < MAX_SETS; bvh++) {
        is_unfinished |= ((params.traversed >> bvh) & 1u) == 1u && bvhs[bvh].leaf_count == 0u;
    }
    let needed = select(params.queries, atomicLoad(&status.appended[PAIRS]), params.queries == TANGENCY_NONE);
    var flags = select(0u, TANGENCY_OVERFLOW, needed > params.capacity) | select(0u, TANGENCY_UNFINISHED, is_unfinished);
    if atomicLoad(&status.bad_vertex) != 0u {
        flags = TANGENCY_BAD_POSITION;
    }
    let count = select(0u, needed, flags == 0u);
    let groups = groups_for(count);
    let last = summary.status;
    let missed = last.missed + u32(flags != 0u);
    let most_needed = max(last.most_needed, needed);
    summary.status = TangencyStatus(array(groups.x, groups.y, groups.z), count, flags, needed, last.recordings + 1u, missed, most_needed);
    summary.borderline = atomicLoad(&status.borderline);
    summary.safe_step = select(0.0, bitcast<f32>(ONE_BITS - atomicLoad(&status.pruned)), flags == 0u && params.has_safe_step == 1u);
    atomicStore(&summary.unsaved, 0u);
    summary.is_cut_short = 0u;
    summary.estimate = f32(count);
}

// Reads a queue of candidates, all of one kind. Appends those that conservative advancement cannot prove to
// stay clear, and for a safe step lowers `t_max` to each hit.
// Most are clear after a few steps. So in the first pass an invocation takes CANDIDATES_EACH candidates that far, and
// requeues the rest. In the second it takes one. `shaders/narrowphase/candidates.wgsl` has the bindings.

#import ccd/clearance
#import ccd/paths
#import narrowphase/candidates
#import shared/compact
#import shared/dispatch

const SWEPT = true;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let each = select(CANDIDATES_EACH, 1u, params.is_requeued == 1u);
    let requeues = params.is_requeued == 0u && params.sweep_steps > FIRST_STEPS;
    let first = (params.first + invocation_index(group, lane)) * each;
    var open = 0u;
    for (var i = 0u; i < each && first + i < plan.queue_count; i++) {
        if !PERIODIC && params.is_framed == 1u && !is_candidate(params.kind, queue[first + i]) {
            continue;
        }
        if hold(queue[first + i]) {
            pair_tests += 1u - params.is_requeued;
            let path = placed_path(held_placement, held_start, held_end, held_codes);
            open |= u32(!stays_clear(params.kind, path, select(params.sweep_steps, FIRST_STEPS, requeues))) << i;
        }
    }
    append_kept(lane, select(PAIRS, QUEUE, requeues), first, vec3(open, 0u, 0u));
}

// Reads a queue of candidates, all of one kind. Appends those that conservative advancement cannot prove to
// stay clear, and for a safe step lowers `t_max` to each hit.
// One invocation takes CANDIDATES_EACH candidates. `shaders/narrowphase/candidates.wgsl` has the bindings.

#import ccd/clearance
#import ccd/paths
#import narrowphase/candidates

const SWEPT = true;

fn held_stays_clear(steps: u32) -> bool {
    return stays_clear(params.kind, placed_path(held_placement, held_start, held_end, held_codes), steps);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let first = first_candidate(group, lane);
    var open = 0u;
    for (var i = 0u; i < CANDIDATES_EACH && first + i < plan.queue_count; i++) {
        if hold(queue[first + i]) {
            pair_tests++;
            open |= u32(!held_stays_clear(min(params.sweep_steps, FIRST_STEPS))) << i;
        }
    }
    // Most are clear by now. The rest start again together, so that few invocations idle.
    for (var bits = select(open, 0u, params.sweep_steps <= FIRST_STEPS); bits != 0u; bits &= bits - 1u) {
        let i = firstTrailingBit(bits);
        hold(queue[first + i]);
        open ^= u32(held_stays_clear(params.sweep_steps)) << i;
    }
    append_kept(lane, first, open, 0u, 0u);
}

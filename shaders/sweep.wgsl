// Reads a queue of candidates, all of one kind. Appends those that are not proven to stay clear, and
// for a safe step lowers the horizon to each hit.
// `common/candidates.wgsl` has its bindings and each invocation's share.

const ONE_BITS = 0x3f800000u;
const FIRST_STEPS = 4u;

fn held_stays_clear(steps: u32) -> bool {
    let prunes = params.prunes == 1u;
    var horizon = 1.0;
    if prunes {
        horizon = bitcast<f32>(ONE_BITS - atomicLoad(&status.pruned));
    }
    let approach = judge_path(params.kind, path_between(held_start, held_end, held_codes), prunes, horizon, steps);
    if prunes && approach.is_hit {
        atomicMax(&status.pruned, ONE_BITS - bitcast<u32>(approach.time));
    }
    return approach.is_clear;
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
    append_kept(lane, first, open, 0u);
}

// Reads the status after round `params.round` of a traversal. Writes the sizes of the indirect dispatches
// that follow, and after the last round readies the status for the next traversal.
// One invocation does it all. A search that must be repeated is neither ordered nor given geometry.

#import broadphase/lanes
#import shared/dispatch
#import shared/types

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<storage, read_write> status: Status;
@group(0) @binding(2) var<storage, read_write> plan: Plan;

// Returns how many candidates the queue holds. Those of a full one are tested too, so that a hopeless
// query soon passes its limit.
fn end_traversal() -> u32 {
    for (var round = 0u; round < SPLIT_ROUNDS; round++) {
        atomicMax(&status.work_needed, atomicExchange(&status.work[round], 0u));
    }
    let queued = atomicExchange(&status.appended[QUEUE], 0u);
    atomicMax(&status.queue_needed[params.traversal], queued);
    if queued > params.capacities[QUEUE] {
        atomicOr(&status.flags, QUEUE_OVERFLOW);
    }
    return min(queued, params.capacities[QUEUE]);
}

@compute @workgroup_size(1)
fn main() {
    var work = 0u;
    var queued = 0u;
    if params.round < SPLIT_ROUNDS {
        work = atomicLoad(&status.work[params.round]);
    } else {
        queued = end_traversal();
    }
    let flags = atomicLoad(&status.flags);
    // Traversals go on past a full queue, to learn how large it must be.
    work *= u32((flags & ~QUEUE_OVERFLOW) == 0u);
    let found = atomicLoad(&status.appended[PAIRS]);
    let pairs = select(0u, found, flags == 0u && found <= params.capacities[PAIRS]);
    let refined = atomicLoad(&status.long_rows);
    plan = Plan(
        groups_for(work * lanes_each(work)),
        work,
        groups_for(div_ceil(queued, select(CANDIDATES_EACH, 1u, params.is_requeued == 1u))),
        queued,
        groups_for(pairs),
        pairs,
        groups_for(refined * pairs),
        refined,
        vec3(refined * div_ceil(pairs + 1u, SCAN_BLOCK), 1u, 1u),
        plan.skin,
    );
}

// Reads the status after walk `params.round`. Writes the sizes of the indirect dispatches that follow.
// One invocation does it all. A search that must be repeated gets no further work.

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<storage, read_write> status: Status;
@group(0) @binding(2) var<storage, read_write> plan: Plan;

fn groups_for(invocations: u32) -> vec3<u32> {
    let groups = div_ceil(invocations, WORKGROUP);
    return vec3(min(groups, DISPATCH_WIDTH), div_ceil(groups, DISPATCH_WIDTH), 1u);
}

@compute @workgroup_size(1)
fn main() {
    let sound = atomicLoad(&status.flags) == 0u;
    var work = 0u;
    if sound && params.round < SPLIT_ROUNDS {
        work = atomicLoad(&status.work[params.round]);
    }
    let found = atomicLoad(&status.pairs);
    let pairs = select(0u, found, sound && found <= params.pair_capacity);
    let refined = atomicLoad(&status.long_rows);
    plan = Plan(
        groups_for(work),
        work,
        groups_for(pairs),
        pairs,
        groups_for(refined * pairs),
        refined,
        vec3(refined * div_ceil(pairs + 1u, SCAN_BLOCK), 1u, 1u),
        0u,
    );
}

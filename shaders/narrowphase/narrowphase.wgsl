// Reads a queue of candidates, all of one kind. Appends those that are, or may be, contacts.
// With `COUNTS_ONLY` it only counts those that it would test.
// One invocation takes CANDIDATES_EACH candidates. `candidates.wgsl` has the bindings, and a file in
// `shaders/narrowphase/tests/` the test.

#import narrowphase/candidates
#import narrowphase/surface/{keep}
#import narrowphase/tests/{test}
#import shared/pairs
#import shared/types

const SWEPT = false;

fn key_at(place: u32) -> U64 {
    return queue[place];
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let first = first_candidate(group, lane);
    var possible = 0u;
    var borderline = 0u;
    for (var i = 0u; i < CANDIDATES_EACH && first + i < plan.queue_count; i++) {
        if !is_wanted(first + i) {
            continue;
        }
        let is_admitted = hold(queue[first + i]) || (ADJACENT && share_one_vertex(held_corners));
        pair_tests += u32(is_admitted);
        if is_admitted && !COUNTS_ONLY {
            let verdict = classify_candidate(queue[first + i]);
            possible |= u32(verdict.possible) << i;
            borderline |= u32(verdict.possible && !verdict.certain) << i;
        }
    }
    let surface = surface_verdicts(first, possible);
    append_kept(lane, PAIRS, first, vec3(surface.x, surface.x & (borderline | surface.y), surface.z));
}

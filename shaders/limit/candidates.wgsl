// Reads a queue of candidates, all of one kind. Appends those that some fractions of their vertices' motion might bring together.
// One invocation takes CANDIDATES_EACH candidates. `shaders/narrowphase/candidates.wgsl` has the bindings.

#import geometry/advancement
#import limit/plane
#import narrowphase/candidates
#import shared/compact

const SWEPT = true;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let first = first_candidate(group, lane);
    var open = 0u;
    for (var i = 0u; i < CANDIDATES_EACH && first + i < plan.queue_count; i++) {
        if hold(queue[first + i]) && pair_mode(vec2<u32>(held_codes)) != AS_DISCRETE {
            pair_tests++;
            let slab = slab_of(params.kind, for_limit(path_between(held_start, held_end, held_codes, 0.0)), held_start, held_end);
            let wanted = room_wanted(slab);
            open |= u32(wanted.x + wanted.y >= slab.room) << i;
        }
    }
    append_kept(lane, PAIRS, first, vec3(open, 0u, 0u));
}

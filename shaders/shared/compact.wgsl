// Stream compaction: how a workgroup reserves output, in PAIRS or the QUEUE, and reports its work. Every
// invocation must call `reserve_output` and `report_work`. The importing kernel declares `params` and `status`.

struct Reservation {
    first: u32,
    // Whether the workgroup should run another batch.
    go_on: bool,
}

var<private> pair_tests: u32;
var<private> borderline_pairs: u32;

var<workgroup> group_pairs: atomic<u32>;
var<workgroup> group_busy: atomic<u32>;
var<workgroup> group_reservation: Reservation;
var<workgroup> group_steps: atomic<u32>;
var<workgroup> group_tests: atomic<u32>;
var<workgroup> group_borderline: atomic<u32>;

// Returns the offset of `count` pairs in the workgroup's reservation, which `group_reservation` gives after
// the next barrier.
fn reserve_output(lane: u32, output: u32, count: u32, busy: bool) -> u32 {
    let offset = atomicAdd(&group_pairs, count);
    if busy {
        atomicStore(&group_busy, 1u);
    }
    workgroupBarrier();
    if lane == 0u {
        let total = atomicExchange(&group_pairs, 0u);
        var reservation = Reservation(0u, atomicExchange(&group_busy, 0u) == 1u);
        if total > 0u {
            reservation.first = atomicAdd(&status.appended[output], total);
        }
        // Stopping keeps a mistaken query short, and the count far from wrapping.
        if reservation.first + total > params.stop_above[output] {
            atomicOr(&status.flags, STOPPED);
            reservation.go_on = false;
        }
        group_reservation = reservation;
    }
    return offset;
}

// How many of `count` pairs fit. If not all, the count in the status tells the host so.
fn fitting(output: u32, first: u32, count: u32) -> u32 {
    return min(count, params.capacities[output] - min(first, params.capacities[output]));
}

fn report_work(lane: u32, steps: u32) {
    atomicAdd(&group_steps, steps);
    atomicAdd(&group_tests, pair_tests);
    atomicAdd(&group_borderline, borderline_pairs);
    workgroupBarrier();
    if lane != 0u {
        return;
    }
    let visited = atomicLoad(&group_steps);
    if atomicAdd(&status.nodes_visited[0], visited) > ~visited {
        atomicAdd(&status.nodes_visited[1], 1u);
    }
    let tests = atomicLoad(&group_tests);
    if atomicAdd(&status.pair_tests[0], tests) > ~tests {
        atomicAdd(&status.pair_tests[1], 1u);
    }
    let borderline = atomicLoad(&group_borderline);
    if borderline > 0u {
        atomicAdd(&status.borderline, borderline);
    }
}

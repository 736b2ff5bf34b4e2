// An exclusive prefix sum over the WORKGROUP invocations of one workgroup.

const SCAN_RUN = 8u;

var<workgroup> scan_values: array<u32, WORKGROUP>;
var<workgroup> scan_runs: array<u32, WORKGROUP / SCAN_RUN>;
var<workgroup> scan_total: u32;

struct Scanned {
    before: u32,
    total: u32,
}

// Every invocation must call this. It may be called again at once.
fn group_scan(lane: u32, value: u32) -> Scanned {
    scan_values[lane] = value;
    workgroupBarrier();
    if lane < WORKGROUP / SCAN_RUN {
        var sum = 0u;
        for (var i = lane * SCAN_RUN; i < (lane + 1u) * SCAN_RUN; i++) {
            let next = scan_values[i];
            scan_values[i] = sum;
            sum += next;
        }
        scan_runs[lane] = sum;
    }
    workgroupBarrier();
    if lane == 0u {
        var sum = 0u;
        for (var run = 0u; run < WORKGROUP / SCAN_RUN; run++) {
            let next = scan_runs[run];
            scan_runs[run] = sum;
            sum += next;
        }
        scan_total = sum;
    }
    workgroupBarrier();
    return Scanned(scan_values[lane] + scan_runs[lane / SCAN_RUN], scan_total);
}

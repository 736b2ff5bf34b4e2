// An exclusive prefix sum over the WORKGROUP invocations of one workgroup.

const SCAN_RUN = 8u;

var<workgroup> scan_values: array<u32, WORKGROUP>;
var<workgroup> scan_runs: array<u32, WORKGROUP / SCAN_RUN>;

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
    var scanned = Scanned(scan_values[lane], 0u);
    for (var run = 0u; run < WORKGROUP / SCAN_RUN; run++) {
        let sum = scan_runs[run];
        scanned.before += select(0u, sum, run < lane / SCAN_RUN);
        scanned.total += sum;
    }
    return scanned;
}

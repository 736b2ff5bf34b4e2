// Reads a queue of candidates, all of one kind. Appends those that are, or may be, contacts.
// With `TALLY` it only counts those that it would test.
// One invocation takes CANDIDATES_EACH of them, so that its workgroup reserves output only once.

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<uniform> plan: Plan;
@group(0) @binding(2) var<storage> queue: array<Wide>;
@group(0) @binding(3) var<storage> vertices: array<Sphere>;
@group(0) @binding(4) var<storage> tables: array<u32>;
@group(0) @binding(5) var<storage, read_write> status: Status;
@group(0) @binding(6) var<storage, read_write> pairs: array<Wide>;

const_assert CANDIDATES_EACH <= 32u;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let first = group_index(group) * WORKGROUP * CANDIDATES_EACH + lane;
    var possible = 0u;
    var borderline = 0u;
    for (var i = 0u; i < CANDIDATES_EACH && first + i * WORKGROUP < plan.queue_count; i++) {
        let key = queue[first + i * WORKGROUP];
        let corners = corners_of(params.kind, key);
        let is_admitted = admits(params.kind, key, corners);
        pair_tests += u32(is_admitted);
        if is_admitted && !TALLY {
            let verdict = judge(params.kind, pair_of(corners), params.margin);
            possible |= u32(verdict.possible) << i;
            borderline |= u32(verdict.possible && !verdict.certain) << i;
        }
    }
    borderline_pairs = countOneBits(borderline);

    let count = countOneBits(possible);
    let offset = claim_room(lane, PAIRS, count, false);
    var place = workgroupUniformLoad(&group_room).first + offset;
    for (var bits = select(0u, possible, fitting(PAIRS, place, count) == count); bits != 0u; bits &= bits - 1u) {
        let i = firstTrailingBit(bits);
        pairs[place] = queue[first + i * WORKGROUP] | Wide(((borderline >> i) & 1u) * BORDERLINE_FLAG, 0u);
        place++;
    }
    report_work(lane, 0u);
}

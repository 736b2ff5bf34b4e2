// Reads a queue of candidates, all of one kind. Appends those that are, or may be, contacts.
// One invocation takes CANDIDATES_EACH of them, so that its workgroup reserves output only once.

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<uniform> plan: Plan;
@group(0) @binding(2) var<storage> queue: array<Wide>;
@group(0) @binding(3) var<storage> vertices: array<Sphere>;
@group(0) @binding(4) var<storage> tables: array<u32>;
@group(0) @binding(5) var<storage, read_write> status: Status;
@group(0) @binding(6) var<storage, read_write> pairs: array<Wide>;

const_assert CANDIDATES_EACH <= 32u;

fn are_close(a: u32, b: u32) -> bool {
    let list = params.at.ring_starts + min(a, b);
    var begin = tables[list];
    var end = tables[list + 1u];
    var is_listed = false;
    while begin < end {
        let middle = begin + (end - begin) / 2u;
        let neighbour = tables[middle];
        is_listed |= neighbour == max(a, b);
        begin = select(begin, middle + 1u, neighbour <= max(a, b));
        end = select(end, middle, neighbour >= max(a, b));
    }
    return is_listed;
}

fn within_rings(corners: Corners) -> bool {
    let a = corners.a;
    let b = corners.b;
    if are_close(a.x, b.x) || are_close(a.x, b.y) || (b.z != b.y && are_close(a.x, b.z)) {
        return true;
    }
    return a.y != a.x && (are_close(a.y, b.x) || are_close(a.y, b.y) || (b.z != b.y && are_close(a.y, b.z)));
}

// Whether the topology lets a candidate be tested.
fn admits(key: Wide, corners: Corners) -> bool {
    // A particle meets a triangle's edges through its face.
    if is_kind(params.kind, VERTEX_EDGE) {
        return ((tables[params.at.segments + key_b(key) / 32u] >> (key_b(key) % 32u)) & 1u) == 1u;
    }
    let apart = all((corners.b != corners.a.xxx) & (corners.b != corners.a.yyy));
    return apart && !(RINGS && within_rings(corners));
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let first = group_index(group) * WORKGROUP * CANDIDATES_EACH + lane;
    var possible = 0u;
    var borderline = 0u;
    for (var i = 0u; i < CANDIDATES_EACH && first + i * WORKGROUP < plan.queue_count; i++) {
        let key = queue[first + i * WORKGROUP];
        let corners = corners_of(params.kind, key);
        if admits(key, corners) {
            let verdict = judge(params.kind, pair_of(corners), params.margin);
            possible |= u32(verdict.possible) << i;
            borderline |= u32(verdict.possible && !verdict.certain) << i;
            pair_tests++;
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

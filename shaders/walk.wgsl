// Reads the trees. Appends the keys of contacts or candidates, and work items for what is left undone.
// One invocation walks one leaf of the query tree over a run of the target tree's leaves. Where leaves
// are few, several invocations make the same walk, and take turns at the leaves that it reaches.
//
// It works in batches: collect leaves, test them, write the pairs. Neighbouring invocations then
// run the same loop, and a workgroup reserves its output with one global atomic a batch.
//
// Every loop has a budget, since a driver may end long loops silently or reset the device. A run of
// LEAF_BUDGET leaves always fits, and a longer one that does not is split for the next round.

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<uniform> forest: Forest;
@group(0) @binding(2) var<uniform> plan: Plan;
@group(0) @binding(3) var<storage> nodes: array<Node>;
@group(0) @binding(4) var<storage> query_elements: array<Query>;
@group(0) @binding(5) var<storage> target_elements: array<Target>;
@group(0) @binding(6) var<storage> ids: array<u32>;
@group(0) @binding(7) var<storage> tables: array<u32>;
@group(0) @binding(8) var<storage, read_write> status: Status;
@group(0) @binding(9) var<storage, read_write> work: array<WorkItem>;
@group(0) @binding(10) var<storage, read_write> output: array<Wide>;

const BATCH = 32u;
// A run of n leaves has fewer than 2n nodes, and a way down of at most 96.
const STEP_BUDGET = 4u * LEAF_BUDGET;
const_assert BATCH * MAX_LANES_EACH <= LEAF_BUDGET;

struct Walk {
    aabb: Aabb,
    label: NodeLabel,
    node: u32,
    // The first leaf that has been neither met nor ruled out.
    next: u32,
    end: u32,
    steps: u32,
}

var<private> met: array<u32, BATCH>;

fn within_one_set() -> bool {
    return params.queries.tree == params.targets.tree;
}

fn work_item(index: u32) -> WorkItem {
    if params.round > 0u {
        return work[(params.round - 1u) * params.work_capacity + index];
    }
    let query = params.query_begin + index;
    let world = world_leaves(params.queries, params.query_feature, query, params.targets, params.world_starts);
    // Within one set, a leaf meets only itself and later leaves, so that each pair comes once.
    let begin = max(params.target_begin, select(world.x, query, within_one_set()));
    return WorkItem(query, begin, min(params.target_end, world.y));
}

fn start_walk(item: WorkItem) -> Walk {
    let query = nodes[params.queries.nodes + leaf_node(item.query)];
    let root = first_node(params.targets, item.begin, item.end);
    let aabb = grow(Aabb(query.lo, query.hi), params.box_margin);
    let is_in_region = all((aabb.lo <= params.region.hi) & (params.region.lo <= aabb.hi));
    var label: NodeLabel;
    if FILTERED {
        label = node_label(params.query_labels, leaf_node(item.query));
    }
    return Walk(aabb, label, root, item.begin, select(0u, item.end, is_in_region), 0u);
}

fn reaches(aabb: Aabb, node: Node) -> bool {
    var meet = (aabb.lo <= node.hi) & (node.lo <= aabb.hi);
    if PERIODIC {
        meet |= max(aabb.hi - node.lo, node.hi - aabb.lo) >= params.period.span.xyz;
    }
    return all(meet);
}

// Of the next leaves that the walk's box reaches, puts one in `lanes` into `met`. Returns how many.
fn collect_leaves(walk: ptr<function, Walk>, lanes: u32, turn: u32) -> u32 {
    var count = 0u;
    var seen = 0u;
    while walk.next < walk.end && seen < BATCH * lanes && walk.steps < STEP_BUDGET {
        let node = nodes[params.targets.nodes + walk.node];
        var reached = reaches(walk.aabb, node);
        if FILTERED && reached {
            reached = may_meet(walk.label, node_label(params.target_labels, walk.node));
        }
        let is_leaf = (walk.node & 1u) == 1u;
        if reached && is_leaf && (seen & (lanes - 1u)) == turn {
            met[count] = walk.node / 2u;
            count++;
        }
        seen += u32(reached && is_leaf);
        let descend = reached && !is_leaf;
        walk.node = select(node.escape, node.link, descend);
        walk.next = select(node.escape / 2u, walk.next, descend);
        walk.steps++;
    }
    return count;
}

fn split_remainder(query: u32, begin: u32, end: u32) {
    if params.round == SPLIT_ROUNDS {
        atomicOr(&status.flags, UNFINISHED);
        return;
    }
    let size = max(div_ceil(end - begin, params.fan_out), LEAF_BUDGET);
    let pieces = div_ceil(end - begin, size);
    let first = atomicAdd(&status.work[params.round], pieces);
    if first > params.work_capacity || pieces > params.work_capacity - first {
        atomicOr(&status.flags, WORK_OVERFLOW);
        return;
    }
    for (var piece = 0u; piece < pieces; piece++) {
        let start = begin + piece * size;
        work[params.round * params.work_capacity + first + piece] = WorkItem(query, start, min(start + size, end));
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    var items = plan.work_count;
    var in_slice = items;
    if params.round == 0u {
        items = min(params.query_end, forest[params.queries.tree].leaf_count) - params.query_begin;
        in_slice = div_ceil(items, WORKGROUP * params.slices) * WORKGROUP;
    }
    let lanes = lanes_each(in_slice);
    let turn = lane & (lanes - 1u);
    var first = (params.first + invocation_index(group, 0u)) / lanes;
    if params.round == 0u {
        // Slices take runs of leaves in turn, so that each finds about as many candidates.
        first = (first / WORKGROUP * params.slices + params.slice) * WORKGROUP + first % WORKGROUP;
    }
    if first >= items {
        return;
    }
    // Spare invocations stay for the barriers, with nothing to walk.
    let index = first + lane / lanes;
    var item = work_item(min(index, items - 1u));
    // Lanes of one walk may see the flag differently, but a search that has stopped is repeated anyway.
    if index >= items || (atomicLoad(&status.flags) & STOPPED) != 0u {
        item.end = 0u;
    }
    var walk = start_walk(item);
    let own = load_leaf(item.query);

    for (var batch = 0u; batch < LEAF_BUDGET / BATCH; batch += lanes) {
        let found = test_leaves(own, collect_leaves(&walk, lanes, turn));
        let offset = claim_room(lane, OUTPUT, found, walk.next < walk.end && walk.steps < STEP_BUDGET);
        let room = workgroupUniformLoad(&group_room);
        write_pairs(own, room.first + offset, found);
        if !room.go_on {
            break;
        }
    }
    if walk.next < walk.end && turn == 0u {
        split_remainder(item.query, walk.next, walk.end);
    }
    report_work(lane, select(0u, walk.steps, turn == 0u));
}

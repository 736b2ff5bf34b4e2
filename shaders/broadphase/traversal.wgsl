// Stackless BVH overlap traversal, by escape links.
// Reads the BVHs. Appends the keys of contacts or candidates, and work items for what is left undone.
// One invocation takes one leaf of the query BVH through a run of the target BVH's leaves. Where leaves are
// few, several invocations make the same traversal, and take turns at the leaves that it reaches.
//
// It works in batches: collect leaves, test them, write the pairs. Neighbouring invocations then
// run the same loop, and a workgroup reserves its output with one global atomic a batch.
//
// Every loop has a budget, since a driver may end long loops silently or reset the device. A run of
// LEAF_BUDGET leaves always fits, and a longer one that does not is split for the next round.

#import broadphase/filters
#import broadphase/images/{space}
#import broadphase/lanes
#import broadphase/leaf_pairs
#import broadphase/pairings/{pairing}
#import broadphase/queries/{shape}
#import broadphase/starts/{starts}
#import bvh/nodes
#import geometry/aabb
#import shared/compact
#import shared/dispatch
#import shared/types
#import shared/worlds

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<uniform> bvhs: BvhSet;
@group(0) @binding(2) var<uniform> plan: Plan;
@group(0) @binding(3) var<storage> nodes: array<Node>;
@group(0) @binding(4) var<storage> query_primitives: array<Query>;
@group(0) @binding(5) var<storage> target_primitives: array<Target>;
@group(0) @binding(6) var<storage> ids: array<u32>;
@group(0) @binding(7) var<storage> tables: array<u32>;
@group(0) @binding(8) var<storage, read_write> status: Status;
// A file in `shaders/broadphase/starts/` binds the work items.
@group(0) @binding(10) var<storage, read_write> output: array<U64>;

// A batch lies in workgroup memory, of which more would leave a card fewer waves.
const BATCH = 4u;
// A run of n leaves has fewer than 2n nodes, and the descent to it at most 96.
const STEP_BUDGET = 4u * LEAF_BUDGET;
const_assert BATCH * MAX_LANES_EACH <= LEAF_BUDGET;

struct Traversal {
    node: u32,
    // The first leaf that has been neither met nor ruled out.
    next: u32,
    end: u32,
    steps: u32,
}

// A periodic image of the targets.
struct Image {
    translation: vec3<f32>,
    // How far an offset to a target may be off.
    error: vec3<f32>,
    number: u32,
    // Of two opposite images, a particle meets itself in only one.
    meets_self: bool,
}

// What an invocation does not need while it tests leaves, and so keeps out of its registers.
struct Parked {
    traversal: Traversal,
    leaf: u32,
}

// For each place in a batch, and each invocation: a target leaf.
var<workgroup> met: array<u32, BATCH * WORKGROUP>;
var<private> own_lane: u32;
var<workgroup> parked: array<Parked, WORKGROUP>;

fn batch_slot(place: u32) -> u32 {
    return place * WORKGROUP + own_lane;
}

fn within_one_set() -> bool {
    return params.queries.bvh == params.targets.bvh;
}

fn query_aabb_of(leaf: u32) -> Aabb {
    let node = nodes[params.queries.nodes + leaf_node(leaf)];
    return grow(Aabb(node.lo, node.hi), params.aabb_margin + plan.skin);
}

fn work_item(index: u32) -> WorkItem {
    var item = WorkItem(params.query_begin + index, 0u, 0u);
    if params.round > 0u {
        item = load_item((params.round - 1u) * params.work_capacity + index);
    }
    item.query = start_query(item.query);
    parked[own_lane].leaf = item.query;
    if params.round > 0u && !PERIODIC {
        return item;
    }
    let world = world_leaves(params.queries, params.query_feature, item.query, params.targets, params.world_starts);
    // Within one set, a leaf meets only itself and later leaves, so that each pair comes once.
    let leaves = vec2(select(world.x, item.query, within_one_set()), world.y);
    let first = first_work_item(item.query, query_aabb_of(item.query), leaves);
    if params.round == 0u {
        item = first;
    }
    return item;
}

fn start_traversal(item: WorkItem) -> Traversal {
    var traversal: Traversal;
    start_images(&traversal, item);
    // Near a cell's faces, only the host can say which side a particle is wrapped to.
    if has_one_image() && !overlaps(present_aabb(), params.region.lo, params.region.hi) {
        traversal.end = 0u;
    }
    return traversal;
}

fn overlaps(aabb: Aabb, lo: vec3<f32>, hi: vec3<f32>) -> bool {
    return all((aabb.lo <= hi) & (lo <= aabb.hi));
}

// Of the next leaves that the query AABB overlaps, puts one in every `lanes` into `met`. Returns how many.
fn collect_leaves(traversal: ptr<function, Traversal>, lanes: u32, turn: u32) -> u32 {
    var aabb = present_aabb();
    var label: NodeLabel;
    if FILTERED {
        label = node_label(params.query_labels, leaf_node(parked[own_lane].leaf));
    }
    var count = 0u;
    var seen = 0u;
    while traversal.next < traversal.end && seen < BATCH * lanes && traversal.steps < STEP_BUDGET {
        let node = nodes[params.targets.nodes + traversal.node];
        var reached = overlaps(aabb, node.lo, node.hi);
        if FILTERED && reached {
            reached = may_meet(label, node_label(params.target_labels, traversal.node));
        }
        if DRAWN && reached {
            reached = takes_leaves(traversal.next, node.escape / 2u);
        }
        let is_leaf = (traversal.node & 1u) == 1u;
        if reached && is_leaf && (seen & (lanes - 1u)) == turn {
            met[batch_slot(count)] = traversal.node / 2u;
            note_image(batch_slot(count));
            count++;
        }
        seen += u32(reached && is_leaf);
        let descend = reached && !is_leaf;
        traversal.node = select(node.escape, node.link, descend);
        traversal.next = select(node.escape / 2u, traversal.next, descend);
        traversal.steps++;
        next_image(traversal, &aabb);
    }
    return count;
}

fn split_remainder(query: u32, remainder: vec2<u32>) {
    let begin = remainder.x;
    let end = remainder.y;
    if params.round == SPLIT_ROUNDS {
        atomicOr(&status.flags, UNFINISHED);
        return;
    }
    let size = max(div_ceil(end - begin, params.fan_out), LEAF_BUDGET);
    let parts = div_ceil(end - begin, size);
    let first = atomicAdd(&status.work[params.round], parts);
    if first > params.work_capacity || parts > params.work_capacity - first {
        atomicOr(&status.flags, WORK_OVERFLOW);
        return;
    }
    for (var part = 0u; part < parts; part++) {
        let start = begin + part * size;
        store_item(params.round * params.work_capacity + first + part, WorkItem(query, start, min(start + size, end)));
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    own_lane = lane;
    var items = plan.work_count;
    var in_slice = items;
    if params.round == 0u {
        items = min(params.query_end, bvhs[params.queries.bvh].leaf_count) - params.query_begin;
        in_slice = div_ceil(items, WORKGROUP * params.slices) * WORKGROUP;
    }
    let lanes = lanes_each(in_slice);
    var first = (params.first + invocation_index(group, 0u)) / lanes;
    if params.round == 0u {
        // Slices take runs of leaves in turn, so that each finds about as many candidates.
        first = (first / WORKGROUP * params.slices + params.slice) * WORKGROUP + first % WORKGROUP;
    }
    if first >= items {
        return;
    }
    // Spare invocations stay for the barriers, with an empty range.
    let index = first + lane / lanes;
    var item = work_item(min(index, items - 1u));
    // Lanes of one traversal may see the flag differently, but a search that has stopped is repeated anyway.
    if index >= items || !takes_query(item.query) || (atomicLoad(&status.flags) & STOPPED) != 0u {
        item.end = 0u;
    }
    parked[lane].traversal = start_traversal(item);
    let own = load_leaf(item.query);

    for (var batch = 0u; batch < LEAF_BUDGET / BATCH; batch += lanes) {
        var traversal = parked[lane].traversal;
        let count = collect_leaves(&traversal, lanes, lane & (lanes - 1u));
        var is_busy = traversal.next < traversal.end && traversal.steps < STEP_BUDGET;
        parked[lane].traversal = traversal;
        var found = test_leaves(own, count);
        if DRAWN && !is_within_limit(found) {
            found = 0u;
            is_busy = false;
            parked[lane].traversal.end = 0u;
        }
        let offset = reserve_output(lane, OUTPUT, found, is_busy);
        let reservation = workgroupUniformLoad(&group_reservation);
        write_pairs(own, reservation.first + offset, found);
        if !reservation.go_on {
            break;
        }
    }
    let traversal = parked[lane].traversal;
    let is_first = lane % lanes == 0u;
    if traversal.next < traversal.end && is_first {
        split_remainder(query_of(parked[lane].leaf), remainder_of(traversal));
    }
    report_work(lane, select(0u, traversal.steps, is_first));
}

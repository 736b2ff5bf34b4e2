// Nearest-first BVH traversal with a stack, for ray casts, shape casts and closest points.
// Reads the BVHs and the query shapes. Writes their hits, to slots or appended, and work items for what is left undone.
// One invocation takes one query shape through every BVH, or through the subtree that an item names. Once its
// budget is spent, each subtree on its stack becomes an item.
// What `f32` cannot decide is appended with no normal, and the host tests it in `f64`. With no host it is a hit.

#import cast/hits
#import cast/nearest
#import cast/stack
#import geometry/aabb
#import geometry/cast
#import geometry/convex
#import geometry/real
#import shared/compact
#import shared/dispatch
#import shared/leaf_span
#import shared/tables
#import shared/types
#import shared/worlds

const KINDS = 0u;

@group(0) @binding(0) var<uniform> params: CastParams;
@group(0) @binding(1) var<uniform> bvhs: BvhSet;
@group(0) @binding(2) var<storage> nodes: array<Node>;
@group(0) @binding(3) var<storage> ids: array<u32>;
@group(0) @binding(4) var<storage> vertices: array<Sphere>;
@group(0) @binding(5) var<storage> tables: array<u32>;
@group(0) @binding(6) var<storage> query_shapes: array<QueryShape>;
@group(0) @binding(7) var<storage, read_write> status: Status;
@group(0) @binding(8) var<storage, read_write> items: array<Subtree>;
@group(0) @binding(9) var<storage, read_write> hits: array<PackedHit>;
@group(0) @binding(10) var<uniform> plan: Plan;

// Iterations of all loops. With those of one more leaf, eight invocations stay within what lavapipe 22 allows.
// A search for the nearest few has no bound until it has met that many. It has only points, which take few for a leaf.
const ITERATION_BUDGET = select(1024u, 4096u, NEAREST);

var<private> query_shape: QueryShape;
var<private> core: Convex;
var<private> bounds: Aabb;
var<private> number: u32;
// The distance up to which hits still count. Below zero once no more are wanted.
var<private> limit: f32;
var<private> best: PackedHit;

// A lower bound on the distance of any hit within a node: a slab test for a cast, and otherwise the distance
// between the AABBs.
fn entry(node: Node) -> f32 {
    let below = node.lo - bounds.hi;
    let above = node.hi - bounds.lo;
    if !IS_CAST {
        return length(max(max(below, -above), vec3(0.0))) * (1.0 - CONE);
    }
    let is_back = query_shape.direction.xyz < vec3(0.0);
    let speed = abs(query_shape.direction.xyz);
    // Along an axis that it hardly moves on, the cone spreads both ways.
    let is_slow = speed < vec3(2.0 * CONE);
    let enter = select(below, -above, is_back) / (speed + CONE);
    let leave = select(above, -below, is_back) / select(speed - CONE, vec3(-CONE), is_slow);
    let first = max(enter, select(vec3(0.0), leave, is_slow));
    let last = select(leave, vec3(UNREACHED), is_slow);
    let entered = max(max(first.x, first.y), max(first.z, 0.0));
    return select(UNREACHED, entered, all(vec3(entered) <= last));
}

fn append(hit: PackedHit) {
    let place = atomicAdd(&status.appended[PAIRS], 1u);
    if place < params.capacities[PAIRS] {
        hits[params.slots + place] = hit;
    } else {
        atomicOr(&status.flags, WORK_OVERFLOW);
    }
}

fn leave_to_host(name: u32) {
    borderline_pairs++;
    append(PackedHit(select(number, query_shape.query, params.slots > 0u), name, 0.0, array(0.0, 0.0, 0.0), array(0.0, 0.0, 0.0), array(0.0, 0.0)));
}

fn test_primitive(feature: u32, id: u32) {
    let radii = select(vec2(query_shape.radius, vertices[vertices_of(feature, id).x].w), vec2(0.0), IS_THIN);
    // A particle that is switched off has a negative radius.
    if !is_in_layers(feature, id, query_shape.mask) || (feature == EDGE && !is_segment(id)) || radii.y < 0.0 {
        return;
    }
    pair_tests++;
    let shape = convex_of(feature, id);
    let direction = select(vec3(0.0), query_shape.direction.xyz, IS_CAST);
    var met: CastHit;
    if IS_THIN || (IS_CAST && feature == FACE && query_shape.kind == VERTEX && all(radii == vec2(0.0))) {
        met = intersect_triangle(query_shape.origin, direction, shape, limit);
    } else {
        met = meet(core, direction, shape, radii, limit);
    }
    if !met.may_meet {
        return;
    }
    let name = (feature << FEATURE_BITS) | id;
    if NEAREST {
        add_candidate(name, met);
        return;
    }
    let is_proven = met.furthest <= query_shape.reach;
    let is_sure = is_proven && met.is_accurate;
    if is_sure || params.has_fallback == 0u {
        let point = array(met.point.x, met.point.y, met.point.z);
        let normal = array(met.normal.x, met.normal.y, met.normal.z);
        keep(PackedHit(query_shape.query | select(BORDERLINE_HIT, 0u, is_sure), name, met.distance, point, normal, array(met.barycentric.x, met.barycentric.y)));
        return;
    }
    leave_to_host(name);
    if is_proven && params.mode != ALL_HITS {
        look_up_to(met.furthest);
    }
}

// Shortens the search after a hit, if only one is wanted.
fn look_up_to(distance: f32) {
    limit = select(min(limit, max(distance, 0.0) * (1.0 + TIE_SLACK)), -1.0, params.mode == ANY_HIT);
}

fn keep(hit: PackedHit) {
    if params.mode == ALL_HITS {
        append(hit);
    } else if is_better(hit, best) {
        best = hit;
        look_up_to(hit.distance);
    }
}

// The left child and the right, and where each is entered.
struct Children {
    nodes: vec2<u32>,
    entries: vec2<f32>,
}

// `world` is the run of leaves that the query shape may meet.
fn children_of(base: Bases, branch: u32, world: vec2<u32>) -> Children {
    let link = nodes[base.nodes + branch].link;
    let left = nodes[base.nodes + link];
    let split = left.escape / 2u;
    let entries = vec2(entry(left), entry(nodes[base.nodes + left.escape]));
    // The right child of a BVH's only leaf is the end, which no world reaches.
    return Children(vec2(link, left.escape), select(entries, vec2(UNREACHED), vec2(split <= world.x, split >= world.y)));
}

fn leave_for_later(place: u32, node: u32) {
    let item = atomicAdd(&status.work[0], 1u);
    if item < params.work_capacity {
        items[params.new_items + item] = Subtree(number, place, node, limit);
    } else {
        atomicOr(&status.flags, WORK_OVERFLOW);
    }
}

// The subtrees that the stack has dropped are the further siblings along the path to the last node that is done. So it
// takes that path again, and pushes those.
fn traverse(place: u32, root: u32) -> u32 {
    let searched = params.targets[place];
    let world = leaves_in_world(searched.base, searched.world_starts, query_shape.world);
    var node = root;
    var entered = select(UNREACHED, entry(nodes[searched.base.nodes + root]), world.x < world.y);
    var last = root;
    var replays = false;
    var steps = 0u;
    while node != NO_NODE {
        iterations++;
        replays &= node != last;
        let is_new = !replays && (node != last || steps == 0u) && entered <= limit;
        last = select(node, last, replays);
        let is_due = is_new && iterations < ITERATION_BUDGET;
        steps += u32(is_due);
        var next = NO_NODE;
        if replays || (is_due && (node & 1u) == 0u) {
            let children = children_of(searched.base, node, world);
            let is_left_nearer = children.entries.x <= children.entries.y;
            // A node's number, halved, is one of its leaves.
            let goes_left = select(is_left_nearer, last / 2u < children.nodes.y / 2u, replays);
            let own = select(children.nodes.yx, children.nodes, goes_left);
            let entries = select(children.entries.yx, children.entries, goes_left);
            if goes_left == is_left_nearer && entries.y <= limit {
                push(own.y, entries.y);
            }
            entered = entries.x;
            next = select(NO_NODE, own.x, replays || entered <= limit);
        } else if is_due {
            let span = searched.base.ids + leaf_span(searched.base, node / 2u);
            for (var primitive = span.x; primitive < span.y && limit >= 0.0; primitive++) {
                test_primitive(select(searched.feature, FACE, IS_THIN), ids[primitive]);
                iterations++;
            }
        } else if is_new {
            leave_for_later(place, node);
        }

        if next == NO_NODE && depth > 0u {
            let subtree = pop();
            next = subtree.x;
            entered = bitcast<f32>(subtree.y);
        } else if next == NO_NODE && has_dropped {
            has_dropped = false;
            replays = true;
            next = root;
        }
        node = next;
    }
    if node != NO_NODE {
        atomicOr(&status.flags, UNFINISHED);
    }
    return steps;
}

fn start(item: Subtree) {
    number = item.query_shape;
    query_shape = query_shapes[number];
    limit = min(item.limit, query_shape.reach);
    best = PackedHit(query_shape.query, NO_HIT, 0.0, array(0.0, 0.0, 0.0), array(0.0, 0.0, 0.0), array(0.0, 0.0));
    let other = select(query_shape.other, query_shape.origin, IS_THIN);
    core = simplex(query_shape.kind, query_shape.origin, other, other);
    bounds = Aabb(min(query_shape.origin, other), max(query_shape.origin, other));
    if !IS_CAST && query_shape.kind == BOX {
        core = obb(query_shape.origin, query_shape.direction, query_shape.other);
        let extents = mat3x3(abs(core.spans[0]), abs(core.spans[1]), abs(core.spans[2])) * core.half;
        bounds = grow(Aabb(core.centre - extents, core.centre + extents), extent(core.half) * OBB_ERROR_BOUND);
    }
    bounds = grow(bounds, query_shape.radius * AABB_GROWTH + SMALLEST_FRAME);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    own_lane = lane;
    let index = params.first + invocation_index(group, lane);
    let resumes = params.resumes == 1u;
    var steps = 0u;
    if index < select(plan.pair_count, plan.work_count, resumes) {
        var item = Subtree(index, 0u, 0u, UNREACHED);
        if resumes {
            item = items[params.resumed_items + index];
        }
        start(item);
        for (var place = item.place; place < select(params.sets, item.place + 1u, resumes); place++) {
            steps += traverse(place, item.node);
        }
        if IS_THIN {
            // Found again, so that it takes no registers during the traversal.
            let point = query_shape.origin + query_shape.direction.xyz * best.distance;
            best.point = array(point.x, point.y, point.z);
        }
        if NEAREST {
            release_all();
        } else if params.slots > 0u && !resumes {
            hits[(query_shape.query - params.first_query) & QUERY_BITS] = best;
            borderline_pairs += u32(params.has_fallback == 0u && best.query >= BORDERLINE_HIT);
        } else if best.feature != NO_HIT {
            append(best);
        }
    }
    report_work(lane, steps);
}

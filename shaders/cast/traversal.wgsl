// Nearest-first BVH traversal with a stack, for ray casts, shape casts and closest points.
// Reads the BVHs and the query shapes. Appends their hits, and work items for what is left undone.
// One invocation takes one query shape through every BVH, or through the subtree that an item names. Once its
// budget is spent, each subtree on its stack becomes an item.
// What `f32` cannot decide is appended with no normal, and the host tests it in `f64`.

#import cast/nearest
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

// Each level pushes one subtree, and a BVH has at most 96 levels.
const STACK = 98u;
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
var<private> has_best: bool;
// A node, and the bits of the distance at which it is entered.
var<private> stack: array<vec2<u32>, STACK>;
var<private> depth: u32;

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
        hits[place] = hit;
    }
}

fn leave_to_host(name: u32) {
    borderline_pairs++;
    append(PackedHit(number, name, 0.0, array(0.0, 0.0, 0.0), array(0.0, 0.0, 0.0), array(0.0, 0.0)));
}

fn test_primitive(feature: u32, id: u32) {
    if !is_in_layers(feature, id, query_shape.mask) || (feature == EDGE && !is_segment(id)) {
        return;
    }
    pair_tests++;
    let shape = convex_of(feature, id);
    let radii = vec2(query_shape.radius, vertices[vertices_of(feature, id).x].w);
    let direction = select(vec3(0.0), query_shape.direction.xyz, IS_CAST);
    var met: CastHit;
    if IS_CAST && feature == FACE && query_shape.kind == VERTEX && all(radii == vec2(0.0)) {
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
    if is_proven && met.is_accurate {
        let point = array(met.point.x, met.point.y, met.point.z);
        let normal = array(met.normal.x, met.normal.y, met.normal.z);
        keep(PackedHit(query_shape.query, name, met.distance, point, normal, array(met.barycentric.x, met.barycentric.y)));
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
    } else if !has_best || hit.distance < best.distance || (hit.distance == best.distance && hit.feature < best.feature) {
        best = hit;
        has_best = true;
        look_up_to(hit.distance);
    }
}

fn push(node: u32, entered: f32) {
    stack[depth] = vec2(node, bitcast<u32>(entered));
    depth += u32(entered <= limit);
}

// `world` is the run of leaves that the query shape may meet.
fn push_children(base: Bases, branch: u32, world: vec2<u32>) {
    let link = nodes[base.nodes + branch].link;
    let left = nodes[base.nodes + link];
    let split = left.escape / 2u;
    var entries = vec2(entry(left), entry(nodes[base.nodes + left.escape]));
    // The right child of a BVH's only leaf is the end, which no world reaches.
    entries = select(entries, vec2(UNREACHED), vec2(split <= world.x, split >= world.y));
    let is_swapped = entries.x <= entries.y;
    let children = select(vec2(link, left.escape), vec2(left.escape, link), is_swapped);
    entries = select(entries, entries.yx, is_swapped);
    push(children.x, entries.x);
    push(children.y, entries.y);
}

fn traverse(place: u32, root: u32) -> u32 {
    let searched = params.targets[place];
    let world = leaves_in_world(searched.base, searched.world_starts, query_shape.world);
    push(root, select(UNREACHED, entry(nodes[searched.base.nodes + root]), world.x < world.y));
    var steps = 0u;
    while depth > 0u && iterations < ITERATION_BUDGET {
        depth--;
        iterations++;
        let node = stack[depth].x;
        if bitcast<f32>(stack[depth].y) > limit {
            continue;
        }
        steps++;
        if (node & 1u) == 0u {
            push_children(searched.base, node, world);
            continue;
        }
        let span = searched.base.ids + leaf_span(searched.base, node / 2u);
        for (var primitive = span.x; primitive < span.y && limit >= 0.0; primitive++) {
            test_primitive(searched.feature, ids[primitive]);
            iterations++;
        }
    }
    for (; depth > 0u; depth--) {
        if bitcast<f32>(stack[depth - 1u].y) <= limit {
            let item = atomicAdd(&status.work[0], 1u);
            if item < params.work_capacity {
                items[item] = Subtree(number, place, stack[depth - 1u].x, limit);
            }
        }
    }
    if depth > 0u {
        atomicOr(&status.flags, UNFINISHED);
    }
    return steps;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    var steps = 0u;
    if index < params.count {
        var item = Subtree(params.first + index, 0u, 0u, UNREACHED);
        if params.resumes == 1u {
            item = items[params.work_capacity + params.first + index];
        }
        number = item.query_shape;
        query_shape = query_shapes[number];
        limit = min(item.limit, query_shape.reach);
        core = simplex(query_shape.kind, query_shape.origin, query_shape.other, query_shape.other);
        bounds = Aabb(min(query_shape.origin, query_shape.other), max(query_shape.origin, query_shape.other));
        if !IS_CAST && query_shape.kind == BOX {
            core = obb(query_shape.origin, query_shape.direction, query_shape.other);
            let extents = mat3x3(abs(core.spans[0]), abs(core.spans[1]), abs(core.spans[2])) * core.half;
            bounds = grow(Aabb(core.centre - extents, core.centre + extents), extent(core.half) * OBB_ERROR_BOUND);
        }
        bounds = grow(bounds, query_shape.radius * AABB_GROWTH + SMALLEST_FRAME);

        for (var place = item.place; place < select(params.sets, item.place + 1u, params.resumes == 1u); place++) {
            steps += traverse(place, item.node);
        }
        if NEAREST {
            release_all();
        }
        if has_best {
            append(best);
        }
    }
    report_work(lane, steps);
}

// Reads one set's fast primitives, and another's BVH as it was when the list was filled. Queues their candidates.
// One invocation takes one fast primitive, and a slice of the targets: a large one can meet them all.
//
// A slow target is still within the allowance of its place in that BVH, but for the shared motion. So the query is moved
// back and grown, and nothing is refitted. Fast targets are few, and are each tested.
// A search that runs out of steps or space says so in the status, and the list is filled anew.

#import broadphase/feature_aabbs
#import broadphase/pair_cache/features
#import broadphase/pair_cache/types
#import geometry/aabb
#import geometry/periodic
#import geometry/real
#import shared/contact_key
#import shared/dispatch
#import shared/leaf_span
#import shared/tables
#import shared/types
#import shared/worlds

@group(0) @binding(0) var<uniform> params: CacheParams;
@group(0) @binding(1) var<uniform> cache: CacheState;
@group(0) @binding(2) var<uniform> bvhs: BvhSet;
@group(0) @binding(3) var<storage> nodes: array<Node>;
@group(0) @binding(4) var<storage> ids: array<u32>;
@group(0) @binding(5) var<storage> vertices: array<Sphere>;
@group(0) @binding(6) var<storage> tables: array<u32>;
@group(0) @binding(7) var<storage> fast_bits: array<u32>;
@group(0) @binding(8) var<storage> fast_lists: array<FastPrimitive>;
@group(0) @binding(9) var<storage, read_write> status: Status;
@group(0) @binding(10) var<storage, read_write> queue: array<U64>;

// No slice has fewer.
const SLICE_LEAVES = 64u;
const STEP_BUDGET = 8u * LEAF_BUDGET;
const_assert STEP_BUDGET * (LEAF_SIZE + 2u) + MAX_FAST < 60000u;
// The rounding in undoing the shared motion, and in finding an image, as a share of the terms.
const MAPPING_ERROR_BOUND = 4.0 * RESIDUAL_ERROR_BOUND;
// From this share of a cell's width on, an AABB may meet another image than the nearest.
const WIDE = 0.45;

// An AABB to search with, and the cell that it repeats in.
struct Probe {
    aabb: Aabb,
    vectors: mat3x3<f32>,
    inverse: mat3x3<f32>,
}

fn meets(probe: Probe, other: Aabb) -> bool {
    let own = probe.aabb;
    if !PERIODIC {
        return aabbs_overlap(own, other);
    }
    let offset = 0.5 * (other.lo + other.hi - own.lo - own.hi);
    let wraps = round(probe.inverse * offset);
    let terms = abs(own.lo) + abs(own.hi) + abs(other.lo) + abs(other.hi) + absolute(probe.vectors) * abs(wraps);
    let half = 0.5 * (own.hi - own.lo + other.hi - other.lo) + extent(terms) * MAPPING_ERROR_BOUND;
    let is_wide = absolute(probe.inverse) * half > vec3(WIDE);
    let is_free = absolute(probe.vectors) * vec3<f32>(is_wide) > vec3(0.0);
    return all(is_free | (abs(offset - probe.vectors * wraps) <= half));
}

fn moved_back(corners: vec3<u32>, end: u32) -> Aabb {
    let origin = cache.centre + cache.translations[end].xyz;
    let points = cache.inverse * (points_of(corners + end * params.ends) - mat3x3(origin, origin, origin));
    return hull_of(points + mat3x3(cache.centre, cache.centre, cache.centre));
}

// It meets the old AABB of every slow primitive that the feature may touch.
fn probe_at_fill(now: Probe, corners: vec3<u32>) -> Probe {
    let core = join(moved_back(corners, 0u), moved_back(corners, 1u));
    let terms = abs(now.aabb.lo) + abs(now.aabb.hi) + abs(cache.centre) + abs(cache.translations[0].xyz) + abs(cache.translations[1].xyz);
    var reach = vertices[corners.x].w + params.margin + cache.allowance;
    reach += (2.0 * extent(core.hi - core.lo) + 3.0 * reach) * GRAZE + extent(terms) * MAPPING_ERROR_BOUND;
    return Probe(grow(core, reach / cache.min_stretch), cache.inverse * now.vectors, now.inverse + now.inverse * cache.gradient);
}

fn passes_filters(own: u32, other: u32) -> bool {
    if params.at.filtered == 0u && params.at.world_bits == 0u {
        return true;
    }
    return labels_meet(label_of(params.query_feature, own), label_of(params.target_feature, other));
}

fn offer(own: u32, other: u32) {
    if !passes_filters(own, other) {
        return;
    }
    let swap = select(params.is_reversed == 1u, other < own, params.query_feature == params.target_feature);
    let place = atomicAdd(&status.appended[QUEUE], 1u);
    if place < params.capacity {
        queue[place] = contact_key(params.kind, select(own, other, swap), select(other, own, swap), 0u);
    }
}

fn search_slow(own: u32, now: Probe, corners: vec3<u32>, slice: u32, slices: u32) {
    var world = 0u;
    if params.at.world_bits > 0u {
        world = label_of(params.query_feature, own).world;
    }
    let in_world = leaves_in_world(params.targets, params.world_starts, world);
    let width = (in_world.y - in_world.x + slices - 1u) / slices;
    let leaves = min(in_world.x + vec2(slice, slice + 1u) * width, in_world.yy);
    let probe = probe_at_fill(now, corners);
    var at = first_node(params.targets, leaves.x, leaves.y);
    var next = leaves.x;
    var steps = 0u;
    for (; next < leaves.y && steps < STEP_BUDGET; steps++) {
        let node = nodes[params.targets.nodes + at];
        let reached = meets(probe, Aabb(node.lo, node.hi));
        let is_leaf = (at & 1u) == 1u;
        if reached && is_leaf {
            let span = leaf_span(params.targets, at / 2u);
            for (var place = span.x; place < span.y; place++) {
                let other = ids[params.targets.ids + place];
                let others = vertices_of(params.target_feature, other);
                if !is_fast(others) && meets(now, aabb_of(others)) {
                    offer(own, other);
                }
            }
        }
        let descend = reached && !is_leaf;
        at = select(node.escape, node.link, descend);
        next = select(node.escape / 2u, next, descend);
    }
    atomicAdd(&status.nodes_visited[0], steps);
    if next < leaves.y {
        atomicOr(&status.flags, WORK_OVERFLOW);
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let count = atomicLoad(&status.fast_primitives[params.queries.bvh]);
    let slices = max(min(params.max_fast / max(count, 1u), bvhs[params.targets.bvh].leaf_count / SLICE_LEAVES), 1u);
    let slot = invocation_index(group, lane) / slices;
    let slice = invocation_index(group, lane) % slices;
    if atomicLoad(&status.flags) != 0u || slot >= count {
        return;
    }
    let own = fast_lists[params.query_list + slot];
    let corners = vertices_of(params.query_feature, own.id);
    var now: Probe;
    now.aabb = grow(Aabb(own.lo, own.hi), params.primitive_margin);
    if PERIODIC {
        now.vectors = vectors_of(stencil_of(own.id));
        now.inverse = matrix_at(stencil_of(own.id) + CELL_INVERSE);
    }
    search_slow(own.id, now, corners, slice, slices);

    // Each pair of fast primitives comes once.
    let end = select(atomicLoad(&status.fast_primitives[params.targets.bvh]), 0u, params.is_reversed == 1u);
    for (var place = select(0u, slot + 1u, params.queries.bvh == params.targets.bvh) + slice; place < end; place += slices) {
        let other = fast_lists[params.target_list + place];
        if meets(now, Aabb(other.lo, other.hi)) {
            offer(own.id, other.id);
        }
    }
}

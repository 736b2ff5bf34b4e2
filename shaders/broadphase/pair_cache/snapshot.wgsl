// Reads the vertices, and how the search that filled the list went. Writes a copy of them, and the new list's state.
// One invocation takes one vertex, and the first the state too.

#import broadphase/pair_cache/types
#import shared/dispatch
#import shared/types

@group(0) @binding(0) var<uniform> params: CacheParams;
@group(0) @binding(1) var<uniform> bvhs: BvhSet;
@group(0) @binding(2) var<uniform> plan: Plan;
@group(0) @binding(3) var<storage> vertices: array<Sphere>;
@group(0) @binding(4) var<storage, read_write> snapshot: array<Sphere>;
@group(0) @binding(5) var<storage, read_write> cache: CacheState;
@group(0) @binding(6) var<storage, read_write> status: Status;
@group(0) @binding(7) var<storage, read_write> fill_status: Status;

fn start_list() {
    var flags = atomicLoad(&fill_status.flags);
    for (var bvh = 0u; bvh < MAX_SETS; bvh++) {
        flags |= select(0u, STOPPED, ((params.traversed >> bvh) & 1u) == 1u && bvhs[bvh].leaf_count == 0u);
    }
    let found = atomicLoad(&fill_status.appended[PAIRS]);
    let is_filled = flags == 0u && found <= params.capacity;
    if !is_filled {
        // The recording fails as a plain search would have.
        atomicOr(&status.flags, flags);
        atomicAdd(&status.appended[PAIRS], found);
    }
    atomicStore(&status.fast_vertices, 0u);
    atomicStore(&status.pairs_reused, 0u);

    cache.is_filled = u32(is_filled);
    cache.count = select(0u, found, is_filled);
    // One invocation lies beyond the last pair, so that every place in the list has a rank.
    cache.groups = groups_for(cache.count / CANDIDATES_EACH + 1u);
    cache.margin = params.margin + plan.skin;
    cache.strain_at_fill = params.strain;
    cache.inverse_strain_at_fill = params.inverse_strain;
    cache.rotation = vec4(0.0, 0.0, 0.0, 1.0);
    cache.queries = 1u;
    cache.spent = FILL_COST;
    cache.min_swept_fast = params.max_fast;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let vertex = invocation_index(group, lane);
    if vertex < params.vertex_count {
        snapshot[vertex] = vertices[vertex];
    }
    if vertex == 0u {
        start_list();
    }
}

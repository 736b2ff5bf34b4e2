// Reads which vertices are fast. Lists the primitives of one set that have such a vertex, with their AABBs.
// One invocation takes one primitive.

#import broadphase/feature_aabbs
#import broadphase/pair_cache/features
#import broadphase/pair_cache/types
#import bvh/primitive_ids
#import shared/dispatch
#import shared/tables
#import shared/types

@group(0) @binding(0) var<uniform> params: CacheParams;
@group(0) @binding(1) var<uniform> cache: CacheState;
@group(0) @binding(2) var<storage> vertices: array<Sphere>;
@group(0) @binding(3) var<storage> tables: array<u32>;
@group(0) @binding(4) var<storage> fast_bits: array<u32>;
@group(0) @binding(5) var<storage, read_write> fast_lists: array<FastPrimitive>;
@group(0) @binding(6) var<storage, read_write> status: Status;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    if index >= params.count {
        return;
    }
    let id = primitive_id(params.first, params.listed, index);
    let corners = vertices_of(params.query_feature, id);
    if !is_fast(corners) {
        return;
    }
    let slot = atomicAdd(&status.fast_primitives[params.queries.bvh], 1u);
    if slot >= params.max_fast || atomicLoad(&status.fast_vertices) > cache.max_fast_vertices {
        atomicOr(&status.flags, WORK_OVERFLOW);
        return;
    }
    let aabb = aabb_of(corners);
    fast_lists[params.query_list + slot] = FastPrimitive(aabb.lo, id, aabb.hi);
}

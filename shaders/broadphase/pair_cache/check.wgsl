// Reads the vertices, now and as they were when the list was filled. Marks and counts the fast ones, which
// `src/job/pair_cache/allowance.rs` defines.
// One invocation takes one vertex.

#import broadphase/pair_cache/residual
#import broadphase/pair_cache/types
#import geometry/real
#import shared/dispatch
#import shared/predicate
#import shared/types

@group(0) @binding(0) var<uniform> params: CacheParams;
@group(0) @binding(1) var<uniform> cache: CacheState;
@group(0) @binding(2) var<storage> vertices: array<Sphere>;
@group(0) @binding(3) var<storage> snapshot: array<Sphere>;
@group(0) @binding(4) var<storage> edge_lengths: array<f32>;
@group(0) @binding(5) var<storage> tables: array<u32>;
@group(0) @binding(6) var<storage, read_write> fast_bits: array<atomic<u32>>;
@group(0) @binding(7) var<storage, read_write> status: Status;
@group(0) @binding(8) var<storage, read_write> predicate: Predicate;

// `end` is 0 for where it starts, and 1 for where a sweep takes it.
fn is_slow(vertex: u32, end: u32) -> bool {
    let before = snapshot[vertex];
    let radius = vertices[vertex].w;
    let motion = SharedMotion(cache.gradient, cache.centre, cache.translations[end].xyz);
    let residual = residual_of(motion, vertex, before.xyz, vertices[vertex + end * params.ends].xyz);
    var errors = before.w * (1.0 - cache.min_stretch) + (residual.terms + radius + before.w + cache.margin) * RESIDUAL_ERROR_BOUND;
    if params.ends != 0u {
        errors += (2.0 * edge_lengths[vertex] + radius + 3.0 * cache.margin) * GRAZE;
    }
    let room = cache.allowance - max(radius - before.w + errors, 0.0);
    // In units near the allowance, so that no square overflows or vanishes where it matters.
    let scale = inverse_octave(cache.allowance);
    // A particle that is switched off has a negative radius, and meets nothing wherever it is.
    return radius < 0.0 || (before.w >= 0.0 && length(min(abs(residual.offset) * scale, vec3(2.0))) < room * scale);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let vertex = invocation_index(group, lane);
    if vertex >= params.vertex_count || (is_slow(vertex, 0u) && (params.ends == 0u || is_slow(vertex, 1u))) {
        return;
    }
    // The list is then given up, so which vertices are fast no longer matters.
    if (atomicLoad(&status.predicates) & IF_STALE) != 0u || atomicLoad(&status.fast_vertices) > cache.max_fast_vertices {
        return;
    }
    atomicOr(&fast_bits[vertex / 32u], 1u << (vertex % 32u));
    if atomicAdd(&status.fast_vertices, 1u) == 0u {
        set_predicate(IF_FAST);
    }
}

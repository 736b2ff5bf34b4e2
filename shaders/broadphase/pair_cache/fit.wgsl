// Reads a sample of the vertices, now and as they were when the list was filled. Writes the motion that they share and what
// each may move by beside it, or calls for a new list.
// One workgroup does it all, with a sample to each invocation.

#import broadphase/pair_cache/residual
#import broadphase/pair_cache/shared_motion
#import broadphase/pair_cache/types
#import geometry/real
#import shared/predicate
#import shared/types

@group(0) @binding(0) var<uniform> params: CacheParams;
@group(0) @binding(1) var<uniform> samples: array<vec4<u32>, WORKGROUP>;
@group(0) @binding(2) var<storage> vertices: array<Sphere>;
@group(0) @binding(3) var<storage> snapshot: array<Sphere>;
@group(0) @binding(4) var<storage> tables: array<u32>;
@group(0) @binding(5) var<storage, read_write> cache: CacheState;
@group(0) @binding(6) var<storage, read_write> status: Status;
@group(0) @binding(7) var<storage, read_write> predicate: Predicate;

// How far from orthogonal the rounded matrix of a rotation can be, or a product of strains from the truth.
const STRETCH_ERROR_BOUND = 1e-5;
// What is remembered of the last step's speed.
const SPEED_DECAY = 0.75;

fn compose(second: mat3x3<f32>, first: mat3x3<f32>) -> mat3x3<f32> {
    return second + first + second * first;
}

fn width_of(corners: vec4<u32>) -> f32 {
    let a = vertices[corners.x];
    let b = vertices[corners.y].xyz;
    let c = vertices[corners.z].xyz;
    return extent(max(a.xyz, max(b, c)) - min(a.xyz, min(b, c))) + 2.0 * max(a.w, 0.0);
}

// The mean cost of a query is lowest if the list is renewed once the next would cost more than that.
fn max_fast_vertices() -> u32 {
    let mean = cache.spent / f32(cache.queries);
    if params.ends == 0u {
        return u32(saturate((mean - FAST_SEARCH_COST) / ALL_FAST_COST) * f32(params.max_fast));
    }
    // A newer list would not save what the shortest sweep has cost.
    return min(cache.min_swept_fast + u32(saturate(mean / ALL_FAST_COST) * f32(params.max_fast)), params.max_fast);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(local_invocation_index) lane: u32) {
    let has_list = params.has_list == 1u && cache.is_filled == 1u;
    let vertex = samples[lane].x;
    let path = Path(vertex, snapshot[vertex].xyz, vertices[vertex].xyz);
    let strain = compose(params.strain, cache.inverse_strain_at_fill);
    let start = fit_shared_motion(lane, path, strain, select(NO_ROTATION, cache.rotation, has_list), params.freedom);
    // The ends keep the starts' rotation, so that the maps between them shrink nothing either.
    let to_end = Path(vertex, path.before, vertices[vertex + params.ends].xyz);
    let unmoved = measured(lane, start.motion, start.rotation, to_end);
    let end = better_of(unmoved, shifted_by_median(lane, unmoved, to_end), params.freedom != NO_FREEDOM);
    let size = value_of_rank(lane, vec3(width_of(samples[lane])), MEDIAN).x;
    storageBarrier();
    if lane != 0u {
        return;
    }

    cache.gradient = start.motion.gradient;
    cache.inverse = identity() + transpose(start.motion.gradient);
    if PERIODIC {
        cache.inverse = identity() + compose(cache.strain_at_fill, params.inverse_strain);
    }
    cache.rotation = start.rotation;
    cache.centre = start.motion.centre;
    cache.translations = array(vec4(start.motion.translation, 0.0), vec4(end.motion.translation, 0.0));
    let shrinkage = length(vec3(length(strain[0]), length(strain[1]), length(strain[2])));
    cache.min_stretch = 1.0 - shrinkage - STRETCH_ERROR_BOUND;
    cache.allowance = (cache.min_stretch * cache.margin - params.margin) * (ALLOWANCE_SAFETY / 2.0);
    cache.size = size + params.margin;
    if has_list {
        let speed = (start.spread + shrinkage * cache.size / 2.0) / f32(cache.queries);
        cache.speed = max(speed, SPEED_DECAY * cache.speed);
        cache.steps_seen = min(cache.steps_seen + 1u, STEPS_TO_SEE);
        cache.max_fast_vertices = max_fast_vertices();
        cache.queries = min(cache.queries + 1u, 1u << 30u);
    }
    if has_list && cache.allowance >= max(max(start.spread, end.spread), MIN_ALLOWANCE) {
        atomicStore(&status.pairs_reused, cache.count);
    } else {
        set_predicate(IF_STALE);
    }
}

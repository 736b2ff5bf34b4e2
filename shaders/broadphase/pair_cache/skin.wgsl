// Reads how the last list fared, and how fast the vertices move. Writes the skin of the next, as `src/job/pair_cache/skin.rs`
// does where the host sees the positions. A skin of 0 makes the fill a plain search.
// One invocation does it all.

#import broadphase/pair_cache/types
#import shared/predicate
#import shared/types

@group(0) @binding(0) var<uniform> params: CacheParams;
@group(0) @binding(1) var<storage, read_write> cache: CacheState;
@group(0) @binding(2) var<storage, read_write> status: Status;
@group(0) @binding(3) var<storage, read_write> fill_status: Status;
@group(0) @binding(4) var<storage, read_write> plan: Plan;
@group(0) @binding(5) var<storage, read_write> predicate: Predicate;

fn wanted_skin() -> f32 {
    let kept = exp2(-cache.skin_cut);
    if params.skin > 0.0 {
        return min(params.skin, params.max_skin) * kept;
    }
    let size = max(cache.size, SMALLEST_FRAME);
    let best = sqrt(2.0 * RETESTS_PER_SEARCH / 3.0 * min(cache.speed, size) / size);
    let skin = min(clamp(best, MIN_SKIN, MAX_SKIN) * size, params.max_skin) * kept;
    return select(0.0, skin, cache.steps_seen == STEPS_TO_SEE && skin > 2.0 * MIN_STEPS * cache.speed);
}

@compute @workgroup_size(1)
fn main() {
    // The fit has counted this query too, unless the host gave the list up.
    let served = cache.queries - params.has_list;
    if cache.skin > 0.0 && served <= 1u {
        cache.pause = min(2u * cache.pause + 1u, MAX_PAUSE);
        cache.paused_for = cache.pause;
    } else if cache.skin > 0.0 && served >= QUERIES_TO_PAY {
        cache.pause = 0u;
    }
    cache.skin = select(wanted_skin(), 0.0, cache.paused_for > 0u);
    cache.paused_for -= u32(cache.paused_for > 0u);
    if atomicLoad(&status.bad_vertex) != 0u {
        atomicOr(&fill_status.flags, STOPPED);
        cache.skin = 0.0;
    }
    plan.skin = cache.skin;
    if cache.skin > 0.0 {
        set_predicate(IF_WIDE);
    }
}

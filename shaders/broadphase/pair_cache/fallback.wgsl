// Reads how the search with a skin went. If there was none, or it did not fit, calls for one without: a recording cannot be
// repeated, and must not fail for pairs that the caller never asked for.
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

// In halvings of the skin: the most that overflows take from it, and what each list that fits gives back.
const MAX_SKIN_CUT = 12.0;
const SKIN_RECOVERY = 0.125;

@compute @workgroup_size(1)
fn main() {
    // The second search's narrowphase is dispatched by the plan, whether or not that search runs.
    plan.queue_groups = vec3(0u);
    plan.queue_count = 0u;
    if cache.skin > 0.0 {
        if atomicLoad(&fill_status.flags) == 0u && atomicLoad(&fill_status.appended[PAIRS]) <= params.capacity {
            cache.skin_cut = max(cache.skin_cut - SKIN_RECOVERY, 0.0);
            return;
        }
        cache.skin_cut = min(cache.skin_cut + 1.0, MAX_SKIN_CUT);
        atomicStore(&fill_status.flags, 0u);
        atomicStore(&fill_status.appended[PAIRS], 0u);
        atomicStore(&fill_status.borderline, 0u);
        plan = Plan();
    }
    set_predicate(IF_NARROW);
}

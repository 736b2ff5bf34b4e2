// Reads how the search for fast primitives went. Charges it to the list, or drops its pairs and calls for a new list.
// One invocation does it all.

#import broadphase/pair_cache/types
#import shared/predicate
#import shared/types

@group(0) @binding(0) var<uniform> params: CacheParams;
@group(0) @binding(1) var<storage, read_write> cache: CacheState;
@group(0) @binding(2) var<storage, read_write> status: Status;
@group(0) @binding(3) var<storage, read_write> predicate: Predicate;

@compute @workgroup_size(1)
fn main() {
    let fast = atomicLoad(&status.fast_vertices);
    if fast > cache.max_fast_vertices || atomicLoad(&status.flags) != 0u || atomicLoad(&status.appended[PAIRS]) > params.capacity {
        atomicStore(&status.flags, select(0u, STOPPED, atomicLoad(&status.bad_vertex) != 0u));
        atomicStore(&status.appended[PAIRS], 0u);
        atomicStore(&status.borderline, 0u);
        set_predicate(IF_STALE);
    } else if params.ends == 0u {
        cache.spent += FAST_SEARCH_COST + ALL_FAST_COST * f32(fast) / f32(params.max_fast);
    } else {
        cache.min_swept_fast = min(cache.min_swept_fast, fast);
        cache.spent += ALL_FAST_COST * f32(fast - cache.min_swept_fast) / f32(params.max_fast);
    }
}

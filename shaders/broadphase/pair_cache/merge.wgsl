// Reads the searched pairs, which are in order. Writes them into the gaps that `compact.wgsl` left in the output.
// One invocation takes one pair.

#import broadphase/pair_cache/types
#import shared/contact_key
#import shared/dispatch
#import shared/types

@group(0) @binding(0) var<uniform> cache: CacheState;
@group(0) @binding(1) var<uniform> searched_plan: Plan;
@group(0) @binding(2) var<uniform> plan: Plan;
@group(0) @binding(3) var<storage> list: array<U64>;
@group(0) @binding(4) var<storage> searched: array<U64>;
@group(0) @binding(5) var<storage> masks: array<vec2<u32>>;
@group(0) @binding(6) var<storage, read_write> pairs: array<U64>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = invocation_index(group, lane);
    if index >= searched_plan.pair_count || plan.pair_count == 0u {
        return;
    }
    let key = searched[index];
    var before = 0u;
    for (var stride = 1u << firstLeadingBit(cache.count | 1u); stride > 0u; stride /= 2u) {
        if before + stride <= cache.count && precedes(list[before + stride - 1u], key) {
            before += stride;
        }
    }
    let mask = masks[before / CANDIDATES_EACH];
    pairs[index + mask.y + countOneBits(extractBits(mask.x, 0u, before % CANDIDATES_EACH))] = key;
}

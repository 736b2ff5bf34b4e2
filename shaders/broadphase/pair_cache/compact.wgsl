// Reads which of the list's pairs are kept. Writes them to the output in order, with gaps for the searched pairs, and plans the
// dispatches that follow.
// One invocation takes the same pairs as in `retest.wgsl`. Its workgroup adds up the earlier ones' counts itself.

#import broadphase/pair_cache/types
#import shared/contact_key
#import shared/dispatch
#import shared/group_scan
#import shared/types

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<uniform> cache: CacheState;
@group(0) @binding(2) var<uniform> searched_plan: Plan;
@group(0) @binding(3) var<storage> list: array<U64>;
@group(0) @binding(4) var<storage> searched: array<U64>;
@group(0) @binding(5) var<storage> group_counts: array<u32>;
@group(0) @binding(6) var<storage> run_counts: array<u32>;
@group(0) @binding(7) var<storage, read_write> masks: array<vec2<u32>>;
@group(0) @binding(8) var<storage, read_write> status: Status;
@group(0) @binding(9) var<storage, read_write> plan: Plan;
@group(0) @binding(10) var<storage, read_write> pairs: array<U64>;

// How many searched pairs come before a key, given that at least `known` do. It gallops, since they are sparse.
fn searched_before(key: U64, known: u32) -> u32 {
    var before = known;
    var stride = 1u;
    while before + stride <= searched_plan.pair_count && precedes(searched[before + stride - 1u], key) {
        before += stride;
        stride *= 2u;
    }
    for (stride /= 2u; stride > 0u; stride /= 2u) {
        if before + stride <= searched_plan.pair_count && precedes(searched[before + stride - 1u], key) {
            before += stride;
        }
    }
    return before;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let block = group_index(group);
    if block * WORKGROUP > cache.count / CANDIDATES_EACH {
        return;
    }
    var earlier = 0u;
    for (var run = lane; run < block / WORKGROUP; run += WORKGROUP) {
        earlier += run_counts[run];
    }
    if lane < block % WORKGROUP {
        earlier += group_counts[block / WORKGROUP * WORKGROUP + lane];
    }
    let index = block * WORKGROUP + lane;
    let mask = masks[index].x;
    let duplicates = masks[index].y;
    let kept = extractBits(mask, 0u, CANDIDATES_EACH);
    var rank = group_scan(lane, earlier).total;
    rank += group_scan(lane, countOneBits(kept)).before;
    masks[index].y = rank;

    let found = atomicLoad(&status.appended[PAIRS]);
    let count = select(0u, found, atomicLoad(&status.flags) == 0u && found <= params.capacities[PAIRS]);
    if index == 0u {
        plan.pair_groups = groups_for(count);
        plan.pair_count = count;
    }
    var passed = 0u;
    for (var bits = select(kept, 0u, count == 0u); bits != 0u; bits &= bits - 1u) {
        let i = firstTrailingBit(bits);
        let key = list[index * CANDIDATES_EACH + i];
        passed = searched_before(key, passed);
        let flags = ((mask >> (CANDIDATES_EACH + i)) & 1u) * BORDERLINE_FLAG + ((duplicates >> i) & 1u) * DUPLICATE_FLAG;
        pairs[rank + passed] = U64((key.x & ~BORDERLINE_FLAG) | flags, key.y);
        rank++;
    }
}

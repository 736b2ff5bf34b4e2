// Reads the list and the vertices. Writes which pairs are kept, and how many each workgroup and each run of workgroups keeps.
// Those with a fast vertex are left to the search for it.
// One invocation takes CANDIDATES_EACH pairs. A file in `retests/` has the test.

#import broadphase/pair_cache/features
#import broadphase/pair_cache/retests/{retest}
#import broadphase/pair_cache/types
#import narrowphase/surface/{keep}
#import shared/compact
#import shared/contact_key
#import shared/dispatch
#import shared/pairs
#import shared/types

@group(0) @binding(0) var<uniform> params: SearchParams;
@group(0) @binding(1) var<uniform> cache: CacheState;
@group(0) @binding(2) var<storage> list: array<U64>;
@group(0) @binding(3) var<storage> vertices: array<Sphere>;
@group(0) @binding(4) var<storage> tables: array<u32>;
@group(0) @binding(5) var<storage> fast_bits: array<u32>;
@group(0) @binding(6) var<storage, read_write> status: Status;
// For each invocation: a bit for each pair that is kept, and above them one for each that is borderline. Then a bit
// for each likely duplicate, which `compact.wgsl` replaces by the invocation's rank.
@group(0) @binding(7) var<storage, read_write> masks: array<vec2<u32>>;
@group(0) @binding(8) var<storage, read_write> group_counts: array<u32>;
@group(0) @binding(9) var<storage, read_write> run_counts: array<atomic<u32>>;

const_assert CANDIDATES_EACH == 16u;

fn key_at(place: u32) -> U64 {
    return list[place] & ~U64(BORDERLINE_FLAG, 0u);
}

fn slow_pairs(first: u32, count: u32) -> u32 {
    var slow = (1u << count) - 1u;
    for (var i = select(0u, count, atomicLoad(&status.fast_vertices) == 0u); i < count; i++) {
        let corners = corners_of(key_kind(list[first + i]), list[first + i]);
        slow ^= u32(is_fast(corners.a.xyy) || is_fast(corners.b)) << i;
    }
    return slow;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let block = params.first / WORKGROUP + group_index(group);
    if block * WORKGROUP > cache.count / CANDIDATES_EACH {
        return;
    }
    let first = (block * WORKGROUP + lane) * CANDIDATES_EACH;
    let predicates = atomicLoad(&status.predicates);
    let end = select(cache.count, 0u, (predicates & params.unrecorded) != 0u);
    let count = min(end - min(first, end), CANDIDATES_EACH);
    let is_fresh = (predicates & IF_NARROW) != 0u;
    var verdicts = retest(first, slow_pairs(first, select(count, 0u, is_fresh)));
    if is_fresh {
        // This recording has just found them, with no skin.
        verdicts.x = (1u << count) - 1u;
        for (var i = 0u; i < count; i++) {
            verdicts.y |= (list[first + i].x & BORDERLINE_FLAG) << i;
        }
    }
    let surface = surface_verdicts(first, verdicts.x);
    verdicts = vec2(surface.x, surface.x & (verdicts.y | surface.y));
    masks[block * WORKGROUP + lane] = vec2(verdicts.x | (verdicts.y << CANDIDATES_EACH), surface.z);
    borderline_pairs = countOneBits(verdicts.y);
    atomicAdd(&group_pairs, countOneBits(verdicts.x));
    report_work(lane, 0u);
    if lane == 0u {
        let kept = atomicLoad(&group_pairs);
        group_counts[block] = kept;
        atomicAdd(&run_counts[block / WORKGROUP], kept);
        atomicAdd(&status.appended[PAIRS], kept);
    }
}

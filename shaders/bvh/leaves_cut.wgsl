// Reads the sorted keys. Writes a bit for each primitive that starts a leaf, and each word's count.
// One invocation takes the 32 primitives of one word.
//
// Leaves are the largest subtrees of the radix tree that fit. Any `leaf_size + 1` primitives in a row are too
// many for a leaf, so their shallowest split is a cut. So is every split between worlds.

#import bvh/batch
#import bvh/radix_tree
#import shared/types

@group(0) @binding(0) var<uniform> params: BuildParams;
@group(0) @binding(1) var<storage> sorted_keys: array<U64>;
@group(0) @binding(2) var<storage, read_write> cuts: array<u32>;
@group(0) @binding(3) var<storage, read_write> cut_counts: array<u32>;

const_assert MAX_LEAF_SIZE == 16u;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let word = own_word(group, lane);
    let first = 32u * word;
    if first >= bvh.count {
        return;
    }
    let size = params.leaf_size;
    let begin = max(first + 1u, size) - size;
    let end = min(first + 31u + size, bvh.count);

    // The last `size` splits, each as depth × 256 + its distance from `begin`. They form a ring in
    // four vectors, since an array with a varying index would leave the registers.
    var ring0 = vec4(0xffffffffu);
    var ring1 = ring0;
    var ring2 = ring0;
    var ring3 = ring0;
    var newest = 0u;

    var bits = u32(word == 0u);
    // The split before `place` needs the key before it, and primitive 0 has none.
    let start = max(begin, 1u);
    var previous = PlacedKey(sorted_keys[bvh.first_place + start - 1u], start - 1u);
    for (var place = start; place < end; place++) {
        let key = PlacedKey(sorted_keys[bvh.first_place + place], place);
        let depth = shared_bits(previous, key);
        let split = vec4(depth * 256u + place - begin);
        previous = key;
        bits |= select(0u, 1u << (place - first), place - first < 32u && depth < params.at.world_bits);
        ring0 = select(ring0, split, vec4(newest) == vec4(0u, 1u, 2u, 3u));
        ring1 = select(ring1, split, vec4(newest) == vec4(4u, 5u, 6u, 7u));
        ring2 = select(ring2, split, vec4(newest) == vec4(8u, 9u, 10u, 11u));
        ring3 = select(ring3, split, vec4(newest) == vec4(12u, 13u, 14u, 15u));
        newest = select(newest + 1u, 0u, newest + 1u == size);

        let shallowest = min(min(ring0, ring1), min(ring2, ring3));
        // Wraps to a large number for a split before this word.
        let bit = begin + min(min(shallowest.x, shallowest.y), min(shallowest.z, shallowest.w)) % 256u - first;
        bits |= select(0u, 1u << bit, bit < 32u && place + 1u >= start + size);
    }
    cuts[bvh.first_place / 32u + word] = bits;
    cut_counts[bvh.first_place / 32u + word] = countOneBits(bits);
}

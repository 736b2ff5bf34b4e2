// Reads the cuts and their scanned counts. Writes each leaf's first key, and the number of leaves.
// One invocation takes one word of cuts.

#import bvh/batch
#import bvh/radix_sort
#import bvh/radix_tree
#import shared/dispatch
#import shared/types

@group(0) @binding(0) var<uniform> params: BuildParams;
@group(0) @binding(1) var<storage> sorted_keys: array<U64>;
@group(0) @binding(2) var<storage> cuts: array<u32>;
@group(0) @binding(3) var<storage> cuts_before: array<u32>;
@group(0) @binding(4) var<storage, read_write> leaf_keys: array<PlacedKey>;
@group(0) @binding(5) var<storage, read_write> bvhs: BvhSet;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let word = own_word(group, lane);
    let words = div_ceil(bvh.count, 32u);
    let first_word = bvh.first_place / 32u;
    // The counts of the whole batch are scanned as one.
    let counted = cuts_before[first_word + words] - cuts_before[first_word];
    let leaves = select(0u, counted, is_sortable(bvhs[bvh.base.bvh].grid));
    let fits = leaves > 0u && leaves <= bvh.leaf_capacity;
    if word == 0u {
        bvhs[bvh.base.bvh].leaves_needed = leaves;
        bvhs[bvh.base.bvh].leaf_count = select(0u, leaves, fits);
    }
    if word >= words || !fits {
        return;
    }
    var leaf = first_leaf() + cuts_before[first_word + word] - cuts_before[first_word];
    for (var bits = cuts[first_word + word]; bits != 0u; bits &= bits - 1u) {
        let place = 32u * word + firstTrailingBit(bits);
        leaf_keys[leaf] = PlacedKey(sorted_keys[bvh.first_place + place], place);
        leaf++;
    }
}

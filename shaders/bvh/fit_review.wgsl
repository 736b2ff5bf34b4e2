// Reads how a batch's refit went. Calls for a rebuild if one of its BVHs is degraded, or its last build did not fit.
// One invocation does it all.

#import shared/predicate
#import shared/types

@group(0) @binding(0) var<uniform> params: BuildParams;
@group(0) @binding(1) var<uniform> bvhs: BvhSet;
@group(0) @binding(2) var<storage, read_write> status: Status;
@group(0) @binding(3) var<storage, read_write> predicate: Predicate;

@compute @workgroup_size(1)
fn main() {
    var is_due = false;
    for (var member = 0u; member < params.bvh_count; member++) {
        let bvh = params.bvhs[member].base.bvh;
        is_due |= ((atomicLoad(&status.degraded) >> bvh) & 1u) == 1u || bvhs[bvh].leaf_count == 0u;
    }
    if is_due {
        set_predicate(params.rebuilds_if);
    }
}

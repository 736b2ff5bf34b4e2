// Lazy refits, for leaves with a skin. The importing kernel declares `params` and `status`.

#import bvh/batch

// Whether a lazy update found every primitive still in its leaf's AABB.
fn aabbs_hold() -> bool {
    return params.lazy == 1u && ((atomicLoad(&status.escaped) >> bvh.base.bvh) & 1u) == 0u;
}

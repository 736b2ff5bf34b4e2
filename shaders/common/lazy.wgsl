// The including kernel declares `params` and `status`.

// Whether a lazy update found every element still in its leaf's box.
fn boxes_hold() -> bool {
    return params.lazy == 1u && ((atomicLoad(&status.escaped) >> params.base.tree) & 1u) == 0u;
}

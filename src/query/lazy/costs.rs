//! What the lazy and the plain way cost, in tests of two AABBs. Choices follow these counts and never timings, so they repeat.

/// Making a part of the scene, and each body in it.
pub(super) const PART: i64 = 4096;
pub(super) const BODY: i64 = 256;
/// An element that is found near: it is copied into the part, and sorted into its BVHs.
pub(super) const NEAR_ELEMENT: i64 = 48;
/// An element of a body with no lazy tree, which also does without the pair cache there. A cast or probe costs as much.
pub(super) const OTHER_ELEMENT: i64 = 96;
/// Each element of a new tree.
pub(super) const BUILT_ELEMENT: i64 = 48;

/// A node's bounds. `terms` counts the rest shape and each mode, at each end of the motion.
pub(super) fn node(terms: usize) -> i64 {
    6 + 2 * terms as i64
}

/// Placing a leaf's vertices.
pub(super) fn leaf(terms: usize) -> i64 {
    48 + 16 * terms as i64
}

/// What a plain query spends on each element of a body that has moved: placing it, and a refit.
pub(super) fn plain_element(modes: usize) -> i64 {
    8 + modes as i64 / 2
}

/// A pair that a body's sweep passes through, against an element's share of keeping a second set of BVHs.
pub(super) const PASSED_PAIR: f64 = 16.0;

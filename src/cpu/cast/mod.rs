//! Ray casts, shape casts and closest points, by nearest-first traversal of a wide BVH.

pub(crate) mod hits;
pub(crate) mod traversal;
pub(crate) mod wide;

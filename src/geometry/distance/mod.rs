//! Distances and closest points, and whether a pair is within its contact distance.

pub(crate) mod barycentric;
pub(crate) mod closest;
pub(crate) mod convex;
pub(crate) mod exact;
pub(crate) mod features;
pub(crate) mod fixed_point;
pub(crate) mod sphere;

//! Pure functions on shapes, and the exact tests. `shaders/geometry/` holds their WGSL twins.

pub(crate) mod aabb;
pub(crate) mod cast;
pub(crate) mod ccd;
pub(crate) mod distance;
pub(crate) mod intersection;
pub(crate) mod lattice;
pub(crate) mod obb;
pub(crate) mod periodic;
pub(crate) mod real;
pub(crate) mod shared_motion;
pub(crate) mod static_kind;
pub(crate) mod winding;

//! Pure functions on shapes. `shaders/geometry/` holds their WGSL twins.

pub(crate) mod aabb;
pub(crate) mod adjacent;
pub(crate) mod cast;
pub(crate) mod closest;
pub(crate) mod convex;
pub(crate) mod crossing;
pub(crate) mod features;
pub(crate) mod lattice;
pub(crate) mod period;
pub(crate) mod proxy;
pub(crate) mod real;
pub(crate) mod referee;
pub(crate) mod solid;
pub(crate) mod sphere;
pub(crate) mod sweep;

/// The largest size of a coordinate, radius or margin. Squared distances then stay finite in `f32`.
pub const MAX_COORDINATE: f32 = 1e18;

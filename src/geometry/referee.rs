//! The one routine that decides, for both backends, the pairs that `f32` cannot.

use super::sphere::{Sphere, separation};

/// Whether two spheres are within `margin`. The order of the two makes no difference.
pub(crate) fn spheres_touch(a: Sphere, b: Sphere, margin: f32) -> bool {
    separation(a.map(f64::from), b.map(f64::from), f64::from(margin)).excess <= 0.0
}

//! The `f64` distance tests that decide, for both backends, the pairs that `f32` cannot.

use super::features::{LocalFrame, Pair};
use super::sphere::Sphere;
use crate::geometry::real::Vector;
use crate::types::ContactKind;

/// Exceeds the rounding in a distance, in a frame's units. Without it a vertex that lies exactly on a
/// face would miss it by that rounding.
const TIE: f64 = 64.0 * f64::EPSILON;

/// Whether two spheres are within `margin`. The order of the two makes no difference.
pub(crate) fn spheres_touch(&Pair { corners: [a, _, b, ..], radii }: &Pair<f64>, margin: f32) -> bool {
    let reach = radii + f64::from(margin);
    (b - a).squared() <= reach * reach
}

pub(crate) fn pair_in_f64(corners: [Sphere; 5]) -> Pair<f64> {
    let radii = f64::from(corners[0][3]) + f64::from(corners[2][3]);
    Pair { corners: corners.map(|[x, y, z, _]| Vector::new(x.into(), y.into(), z.into())), radii }
}

pub(crate) fn features_touch(kind: ContactKind, pair: &Pair<f64>, margin: f32) -> bool {
    let reach = pair.radii + f64::from(margin);
    // A tie must not reach beyond the pair's AABBs, or the BVHs would have a say in it.
    let aabbs_are_apart = |axis: usize| {
        let [a0, a1, b0, b1, b2] = pair.corners.map(|Vector { x, y, z }| [x, y, z][axis]);
        b0.min(b1).min(b2) - a0.max(a1) > reach || a0.min(a1) - b0.max(b1).max(b2) > reach
    };
    let frame = LocalFrame::new(pair, 0.0);
    !(0..3).any(aabbs_are_apart) && frame.closest(kind).distance() <= reach / frame.unit + TIE
}

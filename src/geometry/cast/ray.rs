//! A watertight ray-triangle test, by 2D edge functions (signed areas) in a frame along the ray.

use glam::{Vec3A, Vec3Swizzles};

use super::shape::CastHit;
use crate::geometry::distance::features::SMALLEST_FRAME;

/// A ray meets a triangle that it passes within this share of its furthest corner's distance. Moving a
/// corner across the ray rounds it by 7 ULP of that, and the side's test by 4 more, so none slips between two.
pub(crate) const RAY_SLACK: f32 = 12.0 * f32::EPSILON;
/// The slab test widens a cast into a cone by this much, which covers the rounding of its direction and of
/// the entry distances.
pub(crate) const CONE: f32 = 16.0 * f32::EPSILON;
/// After a hit a query shape looks this share further, since a hit at the end of its reach is moved to that end.
pub(crate) const TIE_SLACK: f32 = 8.0 * f32::EPSILON;
/// A triangle whose projected area is under this many times its slack is too nearly edge-on for its plane to
/// give the distance.
pub(crate) const EDGE_ON: f32 = 16.0;
pub(crate) struct Ray {
    origin: Vec3A,
    /// Two directions across it, and its own.
    axes: [Vec3A; 3],
}

pub(crate) enum RayTriangle {
    Misses,
    Meets(CastHit),
    /// The [shape cast](super::shape::cast) must decide.
    EdgeOn,
}

impl Ray {
    pub fn new(origin: [f32; 3], direction: [f32; 3]) -> Self {
        let (across, other) = Vec3A::from(direction).any_orthonormal_pair();
        Self { origin: origin.into(), axes: [across, other, direction.into()] }
    }

    /// Through a triangle of no thickness.
    #[inline]
    pub fn intersect_triangle(&self, corners: [Vec3A; 3], reach: f32) -> RayTriangle {
        let offsets = corners.map(|corner| corner - self.origin);
        let extent = offsets[0].abs().max(offsets[1].abs()).max(offsets[2].abs()).max_element();
        let scale = 1.0 / extent.max(SMALLEST_FRAME);
        let [x, y] =
            [0, 1].map(|axis| Vec3A::from(offsets.map(|offset| (offset * scale).dot(self.axes[axis]))));
        let (side_x, side_y) = (x.zxy() - x.yzx(), y.zxy() - y.yzx());
        let (areas, slack) = (x.yzx() * side_y - y.yzx() * side_x, (side_x.abs() + side_y.abs()) * RAY_SLACK);
        let is_beside = |along: Vec3A| along.min_element() > RAY_SLACK || along.max_element() < -RAY_SLACK;
        if areas.cmpgt(slack).any() && areas.cmplt(-slack).any() || is_beside(x) || is_beside(y) {
            return RayTriangle::Misses;
        }
        if areas.element_sum().abs() <= EDGE_ON * (slack.element_sum() + RAY_SLACK * RAY_SLACK) {
            return RayTriangle::EdgeOn;
        }

        let [first, second, third] = corners.map(|corner| corner.as_dvec3());
        let (origin, direction) = (self.origin.as_dvec3(), self.axes[2].as_dvec3());
        let normal = (second - first).cross(third - first);
        let (rate, slack) = (normal.dot(direction), f64::from(RAY_SLACK * extent));
        let distance = normal.dot(first - origin) / rate;
        if !(-slack..=f64::from(reach) + slack).contains(&distance) {
            return RayTriangle::Misses;
        }
        let (point, normal) = (origin + direction * distance, normal.normalize() * -rate.signum());
        // A ray may pass just outside, where one area has the other sign.
        let weights = (areas * areas.element_sum().signum()).max(Vec3A::ZERO);
        let barycentric = (weights.yz() / weights.element_sum()).into();
        RayTriangle::Meets(CastHit {
            distance: distance.clamp(0.0, reach.into()),
            point,
            normal,
            barycentric,
        })
    }
}

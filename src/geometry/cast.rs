//! A shape that moves along a line, or looks around it, against one feature.

use glam::{DVec3, Vec3A, Vec3Swizzles};

use super::convex::{CONVEX_TIE, Convex, Placed, Separation};
use super::features::SMALLEST_FRAME;
use super::real::{Real, Vector};
use crate::FeatureKind;

/// A ray meets a triangle that it passes within this share of its furthest corner's distance. Moving a
/// corner across the ray rounds it by 7 ULP of that, and the side's test by 4 more, so none slips between two.
pub(crate) const RAY_SLACK: f32 = 12.0 * f32::EPSILON;
/// A walk takes a cast for a cone this wide, which covers the rounding of its direction and of the times.
pub(crate) const CONE: f32 = 16.0 * f32::EPSILON;
/// After a hit a seeker looks this share further, since a hit at the end of its reach is moved to that end.
pub(crate) const TIE_SLACK: f32 = 8.0 * f32::EPSILON;
/// A triangle whose shadow is under this many times its slack is seen too nearly edge-on for its plane to give the distance.
pub(crate) const EDGE_ON: f32 = 16.0;
/// In a frame's units, beyond which nothing lies.
pub(crate) const FRAME_SPAN: f32 = 16.0;

/// Only a graze needs many steps, and each of those quarters its gap.
const STEPS: u32 = 48;
const CLOSE_ENOUGH: f64 = 1e-10;

/// Where a feature is met.
pub(crate) struct Met {
    /// Minus the depth, if the two overlap from the start.
    pub distance: f64,
    /// On the feature's surface, and out of it.
    pub point: DVec3,
    pub normal: DVec3,
}

pub(crate) struct Ray {
    origin: Vec3A,
    /// Two directions across it, and its own.
    axes: [Vec3A; 3],
}

pub(crate) enum Passage {
    Misses,
    Meets(Met),
    /// [`cast`] must decide.
    EdgeOn,
}

impl Ray {
    pub fn new(origin: [f32; 3], direction: [f32; 3]) -> Self {
        let (across, other) = Vec3A::from(direction).any_orthonormal_pair();
        Self { origin: origin.into(), axes: [across, other, direction.into()] }
    }

    /// False only where [`passage`](Self::passage) would miss.
    #[inline(always)]
    pub fn may_meet<T: Real>(&self, corners: [Vector<T>; 3], reach: f32) -> T::Mask {
        let zero = corners[0].x.constant(0.0);
        let [mut seen, mut axes] = [corners; 2];
        for (wide, axis) in axes.iter_mut().zip(self.axes) {
            *wide = Vector::new(zero.constant(axis.x), zero.constant(axis.y), zero.constant(axis.z));
        }
        let origin = Vector::new(
            zero.constant(self.origin.x),
            zero.constant(self.origin.y),
            zero.constant(self.origin.z),
        );
        for corner in &mut seen {
            let offset = *corner - origin;
            *corner = Vector::new(offset.dot(axes[0]), offset.dot(axes[1]), offset.dot(axes[2]));
        }
        let ([a, b, c], tiny) = (seen, zero.constant(SMALLEST_FRAME));
        let slack = a.extent().most(b.extent()).most(c.extent()) * zero.constant(4.0 * RAY_SLACK) + tiny;
        let (mut is_left, mut is_right) = (tiny.below(zero), tiny.below(zero));
        for (from, side) in [(a, b - a), (b, c - b), (c, a - c)] {
            let (area, slack) =
                (from.x * side.y - from.y * side.x, (side.x.size() + side.y.size()) * slack + tiny);
            (is_left, is_right) = (is_left | slack.below(area), is_right | area.below(-slack));
        }
        let (nearest, furthest) = (a.z.least(b.z).least(c.z), a.z.most(b.z).most(c.z));
        !(is_left & is_right) & (-slack).at_most(furthest) & nearest.at_most(zero.constant(reach) + slack)
    }

    /// Through a triangle of no thickness.
    #[inline]
    pub fn passage(&self, corners: [Vec3A; 3], reach: f32) -> Passage {
        let offsets = corners.map(|corner| corner - self.origin);
        let extent = offsets[0].abs().max(offsets[1].abs()).max(offsets[2].abs()).max_element();
        let scale = 1.0 / extent.max(SMALLEST_FRAME);
        let [x, y] =
            [0, 1].map(|axis| Vec3A::from(offsets.map(|offset| (offset * scale).dot(self.axes[axis]))));
        let (side_x, side_y) = (x.zxy() - x.yzx(), y.zxy() - y.yzx());
        let (areas, slack) = (x.yzx() * side_y - y.yzx() * side_x, (side_x.abs() + side_y.abs()) * RAY_SLACK);
        let is_beside = |along: Vec3A| along.min_element() > RAY_SLACK || along.max_element() < -RAY_SLACK;
        if areas.cmpgt(slack).any() && areas.cmplt(-slack).any() || is_beside(x) || is_beside(y) {
            return Passage::Misses;
        }
        if areas.element_sum().abs() <= EDGE_ON * (slack.element_sum() + RAY_SLACK * RAY_SLACK) {
            return Passage::EdgeOn;
        }

        let [first, second, third] = corners.map(|corner| corner.as_dvec3());
        let (origin, direction) = (self.origin.as_dvec3(), self.axes[2].as_dvec3());
        let normal = (second - first).cross(third - first);
        let (rate, slack) = (normal.dot(direction), f64::from(RAY_SLACK * extent));
        let distance = normal.dot(first - origin) / rate;
        if !(-slack..=f64::from(reach) + slack).contains(&distance) {
            return Passage::Misses;
        }
        let (point, normal) = (origin + direction * distance, normal.normalize() * -rate.signum());
        Passage::Meets(Met { distance: distance.clamp(0.0, reach.into()), point, normal })
    }
}

/// A core and its radius.
pub(crate) type Rounded = (Convex, f64);

/// The gap is convex in the way travelled, so Newton's steps come up to the first touch and never pass it.
pub(crate) fn cast(seeker: &Rounded, direction: DVec3, feature: &Rounded, reach: f64) -> Option<Met> {
    let mut pair = Placed::new(&seeker.0, &feature.0, seeker.1 + feature.1);
    let (start, radii) = (pair.b.centre, (seeker.1 + feature.1) / pair.unit);
    let (mut way, limit) = (0.0, (reach / pair.unit).min(FRAME_SPAN.into()));
    for step in 0.. {
        pair.b.centre = start - direction * way;
        let mut found = pair.separation(f64::INFINITY)?;
        let (gap, rate) = (found.distance - radii, found.normal.dot(direction));
        if gap <= CLOSE_ENOUGH || step == STEPS {
            // A thin feature has no outside but the one that it is met from.
            if radii == 0.0 && feature.0.kind != FeatureKind::Box && rate < 0.0 {
                found.normal = -found.normal;
            }
            let distance = if step == 0 { gap.min(0.0) } else { way.min(limit) };
            return Some(met(&pair, &found, feature, distance));
        }
        let clear = (pair.apart_along(found.normal) - radii).max(gap / 2.0);
        if rate <= 0.0 || clear - CLOSE_ENOUGH / 4.0 > rate * (limit - way) {
            break;
        }
        way += clear / rate;
    }
    None
}

/// The nearest point, if the gap is at most `reach`.
pub(crate) fn near(seeker: &Rounded, feature: &Rounded, reach: f64) -> Option<Met> {
    let pair = Placed::new(&seeker.0, &feature.0, seeker.1 + feature.1);
    let (radii, limit) = ((seeker.1 + feature.1) / pair.unit, reach / pair.unit);
    let found = pair.separation(limit + radii + CONVEX_TIE)?;
    let gap = found.distance - radii;
    (gap <= limit + CONVEX_TIE).then(|| met(&pair, &found, feature, gap.min(limit)))
}

fn met(pair: &Placed, found: &Separation, (core, radius): &Rounded, distance: f64) -> Met {
    let point = core.centre + (found.point - pair.b.centre) * pair.unit - found.normal * *radius;
    Met { distance: distance * pair.unit, point, normal: -found.normal }
}

//! A convex shape cast by conservative advancement, and the closest point to a shape at rest.

use glam::DVec3;

use crate::geometry::distance::closest;
use crate::geometry::distance::convex::{CONVEX_TIE, Convex, ConvexPair, Separation};
use crate::geometry::distance::features::SMALLEST_FRAME;
use crate::geometry::real::octave;
use crate::types::FeatureKind;

/// In a frame's units, beyond which nothing lies.
pub(crate) const FRAME_SPAN: f32 = 16.0;

/// Only a graze needs many steps, and each of those quarters its gap.
const STEPS: u32 = 48;
const CLOSE_ENOUGH: f64 = 1e-10;

/// Where a feature is met.
pub(crate) struct CastHit {
    /// Minus the depth, if the two overlap from the start.
    pub distance: f64,
    /// On the feature's surface, and out of it.
    pub point: DVec3,
    pub normal: DVec3,
    /// The weights of a simplex's second and third vertex in that point.
    pub barycentric: [f32; 2],
}

/// A core and its radius.
pub(crate) type Rounded = (Convex, f64);

/// Conservative advancement. The gap is convex in the distance travelled, so Newton's steps come up to the
/// first touch and never pass it.
pub(crate) fn cast(
    query_shape: &Rounded,
    direction: DVec3,
    feature: &Rounded,
    reach: f64,
) -> Option<CastHit> {
    let mut pair = ConvexPair::new(&query_shape.0, &feature.0, query_shape.1 + feature.1);
    let (start, radii) = (pair.b.centre, (query_shape.1 + feature.1) / pair.unit);
    let (mut distance_moved, limit) = (0.0, (reach / pair.unit).min(FRAME_SPAN.into()));
    for step in 0.. {
        pair.b.centre = start - direction * distance_moved;
        let mut found = pair.separation(f64::INFINITY)?;
        let (gap, rate) = (found.distance - radii, found.normal.dot(direction));
        if gap <= CLOSE_ENOUGH || step == STEPS {
            // A thin feature has no outside but the one that it is met from.
            if radii == 0.0 && feature.0.kind != FeatureKind::Box && rate < 0.0 {
                found.normal = -found.normal;
            }
            let distance = if step == 0 { gap.min(0.0) } else { distance_moved.min(limit) };
            return Some(met(&pair, &found, feature, distance));
        }
        let clear = (pair.apart_along(found.normal) - radii).max(gap / 2.0);
        if rate <= 0.0 || clear - CLOSE_ENOUGH / 4.0 > rate * (limit - distance_moved) {
            break;
        }
        distance_moved += clear / rate;
    }
    None
}

/// The nearest point, if the gap is at most `reach`.
pub(crate) fn closest_point(query_shape: &Rounded, feature: &Rounded, reach: f64) -> Option<CastHit> {
    let pair = ConvexPair::new(&query_shape.0, &feature.0, query_shape.1 + feature.1);
    let (radii, limit) = ((query_shape.1 + feature.1) / pair.unit, reach / pair.unit);
    let found = pair.separation(limit + radii + CONVEX_TIE)?;
    let gap = found.distance - radii;
    (gap <= limit + CONVEX_TIE).then(|| met(&pair, &found, feature, gap.min(limit)))
}

/// As [`closest_point`], of two centres with their radii.
#[inline]
pub(crate) fn closest_point_of_sphere(
    (centre, radius): (DVec3, f64),
    (other, other_radius): (DVec3, f64),
    reach: f64,
) -> Option<CastHit> {
    let (offset, radii) = (other - centre, radius + other_radius);
    let tie = CONVEX_TIE * octave(offset.abs().max_element().max(radii).max(SMALLEST_FRAME.into()));
    let distance = offset.length();
    let normal = -if distance <= tie { DVec3::X } else { offset / distance };
    (distance - radii <= reach + tie).then(|| CastHit {
        distance: (distance - radii).min(reach),
        point: other + normal * other_radius,
        normal,
        barycentric: [0.0; 2],
    })
}

fn met(pair: &ConvexPair, found: &Separation, (core, radius): &Rounded, distance: f64) -> CastHit {
    let point = core.centre + (found.point - pair.b.centre) * pair.unit - found.normal * *radius;
    let corner = |span: DVec3| (pair.b.centre - found.point + span).into();
    let [first, second, third] = [DVec3::ZERO, pair.b.spans.y_axis, pair.b.spans.z_axis].map(corner);
    let barycentric = match core.kind {
        FeatureKind::Edge => closest::vertex_edge::<f64>(first, second).barycentric,
        FeatureKind::Face => closest::vertex_face(first, second, third).barycentric,
        FeatureKind::Vertex | FeatureKind::Box => [0.0; 2],
    };
    CastHit {
        distance: distance * pair.unit,
        point,
        normal: -found.normal,
        barycentric: barycentric.map(|weight| weight as f32),
    }
}

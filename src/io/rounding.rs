//! Tells the crossings that only rounding to `f32` has made.

use glam::DVec3;

use crate::bodies::BodyData;
use crate::geometry::real::widen;
use crate::query::contacts::Contact;
use crate::types::{ContactKind, Feature};

/// The error of reading decimals as `f64` and projecting them, relative to the largest coordinate.
const ERROR_BOUND: f64 = 32.0 * f64::EPSILON;

/// For a crossing whose edge and triangle are apart in their files, a lower bound on the gap that `f32` closed.
/// `bodies` are those of its `a` and `b`, read with [`Reader::keep_unrounded`](super::Reader::keep_unrounded).
#[doc(hidden)]
pub fn unrounded_gap(crossing: &Contact, bodies: [&BodyData; 2]) -> Option<f64> {
    if crossing.kind() != ContactKind::EdgeFace || bodies.iter().all(|body| body.source.unrounded.is_none()) {
        return None;
    }
    let ([p, q], [a, b, c]) = (corners(crossing.a(), bodies[0])?, corners(crossing.b(), bodies[1])?);
    let (edge, sides, normal) = (q - p, [b - a, c - b, a - c], (b - a).cross(c - a));
    // The separating axis test (SAT), with the axes within the plane for an edge that lies in it.
    let axes = sides.into_iter().flat_map(|side| [edge.cross(side), normal.cross(side)]);
    let gap = axes.chain([normal, normal.cross(edge)]).filter_map(DVec3::try_normalize).map(|axis| {
        let (projection, face) =
            (edge.dot(axis), DVec3::from([a, b, c].map(|corner| (corner - p).dot(axis))));
        (face.min_element() - projection.max(0.0)).max(projection.min(0.0) - face.max_element())
    });
    let largest = [p, q, a, b, c].into_iter().map(|point| point.abs().max_element()).fold(0.0, f64::max);
    gap.reduce(f64::max).filter(|&gap| gap > ERROR_BOUND * largest)
}

fn corners<const N: usize>(feature: Feature, body: &BodyData) -> Option<[DVec3; N]> {
    let mut corners = [DVec3::ZERO; N];
    for (corner, &vertex) in corners.iter_mut().zip(feature.vertices()) {
        *corner = widen(*body.positions.get(vertex as usize)?);
        if let Some(unrounded) = &body.source.unrounded {
            *corner = DVec3::from_slice(&unrounded[3 * body.source_index(vertex) as usize..]);
        }
    }
    Some(corners)
}

//! An edge against a face with which it shares one vertex: whether it runs into the face from there.

use super::crossing::Volume;
use super::exact::edge_meets_face;
use crate::geometry::distance::closest::TINY;
use crate::geometry::distance::features::{LocalFrame, NO_DIRECTION, Pair};
use crate::geometry::distance::sphere::Sphere;
use crate::geometry::real::Vector;

/// How far a sum of three cosines can be off. A direction is good to 8 ULP, and so a cosine to 20.
pub(crate) const ANGLE_ERROR_BOUND: f32 = 128.0 * f32::EPSILON;

/// If they share just one vertex: that one, the edge's other end, and the face's other two.
pub(crate) fn around_shared_vertex([a0, a1, b0, b1, b2]: [u32; 5]) -> Option<[u32; 4]> {
    let face = [b0, b1, b2];
    let (shared, end) = if face.contains(&a0) { (a0, a1) } else { (a1, a0) };
    let place = face.iter().position(|&vertex| vertex == shared).filter(|_| !face.contains(&end))?;
    Some([shared, end, face[(place + 1) % 3], face[(place + 2) % 3]])
}

/// Whether `f32` proves that the edge leaves the face's plane, or lies outside its angle at the shared vertex.
pub(crate) fn is_clear(vertices: [Sphere; 4]) -> bool {
    let [shared, end, left, right] = vertices.map(|[x, y, z, _]| Vector::new(x, y, z));
    let LocalFrame { a1, b: [b0, b1, _], unit } =
        LocalFrame::new(&Pair { corners: [shared, end, left, right, right], radii: 0.0 }, 0.0);
    let volume = Volume::new(a1, b0, b1, Volume::floor(unit));
    if volume.is_positive() || volume.is_negative() {
        return true;
    }
    // Within the angle, a direction is at least as close to the bisector as the sides are.
    let [edge, left, right] = [a1, b0, b1].map(|side| side * (1.0 / side.squared().max(TINY).sqrt()));
    [a1, b0, b1].iter().all(|side| side.squared() > NO_DIRECTION)
        && edge.dot(left) + edge.dot(right) + ANGLE_ERROR_BOUND < 1.0 + left.dot(right)
}

/// Whether they have more than that vertex's position in common, exactly. Either may be degenerate.
pub(crate) fn overlap([shared, end, left, right]: [Sphere; 4]) -> bool {
    let is_elsewhere = |point: Sphere| point[..3] != shared[..3];
    let is_on = |point, [from, to]: [Sphere; 2]| edge_meets_face([point, point, from, to, to]);
    is_elsewhere(end) && edge_meets_face([end, end, shared, left, right])
        || [left, right].into_iter().any(|corner| is_elsewhere(corner) && is_on(corner, [shared, end]))
        || !is_on(shared, [left, right]) && edge_meets_face([shared, end, left, right, right])
}

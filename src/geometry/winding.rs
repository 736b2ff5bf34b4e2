//! A triangle's and a boundary edge's shares in the winding number of a point.
//!
//! The winding number is the signed count of the triangles that a ray along +x crosses, less the solid angle between the
//! mesh's boundary and the opposite direction. The ray starts at the point moved by (0, ε, ε²), so that it meets no edge.

use std::f64::consts::TAU;

use glam::DVec3;
use robust::{Coord, Coord3D};

use super::intersection::exact::edge_meets_face;
use super::real::widen;

/// The sign of the crossing, or 0 if the ray misses. It is exact, and `None` if the point is on the triangle.
pub(crate) fn ray_crossing(point: [f32; 3], [a, b, c]: [[f32; 3]; 3]) -> Option<i32> {
    let turn = side(point, a, b);
    let is_inside = turn != 0 && side(point, b, c) == turn && side(point, c, a) == turn;
    let is_in_bounds = (0..3).all(|axis| {
        (a[axis].min(b[axis]).min(c[axis])..=a[axis].max(b[axis]).max(c[axis])).contains(&point[axis])
    });
    if !is_inside && !is_in_bounds {
        return Some(0);
    }
    let exact = |[x, y, z]: [f32; 3]| Coord3D { x, y, z };
    let volume = robust::orient3d(exact(a), exact(b), exact(c), exact(point));
    if volume == 0.0 && edge_meets_face([point, point, a, b, c].map(|[x, y, z]| [x, y, z, 0.0])) {
        return None;
    }
    Some(if is_inside && volume * f64::from(turn) > 0.0 { turn } else { 0 })
}

/// Which side of an edge the ray passes: 0 only if the edge is parallel to it.
fn side(point: [f32; 3], a: [f32; 3], b: [f32; 3]) -> i32 {
    let terms =
        [projected_area(point, a, b), f64::from(a[2]) - f64::from(b[2]), f64::from(b[1]) - f64::from(a[1])];
    terms.into_iter().find(|&term| term != 0.0).map_or(0, |term| term.signum() as i32)
}

/// Its sign is exact.
fn projected_area(point: [f32; 3], a: [f32; 3], b: [f32; 3]) -> f64 {
    let [point, a, b] = [point, a, b].map(|[_, y, z]| Coord { x: y, y: z });
    robust::orient2d(a, b, point)
}

/// What a boundary edge adds to the crossings, for a point that is not on it. It jumps by one where they do.
///
/// It is the area of a spherical triangle, in the stereographic projection from the ray's direction.
pub(crate) fn boundary_term(point: [f32; 3], [a, b]: [[f32; 3]; 2]) -> f64 {
    let project = |corner: [f32; 3]| {
        let offset = widen(corner) - widen(point);
        let across = offset.y * offset.y + offset.z * offset.z;
        match offset.x > 0.0 {
            // The ray passes the corner on its side of +y.
            true if across == 0.0 => DVec3::NEG_Y,
            true => offset.with_x(across / (offset.length() + offset.x)),
            false => offset.with_x(offset.length() - offset.x),
        }
    };
    let (start, end) = (project(a), project(b));
    let area = (start.y * end.z - start.z * end.y).copysign(side(point, a, b).into());
    -area.atan2(start.dot(end)) / TAU
}

/// That of a triangle with these corners around the origin (Van Oosterom and Strackee, 1983), in whole spheres.
/// It is `None` too near the triangle for its sign to be sure.
pub(crate) fn solid_angle([a, b, c]: [DVec3; 3]) -> Option<f64> {
    let lengths = [a, b, c].map(DVec3::length);
    let (volume, size) = (a.dot(b.cross(c)), lengths[0] * lengths[1] * lengths[2]);
    let base = size + a.dot(b) * lengths[2] + b.dot(c) * lengths[0] + c.dot(a) * lengths[1];
    (volume.abs().max(base) > 1e-6 * size).then(|| volume.atan2(base) / TAU)
}

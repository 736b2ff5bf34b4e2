//! The exact edge-triangle test, by Shewchuk's adaptive orientation predicates.

use robust::{Coord, Coord3D};

use crate::geometry::distance::sphere::Sphere;

type Point = [f64; 3];

/// Whether an edge and a triangle have a point in common, exactly. Either may be degenerate.
pub(crate) fn edge_meets_face(corners: [Sphere; 5]) -> bool {
    let [p, q, a, b, c] = corners.map(|[x, y, z, _]| [x, y, z].map(f64::from));
    let sides = [[a, b], [b, c], [c, a]];
    let ends = [p, q].map(|end| volume([a, b, c, end]));
    if ends != [0.0; 2] {
        return !one_side(ends) && !disagree(sides.map(|[from, to]| volume([p, q, from, to])));
    }
    // The edge lies in the face's plane, or the face has no area.
    let holds_start = |axis| !disagree(sides.map(|[from, to]| area(axis, [from, to, p])));
    let plane = (0..3).find(|&axis| area(axis, [a, b, c]) != 0.0);
    plane.is_some_and(holds_start) || sides.into_iter().any(|side| edges_meet([p, q], side))
}

/// Edges in one plane meet if their projections do along every axis, since one projection is faithful.
fn edges_meet([p, q]: [Point; 2], [a, b]: [Point; 2]) -> bool {
    let meet_along = |axis: usize| {
        p[axis].min(q[axis]) <= a[axis].max(b[axis])
            && a[axis].min(b[axis]) <= p[axis].max(q[axis])
            && !one_side([a, b].map(|end| area(axis, [p, q, end])))
            && !one_side([p, q].map(|end| area(axis, [a, b, end])))
    };
    (0..3).all(meet_along) && volume([p, q, a, b]) == 0.0
}

fn one_side([first, second]: [f64; 2]) -> bool {
    first.min(second) > 0.0 || first.max(second) < 0.0
}

fn disagree(signs: [f64; 3]) -> bool {
    signs.iter().any(|&sign| sign > 0.0) && signs.iter().any(|&sign| sign < 0.0)
}

/// Its sign is exact.
fn volume(points: [Point; 4]) -> f64 {
    let [a, b, c, d] = points.map(|[x, y, z]| Coord3D { x, y, z });
    robust::orient3d(a, b, c, d)
}

/// Of the projection along `axis`. Its sign is exact.
fn area(axis: usize, points: [Point; 3]) -> f64 {
    let [a, b, c] = points.map(|point| Coord { x: point[(axis + 1) % 3], y: point[(axis + 2) % 3] });
    robust::orient2d(a, b, c)
}

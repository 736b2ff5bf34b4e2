//! A longer step of conservative advancement, in `f64`, along a direction that turns with the pair.
//!
//! A fixed direction separates two close features only until they have turned by their gap over their size. The normal of a
//! face, of two edges, or of one edge and a fixed vector is quadratic in time. Along it each pair of vertices has a cubic
//! separation, and it is enough that each Bernstein coefficient of that exceeds the distance times one of a bound on the
//! normal's length. As with a fixed direction, any normal would be sound.

use glam::DVec3;

use super::advancement::{NEVER, PairMotion};
use crate::types::ContactKind;

/// Each interval that is tried is this many times as long as the last.
const GROWTH: f64 = 4.0;

/// The pair's five corners at one time.
type Corners = [DVec3; 5];
/// From one corner to another.
type Side = [usize; 2];

const OF_A: Side = [0, 1];
const OF_B: [Side; 3] = [[2, 3], [2, 4], [3, 4]];

/// The normals to try: of two sides, or of one side and the vector that makes it start along the closest points.
fn normals(kind: ContactKind) -> &'static [(Side, Option<Side>)] {
    match kind {
        ContactKind::VertexFace => {
            &[(OF_B[0], Some(OF_B[1])), (OF_B[0], None), (OF_B[1], None), (OF_B[2], None)]
        }
        ContactKind::EdgeEdge => &[(OF_A, Some(OF_B[0])), (OF_A, None), (OF_B[0], None)],
        ContactKind::VertexEdge => &[(OF_B[0], None)],
        ContactKind::VertexVertex | ContactKind::VertexBox | ContactKind::BoxBox | ContactKind::EdgeFace => {
            &[]
        }
    }
}

/// Up to when the pair stays more than `distance` apart from `time` on. The fixed `direction` proves that up to `proven`.
pub(super) fn apart_until(
    kind: ContactKind,
    path: &PairMotion<f64>,
    direction: DVec3,
    distance: f64,
    [time, mut proven]: [f64; 2],
) -> f64 {
    let corners_at = |time: f64| {
        let frame = path.frame_at(time);
        [DVec3::ZERO, frame.a1.into(), frame.b[0].into(), frame.b[1].into(), frame.b[2].into()]
    };
    let (start, end) = (corners_at(time), corners_at(1.0));
    let along = |corners: &Corners, [from, to]: Side| corners[to] - corners[from];
    for &(first, second) in normals(kind) {
        let fixed = direction.cross(along(&start, first));
        let sides =
            |corners: &Corners| [along(corners, first), second.map_or(fixed, |side| along(corners, side))];
        let separates =
            |end: &Corners| separates(kind, [&start, end], [sides(&start), sides(end)], direction, distance);
        if separates(&end) {
            return NEVER.into();
        }
        loop {
            let further = time + GROWTH * (proven - time);
            if further <= proven || further >= 1.0 || !separates(&corners_at(further)) {
                break;
            }
            proven = further;
        }
    }
    proven
}

/// Whether the cross product of two sides, turned towards `direction`, separates the pair all the way between two times.
fn separates(
    kind: ContactKind,
    [start, end]: [&Corners; 2],
    [[u0, v0], [u1, v1]]: [[DVec3; 2]; 2],
    direction: DVec3,
    distance: f64,
) -> bool {
    let sign = u0.cross(v0).dot(direction).signum();
    // The middle one is doubled.
    let normals = [u0.cross(v0), u0.cross(v1) + u1.cross(v0), u1.cross(v1)].map(|normal| normal * sign);
    let [first, middle, last] = normals.map(|normal| distance * normal.length());
    let [a_count, b_count] = kind.features().map(|feature| feature.vertex_count());
    (0..a_count).all(|a| {
        (2..2 + b_count).all(|b| {
            let (from, to) = (start[b] - start[a], end[b] - end[a]);
            normals[2].dot(to) > last
                && normals[1].dot(to) + normals[2].dot(from) > middle + last
                && normals[0].dot(to) + normals[1].dot(from) > first + middle
                && normals[0].dot(from) > first
        })
    })
}

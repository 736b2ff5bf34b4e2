//! Geometry by brute force, which shares no code with the library.

use tangency::glam::{DVec3, Vec3};

use crate::shapes::Shape;

pub fn wide(point: [f32; 3]) -> DVec3 {
    Vec3::from(point).as_dvec3()
}

pub fn on_segment(point: DVec3, [start, end]: [DVec3; 2]) -> DVec3 {
    let along = (point - start).dot(end - start) / start.distance_squared(end).max(1e-300);
    start.lerp(end, along.clamp(0.0, 1.0))
}

pub fn on_triangle(point: DVec3, [a, b, c]: [DVec3; 3]) -> DVec3 {
    let (normal, sides) = ((b - a).cross(c - a).normalize_or_zero(), [[a, b], [b, c], [c, a]]);
    if sides.iter().all(|&[start, end]| (end - start).cross(point - start).dot(normal) > 0.0) {
        return point - normal * normal.dot(point - a);
    }
    let nearest = sides.map(|side| on_segment(point, side));
    nearest.into_iter().min_by(|a, b| a.distance(point).total_cmp(&b.distance(point))).unwrap()
}

pub fn distance_to(shape: &Shape, point: DVec3) -> f64 {
    let distance = |triangle| on_triangle(point, shape.corners(triangle).map(wide)).distance(point);
    (0..shape.triangles.len()).map(distance).fold(f64::INFINITY, f64::min)
}

/// The sum of the solid angles, each from the dihedral angles of its spherical triangle.
pub fn winding_number(shape: &Shape, point: DVec3) -> f64 {
    let solid_angle = |triangle| {
        let [a, b, c] = shape.corners(triangle).map(|corner| wide(corner) - point);
        let angle = |at: DVec3, from: DVec3, to: DVec3| {
            let (from, to) = (at.cross(from), at.cross(to));
            from.cross(to).length().atan2(from.dot(to))
        };
        (angle(a, b, c) + angle(b, c, a) + angle(c, a, b) - std::f64::consts::PI) * a.dot(b.cross(c)).signum()
    };
    (0..shape.triangles.len()).map(solid_angle).sum::<f64>() / (4.0 * std::f64::consts::PI)
}

type Whole = [i128; 3];

fn volume(points: [Whole; 4]) -> i128 {
    let [a, b, c] = [1, 2, 3].map(|point| [0, 1, 2].map(|axis| points[point][axis] - points[0][axis]));
    (0..3)
        .map(|axis| a[axis] * (b[(axis + 1) % 3] * c[(axis + 2) % 3] - b[(axis + 2) % 3] * c[(axis + 1) % 3]))
        .sum()
}

/// Whether a point is in or on a closed mesh, in integers. All coordinates must be whole numbers.
pub fn is_enclosed(shape: &Shape, point: [f32; 3]) -> bool {
    // Whole numbers that are so near are the same.
    if distance_to(shape, wide(point)) < 1e-9 {
        return true;
    }
    let whole = |point: [f32; 3]| point.map(|at| at as i128);
    // A ray that meets an edge is given up for the next.
    let count_along = |attempt: i128| {
        let (start, end) =
            (whole(point), [1_000_003, 700_001 + 977 * attempt, -300_007 + 131 * attempt * attempt]);
        (0..shape.triangles.len()).try_fold(0, |count, triangle| {
            let [a, b, c] = shape.corners(triangle).map(whole);
            let ends = [start, end].map(|end| volume([a, b, c, end]).signum());
            let sides = [[a, b], [b, c], [c, a]].map(|[from, to]| volume([start, end, from, to]).signum());
            if ends[0] * ends[1] >= 0 || sides.contains(&1) && sides.contains(&-1) {
                return Some(count);
            }
            (!sides.contains(&0)).then_some(count + sides[0])
        })
    };
    (0..).find_map(count_along).unwrap() != 0
}

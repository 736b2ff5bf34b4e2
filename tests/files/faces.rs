//! Faces of many corners.

use std::f64::consts::TAU;

use tangency::glam::{DVec2, Vec3};

use crate::meshes::corners;
use crate::read;

fn star(corners: usize) -> Vec<[f32; 2]> {
    let corner = |at: usize| DVec2::from_angle(TAU * at as f64 / corners as f64) * (1 + at % 2) as f64;
    (0..corners).map(|at| corner(at).as_vec2().into()).collect()
}

/// Reads so many faces with this outline, and checks that each is covered once and keeps its winding.
#[track_caller]
fn assert_covered(outline: &[[f32; 2]], faces: usize) -> usize {
    let vertices: String = outline.iter().map(|[x, y]| format!("v {x} {y} 0\n")).collect();
    let face: String = (1..=outline.len()).map(|corner| format!(" {corner}")).collect();
    let triangles = corners(&read("a.obj", vertices + &format!("f{face}\n").repeat(faces)).unwrap());
    let at = |corner: usize| DVec2::from(outline[corner % outline.len()].map(f64::from));
    let expected: f64 = (0..outline.len()).map(|corner| at(corner).perp_dot(at(corner + 1))).sum();
    let areas = triangles.iter().map(|triangle| {
        let [a, b, c] = triangle.map(Vec3::as_dvec3);
        (b - a).cross(c - a).z / expected
    });
    assert!(areas.clone().all(|area| area > 0.0) && (areas.sum::<f64>() / faces as f64 - 1.0).abs() < 1e-9);
    triangles.len() / faces
}

#[test]
fn a_star_of_very_many_corners_is_covered_once() {
    assert_eq!(assert_covered(&star(200_000), 1), 199_998);
}

#[test]
fn many_concave_faces_are_covered_once_in_either_winding() {
    let mut outline = star(128);
    assert_eq!(assert_covered(&outline, 500), 126);
    outline.reverse();
    assert_eq!(assert_covered(&outline, 500), 126);
}

#[test]
fn a_hole_that_a_doubled_edge_joins_to_the_outline_stays_open() {
    let outer = star(100);
    let hole = outer.iter().map(|[x, y]| [x / 4.0, -y / 4.0]);
    let outline: Vec<_> = outer.iter().copied().chain([outer[0]]).chain(hole).chain([[0.25, 0.0]]).collect();
    assert_eq!(assert_covered(&outline, 1), 200);
}

#[test]
fn a_large_face_that_crosses_itself_keeps_every_corner() {
    let corner = |at: usize| DVec2::from_angle(TAU * (7 * at) as f64 / 50.0);
    let vertices: String = (0..50).map(|at| format!("v {} {} 0\n", corner(at).x, corner(at).y)).collect();
    let face: String = (1..=50).map(|corner| format!(" {corner}")).collect();
    assert_eq!(read("a.obj", format!("{vertices}f{face}\n")).unwrap().triangles().len(), 48);
}

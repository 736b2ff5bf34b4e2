//! OFF.

use tangency::BodyKind;

use crate::meshes::assert_flap;
use crate::{assert_refused, read};

pub const OFF: &str = "OFF\n5 2 0\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n0.5 -0.25 2\n4 0 1 2 3\n3 0 4 1\n";

#[test]
fn the_header_may_take_any_usual_form_and_colours_are_passed_over() {
    for form in [
        OFF.into(),
        OFF.replace("OFF\n", ""),
        OFF.replace("OFF\n", "OFF"),
        OFF.replace("OFF\n", "# a flap\n\noff "),
        OFF.replace("5 2 0", "5 2 # no count of edges"),
        OFF.replace("OFF", "CNOFF").replace("-0.25 2", "-0.25 2 0 0 1 255 0 0 255"),
        OFF.replace("3 0 4 1", "3 0 4 1 0.5 0.5 0.5"),
    ] {
        assert_flap("a.off", form);
    }
}

#[test]
fn faces_of_two_vertices_make_strands_and_none_particles() {
    let with_faces = |faces: &str| read("a.off", OFF.replace("4 0 1 2 3\n3 0 4 1", faces)).unwrap();
    assert_eq!(with_faces("2 0 1\n2 4 3").segments(), [[0, 1], [4, 3]]);
    assert_eq!(with_faces("1 0\n1 4").kind(), BodyKind::Particles);
}

#[test]
fn wrong_counts_and_other_kinds_are_refused_with_their_line() {
    for (from, to, line, cause) in [
        ("5 2 0", "5 3 0", 9, "promises 3 faces, and ends after 2"),
        ("5 2 0", "5 1 0", 9, "goes on beyond the counts"),
        ("5 2 0", "99999999999999 2 0", 9, "ends after 7"),
        ("5 2 0", "-5 2 0", 2, "not a whole number"),
        ("3 0 4 1", "3 0 5 1", 9, "vertex 5 is out of range"),
        ("3 0 4 1", "99999999999 0 4 1", 9, "vertex is missing"),
        ("1 1 0", "1 1", 5, "z is missing"),
        ("OFF", "4OFF", 1, "in three dimensions"),
        ("OFF", "OFF BINARY", 1, "a text OFF file"),
        ("OFF", "ply", 1, "not an OFF file"),
    ] {
        assert_refused("a.off", OFF.replace(from, to), Some(line), cause);
    }
}

//! OBJ, PLY and STL.

use tangency::glam::Vec3;
use tangency::{BodyData, BodyKind};

use crate::{assert_refused, read};

/// A square with a flap.
pub const POSITIONS: [[f32; 3]; 5] =
    [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0], [0.5, -0.25, 2.0]];
pub const TRIANGLES: [[u32; 3]; 3] = [[0, 1, 2], [0, 2, 3], [0, 4, 1]];

pub const OBJ: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0.5 -0.25 2\nf 1 2 3 4\nf 1 5 2\n";
pub const PLY: &str = "ply\nformat ascii 1.0\nelement vertex 5\nproperty float x\nproperty float y\n\
    property float z\nelement face 2\nproperty list uchar int vertex_indices\nend_header\n\
    0 0 0\n1 0 0\n1 1 0\n0 1 0\n0.5 -0.25 2\n4 0 1 2 3\n3 0 4 1\n";

pub fn binary_ply(big_endian: bool) -> Vec<u8> {
    let order = if big_endian { "binary_big_endian" } else { "binary_little_endian" };
    let header = PLY.split_inclusive("end_header\n").next().unwrap().replace("ascii", order);
    let word = |bits: u32| if big_endian { bits.to_be_bytes() } else { bits.to_le_bytes() };
    let mut bytes = header.into_bytes();
    bytes.extend(POSITIONS.as_flattened().iter().flat_map(|value| word(value.to_bits())));
    for face in [&[0, 1, 2, 3][..], &[0, 4, 1]] {
        bytes.push(face.len() as u8);
        bytes.extend(face.iter().copied().flat_map(word));
    }
    bytes
}

pub fn text_stl() -> String {
    let vertex = |[x, y, z]: [f32; 3]| format!("  vertex {x:e} {y} {z}\n");
    let facet = |triangle: [u32; 3]| {
        let corners = triangle.map(|corner| vertex(POSITIONS[corner as usize])).concat();
        format!("facet normal 0 0 1\n outer loop\n{corners} endloop\nendfacet\n")
    };
    format!("solid a flap\n{}endsolid a flap\n", TRIANGLES.map(facet).concat())
}

pub fn binary_stl() -> Vec<u8> {
    let mut bytes = format!("{:80}\x03\0\0\0", "solid, and yet binary").into_bytes();
    for triangle in TRIANGLES {
        bytes.extend([0; 12]);
        bytes.extend(
            triangle.iter().flat_map(|&corner| POSITIONS[corner as usize]).flat_map(f32::to_le_bytes),
        );
        bytes.extend([0; 2]);
    }
    bytes
}

pub fn corners(body: &BodyData) -> Vec<[Vec3; 3]> {
    let position = |corner: u32| Vec3::from(body.positions()[corner as usize]);
    body.triangles().iter().map(|triangle| triangle.map(position)).collect()
}

#[track_caller]
pub fn assert_flap(name: &str, bytes: impl AsRef<[u8]>) {
    let form = String::from_utf8_lossy(bytes.as_ref()).into_owned();
    let body = read(name, bytes).unwrap_or_else(|error| panic!("{form:?}: {error}"));
    assert_eq!((body.positions(), body.triangles()), (&POSITIONS[..], &TRIANGLES[..]), "{form:?}");
}

#[test]
fn texts_read_the_same_whatever_their_line_ends_spacing_and_encoding() {
    for (name, text) in [("mesh.obj", OBJ), ("mesh.ply", PLY), ("mesh.stl", &text_stl())] {
        for form in [
            text.into(),
            text.trim_end().into(),
            text.to_uppercase(),
            format!("\u{feff}{text}\n\n"),
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.replace('\n', " \n\n"),
            text.replace(' ', "\t "),
        ] {
            assert_flap(name, form);
        }
        let units = std::iter::once(0xfeff).chain(text.encode_utf16());
        assert_flap(&name.to_uppercase(), units.flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    }
}

#[test]
fn obj_passes_over_what_is_not_geometry_and_takes_any_way_of_naming_a_vertex() {
    for form in [
        format!("# a flap\nmtllib C:\\flap\\\no flap\ng\nvt 0 1\nvn 0 0 1\ns off\n{OBJ}"),
        OBJ.replace("f 1 5 2", "f 1/1/1 5//1 2/1 # the flap"),
        OBJ.replace("f 1 5 2", "f -5 -1 -4"),
        OBJ.replace("f 1 5 2", "f 1 \\\n5 2"),
        OBJ.replace("0.5 -0.25 2", ".5 -2.5e-1 +2. 255 0 0"),
        format!("f 1 2 3 4\n{}", OBJ.replace("f 1 2 3 4\n", "")),
    ] {
        assert_flap("mesh.obj", form);
    }
}

#[test]
fn lines_make_strands_and_bare_vertices_particles() {
    let vertices = OBJ.split_once('f').unwrap().0;
    let strands = read("hair.obj", format!("{vertices}l 1 2 3\nl 5 4\n")).unwrap();
    assert_eq!((strands.kind(), strands.segments()), (BodyKind::Strands, &[[0, 1], [1, 2], [4, 3]][..]));
    assert_eq!(read("dust.obj", vertices).unwrap().kind(), BodyKind::Particles);

    let header = "ply\nformat ascii 1.0\nelement vertex 1\nproperty double radius\nproperty int x\n\
        property int y\nproperty int z\nelement face 0\nproperty list uchar int vertex_indices\nend_header\n";
    let sand = read("sand.ply", format!("{header}0.5 1 2 3\n")).unwrap();
    assert_eq!((sand.kind(), sand.radii()), (BodyKind::Particles, Some(&[0.5][..])));
}

#[test]
fn a_concave_face_is_covered_once_and_keeps_its_winding() {
    let arrow = "v 0 0 0\nv 2 0 1\nv 4 0 0\nv 2 0 3\n";
    for (face, side) in [("1 2 3 4", -1.0), ("2 3 4 1", -1.0), ("3 2 1 4", 1.0)] {
        let corners = corners(&read("arrow.obj", format!("{arrow}f {face}")).unwrap());
        let areas: Vec<_> = corners.iter().map(|[a, b, c]| side * (b - a).cross(c - a).y / 2.0).collect();
        assert_eq!(areas, [2.0, 2.0], "{face}");
    }
}

#[test]
fn a_twisted_face_keeps_every_corner_and_corners_on_a_side_make_no_sliver() {
    let bow = read("bow.obj", "v 0 0 0\nv 1 1 0.1\nv 1 0 0\nv 0 1 0.3\nf 1 2 3 4").unwrap();
    assert_eq!(bow.triangles().len(), 2);
    let outline = [[0, 0], [1, 0], [2, 0], [2, 1], [2, 2], [1, 2], [0, 2], [0, 1]];
    let vertices = outline.map(|[x, y]| {
        format!("v {} {} 0\n", 0.6 * x as f32 - 0.8 * y as f32, 0.8 * x as f32 + 0.6 * y as f32)
    });
    let corners = corners(&read("square.obj", vertices.concat() + "f 1 2 3 4 5 6 7 8").unwrap());
    assert!(corners.len() == 6 && corners.iter().all(|[a, b, c]| (b - a).cross(c - a).z > 0.99));
}

#[test]
fn a_face_of_hundreds_of_corners_is_covered_once() {
    let tooth = |i: usize| format!("v {i} {} 0\n", 1 + i % 2);
    let text: String = (0..=300)
        .map(tooth)
        .chain(["v 300 0 0\nv 0 0 0\nf".into()])
        .chain((1..=303).map(|i| format!(" {i}")))
        .collect();
    let corners = corners(&read("saw.obj", text).unwrap());
    assert_eq!(corners.iter().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum::<f32>(), 450.0);
}

#[test]
fn strands_take_the_largest_of_their_vertices_radii() {
    let header = "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\nproperty float z\n\
        property float radius\nelement edge 1\nproperty int vertex1\nproperty int vertex2\nend_header\n";
    assert_eq!(
        read("hair.ply", format!("{header}0 0 0 0.5\n1 0 0 0.25\n0 1\n")).unwrap().radius(),
        Some(0.5)
    );
}

#[test]
fn a_ply_face_of_two_vertices_is_a_segment() {
    let fringed = read("a.ply", PLY.replace("3 0 4 1", "2 0 4")).unwrap();
    assert_eq!((fringed.triangles(), fringed.segments()), (&TRIANGLES[..2], &[[0, 4]][..]));
    let lines = read("a.ply", PLY.replace("4 0 1 2 3\n3 0 4 1", "2 0 1\n2 2 3")).unwrap();
    assert_eq!((lines.kind(), lines.segments()), (BodyKind::Strands, &[[0, 1], [2, 3]][..]));

    let mut binary = binary_ply(false);
    binary.truncate(binary.len() - 13);
    binary.extend([2, 0, 0, 0, 0, 4, 0, 0, 0]);
    assert_eq!(read("a.ply", binary).unwrap(), fringed);
}

#[test]
fn spare_values_on_a_ply_line_are_passed_over_and_reported() {
    let plain = read("a.ply", PLY).unwrap();
    assert_eq!(plain.line_with_spare_values(), None);
    for (from, to, line) in [("3 0 4 1", "3 0 4 1 7 7", 16), (" 0\n", " 0 255 0 0\n", 10)] {
        let body = read("a.ply", PLY.replace(from, to)).unwrap();
        assert_eq!((body.line_with_spare_values(), &body), (Some(line), &plain));
    }
    // Two records on one line still leave the file a line short.
    assert_refused("a.ply", PLY.replace("3\n3", "3 3"), Some(15), "cut short");
}

#[test]
fn binary_files_read_as_their_texts_do() {
    assert_flap("mesh.ply", binary_ply(false));
    assert_flap("mesh.ply", binary_ply(true));
    assert_flap("mesh.stl", binary_stl());
}

#[test]
fn stl_welds_both_zeros_and_joins_its_solids() {
    assert_flap("mesh.stl", text_stl().replacen("0e0 0 0", "-0 0 -0", 1));
    assert_flap("mesh.stl", text_stl().replacen("endfacet", "endfacet\nendsolid\nsolid", 1));
    assert_flap("mesh.stl", text_stl().replace('\n', " "));
}

#[test]
fn malformed_meshes_are_refused_with_their_line() {
    for (from, to, line, cause) in [
        ("f 1 5 2", "f 1 6 2", 7, "vertex 6 is out of range"),
        ("f 1 5 2", "f 0 5 2", 7, "\"0\" names no vertex"),
        ("f 1 5 2", "f 1 -6 2", 7, "\"-6\" names no vertex"),
        ("f 1 5 2", "f 1 5", 7, "3 vertices or more"),
        ("f 1 5 2", "l 1", 7, "2 vertices or more"),
        ("f 1 5 2", "surf 0 1 0 1 1 2 3 4", 7, "export polygons"),
        ("v 1 1 0", "v 1 1", 3, "z is missing"),
        ("v 1 1 0", "1 1 0", 3, "not an OBJ statement"),
    ] {
        assert_refused("mesh.obj", OBJ.replace(from, to), Some(line), cause);
    }
    for (from, to, line, cause) in [
        ("3 0 4 1", "3 0 5 1", Some(16), "vertex 5 is out of range"),
        ("3 0 4 1", "1 0", Some(16), "3 vertices or more"),
        ("1 1 0", "1 one 0", Some(12), "y is \"one\""),
        ("element face", "element polygon", None, "element polygon joins vertices"),
        ("face 2", "face 1", Some(16), "goes on beyond the counts"),
        ("face 2", "face 3", Some(16), "cut short"),
        ("vertex 5", "vertex 5000000000000", None, "the header promises"),
        ("float z", "half z", Some(6), "not a PLY type"),
        ("float z", "float w", None, "lacks the properties x, y and z"),
    ] {
        assert_refused("mesh.ply", PLY.replace(from, to), line, cause);
    }
    assert_refused(
        "mesh.ply",
        binary_ply(true).split_last().unwrap().1,
        None,
        "face 1: the file is cut short",
    );
    assert_refused("mesh.stl", binary_stl().split_last().unwrap().1, None, "promises 3 triangles");
    assert_refused("mesh.stl", text_stl().replace("endsolid a flap", ""), None, "cut short");
    assert_refused("mesh.stl", text_stl().replace("5e-1", "half"), Some(19), "x is \"half\"");
    for name in ["mesh.obj", "mesh.ply", "mesh.stl"] {
        assert!(read(name, "").is_err(), "{name}");
    }
}

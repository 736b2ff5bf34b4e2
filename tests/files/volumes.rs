//! The boundaries of VTK's volume meshes.

use std::collections::HashSet;

use tangency::BodyData;
use tangency::glam::Vec3;

use crate::meshes::corners;
use crate::{assert_refused, read};

/// A cell's type, and its points as the digits of their x, y and z in a lattice of 3 × 3 × 3.
type Cell<'a> = (u32, &'a str);

const CUBE: &str = "000 200 220 020 002 202 222 022";
const CUBE_EDGES: &str = "100 210 120 010 102 212 122 012 001 201 221 021";
const TETRAHEDRON: &str = "000 200 020 002";
const WEDGE: &str = "000 200 020 002 202 022";
const WEDGE_EDGES: &str = "100 110 010 102 112 012 001 201 021";
/// Around the cube's diagonal, and wound both ways.
const SIX_TETRAHEDRA: [Cell<'_>; 6] = [
    (10, "000 200 220 222"),
    (10, "000 200 202 222"),
    (10, "000 020 220 222"),
    (10, "000 020 022 222"),
    (10, "000 002 202 222"),
    (10, "000 002 022 222"),
];

fn lattice() -> String {
    (0..27).map(|point| format!("{} {} {}\n", point / 9, point / 3 % 3, point % 3)).collect()
}

/// Words of one digit are the counts in a polyhedron's list of faces.
fn numbers(points: &str) -> String {
    let number = |word: &str| u32::from_str_radix(word, if word.len() == 3 { 3 } else { 10 }).unwrap();
    points.split(' ').map(|word| format!("{} ", number(word))).collect()
}

fn grid(cells: &[Cell<'_>]) -> String {
    let lists: String =
        cells.iter().map(|(_, own)| format!("{} {}\n", own.split(' ').count(), numbers(own))).collect();
    let kinds: String = cells.iter().map(|(kind, _)| format!("{kind}\n")).collect();
    let (count, size) = (cells.len(), lists.split_whitespace().count());
    format!(
        "# vtk DataFile Version 4.2\n\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 27 int\n{}\
         CELLS {count} {size}\n{lists}CELL_TYPES {count}\n{kinds}",
        lattice()
    )
}

fn structured(dimensions: &str) -> String {
    format!(
        "# vtk DataFile Version 3.0\n\nASCII\nDATASET STRUCTURED_GRID\nDIMENSIONS {dimensions}\nPOINTS 27 int\n{}",
        lattice()
    )
}

/// The tetrahedron as a polyhedron, in each of the three ways that files list its faces.
fn polyhedra() -> [(&'static str, Vec<u8>); 3] {
    let faces = ["000 020 200", "000 200 002", "200 020 002", "020 000 002"];
    let stream = format!("4 3 {}", faces.join(" 3 "));
    let xml = |arrays: &[(&str, &str)]| {
        let all = [("connectivity", TETRAHEDRON), ("offsets", "4"), ("types", "42")].iter().chain(arrays);
        let arrays: String =
            all.map(|(name, own)| format!("<DataArray Name='{name}'>{}</DataArray>", numbers(own))).collect();
        let piece = format!("<Points><DataArray>{}</DataArray></Points><Cells>{arrays}</Cells>", lattice());
        let grid = format!("<UnstructuredGrid><Piece NumberOfPoints='27'>{piece}</Piece></UnstructuredGrid>");
        ("a.vtu", format!("<VTKFile type='UnstructuredGrid'>{grid}</VTKFile>").into())
    };
    let indexed =
        [("face_offsets", "3 6 9 12"), ("polyhedron_to_faces", "3 2 1 0"), ("polyhedron_offsets", "4")];
    [
        ("a.vtk", grid(&[(42, &stream)]).into()),
        xml(&[("faces", &stream), ("faceoffsets", "17")]),
        xml(&[&[("face_connectivity", &*faces.join(" "))], &indexed[..]].concat()),
    ]
}

pub fn samples() -> Vec<(&'static str, Vec<u8>)> {
    let legacy = [grid(&SIX_TETRAHEDRA), grid(&[(25, &format!("{CUBE} {CUBE_EDGES}"))]), structured("3 3 3")];
    legacy.map(|text| ("a.vtk", text.into())).into_iter().chain(polyhedra()).collect()
}

/// Each edge is taken once in each direction, and the triangles are wound outwards around this volume.
#[track_caller]
fn assert_closed(body: &BodyData, triangles: usize, volume: f32) {
    let edges: HashSet<_> = body.triangles().iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
    assert_eq!((body.triangles().len(), edges.len()), (triangles, 3 * triangles));
    assert!(edges.iter().all(|&(a, b)| edges.contains(&(b, a))));
    let own = corners(body).iter().map(|[a, b, c]| a.dot(b.cross(*c))).sum::<f32>() / 6.0;
    assert!((own - volume).abs() < 1e-5, "{own}");
}

#[test]
fn each_solid_gives_a_closed_surface_that_is_wound_outwards() {
    for (kind, points, triangles, volume) in [
        (10, TETRAHEDRON, 4, 4.0 / 3.0),
        (71, "000 020 200 002", 4, 4.0 / 3.0),
        (11, "000 200 020 220 002 202 022 222", 12, 8.0),
        (12, CUBE, 12, 8.0),
        (12, "000 200 020 020 002 202 022 022", 8, 4.0),
        (13, WEDGE, 8, 4.0),
        (14, "000 200 220 020 002", 6, 8.0 / 3.0),
        (15, "000 200 210 120 020 002 202 212 122 022", 16, 7.0),
        (16, "000 100 210 220 120 010 002 102 212 222 122 012", 20, 6.0),
        (24, &format!("{TETRAHEDRON} 100 110 010 001 101 011"), 16, 4.0 / 3.0),
        (25, &format!("{CUBE} {CUBE_EDGES}"), 36, 8.0),
        (26, &format!("{WEDGE} {WEDGE_EDGES}"), 26, 4.0),
        (27, "000 200 220 020 002 100 210 120 010 001 101 111 011", 22, 8.0 / 3.0),
        (29, &format!("{CUBE} {CUBE_EDGES} 011 211 101 121 110 112 111"), 48, 8.0),
        (32, &format!("{WEDGE} {WEDGE_EDGES} 101 111 011"), 32, 4.0),
    ] {
        println!("type {kind}");
        assert_closed(&read("a.vtk", grid(&[(kind, points)])).unwrap(), triangles, volume);
    }
    for (name, bytes) in polyhedra() {
        assert_closed(&read(name, bytes).unwrap(), 4, 4.0 / 3.0);
    }
}

#[test]
fn shared_faces_are_left_out_however_the_cells_are_wound_or_marked() {
    assert_closed(&read("a.vtk", grid(&SIX_TETRAHEDRA)).unwrap(), 12, 8.0);
    let marks = [(5, "000 200 220"), (5, "000 200 222"), (1, "000")];
    assert_closed(&read("a.vtk", grid(&[&marks[..], &SIX_TETRAHEDRA].concat())).unwrap(), 12, 8.0);
    let mixed = [(13, WEDGE), (12, "200 020 220 220 202 022 222 222")];
    assert_closed(&read("a.vtk", grid(&mixed)).unwrap(), 12, 8.0);
    assert_refused("a.vtk", grid(&[(10, TETRAHEDRON); 2]), None, "no boundary");
}

#[test]
fn a_cell_that_inverts_keeps_the_topology() {
    let text = grid(&SIX_TETRAHEDRA);
    let [before, after] =
        [&text, &text.replace("\n2 2 0\n", "\n0.9 0.9 1.1\n")].map(|text| read("a.vtk", text).unwrap());
    assert!(before != after && before.has_topology_of(&after));
}

#[test]
fn inner_points_are_left_out_and_the_others_keep_the_files_indices() {
    let body = read("a.vtk", structured("3 3 3")).unwrap();
    assert_closed(&body, 48, 8.0);
    assert!(body.source_indices().unwrap().iter().copied().eq((0..27).filter(|&point| point != 13)));
    assert_eq!((body.positions().len(), Vec3::from(body.positions()[13])), (26, Vec3::new(1.0, 1.0, 2.0)));
}

#[test]
fn flat_grids_and_quadratic_surface_cells_keep_all_their_points() {
    let counts = |text: String| {
        read("a.vtk", text).map(|body| (body.segments().len(), body.triangles().len())).unwrap()
    };
    assert_eq!(["3 1 9", "1 27 1"].map(structured).map(counts), [(0, 32), (26, 0)]);
    assert_eq!(read("a.vtk", grid(&[(21, "000 002 001")])).unwrap().segments(), [[0, 1], [1, 2]]);
    assert_eq!(counts(grid(&[(22, "000 200 020 100 110 010"), (8, "002 202 022 222")])), (0, 6));
    assert_refused("a.vtk", structured("3 3 4"), None, "does not have 27 points");
    assert_refused(
        "a.vtk",
        grid(&[(10, WEDGE)]),
        None,
        "cell 0: a cell of type 10 with 6 points is not read",
    );
}

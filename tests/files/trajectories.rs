//! XYZ files and LAMMPS dumps.

use tangency::io::{FileError, Reader, far_origin};
use tangency::{BodyData, PeriodicBox};

use crate::{assert_refused, read};

const CENTRES: [[f32; 3]; 2] = [[1.0, 2.5, -1.0], [3.0, 0.5, 2.0]];

pub const EXTENDED: &str = "2
Time=0.5 Lattice=\"4 0 0 0 5 0 0 0 8\" Properties=species:S:1:radius:R:1:pos:R:3 Origin=\"0 0 -4\" pbc=\"T F T\"
Na 0.25 1 2.5 -1
\"Cl ion\" 0.5 3 0.5 2
";

pub const DUMP: &str = "ITEM: TIMESTEP
100
ITEM: NUMBER OF ATOMS
2
ITEM: BOX BOUNDS pp ff pp
0 4
0 5
-4 4
ITEM: ATOMS id type diameter x y z
7 1 0.5 1 2.5 -1
3 2 1 3 0.5 2
";

fn frames(reader: Reader, name: &str, text: &str) -> Vec<Result<BodyData, FileError>> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    reader.frames(folder.path().join(name)).unwrap().collect()
}

#[test]
fn plain_and_chemical_xyz_give_positions_alone() {
    for text in [
        "1 2.5 -1\n3 0.5 2\n",
        "1 2.5 -1 255 0 0\n3 0.5 2 0 255 0\n",
        "//X,Y,Z\n1,2.5,-1\n3,0.5,2\n",
        "2\n\nC 1 2.5 -1\nH 3 0.5 2",
        "\u{feff} 2 \r\n1 2 3 is a title\r\n6\t1.0 2.5 -1 0.1\r\n1\t3.0 0.5 2 0.2\r\n\r\n",
        "2\n\n1.0 2.5 -1 255 0 0\n3.0 0.5 2 0 255 0\n",
        "2\nid type x y z\n1 1 1 2.5 -1\n2 1 3 0.5 2\n",
        "# a title\n2 atoms\n\n6 1 2.5 -1\n1 3 0.5 2\n",
        "2\nno symbols\n1 2.5 -1\n3 0.5 2\n",
    ] {
        let body = read("a.xyz", text).unwrap();
        assert_eq!(
            (body.positions(), body.radii(), body.periodic_box()),
            (&CENTRES[..], None, None),
            "{text}"
        );
    }
}

#[test]
fn extended_xyz_and_dumps_give_their_radii_and_box() {
    let scaled = DUMP
        .replace("diameter x y z", "Diameter xs ys zs")
        .replace("1 2.5 -1", "0.25 0.5 0.375")
        .replace("3 0.5 2", "0.75 0.1 0.75");
    let untilted =
        DUMP.replace("BOUNDS", "BOUNDS xy xz yz").replace("0 4\n0 5\n-4 4", "0 4 0\n0 5 0\n-4 4 0");
    for (name, text) in [
        ("a.xyz", EXTENDED.to_owned()),
        ("a.extxyz", EXTENDED.replace("radius", "diameter").replace(" 0.5 3", " 1 3").replace("0.25", "0.5")),
        ("a.lammpstrj", DUMP.into()),
        ("dump.melt", DUMP.replace('\n', "\r\n").replace("x y z", "xu yu zu")),
        ("a.dump", format!("ITEM: UNITS\nlj\nITEM: TIME\n0.5\n{scaled}")),
        ("a.dump", untilted),
    ] {
        let body = read(name, &text).unwrap();
        let cell = PeriodicBox::new([0.0, 0.0, -4.0], [4.0, 0.0, 4.0]).axes([true, false, true]);
        assert_eq!(
            (body.positions(), body.radii(), body.periodic_box()),
            (&CENTRES[..], Some(&[0.25, 0.5][..]), Some(cell)),
            "{text}"
        );
        assert_eq!(cell.faces(), [Some([0.0, 4.0]), None, Some([-4.0, 4.0])]);
        assert_eq!(body.ids(), text.contains("ITEM").then_some(&[7, 3][..]));
    }
}

#[test]
fn a_slanted_cell_gives_its_vectors_and_no_faces() {
    let tilted = DUMP.replace("BOUNDS", "BOUNDS xy xz yz").replace("0 4\n0 5\n-4 4", "0 5 0\n0 5 1\n-4 4 0");
    for (name, text) in [("a.xyz", EXTENDED.replace("0 0 8", "1 0 8")), ("a.dump", tilted)] {
        let cell = read(name, &text).unwrap().periodic_box().unwrap();
        assert_eq!(cell.vectors(), [Some([4.0, 0.0, 0.0]), None, Some([1.0, 0.0, 8.0])]);
        assert_eq!((cell.origin(), cell.faces()), ([0.0, 0.0, -4.0], [None; 3]));
    }
    let reversed = read("a.xyz", EXTENDED.replace("\"4 0", "\"-4 0")).unwrap().periodic_box().unwrap();
    assert_eq!((reversed.vectors()[0], reversed.faces()[0]), (Some([-4.0, 0.0, 0.0]), Some([-4.0, 0.0])));
}

#[test]
fn a_degenerate_cell_is_an_error_until_it_is_ignored() {
    for (name, text, line) in
        [("a.xyz", EXTENDED.replace("0 0 8", "8 0 0"), 2), ("a.dump", DUMP.replace("0 4\n", "4 4\n"), 5)]
    {
        assert_refused(name, &text, Some(line), "degenerate");
        assert!(read(name, &text).unwrap_err().is_about_cell());
        let body = frames(Reader::new().ignore_cell(true), name, &text).remove(0).unwrap();
        assert_eq!((body.positions(), body.periodic_box()), (&CENTRES[..], None));
    }
}

#[test]
fn only_a_dump_with_every_z_at_zero_in_a_range_around_zero_is_open_in_z() {
    for (range, columns, [first, second], is_flat) in [
        ("-0.5 0.5", "x y z", ["0", "-0.0"], true),
        ("-0.1 0.2", "xs ys zs", ["0.333333"; 2], true),
        ("0 1", "x y type", ["1"; 2], true),
        ("-0.5 0.5", "x y z", ["0", "1e-9"], false),
        ("0 1", "x y z", ["0"; 2], false),
    ] {
        let text = format!(
            "ITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp pp\n0 4\n0 4\n{range}\nITEM: ATOMS {columns}\n0 0 {first}\n1 1 {second}\n"
        );
        let body = read("a.dump", &text).unwrap();
        let periodic = body.periodic_box().unwrap().vectors().map(|vector| vector.is_some());
        assert_eq!((body.is_two_dimensional(), periodic), (is_flat, [true, true, !is_flat]), "{text}");
    }
}

#[test]
fn frames_come_one_by_one_until_one_is_bad() {
    let text = "1\n\nH 0 0 0\n0\nnone\n2\n\nH 0 0 0\nH 1 0 0\n1\n\nH 0 x 0\n1\n\nH 0 0 0\n";
    let counts = frames(Reader::new(), "a.xyz", text)
        .into_iter()
        .map(|frame| frame.map(|body| body.positions().len()).map_err(|error| error.line()));
    assert!(counts.eq([Ok(1), Ok(0), Ok(2), Err(Some(12))]));
    assert_refused("a.dump", DUMP.repeat(2), None, "several frames");
}

#[test]
fn wrong_counts_and_columns_are_named_with_their_line() {
    assert_refused("a.xyz", "99999999999999999\n\nH 0 0 0\n", Some(3), "ends after 1");
    assert_refused("a.xyz", "1\n\n1 1 0.5 0.6 0.7\n", Some(3), "name them all");
    assert_refused("a.xyz", "1\n\nH 0 0 0\nH 1 0 0\n", Some(4), "may be too low");
    assert_refused("a.xyz", EXTENDED.replace("pos:R:3", "pos:R:2"), Some(2), "lacks pos");
    assert_refused("a.xyz", EXTENDED.replace("S:1", "S:99999999999"), Some(2), "triples");
    assert_refused("a.xyz", EXTENDED.replace(" 2.5", ""), Some(3), "4 values in a frame of 5");
    assert_refused("a.dump", DUMP.replace("ATOMS\n2", "ATOMS\n3") + DUMP, Some(12), "ends after 2");
    assert_refused("a.dump", DUMP.replace("x y z", "x y vz"), Some(9), "no x y z");
    assert_refused("a.dump", DUMP.replace("ff pp", "pp"), Some(5), "kinds of boundary");
    assert_refused("a.dump", DUMP.split("0 5").next().unwrap(), Some(6), "cut short");
}

#[test]
fn far_data_keeps_its_digits_in_every_format() {
    let (first, second) = ("500000.01 5600000.02 0.5", "500000.13 5600000.27 0.5");
    let ply = "ply\nformat ascii 1.0\nelement vertex 2\nproperty double x\nproperty double y\nproperty double z\nend_header";
    for (name, text) in [
        ("a.csv", format!("{first}\n{second}\n")),
        ("a.xyz", format!("2\n\nH {first}\nH {second}\n")),
        ("a.obj", format!("v {first}\nv {second}\n")),
        ("a.ply", format!("{ply}\n{first}\n{second}\n")),
    ] {
        let origin = far_origin([&read(name, &text).unwrap()]).unwrap();
        let body = frames(Reader::new().origin(origin), name, &text).remove(0).unwrap();
        let [_, y, _] = body.positions()[1];
        assert!(body.gained_digits() && (origin[1] + f64::from(y) - 5_600_000.27).abs() < 1e-6, "{name}");
    }
    assert_eq!(far_origin([&read("a.xyz", EXTENDED).unwrap()]), None);
}

#[test]
fn what_is_quoted_in_a_comment_holds_no_key() {
    for other in [
        r#"cmd="run \"x\" pbc=[F,F,F] y""#,
        r#"cmd='run pbc=[F,F,F] y'"#,
        r#""a pbc=[F,F,F] title""#,
        r#"dir="C:\\run\\""#,
        r#"dir="C:\run\""#,
        r#"it's 5" wide"#,
    ] {
        let text = EXTENDED.replace("pbc=", &format!("{other} pbc="));
        assert_eq!(read("a.xyz", text).unwrap(), read("a.xyz", EXTENDED).unwrap(), "{other}");
    }
}

#[test]
fn a_first_column_that_may_be_x_is_not_taken_for_the_element() {
    for (rows, line) in [
        ("0 0 0 0.5\n2 0 0 0.25", 3),
        ("1 1 1 2\n5 1 1 2", 3),
        ("0 0.5 0.5 0.25\n2 0.5 1.5 0.25", 3),
        ("1 0.5 0.5 0.25\n2.5 0.5 0.5 0.5", 4),
    ] {
        assert_refused("a.xyz", format!("2\nframe 0\n{rows}\n"), Some(line), "name them all");
        assert!(read("a.xyz", format!("2\nx y z radius\n{rows}\n")).unwrap().radii().is_some());
    }
    for rows in ["1 0 0 0\n1 0 0 0.74", "0 1.0 2.0 3.0\n1 2.0 3.0 4.0", "1 1.0 2.0 0.5\n2 2.0 3.0 0.5"] {
        let x = rows.split(' ').nth(1).unwrap().parse::<f32>().unwrap();
        assert_eq!(read("a.xyz", format!("2\n\n{rows}\n")).unwrap().positions()[0][0], x, "{rows}");
    }
}

#[test]
fn a_lattice_may_be_in_single_quotes_and_has_no_period_along_a_vector_of_zeros() {
    let faces = |comment: &str| {
        read("a.xyz", format!("1\n{comment}\nH 1 2 3\n")).unwrap().periodic_box().map(|cell| cell.faces())
    };
    let [x, y, z] = [4.0, 5.0, 8.0].map(|side| Some([0.0, side]));
    assert_eq!(faces("Lattice='4 0 0 0 5 0 0 0 8' pbc='T F T'"), Some([x, None, z]));
    assert_eq!(faces(r#"Lattice="4 0 0 0 5 0 0 0 0""#), Some([x, y, None]));
    assert_eq!(faces(r#"fcc lattice = 5.43 A Lattice="4 0 0 0 5 0 0 0 8""#), Some([x, y, z]));
    for comment in [
        r#"Lattice="0 0 0 0 0 0 0 0 0""#,
        r#"Lattice="0.0 0.0 0.0 0.0 -0.0 0.0 0.0 0.0 0.0" pbc="T T T""#,
        "silicon, lattice = 5.43 A",
        "lattice=fcc step=10",
        r#"Lattice="face centred cubic""#,
        "properties = unknown",
    ] {
        assert_eq!(faces(comment), None, "{comment}");
    }
}

#[test]
fn a_damaged_lattice_is_not_taken_for_prose() {
    for comment in [
        r#"Lattice="4 0 0 0 5 0 0 0""#,
        r#"Lattice="4 0 0 0 5"#,
        "Lattice=4 0 0 0 5 0 0 0 8",
        r#"Lattice="a 0 0 0 b 0 0 0 c""#,
        r#"Lattice="4" Properties=species:S:1:pos:R:3"#,
    ] {
        assert_refused("a.xyz", format!("1\n{comment}\nH 1 2 3\n"), Some(2), "Lattice");
    }
}

#[test]
fn a_species_may_have_brackets() {
    for species in ["[NH4]+", "[Na+][Cl-]", "[Fe(CN)6]4-", "[13C H]2", "C[NH3]+", "[OH-]", "{a}b"] {
        for comment in ["", "Properties=species:S:1:pos:R:3"] {
            let body = read("a.xyz", format!("2\n{comment}\n{species} 1 2.5 -1\nH 3 0.5 2\n")).unwrap();
            assert_eq!(body.positions(), CENTRES, "{species}");
        }
    }
}

#[test]
fn a_dump_without_z_lies_in_the_plane_unless_its_run_cannot_have_been_flat() {
    let header = DUMP.split("ITEM: ATOMS").next().unwrap();
    for atoms in
        ["id x y\n1 1 2.5\n2 3 0\n", "yu xu vx vy\n2.5 1 9 9\n0 3 9 9\n", "xs ys\n0.25 0.5\n0.75 0\n"]
    {
        let text = format!("{header}ITEM: ATOMS {atoms}");
        assert_eq!(read("a.dump", &text).unwrap().positions(), [[1.0, 2.5, 0.0], [3.0, 0.0, 0.0]], "{atoms}");
        assert_refused("a.dump", text.replace("-4 4", "1 4"), Some(9), "no x y z");
    }
    assert_refused("a.dump", DUMP.replace("x y z", "x y zu"), Some(9), "no x y z");
}

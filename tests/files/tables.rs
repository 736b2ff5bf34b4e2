//! Reading particle tables as people save them, and refusing those that cannot be trusted.

use tangency::BodyData;
use tangency::io::FileError;

use crate::{assert_refused, read};

const POSITIONS: [[f32; 3]; 2] = [[1.5, -2.0, 3e-7], [4.0, 5.25, 6.0]];
const RADII: [f32; 2] = [0.5, 0.125];

#[track_caller]
fn assert_sample(body: Result<BodyData, FileError>, form: &str) {
    let body = body.unwrap_or_else(|error| panic!("{form:?}: {error}"));
    assert_eq!((body.positions(), body.radii()), (&POSITIONS[..], Some(&RADII[..])), "{form:?}");
}

pub const PLAIN: &str = "x,y,z,radius\n1.5,-2,3e-7,0.5\n4,5.25,6,0.125\n";

#[test]
fn text_tables_read_the_same_in_every_usual_form() {
    let headerless = PLAIN.split_once('\n').unwrap().1;
    for form in [
        PLAIN.into(),
        PLAIN.trim_end().into(),
        headerless.into(),
        headerless.replace(',', " "),
        headerless.replace(',', ";").replace('.', ","),
        headerless.replace(',', " ").replace('.', ","),
        format!("\u{feff}{PLAIN}"),
        format!("# {PLAIN}"),
        format!("# columns are x y z and r\n{headerless}"),
        format!("Run 12\n\n{headerless}"),
        format!("Positions in x y z of run 12,,,\n,,,\n{PLAIN}\n\n# the end\n"),
        format!("sep=;\n{}", PLAIN.replace(',', ";").replace('.', ",")),
        format!("# x y z radius\n{headerless}"),
        format!("x,y,z,radius\n{}", headerless.replace(',', " ")),
        format!("x (mm) y (mm) z (mm) r (mm)\n{}", headerless.replace(',', " ")),
        "# columns: r x y z\n0.5,1.5,-2,3e-7\n0.125,4,5.25,6\n".into(),
        "# x y z diameter\n1.5,-2,3e-7,1\n4,5.25,6,0.25\n".into(),
        "colour,x,y,z,r\n#00ff00,1.5,-2,3e-7,0.5\n# a, b, c, d, e\n#FF0000,4,5.25,6,0.125\n".into(),
        format!("{PLAIN}#7,8,9,1\n"),
        PLAIN.replace('\n', "\r\n"),
        PLAIN.replace('\n', "\r"),
        PLAIN.replace('\n', ",\n"),
        PLAIN.replace(',', "\t"),
        PLAIN.replace(',', " , "),
        PLAIN.replace(',', "   ").replace('\n', "\n  "),
        PLAIN.replace('-', "\u{2212}"),
        PLAIN.replace("x,y,z,radius", "X (mm),Y (mm),Z [mm],R"),
        ",\"Radius\",name,z,y,x\n0,0.5,\"a, b\",3e-7,-2,\"1.5\"\n1,.125,,6.,5.25,+4\n".into(),
    ] {
        assert_sample(read("table.csv", &form), &form);
    }
    let units = || std::iter::once(0xfeff).chain(PLAIN.encode_utf16());
    assert_sample(read("TABLE.CSV", units().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), "UTF-16 LE");
    assert_sample(read("table.csv", units().flat_map(u16::to_be_bytes).collect::<Vec<_>>()), "UTF-16 BE");
    assert_sample(read("table.csv", [b"Gr\xf6\xdfe\n", PLAIN.as_bytes()].concat()), "Latin-1");
}

#[test]
fn the_headers_of_other_programs_name_the_columns() {
    let rows = PLAIN.split_once('\n').unwrap().1;
    for header in [
        r#""Points:0","Points:1","Points:2","radius""#,
        "Points_0,Points_1,Points_2,Radius",
        "# Position.X Position.Y Position.Z Radius",
        "pos_x,pos_y,pos_z,r",
        "x-coordinate,y-coordinate,z-coordinate,rad",
        "Centre X (mm),Centre Y (mm),Centre Z (mm),Radius (mm)",
        "#format x_y_z_r",
        "#format x_y_z_r_attrs\n# x y z r",
    ] {
        assert_sample(read("table.csv", format!("{header}\n{rows}")), header);
    }
    let yade = read("grains.txt", "#format id_x_y_z_r_matId\n7\t1\t2\t3\t0.5\t0\n").unwrap();
    assert_eq!(
        (yade.positions(), yade.radii(), yade.ids()),
        (&[[1.0, 2.0, 3.0]][..], Some(&[0.5][..]), Some(&[7][..]))
    );
    for (header, position) in [
        ("x,y,z,Points:0,Points:1,Points:2", [1.0, 2.0, 3.0]),
        ("u,v,z,Points:0,Points:1,Points:2", [4.0, 5.0, 6.0]),
    ] {
        assert_eq!(read("table.csv", format!("{header}\n1,2,3,4,5,6\n")).unwrap().positions(), [position]);
    }
    assert_refused("table.csv", "point0,point1,point2\n0,1,2\n", Some(1), "neither a header");
}

#[test]
fn a_row_of_units_may_follow_the_header() {
    let with_units = |units: &str| PLAIN.replacen('\n', &format!("\n{units}\n"), 1);
    for units in ["m,m,m,m", "[mm],[mm],[mm],[mm]", "(µm),(µm),(µm),(µm)", "\nmeter,meter,meter,meter"] {
        assert_sample(read("table.csv", with_units(units)), units);
    }
    let spaced = read("table.csv", "id x y z radius mass\n- m m m m kg\n7 1 2 3 0.5 9\n").unwrap();
    assert_eq!((spaced.positions(), spaced.ids()), (&[[1.0, 2.0, 3.0]][..], Some(&[7][..])));
    assert_refused("table.csv", with_units("m,m,m,mm"), Some(1), "units m and mm");
    for missing in ["NA,NA,NA,NA", "-,-,-,-", "m,m,m,1"] {
        assert_refused("table.csv", with_units(missing), Some(2), "not a number");
    }
    assert_refused("table.csv", format!("{PLAIN}m,m,m,m\n"), Some(4), "not a number");
}

#[test]
fn radii_are_optional_and_a_colour_is_not_one() {
    for form in ["x,y,z\n1,2,3\n", "1,2,3\n", "x,y,z,r,g,b\n1,2,3,255,0,0\n"] {
        let body = read("table.csv", form).unwrap();
        assert_eq!((body.positions(), body.radii()), (&[[1.0, 2.0, 3.0]][..], None));
    }
    assert!(read("table.csv", "x,y,z,radius\n").unwrap().positions().is_empty());
}

#[test]
fn malformed_or_ambiguous_text_is_refused_with_its_line() {
    for (form, line, cause) in [
        ("", None, "no table"),
        ("x,y,z\n1,2,3\n\n# note\n1,two,3\n", Some(5), "y is \"two\", which is not a number"),
        ("x,y,z\r\n1,2,3\r\n1,2\r\n", Some(3), "z is missing"),
        ("x,y,z,radius\r1,2,3,1\r1,2,3,", Some(3), "radius is missing"),
        ("x,y,z\n1,2,3\n#N/A,2,3\n", Some(3), "x is \"#N/A\""),
        ("x,y,z,name\n1,2,3,\"a\n4,5,6,b\n", Some(2), "quote is not closed"),
        ("x,y,z\n1,5,2,5,3,5\n", Some(2), "6 values in a table of 3 columns"),
        ("x;y;z\n1.5;2;3\n1,234;2;3\n", Some(3), "decimal mark"),
        ("x,y,z\n1e39,2,3\n", Some(2), "x is 1e39, beyond the range of f32"),
        ("x,y,z,x\n1,2,3,4\n", Some(1), "more than one column gives x"),
        ("x (m),y (m),z (m),radius (mm)\n1,2,3,4\n", Some(1), "units m and mm"),
        ("id,px,py,pz\n0,1,2,3\n", Some(1), "neither a header"),
        ("# id,px,py,pz\n0,1,2,3\n", Some(1), "neither a header"),
        ("# id px py pz\n0 1 2 3\n", Some(1), "neither a header"),
        ("id,px,py,pz\n0 1 2 3\n", Some(1), "neither a header"),
        ("# the columns are id x y z\n0 1 2 3\n", Some(1), "neither a header"),
        ("1;2;x\n1,2,3\n", Some(1), "neither a header"),
        ("a,1,2,3\nname,x,y,z\nb,4,5,6\n", Some(1), "neither a header"),
        ("id,x,y,z\n0,1,2,3\n#1,4,5,6\n", Some(3), "only some rows start with #"),
        ("id x y z mass\n0 1 2 3 4\n1 2 3 4\n", Some(3), "only 4 values"),
        ("x,y,z\n1,2,3\n\"1,000\",2,3\n", Some(3), "separate thousands"),
        ("x\ty\tz\n-12,500\t2\t3\n", Some(2), "separate thousands"),
        ("1,2,x\n1,2,3\n", Some(1), "neither a header"),
        ("x,y\n1,2\n", Some(1), "neither a header"),
        ("1,2,3,4,5\n", Some(1), "5 unnamed columns"),
        ("1,2,3\n1,2,3,4\n", Some(2), "4 values"),
    ] {
        assert_refused("table.csv", form, line, cause);
    }
}

fn npy(descr: &str, fortran: bool, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let header = format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), &Vec::from_iter(data)]
        .concat()
}

pub fn npy_forms() -> Vec<Vec<u8>> {
    let rows = [0, 1].map(|row| [POSITIONS[row][0], POSITIONS[row][1], POSITIONS[row][2], RADII[row]]);
    let by_row = || rows.into_iter().flatten();
    let by_column = (0..4).flat_map(|column| rows.map(|row| row[column]));
    let record = |[x, y, z, radius]: [f32; 4]| {
        [&f64::from(radius).to_le_bytes()[..], b"abc", &x.to_le_bytes(), &y.to_le_bytes(), &z.to_be_bytes()]
            .concat()
    };
    let fields = "[('radius', '<f8'), ('name', '|S3'), ('X', '<f4'), ('y', '<f4'), ('z', '>f4')]";
    vec![
        npy("'<f4'", false, "(2, 4)", by_row().flat_map(f32::to_le_bytes)),
        npy("'>f8'", false, "(2, 4)", by_row().map(f64::from).flat_map(f64::to_be_bytes)),
        npy("'<f8'", true, "(2, 4)", by_column.map(f64::from).flat_map(f64::to_le_bytes)),
        npy(fields, false, "(2,)", rows.into_iter().flat_map(record)),
    ]
}

#[test]
fn numpy_arrays_read_the_same_in_either_width_and_order_and_as_records() {
    for (form, bytes) in npy_forms().into_iter().enumerate() {
        assert_sample(read("table.npy", bytes), &form.to_string());
    }
    let integers = npy("'<i2'", false, "(1, 3)", [-1i16, 2, 300].into_iter().flat_map(i16::to_le_bytes));
    let mut latin =
        npy("[('?', '|u1'), ('x', '|u1'), ('y', '|u1'), ('z', '|u1')]", false, "(1,)", [9, 1, 2, 3]);
    *latin.iter_mut().find(|byte| **byte == b'?').unwrap() = 0xe9;
    assert_eq!(read("table.npy", latin).unwrap().positions(), [[1.0, 2.0, 3.0]]);
    assert_eq!(read("table.npy", integers).unwrap().positions(), [[-1.0, 2.0, 300.0]]);
}

#[test]
fn malformed_numpy_files_are_refused() {
    for (bytes, cause) in [
        (PLAIN.into(), "not a valid NumPy file"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff{".to_vec(), "cut short"),
        (npy("'<f4'", false, "(2, 4)", [0; 31]), "31 bytes follow"),
        (npy("'<f4'", false, "(4000000000000, 4)", [0; 32]), "32 bytes follow"),
        (npy("'<f4'", false, "(4611686018427387904, 4)", []), "too many"),
        (npy(&"[(".repeat(5000), false, "(1,)", []), "nested too deeply"),
        (npy("'<f4'", false, "(2, 5)", [0; 40]), "5 unnamed columns"),
        (npy("'<f4'", false, "(8,)", [0; 32]), "shape [8]"),
        (npy("'<c8'", false, "(1, 3)", [0; 24]), "x is not of type"),
        (npy("[('a', '<f4')]", false, "(1,)", [0; 4]), "do not include x, y and z"),
        (
            npy("'<f8'", false, "(1, 3)", [1e300f64; 3].into_iter().flat_map(f64::to_le_bytes)),
            "particle 0: x is 1e300",
        ),
    ] {
        assert_refused("table.npy", bytes, None, cause);
    }
}

#[test]
fn ids_are_read_however_they_are_named_and_written() {
    let ids = |heading: &str, [a, b]: [&str; 2]| {
        read("table.csv", format!("x,y,z,{heading}\n0,0,0,{a}\n1,0,0,{b}\n"))
            .unwrap()
            .ids()
            .map(<[u64]>::to_vec)
    };
    for heading in ["id", "ID", "id\0", "particle_id", "Particle Identifier"] {
        assert_eq!(ids(heading, ["7", "3.000e+00"]), Some(vec![7, 3]), "{heading}");
    }
    assert_eq!(ids("type", ["7", "3"]), None);
    let [forth, back] = [["a", "b"], ["b", "a"]].map(|labels| ids("id", labels).unwrap());
    assert!(forth[0] != forth[1] && forth.iter().eq(back.iter().rev()));

    let with_id = |kind: &str, id: &[u8]| {
        let fields = format!("[('x', '|u1'), ('y', '|u1'), ('z', '|u1'), ('id', '{kind}')]");
        read("table.npy", npy(&fields, false, "(1,)", [&[0; 3], id].concat())).unwrap().ids().unwrap()[0]
    };
    assert_eq!(with_id("<u8", &(u64::MAX - 1).to_le_bytes()), u64::MAX - 1);
    assert_eq!([with_id("<f4", &7f32.to_le_bytes()), with_id("|S3", b"a\0\0")], [7, forth[0]]);
}

#[test]
fn a_row_of_totals_is_no_particle() {
    assert_refused("a.csv", "name,x,y,z\n1,0,0,0\n2,1,0,0\nTotal,1,0,0\n", Some(4), "sums up");
}

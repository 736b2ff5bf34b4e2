//! VTK's legacy and XML files, in each way that they are written.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::write::ZlibEncoder;
use tangency::io::{OutputFile, Reader};
use tangency::{BodyKind, ContactQuery, Particles};

use crate::meshes::{POSITIONS, assert_flap};
use crate::{assert_refused, read};

pub const LEGACY: &str = "# vtk DataFile Version 3.0\na flap\nASCII\nDATASET POLYDATA\nPOINTS 5 float\n\
    0 0 0 1 0 0 1 1 0\n0 1 0 0.5 -0.25 2\nPOLYGONS 2 9\n4 0 1 2 3\n3 0 4 1\n";
const GRAINS: &str = "# vtk DataFile Version 2.0\n\nASCII\nDATASET POLYDATA\nPOINTS 2 double\n0 0 0\n1 0 0\n";

/// Version 5.1, with each kind of section that VTK puts between the ones that are read.
fn legacy_grid(is_binary: bool) -> Vec<u8> {
    let either =
        |text: &str, binary: &[u8]| [if is_binary { binary } else { text.as_bytes() }, b"\n"].concat();
    let integers = |size: usize, values: &[i64]| {
        let bytes: Vec<_> =
            values.iter().flat_map(|value| value.to_be_bytes()[8 - size..].to_vec()).collect();
        either(&values.iter().map(|value| format!("{value} ")).collect::<String>(), &bytes)
    };
    let floats = |values: &[f32]| {
        let bytes: Vec<_> = values.iter().flat_map(|value| value.to_be_bytes()).collect();
        either(&values.iter().map(|value| format!("{value} ")).collect::<String>(), &bytes)
    };
    [
        &b"# vtk DataFile Version 5.1\nASCII\n"[..],
        &either("ASCII", b"BINARY"),
        b"DATASET UNSTRUCTURED_GRID\nFIELD FieldData 3\nnote 1 2 string\n",
        &either("POINTS%201\n", b"\x80\x08POINTS 1\xc0"),
        b"NULL_ARRAY\nradius 1 1 int\n",
        &integers(4, &[10]),
        b"POINTS 5 float\n",
        &floats(POSITIONS.as_flattened()),
        b"METADATA\nCOMPONENT_NAMES\nx\n\n\nINFORMATION 1\nNAME L2_NORM_RANGE LOCATION vtkDataArray\nDATA 2 0 2\n\n",
        b"CELLS 3 7\nOFFSETS vtktypeint64\n",
        &integers(8, &[0, 4, 7]),
        b"CONNECTIVITY vtktypeint32\n",
        &integers(4, &[0, 1, 2, 3, 0, 4, 1]),
        b"CELL_TYPES 2\n",
        &integers(4, &[9, 5]),
        b"CELL_DATA 2\nSCALARS radius float\nLOOKUP_TABLE own\n",
        &floats(&[8.0; 2]),
        b"LOOKUP_TABLE own 1\n",
        &integers(1, &[10; 4]),
        b"POINT_DATA 5\nCOLOR_SCALARS c 1\n",
        &integers(1, &[32; 5]),
        b"TEXTURE_COORDINATES t 2 float\n",
        &floats(&[0.5; 10]),
        b"VECTORS my%20v short\n",
        &integers(2, &[10; 15]),
        b"GLOBAL_IDS g vtkIdType\n",
        &integers(4, &[1; 5]),
        b"FIELD FieldData 2\nflags 1 5 bit\n",
        &either("0 1 0 1 0", b"\x50"),
        b"radius 1 5 float\n",
        &floats(&[0.25; 5]),
    ]
    .concat()
}

pub fn text_vtp() -> String {
    let array = |name: &str, values: &str| {
        format!("<DataArray type='Int64' Name='{name}' format='ascii'>\n{values}\n</DataArray>")
    };
    format!(
        "<?xml version='1.0'?>\n<VTKFile type='PolyData'><PolyData><Piece NumberOfPoints='5' NumberOfPolys='2'>\n\
         <Points><DataArray type='Float32' NumberOfComponents='3' format='ascii'>\n\
         0 0 0 1 0 0 1 1 0\n0 1 0 0.5 -0.25 2\n<InformationKey><Value index='0'>7</Value></InformationKey>\n\
         </DataArray></Points>\n<Polys>{}{}</Polys>\n</Piece></PolyData></VTKFile>\n",
        array("connectivity", "0 1 2 3 0 4 1"),
        array("offsets", "4 7")
    )
}

/// How an XML file holds its binary arrays.
#[derive(Clone, Copy)]
pub struct Packing {
    /// `inline`, or the appended data's encoding.
    place: &'static str,
    compressor: &'static str,
    header_size: usize,
    big_endian: bool,
    /// Whether base64 starts anew after the sizes.
    is_split: bool,
}

impl Packing {
    pub const BASE64: Self =
        Self { place: "base64", compressor: "ZLib", header_size: 4, big_endian: false, is_split: true };
    const RAW: Self = Self { place: "raw", ..Self::BASE64 };

    fn all() -> impl Iterator<Item = Self> {
        let forms = ["inline", "base64", "raw"]
            .into_iter()
            .flat_map(|place| ["", "ZLib", "LZ4"].map(|own| (place, own)));
        forms.flat_map(|(place, compressor)| {
            [(4, false, true), (8, true, true), (8, false, false)].map(
                |(header_size, big_endian, is_split)| Self {
                    place,
                    compressor,
                    header_size,
                    big_endian,
                    is_split,
                },
            )
        })
    }

    fn bytes(self, size: usize, values: impl IntoIterator<Item = u64>) -> Vec<u8> {
        let own = |value: u64| {
            if self.big_endian {
                value.to_be_bytes()[8 - size..].to_vec()
            } else {
                value.to_le_bytes()[..size].to_vec()
            }
        };
        values.into_iter().flat_map(own).collect()
    }

    fn pack(self, bytes: Vec<u8>) -> Vec<u8> {
        const BLOCK: usize = 20;
        let compress = |block: &[u8]| {
            let mut zlib = ZlibEncoder::new(Vec::new(), Default::default());
            zlib.write_all(block).unwrap();
            if self.compressor == "LZ4" { lz4_flex::block::compress(block) } else { zlib.finish().unwrap() }
        };
        let blocks: Vec<_> = bytes.chunks(BLOCK).map(compress).collect();
        let (sizes, data) = match self.compressor {
            "" => (vec![bytes.len()], bytes),
            _ => (
                [blocks.len(), BLOCK, bytes.len() % BLOCK]
                    .into_iter()
                    .chain(blocks.iter().map(Vec::len))
                    .collect(),
                blocks.concat(),
            ),
        };
        let parts = [self.bytes(self.header_size, sizes.into_iter().map(|size| size as u64)), data];
        match (self.place, self.is_split) {
            ("raw", _) => parts.concat(),
            (_, true) => parts.map(|part| BASE64_STANDARD.encode(part)).concat().into(),
            (_, false) => BASE64_STANDARD.encode(parts.concat()).into(),
        }
    }

    /// The flap, with radii of 0.25.
    pub fn vtu(self) -> Vec<u8> {
        let mut appended = Vec::new();
        let mut array = |name: &str, kind: &str, size: usize, values: &[u64]| {
            let (packed, offset) = (self.pack(self.bytes(size, values.iter().copied())), appended.len());
            let tag = format!("<DataArray Name='{name}' type='{kind}'");
            if self.place == "inline" {
                let (first, rest) = str::from_utf8(&packed).unwrap().split_at(6);
                return format!("{tag} format='binary'>\n {first}\n {rest}\n</DataArray>");
            }
            appended.extend(packed);
            format!("{tag} format='appended' offset='{offset}   '/>")
        };
        let points: Vec<_> =
            POSITIONS.as_flattened().iter().map(|&value| f64::from(value).to_bits()).collect();
        let piece = format!(
            "<PointData>{}</PointData><Points>{}</Points><Cells>{}{}{}</Cells>",
            array("Diameter", "Float32", 4, &[0.5f32.to_bits().into(); 5]),
            array("Points", "Float64", 8, &points),
            array("connectivity", "Int64", 8, &[0, 1, 2, 3, 0, 4, 1]),
            array("offsets", "Int32", 4, &[4, 7]),
            array("types", "UInt8", 1, &[9, 5]),
        );
        let compressor = if self.compressor.is_empty() {
            String::new()
        } else {
            format!("compressor='vtk{}DataCompressor'", self.compressor)
        };
        let start = format!(
            "<VTKFile type='UnstructuredGrid' byte_order='{}Endian' header_type='UInt{}' {compressor}>\n\
             <UnstructuredGrid><Piece NumberOfPoints='5' NumberOfCells='2'>{piece}</Piece></UnstructuredGrid>\n",
            if self.big_endian { "Big" } else { "Little" },
            8 * self.header_size
        );
        let tag = format!("<AppendedData encoding='{}'>\n _", self.place);
        let appended = if appended.is_empty() {
            appended
        } else {
            [tag.as_bytes(), &appended, b"\n</AppendedData>"].concat()
        };
        [start.as_bytes(), &appended, b"</VTKFile>\n"].concat()
    }
}

/// Each holds the flap.
pub fn samples() -> Vec<(&'static str, Vec<u8>)> {
    let legacy = [LEGACY.into(), legacy_grid(false), legacy_grid(true)].map(|bytes| ("a.vtk", bytes));
    let packed = Packing::all().step_by(2).map(|packing| ("a.vtu", packing.vtu()));
    legacy.into_iter().chain([("a.vtu", text_vtp().into())]).chain(packed).collect()
}

#[test]
fn legacy_files_read_the_same_as_text_and_binary_and_in_old_and_new_versions() {
    for form in [
        LEGACY.into(),
        LEGACY.to_lowercase(),
        LEGACY.replace("a flap", ""),
        LEGACY.replace("float\n", "float "),
        LEGACY.replace("POLYDATA", "UNSTRUCTURED_GRID").replace("POLYGONS", "CELLS") + "CELL_TYPES 2\n7 5\n",
    ] {
        assert_flap("a.vtk", form);
    }
    for bytes in [false, true].map(legacy_grid) {
        assert_flap("a.vtk", &bytes);
        assert_eq!(read("a.vtk", bytes).unwrap().radius(), Some(0.25));
    }
}

#[test]
fn xml_files_read_the_same_however_their_arrays_are_packed() {
    assert_flap("a.vtp", text_vtp());
    for bytes in Packing::all().map(Packing::vtu) {
        assert_flap("a.vtu", &bytes);
        assert_eq!(read("a.vtu", bytes).unwrap().radius(), Some(0.25));
    }
}

#[test]
fn points_with_or_without_vertex_cells_are_particles_with_their_radii_and_ids() {
    for cells in ["", "VERTICES 2 4\n1 0\n1 1\n", "VERTICES 1 3\n2 0 1\n"] {
        for data in [
            "SCALARS radius float 1\nLOOKUP_TABLE default\n0.5 0.25\nSCALARS id int\n7 3",
            "FIELD f 4\nr 1 2 float\n9 9\nid 1 2 int\n7 3\nRadii 1 2 double\n0.5 0.25\nradius 2 2 float\n9 9 9 9",
            "FIELD f 2\nParticle%20Diameter 1 2 float\n1 0.5\nparticle_id 1 2 double\n7.0 3e0",
            "FIELD f 2\nr 1 2 float\n0.5 0.25\nID 1 2 long\n7 3",
        ] {
            let body = read("a.vtk", format!("{GRAINS}{cells}POINT_DATA 2\n{data}\n")).unwrap();
            assert_eq!((body.radii(), body.ids()), (Some(&[0.5, 0.25][..]), Some(&[7, 3][..])), "{data}");
        }
    }
    assert_eq!(
        read("a.vtk", format!("{LEGACY}POINT_DATA 5\nSCALARS r float\n1 2 3 4 5\n")).unwrap().radius(),
        None
    );
}

#[test]
fn lines_make_strands_and_strips_triangles() {
    let with_cells =
        |cells: &str| read("a.vtk", LEGACY.replace("POLYGONS 2 9\n4 0 1 2 3\n3 0 4 1", cells)).unwrap();
    let strands = with_cells("LINES 2 7\n3 0 1 2\n2 4 3");
    assert_eq!((strands.kind(), strands.segments()), (BodyKind::Strands, &[[0, 1], [1, 2], [4, 3]][..]));
    assert_eq!(with_cells("TRIANGLE_STRIPS 1 5\n4 0 1 3 2").triangles(), [[0, 1, 3], [3, 1, 2]]);
}

#[test]
fn pieces_are_joined_in_order() {
    let text = text_vtp();
    let piece = &text[text.find("<Piece").unwrap()..text.find("</PolyData>").unwrap()];
    let body =
        read("a.vtp", text.replace(piece, &format!("{piece}<Piece NumberOfPoints='0'/>{piece}"))).unwrap();
    assert_eq!((body.positions().len(), &body.triangles()[2..4]), (10, &[[0, 4, 1], [5, 6, 7]][..]));
    let radii =
        "<PointData><DataArray type='Float32' Name='radius'>1 1 1 1 1</DataArray></PointData><Points>";
    let partly = text.replace(piece, &(piece.replace("<Points>", radii) + piece));
    assert_refused("a.vtp", partly, None, "only some of the pieces have radii");
}

#[test]
fn the_projects_own_results_read_back_as_points() {
    let (folder, mut scene) = (tempfile::tempdir().unwrap(), tangency::Engine::cpu().scene());
    scene.add(Particles::new(&[[0.0; 3], [1.0, 0.0, 0.0]]).radius(0.5)).unwrap();
    let (path, contacts) = (folder.path().join("a.vtp"), scene.contacts(&ContactQuery::new()).unwrap());
    OutputFile::for_contacts(&path).unwrap().write_contacts(&scene, &contacts).unwrap();
    assert_eq!(Reader::new().body(path).unwrap().positions(), [[0.5, 0.0, 0.0]]);
}

#[test]
fn malformed_legacy_files_are_refused() {
    for (from, to, line, cause) in [
        ("# vtk", "# stl", None, "not a VTK file"),
        ("ASCII", "TEXT", None, "ASCII or BINARY"),
        ("POLYDATA", "STRUCTURED_POINTS", Some(4), "Extract Surface"),
        ("POINTS 5", "POINTS 18446744073709551615", Some(10), "cut short"),
        ("POINTS 5", "POINTS 4", Some(7), "\"0.5\" does not belong here"),
        ("float", "half", Some(5), "types of number"),
        ("-0.25", "low", Some(7), "y is \"low\""),
        ("-0.25", &"1".repeat(2000), Some(7), "limit of 1024 bytes"),
        ("3 0 4 1", "3 0 5 1", None, "cell 1: vertex 5 is out of range"),
        ("3 0 4 1", "3 0 -4 1", Some(10), "not a whole number"),
        ("3 0 4 1", "4 0 4 1", None, "more indices than"),
        ("POLYGONS 2", "POLYGONS 3", None, "promises 3 cells"),
        ("POLYGONS", "CELLS", None, "no CELL_TYPES"),
        ("4 1\n", "4 1\nPOINT_DATA 2\nSCALARS radius float\n1 1\n", None, "2 radii for 5 points"),
    ] {
        assert_refused("a.vtk", LEGACY.replace(from, to), line, cause);
    }
    let binary = legacy_grid(true);
    assert_refused("a.vtk", &binary[..binary.len() - 2], None, "cut short");
}

#[test]
fn malformed_xml_files_are_refused() {
    for (from, to, line, cause) in [
        ("type='PolyData'", "type='ImageData'", None, "\"ImageData\" is not read"),
        ("VTKFile", "svg", Some(2), "not a VTK file"),
        ("</Polys>", "</Lines>", Some(12), "malformed"),
        ("</VTKFile>", "", None, "cut short"),
        ("Points='5'", "Points='500000000000'", None, "has 15 coordinates"),
        ("Polys='2'", "Polys='3'", None, "NumberOfPolys is 3"),
        ("-0.25", "low", Some(5), "y is \"low\""),
        ("4 7", "7 4", None, "offsets do not rise"),
        ("offsets", "ends", None, "lacks the array offsets"),
    ] {
        assert_refused("a.vtp", text_vtp().replace(from, to), line, cause);
    }
    let lzma = Packing { compressor: "LZMA", ..Packing::RAW };
    assert_refused("a.vtu", lzma.vtu(), None, "vtkLZMADataCompressor is not read: save the file with zlib");
    for bytes in [Packing::RAW, Packing::BASE64].map(Packing::vtu) {
        assert_refused("a.vtu", &bytes[..bytes.len() - 35], None, "array \"types\": the data is cut short");
    }
}

#[test]
fn a_compressed_size_is_checked_before_memory_is_taken() {
    let mut bytes = Packing::RAW.vtu();
    let start = bytes.windows(3).position(|window| window == b"\n _").unwrap() + 3;
    // The first array's one block is full, and this is the size of a full block.
    bytes[start + 4..][..4].fill(0xff);
    assert_refused("a.vtu", &bytes, None, "limit of 64 MiB plus 200 times its size");
    bytes[start + 4..][..4].copy_from_slice(&24u32.to_le_bytes());
    assert_refused("a.vtu", &bytes, None, "a compressed block is damaged");
}

#[test]
fn an_entity_opens_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let other = folder.path().join("other");
    std::fs::write(&other, "4 7").unwrap();
    let entity = format!("<!DOCTYPE VTKFile [<!ENTITY e SYSTEM '{}'>]><VTKFile", other.display());
    assert_refused("a.vtp", text_vtp().replace("<VTKFile", &entity).replace("4 7", "&e;"), None, "offsets");
}

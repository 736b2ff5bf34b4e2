//! Encodings and line ends, in every text format.

use tangency::io::{FileError, Reader};

use crate::meshes::{OBJ, PLY, binary_ply, binary_stl, text_stl};
use crate::tables::PLAIN;
use crate::trajectories::{DUMP, EXTENDED};
use crate::{assert_refused, read};

const RAYS: &str = "ox,oy,oz,dx,dy,dz\n0,1,2,0,0,-1\n";
const NEEDS_MARK: &str = "UTF-16 with a byte-order mark";

/// Each has a `?` where the format allows any text.
fn samples() -> Vec<(&'static str, String)> {
    vec![
        #[cfg(feature = "off")]
        ("a.off", format!("{}# ?", crate::off::OFF)),
        #[cfg(feature = "vtk")]
        ("a.vtk", crate::vtk::LEGACY.replace("a flap", "?")),
        #[cfg(feature = "vtk")]
        ("a.vtp", crate::vtk::text_vtp().replace("<?xml version='1.0'?>", "<!-- ? -->")),
        #[cfg(feature = "vtk")]
        (
            "a.vtu",
            String::from_utf8(crate::vtk::Packing::BASE64.vtu())
                .unwrap()
                .replace("<Cells>", "<!-- ? --><Cells>"),
        ),
        #[cfg(feature = "gltf")]
        ("a.gltf", format!("{:#}", crate::gltf::Model::flap().embedded()).replace("a flap", "?")),
        ("a.txt", format!("{PLAIN}# ?")),
        ("a.dat", format!("ITEM: UNITS\n?\n{DUMP}")),
        ("a.csv", format!("{PLAIN}# ?")),
        ("a.csv", "1 2 3\n# ?\n4 5 6\n".into()),
        ("a.obj", format!("{OBJ}# ?")),
        ("a.obj", format!("#\no ?\n{OBJ}")),
        ("a.ply", PLY.replace("element vertex", "comment ?\nelement vertex")),
        ("a.stl", text_stl().replace("a flap", "?")),
        ("a.xyz", "# ?\n1 2 3\n".into()),
        ("a.xyz", "0\n?\n".into()),
        ("a.xyz", "1\n\nH? 1 2 3\n".into()),
        ("a.xyz", EXTENDED.replace("Time", "?")),
        ("a.dump", format!("ITEM: UNITS\n?\n{DUMP}")),
    ]
}

/// Little-endian and big-endian.
fn utf16(text: &str) -> [Vec<u8>; 2] {
    [u16::to_le_bytes, u16::to_be_bytes].map(|bytes| text.encode_utf16().flat_map(bytes).collect())
}

/// UTF-16 that the format's own reader has to refuse. The first character's bytes are invalid UTF-8, `##` as of a
/// comment, `11` as of a count, or two spaces.
fn with_no_leading_nul(text: &str) -> impl Iterator<Item = Vec<u8>> {
    ['網', '\u{2323}', '\u{3131}', '\u{2020}']
        .into_iter()
        .flat_map(move |first| utf16(&format!("{first}\n{text}")))
}

/// The text in each encoding that is read, with a letter beyond ASCII for each `?`.
fn encodings(text: &str) -> Vec<Vec<u8>> {
    let latin1 = text.bytes().map(|byte| if byte == b'?' { 0xe9 } else { byte }).collect();
    let text = text.replace('?', "é");
    let marked = format!("\u{feff}{text}");
    utf16(&marked).into_iter().chain([marked.into(), text.into(), latin1]).collect()
}

fn ray_origins(bytes: &[u8]) -> Result<Vec<[f32; 3]>, FileError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("rays.csv"), bytes).unwrap();
    Ok(Reader::new().rays(folder.path().join("rays.csv"))?.iter().map(|ray| ray.origin()).collect())
}

#[test]
fn every_text_format_reads_the_same_in_each_encoding_and_with_each_line_end() {
    for (name, text) in samples() {
        let expected = read(name, &text).unwrap();
        for line_end in ["\n", "\r\n", "\r", "\r\r\n"] {
            for bytes in encodings(&text.replace('\n', line_end)) {
                let body = read(name, &bytes).unwrap_or_else(|error| panic!("{bytes:x?}: {error}"));
                assert_eq!(body, expected, "{name}: {bytes:x?}");
            }
        }
    }
    for bytes in encodings(&format!("# ?\n{RAYS}")) {
        assert_eq!(ray_origins(&bytes).unwrap(), [[0.0, 1.0, 2.0]]);
    }
}

#[test]
fn utf16_without_its_mark_is_refused_in_every_text_format() {
    for (name, text) in samples() {
        for bytes in utf16(&text) {
            assert_refused(name, bytes, None, NEEDS_MARK);
        }
        for bytes in with_no_leading_nul(&text) {
            assert!(read(name, &bytes).is_err(), "{name}: {bytes:x?}");
        }
    }
    for bytes in utf16(RAYS) {
        assert!(ray_origins(&bytes).unwrap_err().to_string().contains(NEEDS_MARK));
    }
    assert!(with_no_leading_nul(RAYS).all(|bytes| ray_origins(&bytes).is_err()));
}

#[test]
fn a_text_stl_is_not_taken_for_binary_even_if_its_size_fits() {
    // In UTF-16 the name's last two characters lie where a binary file has its count, and make it 97.
    let name = format!("{:40}a\0", "solid");
    let text = text_stl().replacen("solid a flap", &name, 1);
    let [bytes, _] = utf16(&format!("{text:0$}", (84 + 97 * 50) / 2));
    assert_eq!((&bytes[80..84], bytes.len()), (&97u32.to_le_bytes()[..], 84 + 97 * 50));
    assert_refused("a.stl", bytes, None, NEEDS_MARK);
}

#[test]
fn binary_files_may_have_any_bytes_in_their_titles_and_comments() {
    let expected = read("a.stl", binary_stl()).unwrap();
    for title in utf16("solid").into_iter().chain([vec![0; 80], vec![0xff, 0xfe]]) {
        let bytes = [&title, &binary_stl()[title.len()..]].concat();
        assert_eq!(read("a.stl", &bytes).unwrap(), expected);
        assert_refused("a.stl", &bytes[..bytes.len() - 1], None, "promises 3 triangles");
    }
    let commented = [b"ply\ncomment Gr\xf6\xdfe\0\n", &binary_ply(false)[4..]].concat();
    assert_eq!(read("a.ply", commented).unwrap(), read("a.ply", PLY).unwrap());
}

#[test]
fn a_trajectory_streams_in_each_encoding_and_with_each_line_end() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("long.xyz");
    let frame = format!("1\n{}\nH 1 2 3\n", "x".repeat(1000));
    for line_end in ["\n", "\r"] {
        for bytes in encodings(&frame.repeat(300).replace('\n', line_end)) {
            std::fs::write(&path, bytes).unwrap();
            let mut frames = Reader::new().frames(&path).unwrap();
            assert_eq!(frames.next().unwrap().unwrap().positions(), [[1.0, 2.0, 3.0]]);
            // A reader that held the whole file would not notice.
            std::fs::write(&path, "").unwrap();
            assert!(frames.count() < 100);
        }
    }
}

#[test]
fn joined_stl_files_may_each_have_a_byte_order_mark() {
    let (once, twice) =
        (read("a.stl", text_stl()), read("a.stl", format!("\u{feff}{}\n", text_stl()).repeat(2)));
    assert_eq!(twice.unwrap().triangles().len(), 2 * once.unwrap().triangles().len());
}

#[test]
fn a_repeated_byte_order_mark_reads_like_one() {
    for (name, text) in samples() {
        let expected = read(name, &text).unwrap();
        for marks in ["\u{feff}", "\u{feff}\u{feff}"] {
            for bytes in &encodings(&format!("{marks}{text}"))[..3] {
                let body = read(name, bytes).unwrap_or_else(|error| panic!("{bytes:x?}: {error}"));
                assert_eq!(body, expected, "{name}: {bytes:x?}");
            }
        }
    }
    // From the fuzzer. Three bytes before the tag is the middle of a character.
    #[cfg(feature = "vtk")]
    assert_refused("a.vtk", "\u{feff}\u{feff}\néé<AppendedData>", Some(2), "root element must be VTKFile");
}

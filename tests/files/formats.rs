//! How a file's format is chosen, and what is said of those that are not read.

use tangency::io::{InputFormat, Reader, has_known_format};

use crate::meshes::{OBJ, binary_stl};
use crate::tables::PLAIN;
use crate::trajectories::{DUMP, EXTENDED};
use crate::{assert_refused, read};

#[test]
fn tables_and_trajectories_are_told_apart_under_names_that_do_not_say() {
    for (names, text, usual) in [
        (&["a.txt", "a.DAT", "a.tsv", "dump.txt"][..], PLAIN, "a.csv"),
        (&["a.txt"], "2\n1 2 3 0.5\n4 5 6 0.5\n", "a.csv"),
        (&["a.txt"], "2\nx y z r\n1 2 3 0.5\n4 5 6 0.5\n", "a.csv"),
        (&["a.txt", "a.dat", "dump100.liggghts", "dump.100", "dump.data"], DUMP, "a.dump"),
        (&["a.txt"], EXTENDED, "a.xyz"),
        (&["a.dat"], "2\n1 2 3\nO 0 0 0.1\nH 0.7 0 0.6\n", "a.xyz"),
    ] {
        for name in names {
            assert!(has_known_format(name), "{name}");
            assert_eq!(read(name, text).unwrap(), read(usual, text).unwrap(), "{name}: {text}");
        }
    }
}

#[test]
fn a_given_format_serves_only_files_whose_name_gives_none() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str, bytes: &[u8]| {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        folder.path().join(name)
    };
    let (reader, stl) = (Reader::new().input_format(Some(InputFormat::Stl)), binary_stl());
    for name in ["part", "part.out", "part.txt", "part.mesh", "dump.part"] {
        assert_eq!(reader.body(path(name, &stl)).unwrap(), read("a.stl", &stl).unwrap(), "{name}");
    }
    assert_eq!(reader.body(path("a.obj", OBJ.as_bytes())).unwrap(), read("a.obj", OBJ).unwrap());
    assert!(read("part.out", &stl).unwrap_err().is_about_format() && !has_known_format("part.out"));

    let rays = b"ox oy oz dx dy dz\nm m m - - -\n0 1 2 0 0 -1\n";
    assert_eq!(reader.rays(path("rays.txt", rays)).unwrap().len(), 1);
    assert!(reader.rays(path("rays", rays)).unwrap_err().to_string().contains("rays are a table"));
    assert_eq!(Reader::new().input_format(Some(InputFormat::Csv)).rays(path("rays", rays)).unwrap().len(), 1);
}

#[test]
fn formats_go_by_their_extensions_in_any_case_and_under_gzip() {
    for (name, format) in
        [("VTU", InputFormat::Vtk), ("glb", InputFormat::Gltf), ("liggghts", InputFormat::Lammps)]
    {
        assert_eq!(InputFormat::from_name(name), Some(format));
        assert_eq!(InputFormat::from_path(format!("run.1/a_0001.{name}.GZ")), Some(format));
    }
    assert_eq!(
        ["lammps", "txt", "fbx"].map(InputFormat::from_name),
        [Some(InputFormat::Lammps), Some(InputFormat::Csv), None]
    );
    assert_eq!(
        ["a.obj.gz", "dump.gz", "a.gz", "a.png", "a.obj.zst"].map(has_known_format),
        [true, true, false, false, false]
    );
}

#[test]
fn a_format_that_is_not_read_is_named_with_a_way_to_convert_it() {
    for (name, cause) in [
        ("a.fbx", "an FBX file, which is not read: open it in Blender"),
        ("a.USDZ", "a USD file"),
        ("dump.gsd", "a GSD file, which is not read: open it in OVITO"),
        ("a.dcd", "a DCD trajectory"),
        ("a.xtc", "an XTC trajectory"),
        ("a.pdb.gz", "ase convert"),
        ("a.msh", "meshio convert"),
        ("a.h5", "an HDF5 file"),
        ("a.pvd", "ParaView"),
        ("a.xlsx", "save the sheet as .csv"),
        ("a.obj.zip", "unpack it first"),
        ("a.tar.gz", "a tar archive"),
        ("a.xyz.xz", "xz data"),
        ("dump.100.zst", "Zstandard data"),
        ("a.csv.bz2", "bzip2 data"),
    ] {
        assert_refused(name, [0, 1, 2, 3], None, cause);
    }
    assert!(Reader::new().rays("rays.xlsx").unwrap_err().to_string().contains("a spreadsheet"));
}

#[test]
fn such_a_file_is_named_under_a_wrong_extension_too() {
    for (name, start, cause) in [
        ("a.csv", &b"PK\x03\x04"[..], "a zip archive"),
        ("a.dat", b"\x89HDF\r\n\x1a\n", "an HDF5 file"),
        ("a.obj", b"Kaydara FBX Binary  \0", "an FBX file"),
        ("a.lammpstrj", b"\x28\xb5\x2f\xfd", "Zstandard data"),
        ("a.ply", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ] {
        assert_refused(name, start, None, cause);
    }
}

#[cfg(not(any(feature = "gltf", feature = "gzip", feature = "off", feature = "vtk")))]
#[test]
fn a_format_whose_feature_is_off_names_it() {
    for (name, feature) in [("a.glb", "gltf"), ("a.off", "off"), ("a.vtu", "vtk")] {
        assert_refused(name, "", None, &format!("cargo feature `{feature}`"));
    }
    assert_refused("a.csv.gz", b"\x1f\x8b\x08", None, "cargo feature `gzip`");
}

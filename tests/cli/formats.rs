//! Files as other programs name, pack and write them.

use std::io::Write;

use flate2::write::GzEncoder;
use tempfile::TempDir;

use crate::support::*;

const TOUCHING: &str = "x,y,z,radius\n0,0,0,0.5\n0.9,0,0,0.5\n";
const APART: &str = "x,y,z,radius\n0,0,0,0.5\n1.5,0,0,0.5\n";

fn dump(boundary: &str, columns: &str, rows: &[&str]) -> String {
    let (count, rows) = (rows.len(), rows.join("\n"));
    format!(
        "ITEM: NUMBER OF ATOMS\n{count}\nITEM: BOX BOUNDS {boundary}\n0 10\n0 10\n-0.5 0.5\nITEM: ATOMS {columns}\n{rows}\n"
    )
}

fn write_packed(folder: &TempDir, name: &str, text: &str) {
    let mut encoder = GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(text.as_bytes()).unwrap();
    std::fs::write(folder.path().join(name), encoder.finish().unwrap()).unwrap();
}

#[test]
fn every_command_that_reads_files_takes_their_format() {
    let folder = folder();
    std::fs::create_dir(folder.path().join("run")).unwrap();
    for name in ["run/step1", "run/step2"] {
        write(&folder, name, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    }
    write(&folder, "rays.txt", "0.2 0.2 1 0 0 -1\n");
    for line in [
        "detect run/step1 --with sample.csv --backend cpu",
        "intersect run/step1 --backend cpu",
        "sweep run/step1 run/step2 --backend cpu",
        "cast run/step1 --rays rays.txt --backend cpu",
        "batch run --backend cpu",
        "bench run --against none --queries contacts --repeat 1 --sizes 10",
    ] {
        assert_exit(&run(&folder, line), 2, "--input-format");
        assert!(!notes(&folder, &format!("{line} --input-format obj")).contains("--input-format"), "{line}");
    }
    assert!(notes(&folder, "detect sample.csv --input-format obj --backend cpu").contains("these names do"));
    assert_exit(&run(&folder, "detect run/step1 --input-format fbx"), 2, "must be csv, npy");
    assert_exit(&run(&folder, "detect run/step1.fbx"), 2, "an FBX file, which is not read");
}

#[test]
fn a_folders_frames_may_be_packed_and_what_lies_beside_them_is_passed_over() {
    let folder = folder();
    std::fs::create_dir(folder.path().join("run")).unwrap();
    write(&folder, "run/log.txt", "done\n");
    write_packed(&folder, "run/frame_10.csv.gz", APART);
    write_packed(&folder, "run/frame_9.csv.gz", TOUCHING);
    assert_eq!(counts(&folder, "batch run"), [1, 0]);
    write(&folder, "run/frame_9.csv", TOUCHING);
    write(&folder, "run/frame_11.csv", TOUCHING);
    assert_eq!(counts(&folder, "batch run --out run/contacts.vtp"), [1, 0, 1]);
    assert!(notes(&folder, "batch run --backend cpu").contains("contacts.vtp is passed over"));
    assert_eq!(counts(&folder, "batch run/frame_10.csv.gz run/frame_9.csv"), [1, 0]);

    std::fs::create_dir(folder.path().join("yade")).unwrap();
    write(&folder, "yade/spheres1.txt", "#format x_y_z_r\n0\t0\t0\t0.5\n0.9\t0\t0\t0.5\n");
    assert_eq!(counts(&folder, "batch yade"), [1]);
}

#[test]
fn dumps_may_be_flat_repeat_a_column_or_gain_particles() {
    let folder = folder();
    write(&folder, "discs.lammpstrj", &dump("pp pp pp", "id x y radius", &["1 0.2 5 0.5", "2 9.6 5 0.5"]));
    assert_eq!(counts(&folder, "detect discs.lammpstrj --periodic 10,10,none"), [1]);
    let rows = ["1 1 1 0.2 5 0 0.5 ", "2 1 1 9.6 5 0 0.5 "];
    write(&folder, "dump100.liggghts", &dump("pp pp ff", "id type type x y z radius ", &rows));
    assert_eq!(counts(&folder, "detect dump100.liggghts"), [1]);

    let frames: [&[&str]; 3] = [
        &["1 2 5 0 0.5", "2 6 5 0 0.5"],
        &["1 6 5 0 0.5", "2 2 5 0 0.5", "3 8 8 0 0.5"],
        &["2 2 5 0 0.5", "3 8 8 0 0.5", "1 6 5 0 0.5"],
    ];
    write_packed(
        &folder,
        "pour.lammpstrj.gz",
        &frames.map(|rows| dump("ff ff ff", "id x y z radius", rows)).concat(),
    );
    assert_eq!(counts(&folder, "batch pour.lammpstrj.gz --query sweep"), [1, 0]);
}

#[test]
fn spare_values_in_a_ply_file_get_a_note() {
    let folder = folder();
    let header = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
        element face 1\nproperty list uchar int vertex_indices\nend_header\n";
    write(&folder, "a.ply", &format!("{header}0 0 0\n1 0 0\n0 1 0\n3 0 1 2 7 7\n"));
    assert!(
        notes(&folder, "intersect a.ply --backend cpu")
            .contains("first on line 13: the spare ones are ignored")
    );
}

#[test]
fn results_name_a_volumes_vertices_as_its_file_does() {
    let folder = folder();
    let points: String =
        (0..27).map(|point| format!("{} {} {}\n", point % 3, point / 3 % 3, point / 9)).collect();
    let header =
        "# vtk DataFile Version 3.0\n\nASCII\nDATASET STRUCTURED_GRID\nDIMENSIONS 3 3 3\nPOINTS 27 float\n";
    write(&folder, "block.vtk", &format!("{header}{points}"));
    write(&folder, "lid.off", "OFF\n3 1 0\n2.1 2 2\n2 2.1 2\n2 2 2.1\n3 0 1 2\n");
    for command in ["detect", "batch"] {
        succeed(
            &folder,
            &format!("{command} block.vtk --with lid.off --margin 0.06 --backend cpu --out rows.csv"),
        );
        assert!(text_of(&folder, "rows.csv").contains("vertex-face,0,26,1,0,"), "{command}");
    }
}

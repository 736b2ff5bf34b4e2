//! `batch`.

use crate::support::*;

#[test]
fn each_frame_has_the_rows_of_detect_whatever_the_update() {
    let folder = folder();
    succeed(&folder, "generate fold --count 1600 --frames 3 --out frames");
    let flags = "--with sample.csv --margin 0.03 --pairs --backend cpu --out rows.csv";
    let mut expected = String::from("frame,kind,body_a,a,body_b,b\n");
    for frame in 0..3 {
        succeed(&folder, &format!("detect frames/frame_000{frame}.ply {flags}"));
        expected.extend(text_of(&folder, "rows.csv").lines().skip(1).map(|row| format!("{frame},{row}\n")));
    }
    for (update, rebuilds, refits) in
        [("--verify", false, true), ("--update rebuild", true, false), ("--skin 0.2", false, false)]
    {
        let frames = json_lines(&folder, &format!("batch frames {flags} --json {update}"));
        assert!(text_of(&folder, "rows.csv") == expected, "{update}");
        let did = |key: &str| frames[2][key] != 0;
        assert_eq!((did("features_rebuilt"), did("features_refitted")), (rebuilds, refits), "{update}");
    }

    succeed(&folder, &format!("batch frames {}", flags.replace("rows.csv", "rows.npy")));
    let file = std::fs::read(folder.path().join("rows.npy")).unwrap();
    let mut data = &file[..];
    let header = npyz::NpyHeader::from_reader(&mut data).unwrap();
    let rows = expected.lines().count() - 1;
    assert_eq!(
        (header.shape(), data.len()),
        (&[rows as u64][..], rows * header.dtype().num_bytes().unwrap())
    );
}

#[test]
fn frames_come_in_natural_order_and_may_change_their_particles() {
    let folder = folder();
    write(&folder, "f1.csv", "0,0,0,1\n3,0,0,1\n");
    write(&folder, "f2.csv", "0,0,0,2\n3,0,0,1\n");
    write(&folder, "f10.csv", "0,0,0,2\n3,0,0,1\n1,0,0,1\n");
    let frames = json_lines(&folder, "batch f1.csv f10.csv f2.csv --backend cpu --json");
    let found =
        frames.iter().map(|frame| format!("{} {} {}", frame["frame"], frame["file"], frame["contacts"]));
    assert!(found.eq([r#"0 "f1.csv" 0"#, r#"1 "f2.csv" 1"#, r#"2 "f10.csv" 3"#]), "{frames:?}");
    assert_exit(&run(&folder, "batch f1.csv f2.csv --backend cpu --fail-on-contact"), 1, "contacts: 1");
    assert_exit(&run(&folder, "batch . --backend cpu"), 2, "not one numbered series");
}

#[test]
fn a_bad_frame_is_named() {
    let folder = folder();
    write(&folder, "f1.csv", "0,0,0,1\n1,0,0,1\n");
    write(&folder, "f2.csv", "0,0,0,1\n1,nan,0,1\n");
    assert_exit(
        &run(&folder, "batch f1.csv f2.csv --backend cpu"),
        2,
        "f2.csv: body 0, particle 1: y is NaN",
    );
}

#[test]
fn quads_keep_the_first_frames_triangles_and_decimal_names_their_order() {
    let folder = folder();
    for (name, second) in [("t0.05.obj", "2 0 0"), ("t0.1.obj", "0.5 1.5 0"), ("t0.15.obj", "2 0 1")] {
        write(&folder, name, &format!("v 0 0 0\nv {second}\nv 2 2 0\nv 0 2 0\nf 1 2 3 4\n"));
    }
    let frames =
        json_lines(&folder, "batch t0.05.obj t0.1.obj t0.15.obj --update refit --backend cpu --json");
    assert!(
        frames[1]["file"] == "t0.1.obj" && frames[1..].iter().all(|frame| frame["features_rebuilt"] == 0)
    );
}

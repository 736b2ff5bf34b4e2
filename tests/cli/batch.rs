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
fn a_bad_frame_is_named_and_those_before_it_are_kept_apart() {
    let folder = folder();
    write(&folder, "f1.csv", "0,0,0,1\n1,0,0,1\n");
    write(&folder, "f2.csv", "0,0,0,1\n1,nan,0,1\n");
    assert_exit(
        &run(&folder, "batch f1.csv f2.csv --backend cpu --pairs --out rows.csv"),
        2,
        "frame 1: f2.csv: body 0, particle 1: y is NaN",
    );
    assert_eq!(
        text_of(&folder, "rows.partial.csv"),
        "frame,kind,body_a,a,body_b,b\n0,vertex-vertex,0,0,0,1\n"
    );
    assert!(!folder.path().join("rows.csv").exists());
    assert_exit(&run(&folder, "batch f1.csv f2.csv --backend cpu --query sweep"), 2, "frame 1: f2.csv");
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

#[test]
fn shards_together_equal_one_run() {
    let folder = folder();
    succeed(&folder, "generate fold --count 400 --frames 5 --out frames");
    let frame = |count: usize| {
        format!("{count}\n\n{}", (0..count).map(|at| format!("H {at} 0 0\n")).collect::<String>())
    };
    write(&folder, "all.xyz", &[3, 5, 0, 2, 4].map(frame).concat());
    write(&folder, "blade.obj", "v -9 0.1 -9\nv 9 0.1 -9\nv 0 0.1 9\nf 1 2 3\n");
    for (job, frames) in [
        ("frames --margin 0.02", 5),
        ("frames --query sweep --margin 0.02", 4),
        ("frames --query intersect --with blade.obj", 5),
        ("all.xyz --radius 0.5", 5),
    ] {
        let outcome = |shard: &str| {
            let objects = json_lines(
                &folder,
                &format!("batch {job} --backend cpu --events --json --out rows.csv{shard}"),
            );
            let told = objects
                .iter()
                .map(|frame| ["frame", "file", "contacts", "events"].map(|key| frame[key].to_string()));
            (told.collect::<Vec<_>>(), text_of(&folder, "rows.csv"))
        };
        let (told, rows) = outcome("");
        assert!(told.len() == frames && rows.lines().count() > 1, "{job}");
        for count in [2, 7] {
            let (header, body) = rows.split_at(rows.find('\n').unwrap());
            let shards: Vec<_> =
                (1..=count).map(|shard| outcome(&format!(" --shard {shard}/{count}"))).collect();
            assert!(shards.iter().flat_map(|(told, _)| told).eq(&told), "{job}");
            let joined: String =
                shards.iter().map(|(_, rows)| &rows.strip_prefix(header).unwrap()[1..]).collect();
            assert!(joined == body[1..], "{job}");
        }
    }
    assert_exit(&run(&folder, "batch frames --shard 0/2"), 2, "I from 1 to N");
}

#[test]
fn a_batch_of_sweeps_has_the_rows_of_each_sweep() {
    let folder = folder();
    succeed(&folder, "generate uniform --count 300 --frames 3 --out frames");
    let (flags, mut expected) = ("--backend cpu --out rows.csv", Vec::new());
    for frame in 0..2 {
        succeed(
            &folder,
            &format!("sweep frames/frame_000{frame}.npy frames/frame_000{}.npy {flags}", frame + 1),
        );
        expected.extend(text_of(&folder, "rows.csv").lines().skip(1).map(|row| format!("{frame},{row}")));
    }
    succeed(&folder, &format!("batch frames --query sweep {flags}"));
    assert!(expected.len() > 600 && text_of(&folder, "rows.csv").lines().skip(1).eq(&expected));
    assert_exit(&run(&folder, "batch sample.csv --query sweep --backend cpu"), 2, "two frames or more");
}

#[test]
fn events_follow_a_dumps_particles_by_their_ids() {
    let folder = folder();
    let frame =
        |rows: [&str; 3]| format!("ITEM: NUMBER OF ATOMS\n3\nITEM: ATOMS id x y z\n{}\n", rows.join("\n"));
    let frames = [
        ["1 0 0 0", "2 1 0 0", "3 5 0 0"],
        ["3 5 0 0", "2 1 0 0", "1 0 0 0"],
        ["1 9 0 0", "2 1 0 0", "3 2 0 0"],
    ];
    write(&folder, "a.dump", &frames.map(frame).concat());
    let frames = json_lines(&folder, "batch a.dump --radius 0.5 --events --json --backend cpu");
    let events = frames
        .iter()
        .map(|frame| ["began", "continued", "ended"].map(|key| frame["events"][key].as_u64().unwrap()));
    assert!(events.eq([[1, 0, 0], [0, 1, 0], [1, 0, 1]]), "{frames:?}");
}

#[test]
fn a_count_after_a_point_is_not_taken_for_decimals() {
    let folder = folder();
    for names in
        [["run1.1.csv", "run1.10.csv", "run1.2.csv"], ["phi0.5.1.csv", "phi0.5.11.csv", "phi0.5.2.csv"]]
    {
        names.iter().for_each(|name| write(&folder, name, "0,0,0,1\n"));
        let frames = json_lines(&folder, &format!("batch {} --backend cpu --json", names.join(" ")));
        assert!(frames.iter().map(|frame| &frame["file"]).eq([0, 2, 1].map(|at| names[at]).iter()));
    }
}

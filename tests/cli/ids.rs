//! Following particles from frame to frame.

use crate::support::*;

/// A frame of particles of radius 0.5, each an id and an x.
fn frame(extension: &str, particles: &[(u8, u8)]) -> Vec<u8> {
    let count = particles.len();
    let rows: String = particles.iter().map(|(id, x)| format!("{id} {x} 0 0 0.5\n")).collect();
    let header = match extension {
        "csv" => "ID x y z radius\n".into(),
        "xyz" => format!("{count}\nProperties=id:I:1:pos:R:3:radius:R:1\n"),
        "dump" => format!("ITEM: NUMBER OF ATOMS\n{count}\nITEM: ATOMS id x y z radius\n"),
        "ply" => {
            let properties =
                ["x", "y", "z", "radius"].map(|name| format!("property float {name}\n")).concat();
            format!(
                "ply\nformat ascii 1.0\nelement vertex {count}\nproperty int id\n{properties}end_header\n"
            )
        }
        _ => {
            let fields = "[('id', '|u1'), ('x', '|u1'), ('y', '|u1'), ('z', '|u1'), ('diameter', '|u1')]";
            let header = format!("{{'descr': {fields}, 'fortran_order': False, 'shape': ({count},), }}\n");
            let records: Vec<_> = particles.iter().flat_map(|&(id, x)| [id, x, 0, 0, 1]).collect();
            return [
                b"\x93NUMPY\x01\x00",
                &(header.len() as u16).to_le_bytes()[..],
                header.as_bytes(),
                &records,
            ]
            .concat();
        }
    };
    (header + &rows).into()
}

fn write_frames(folder: &tempfile::TempDir, extension: &str, frames: &[&[(u8, u8)]]) -> String {
    let names: Vec<_> = (0..frames.len()).map(|number| format!("f{number}.{extension}")).collect();
    for (name, particles) in names.iter().zip(frames) {
        std::fs::write(folder.path().join(name), frame(extension, particles)).unwrap();
    }
    names.join(" ")
}

#[test]
fn sweeps_and_events_follow_ids_in_every_format() {
    let folder = folder();
    for extension in ["csv", "xyz", "dump", "ply", "npy"] {
        let files = write_frames(&folder, extension, &[&[(1, 0), (2, 5)], &[(2, 5), (1, 0)]]);
        assert_eq!(counts(&folder, &format!("sweep {files}")), [0], "{extension}");
        assert_eq!(counts(&folder, &format!("batch {files} --query sweep")), [0], "{extension}");

        let files =
            write_frames(&folder, extension, &[&[(1, 0), (2, 1), (3, 9)], &[(4, 20), (2, 1), (1, 0)]]);
        let frames = json_lines(&folder, &format!("batch {files} --events --json --backend cpu"));
        assert_eq!(
            frames[1]["events"],
            serde_json::json!({ "began": 0, "continued": 1, "ended": 0 }),
            "{extension}"
        );
    }
}

#[test]
fn particles_that_come_or_go_are_left_out_and_the_others_keep_their_rows() {
    let folder = folder();
    // Particle 7 leaves from the path of 1, and 3 enters.
    let frames: [&[_]; 3] =
        [&[(7, 3), (1, 2), (2, 6)], &[(3, 20), (1, 6), (2, 2)], &[(2, 2), (3, 20), (1, 6)]];
    let files = write_frames(&folder, "dump", &frames);
    let line = format!("batch {files} --query sweep --verify --pairs --out rows.csv");
    assert_eq!(counts(&folder, &line), [1, 0]);
    let rows = text_of(&folder, "rows.csv");
    let (pair, impact) = rows.lines().last().unwrap().split_at("0,vertex-vertex,0,1,0,2,".len());
    let time: f32 = impact.trim_end_matches(",hit").parse().unwrap();
    assert!(pair == "0,vertex-vertex,0,1,0,2," && (0.3749..=0.375).contains(&time), "{rows}");

    let pair = &json(&folder, "sweep f0.dump f1.dump --safe-step --json --backend cpu")["limiting_pair"];
    assert!(pair["a"] == 1 && pair["b"] == 2, "{pair}");
    assert!(
        notes(&folder, "sweep f0.dump f1.dump --backend cpu").contains("has gained 1 particle and lost 1")
    );

    let files = write_frames(&folder, "dump", &[&[], &[(1, 0), (2, 1)], &[(1, 0), (2, 1)], &[]]);
    assert_eq!(counts(&folder, &format!("batch {files} --query sweep")), [0, 1, 0]);
}

#[test]
fn ids_that_cannot_tell_particles_apart_are_named() {
    let folder = folder();
    for (end, message) in
        [([(3, 0), (4, 5)], "no particle is in both"), ([(1, 0), (1, 5)], "rows 0 and 1 of the second")]
    {
        let files = write_frames(&folder, "dump", &[&[(1, 0), (2, 5)], &end]);
        assert_exit(&run(&folder, &format!("sweep {files} --backend cpu")), 2, message);
    }
    // A column that is the same in every frame need not be ids at all.
    let files = write_frames(&folder, "csv", &[&[(0, 0), (0, 1), (0, 2)][..]; 2]);
    assert_eq!(counts(&folder, &format!("sweep {files}")), [2]);
    assert_eq!(
        json_lines(&folder, &format!("batch {files} --events --json --backend cpu"))[0]["events"]["began"],
        2
    );
}

#[test]
fn a_sweep_without_the_cell_follows_image_flags() {
    let folder = folder();
    let dump = |columns: &str, x: f32, image: i32| {
        format!(
            "ITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp pp\n0 10\n0 10\n0 10\nITEM: ATOMS id {columns}\n\
             1 {x} 5 5 {image} 0 0\n2 4 5 5 0 0 0\n"
        )
    };
    let line = "sweep a.dump b.dump --ignore-cell --radius 0.5";
    for (columns, images, impacts, is_noted) in [
        ("x y z ix iy iz", [3, 4], 0, false),
        ("x y z ix iy iz", [3, 3], 1, false),
        ("xu yu zu ix iy iz", [3, 4], 1, false),
        ("x y z vx vy vz", [3, 4], 1, true),
    ] {
        write(&folder, "a.dump", &dump(columns, 9.75, images[0]));
        write(&folder, "b.dump", &dump(columns, 0.25, images[1]));
        assert_eq!(counts(&folder, line), [impacts], "{columns}");
        assert_eq!(
            notes(&folder, &format!("{line} --backend cpu")).contains("no image flags"),
            is_noted,
            "{columns}"
        );
    }
}

#[test]
fn a_tables_id_column_that_names_no_particle_is_ignored_with_a_note() {
    let folder = folder();
    for [a, b, c, d] in [[1, 2, 3, 4], [0, 0, 1, 1], [7, 7, 7, 8]] {
        write(&folder, "from.csv", &format!("id,x,y,z,radius\n{a},0,0,0,0.5\n{b},3,0,0,0.5\n"));
        write(&folder, "to.csv", &format!("id,x,y,z,radius\n{c},3,0,0,0.5\n{d},0,0,0,0.5\n"));
        assert_eq!(counts(&folder, "sweep from.csv to.csv"), [1]);
        assert!(notes(&folder, "sweep from.csv to.csv --backend cpu").contains("matched by their rows"));
    }
    write(&folder, "from.csv", "id,x,y,z,radius\n1,0,0,0,1\n2,1,0,0,1\n");
    for later in ["id,x,y,z,radius\n3,0,0,0,1\n4,1,0,0,1\n", "0,0,0,1\n1,0,0,1\n"] {
        write(&folder, "to.csv", later);
        let line = "batch from.csv to.csv --events --json --backend cpu";
        assert_eq!(json_lines(&folder, line)[1]["events"]["continued"], 1);
        assert!(notes(&folder, line).contains("matched by their rows"));
    }
}

#[test]
fn a_sweep_refuses_labels_that_differ_only_in_bytes_that_are_not_utf8() {
    let folder = folder();
    let write_swap = |[a, b]: [&[u8]; 2]| {
        for (name, [first, second]) in [("a.csv", [a, b]), ("b.csv", [b, a])] {
            let rows = [b"id,x,y,z,r\n", first, b",0,0,0,0.5\n", second, b",3,0,0,0.5\n"];
            std::fs::write(folder.path().join(name), rows.concat()).unwrap();
        }
    };
    write_swap([b"\xf8\xe0\xf0", b"\xea\xf3\xe1"]);
    assert_exit(&run(&folder, "sweep a.csv b.csv --backend cpu"), 2, "save it as UTF-8");
    assert_eq!(counts(&folder, "detect a.csv"), [0]);
    write_swap([b"b\xe9ton", b"gr\xe8s"]);
    assert_eq!(counts(&folder, "sweep a.csv b.csv"), [1]);
}

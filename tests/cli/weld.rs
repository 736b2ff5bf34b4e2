//! `--weld`.

use crate::support::*;

/// A square of two triangles that share no vertex. The second is lifted.
fn seam(lift: f32) -> String {
    format!("v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 0 {lift}\nv 1 1 {lift}\nv 0 1 {lift}\nf 1 2 3\nf 4 5 6\n")
}

#[test]
fn a_seam_is_noted_until_it_is_welded() {
    let folder = folder();
    write(&folder, "seam.obj", &seam(0.0));
    write(&folder, "open.obj", &seam(0.001));
    assert!(notes(&folder, "intersect seam.obj --backend cpu").contains("2 doubled vertices"));
    assert_eq!(notes(&folder, "intersect seam.obj --weld 0 --backend cpu"), "");
    assert_eq!(notes(&folder, "intersect open.obj --backend cpu"), "");
    for (line, distance) in [
        ("intersect seam.obj", 0.0),
        ("detect open.obj --margin 0.01", 0.002),
        ("sweep seam.obj seam.obj", 0.0),
        ("batch seam.obj seam.obj --query sweep", 0.0),
    ] {
        assert!(counts(&folder, line)[0] > 0, "{line}");
        assert_eq!(counts(&folder, &format!("{line} --weld {distance}")), [0], "{line}");
    }
    write(&folder, "ray.csv", "0.25,0.75,1,0,0,-1\n");
    assert_eq!(json(&folder, "cast seam.obj --rays ray.csv --weld 0 --json --backend cpu")["vertices"], 4);
}

#[test]
fn frames_keep_the_first_ones_welding_in_every_shard() {
    let folder = folder();
    write(&folder, "f0.obj", &seam(0.0));
    write(&folder, "f1.obj", &seam(0.5));
    for line in ["batch f0.obj f1.obj", "batch f0.obj f1.obj --shard 2/2", "sweep f0.obj f1.obj"] {
        let line = format!("{line} --weld 0 --json --backend cpu");
        assert!(json_lines(&folder, &line).iter().all(|frame| frame["vertices"] == 4), "{line}");
        assert!(notes(&folder, &line).contains("f1.obj has vertices 0.5 apart that were welded"), "{line}");
    }
}

#[test]
fn rows_name_welded_vertices_as_the_file_does() {
    let folder = folder();
    write(&folder, "seam.obj", &seam(0.0));
    write(&folder, "ball.csv", "0.125,0.875,0,0.1\n");
    succeed(&folder, "detect ball.csv --with seam.obj --weld 0 --backend cpu --out rows.csv");
    assert!(text_of(&folder, "rows.csv").contains(",0,-1,-1,0,2,5,"), "{}", text_of(&folder, "rows.csv"));
}

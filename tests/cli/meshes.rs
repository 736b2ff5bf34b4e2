//! `detect` and `intersect` on meshes and strands, and the flags that filter.

use tempfile::TempDir;

use crate::support::*;

/// Adds a square of two triangles, a needle through it, and a ball over its diagonal.
fn props() -> TempDir {
    let folder = folder();
    write(&folder, "square.obj", "v 0 0 0\nv 4 0 0\nv 4 4 0\nv 0 4 0\nf 1 2 3 4\n");
    write(&folder, "needle.obj", "v 3 1 -1\nv 3 1 3\nl 1 2\n");
    write(&folder, "ball.csv", "x,y,z,radius\n2,2,0.25,0.5\n");
    folder
}

#[test]
fn contacts_and_crossings_have_their_columns_on_both_backends() {
    let folder = props();
    for backend in ["cpu", "gpu"] {
        succeed(&folder, &format!("detect square.obj ball.csv --merge --backend {backend} --out rows.csv"));
        let rows = text_of(&folder, "rows.csv");
        assert_eq!(
            rows.lines().skip(1).collect::<Vec<_>>(),
            ["vertex-face,1,0,0,0,-0.25,0.0,0.0,-1.0,0,-1,-1,0,1,2,1.0,0.0,0.0,0.5,0.0,0.5"]
        );
        succeed(&folder, &format!("intersect square.obj needle.obj --backend {backend} --out rows.csv"));
        assert_eq!(
            text_of(&folder, "rows.csv"),
            "kind,body_a,a,body_b,b,x,y,z,a0,a1,a2,b0,b1,b2,wa0,wa1,wa2,wb0,wb1,wb2\n\
             edge-face,1,0,0,0,3.0,1.0,0.0,0,1,-1,0,1,2,0.75,0.25,0.0,0.25,0.5,0.25\n"
        );
    }
}

#[test]
fn fail_on_contact_exits_with_1_and_still_writes_the_rows() {
    let folder = props();
    let flags = "--backend cpu --fail-on-contact --pairs --out rows.csv";
    assert_exit(&run(&folder, &format!("intersect square.obj needle.obj {flags}")), 1, "crossings: 1");
    assert_eq!(text_of(&folder, "rows.csv"), "kind,body_a,a,body_b,b\nedge-face,1,0,0,0\n");
    assert_exit(&run(&folder, &format!("detect square.obj ball.csv {flags}")), 1, "contacts: 2");
    succeed(&folder, &format!("intersect square.obj {flags}"));
    assert_eq!(text_of(&folder, "rows.csv"), "kind,body_a,a,body_b,b\n");
    assert_exit(&run(&folder, "intersect needle.obj"), 2, "no body has a triangle");
}

#[test]
fn flags_filter_the_pairs() {
    let folder = props();
    let count =
        |line: &str| json(&folder, &format!("detect {line} --backend cpu --json"))["contacts"].clone();
    assert_eq!(count("square.obj --margin 4"), 4);
    assert_eq!(count("square.obj --margin 4 --rings 1"), 0);
    assert_eq!(count("square.obj ball.csv --margin 4 --no-self"), 2);
    assert_eq!(count("ball.csv --with square.obj --with square.obj --margin 4"), 4);
    assert_eq!(count("points.csv --radius 2.5"), 0);
    assert_eq!(count("points.csv --radius 2.5 --periodic -4:21,none,none"), 1);
    assert_eq!(count("points.csv --radius 2.5 --periodic 9"), 0);
    assert_exit(&run(&folder, "detect square.obj --periodic 9"), 2, "not supported");
}

#[test]
fn a_generated_fold_verifies_in_every_mesh_format() {
    let folder = folder();
    let counts = ["ply", "obj", "stl"].map(|format| {
        succeed(&folder, &format!("generate fold --count 1600 --out fold.{format}"));
        let object =
            json(&folder, &format!("detect fold.{format} --margin 0.06 --backend cpu --verify --json"));
        assert!(object["triangles"] == 1600 && object["verified_on"].is_string(), "{object}");
        object["contacts"].as_u64().unwrap()
    });
    assert!(counts[0] > 20_000 && counts == [counts[0]; 3], "{counts:?}");
    succeed(&folder, "intersect fold.ply --backend cpu --verify --fail-on-contact");
}

#[test]
fn triangles_folded_flat_are_found_with_adjacent() {
    let folder = folder();
    write(&folder, "flap.obj", "v 0 0 0\nv 2 0 0\nv 1 2 0\nv 1 1 0\nf 1 2 3\nf 2 1 4\n");
    assert_eq!(counts(&folder, "intersect flap.obj"), [0]);
    assert_eq!(counts(&folder, "intersect flap.obj --adjacent --verify"), [2]);
    let gate = run(&folder, "batch flap.obj --query intersect --adjacent --fail-on-contact --backend gpu");
    assert_exit(&gate, 1, "crossings: 2");
    assert_exit(&run(&folder, "batch flap.obj --adjacent"), 2, "only for --query intersect");
}

#[test]
fn too_many_rings_are_refused_by_the_flags_name() {
    let folder = folder();
    succeed(&folder, "generate fold --count 200000 --out cloth.ply");
    assert_exit(&run(&folder, "detect cloth.ply --rings 100 --backend cpu"), 2, "ask for fewer with --rings");
}

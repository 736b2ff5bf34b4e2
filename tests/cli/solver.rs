//! `--surface`, `--solid`, `distance` and `sweep --limit`.

use serde_json::json;
use tempfile::TempDir;

use crate::support::{assert_exit, counts, folder, json, json_lines, run, succeed, text_of, write};

fn octahedron(radius: f32) -> String {
    let (r, faces) = (radius, "f 1 3 5\nf 3 2 5\nf 2 4 5\nf 4 1 5\nf 3 1 6\nf 2 3 6\nf 4 2 6\nf 1 4 6\n");
    format!("v {r} 0 0\nv -{r} 0 0\nv 0 {r} 0\nv 0 -{r} 0\nv 0 0 {r}\nv 0 0 -{r}\n{faces}")
}

/// With a floor of two triangles, and a small octahedron inside a large one.
fn scenes() -> TempDir {
    let folder = folder();
    write(&folder, "floor.obj", "v -4 -4 0\nv 4 -4 0\nv 4 4 0\nv -4 4 0\nf 1 2 3\nf 1 3 4\n");
    write(&folder, "inner.obj", &octahedron(1.0));
    write(&folder, "outer.obj", &octahedron(6.0));
    folder
}

fn column(table: &str, name: &str) -> Vec<f32> {
    let place = table.lines().next().unwrap().split(',').position(|header| header == name).unwrap();
    table.lines().skip(1).map(|row| row.split(',').nth(place).unwrap().parse().unwrap()).collect()
}

#[test]
fn a_grain_has_one_surface_contact_which_continues_across_an_edge() {
    let folder = scenes();
    write(&folder, "grain_0.csv", "x,y,z,radius\n0.125,0,0.375,0.5\n");
    write(&folder, "grain_1.csv", "x,y,z,radius\n-0.125,0,0.375,0.5\n");
    assert_eq!(counts(&folder, "detect grain_0.csv --with floor.obj"), [2]);
    succeed(&folder, "detect grain_0.csv --with floor.obj --surface --backend gpu --verify --out rows.csv");
    let rows = text_of(&folder, "rows.csv");
    assert_eq!([column(&rows, "gap"), column(&rows, "nz")], [[-0.125], [-1.0]]);

    let frames =
        json_lines(&folder, "batch grain_0.csv grain_1.csv --with floor.obj --surface --events --json");
    assert_eq!(frames[1]["events"], json!({ "began": 0, "continued": 1, "ended": 0 }));
}

#[test]
fn the_crease_angle_says_what_is_flat() {
    let folder = scenes();
    write(&folder, "gutter.obj", "v 0 -4 0\nv 0 4 0\nv 4 0 0.2\nv -4 0 0.2\nf 1 3 2\nf 1 2 4\n");
    write(&folder, "grain.csv", "x,y,z,radius\n0,0,0.4,0.5\n");
    let line = "detect grain.csv --with gutter.obj --surface";
    assert_eq!([counts(&folder, line), counts(&folder, &format!("{line} --crease-angle 0.2"))], [[2], [1]]);
    assert_exit(&run(&folder, &format!("{line} --crease-angle 30")), 2, "crease");
}

#[test]
fn a_body_inside_a_solid_mesh_is_found() {
    let folder = scenes();
    let line = "intersect inner.obj --with outer.obj --fail-on-contact --backend gpu --verify";
    assert_exit(&run(&folder, line), 0, "");
    assert_exit(&run(&folder, &format!("{line} --solid --out rows.csv")), 1, "");
    assert!(text_of(&folder, "rows.csv").lines().nth(1).unwrap().starts_with("vertex-face,0,0,1,"));
    assert_eq!(counts(&folder, "intersect outer.obj --with inner.obj --solid"), [1]);
    assert_eq!(counts(&folder, "intersect outer.obj --with inner.obj --solid=fixed"), [0]);

    succeed(&folder, "detect inner.obj --with outer.obj --solid --backend gpu --verify --out rows.csv");
    let gaps = column(&text_of(&folder, "rows.csv"), "gap");
    assert!(gaps.len() == 6 && gaps.iter().all(|gap| (gap + 5.0 / 3f32.sqrt()).abs() < 1e-5), "{gaps:?}");
}

#[test]
fn distances_are_negative_inside_a_solid_mesh() {
    let folder = scenes();
    write(&folder, "grid.csv", "x,y,z\n1,1,1\n0,0,8\n");
    for (flag, inside, sign) in [("", 0, 1.0), (" --solid", 1, -1.0)] {
        let line = format!(
            "distance outer.obj --points grid.csv --backend gpu --verify --out rows.csv --json{flag}"
        );
        let report = json(&folder, &line);
        assert_eq!([&report["points"], &report["inside"]], [2, inside]);
        let rows = text_of(&folder, "rows.csv");
        assert!(rows.starts_with("point,body,index,distance,x,y,z,nx,ny,nz\n"));
        let distances = column(&rows, "distance");
        assert!((distances[0] - sign * 3f32.sqrt()).abs() < 1e-5 && distances[1] == 2.0, "{rows}");
        assert_eq!(column(&rows, "z"), [2.0, 6.0]);
    }
    assert_eq!(json(&folder, "distance outer.obj --points inner.obj --solid --json")["inside"], 6);
    assert_exit(&run(&folder, "distance outer.obj --points grid.csv --out grid.csv"), 2, "grid.csv");
}

#[test]
fn a_limited_body_stops_short_of_the_floor() {
    let folder = scenes();
    write(&folder, "from.csv", "x,y,z,radius\n1,0,1,0.25\n9,0,1,0.25\n");
    write(&folder, "to.csv", "x,y,z,radius\n1,0,-1,0.25\n9,0,-1,0.25\n");
    for backend in ["cpu", "gpu"] {
        let line =
            format!("sweep from.csv to.csv --with floor.obj --limit safe.csv --backend {backend} --json");
        let limit = &json(&folder, &line)["limit"];
        assert_eq!([&limit["slowed"], &limit["frozen"], &limit["unsaved"]], [1, 0, 0]);
        let heights = column(&text_of(&folder, "safe.csv"), "z");
        assert!(heights[0] > 0.25 && heights[0] < 0.5 && heights[1] == -1.0, "{heights:?}");
        succeed(&folder, "sweep from.csv safe.csv --with floor.obj --fail-on-contact");
    }
}

#[test]
fn flags_that_would_do_nothing_or_harm_are_refused() {
    let folder = scenes();
    for (line, message) in [
        ("detect inner.obj --crease-angle 0.1", "--surface"),
        ("detect inner.obj --surface --budget 10", "cannot be used"),
        ("detect inner.obj --solid --budget 10", "solid"),
        ("batch inner.obj inner.obj --query intersect --surface", "--surface"),
        ("batch inner.obj inner.obj --query sweep --solid", "--solid"),
        ("sweep inner.obj outer.obj --solid", "--limit"),
        ("sweep inner.obj outer.obj --limit outer.obj", "outer.obj"),
        ("sweep inner.obj outer.obj --limit safe.png", "safe.png"),
        ("sweep inner.obj outer.obj --limit safe.csv --out ./safe.csv", "the same file"),
    ] {
        assert_exit(&run(&folder, line), 2, message);
    }
}

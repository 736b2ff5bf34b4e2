//! `tangency sweep`.

use serde_json::json as value;
use tempfile::TempDir;

use crate::support::*;

/// A bullet that passes through a wall, and a grain that lies on it.
fn range() -> TempDir {
    let folder = folder();
    write(&folder, "from.csv", "x,y,z,radius\n0.25,0.25,100,0.01\n0.75,0.125,0,0.01\n");
    write(&folder, "to.csv", "x,y,z,radius\n0.25,0.25,-100,0.01\n0.75,0.125,0,0.01\n");
    write(&folder, "wall.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    folder
}

#[test]
fn impacts_and_the_safe_step_are_reported_and_written() {
    let folder = range();
    let line = "sweep from.csv to.csv --with wall.obj --backend cpu";
    let summary = json(&folder, &format!("{line} --json --verify --repeat 2 --out hits.csv"));
    assert!((0.4999..=0.49995).contains(&summary["safe_step"].as_f64().unwrap()));
    assert_eq!(
        summary["limiting_pair"],
        value!({"kind": "vertex-face", "body_a": 0, "a": 0, "body_b": 1, "b": 0})
    );
    assert_eq!(summary["status"], value!({"hit": 1, "touching": 1, "unresolved": 0}));
    assert!(summary["contacts"] == 2 && summary["stuck"] == 1 && summary["verified_on"].is_string());
    let table = text_of(&folder, "hits.csv");
    let rows: Vec<_> = table.lines().collect();
    assert!(
        rows[0].ends_with("wb2,toi,status")
            && rows[1].ends_with(",hit")
            && rows[2].ends_with(",0.0,touching"),
        "{table}"
    );

    let alone = json(&folder, &format!("{line} --json --safe-step --pairs --out step.csv"));
    assert_eq!(
        [&alone["safe_step"], &alone["limiting_pair"]],
        [&summary["safe_step"], &summary["limiting_pair"]]
    );
    assert!(
        text_of(&folder, "step.csv")
            .starts_with("kind,body_a,a,body_b,b,toi,status\nvertex-face,0,0,1,0,0.4999")
    );
    let text = succeed(&folder, line);
    assert!(
        text.contains("limited by vertex 0 of body 0 and face 0 of body 1") && text.contains("stuck     1"),
        "{text}"
    );
    assert_exit(&run(&folder, &format!("{line} --fail-on-contact")), 1, "there are impacts: 2");
    assert_eq!(json(&folder, "sweep from.csv to.csv --backend cpu --json")["safe_step"], 1.0);
}

#[test]
fn speculative_contacts_have_their_present_gaps() {
    let folder = range();
    let line = "sweep from.csv to.csv --with wall.obj --backend cpu --speculative --drop-ghosts --json --out near.csv";
    assert!(json(&folder, line).get("safe_step").is_none());
    let table = text_of(&folder, "near.csv");
    assert!(table.contains("wb2\nvertex-face,0,0,1,0,99.99,"), "{table}");
}

#[test]
fn frames_that_do_not_match_are_an_error() {
    let folder = range();
    write(&folder, "flipped.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 3 2\n");
    write(&folder, "grown.csv", "x,y,z,radius\n0,0,0,1\n5,0,0,1\n");
    write(&folder, "far.obj", "v 0 0 0\nv 1 0 1e30\nv 0 1 0\nf 1 2 3\n");
    for (line, message) in [
        ("from.csv sample.csv", "sample.csv: its topology differs: it has 8 vertices"),
        ("wall.obj flipped.obj", "flipped.obj: its topology differs"),
        ("from.csv grown.csv", "grown.csv: its radii differ"),
        ("wall.obj far.obj", "far.obj"),
        ("from.csv to.csv --resting-fraction 1", "must be from 0 to 0.9"),
        ("from.csv to.csv --out to.csv", "would overwrite"),
    ] {
        assert_exit(&run(&folder, &format!("sweep {line} --backend cpu")), 2, message);
    }
}

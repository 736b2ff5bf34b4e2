//! What `--fail-on-contact` catches beyond the rows.

use crate::support::*;

const GATE: &str = "--fail-on-contact --backend cpu";
const FLOOR: &str = "v -9 -9 0\nv 9 -9 0\nv 0 9 0\nf 1 2 3\n";

/// An upright triangle. From below zero it passes through the floor, far from any vertex or edge.
fn fin(foot: f32) -> String {
    format!("v 0 0 {foot}\nv 1 0 3\nv -1 0 3\nf 1 2 3\n")
}

#[test]
fn bodies_that_already_cross_fail_though_they_have_no_rows() {
    let folder = folder();
    write(&folder, "floor.obj", FLOOR);
    write(&folder, "needle.obj", "v 0 0 -1\nv 0 0 1\nl 1 2\n");
    for (name, foot) in [("clear.obj", 1.0), ("in.obj", -1.0), ("deeper.obj", -2.0)] {
        write(&folder, name, &fin(foot));
    }
    for (line, message) in [
        ("detect in.obj floor.obj --margin 0.01", "the bodies cross (2 crossings)"),
        ("detect needle.obj --with floor.obj --radius 0.01", "the bodies cross (1 crossing)"),
        ("sweep in.obj deeper.obj --with floor.obj", "the bodies cross (2 crossings)"),
        ("sweep in.obj deeper.obj --with floor.obj --safe-step", "the bodies cross (2 crossings)"),
        ("batch clear.obj in.obj deeper.obj --with floor.obj", "(4 crossings, first in frame 1)"),
        ("batch in.obj deeper.obj --with floor.obj --query sweep", "(2 crossings, first in frame 0)"),
    ] {
        for backend in ["cpu", "gpu"] {
            let output =
                run(&folder, &format!("{line} --fail-on-contact --backend {backend} --out rows.csv"));
            assert_exit(&output, 1, message);
            assert_eq!(text_of(&folder, "rows.csv").lines().count(), 1, "{line}");
        }
        succeed(&folder, &format!("{line} --backend cpu"));
    }
    succeed(&folder, &format!("detect clear.obj floor.obj --margin 0.01 {GATE}"));
    // Filters apply to crossings as they do to the rows.
    write(&folder, "far.obj", &fin(1.0).replace(" 0 ", " 5 "));
    succeed(&folder, &format!("detect far.obj --with floor.obj --with in.obj {GATE}"));
}

#[test]
fn a_frame_that_has_lost_faces_is_an_error() {
    let folder = folder();
    let vertices = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 1 0 1\nv 0 1 1\n";
    write(&folder, "floor.obj", &FLOOR.replace(" 0\n", " -1\n"));
    write(&folder, "whole.obj", &format!("{vertices}f 1 2 3\nf 4 5 6\n"));
    write(&folder, "half.obj", &format!("{vertices}f 1 2 3\n"));
    write(&folder, "bare.obj", vertices);
    write(&folder, "stub.obj", &vertices[..16]);
    write(&folder, "remeshed.obj", &fin(1.0));
    for (line, message) in [
        ("batch whole.obj bare.obj --query intersect", "frame 1: bare.obj: it has lost its faces"),
        ("batch whole.obj half.obj --query intersect", "frame 1: half.obj: it has lost its faces"),
        ("batch whole.obj half.obj --weld 0", "frame 1: half.obj: it has lost its faces"),
        ("batch whole.obj bare.obj --margin 0.1 --shard 2/2", "bare.obj: it has lost its faces"),
        ("batch bare.obj whole.obj --margin 0.1", "bare.obj: it has lost its faces"),
        ("batch half.obj whole.obj --query intersect", "half.obj: it has lost its faces"),
        ("batch stub.obj whole.obj --margin 0.1", "stub.obj: it has lost its faces"),
        ("batch whole.obj bare.obj --query sweep", "frame 1: bare.obj: it has lost its faces"),
        ("sweep whole.obj bare.obj --margin 0.1", "bare.obj: its topology differs"),
        ("intersect bare.obj --with floor.obj", "bare.obj: it has no faces"),
        ("intersect whole.obj --with bare.obj", "bare.obj: it has no faces"),
        ("detect whole.obj --no-self", "nothing to test"),
    ] {
        assert_exit(&run(&folder, &format!("{line} {GATE}")), 2, message);
    }
    write(&folder, "through.obj", &fin(-2.0));
    assert_exit(
        &run(&folder, &format!("intersect through.obj floor.obj --with bare.obj {GATE}")),
        1,
        "crossings: 2",
    );
    succeed(&folder, &format!("batch whole.obj remeshed.obj --query intersect {GATE}"));
    succeed(&folder, "batch whole.obj bare.obj --query intersect --backend cpu");
}

#[test]
fn a_particle_that_enters_in_contact_fails_a_sweep() {
    let folder = folder();
    write(&folder, "one.csv", "id,x,y,z,r\n1,0,0,0,1\n");
    write(&folder, "near.csv", "id,x,y,z,r\n1,0,0,0,1\n2,1,0,0,1\n");
    write(&folder, "far.csv", "id,x,y,z,r\n1,0,0,0,1\n2,5,0,0,1\n");
    for frames in ["one.csv near.csv", "near.csv one.csv"] {
        assert_exit(&run(&folder, &format!("sweep {frames} {GATE}")), 1, "come or go have contacts: 1");
    }
    succeed(&folder, &format!("sweep one.csv far.csv {GATE}"));
}

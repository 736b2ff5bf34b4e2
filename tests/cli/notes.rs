//! Notes on files that could mislead, and what reaches the terminal.

use crate::support::*;

#[test]
fn an_unfinished_last_line_is_noted_in_every_text_format() {
    let folder = folder();
    let ply = "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\nproperty float z\nend_header\n";
    for (command, name, text) in [
        ("detect", "a.csv", "x,y,z\n0,0,1.".into()),
        ("detect", "a.xyz", "0 0 1.".into()),
        ("detect", "a.obj", "v 0 0 1.".into()),
        ("detect", "a.ply", format!("{ply}0 0 1.")),
        ("batch", "b.xyz", "1\n\nH 0 0 1\n1\n\nH 0 0 1.".into()),
        (
            "batch",
            "a.dump",
            "ITEM: NUMBER OF ATOMS\n1\nITEM: ATOMS x y z\n0 0 1.\n".repeat(2).trim_end().to_owned(),
        ),
        ("cast points.csv --rays", "rays.csv", "0,0,0,0,0,1.".into()),
    ] {
        let line = format!("{command} {name} --radius 1 --backend cpu");
        write(&folder, name, &text);
        let expected =
            format!("note: {name} may be cut short: its last line, {}, is unfinished", text.lines().count());
        assert!(notes(&folder, &line).starts_with(&expected), "{name}");
        write(&folder, name, &(text + "\n"));
        assert_eq!(notes(&folder, &line), "", "{name}");
    }
}

#[test]
fn following_stl_frames_is_noted() {
    let folder = folder();
    succeed(&folder, "generate fold --count 32 --frames 2 --format stl --out frames");
    for (line, is_noted) in [
        ("sweep frames/frame_0000.stl frames/frame_0001.stl", true),
        ("batch frames --query sweep", true),
        ("batch frames --events", true),
        ("batch frames", false),
    ] {
        assert_eq!(
            notes(&folder, &format!("{line} --backend cpu")).contains("does not number its vertices"),
            is_noted,
            "{line}"
        );
    }
}

#[test]
fn a_gap_that_f32_closes_is_noted() {
    let folder = folder();
    for (height, is_noted) in [("1.00000002", true), ("1", false), ("0.99999999", false)] {
        let corners = ["0 0 1", "1 0 1", "0 1 1", &format!("0.2 0.2 {height}"), "0.3 0.2 2", "0.2 0.3 2"];
        write(
            &folder,
            "a.obj",
            &(corners.map(|corner| format!("v {corner}\n")).concat() + "f 1 2 3\nf 4 5 6\n"),
        );
        let facet = |first: usize| {
            let vertices: String =
                corners[first..][..3].iter().map(|corner| format!("vertex {corner}\n")).collect();
            format!("facet\nouter loop\n{vertices}endloop\nendfacet\n")
        };
        write(&folder, "a.stl", &format!("solid\n{}endsolid\n", [0, 0, 3].map(facet).concat()));
        for line in ["intersect a.obj", "intersect a.stl", "batch a.obj --query intersect --weld 0"] {
            let notes = notes(&folder, &format!("{line} --backend cpu"));
            assert_eq!(notes.contains("f32 closed a gap, the first of 2e-8"), is_noted, "{line}: {notes}");
            assert_eq!(notes.is_empty(), !is_noted, "{line}: {notes}");
        }
    }
}

#[cfg(unix)]
#[test]
fn no_control_character_reaches_the_terminal_or_the_chart() {
    let folder = folder();
    let name = "a\x1b[2J\x07\r\u{9b}<&.csv";
    write(&folder, name, "0,0,0,1\n1,0,0,1");
    write(&folder, "units.csv", "x(\x1b[2J),y(m),z\n0,0,0\n");
    let is_plain = |text: &str| text.chars().all(|letter| letter == '\n' || !letter.is_control());
    for line in [
        format!("bench {name} --queries contacts --against none --repeat 1 --chart chart.svg"),
        format!("batch {name} --backend cpu"),
        format!("batch {name} --backend cpu --json"),
        format!("detect no{name}"),
        format!("detect sample.csv --margin {name}"),
        format!("generate uniform --count 1 --out new{name}"),
        "detect units.csv".into(),
    ] {
        let output = command(&folder, &line).env("CLICOLOR_FORCE", "1").output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(is_plain(&text) && text.contains("\\u00"), "{text:?}");
    }
    let chart = text_of(&folder, "chart.svg");
    assert!(is_plain(&chart) && chart.contains("\\u009b&lt;&amp;.csv"));
    assert_eq!(json(&folder, &format!("batch {name} --backend cpu --json"))["file"], name);
}

#[cfg(target_os = "linux")]
#[test]
fn the_driver_prints_nothing_on_a_machine_without_a_desktop() {
    let output = command(&folder(), "devices").env_remove("XDG_RUNTIME_DIR").output().unwrap();
    assert!(output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("XDG_RUNTIME_DIR"));
}

#[test]
fn a_first_column_that_is_taken_for_the_element_gets_a_note_if_it_could_be_x() {
    let folder = folder();
    for (rows, is_noted) in [
        ("1 0.0 0.0 0.5\n3 0.0 0.0 0.5", true),
        ("0 0 0 1\n5 0 0 2", true),
        ("1 0.0 0.0 0.0\n8 0.0 0.0 0.9", false),
        ("H 0.0 0.0 0.5\nO 0.0 0.0 0.9", false),
    ] {
        write(&folder, "rows.xyz", &format!("2\nframe\n{rows}\n"));
        let said = notes(&folder, "detect rows.xyz --radius 0.5 --backend cpu");
        assert_eq!(said.contains("name the columns"), is_noted, "{rows}");
    }
}

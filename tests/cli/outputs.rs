//! Pictures, and output that cannot be written.

use std::process::Stdio;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::support::*;

#[test]
fn a_picture_shows_the_bodies_with_a_mark_where_they_touch() {
    let folder = folder();
    for (gap, is_marked) in [(0.0, true), (0.5, false)] {
        write(&folder, "pair.csv", &format!("0,0,0,1\n0,{},0,1\n", 2.0 + gap));
        assert_exit(&without_adapter(&folder, "detect pair.csv --picture pair.png"), 0, "");
        let file = std::io::Cursor::new(std::fs::read(folder.path().join("pair.png")).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut bytes = vec![0; 1024 * 768 * 3];
        reader.next_frame(&mut bytes).unwrap();
        let redness = |y: usize| {
            let [red, _, blue] = bytes.as_chunks().0[y * 1024 + 512];
            i32::from(red) - i32::from(blue)
        };
        assert!(redness(200) < -30 && redness(568) < -30 && redness(2) == 0);
        assert_eq!(redness(384) > 0, is_marked);
    }
    assert_exit(&run(&folder, "detect sample.csv --picture pair.jpg"), 2, "must end in .png");
}

#[test]
fn a_closed_pipe_is_no_failure_and_the_file_is_still_written() {
    let folder = folder();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut batch = command(&folder, "batch sample.csv sample.csv --backend cpu --out rows.csv");
    assert_exit(&batch.stdout(writer).stderr(Stdio::piped()).output().unwrap(), 0, "");
    assert!(text_of(&folder, "rows.csv").lines().last().unwrap().starts_with("1,"));
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_or_is_killed_leaves_no_file_that_looks_whole() {
    let folder = folder();
    succeed(&folder, "generate uniform --count 150 --frames 9 --out frames");
    // Past this size a write fails, as on a full disk, or else its signal kills the run.
    for (signal, status) in [("trap '' XFSZ", Some(2)), ("ulimit -c 0", None)] {
        for name in ["rows.csv", "rows.npy", "rows.vtp"] {
            write(&folder, name, "earlier");
            let line =
                format!("{signal}; ulimit -f 128; exec \"$0\" batch frames --backend cpu --out {name}");
            let mut shell = std::process::Command::new("sh");
            let output = shell
                .current_dir(&folder)
                .args(["-c", &line, env!("CARGO_BIN_EXE_tangency")])
                .output()
                .unwrap();
            assert_eq!((output.status.code(), &*text_of(&folder, name)), (status, "earlier"), "{name}");
            assert!(!folder.path().join(name.replace('.', ".partial.")).exists());
        }
    }
}

/// `scripts/test --full` also gives these files to VTK's own reader.
#[test]
fn a_vtp_file_has_a_point_between_the_surfaces_with_the_rows_cells() {
    let folder = folder();
    write(&folder, "pair.csv", "1,2,3,1\n1,4,3,0.5\n");
    succeed(&folder, "detect pair.csv --margin 1 --backend cpu --out rows.vtp");
    let text = text_of(&folder, "rows.vtp");
    let array = |name: &str| {
        let element = text.lines().find(|line| line.contains(&format!("Name=\"{name}\""))).unwrap();
        let bytes = BASE64_STANDARD.decode(element.split(['<', '>']).nth(2).unwrap()).unwrap();
        assert_eq!(bytes[..8], (bytes.len() as u64 - 8).to_le_bytes());
        bytes[8..].to_vec()
    };
    assert_eq!(array("Points"), [1.0, 3.25, 3.0].map(f64::to_le_bytes).concat());
    assert_eq!(array("normal"), [0.0, 1.0, 0.0].map(f32::to_le_bytes).concat());
    assert_eq!([array("gap"), array("b")], [0.5f32.to_le_bytes(), 1i32.to_le_bytes()]);
}

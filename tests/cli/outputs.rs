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
fn a_write_that_fails_keeps_the_finished_frames_apart() {
    let folder = folder();
    succeed(&folder, "generate uniform --count 60 --frames 20 --out frames");
    let bytes = |name: &str| std::fs::read(folder.path().join(name)).unwrap();
    // Past this size a write fails, as on a full disk.
    for setup in ["trap '' XFSZ; ulimit -f 128", "ulimit -f 128"] {
        for name in ["rows.csv", "rows.npy", "rows.vtp"] {
            write(&folder, name, "earlier");
            let output =
                run_after(&folder, setup, &format!("batch frames --backend cpu --json --out {name}"));
            let part = name.replace('.', ".partial.");
            assert_exit(&output, 2, &format!("before it are in {part}"));
            assert!(text_of(&folder, name) == "earlier" && !has_hidden_file(&folder), "{name}");

            let finished = String::from_utf8(output.stdout).unwrap().lines().count();
            let frames: String = (0..finished).map(|frame| format!(" frames/frame_{frame:04}.npy")).collect();
            succeed(&folder, &format!("batch{frames} --backend cpu --out {name}"));
            assert!(bytes(&part) == bytes(name), "{name}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_interrupted_batch_keeps_the_finished_frames_and_no_hidden_file() {
    use std::io::{BufRead, BufReader};
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;

    for (setup, names, number) in [
        ("--default-signal", "HUP", 1),
        ("--default-signal", "INT", 2),
        ("--ignore-signal=HUP,INT", "HUP INT TERM", 15),
    ] {
        let folder = folder();
        write(&folder, "f0.csv", "0,0,0,1\n1,0,0,1\n");
        // The second frame never comes.
        assert!(Command::new("mkfifo").arg(folder.path().join("f1.csv")).status().unwrap().success());
        let mut batch = Command::new("env");
        batch.current_dir(&folder).args([setup, env!("CARGO_BIN_EXE_tangency")]);
        batch.args("batch f0.csv f1.csv --backend cpu --pairs --json --out rows.csv".split(' '));
        let mut child = batch.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        Command::new("sh")
            .args(["-c", &format!("for name in {names}; do kill -s $name {}; done", child.id())])
            .status()
            .unwrap();

        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.signal(), Some(number));
        assert!(String::from_utf8_lossy(&output.stderr).contains("are in rows.partial.csv"));
        assert_eq!(
            text_of(&folder, "rows.partial.csv"),
            "frame,kind,body_a,a,body_b,b\n0,vertex-vertex,0,0,0,1\n"
        );
        assert!(!has_hidden_file(&folder) && !folder.path().join("rows.csv").exists());
    }
}

#[test]
fn kept_frames_never_take_the_name_of_an_input() {
    let folder = folder();
    write(&folder, "rows.partial.csv", "0,0,0,1\n");
    write(&folder, "bad.csv", "0,0,nan,1\n");
    for inputs in ["rows.partial.csv bad.csv", "sample.csv bad.csv --with ./rows.partial.csv"] {
        assert_exit(
            &run(&folder, &format!("batch {inputs} --backend cpu --out rows.csv")),
            2,
            "are in rows.partial2.csv",
        );
        assert_eq!(text_of(&folder, "rows.partial.csv"), "0,0,0,1\n");
    }
}

#[cfg(unix)]
#[test]
fn no_output_overwrites_an_input_through_a_link() {
    let folder = folder();
    let sample = text_of(&folder, "sample.csv");
    for (line, link) in [
        ("detect sample.csv --picture", "a.png"),
        ("batch points.csv --with sample.csv --out", "a.npy"),
        ("cast points.csv --rays sample.csv --picture", "b.png"),
        ("bench sample.csv --out", "a.json"),
        ("bench sample.csv --chart", "a.svg"),
    ] {
        std::os::unix::fs::symlink("sample.csv", folder.path().join(link)).unwrap();
        assert_exit(&run(&folder, &format!("{line} {link}")), 2, "would overwrite this input");
        assert_eq!(text_of(&folder, "sample.csv"), sample);
    }
}

#[test]
fn a_vtp_file_of_many_rows_has_those_of_the_table() {
    let folder = folder();
    write(&folder, "heap.csv", &(0..300).map(|x| format!("{x},0,0,1000\n")).collect::<String>());
    for name in ["rows.csv", "rows.vtp"] {
        succeed(&folder, &format!("detect heap.csv --pairs --backend cpu --out {name}"));
    }
    let (table, text) = (text_of(&folder, "rows.csv"), text_of(&folder, "rows.vtp"));
    let column = table.lines().skip(1).map(|row| row.rsplit(',').next().unwrap().parse::<i32>().unwrap());
    assert!(array(&text, "b") == column.flat_map(i32::to_le_bytes).collect::<Vec<_>>());
    assert!(array(&text, "offsets") == (1..=44_850).flat_map(i64::to_le_bytes).collect::<Vec<_>>());
}

fn array(vtp: &str, name: &str) -> Vec<u8> {
    let element = vtp.lines().find(|line| line.contains(&format!("Name=\"{name}\""))).unwrap();
    let bytes = BASE64_STANDARD.decode(element.split(['<', '>']).nth(2).unwrap()).unwrap();
    assert_eq!(bytes[..8], (bytes.len() as u64 - 8).to_le_bytes());
    bytes[8..].to_vec()
}

/// `scripts/test --full` also gives these files to VTK's own reader.
#[test]
fn a_vtp_file_has_a_point_between_the_surfaces_with_the_rows_cells() {
    let folder = folder();
    write(&folder, "pair.csv", "1,2,3,1\n1,4,3,0.5\n");
    succeed(&folder, "detect pair.csv --margin 1 --backend cpu --out rows.vtp");
    let text = text_of(&folder, "rows.vtp");
    let array = |name: &str| array(&text, name);
    assert_eq!(array("Points"), [1.0, 3.25, 3.0].map(f64::to_le_bytes).concat());
    assert_eq!(array("normal"), [0.0, 1.0, 0.0].map(f32::to_le_bytes).concat());
    assert_eq!([array("gap"), array("b")], [0.5f32.to_le_bytes(), 1i32.to_le_bytes()]);
}

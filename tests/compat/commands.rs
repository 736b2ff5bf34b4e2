//! The released flags, exit codes, JSON keys and columns.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

use crate::stored_files::assert_same_body;
use crate::{json, released, tables};

fn recorded(part: &str) -> Value {
    json::read(&released("commands.json"))[part].take()
}

fn items(array: &Value) -> &[Value] {
    array.as_array().unwrap()
}

fn texts(array: &Value) -> Vec<&str> {
    items(array).iter().map(|text| text.as_str().unwrap()).collect()
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

/// With the inputs, and all that the release wrote but `outputs`.
fn folder_without(outputs: &[&str]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    copy_folder(&released("../inputs"), folder.path());
    copy_folder(&released("files"), folder.path());
    for name in outputs.iter().filter(|name| !name.ends_with(".png")) {
        fs::remove_file(folder.path().join(name)).unwrap();
    }
    folder
}

fn command(folder: &TempDir, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tangency"));
    command.current_dir(folder.path()).args(line.split(' '));
    command
}

fn assert_same_file(line: &str, name: &str, today: &Path) {
    let (ours, theirs) = (today.join(name), released("files").join(name));
    match name.rsplit('.').next().unwrap() {
        _ if line.starts_with("generate") => assert_same_body(&ours, &theirs),
        "json" => json::assert_holds(&json::read(&ours), &json::read(&theirs), true, name),
        "svg" => assert!(fs::read_to_string(ours).unwrap().trim_end().ends_with("</svg>")),
        // The signature, and the header's width and height.
        "png" => assert!(
            fs::read(ours).unwrap().starts_with(b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR\0\0\x04\0\0\0\x03\0")
        ),
        _ => tables::assert_holds(&ours, &theirs),
    }
}

#[test]
fn each_released_command_gives_its_exit_code_keys_and_files() {
    for run in items(&recorded("runs")) {
        let (line, outputs) = (run["line"].as_str().unwrap(), texts(&run["wrote"]));
        let folder = folder_without(&outputs);
        let Output { status, stdout, stderr } = command(&folder, line).output().unwrap();
        assert_eq!(
            status.code().map(i64::from),
            run["status"].as_i64(),
            "{line}: {}",
            String::from_utf8_lossy(&stderr)
        );
        if line.contains("--json") {
            let objects = serde_json::Deserializer::from_slice(&stdout).into_iter::<Value>();
            // Which pairs are sampled may change between versions, and the rivals depend on the machine.
            let with_values = !line.contains("--budget") && !line.contains("--against gpu");
            json::assert_holds(&objects.map(Result::unwrap).collect(), &run["json"], with_values, line);
        }
        outputs.iter().for_each(|name| assert_same_file(line, name, folder.path()));
    }
}

#[test]
fn each_command_still_has_its_released_flags_and_their_defaults() {
    let folder = tempfile::tempdir().unwrap();
    for (name, flags) in recorded("flags").as_object().unwrap() {
        let help =
            String::from_utf8(command(&folder, &format!("{name} --help")).output().unwrap().stdout).unwrap();
        for (flag, default) in flags.as_object().unwrap() {
            let names_it = |line: &str| line.split([' ', ',']).any(|word| word == flag);
            let mut lines = help.lines().skip_while(|line| !(is_flag_line(line) && names_it(line)));
            let first = lines.next().unwrap_or_else(|| panic!("{name} has lost {flag}"));
            let entry: String =
                [first].into_iter().chain(lines.take_while(|line| !is_flag_line(line))).collect();
            assert!(entry.contains(default.as_str().unwrap()), "{name} {flag} has lost {default}");
        }
    }
}

/// A description is indented further.
fn is_flag_line(line: &str) -> bool {
    line.starts_with("      --") || line.starts_with("  -")
}

#[test]
fn a_missing_adapter_still_exits_with_3() {
    let folder = folder_without(&[]);
    let none = folder.path().join("no-driver.json");
    let mut command = command(&folder, "detect grains.csv --backend gpu");
    command.env("WGPU_BACKEND", "vulkan").env("VK_ICD_FILENAMES", &none).env("VK_DRIVER_FILES", &none);
    assert_eq!(command.output().unwrap().status.code(), Some(3));
}

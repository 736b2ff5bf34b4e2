//! Runs the binary in a folder of its own.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// A folder with the project's sample, and `points.csv`, which has no radii.
pub fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/sample.csv");
    std::fs::copy(sample, folder.path().join("sample.csv")).unwrap();
    std::fs::write(folder.path().join("points.csv"), "x,y,z\n-3,-3,-2.5\n20,0,0\n").unwrap();
    folder
}

pub fn command(folder: &TempDir, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tangency"));
    command.current_dir(folder.path()).args(line.split(' '));
    command
}

pub fn without_adapter(folder: &TempDir, line: &str) -> Output {
    let none = folder.path().join("no-driver.json");
    command(folder, line)
        .env("WGPU_BACKEND", "vulkan")
        .env("VK_ICD_FILENAMES", &none)
        .env("VK_DRIVER_FILES", &none)
        .output()
        .unwrap()
}

#[track_caller]
pub fn succeed(folder: &TempDir, line: &str) -> String {
    let output = command(folder, line).output().unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub fn assert_exit(output: &Output, status: i32, message: &str) {
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(status) && stderr.contains(message),
        "{:?}: {stderr}",
        output.status
    );
}

pub fn json(folder: &TempDir, line: &str) -> Value {
    serde_json::from_str(&succeed(folder, line)).unwrap()
}

pub fn text_of(folder: &TempDir, name: &str) -> String {
    std::fs::read_to_string(folder.path().join(name)).unwrap()
}

pub fn write(folder: &TempDir, name: &str, text: &str) {
    std::fs::write(folder.path().join(name), text).unwrap();
}

pub fn run(folder: &TempDir, line: &str) -> Output {
    command(folder, line).output().unwrap()
}

/// The JSON object of each frame.
pub fn json_lines(folder: &TempDir, line: &str) -> Vec<Value> {
    succeed(folder, line).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// What a run that succeeds prints to standard error.
#[track_caller]
pub fn notes(folder: &TempDir, line: &str) -> String {
    let output = run(folder, line);
    assert_exit(&output, 0, "");
    String::from_utf8(output.stderr).unwrap()
}

/// The rows that each frame has on the CPU.
#[track_caller]
pub fn counts(folder: &TempDir, line: &str) -> Vec<u64> {
    let frames = json_lines(folder, &format!("{line} --backend cpu --json"));
    frames.iter().map(|frame| frame["contacts"].as_u64().unwrap()).collect()
}

/// Runs it after a shell command, such as one that sets a limit.
#[cfg(unix)]
pub fn run_after(folder: &TempDir, setup: &str, line: &str) -> Output {
    let script = format!("{setup}; exec \"$0\" {line}");
    Command::new("sh")
        .current_dir(folder)
        .args(["-c", &script, env!("CARGO_BIN_EXE_tangency")])
        .output()
        .unwrap()
}

pub fn has_hidden_file(folder: &TempDir) -> bool {
    folder
        .path()
        .read_dir()
        .unwrap()
        .any(|entry| entry.unwrap().file_name().as_encoded_bytes().starts_with(b"."))
}

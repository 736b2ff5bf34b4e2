//! Which files are a run's frames, and in what order.

use std::path::{Path, PathBuf};

use alphanumeric_sort::compare_path;
use tangency::io::has_known_format;

use crate::failure::Failure;

/// Folders give their files. Names that differ only in their numbers are put in natural order, since
/// a shell puts 10 before 2; any others stay as they were given.
pub fn list(arguments: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let mut frames = Vec::new();
    for path in arguments {
        frames.extend(if path.is_dir() { files_in(path)? } else { vec![path.clone()] });
    }
    if frames.iter().all(|frame| is_in_series(frame, &frames[0])) {
        frames.sort_by(|a, b| compare_path(a, b));
    }
    Ok(frames)
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    let fail = |message: String| Failure::input(message).in_file(folder);
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.map_err(|error| fail(error.to_string()))?;
    let is_hidden =
        |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    files.retain(|path| has_known_format(path) && !is_hidden(path) && !path.is_dir());
    files.sort_by(|a, b| compare_path(a, b));
    let first = files.first().ok_or_else(|| fail("the folder holds no file of a known format".into()))?;
    match files.iter().find(|file| !is_in_series(file, first)) {
        Some(odd) => Err(fail(format!(
            "{} and {} are not one numbered series: name the frames instead of their folder",
            first.display(),
            odd.display()
        ))),
        None => Ok(files),
    }
}

/// Whether 0.15 comes before 0.2 or after it is anyone's guess, so digits after a point must be as many.
fn is_in_series(path: &Path, first: &Path) -> bool {
    let fraction_lengths = |path: &Path| -> Vec<_> {
        let name = path.to_string_lossy();
        let points =
            name.match_indices('.').filter(|&(at, _)| name[..at].ends_with(|c: char| c.is_ascii_digit()));
        points.map(|(at, _)| name[at + 1..].bytes().take_while(u8::is_ascii_digit).count()).collect()
    };
    pattern(path) == pattern(first) && fraction_lengths(path) == fraction_lengths(first)
}

/// A path without its digits.
fn pattern(path: &Path) -> String {
    path.to_string_lossy().replace(|letter: char| letter.is_ascii_digit(), "")
}

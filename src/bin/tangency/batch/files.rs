//! Which files are a run's frames, and in what order.

use std::path::{Path, PathBuf};

use alphanumeric_sort::compare_path;
use tangency::io::{InputFormat, has_known_format};

use crate::failure::Failure;
use crate::options::FormatArgs;
use crate::{notes, report};

/// Folders give their files. Names that differ only in their numbers are put in natural order, since
/// a shell puts 10 before 2; any others stay as they were given.
pub fn list(arguments: &[PathBuf], format: &FormatArgs) -> Result<Vec<PathBuf>, Failure> {
    let mut frames = Vec::new();
    for path in arguments {
        frames.extend(if path.is_dir() {
            files_in(path, format.input_format.is_some())?
        } else {
            vec![path.clone()]
        });
    }
    if are_numbered_alike(&frames) {
        if !may_be_decimals(&frames) {
            frames.sort_by(|a, b| compare_path(a, b));
        } else {
            report::to_stderr(
                "note",
                "the frames' numbers may be decimals, so they are taken in the order given",
            );
        }
    }
    Ok(frames)
}

pub fn are_numbered_alike(paths: &[PathBuf]) -> bool {
    paths.iter().all(|path| pattern(path) == pattern(&paths[0]))
}

/// The one numbered series among the files of the lowest [`rank`].
fn files_in(folder: &Path, format_is_given: bool) -> Result<Vec<PathBuf>, Failure> {
    let fail = |message: String| Failure::input(message).in_file(folder);
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.map_err(|error| fail(error.to_string()))?;
    let is_hidden =
        |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    // `gzip --keep` leaves each frame twice.
    let is_copy = |path: &Path| is_gzip(path) && path.with_extension("").is_file();
    files.retain(|path| {
        (format_is_given || has_known_format(path)) && !is_hidden(path) && !path.is_dir() && !is_copy(path)
    });
    files.sort_by(|a, b| compare_path(a, b));
    let rank = |path: &&PathBuf| rank(path, format_is_given);
    let first = files.iter().min_by_key(rank).ok_or_else(|| {
        fail("the folder holds no file of a known format: name the frames, or give --input-format".into())
    })?;
    let (series, others): (Vec<_>, Vec<_>) =
        files.iter().cloned().partition(|file| pattern(file) == pattern(first));
    if let Some(odd) = others.iter().find(|file| rank(file) == rank(&first)) {
        return Err(fail(format!(
            "{} and {} are not one numbered series: name the frames instead of their folder",
            first.display(),
            odd.display()
        )));
    }
    if may_be_decimals(&series) {
        return Err(fail(
            "the files' numbers may be decimals or counts: name the frames, in their order".into(),
        ));
    }
    if let Some(other) = others.iter().find(|file| InputFormat::from_path(file).is_some()) {
        notes::passed_over(other, first);
    }
    Ok(series)
}

/// What a folder's files are likely to be, from the frames that were asked for to what often lies beside them.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    OfGivenFormat,
    Frames,
    /// Results and copies that were made for viewing or for storage.
    Exports,
    /// Logs and notes.
    Text,
}

fn rank(path: &Path, format_is_given: bool) -> Rank {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    match InputFormat::from_path(path) {
        None if format_is_given => Rank::OfGivenFormat,
        None if !name.starts_with(b"dump.") => Rank::Text,
        Some(InputFormat::Off | InputFormat::Vtk | InputFormat::Gltf) => Rank::Exports,
        _ if is_gzip(path) => Rank::Exports,
        _ => Rank::Frames,
    }
}

fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// Whether 0.15 comes before 0.2 or after it is anyone's guess. But decimals of differing lengths do not end in 0, as a count does by 10.
fn may_be_decimals(paths: &[PathBuf]) -> bool {
    let fractions = |path: &PathBuf| -> Vec<String> {
        let name = path.to_string_lossy();
        let numbers = name.split(|letter: char| !letter.is_ascii_digit() && letter != '.');
        numbers.filter_map(|number| number.trim_matches('.').split('.').nth(1).map(String::from)).collect()
    };
    let names: Vec<_> = paths.iter().map(fractions).collect();
    (0..names[0].len()).any(|place| {
        let digits = || names.iter().filter_map(|fractions| fractions.get(place));
        let is_count = digits().any(|own| own.len() > 1 && own.ends_with('0'));
        !is_count && digits().any(|own| own.len() != names[0][place].len())
    })
}

/// A path without its digits or any `.gz`.
fn pattern(path: &Path) -> String {
    let path = if is_gzip(path) { &path.with_extension("") } else { path };
    path.to_string_lossy().replace(|letter: char| letter.is_ascii_digit(), "")
}

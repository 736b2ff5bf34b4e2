//! What is wrong with a file, and where.

use std::fmt;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// A file could not be read or written.
#[derive(Debug)]
pub struct FileError {
    path: PathBuf,
    fault: Fault,
}

impl FileError {
    /// The file at fault.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The line at fault, from 1, if the file is text and one line is.
    pub fn line(&self) -> Option<usize> {
        self.fault.line
    }

    /// Whether the file has a periodic cell that cannot be honoured, and could be read
    /// [without it](super::Reader::ignore_cell).
    pub fn is_about_cell(&self) -> bool {
        self.fault.kind == Kind::Cell
    }

    /// Whether the file's name does not give its format, so that it might be read with a
    /// [`Reader::input_format`](super::Reader::input_format).
    #[doc(hidden)]
    pub fn is_about_format(&self) -> bool {
        self.fault.kind == Kind::Format
    }

    /// Whether memory ran out, rather than the file being at fault.
    pub fn is_out_of_memory(&self) -> bool {
        self.fault.kind == Kind::OutOfMemory
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path.display())?;
        if let Some(line) = self.fault.line {
            write!(f, ", line {line}")?;
        }
        write!(f, ": {}", self.fault.message)
    }
}

impl std::error::Error for FileError {}

/// A [`FileError`] without its path.
#[derive(Debug)]
pub(super) struct Fault {
    line: Option<usize>,
    message: String,
    kind: Kind,
}

#[derive(Debug, PartialEq)]
enum Kind {
    Cell,
    Format,
    OutOfMemory,
    Other,
}

impl Fault {
    pub fn new(message: impl fmt::Display) -> Self {
        Self { line: None, message: message.to_string(), kind: Kind::Other }
    }

    pub fn about_cell(message: &str) -> Self {
        Self { kind: Kind::Cell, ..Self::new(format!("{message}: ignore the cell to go on without it")) }
    }

    pub fn about_format(message: &str) -> Self {
        Self { kind: Kind::Format, ..Self::new(message) }
    }

    #[cfg(not(all(feature = "gltf", feature = "gzip", feature = "off", feature = "vtk")))]
    pub fn needs_feature(feature: &str) -> Self {
        Self::new(format!("this build does not read the format: enable tangency's cargo feature `{feature}`"))
    }

    pub fn on_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Names the part of the file that is at fault.
    pub fn within(self, part: impl fmt::Display) -> Self {
        Self { message: format!("{part}: {}", self.message), ..self }
    }

    pub fn in_file(self, path: &Path) -> FileError {
        FileError { path: path.to_owned(), fault: self }
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        let kind = if error.kind() == ErrorKind::OutOfMemory { Kind::OutOfMemory } else { Kind::Other };
        Self { kind, ..Self::new(error) }
    }
}

/// Appends a value, with an error where `Vec::push` would abort.
pub(super) fn push<T>(values: &mut Vec<T>, value: T) -> Result<(), Fault> {
    values.try_reserve(1).map_err(std::io::Error::from)?;
    values.push(value);
    Ok(())
}

/// As `vec![value; len]`, with an error where that would abort.
pub(super) fn filled<T: Clone>(value: T, len: usize) -> std::io::Result<Vec<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(len)?;
    values.resize(len, value);
    Ok(values)
}

//! File readers and writers. A file's extension names its format: `.csv` or `.npy`.

mod columns;
mod error;
mod layout;
mod npy;
mod rows;
mod table;
mod text;
mod text_table;
mod write;

use std::path::Path;

pub use error::FileError;
pub use write::OutputFile;

use crate::BodyData;
use error::Fault;

/// Reads a table of particles with the columns `x,y,z` and optionally `radius`.
///
/// Numbers are rounded to `f32`. Whether they are finite and in range is checked by
/// [`Scene::add`](crate::Scene::add).
///
/// # Errors
/// If the file cannot be read, or is malformed or ambiguous. The message gives the line if it can.
pub fn read_body(path: impl AsRef<Path>) -> Result<BodyData, FileError> {
    let path = path.as_ref();
    let read = || {
        let format = Format::of(path)?;
        let bytes = std::fs::read(path)?;
        match format {
            Format::Csv => text_table::read(&bytes),
            Format::Npy => npy::read(&bytes),
        }
    };
    read().map_err(|fault| fault.in_file(path))
}

#[derive(Clone, Copy, Debug)]
enum Format {
    Csv,
    Npy,
}

impl Format {
    fn of(path: &Path) -> Result<Self, Fault> {
        match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("csv") => Ok(Self::Csv),
            Some("npy") => Ok(Self::Npy),
            _ => Err(Fault::new("unknown format: the name must end in .csv or .npy")),
        }
    }
}

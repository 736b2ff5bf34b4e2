//! File readers and writers. A file's extension names its format: `.csv`, `.npy`, `.obj`, `.ply` or `.stl`.

mod columns;
mod contact_table;
mod error;
mod faces;
mod frames;
mod hit_table;
mod layout;
mod npy;
mod obj;
mod ply;
mod rows;
mod scalar;
mod stl;
mod table;
mod text;
mod text_table;
mod write;

use std::path::Path;

pub use error::FileError;
pub use frames::FrameWriter;
pub use write::OutputFile;

use crate::{BodyData, Cast};
use columns::Schema;
use error::Fault;
use table::TableFormat;

/// Reads a table of particles with the columns `x,y,z` and optionally `radius`, or an OBJ, PLY or STL file.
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
            Format::Table(TableFormat::Csv) => text_table::read(Schema::Particles, &bytes),
            Format::Table(TableFormat::Npy) => npy::read(Schema::Particles, &bytes),
            Format::Obj => obj::read(&bytes),
            Format::Ply => ply::read(&bytes),
            Format::Stl => stl::read(&bytes),
        }
    };
    read().map_err(|fault| fault.in_file(path))
}

/// Reads a `.csv` or `.npy` table of rays, with the columns `ox,oy,oz,dx,dy,dz`.
///
/// # Errors
/// As for [`read_body`].
pub fn read_rays(path: impl AsRef<Path>) -> Result<Vec<Cast>, FileError> {
    let path = path.as_ref();
    let read = || {
        let table = match Format::of(path) {
            Ok(Format::Table(TableFormat::Csv)) => text_table::read(Schema::Rays, &std::fs::read(path)?)?,
            Ok(Format::Table(TableFormat::Npy)) => npy::read(Schema::Rays, &std::fs::read(path)?)?,
            _ => return Err(Fault::new("rays are a table: the name must end in .csv or .npy")),
        };
        let mut rays = Vec::new();
        for &[origin, direction] in table.positions.as_chunks().0 {
            error::push(&mut rays, Cast::ray(origin, direction))?;
        }
        Ok(rays)
    };
    read().map_err(|fault| fault.in_file(path))
}

/// Whether [`read_body`] knows the path's extension.
pub fn has_known_format(path: impl AsRef<Path>) -> bool {
    Format::of(path.as_ref()).is_ok()
}

#[derive(Clone, Copy, Debug)]
enum Format {
    Table(TableFormat),
    Obj,
    Ply,
    Stl,
}

impl Format {
    fn of(path: &Path) -> Result<Self, Fault> {
        match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("csv") => Ok(Self::Table(TableFormat::Csv)),
            Some("npy") => Ok(Self::Table(TableFormat::Npy)),
            Some("obj") => Ok(Self::Obj),
            Some("ply") => Ok(Self::Ply),
            Some("stl") => Ok(Self::Stl),
            _ => Err(Fault::new("unknown format: the name must end in .csv, .npy, .obj, .ply or .stl")),
        }
    }

    fn for_contacts(self) -> Result<TableFormat, Fault> {
        match self {
            Self::Table(format) => Ok(format),
            _ => Err(Fault::new("results are a table: the name must end in .csv or .npy")),
        }
    }
}

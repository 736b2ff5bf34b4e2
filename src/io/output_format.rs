//! Which writer a file's name asks for.

use std::path::Path;

use super::error::Fault;
use super::table::TableFormat;

#[derive(Clone, Copy, Debug)]
pub(super) enum Format {
    Table(TableFormat),
    Obj,
    Ply,
    Stl,
    Png,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self, Fault> {
        match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("csv") => Ok(Self::Table(TableFormat::Csv)),
            Some("npy") => Ok(Self::Table(TableFormat::Npy)),
            Some("vtp") => Ok(Self::Table(TableFormat::Vtp)),
            Some("obj") => Ok(Self::Obj),
            Some("ply") => Ok(Self::Ply),
            Some("stl") => Ok(Self::Stl),
            Some("png") => Ok(Self::Png),
            _ => Err(Fault::new(
                "unknown format for writing: the name must end in .csv, .npy, .obj, .ply, .stl, .vtp or .png",
            )),
        }
    }

    pub fn for_contacts(self) -> Result<TableFormat, Fault> {
        match self {
            Self::Table(format) => Ok(format),
            _ => Err(Fault::new("results are a table: the name must end in .csv, .npy or .vtp")),
        }
    }

    pub fn for_picture(self) -> Result<(), Fault> {
        matches!(self, Self::Png).then_some(()).ok_or_else(|| Fault::new("a picture's name must end in .png"))
    }
}

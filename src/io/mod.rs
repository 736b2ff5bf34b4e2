//! File readers and writers. A file's extension names its format.
//!
//! | Holds | Read from | Written as |
//! |---|---|---|
//! | Particles | `.csv`, `.npy`, `.ply`, `.xyz`, and LAMMPS's `.lammpstrj` or `.dump` | `.csv`, `.npy`, `.ply` |
//! | Meshes, strands | `.obj`, `.ply`, `.stl` | The same |
//! | Rays | `.csv`, `.npy` | |
//! | Contacts, hits | | `.csv`, `.npy`, `.vtp` |
//! | Pictures | | `.png` |

mod columns;
mod contact_table;
mod delaunay;
mod error;
mod faces;
mod frame_writer;
mod hit_table;
mod ids;
mod layout;
mod npy;
mod obj;
mod origin;
mod picture;
mod ply;
mod read;
mod rounding;
mod rows;
mod scalar;
mod stl;
mod table;
mod text;
mod text_table;
mod trajectory;
mod vtp;
mod write;

use std::path::Path;

pub use error::FileError;
pub use frame_writer::FrameWriter;
pub use origin::far_origin;
pub use picture::Picture;
pub use read::{Frames, Reader, read_body};
pub use rounding::unrounded_gap;
pub use write::OutputFile;

use error::Fault;
use table::TableFormat;

/// Whether a body can be read from a file of this name.
pub fn has_known_format(path: impl AsRef<Path>) -> bool {
    !matches!(Format::of(path.as_ref()), Err(_) | Ok(Format::Table(TableFormat::Vtp) | Format::Png))
}

#[derive(Clone, Copy, Debug)]
enum Format {
    Table(TableFormat),
    Obj,
    Ply,
    Stl,
    Xyz,
    Lammps,
    Png,
}

impl Format {
    fn of(path: &Path) -> Result<Self, Fault> {
        match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("csv") => Ok(Self::Table(TableFormat::Csv)),
            Some("npy") => Ok(Self::Table(TableFormat::Npy)),
            Some("vtp") => Ok(Self::Table(TableFormat::Vtp)),
            Some("obj") => Ok(Self::Obj),
            Some("ply") => Ok(Self::Ply),
            Some("stl") => Ok(Self::Stl),
            Some("xyz" | "extxyz") => Ok(Self::Xyz),
            Some("lammpstrj" | "lammpsdump" | "dump") => Ok(Self::Lammps),
            Some("png") => Ok(Self::Png),
            // LAMMPS's own examples name them dump.melt, dump.100 and so on.
            _ if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"dump.")) => {
                Ok(Self::Lammps)
            }
            _ => Err(Self::unknown()),
        }
    }

    fn unknown() -> Fault {
        Fault::new(
            "unknown format: the name must end in .csv, .npy, .obj, .ply, .stl, .xyz, .lammpstrj or .dump",
        )
    }

    fn for_contacts(self) -> Result<TableFormat, Fault> {
        match self {
            Self::Table(format) => Ok(format),
            _ => Err(Fault::new("results are a table: the name must end in .csv, .npy or .vtp")),
        }
    }

    fn for_picture(self) -> Result<(), Fault> {
        matches!(self, Self::Png).then_some(()).ok_or_else(|| Fault::new("a picture's name must end in .png"))
    }
}

//! Which reader a file goes to.

use std::ffi::OsStr;
use std::path::Path;

use super::error::Fault;
use super::{foreign, trajectory};

/// A format that bodies are read from. Any of them may be compressed with gzip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InputFormat {
    /// A text table, with any separator.
    Csv,
    /// A NumPy array.
    Npy,
    /// Plain, chemical or extended XYZ.
    Xyz,
    /// A text dump of LAMMPS or LIGGGHTS.
    Lammps,
    /// Wavefront OBJ.
    Obj,
    /// PLY, as text or binary.
    Ply,
    /// STL, as text or binary.
    Stl,
    /// Geomview's OFF. It needs the cargo feature `off`.
    Off,
    /// Legacy VTK, `.vtu` or `.vtp`. It needs the cargo feature `vtk`.
    Vtk,
    /// glTF 2.0 or GLB. It needs the cargo feature `gltf`.
    Gltf,
}

const EXTENSIONS: [(InputFormat, &[&str]); 10] = [
    (InputFormat::Csv, &["csv", "tsv"]),
    (InputFormat::Npy, &["npy"]),
    (InputFormat::Xyz, &["xyz", "extxyz"]),
    (InputFormat::Lammps, &["lammpstrj", "lammpsdump", "dump", "liggghts"]),
    (InputFormat::Obj, &["obj"]),
    (InputFormat::Ply, &["ply"]),
    (InputFormat::Stl, &["stl"]),
    (InputFormat::Off, &["off"]),
    (InputFormat::Vtk, &["vtk", "vtu", "vtp"]),
    (InputFormat::Gltf, &["gltf", "glb"]),
];

/// These say only that a file is text.
const TEXT_EXTENSIONS: [&str; 2] = ["txt", "dat"];

impl InputFormat {
    /// The format of a name in any letter case: one of its extensions, such as `vtu`, or `lammps`. `table`, `txt` and
    /// `dat` name [`Csv`](Self::Csv).
    pub fn from_name(name: &str) -> Option<Self> {
        match name.to_lowercase().trim_start_matches('.').trim_end_matches(".gz") {
            "lammps" => Some(Self::Lammps),
            name if name == "table" || TEXT_EXTENSIONS.contains(&name) => Some(Self::Csv),
            name => Self::with_extension(name),
        }
    }

    /// The format that a file's extension gives, less any `.gz`. `.txt` and `.dat` give none.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        Self::with_extension(&extension(path.as_ref()))
    }

    fn with_extension(extension: &str) -> Option<Self> {
        EXTENSIONS.iter().find(|(_, own)| own.contains(&extension)).map(|&(format, _)| format)
    }

    /// By the file's extension, else as `given`, else by what its name suggests.
    pub(super) fn of_body(path: &Path, given: Option<Self>) -> Result<Self, Fault> {
        if let Some(format) = Self::from_path(path).or(given) {
            return Ok(format);
        }
        match foreign::by_extension(&extension(path)) {
            None if is_text(path) => Ok(trajectory::format_of_text(path)?.unwrap_or(Self::Csv)),
            None if is_dump(path) => Ok(Self::Lammps),
            None => Err(Fault::about_format(
                "unknown format: the name must end in .csv, .npy, .obj, .ply, .stl, .xyz, .lammpstrj, .liggghts, \
                 .vtk, .vtu, .vtp, .gltf, .glb, .off, .txt or .dat, or the format must be given",
            )),
            Some(_)
                if is_dump(path) && matches!(trajectory::format_of_text(path), Ok(Some(Self::Lammps))) =>
            {
                Ok(Self::Lammps)
            }
            Some(fault) => Err(fault),
        }
    }

    /// A `given` format that holds no rays is meant for the bodies.
    pub(super) fn of_rays(path: &Path, given: Option<Self>) -> Result<Self, Fault> {
        let is_table = |format: &Self| matches!(format, Self::Csv | Self::Npy);
        let format = Self::from_path(path).or(is_text(path).then_some(Self::Csv)).or(given);
        format.filter(is_table).ok_or_else(|| {
            foreign::by_extension(&extension(path)).unwrap_or_else(|| {
                Fault::new("rays are a table: the name must end in .csv or .npy, or in .txt or .dat")
            })
        })
    }

    pub(super) fn holds_meshes(self) -> bool {
        !matches!(self, Self::Csv | Self::Npy | Self::Xyz | Self::Lammps)
    }
}

/// Whether a body can be read from a file of this name, given the cargo feature of its format.
pub fn has_known_format(path: impl AsRef<Path>) -> bool {
    let path = path.as_ref();
    InputFormat::from_path(path).is_some() || is_text(path) || is_dump(path)
}

/// In lower case, and the one before any `.gz`.
fn extension(path: &Path) -> String {
    let is_gzip = path.extension().is_some_and(|last| last.eq_ignore_ascii_case("gz"));
    let name = path.file_stem().filter(|_| is_gzip).map_or(path, Path::new);
    name.extension().map(OsStr::to_string_lossy).unwrap_or_default().to_lowercase()
}

fn is_text(path: &Path) -> bool {
    TEXT_EXTENSIONS.contains(&&*extension(path))
}

/// LAMMPS's own examples name them dump.melt, dump.100 and so on.
fn is_dump(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"dump."))
}

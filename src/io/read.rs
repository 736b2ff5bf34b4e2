//! Reads bodies, frame by frame, and rays.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::columns::Schema;
use super::error::{self, Fault, FileError};
use super::format::InputFormat;
use super::input_file::InputFile;
use super::origin::Origin;
use super::trajectory::Trajectory;
use super::{npy, obj, ply, stl, text_table};
use crate::bodies::BodyData;
use crate::query::cast::Cast;

/// Reads a file that holds one body in one frame, as [`Reader::body`] does by default.
///
/// # Errors
/// As there.
#[doc(alias("load", "import", "load_mesh"))]
pub fn read_body(path: impl AsRef<Path>) -> Result<BodyData, FileError> {
    Reader::new().body(path)
}

/// How files are read. Numbers are rounded to `f32`; whether they are finite and in range is checked by
/// [`Scene::add`](crate::Scene::add).
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
#[doc(alias("loader", "importer", "parser"))]
pub struct Reader {
    pub(super) origin: [f64; 3],
    ignores_cell: bool,
    keeps_unrounded: bool,
    input_format: Option<InputFormat>,
}

impl Reader {
    /// One that takes a file as it is.
    pub fn new() -> Self {
        Self::default()
    }

    /// Subtracts this from every position, in `f64` and before rounding. [`far_origin`](super::far_origin) picks one.
    pub fn origin(self, origin: [f64; 3]) -> Self {
        Self { origin, ..self }
    }

    /// Whether to pass over a periodic cell, even one that could not be honoured. Default `false`.
    pub fn ignore_cell(self, ignores_cell: bool) -> Self {
        Self { ignores_cell, ..self }
    }

    /// Whether a mesh also keeps its positions as `f64`, for [`unrounded_gap`](super::unrounded_gap). Default `false`.
    #[doc(hidden)]
    pub fn keep_unrounded(self, keeps_unrounded: bool) -> Self {
        Self { keeps_unrounded, ..self }
    }

    /// The format of files whose [extension gives none](InputFormat::from_path). Default `None`: `.txt`, `.dat` and
    /// `dump.*` files are then told by their first lines, and other names are an error.
    pub fn input_format(self, input_format: Option<InputFormat>) -> Self {
        Self { input_format, ..self }
    }

    /// Reads a file of one frame.
    ///
    /// # Errors
    /// If the file cannot be read, is malformed or ambiguous, has a degenerate periodic cell, or has more frames.
    /// The message gives the line if it can.
    pub fn body(&self, path: impl AsRef<Path>) -> Result<BodyData, FileError> {
        let mut frames = self.frames(&path)?;
        let body = frames.first_frame()?;
        match frames.next() {
            None => Ok(body),
            Some(Ok(_)) => {
                Err(Fault::new("the file holds several frames: read them one by one").in_file(path.as_ref()))
            }
            Some(Err(error)) => Err(error),
        }
    }

    /// Opens a file for its frames. XYZ files and LAMMPS dumps may have many, and the other formats have one.
    ///
    /// # Errors
    /// If the format is unknown, or the file cannot be opened.
    pub fn frames(&self, path: impl AsRef<Path>) -> Result<Frames, FileError> {
        let path = path.as_ref();
        let open = || {
            let format = InputFormat::of_body(path, self.input_format)?;
            let unread = Trajectory::open(format, path)?.map_or(Unread::Whole(format), Unread::Trajectory);
            Ok(Frames { reader: *self, path: path.to_owned(), unread: Some(unread) })
        };
        open().map_err(|fault: Fault| fault.in_file(path))
    }

    /// Reads a text or `.npy` table of rays, with the columns `ox,oy,oz,dx,dy,dz`.
    ///
    /// # Errors
    /// As for [`body`](Self::body).
    pub fn rays(&self, path: impl AsRef<Path>) -> Result<Vec<Cast>, FileError> {
        Ok(self.rays_and_unfinished_line(path)?.0)
    }

    /// As [`rays`](Self::rays), with what [`BodyData::unfinished_line`] gives for a body.
    ///
    /// # Errors
    /// As for [`body`](Self::body).
    #[doc(hidden)]
    pub fn rays_and_unfinished_line(
        &self,
        path: impl AsRef<Path>,
    ) -> Result<(Vec<Cast>, Option<usize>), FileError> {
        let (path, origin) = (path.as_ref(), &Origin::new(self.origin));
        let read = || -> Result<_, Fault> {
            let (format, file) = (InputFormat::of_rays(path, self.input_format)?, InputFile::open(path)?);
            let table = match format {
                InputFormat::Npy => npy::read(Schema::Rays, origin, &file.bytes()?)?,
                _ => text_table::read(Schema::Rays, origin, &file.text()?)?,
            };
            let mut rays = Vec::new();
            for &[origin, direction] in table.positions.as_chunks().0 {
                error::push(&mut rays, Cast::ray(origin, direction))?;
            }
            Ok((rays, table.unfinished_line()))
        };
        read().map_err(|fault| fault.in_file(path))
    }
}

/// A file's frames, each read when it is asked for. None follows one that fails.
#[doc(alias = "trajectory")]
pub struct Frames {
    reader: Reader,
    path: PathBuf,
    unread: Option<Unread>,
}

enum Unread {
    Whole(InputFormat),
    Trajectory(Trajectory),
}

impl Frames {
    /// Passes over the next frame without reading its particles. Returns whether there was one.
    ///
    /// # Errors
    /// If its end cannot be found.
    pub fn skip_frame(&mut self) -> Result<bool, FileError> {
        let Some(Unread::Trajectory(mut trajectory)) =
            self.unread.take_if(|unread| matches!(unread, Unread::Trajectory(_)))
        else {
            return Ok(self.unread.take().is_some());
        };
        let found = trajectory.skip().map_err(|fault| fault.in_file(&self.path))?;
        self.unread = Some(Unread::Trajectory(trajectory));
        Ok(found)
    }

    /// For a file that was just opened, and must have a frame.
    pub(super) fn first_frame(&mut self) -> Result<BodyData, FileError> {
        self.next().unwrap_or_else(|| Err(Fault::new("the file holds no frame").in_file(&self.path)))
    }

    fn read_next(&mut self, origin: &Origin) -> Result<Option<BodyData>, Fault> {
        let format = match self.unread.take() {
            None => return Ok(None),
            Some(Unread::Whole(format)) => format,
            Some(Unread::Trajectory(mut trajectory)) => {
                let frame = trajectory.read(origin, self.reader.ignores_cell)?;
                self.unread = Some(Unread::Trajectory(trajectory));
                return Ok(frame);
            }
        };
        read_whole(format, origin, &self.path).map(Some)
    }
}

fn read_whole(format: InputFormat, origin: &Origin, path: &Path) -> Result<BodyData, Fault> {
    let file = InputFile::open(path)?;
    match format {
        InputFormat::Csv => text_table::read(Schema::Particles, origin, &file.text()?),
        InputFormat::Npy => npy::read(Schema::Particles, origin, &file.bytes()?),
        InputFormat::Xyz => text_table::read(Schema::Cloud, origin, &file.text()?),
        InputFormat::Lammps => unreachable!("a dump is opened as a trajectory"),
        InputFormat::Obj => obj::read(origin, &file.text()?),
        InputFormat::Ply => ply::read(origin, file.bytes()?),
        InputFormat::Stl => stl::read(origin, file.bytes()?),
        #[cfg(feature = "off")]
        InputFormat::Off => super::off::read(origin, &file.text()?),
        #[cfg(not(feature = "off"))]
        InputFormat::Off => Err(Fault::needs_feature("off")),
        #[cfg(feature = "vtk")]
        InputFormat::Vtk => super::vtk::read(origin, file),
        #[cfg(not(feature = "vtk"))]
        InputFormat::Vtk => Err(Fault::needs_feature("vtk")),
        #[cfg(feature = "gltf")]
        InputFormat::Gltf => super::gltf::read(origin, file, path),
        #[cfg(not(feature = "gltf"))]
        InputFormat::Gltf => Err(Fault::needs_feature("gltf")),
    }
}

impl Iterator for Frames {
    type Item = Result<BodyData, FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        let is_mesh_format = matches!(self.unread, Some(Unread::Whole(format)) if format.holds_meshes());
        let origin =
            Origin::new(self.reader.origin).keep_unrounded(self.reader.keeps_unrounded && is_mesh_format);
        let frame = self.read_next(&origin).map_err(|fault| fault.in_file(&self.path)).transpose()?;
        Some(frame.map(|mut body| {
            body.gained_digits = origin.gained_digits();
            body.source.unrounded = origin.into_unrounded().map(Arc::new);
            body
        }))
    }
}

impl fmt::Debug for Frames {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Frames").field("path", &self.path).finish_non_exhaustive()
    }
}

//! Reads bodies, frame by frame, and rays.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::columns::Schema;
use super::origin::Origin;
use super::table::TableFormat;
use super::trajectory::Trajectory;
use super::{Fault, FileError, Format, error, npy, obj, ply, stl, text_table};
use crate::{BodyData, Cast};

/// Reads a file that holds one body in one frame, as [`Reader::body`] does by default.
///
/// # Errors
/// As there.
pub fn read_body(path: impl AsRef<Path>) -> Result<BodyData, FileError> {
    Reader::new().body(path)
}

/// How files are read. Numbers are rounded to `f32`; whether they are finite and in range is checked by
/// [`Scene::add`](crate::Scene::add).
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Reader {
    origin: [f64; 3],
    ignores_cell: bool,
    keeps_unrounded: bool,
}

impl Reader {
    /// One that takes a file as it is.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes this from every position, in `f64` and before rounding. [`far_origin`](super::far_origin) picks one.
    pub fn origin(self, origin: [f64; 3]) -> Self {
        Self { origin, ..self }
    }

    /// Whether to pass over a periodic cell, even one that could not be honoured. Default `false`.
    pub fn ignore_cell(self, ignores_cell: bool) -> Self {
        Self { ignores_cell, ..self }
    }

    /// Whether a mesh also keeps its positions as `f64`, for [`unrounded_gap`](super::unrounded_gap). Default `false`.
    pub fn keep_unrounded(self, keeps_unrounded: bool) -> Self {
        Self { keeps_unrounded, ..self }
    }

    /// Reads a file of one frame.
    ///
    /// # Errors
    /// If the file cannot be read, is malformed or ambiguous, has a slanted periodic cell, or has more frames.
    /// The message gives the line if it can.
    pub fn body(&self, path: impl AsRef<Path>) -> Result<BodyData, FileError> {
        let (mut frames, fail) = (self.frames(&path)?, |message| Fault::new(message).in_file(path.as_ref()));
        let body = frames.next().ok_or_else(|| fail("the file holds no frame"))??;
        match frames.next() {
            None => Ok(body),
            Some(second) => Err(second
                .err()
                .unwrap_or_else(|| fail("the file holds several frames: read them one by one"))),
        }
    }

    /// Opens a file for its frames. XYZ files and LAMMPS dumps may have many, and the other formats have one.
    ///
    /// # Errors
    /// If the format is unknown, or the file cannot be opened.
    pub fn frames(&self, path: impl AsRef<Path>) -> Result<Frames, FileError> {
        let path = path.as_ref();
        let open = || {
            let format = Format::of(path)?;
            let rest = Trajectory::open(format, path)?.map_or(Rest::Whole(format), Rest::Trajectory);
            Ok(Frames { reader: *self, path: path.to_owned(), rest: Some(rest) })
        };
        open().map_err(|fault: Fault| fault.in_file(path))
    }

    /// Reads a `.csv` or `.npy` table of rays, with the columns `ox,oy,oz,dx,dy,dz`.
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
    pub fn rays_and_unfinished_line(
        &self,
        path: impl AsRef<Path>,
    ) -> Result<(Vec<Cast>, Option<usize>), FileError> {
        let (path, origin) = (path.as_ref(), &Origin::new(self.origin));
        let read = || {
            let table = match Format::of(path) {
                Ok(Format::Table(TableFormat::Csv)) => {
                    text_table::read(Schema::Rays, origin, &std::fs::read(path)?)?
                }
                Ok(Format::Table(TableFormat::Npy)) => {
                    npy::read(Schema::Rays, origin, &std::fs::read(path)?)?
                }
                _ => return Err(Fault::new("rays are a table: the name must end in .csv or .npy")),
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
pub struct Frames {
    reader: Reader,
    path: PathBuf,
    rest: Option<Rest>,
}

enum Rest {
    Whole(Format),
    Trajectory(Trajectory),
}

impl Frames {
    /// Passes over the next frame without reading its particles. Returns whether there was one.
    ///
    /// # Errors
    /// If its end cannot be found.
    pub fn skip_frame(&mut self) -> Result<bool, FileError> {
        let Some(Rest::Trajectory(mut trajectory)) =
            self.rest.take_if(|rest| matches!(rest, Rest::Trajectory(_)))
        else {
            return Ok(self.rest.take().is_some());
        };
        let found = trajectory.skip().map_err(|fault| fault.in_file(&self.path))?;
        self.rest = Some(Rest::Trajectory(trajectory));
        Ok(found)
    }

    fn read_next(&mut self, origin: &Origin) -> Result<Option<BodyData>, Fault> {
        let format = match self.rest.take() {
            None => return Ok(None),
            Some(Rest::Whole(format)) => format,
            Some(Rest::Trajectory(mut trajectory)) => {
                let frame = trajectory.read(origin, self.reader.ignores_cell)?;
                self.rest = Some(Rest::Trajectory(trajectory));
                return Ok(frame);
            }
        };
        let bytes = std::fs::read(&self.path)?;
        Ok(Some(match format {
            Format::Table(TableFormat::Csv) => text_table::read(Schema::Particles, origin, &bytes),
            Format::Table(TableFormat::Npy) => npy::read(Schema::Particles, origin, &bytes),
            Format::Xyz => text_table::read(Schema::Cloud, origin, &bytes),
            Format::Obj => obj::read(origin, &bytes),
            Format::Ply => ply::read(origin, &bytes),
            Format::Stl => stl::read(origin, &bytes),
            _ => Err(Format::unknown()),
        }?))
    }
}

impl Iterator for Frames {
    type Item = Result<BodyData, FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        let is_mesh_format = matches!(self.rest, Some(Rest::Whole(Format::Obj | Format::Ply | Format::Stl)));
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

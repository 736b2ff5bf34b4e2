//! Files to write, which appear only once they are whole.

use std::fs::File;
use std::io::{BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use glam::DVec3;
use tempfile::NamedTempFile;

use super::columns::NAMES;
use super::contact_table::SourceIndices;
use super::error::{Fault, FileError};
use super::frame_writer::FrameWriter;
use super::hit_table::HitsOf;
use super::output_format::Format;
use super::picture::Picture;
use super::table::{CellType, Table, TableFormat};
use super::{hit_table, obj, ply, stl};
use crate::bodies::BodyData;
use crate::query::cast::Hits;
use crate::query::contacts::Contacts;
use crate::scene::Scene;

/// A file to write. It appears under its name only once it is whole.
#[derive(Debug)]
#[doc(alias("export", "save", "writer"))]
pub struct OutputFile {
    pub(super) path: PathBuf,
    pub(super) format: Format,
    pub(super) origin: DVec3,
    pub(super) indices: SourceIndices,
}

impl OutputFile {
    /// Checks that the file can be written, so that a wrong name is found before the work is done.
    ///
    /// # Errors
    /// If the extension is unknown, or no file can be made in that folder.
    pub fn new(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let check = || {
            let (format, indices) = (Format::of(path)?, SourceIndices::default());
            let file = Self { path: path.to_owned(), format, origin: DVec3::ZERO, indices };
            file.temp_file()?;
            Ok(file)
        };
        check().map_err(|fault: Fault| fault.in_file(path))
    }

    /// As [`new`](Self::new), for a file that is to hold contacts or hits.
    ///
    /// # Errors
    /// Also if it is not `.csv`, `.npy` or `.vtp`.
    pub fn for_contacts(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        Format::of(path).unwrap_or(Format::Obj).for_contacts().map_err(|fault| fault.in_file(path))?;
        Self::new(path)
    }

    /// As [`new`](Self::new), for a picture.
    ///
    /// # Errors
    /// Also if it is not `.png`.
    pub fn for_picture(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        Format::of(path).unwrap_or(Format::Obj).for_picture().map_err(|fault| fault.in_file(path))?;
        Self::new(path)
    }

    /// Adds this to the positions in contacts and hits, to undo a [`Reader::origin`](super::Reader::origin).
    /// They are then written as `f64`.
    #[must_use]
    pub fn origin(self, origin: [f64; 3]) -> Self {
        Self { origin: origin.into(), ..self }
    }

    /// Has contacts name each vertex by its [source index](BodyData::source_indices) in these bodies, which are the
    /// scene's in their order.
    #[must_use]
    #[doc(hidden)]
    pub fn numbered_as<'a>(self, bodies: impl IntoIterator<Item = &'a BodyData>) -> Self {
        Self { indices: SourceIndices::of(bodies), ..self }
    }

    /// Writes a picture.
    ///
    /// # Errors
    /// If the file is not `.png`, or writing fails.
    pub fn write_picture(self, picture: &Picture<'_>) -> Result<(), FileError> {
        self.write_with(|out| self.format.for_picture().and_then(|()| Ok(picture.write(out)?)))
    }

    /// Writes a row for each contact or crossing, with its geometry if it has any. The scene that they are of
    /// gives a `.vtp` file their places.
    ///
    /// # Errors
    /// If the file is not `.csv`, `.npy` or `.vtp`, or writing fails. An earlier file of that name is
    /// then left as it was.
    pub fn write_contacts(self, scene: &Scene, contacts: &Contacts) -> Result<(), FileError> {
        let mut writer = FrameWriter::new(self, false)?;
        writer.write(0, scene, contacts)?;
        writer.finish()
    }

    /// Writes a row for each hit: `ray,body,index,distance,x,y,z,nx,ny,nz`.
    ///
    /// # Errors
    /// As for [`write_contacts`](Self::write_contacts).
    pub fn write_hits(self, hits: &Hits) -> Result<(), FileError> {
        self.write_with(|out| {
            Ok(hit_table::write(self.format.for_contacts()?, (hits, HitsOf::Rays), self.origin, out)?)
        })
    }

    /// As [`write_hits`](Self::write_hits), with `point` for `ray` and the [signed distance](crate::Hit::signed_distance).
    ///
    /// # Errors
    /// As there.
    pub fn write_distances(self, hits: &Hits) -> Result<(), FileError> {
        self.write_with(|out| {
            Ok(hit_table::write(self.format.for_contacts()?, (hits, HitsOf::Points), self.origin, out)?)
        })
    }

    /// Starts a table for the contacts of many frames.
    ///
    /// # Errors
    /// As for [`write_contacts`](Self::write_contacts).
    pub fn frame_writer(self) -> Result<FrameWriter, FileError> {
        FrameWriter::new(self, true)
    }

    /// Writes a body. `.ply` holds any; `.csv` and `.npy` only particles, `.stl` only triangles, and
    /// `.obj` no radii.
    ///
    /// # Errors
    /// If the format cannot hold the body, or writing fails.
    pub fn write_body(self, body: &BodyData) -> Result<(), FileError> {
        let (has_triangles, has_segments) = (!body.triangles.is_empty(), !body.segments.is_empty());
        self.write_with(|out| match self.format {
            Format::Table(TableFormat::Vtp) | Format::Png => {
                Err(Fault::new("a body is written as .csv, .npy, .obj, .ply or .stl"))
            }
            Format::Table(format) if !has_triangles && !has_segments => {
                Ok(write_particles(format, body, out)?)
            }
            Format::Obj if body.radii.is_none() => Ok(obj::write(body, out)?),
            Format::Stl if has_triangles && !has_segments && body.radii.is_none() => {
                Ok(stl::write(body, out)?)
            }
            Format::Ply => Ok(ply::write(body, out)?),
            _ => Err(Fault::new("this format would lose the body's faces, edges or radii: use .ply")),
        })
    }

    fn write_with(
        &self,
        fill: impl FnOnce(&mut BufWriter<&mut File>) -> Result<(), Fault>,
    ) -> Result<(), FileError> {
        let write = || {
            let mut temp_file = self.temp_file()?;
            let mut out = BufWriter::new(temp_file.as_file_mut());
            fill(&mut out)?;
            out.into_inner().map_err(std::io::Error::from)?;
            self.persist(temp_file)
        };
        write().map_err(|fault| fault.in_file(&self.path))
    }

    pub(super) fn persist(&self, temp_file: NamedTempFile) -> Result<(), Fault> {
        // A full disk may show only now.
        temp_file.as_file().sync_data()?;
        temp_file.persist(self.destination()).map_err(|error| error.error)?;
        Ok(())
    }

    /// The path with links followed, so that a link is written through and not replaced.
    fn destination(&self) -> PathBuf {
        const MAX_LINKS: usize = 40;
        // Unlike `canonicalize`, this follows a link to a file that does not exist yet.
        let follow = |path: &PathBuf| Some(path.parent()?.join(path.read_link().ok()?));
        std::iter::successors(Some(self.path.clone()), follow).take(MAX_LINKS).last().unwrap_or_default()
    }

    /// A hidden file beside the destination, which is removed unless it is renamed.
    pub(super) fn temp_file(&self) -> Result<NamedTempFile, Fault> {
        let destination = self.destination();
        if destination.exists() && !destination.is_file() {
            return Err(Fault::new("it exists, and is not a regular file"));
        }
        let folder = destination.parent().filter(|folder| folder != &Path::new("")).unwrap_or(Path::new("."));
        // Made by hand for the usual permissions: a temporary file's are private.
        let create = |path: &Path| File::create_new(path);
        let temp_file =
            tempfile::Builder::new().prefix(".tangency-").suffix(".partial").make_in(folder, create)?;
        if let Ok(earlier) = destination.metadata() {
            temp_file.as_file().set_permissions(earlier.permissions())?;
        }
        Ok(temp_file)
    }
}

fn write_particles(
    format: TableFormat,
    body: &BodyData,
    out: &mut (impl Write + Seek),
) -> std::io::Result<()> {
    let names = &NAMES[..3 + usize::from(body.radii.is_some())];
    let table =
        Table { format, columns: names.iter().map(|&name| (name, CellType::Float)).collect(), plain: true };
    out.write_all(&table.header(body.positions.len() as u64)?)?;
    table.write_rows(out, body.positions.len(), |index, row| {
        row.floats(&body.positions[index]);
        row.floats(body.radii().map_or(&[], |radii| &radii[index..=index]));
    })
}

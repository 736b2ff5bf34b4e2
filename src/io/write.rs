//! Files to write, which appear only once they are whole.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::columns::NAMES;
use super::table::{CellType, Table, TableFormat};
use super::{Fault, FileError, Format, FrameWriter, hit_table, obj, ply, stl};
use crate::{BodyData, Contacts, Hits};

/// A file to write. It appears under its name only once it is whole.
#[derive(Debug)]
pub struct OutputFile {
    pub(super) path: PathBuf,
    pub(super) format: Format,
}

impl OutputFile {
    /// Checks that the file can be written, so that a wrong name is found before the work is done.
    ///
    /// # Errors
    /// If the extension is unknown, or no file can be made in that folder.
    pub fn new(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let check = || {
            let file = Self { path: path.to_owned(), format: Format::of(path)? };
            file.draft()?;
            Ok(file)
        };
        check().map_err(|fault: Fault| fault.in_file(path))
    }

    /// As [`new`](Self::new), for a file that is to hold contacts or hits.
    ///
    /// # Errors
    /// Also if it is neither `.csv` nor `.npy`.
    pub fn for_contacts(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        Format::of(path).unwrap_or(Format::Obj).for_contacts().map_err(|fault| fault.in_file(path))?;
        Self::new(path)
    }

    /// Writes a row for each contact or crossing, with its geometry if it has any.
    ///
    /// # Errors
    /// If the file is neither `.csv` nor `.npy`, or writing fails. An earlier file of that name is
    /// then left as it was.
    pub fn write_contacts(self, contacts: &Contacts) -> Result<(), FileError> {
        let mut writer = FrameWriter::new(self, false)?;
        writer.write(0, contacts)?;
        writer.finish()
    }

    /// Writes a row for each hit: `ray,body,index,distance,x,y,z,nx,ny,nz`.
    ///
    /// # Errors
    /// As for [`write_contacts`](Self::write_contacts).
    pub fn write_hits(self, hits: &Hits) -> Result<(), FileError> {
        let write = || {
            let (format, mut draft) = (self.format.for_contacts()?, self.draft()?);
            hit_table::write(format, hits, draft.as_file_mut())?;
            self.publish(draft)
        };
        write().map_err(|fault| fault.in_file(&self.path))
    }

    /// Starts a table for the contacts of many frames.
    ///
    /// # Errors
    /// As for [`write_contacts`](Self::write_contacts).
    pub fn frames(self) -> Result<FrameWriter, FileError> {
        FrameWriter::new(self, true)
    }

    /// Writes a body. `.ply` holds any; `.csv` and `.npy` only particles, `.stl` only triangles, and
    /// `.obj` no radii.
    ///
    /// # Errors
    /// If the format cannot hold the body, or writing fails.
    pub fn write_body(self, body: &BodyData) -> Result<(), FileError> {
        let write = || {
            let mut draft = self.draft()?;
            let mut out = BufWriter::new(draft.as_file_mut());
            let (has_triangles, has_segments) = (!body.triangles.is_empty(), !body.segments.is_empty());
            match self.format {
                Format::Table(format) if !has_triangles && !has_segments => {
                    write_particles(format, body, &mut out)?
                }
                Format::Obj if body.radii.is_none() => obj::write(body, &mut out)?,
                Format::Stl if has_triangles && !has_segments && body.radii.is_none() => {
                    stl::write(body, &mut out)?
                }
                Format::Ply => ply::write(body, &mut out)?,
                _ => {
                    return Err(Fault::new(
                        "this format would lose the body's faces, edges or radii: use .ply",
                    ));
                }
            }
            out.into_inner().map_err(std::io::Error::from)?;
            self.publish(draft)
        };
        write().map_err(|fault| fault.in_file(&self.path))
    }

    pub(super) fn publish(&self, draft: NamedTempFile) -> Result<(), Fault> {
        // A full disk may show only now.
        draft.as_file().sync_data()?;
        draft.persist(self.destination()).map_err(|error| error.error)?;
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
    pub(super) fn draft(&self) -> Result<NamedTempFile, Fault> {
        let destination = self.destination();
        if destination.exists() && !destination.is_file() {
            return Err(Fault::new("it exists, and is not a regular file"));
        }
        let folder = destination.parent().filter(|folder| folder != &Path::new("")).unwrap_or(Path::new("."));
        // Made by hand for the usual permissions: a temporary file's are private.
        let create = |path: &Path| std::fs::File::create_new(path);
        let draft =
            tempfile::Builder::new().prefix(".tangency-").suffix(".partial").make_in(folder, create)?;
        if let Ok(earlier) = destination.metadata() {
            draft.as_file().set_permissions(earlier.permissions())?;
        }
        Ok(draft)
    }
}

fn write_particles(format: TableFormat, body: &BodyData, out: &mut impl Write) -> std::io::Result<()> {
    let names = &NAMES[..3 + usize::from(body.radii.is_some())];
    let table =
        Table { format, columns: names.iter().map(|&name| (name, CellType::Float)).collect(), plain: true };
    out.write_all(&table.header(body.positions.len() as u64)?)?;
    table.write_rows(out, body.positions.len(), |index, row| {
        row.floats(&body.positions[index]);
        row.floats(body.radii().map_or(&[], |radii| &radii[index..=index]));
    })
}

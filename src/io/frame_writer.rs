//! Writes contacts to a file as they are found.

use std::ffi::OsString;
use std::io::{Seek, Write};
use std::path::PathBuf;

use glam::DVec3;
use tempfile::NamedTempFile;

use super::contact_table::Contents;
use super::table::{Table, TableFormat};
use super::{Fault, FileError, OutputFile, contact_table};
use crate::{Contacts, Scene};

/// A table that takes one frame's contacts after another, with `frame` as its first column.
/// Make one with [`OutputFile::frame_writer`]. If it is dropped unfinished, nothing is left.
#[derive(Debug)]
#[must_use = "the file appears only once it is finished"]
pub struct FrameWriter {
    file: OutputFile,
    draft: NamedTempFile,
    format: TableFormat,
    has_frames: bool,
    /// Set by the first contacts, which decide the columns.
    contents: Option<Contents>,
    rows: u64,
    is_damaged: bool,
}

impl FrameWriter {
    pub(super) fn new(file: OutputFile, has_frames: bool) -> Result<Self, FileError> {
        let start = || Ok((file.format.for_contacts()?, file.draft()?));
        let (format, draft) = start().map_err(|fault: Fault| fault.in_file(&file.path))?;
        Ok(Self { file, draft, format, has_frames, contents: None, rows: 0, is_damaged: false })
    }

    /// Adds a row for each contact. The scene that they are of gives a `.vtp` file their places.
    ///
    /// # Errors
    /// If writing fails, or the contacts need other columns than the earlier ones.
    pub fn write(&mut self, frame: u32, scene: &Scene, contacts: &Contacts) -> Result<(), FileError> {
        self.append(frame, scene, contacts).map_err(|fault| fault.in_file(&self.file.path))
    }

    /// Puts the file under its name.
    ///
    /// # Errors
    /// If writing fails or has failed. An earlier file of that name is then left as it was.
    pub fn finish(mut self) -> Result<(), FileError> {
        self.complete_header().map_err(|fault| fault.in_file(&self.file.path))?;
        self.file.publish(self.draft).map_err(|fault| fault.in_file(&self.file.path))
    }

    /// Keeps the frames so far under a name that shows them to be only a part, such as `rows.partial.csv`
    /// for `rows.csv`, and returns it. Any file under the name itself is left as it was.
    ///
    /// # Errors
    /// As for [`finish`](Self::finish).
    pub fn keep_part(mut self) -> Result<PathBuf, FileError> {
        let mut extension = OsString::from("partial.");
        extension.push(self.file.path.extension().unwrap_or_default());
        self.file.path.set_extension(extension);
        let path = self.file.path.clone();
        self.finish().map(|()| path)
    }

    fn append(&mut self, frame: u32, scene: &Scene, contacts: &Contacts) -> Result<(), Fault> {
        if self.contents.is_some_and(|contents| contents != Contents::of(contacts)) {
            return Err(Fault::new(format!("frame {frame} needs other columns than the frames before it")));
        }
        let was_damaged = std::mem::replace(&mut self.is_damaged, true);
        if self.contents.replace(Contents::of(contacts)).is_none() {
            self.write_header()?;
        }
        let (frame, origin) = (self.has_frames.then_some(frame), self.file.origin);
        self.table().write_rows(self.draft.as_file_mut(), contacts.len(), |index, row| {
            let contact = contacts.get(index).expect("a row for each contact");
            contact_table::fill(row, frame, &contact, origin);
            row.place(|| origin + scene.place_of(&contact).unwrap_or(DVec3::NAN));
        })?;
        (self.rows, self.is_damaged) = (self.rows + contacts.len() as u64, was_damaged);
        Ok(())
    }

    fn complete_header(&mut self) -> Result<(), Fault> {
        if self.is_damaged {
            return Err(Fault::new("an earlier frame could not be written"));
        }
        if self.contents.is_none() {
            self.write_header()?;
        }
        let footer = self.table().footer();
        self.draft.write_all(footer)?;
        self.draft.rewind()?;
        self.write_header()
    }

    fn write_header(&mut self) -> Result<(), Fault> {
        let header = self.table().header(self.rows)?;
        Ok(self.draft.as_file_mut().write_all(&header)?)
    }

    fn table(&self) -> Table {
        let columns =
            contact_table::columns(self.contents.unwrap_or_default(), self.has_frames, self.file.origin);
        Table { format: self.format, columns, plain: false }
    }
}

//! Writes contacts to a file as they are found.

use std::ffi::OsString;
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use glam::DVec3;
use tempfile::NamedTempFile;

use super::contact_table::{self, Contents, SourceIndices};
use super::error::{Fault, FileError};
use super::table::{Table, TableFormat};
use super::write::OutputFile;
use crate::bodies::BodyData;
use crate::query::contacts::Contacts;
use crate::scene::Scene;

/// A table that takes one frame's contacts after another, with `frame` as its first column.
/// Make one with [`OutputFile::frame_writer`]. If it is dropped unfinished, nothing is left.
#[derive(Debug)]
#[must_use = "the file appears only once it is finished"]
pub struct FrameWriter {
    file: OutputFile,
    temp_file: NamedTempFile,
    format: TableFormat,
    has_frames: bool,
    /// Set by the first contacts, which decide the columns.
    contents: Option<Contents>,
    /// Of the frames that were written whole, and where the last of them ends.
    rows: u64,
    end: u64,
    is_damaged: bool,
}

impl FrameWriter {
    pub(super) fn new(file: OutputFile, has_frames: bool) -> Result<Self, FileError> {
        let start = || Ok((file.format.for_contacts()?, file.temp_file()?));
        let (format, temp_file) = start().map_err(|fault: Fault| fault.in_file(&file.path))?;
        Ok(Self { file, temp_file, format, has_frames, contents: None, rows: 0, end: 0, is_damaged: false })
    }

    /// As [`OutputFile::numbered_as`], for the frames from now on.
    #[doc(hidden)]
    pub fn number_as<'a>(&mut self, bodies: impl IntoIterator<Item = &'a BodyData>) {
        self.file.indices = SourceIndices::of(bodies);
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
    pub fn finish(self) -> Result<(), FileError> {
        if self.is_damaged {
            return Err(Fault::new("an earlier frame could not be written").in_file(&self.file.path));
        }
        self.persist()
    }

    /// Keeps the frames that were written whole under a name that shows them to be only a part, such as
    /// `rows.partial.csv` for `rows.csv`, and returns it. Any file under the name itself is left as it was.
    ///
    /// # Errors
    /// If that fails too.
    pub fn keep_part(self) -> Result<PathBuf, FileError> {
        self.keep_part_sparing(|_| false)
    }

    /// As [`keep_part`](Self::keep_part), but passes over the names that are to be spared, such as those of
    /// inputs: `rows.partial2.csv` comes next, and so on.
    ///
    /// # Errors
    /// As there.
    #[doc(hidden)]
    pub fn keep_part_sparing(mut self, is_spared: impl Fn(&Path) -> bool) -> Result<PathBuf, FileError> {
        let name = |number: u16| {
            let mut extension =
                OsString::from(if number == 1 { "partial.".into() } else { format!("partial{number}.") });
            extension.push(self.file.path.extension().unwrap_or_default());
            self.file.path.with_extension(extension)
        };
        let path = (1..=u16::MAX).map(name).find(|path| !is_spared(path));
        let path =
            path.ok_or_else(|| Fault::new("no name is free for a part of it").in_file(&self.file.path))?;
        self.file.path.clone_from(&path);
        self.persist().map(|()| path)
    }

    fn append(&mut self, frame: u32, scene: &Scene, contacts: &Contacts) -> Result<(), Fault> {
        if self.contents.is_some_and(|contents| contents != Contents::of(contacts)) {
            return Err(Fault::new(format!("frame {frame} needs other columns than the frames before it")));
        }
        let was_damaged = std::mem::replace(&mut self.is_damaged, true);
        self.contents = Some(Contents::of(contacts));
        self.seek_end()?;
        let (table, frame, OutputFile { origin, indices, .. }) =
            (self.table(), self.has_frames.then_some(frame), &self.file);
        table.write_rows(self.temp_file.as_file_mut(), contacts.len(), |index, row| {
            let contact = contacts.get(index).expect("a row for each contact");
            contact_table::fill(row, Contents::of(contacts), frame, &contact, *origin, indices);
            row.point(|| origin + scene.place_of(&contact).unwrap_or(DVec3::NAN));
        })?;
        // Written now, so that closing the file after this frame needs no more of a disk that may be full by then.
        let end = self.temp_file.stream_position()?;
        self.temp_file.write_all(table.footer())?;
        (self.rows, self.end, self.is_damaged) = (self.rows + contacts.len() as u64, end, was_damaged);
        Ok(())
    }

    /// Goes to the end of the last whole frame, or of the header.
    fn seek_end(&mut self) -> Result<(), Fault> {
        self.temp_file.seek(SeekFrom::Start(self.end))?;
        if self.end == 0 { self.write_header() } else { Ok(()) }
    }

    fn persist(mut self) -> Result<(), FileError> {
        self.close().map_err(|fault| fault.in_file(&self.file.path))?;
        self.file.persist(self.temp_file).map_err(|fault| fault.in_file(&self.file.path))
    }

    /// Cuts off what a failed frame has left, and gives the header its count.
    fn close(&mut self) -> Result<(), Fault> {
        let footer = self.table().footer();
        self.seek_end()?;
        let len = self.temp_file.stream_position()? + footer.len() as u64;
        self.temp_file.as_file().set_len(len)?;
        self.temp_file.write_all(footer)?;
        self.temp_file.rewind()?;
        self.write_header()
    }

    fn write_header(&mut self) -> Result<(), Fault> {
        let header = self.table().header(self.rows)?;
        Ok(self.temp_file.as_file_mut().write_all(&header)?)
    }

    fn table(&self) -> Table {
        let columns =
            contact_table::columns(self.contents.unwrap_or_default(), self.has_frames, self.file.origin);
        Table { format: self.format, columns, plain: false }
    }
}

//! A batch's `--out`, whose finished frames are kept however the run ends.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tangency::io::{FrameWriter, OutputFile};
use tangency::{Contacts, Scene};

use crate::failure::Failure;
use crate::input::Input;
use crate::interrupt;
use crate::outputs::is_among;
use crate::report::{self, counted};

/// Shared with the thread that waits for Ctrl-C. It is empty once the file is closed.
pub struct Table(Arc<Mutex<Option<OpenTable>>>);

struct OpenTable {
    writer: FrameWriter,
    frames: usize,
    /// The files that must not be overwritten.
    inputs: Vec<PathBuf>,
}

impl Table {
    pub fn new(file: OutputFile, inputs: Vec<PathBuf>) -> Result<Self, Failure> {
        let table = Self(Arc::default());
        let shared = Arc::downgrade(&table.0);
        interrupt::on_signal(move || {
            if let Some(kept) = shared.upgrade().and_then(|open| Self(open).lock().take()?.keep_part()) {
                report::to_stderr("note", &format!("the run was interrupted; {kept}"));
            }
        });
        interrupt::deferred(|| {
            file.frame_writer().map(|writer| *table.lock() = Some(OpenTable { writer, frames: 0, inputs }))
        })?;
        Ok(table)
    }

    pub fn write(
        &self,
        frame: u32,
        scene: &Scene,
        contacts: &Contacts,
        inputs: &[Input],
    ) -> Result<(), Failure> {
        interrupt::deferred(|| {
            if let Some(open) = self.lock().as_mut() {
                open.writer.number_as(inputs.iter().map(|input| &input.data));
                open.writer.write(frame, scene, contacts)?;
                open.frames += 1;
            }
            Ok(())
        })
    }

    pub fn finish(self) -> Result<(), Failure> {
        Ok(interrupt::deferred(|| self.lock().take().map_or(Ok(()), |open| open.writer.finish()))?)
    }

    /// Keeps the frames so far, and adds to the failure where they are.
    pub fn abandon(self, failure: Failure) -> Failure {
        match interrupt::deferred(|| self.lock().take()?.keep_part()) {
            Some(kept) => failure.with_hint(&kept),
            None => failure,
        }
    }

    fn lock(&self) -> MutexGuard<'_, Option<OpenTable>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl OpenTable {
    /// Says what became of the frames, if there were any.
    fn keep_part(self) -> Option<String> {
        let rows = format!("the rows of the {} before it", counted(self.frames, "frame", "frames"));
        (self.frames > 0).then(|| match self.writer.keep_part_sparing(|path| is_among(path, &self.inputs)) {
            Ok(path) => format!("{rows} are in {}", path.display()),
            Err(error) => format!("{rows} could not be kept: {error}"),
        })
    }
}

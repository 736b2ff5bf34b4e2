//! The frames of several files, one after another.

use std::path::{Path, PathBuf};

use crate::bodies::BodyData;
use crate::io::error::FileError;
use crate::io::read::{Frames, Reader};

/// The frames of several files in turn, each read when it is asked for. Make one with [`Reader::sequence`].
///
/// A frame that fails ends its file, and the next file follows.
#[derive(Debug)]
#[doc(alias = "trajectory")]
pub struct FrameSequence {
    reader: Reader,
    remaining: std::vec::IntoIter<PathBuf>,
    path: Option<PathBuf>,
    frames: Option<Frames>,
}

impl Reader {
    /// The frames of these files, in the order given. Each is opened when its turn comes.
    pub fn sequence(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> FrameSequence {
        let paths: Vec<_> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        FrameSequence { reader: *self, remaining: paths.into_iter(), path: None, frames: None }
    }
}

impl FrameSequence {
    /// The file of the last frame that was read or skipped, or `None` before the first.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Passes over the next frame without reading its particles. Returns whether there was one.
    ///
    /// # Errors
    /// If its file cannot be opened, or its end cannot be found.
    pub fn skip_frame(&mut self) -> Result<bool, FileError> {
        let skipped = self.advance(|frames| frames.skip_frame().map(|found| found.then_some(())).transpose());
        Ok(skipped.transpose()?.is_some())
    }

    /// How many frames are left, found by skipping them. One that fails counts, so that the others keep their numbers.
    pub fn count_frames(mut self) -> usize {
        std::iter::from_fn(|| self.skip_frame().unwrap_or(true).then_some(())).count()
    }

    fn advance<T>(
        &mut self,
        step: impl Fn(&mut Frames) -> Option<Result<T, FileError>>,
    ) -> Option<Result<T, FileError>> {
        loop {
            if let Some(frame) = self.frames.as_mut().and_then(&step) {
                return Some(frame);
            }
            self.frames = None;
            match self.reader.frames(self.path.insert(self.remaining.next()?)) {
                Ok(frames) => self.frames = Some(frames),
                Err(error) => return Some(Err(error)),
            }
        }
    }
}

impl Iterator for FrameSequence {
    type Item = Result<BodyData, FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.advance(Frames::next)
    }
}

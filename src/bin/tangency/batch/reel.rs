//! The frames of a run's files, one after another, and a shard's share of them.

use std::ops::Range;
use std::path::{Path, PathBuf};

use tangency::BodyData;
use tangency::io::{FileError, Frames, Reader};

pub struct Reel<'a> {
    reader: Reader,
    files: std::slice::Iter<'a, PathBuf>,
    open: Option<(&'a Path, Frames)>,
}

impl<'a> Reel<'a> {
    pub fn new(reader: Reader, files: &'a [PathBuf]) -> Self {
        Self { reader, files: files.iter(), open: None }
    }

    pub fn read(&mut self) -> Option<Result<(&'a Path, BodyData), FileError>> {
        self.advance(Frames::next)
    }

    /// Returns whether there was a frame. A bad one counts, and is left for its own shard to name.
    pub fn skip(&mut self) -> bool {
        self.advance(|frames| frames.skip_frame().map(|found| found.then_some(())).transpose()).is_some()
    }

    pub fn count(mut self) -> u32 {
        std::iter::from_fn(|| self.skip().then_some(())).count() as u32
    }

    fn advance<T>(
        &mut self,
        step: impl Fn(&mut Frames) -> Option<Result<T, FileError>>,
    ) -> Option<Result<(&'a Path, T), FileError>> {
        loop {
            if let Some((path, frames)) = &mut self.open
                && let Some(frame) = step(frames)
            {
                return Some(frame.map(|frame| (*path, frame)));
            }
            let path = self.files.next()?;
            match self.reader.frames(path) {
                Ok(frames) => self.open = Some((path, frames)),
                Err(error) => return Some(Err(error)),
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct Shard {
    /// From 1.
    number: u64,
    of: u64,
}

impl Shard {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let numbers = text
            .split_once('/')
            .and_then(|(number, of)| Some((number.parse::<u32>().ok()?, of.parse::<u32>().ok()?)));
        let shard = numbers.map(|(number, of)| Self { number: number.into(), of: of.into() });
        shard
            .filter(|shard| (1..=shard.of).contains(&shard.number))
            .ok_or("must be I/N with I from 1 to N, as in 1/4")
    }

    /// Frames in a row, so that the trees follow the motion and the shards' outputs can be joined in order.
    pub fn share(self, frames: u32) -> Range<u32> {
        let start = |number: u64| (number * u64::from(frames) / self.of) as u32;
        start(self.number - 1)..start(self.number)
    }
}

//! Reads a scene's files about one origin, which is moved to them if they lie far out.

use std::path::{Path, PathBuf};

use glam::DVec3;

use crate::bodies::BodyData;
use crate::io::error::FileError;
use crate::io::origin::far_origin;
use crate::io::read::Reader;

/// When [`Reader::first_frames`] moves the origin to bodies that [lie far from it](far_origin).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Recentring<'a> {
    /// Positions stay in the files' coordinates.
    Never,
    /// Only if the files have digits that `f32` would lose where they lie.
    IfDigitsLost,
    /// Whatever their digits, for when rays or further frames are still to be read. It holds the files of the first
    /// body's frames, if any. If that body starts with under two vertices, its first frame with more counts too.
    IfFar(&'a [PathBuf]),
}

/// The first frame of each of a scene's files, about one origin.
#[derive(Clone, Debug)]
pub struct FirstFrames {
    reader: Reader,
    bodies: Vec<BodyData>,
}

impl Reader {
    /// Reads the first frame of each file. If they are to be recentred, it reads them again about the new origin.
    ///
    /// # Errors
    /// If a file cannot be read or holds no frame.
    #[doc(alias("recentre", "recenter", "floating origin"))]
    pub fn first_frames(
        &self,
        paths: &[impl AsRef<Path>],
        recentring: Recentring<'_>,
    ) -> Result<FirstFrames, FileError> {
        let plain = FirstFrames::read(*self, paths)?;
        let has_extent = |body: &BodyData| body.positions().len() >= 2;
        let shift = match recentring {
            Recentring::Never => None,
            // A simulation may start with no particles.
            Recentring::IfFar(frames) if !plain.bodies.first().is_some_and(has_extent) => {
                let later = self.sequence(frames).map_while(Result::ok).find(has_extent);
                far_origin(plain.bodies.iter().chain(&later))
            }
            Recentring::IfFar(_) | Recentring::IfDigitsLost => far_origin(&plain.bodies),
        };
        let Some(shift) = shift else {
            return Ok(plain);
        };
        let origin = DVec3::from(self.origin) + DVec3::from(shift);
        let moved = FirstFrames::read(self.origin(origin.into()), paths)?;
        let is_worthwhile =
            matches!(recentring, Recentring::IfFar(_)) || moved.bodies.iter().any(BodyData::gained_digits);
        Ok(if is_worthwhile { moved } else { plain })
    }
}

impl FirstFrames {
    fn read(reader: Reader, paths: &[impl AsRef<Path>]) -> Result<Self, FileError> {
        let bodies = paths.iter().map(|path| reader.frames(path)?.first_frame()).collect::<Result<_, _>>()?;
        Ok(Self { reader, bodies })
    }

    /// What was subtracted from every position. Give it to [`OutputFile::origin`](crate::io::OutputFile::origin) for
    /// results in the files' coordinates.
    pub fn origin(&self) -> [f64; 3] {
        self.reader.origin
    }

    /// Reads further frames and rays about the same origin.
    pub fn reader(&self) -> Reader {
        self.reader
    }

    /// One for each file.
    pub fn into_bodies(self) -> Vec<BodyData> {
        self.bodies
    }
}

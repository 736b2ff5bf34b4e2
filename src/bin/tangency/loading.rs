//! Reads a command's files into one frame of coordinates.

use std::path::{Path, PathBuf};

use tangency::io::{Reader, far_origin};
use tangency::{BodyData, BodyKind, PeriodicBox};

use crate::batch::reel::Reel;
use crate::failure::Failure;
use crate::input::Input;
use crate::report;

pub const WITHOUT_CELL: &str = "add --ignore-cell to go on without the periodic cell";

/// How every file of a run is read.
#[derive(Clone, Copy)]
pub struct Loader {
    pub reader: Reader,
    /// What was taken from all positions.
    pub origin: [f64; 3],
}

#[derive(Clone, Copy)]
pub enum Recentring<'a> {
    Never,
    /// If the files have digits that `f32` would lose where they lie.
    IfBlurred,
    /// Whatever their digits, since rays or these frames are still to be read.
    IfFar(&'a [PathBuf]),
}

impl Loader {
    /// Reads the first frame of each file.
    pub fn start(
        paths: &[&Path],
        reader: Reader,
        recentring: Recentring<'_>,
    ) -> Result<(Self, Vec<BodyData>), Failure> {
        let plain = Self { reader, origin: [0.0; 3] };
        let bodies = plain.first_frames(paths)?;
        let origin = match recentring {
            Recentring::Never => None,
            // A simulation may start with no particles.
            Recentring::IfFar(frames) if bodies[0].positions().len() < 2 => {
                let mut reel = Reel::new(plain.reader, frames);
                let mut later = std::iter::from_fn(|| Some(reel.read()?.ok()?.1));
                far_origin(bodies.iter().chain(&later.find(|frame| frame.positions().len() >= 2)))
            }
            _ => far_origin(&bodies),
        };
        if let Some(origin) = origin {
            let moved = Self { reader: plain.reader.origin(origin), origin };
            let nearer = moved.first_frames(paths)?;
            if matches!(recentring, Recentring::IfFar(_)) || nearer.iter().any(BodyData::gained_digits) {
                let note = format!(
                    "f32 would blur data so far from the origin, so it is recentred on {origin:?}; results are in the files' coordinates"
                );
                report::to_stderr("note", &note);
                return Ok((moved, nearer));
            }
        }
        Ok((plain, bodies))
    }

    fn first_frames(&self, paths: &[&Path]) -> Result<Vec<BodyData>, Failure> {
        let first = |path: &&Path| match self.reader.frames(path)?.next() {
            Some(frame) => Ok(frame?),
            None => Err(Failure::input("the file holds no frame".into()).in_file(path)),
        };
        paths.iter().map(first).collect()
    }

    /// For a file of which only the first frame is used. What follows it may be the rest of that frame, so it must be sound.
    pub fn note_later_frames(&self, path: &Path) -> Result<(), Failure> {
        let mut frames = self.reader.frames(path)?;
        if frames.skip_frame()? && frames.skip_frame()? {
            report::to_stderr(
                "note",
                &format!(
                    "{} holds several frames, and this takes the first: batch takes them all",
                    path.display()
                ),
            );
        }
        Ok(())
    }
}

/// The cell that the files give. `refusal` names what rules one out.
pub fn cell(inputs: &[Input], refusal: Option<&str>) -> Result<Option<PeriodicBox>, Failure> {
    let mut cells = inputs.iter().filter_map(|input| Some((input, input.data.periodic_box()?)));
    let Some((input, cell)) = cells.next() else {
        return Ok(None);
    };
    let has_mesh = inputs.iter().any(|input| input.data.kind() != BodyKind::Particles);
    let fault = match (
        refusal.or(has_mesh.then_some("a mesh or strands")),
        cells.find(|(_, other)| *other != cell),
    ) {
        (Some(what), _) => format!("its periodic cell is not supported with {what}"),
        (_, Some((other, _))) => format!("its periodic cell differs from that of {}", other.path.display()),
        (None, None) => return Ok(Some(cell)),
    };
    Err(Failure::input(fault).in_file(&input.path).with_hint(WITHOUT_CELL))
}

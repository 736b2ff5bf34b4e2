//! Reads a command's files into one frame of coordinates.

use std::path::Path;

use tangency::io::{Reader, Recentring};
use tangency::{BodyData, BodyKind, PeriodicBox};

use crate::failure::Failure;
use crate::input::Input;
use crate::report;

pub const MOVING_MESH: &str = "a mesh or strands, unless they are walls, given by --with";
pub const WITHOUT_CELL: &str = "add --ignore-cell to go on without the periodic cell";

/// How every file of a run is read.
#[derive(Clone, Copy)]
pub struct Loader {
    pub reader: Reader,
    /// What was taken from all positions.
    pub origin: [f64; 3],
}

impl Loader {
    /// Reads the first frame of each file.
    pub fn start(
        paths: &[&Path],
        reader: Reader,
        recentring: Recentring<'_>,
    ) -> Result<(Self, Vec<BodyData>), Failure> {
        let first = reader.first_frames(paths, recentring)?;
        let origin = first.origin();
        if origin != [0.0; 3] {
            let note = format!(
                "f32 would blur data so far from the origin, so it is recentred on {origin:?}; results are in the files' coordinates"
            );
            report::to_stderr("note", &note);
        }
        Ok((Self { reader: first.reader(), origin }, first.into_bodies()))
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
pub fn cell<'a>(
    mut inputs: impl Iterator<Item = &'a Input> + Clone,
    refusal: Option<&str>,
) -> Result<Option<PeriodicBox>, Failure> {
    let mut cells = inputs.clone().filter_map(|input| Some((input, input.data.periodic_box()?)));
    let Some((input, cell)) = cells.next() else {
        return Ok(None);
    };
    let has_mesh = inputs
        .any(|input| input.data.kind() != BodyKind::Particles && input.filter != input.filter.fixed(true));
    let fault = match (refusal.or(has_mesh.then_some(MOVING_MESH)), cells.find(|(_, other)| *other != cell)) {
        (Some(what), _) => format!("its periodic cell is not supported with {what}"),
        (_, Some((other, _))) => format!("its periodic cell differs from that of {}", other.path.display()),
        (None, None) => return Ok(Some(cell)),
    };
    Err(Failure::input(fault).in_file(&input.path).with_hint(WITHOUT_CELL))
}

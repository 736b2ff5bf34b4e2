//! `tangency batch`: the contacts in each frame of one moving body.

use std::path::PathBuf;

use clap::ValueEnum;
use tangency::io::OutputFile;
use tangency::{BodyData, BodyKind, UpdatePolicy};

use crate::detector::Detector;
use crate::failure::Failure;
use crate::options::{Proximity, Shared, length};
use crate::report;
use crate::summary::Summary;
use crate::task::{Goal, Input, Task};
use crate::{frames, verify};

#[derive(clap::Args)]
pub struct Args {
    /// A file for each frame, or a folder of them; numbered names are taken in order, 2 before 10
    #[arg(value_name = "FRAME", required = true)]
    frames: Vec<PathBuf>,

    #[command(flatten)]
    proximity: Proximity,

    #[command(flatten)]
    shared: Shared,

    /// How the trees follow the motion; the contacts are the same either way
    #[arg(long, value_enum, default_value_t = Update::Auto)]
    update: Update,

    /// Grow the trees' boxes by this much, and keep them until something leaves its own
    #[arg(long, value_name = "D", default_value_t = 0.0, value_parser = length, allow_hyphen_values = true)]
    skin: f32,
}

#[derive(Clone, Copy, ValueEnum)]
enum Update {
    /// Refit, and rebuild when the boxes have grown enough to slow the search
    Auto,
    /// Rebuild in every frame
    Rebuild,
    /// Never rebuild
    Refit,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let policy = match args.update {
        Update::Auto => UpdatePolicy::Auto,
        Update::Rebuild => UpdatePolicy::Rebuild,
        Update::Refit => UpdatePolicy::Refit,
    };
    let task = Task { policy, skin: args.skin, ..Task::new(&args.shared, Goal::Contacts(&args.proximity)) };
    let paths = frames::list(&args.frames)?;
    let mut out = args.shared.output_file(&paths)?.map(OutputFile::frames).transpose()?;
    let mut inputs = task.read_inputs(&paths[..1])?;
    let (engine, other) = args.shared.running.engines()?;
    let mut detector = Detector::new(engine, task, &inputs)?;
    let mut other = other.map(|engine| Detector::new(engine, task, &inputs)).transpose()?;

    let (mut found, mut verdict) = (0, Ok(()));
    for (frame, path) in (0..).zip(&paths) {
        if frame > 0 {
            let earlier = std::mem::replace(&mut inputs[0], task.read_moving(path)?).data;
            if inputs[0].data.kind() != BodyKind::Particles && !inputs[0].data.has_topology_of(&earlier) {
                report::to_stderr(
                    "note",
                    &format!("{} has other topology, so features are numbered anew", path.display()),
                );
            }
            [&mut detector]
                .into_iter()
                .chain(&mut other)
                .try_for_each(|detector| follow(detector, &earlier, &inputs))?;
        }
        let in_frame = |failure: Failure| failure.in_file(path);
        let (contacts, times) = detector.run(&inputs[..1]).map_err(in_frame)?;
        let mut agreement = Ok(());
        if let Some(other) = &mut other {
            let (theirs, _) = other.run(&inputs[..1]).map_err(in_frame)?;
            agreement =
                verify::compare(task, &inputs, [(&detector.engine, &contacts), (&other.engine, &theirs)])
                    .map_err(in_frame);
        }
        if let Some(out) = &mut out {
            out.write(frame, &contacts)?;
        }
        let verified_on = other.as_ref().filter(|_| agreement.is_ok()).map(|other| &other.engine);
        let summary = Summary {
            task,
            engine: &detector.engine,
            inputs: &inputs,
            contacts: &contacts,
            times: &times,
            verified_on,
        };
        report::to_stdout(&summary.of_frame(frame))?;
        (found, verdict) = (found + contacts.len(), verdict.and(agreement));
        detector.recycle(contacts);
    }
    if let Some(out) = out {
        out.finish()?;
    }
    if !args.shared.running.json {
        report::to_stdout(&format!("contacts  {found} in {} frames", paths.len()))?;
    }
    verdict.and(task.check_clear(found))
}

/// Readies the scene for a frame that may differ from the `earlier` one in more than its positions.
fn follow(detector: &mut Detector<'_>, earlier: &BodyData, inputs: &[Input]) -> Result<(), Failure> {
    let data = &inputs[0].data;
    if starts_afresh(data, earlier) {
        return detector.load(inputs);
    }
    if data.radii() == earlier.radii() { Ok(()) } else { detector.resize(&inputs[0]) }
}

fn starts_afresh(data: &BodyData, earlier: &BodyData) -> bool {
    !data.has_topology_of(earlier)
        || (data.radii().is_some(), data.radius()) != (earlier.radii().is_some(), earlier.radius())
}

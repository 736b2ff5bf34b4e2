//! `tangency detect` and `tangency intersect`: the contacts or crossings in one frame.

use std::path::PathBuf;

use tangency::io::Recentring;

use crate::detector::Detector;
use crate::failure::Failure;
use crate::gate::Gate;
use crate::input::Input;
use crate::limit::Limit;
use crate::loading::Loader;
use crate::options::SceneArgs;
use crate::outputs::Outputs;
use crate::summary::Summary;
use crate::task::{QueryKind, Task};
use crate::timing::Timing;
use crate::{interrupt, notes, report};

#[derive(clap::Args)]
pub struct Args {
    /// Meshes, strands or particles (.obj, .ply, .stl, .off, .glb, .vtk, .vtu, .csv, .npy, .xyz, .lammpstrj, or any as .gz); each file is a body, numbered from 0
    #[arg(value_name = "BODY", required = true)]
    bodies: Vec<PathBuf>,

    #[command(flatten)]
    shared: SceneArgs,

    #[command(flatten)]
    timing: Timing,
}

pub fn run(args: &Args, kind: QueryKind<'_>) -> Result<(), Failure> {
    let task = Task::new(&args.shared, kind);
    if args.timing.repeat.is_none() && task.proximity().is_some_and(|proximity| proximity.budget_ms.is_some())
    {
        return Err(Failure::input("--budget-ms adapts from run to run: add --repeat, or use batch".into()));
    }
    let outputs = args.shared.outputs(&args.bodies)?;
    let (loader, inputs) = task.read_inputs(&args.bodies, Recentring::IfDigitsLost)?;
    args.bodies.iter().try_for_each(|path| loader.note_later_frames(path))?;
    run_once(task, &loader, &inputs, outputs, None, &args.timing)
}

/// Runs the task on one frame, and reports it.
pub fn run_once(
    task: Task<'_>,
    loader: &Loader,
    inputs: &[Input],
    mut outputs: Outputs,
    limit: Option<Limit>,
    timing: &Timing,
) -> Result<(), Failure> {
    let mut gate = Gate::new(task, inputs)?;
    let (engine, other) = task.shared.running.engines()?;
    let mut detector = Detector::new(engine.clone(), task, inputs)?;
    let (contacts, times) = timing.measure(|earlier| {
        if let Some(earlier) = earlier {
            detector.recycle(earlier);
            detector.reset_sampler();
        }
        detector.run(inputs)
    })?;
    if let Some(table) = outputs.take_table(loader) {
        let table = table.numbered_as(inputs.iter().map(|input| &input.data));
        interrupt::deferred(|| table.write_contacts(&detector.scene, &contacts))?;
    }
    outputs.draw(&detector.scene, |picture| picture.contacts(&contacts))?;
    if let QueryKind::Crossings { .. } = task.kind {
        notes::closed_gaps(&contacts, inputs);
    }
    let limited = limit.map(|limit| limit.write(&mut detector, &inputs[0])).transpose()?;
    gate.add(None, contacts.len(), &mut detector, inputs)?;
    drop(detector);
    let mut verdict = Ok(());
    if let Some(other) = &other {
        let mut second = Detector::new(other.clone(), task, inputs)?;
        let (theirs, _) = second.run(inputs)?;
        verdict = task.verify(&second.scene, [(&engine, &contacts), (other, &theirs)]);
    }
    let verified_on = other.as_ref().filter(|_| verdict.is_ok());
    let summary =
        Summary { task, engine: &engine, inputs, contacts: &contacts, times: &times, verified_on, limited };
    report::to_stdout(&if task.shared.running.json { summary.json().to_string() } else { summary.text() })?;
    verdict.and(gate.verdict())
}

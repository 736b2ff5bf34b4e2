//! `tangency detect` and `tangency intersect`: the contacts or crossings in one frame.

use std::path::PathBuf;

use tangency::Contacts;
use tangency::io::OutputFile;

use crate::detector::Detector;
use crate::failure::Failure;
use crate::options::Shared;
use crate::report::{self, Summary, Times};
use crate::task::{Goal, Input, Task};
use crate::verify;

#[derive(clap::Args)]
pub struct Args {
    /// Meshes, strands or particles (.obj, .ply, .stl, .csv, .npy); each file is a body, numbered from 0
    #[arg(value_name = "BODY", required = true)]
    bodies: Vec<PathBuf>,

    #[command(flatten)]
    shared: Shared,

    #[command(flatten)]
    timing: Timing,
}

#[derive(clap::Args)]
pub struct Timing {
    /// After one warm-up, time N runs and report the median
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    repeat: Option<u32>,
}

pub fn run(args: &Args, goal: Goal<'_>) -> Result<(), Failure> {
    let task = Task::new(&args.shared, goal);
    if args.timing.repeat.is_none() && task.proximity().is_some_and(|proximity| proximity.budget_ms.is_some())
    {
        return Err(Failure::input("--budget-ms adapts from run to run: add --repeat, or use batch".into()));
    }
    let out = args.shared.output_file(&args.bodies)?;
    run_once(task, &task.read_inputs(&args.bodies)?, out, &args.timing)
}

/// Runs the task on one frame, and reports it.
pub fn run_once(
    task: Task<'_>,
    inputs: &[Input],
    out: Option<OutputFile>,
    timing: &Timing,
) -> Result<(), Failure> {
    let (engine, other) = task.shared.engines()?;
    let (contacts, times) = measure(Detector::new(engine.clone(), task, inputs)?, inputs, timing.repeat)?;
    let mut verdict = Ok(());
    if let Some(other) = &other {
        let (theirs, _) = Detector::new(other.clone(), task, inputs)?.run(inputs)?;
        verdict = verify::compare(task, inputs, [(&engine, &contacts), (other, &theirs)]);
    }
    if let Some(out) = out {
        out.write_contacts(&contacts)?;
    }
    let verified_on = other.as_ref().filter(|_| verdict.is_ok());
    let summary = Summary { task, engine: &engine, inputs, contacts: &contacts, times: &times, verified_on };
    report::to_stdout(&if task.shared.json { summary.json().to_string() } else { summary.text() })?;
    verdict.and(task.check_clear(contacts.len()))
}

/// Runs once, or once and then `repeat` times more. The times are the median run's.
fn measure(
    mut detector: Detector<'_>,
    inputs: &[Input],
    repeat: Option<u32>,
) -> Result<(Contacts, Times), Failure> {
    let (mut contacts, first) = detector.run(inputs)?;
    let mut runs = Vec::new();
    for _ in 0..repeat.unwrap_or(0) {
        detector.recycle(contacts);
        detector.forget_samples();
        let times;
        (contacts, times) = detector.run(inputs)?;
        runs.push(times);
    }
    runs.sort_by_key(|run| run.total);
    let median = runs.len() / 2;
    Ok((contacts, runs.into_iter().nth(median).unwrap_or(first)))
}

//! Takes a batch through its frames, holding only the present one and, for a sweep, the next.

use std::io::IsTerminal;
use std::ops::Range;
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};
use tangency::io::{EventCounter, EventCounts, FrameSequence, Recentring};
use tangency::{BodyKind, Contacts};

use super::table::Table;
use super::{Args, Query};
use crate::detector::Detector;
use crate::failure::Failure;
use crate::gate::Gate;
use crate::input::Input;
use crate::notes;
use crate::report::{self, counted};
use crate::summary::Summary;
use crate::task::Task;

struct Run<'a> {
    args: &'a Args,
    task: Task<'a>,
    sequence: FrameSequence,
    inputs: Vec<Input>,
    /// The frame that the last sweep ended in.
    ahead: Option<Input>,
    detector: Detector<'a>,
    /// With `--verify`.
    other: Option<Detector<'a>>,
    table: Option<Table>,
    gate: Gate<'a>,
    events: Option<EventCounter>,
    progress: ProgressBar,
    last: Option<Contacts>,
    /// The frames that were reported, their rows, and whether the backends agreed on them.
    finished: usize,
    found: usize,
    verdict: Result<(), Failure>,
}

pub fn all(args: &Args, task: Task<'_>, paths: &[PathBuf]) -> Result<(), Failure> {
    let mut outputs = args.shared.outputs(paths)?;
    // Every shard reads the first frame, which settles the origin.
    let (loader, inputs) =
        task.read_inputs(&paths[..1], Recentring::IfFar(paths)).map_err(|failure| failure.in_frame(0))?;
    let gate = Gate::new(task, &inputs).map_err(|failure| failure.in_frame(0))?;
    let (engine, other) = args.shared.running.engines()?;
    let shows_progress = std::io::stderr().is_terminal();
    let count =
        || loader.reader.sequence(paths).count_frames() as u32 - u32::from(args.query == Query::Sweep);
    let mut sequence = loader.reader.sequence(paths);
    if args.query == Query::Sweep && !(skip(&mut sequence) && skip(&mut sequence)) {
        return Err(Failure::input("a sweep needs two frames or more".into()));
    }
    let frames = match args.shard {
        Some(shard) => shard.frames(count()),
        None => 0..if shows_progress { count() } else { u32::MAX },
    };
    let mut run = Run {
        args,
        task,
        sequence: loader.reader.sequence(paths),
        ahead: None,
        detector: Detector::new(engine, task, &inputs)?,
        other: other.map(|engine| Detector::new(engine, task, &inputs)).transpose()?,
        inputs,
        table: outputs
            .take_table(&loader)
            .map(|file| Table::new(file, [paths, &args.shared.with].concat()))
            .transpose()?,
        gate,
        events: args.events.then(EventCounter::new),
        progress: if shows_progress { progress_bar(frames.len()) } else { ProgressBar::hidden() },
        last: None,
        finished: 0,
        found: 0,
        verdict: Ok(()),
    };
    let outcome = run.frames(frames);
    run.progress.finish_and_clear();
    if let Err(failure) = outcome {
        return Err(run.table.into_iter().fold(failure, |failure, table| table.abandon(failure)));
    }

    let Run { detector, table, gate, last, finished, found, verdict, .. } = run;
    // A shard with no frame has the columns of the others.
    let last = last.map_or_else(|| task.query(&mut detector.engine.scene(), None), Ok)?;
    if let Some(table) = table {
        if finished == 0 {
            table.write(0, &detector.scene, &last, &[])?;
        }
        table.finish()?;
    }
    outputs.draw(&detector.scene, |picture| picture.contacts(&last))?;
    if !args.shared.running.json {
        report::to_stdout(&format!("{:9} {found} in {}", task.rows(), counted(finished, "frame", "frames")))?;
    }
    verdict.and(gate.verdict())
}

/// Returns whether there was a frame. A bad one counts, and is left for its own shard to name.
fn skip(sequence: &mut FrameSequence) -> bool {
    sequence.skip_frame().unwrap_or(true)
}

fn count_events(
    counter: &mut EventCounter,
    contacts: &Contacts,
    detector: &Detector<'_>,
    input: &Input,
) -> tangency::Result<EventCounts> {
    let counts = counter.update(contacts, detector.moving_body(), &input.data)?;
    notes::events(input, counts);
    Ok(counts)
}

fn progress_bar(frames: usize) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{wide_bar} {pos}/{len} frames, {eta} left").expect("a sound template");
    ProgressBar::new(frames as u64).with_style(style)
}

impl Run<'_> {
    fn frames(&mut self, frames: Range<u32>) -> Result<(), Failure> {
        // Events need the frame before. Cut faces and welded vertices are settled by the frame in which their topology came.
        let first_run = frames.start.saturating_sub(self.events.is_some().into());
        let has_history = self.inputs[0].data.has_cut_faces() || self.inputs[0].welding.is_some();
        let first_read = if has_history { 0 } else { first_run };
        for frame in 0..if frames.is_empty() { 0 } else { frames.end } {
            let mut step = || {
                let is_there =
                    if frame == 0 || frame < first_read { skip(&mut self.sequence) } else { self.advance()? };
                Ok(is_there && (frame < first_run || self.query(frame, frames.contains(&frame))?))
            };
            // A sweep's bad frame is the one that it would end in.
            let outcome: Result<bool, Failure> = step();
            let at_fault = frame + u32::from(self.args.query == Query::Sweep && self.inputs[0].end.is_none());
            if !outcome.map_err(|failure| failure.in_frame(at_fault))? {
                break;
            }
        }
        Ok(())
    }

    fn read(&mut self) -> Result<Option<Input>, Failure> {
        let Some((data, path)) = self.sequence.next().transpose()?.zip(self.sequence.path()) else {
            return Ok(None);
        };
        let earlier = &self.inputs[0];
        self.gate.check_faces(earlier, path, &data)?;
        let mut input = self
            .progress
            .suspend(|| self.task.input(path, data, self.args.shared.filter(), Some(earlier)))?;
        self.task.share_cell(&mut input, &self.inputs[1..]);
        Ok(Some(input))
    }

    /// Returns whether there is another frame.
    fn advance(&mut self) -> Result<bool, Failure> {
        let Some(input) = self.ahead.take().map_or_else(|| self.read(), |ahead| Ok(Some(ahead)))? else {
            return Ok(false);
        };
        let earlier = std::mem::replace(&mut self.inputs[0], input).data;
        let Input { data, path, .. } = &self.inputs[0];
        if data.kind() != BodyKind::Particles && !data.has_topology_of(&earlier) {
            let note = format!("{} has other topology, so features are numbered anew", path.display());
            self.progress.suspend(|| report::to_stderr("note", &note));
        }
        let mut detectors = [&mut self.detector].into_iter().chain(&mut self.other);
        detectors.try_for_each(|detector| detector.update(&earlier, &self.inputs)).map(|()| true)
    }

    /// Returns false if a sweep has no frame to end in.
    fn query(&mut self, frame: u32, is_reported: bool) -> Result<bool, Failure> {
        if self.args.query == Query::Sweep {
            self.ahead = self.read()?;
            let Some(end) = &self.ahead else {
                return Ok(false);
            };
            let count = self.inputs[0].data.positions().len();
            self.progress.suspend(|| self.inputs[0].move_to(end))?;
            if self.inputs[0].data.positions().len() != count {
                let mut detectors = [&mut self.detector].into_iter().chain(&mut self.other);
                detectors.try_for_each(|detector| detector.load(&self.inputs))?;
            }
        }
        let Self { task, inputs, detector, other, .. } = self;
        let in_file = |failure: Failure| failure.in_file(&inputs[0].path);
        self.last.take().into_iter().for_each(|earlier| detector.recycle(earlier));
        let (contacts, times) = detector.run(&inputs[..1]).map_err(in_file)?;
        let count = |events| self.progress.suspend(|| count_events(events, &contacts, detector, &inputs[0]));
        let changes = self.events.as_mut().map(count).transpose()?;
        let mut agreement = Ok(());
        if let Some(other) = other {
            let (theirs, _) = other.run(&inputs[..1]).map_err(in_file)?;
            agreement =
                task.verify(&detector.scene, [(&detector.engine, &contacts), (&other.engine, &theirs)]);
        }
        if is_reported {
            self.gate.add(Some(frame), contacts.len(), detector, inputs).map_err(in_file)?;
            if let Some(table) = &self.table {
                table.write(frame, &detector.scene, &contacts, inputs)?;
            }
            if self.args.query == Query::Intersect {
                self.progress.suspend(|| notes::closed_gaps(&contacts, inputs));
            }
            let verified_on = other.as_ref().filter(|_| agreement.is_ok()).map(|other| &other.engine);
            let summary = Summary {
                task: *task,
                engine: &detector.engine,
                inputs,
                contacts: &contacts,
                times: &times,
                verified_on,
                limited: None,
            };
            (self.finished, self.found) = (self.finished + 1, self.found + contacts.len());
            self.progress
                .suspend(|| report::to_stdout(&summary.of_frame(frame, self.finished == 1, changes)))?;
            self.progress.inc(1);
            if self.verdict.is_ok() {
                self.verdict = agreement.map_err(|failure| in_file(failure).in_frame(frame));
            }
        }
        self.last = Some(contacts);
        Ok(true)
    }
}

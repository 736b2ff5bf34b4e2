//! `--fail-on-contact`, which also fails on what a query's rows cannot show.

use std::path::{Path, PathBuf};

use tangency::{BodyData, BodyKind, ContactQuery, CrossingQuery};

use crate::detector::Detector;
use crate::failure::Failure;
use crate::input::Input;
use crate::report::counted;
use crate::task::{QueryKind, Task};

/// What has been found so far. Without the flag it looks for nothing.
pub struct Gate<'a> {
    task: Task<'a>,
    rows: usize,
    /// An edge can pass through a triangle with no vertex or edge near another.
    crossings: usize,
    first_crossed: Option<u32>,
    /// The contacts of particles that are in only one frame of a sweep.
    unswept: usize,
    /// A body in which `intersect` can find nothing.
    faceless: Option<PathBuf>,
    /// Whether the first frame has been held against another.
    has_checked_first: bool,
}

impl<'a> Gate<'a> {
    /// Refuses inputs with which nothing could fail.
    pub fn new(task: Task<'a>, inputs: &[Input]) -> Result<Self, Failure> {
        if task.shared.fail_on_contact && task.shared.no_self && inputs.len() == 1 {
            return Err(Failure::input(
                "--fail-on-contact has nothing to test with --no-self and one body".into(),
            ));
        }
        let is_gate_on_crossings =
            task.shared.fail_on_contact && matches!(task.kind, QueryKind::Crossings { .. });
        let faceless =
            inputs.iter().find(|input| is_gate_on_crossings && input.data.kind() == BodyKind::Particles);
        let faceless = faceless.map(|input| input.path.clone());
        Ok(Self {
            task,
            rows: 0,
            crossings: 0,
            first_crossed: None,
            unswept: 0,
            faceless,
            has_checked_first: false,
        })
    }

    /// Refuses a frame that would pass only because its file, or the first frame's, was cut short.
    pub fn check_faces(&mut self, earlier: &Input, path: &Path, frame: &BodyData) -> Result<(), Failure> {
        let (now, before) = ((frame, path), (earlier.unwelded(), &*earlier.path));
        let orders = if std::mem::replace(&mut self.has_checked_first, true) { 1 } else { 2 };
        let is_cut = |[cut, whole]: &[(&BodyData, &Path); 2]| {
            self.task.shared.fail_on_contact && cut.0.has_lost_faces_of(whole.0)
        };
        let Some([(cut, cut_path), (whole, whole_path)]) =
            [[now, before], [before, now]].into_iter().take(orders).find(is_cut)
        else {
            return Ok(());
        };
        let size = |body: &BodyData| {
            format!("{} triangles and {} segments", body.triangles().len(), body.segments().len())
        };
        let message = format!(
            "it has lost its faces, so --fail-on-contact cannot pass it: it has {}, and {} has {}",
            size(cut),
            whole_path.display(),
            size(whole)
        );
        Err(Failure::input(message).in_file(cut_path))
    }

    /// Takes the frame on which `detector` has just found so many rows.
    pub fn add(
        &mut self,
        frame: Option<u32>,
        rows: usize,
        detector: &mut Detector<'_>,
        inputs: &[Input],
    ) -> Result<(), Failure> {
        if !self.task.shared.fail_on_contact {
            return Ok(());
        }
        self.rows += rows;
        // A sweep is tested at its start. A crossing that arises on the way is an impact.
        // In a periodic cell only particles move, and they cross nothing.
        let may_cross = detector.scene.triangle_count() > 0 && self.task.periodic_box(inputs)?.is_none();
        if !matches!(self.task.kind, QueryKind::Crossings { .. }) && may_cross {
            let crossings =
                detector.scene.crossings(&CrossingQuery::new().geometry(false).ordered(false))?.len();
            self.crossings += crossings;
            self.first_crossed = self.first_crossed.or(frame.filter(|_| crossings > 0));
        }
        // With no rows, the particles that were swept touch nothing at either end.
        for whole in inputs[0].unswept.iter().filter(|_| rows == 0) {
            let mut scene = detector.engine.scene();
            scene.set_periodic_box(whole.periodic_box())?;
            scene.add(whole.body(inputs[0].radius).filter(inputs[0].filter))?;
            inputs[1..].iter().try_for_each(|input| input.add_to(&mut scene).map(drop))?;
            self.unswept +=
                scene.contacts(&ContactQuery::new().margin(self.task.kind.margin()).geometry(false))?.len();
        }
        Ok(())
    }

    pub fn verdict(&self) -> Result<(), Failure> {
        let first = self.first_crossed.map_or(String::new(), |frame| format!(", first in frame {frame}"));
        let reasons = [
            (self.rows, format!("there are {}: {}", self.task.rows(), self.rows)),
            (
                self.crossings,
                format!("the bodies cross ({}{first})", counted(self.crossings, "crossing", "crossings")),
            ),
            (self.unswept, format!("particles that come or go have contacts: {}", self.unswept)),
        ];
        let reasons: Vec<_> =
            reasons.into_iter().filter(|&(count, _)| count > 0).map(|(_, reason)| reason).collect();
        if reasons.is_empty() {
            let message = "it has no faces or segments, so --fail-on-contact could find no crossing in it";
            return self
                .faceless
                .as_ref()
                .map_or(Ok(()), |path| Err(Failure::input(message.into()).in_file(path)));
        }
        Err(Failure::check(format!("--fail-on-contact, and {}", reasons.join(", and "))))
    }
}

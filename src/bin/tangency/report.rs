//! What the commands print. Unlike `println!`, nothing here panics on a closed pipe.

use std::io::{ErrorKind, Write};
use std::time::Duration;

use serde_json::{Map, Value, json};
use tangency::{Contact, Contacts, Engine, ImpactStatus, Stage};

use crate::failure::Failure;
use crate::task::{Input, Task};

pub fn to_stdout(text: &str) -> Result<(), Failure> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::input(format!("standard output: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn to_stderr(label: &str, text: &str) {
    // There is nowhere left to report a failure.
    let _ = writeln!(std::io::stderr(), "{label}: {text}");
}

/// The times of one run.
pub struct Times {
    pub total: Duration,
    pub stages: Vec<(Stage, Option<Duration>)>,
}

pub struct Summary<'a> {
    pub task: Task<'a>,
    pub engine: &'a Engine,
    pub inputs: &'a [Input],
    pub contacts: &'a Contacts,
    pub times: &'a Times,
    /// The engine that was found to agree.
    pub verified_on: Option<&'a Engine>,
}

impl Summary<'_> {
    pub fn json(&self) -> Value {
        let (stats, [vertices, triangles, _]) = (self.contacts.stats(), self.counts());
        let mut ms = Map::from_iter([("total".into(), milliseconds(self.times.total).into())]);
        ms.extend(
            self.times
                .stages
                .iter()
                .map(|(stage, time)| (stage.name().into(), time.map(milliseconds).into())),
        );
        let mut object = json!({
            "backend": self.engine.backend().to_string(),
            "device": self.engine.device_name(),
            "vertices": vertices,
            "triangles": triangles,
            "contacts": self.contacts.len(),
            "pair_tests": stats.pair_tests(),
            "nodes_visited": stats.nodes_visited(),
            "borderline_pairs": stats.borderline_pairs(),
            "features_rebuilt": stats.features_rebuilt(),
            "features_refitted": stats.features_refitted(),
            "dispatches": stats.dispatches(),
            "device_waits": stats.device_waits(),
            "bytes_read_back": stats.bytes_read_back(),
            "ms": ms,
        });
        if let Some(estimate) = self.contacts.estimate() {
            object["estimate"] = json!({
                "contacts": estimate.contacts(),
                "low": estimate.low(),
                "high": estimate.high(),
                "exact": estimate.is_exact(),
            });
        }
        if let Some(step) = self.contacts.safe_step() {
            let describe = |pair: Contact| {
                let (a, b) = (pair.a(), pair.b());
                json!({ "kind": pair.kind().name(), "body_a": a.body().index(), "a": a.index(), "body_b": b.body().index(), "b": b.index() })
            };
            object["safe_step"] = f64::from(step.fraction()).into();
            object["limiting_pair"] = step.limiting_pair().map(describe).into();
            object["stuck"] = step.stuck_pairs().count().into();
            object["status"] =
                self.statuses().map(|(status, count)| (status.name(), count)).into_iter().collect();
        }
        if let Some(other) = self.verified_on {
            object["verified_on"] = Value::from(other.device_name());
        }
        object
    }

    /// What `batch` prints for one frame.
    pub fn of_frame(&self, frame: u32) -> String {
        let file = self.inputs[0].path.display().to_string();
        if self.task.shared.json {
            let mut object = self.json();
            (object["frame"], object["file"]) = (frame.into(), file.into());
            return object.to_string();
        }
        let (count, time) = (self.contacts.len(), milliseconds(self.times.total));
        let heading = if frame == 0 { self.backend_line() + "\n" } else { String::new() };
        let verified = if self.verified_on.is_some() { ", verified" } else { "" };
        let (rows, estimate) =
            (self.task.rows(), self.estimate().map_or(String::new(), |text| format!("; {text}")));
        format!("{heading}frame {frame:<3} {count} {rows} in {time:.2} ms{verified} ({file}){estimate}")
    }

    pub fn text(&self) -> String {
        let stats = self.contacts.stats();
        let stages: Vec<_> = self
            .times
            .stages
            .iter()
            .filter_map(|(stage, time)| Some((stage, time.filter(|time| !time.is_zero())?)))
            .map(|(stage, time)| format!("{} {:.2}", stage.name(), milliseconds(time)))
            .collect();
        let mut lines = vec![
            format!("{:9} {} among {}", self.task.rows(), self.contacts.len(), self.scene_size()),
            self.backend_line(),
            format!("time      {:.2} ms ({})", milliseconds(self.times.total), stages.join(", ")),
            format!(
                "work      {} nodes visited, {} pair tests, {} borderline pairs",
                stats.nodes_visited(),
                stats.pair_tests(),
                stats.borderline_pairs()
            ),
        ];
        lines.splice(1..1, self.estimate().map(|text| format!("sampled   {text}")));
        lines.splice(1..1, self.sweep_lines());
        if self.engine.adapter().is_some() {
            let (dispatches, waits, bytes) =
                (stats.dispatches(), stats.device_waits(), stats.bytes_read_back());
            lines.push(format!("device    {dispatches} dispatches, {waits} waits, {bytes} bytes read back"));
        }
        if let Some(other) = self.verified_on {
            lines.push(format!(
                "verified  the same {} on {} ({})",
                self.task.rows(),
                other.backend(),
                other.device_name()
            ));
        }
        lines.join("\n")
    }

    fn statuses(&self) -> [(ImpactStatus, usize); 3] {
        let impacts = self.contacts.impacts().unwrap_or_default();
        [ImpactStatus::Hit, ImpactStatus::Touching, ImpactStatus::Unresolved]
            .map(|status| (status, impacts.iter().filter(|impact| impact.status() == status).count()))
    }

    fn sweep_lines(&self) -> Vec<String> {
        let Some(step) = self.contacts.safe_step() else {
            return Vec::new();
        };
        let statuses = self.statuses().map(|(status, count)| format!("{count} {status}")).join(", ");
        let limit =
            step.limiting_pair().map_or(String::new(), |pair| format!(", limited by {}", name_pair(&pair)));
        let mut lines =
            vec![format!("status    {statuses}"), format!("safe step {}{limit}", step.fraction())];
        if let Some(first) = step.stuck_pairs().next() {
            let count = step.stuck_pairs().count();
            lines.push(format!(
                "stuck     {count} start at distance zero and limit no step, first {}",
                name_pair(&first)
            ));
        }
        lines
    }

    fn estimate(&self) -> Option<String> {
        let estimate = self.contacts.estimate()?;
        if estimate.is_exact() {
            return Some("exact, since the whole answer fits in the budget".into());
        }
        let (contacts, low, high) = (estimate.contacts(), estimate.low(), estimate.high());
        Some(format!("about {contacts} in all, and from {low} to {high} at 95%"))
    }

    fn backend_line(&self) -> String {
        format!("backend   {} ({})", self.engine.backend(), self.engine.device_name())
    }

    fn scene_size(&self) -> String {
        let [vertices, triangles, segments] = self.counts();
        if triangles + segments == 0 {
            return counted(vertices, "particle", "particles");
        }
        let mut parts = vec![counted(vertices, "vertex", "vertices")];
        parts.extend((triangles > 0).then(|| counted(triangles, "triangle", "triangles")));
        parts.extend((segments > 0).then(|| counted(segments, "segment", "segments")));
        let last = parts.pop().unwrap_or_default();
        format!("{} and {last}", parts.join(", "))
    }

    /// Of vertices, triangles and segments.
    fn counts(&self) -> [usize; 3] {
        self.inputs.iter().fold([0; 3], |[vertices, triangles, segments], Input { data, .. }| {
            [
                vertices + data.positions().len(),
                triangles + data.triangles().len(),
                segments + data.segments().len(),
            ]
        })
    }
}

pub fn name_pair(pair: &Contact) -> String {
    let (first, second) = pair.kind().name().split_once('-').unwrap_or_default();
    let (a, b) = (pair.a(), pair.b());
    format!("{first} {} of {} and {second} {} of {}", a.index(), a.body(), b.index(), b.body())
}

pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

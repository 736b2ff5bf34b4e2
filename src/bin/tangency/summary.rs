//! What is printed of one frame's contacts, crossings or impacts.

use serde_json::{Value, json};
use tangency::io::EventCounts;
use tangency::{Contact, Contacts, Engine, FeatureKind, ImpactStatus};

use crate::input::Input;
use crate::limit::Limited;
use crate::report::{Report, escaped, milliseconds, name_pair_as};
use crate::task::Task;
use crate::timing::Times;

pub struct Summary<'a> {
    pub task: Task<'a>,
    pub engine: &'a Engine,
    pub inputs: &'a [Input],
    pub contacts: &'a Contacts,
    pub times: &'a Times,
    /// The engine that was found to agree.
    pub verified_on: Option<&'a Engine>,
    pub limited: Option<Limited>,
}

impl Summary<'_> {
    fn report(&self) -> Report<'_> {
        let Self { task, engine, inputs, contacts, times, verified_on, .. } = *self;
        Report {
            engine,
            inputs,
            rows: (task.rows(), contacts.len()),
            stats: contacts.stats(),
            times,
            verified_on,
        }
    }

    pub fn json(&self) -> Value {
        let mut object = self.report().json();
        if let Some(estimate) = self.contacts.estimate() {
            object["estimate"] = json!({
                "contacts": estimate.contacts(),
                "low": estimate.low(),
                "high": estimate.high(),
                "exact": estimate.is_exact(),
                "found_within_frames": estimate.found_within_frames(),
            });
        }
        if let Some(step) = self.contacts.safe_step() {
            let describe = |pair: Contact| {
                let ([body_a, body_b], [a, b]) =
                    ([pair.a(), pair.b()].map(|side| side.body().index()), self.indices(&pair));
                let mut object =
                    json!({ "kind": pair.kind().name(), "body_a": body_a, "a": a, "body_b": body_b, "b": b });
                if let Some(shift) = pair.shift() {
                    object["shift"] = json!(shift);
                }
                object
            };
            object["safe_step"] = f64::from(step.fraction()).into();
            object["limiting_pair"] = step.limiting_pair().map(describe).into();
            object["stuck"] = step.stuck_pairs().count().into();
            object["status"] =
                self.statuses().map(|(status, count)| (status.name(), count)).into_iter().collect();
        }
        if let Some(limited) = &self.limited {
            object["limit"] = limited.json();
        }
        object
    }

    /// What `batch` prints for one frame.
    pub fn of_frame(&self, frame: u32, is_first: bool, events: Option<EventCounts>) -> String {
        let file = self.inputs[0].path.display().to_string();
        if self.task.shared.running.json {
            let mut object = self.json();
            (object["frame"], object["file"]) = (frame.into(), file.into());
            if let Some(events) = events {
                let (began, continued, ended) = (events.began(), events.continued(), events.ended());
                object["events"] = json!({ "began": began, "continued": continued, "ended": ended });
            }
            return object.to_string();
        }
        let (count, time) = (self.contacts.len(), milliseconds(self.times.total));
        let heading = if is_first { self.report().backend_line() + "\n" } else { String::new() };
        let verified = if self.verified_on.is_some() { ", verified" } else { "" };
        let details = [
            self.estimate(),
            self.contacts.safe_step().map(|step| format!("safe step {}", step.fraction())),
            events.map(|events| format!("{} began, {} ended", events.began(), events.ended())),
        ];
        let details: String = details.into_iter().flatten().map(|detail| format!("; {detail}")).collect();
        format!(
            "{heading}frame {frame:<3} {count} {} in {time:.2} ms{verified} ({}){details}",
            self.task.rows(),
            escaped(&file)
        )
    }

    pub fn text(&self) -> String {
        let sampled = self.estimate().map(|text| format!("sampled   {text}"));
        self.report().text(
            self.sweep_lines()
                .into_iter()
                .chain(sampled)
                .chain(self.limited.as_ref().map(Limited::line))
                .collect(),
        )
    }

    /// As the rows give them.
    fn indices(&self, pair: &Contact) -> [u32; 2] {
        [pair.a(), pair.b()].map(|feature| match feature.kind() {
            FeatureKind::Vertex => {
                let indices = self.inputs[feature.body().index()].data.source_indices();
                indices.map_or(feature.index(), |indices| indices[feature.index() as usize])
            }
            _ => feature.index(),
        })
    }

    fn name(&self, pair: &Contact) -> String {
        name_pair_as(pair, self.indices(pair))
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
            step.limiting_pair().map_or(String::new(), |pair| format!(", limited by {}", self.name(&pair)));
        let mut lines =
            vec![format!("status    {statuses}"), format!("safe step {}{limit}", step.fraction())];
        if let Some(first) = step.stuck_pairs().next() {
            let count = step.stuck_pairs().count();
            lines.push(format!(
                "stuck     {count} start at distance zero and limit no step, first {}",
                self.name(&first)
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
}

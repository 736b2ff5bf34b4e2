//! What the commands print. Unlike `println!`, nothing here panics on a closed pipe.

use std::io::{ErrorKind, Write};
use std::time::Duration;

use serde_json::{Map, Value, json};
use tangency::{Contact, Engine, Stats};

use crate::failure::Failure;
use crate::input::Input;
use crate::timing::Times;

pub fn to_stdout(text: &str) -> Result<(), Failure> {
    match writeln!(std::io::stdout(), "{}", escaped_lines(text)) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::input(format!("standard output: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn to_stderr(label: &str, text: &str) {
    lines_to_stderr(&format!("{label}: {}", escaped(text)));
}

pub fn lines_to_stderr(text: &str) {
    // There is nowhere left to report a failure.
    let _ = writeln!(std::io::stderr(), "{}", escaped_lines(text));
}

/// Spells out the characters that a terminal would act on, or that XML forbids. The form is JSON's, so
/// a JSON text keeps its meaning.
pub fn escaped(text: &str) -> String {
    let mut plain = String::new();
    for letter in text.chars() {
        let reorders_text = matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if letter.is_control() || reorders_text || matches!(letter, '\u{fffe}' | '\u{ffff}') {
            plain += &format!("\\u{:04x}", u32::from(letter));
        } else {
            plain.push(letter);
        }
    }
    plain
}

fn escaped_lines(text: &str) -> String {
    text.split('\n').map(escaped).collect::<Vec<_>>().join("\n")
}

/// What every query reports of itself.
pub struct Report<'a> {
    pub engine: &'a Engine,
    pub inputs: &'a [Input],
    /// What the rows are called, and how many they are.
    pub rows: (&'static str, usize),
    pub stats: &'a Stats,
    pub times: &'a Times,
    /// The engine that was found to agree.
    pub verified_on: Option<&'a Engine>,
}

impl Report<'_> {
    pub fn json(&self) -> Value {
        let (stats, [vertices, triangles, _]) = (self.stats, self.counts());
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
            "contacts": self.rows.1,
            "pair_tests": stats.pair_tests(),
            "pairs_reused": stats.pairs_reused(),
            "nodes_visited": stats.nodes_visited(),
            "borderline_pairs": stats.borderline_pairs(),
            "features_rebuilt": stats.features_rebuilt(),
            "features_refitted": stats.features_refitted(),
            "dispatches": stats.dispatches(),
            "dispatches_skipped": stats.dispatches_skipped(),
            "device_waits": stats.device_waits(),
            "bytes_uploaded": stats.bytes_uploaded(),
            "bytes_read_back": stats.bytes_read_back(),
            "ms": ms,
        });
        if let Some(other) = self.verified_on {
            object["verified_on"] = Value::from(other.device_name());
        }
        object
    }

    /// `details` come after the first line.
    pub fn text(&self, details: Vec<String>) -> String {
        let (stats, (rows, count)) = (self.stats, self.rows);
        let stages: Vec<_> = self
            .times
            .stages
            .iter()
            .filter_map(|(stage, time)| Some((stage, time.filter(|time| !time.is_zero())?)))
            .map(|(stage, time)| format!("{} {:.2}", stage.name(), milliseconds(time)))
            .collect();
        let mut lines = vec![
            format!("{rows:9} {count} among {}", self.scene_size()),
            self.backend_line(),
            format!("time      {:.2} ms ({})", milliseconds(self.times.total), stages.join(", ")),
            format!(
                "work      {} nodes visited, {} pair tests, {} borderline pairs",
                stats.nodes_visited(),
                stats.pair_tests(),
                stats.borderline_pairs()
            ),
        ];
        lines.splice(1..1, details);
        if self.engine.adapter().is_some() {
            let (dispatches, waits, bytes) =
                (stats.dispatches(), stats.device_waits(), stats.bytes_read_back());
            lines.push(format!("device    {dispatches} dispatches, {waits} waits, {bytes} bytes read back"));
        }
        if let Some(other) = self.verified_on {
            lines.push(format!("verified  the same {rows} on {} ({})", other.backend(), other.device_name()));
        }
        lines.join("\n")
    }

    pub fn backend_line(&self) -> String {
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

/// By the features' numbers in the scene.
pub fn name_pair(pair: &Contact) -> String {
    name_pair_as(pair, [pair.a().index(), pair.b().index()])
}

pub fn name_pair_as(pair: &Contact, [a, b]: [u32; 2]) -> String {
    let (first, second) = pair.kind().name().split_once('-').unwrap_or_default();
    format!("{first} {a} of {} and {second} {b} of {}", pair.a().body(), pair.b().body())
}

pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

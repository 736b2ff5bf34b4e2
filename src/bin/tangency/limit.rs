//! `tangency sweep --limit`: the moving body with each vertex taken as far as is safe.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tangency::SweepQuery;
use tangency::io::OutputFile;

use crate::detector::Detector;
use crate::failure::Failure;
use crate::input::Input;
use crate::interrupt;
use crate::outputs::refuse_overwrite;
use crate::report::{counted, name_pair};

pub struct Limit {
    file: OutputFile,
    query: SweepQuery,
}

/// What is printed of it.
pub struct Limited {
    slowed: usize,
    frozen: usize,
    /// Of the sum of the distances that the vertices were to move.
    kept: f64,
    unsaved: usize,
    first_unsaved: Option<String>,
}

impl Limit {
    pub fn new(path: &Path, inputs: &[PathBuf], query: SweepQuery) -> Result<Self, Failure> {
        refuse_overwrite("--limit", Some(path), inputs)?;
        Ok(Self { file: OutputFile::new(path)?, query })
    }

    /// The detector's scene has the motion of `moving`.
    pub fn write(self, detector: &mut Detector<'_>, moving: &Input) -> Result<Limited, Failure> {
        let (limited, body) = (detector.scene.limit_motion(&self.query)?, detector.moving_body());
        let (fractions, positions, [starts, ends]) =
            (limited.fractions(body)?, limited.positions(body)?, moving.frames());
        interrupt::deferred(|| {
            Ok::<_, Failure>(self.file.write_body(&moving.data.with_positions(positions)?)?)
        })?;
        let travel = |ends: &[[f32; 3]]| -> f64 {
            let widen = |point: &[f32; 3]| tangency::glam::Vec3::from(*point).as_dvec3();
            starts.iter().zip(ends).map(|(start, end)| widen(start).distance(widen(end))).sum()
        };
        let (unsaved, whole) = (limited.unsaved_pairs(), travel(ends));
        Ok(Limited {
            slowed: fractions.iter().filter(|&&fraction| fraction < 1.0).count(),
            frozen: fractions.iter().filter(|&&fraction| fraction == 0.0).count(),
            kept: if whole > 0.0 { travel(positions) / whole } else { 1.0 },
            unsaved: unsaved.len(),
            first_unsaved: unsaved.get(0).as_ref().map(name_pair),
        })
    }
}

impl Limited {
    pub fn json(&self) -> Value {
        json!({ "slowed": self.slowed, "frozen": self.frozen, "kept": self.kept, "unsaved": self.unsaved })
    }

    pub fn line(&self) -> String {
        let unsaved = self
            .first_unsaved
            .as_ref()
            .map_or(String::new(), |first| format!("; {} cannot be saved, first {first}", self.unsaved));
        let (slowed, kept) = (counted(self.slowed, "vertex", "vertices"), 100.0 * self.kept);
        format!(
            "limit     {slowed} slowed, {} of them frozen; {kept:.1}% of the motion is kept{unsaved}",
            self.frozen
        )
    }
}

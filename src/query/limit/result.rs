//! The result of limiting a motion.

use std::ops::Range;

use super::motion::Motion;
use crate::query::contacts::Contacts;
use crate::types::{BodyId, FeatureKind, Result, Stats, memory};

/// For each vertex, how much of its motion it can make together with all the others.
#[derive(Clone, Debug)]
#[doc(alias("safe_step", "impact_zones", "truncate"))]
pub struct LimitedMotion {
    fractions: Vec<f32>,
    positions: Vec<[f32; 3]>,
    unsaved: Contacts,
}

impl LimitedMotion {
    pub(super) fn new(Motion { fractions, ends, .. }: Motion, unsaved: Contacts) -> Result<Self> {
        let mut positions = Vec::new();
        memory::extend(&mut positions, ends.iter().map(|&[x, y, z, _]| [x, y, z]))?;
        Ok(Self { fractions, positions, unsaved })
    }

    /// For each of a body's vertices, from 0 to 1. A fixed body's are all 1.
    ///
    /// # Errors
    /// If the scene did not have the body.
    pub fn fractions(&self, body: BodyId) -> Result<&[f32]> {
        Ok(&self.fractions[self.vertices(body)?])
    }

    /// Where those fractions take the vertices. It is the paths to these very positions that were found safe, so use them
    /// rather than rounding your own.
    ///
    /// # Errors
    /// If the scene did not have the body.
    pub fn positions(&self, body: BodyId) -> Result<&[[f32; 3]]> {
        Ok(&self.positions[self.vertices(body)?])
    }

    /// The pairs that still collide, and would even if their vertices stood still: a fixed body runs into them, or their cores
    /// touch at the start. They are in order, and have no geometry.
    pub fn unsaved_pairs(&self) -> &Contacts {
        &self.unsaved
    }

    /// The time and work of all its sweeps.
    pub fn stats(&self) -> &Stats {
        self.unsaved.stats()
    }

    fn vertices(&self, body: BodyId) -> Result<Range<usize>> {
        let numbering = &self.unsaved.numbering;
        Ok(numbering.bodies()[numbering.place(body)?].numbers(FeatureKind::Vertex))
    }
}

//! What a query asks of its results.

use crate::geometry::aabb::Aabb;
use crate::types::{Error, Result};

/// The options that every query has for its output.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Output {
    pub geometry: bool,
    pub ordered: bool,
    pub merged: bool,
    /// For surface contacts, the crease angle.
    pub surface: Option<f32>,
    pub bounds_only: bool,
    /// Whether crossings include an edge and a face that share a vertex.
    pub adjacent: bool,
    /// Whether each contact must have its periodic shift.
    pub shifts: bool,
    pub region: Option<Aabb>,
    pub limit: u64,
}

pub(crate) fn check_limit(found: u64, limit: u64) -> Result<()> {
    if found > limit {
        return Err(Error::TooManyContacts { limit });
    }
    Ok(())
}

impl Default for Output {
    fn default() -> Self {
        Self {
            geometry: true,
            ordered: true,
            merged: false,
            surface: None,
            bounds_only: false,
            adjacent: false,
            shifts: false,
            region: None,
            limit: 100_000_000,
        }
    }
}

impl Output {
    /// Whether all that is asked is whether there is a pair. Exceeding the limit is then the usual outcome, and no mistake.
    pub fn stops_at_first(&self) -> bool {
        self.limit == 0
    }

    /// For surface contacts, the tangent of half the crease angle. The series is the same on every platform, and good to 0.1%.
    #[inline]
    pub fn crease_slope(&self) -> Option<f32> {
        self.surface.map(|angle| angle * (0.5 + angle * angle * (1.0 / 24.0 + angle * angle / 240.0)))
    }

    /// The region with finite corners, or all of space. Traversals skip the query leaves outside it.
    pub fn finite_region(&self) -> Aabb {
        let region = self.region.unwrap_or([[f32::MIN; 3], [f32::MAX; 3]]);
        region.map(|corner| corner.map(|at| at.clamp(f32::MIN, f32::MAX)))
    }
}

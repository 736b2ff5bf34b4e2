//! The outcome of a resident recording.

use std::fmt;

use crate::bodies::Numbering;
use crate::gpu::resident::Report;
use crate::types::{Element, Error, FeatureKind, Result, Stats};

/// The flags of `TangencyStatus`.
const OVERFLOW: u32 = 1;
const UNFINISHED: u32 = 2;

/// How a recording went, as the host sees it.
#[derive(Clone)]
pub struct ResidentStatus {
    pub(super) report: Report,
    bad_position: Option<Element>,
    stats: Stats,
}

impl ResidentStatus {
    pub(super) fn new(report: Report, stats: Stats, numbering: &Numbering) -> Self {
        let vertex = report.bad_vertex().map(|vertex| numbering.feature(FeatureKind::Vertex, vertex));
        Self {
            report,
            stats,
            bad_position: vertex
                .map(|vertex| Element::Vertex { body: vertex.body(), index: vertex.index() as usize }),
        }
    }

    /// Whether the buffers hold every contact. If not, kernels saw none.
    pub fn is_complete(&self) -> bool {
        self.report.published.flags == 0
    }

    /// How many contacts there are, borderline pairs included: the capacity that they need. If the search
    /// is unfinished, there are at least so many.
    pub fn needed(&self) -> u64 {
        self.report.published.needed.into()
    }

    /// How many recordings so far were not complete, earlier substeps included.
    pub fn missed(&self) -> u64 {
        self.report.published.missed.into()
    }

    /// Whether the contacts exceeded the capacity.
    pub fn has_overflowed(&self) -> bool {
        self.report.published.flags & OVERFLOW != 0
    }

    /// Whether the search overflowed its working buffers.
    pub fn is_unfinished(&self) -> bool {
        self.report.published.flags & UNFINISHED != 0
    }

    /// The first vertex from a buffer whose position is not finite or is out of range.
    pub fn bad_position(&self) -> Option<Element> {
        self.bad_position
    }

    /// The work that the recording took, as the device counted it: pair tests, pairs reused and dispatches skipped among it.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// The status as an error, unless it is complete.
    ///
    /// # Errors
    /// [`Error::BadPosition`] or [`Error::NeedsRoom`].
    pub fn check(&self) -> Result<()> {
        match self.bad_position {
            Some(element) => Err(Error::BadPosition { element }),
            None if self.is_complete() => Ok(()),
            None => Err(Error::NeedsRoom { contacts: self.needed() }),
        }
    }
}

impl fmt::Debug for ResidentStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ResidentStatus")
            .field("needed", &self.needed())
            .field("missed", &self.missed())
            .field("has_overflowed", &self.has_overflowed())
            .field("is_unfinished", &self.is_unfinished())
            .field("bad_position", &self.bad_position)
            .finish()
    }
}

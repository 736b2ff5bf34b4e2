//! The outcome of a resident recording.

use std::fmt;

use crate::bodies::Numbering;
use crate::gpu::resident::{Report, Resident};
use crate::types::{Element, Error, FeatureKind, Pending, Result, Stats};

/// The flags of `TangencyStatus`.
const OVERFLOW: u32 = 1;
const UNFINISHED: u32 = 2;

/// How a recording went, as the host sees it.
#[derive(Clone)]
pub struct ResidentStatus {
    report: Report,
    bad_position: Option<Element>,
    stats: Stats,
}

impl ResidentStatus {
    pub(super) fn new(report: Report, stats: Stats, numbering: &Numbering) -> Self {
        let vertex = report.bad_vertex().map(|vertex| numbering.feature(FeatureKind::Vertex, vertex));
        let vertex =
            vertex.map(|vertex| Element::Vertex { body: vertex.body(), index: vertex.index() as usize });
        let bad_position =
            vertex.or(report.bad_query().map(|index| Element::Query { index: index as usize }));
        Self { report, stats, bad_position }
    }

    /// Of the last recording, which had this `numbering`.
    pub(super) fn start(resident: &Resident, numbering: &Numbering) -> Pending<Self> {
        let numbering = numbering.clone();
        resident.start_reading(None).map(move |(report, found)| Self::new(report, found.stats, &numbering))
    }

    pub(super) fn make_room(&self, resident: &mut Resident) -> Result<bool> {
        self.check_values()?;
        resident.make_room(&self.report)
    }

    fn check_values(&self) -> Result<()> {
        match self.bad_position {
            Some(element @ Element::Query { .. }) => Err(Error::BadQuery { element }),
            Some(element) => Err(Error::BadPosition { element }),
            None => Ok(()),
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

    /// The first vertex from a buffer whose position or radius is not finite or is out of range, or else the first such ray or point.
    pub fn bad_position(&self) -> Option<Element> {
        self.bad_position
    }

    /// For a sweep, the largest fraction of the motion that is free of collision. It is 0 unless the status is complete, and
    /// for any query that has no [impacts](crate::ResidentContacts::impacts).
    pub fn safe_step(&self) -> f32 {
        self.report.published.safe_step
    }

    /// For a limit, how many pairs a fixed body runs into whatever their other vertices do, or have cores that touch at the start.
    pub fn unsaved_pairs(&self) -> u64 {
        self.report.published.unsaved.into()
    }

    /// For a limit, whether its rounds ran out. Its positions are safe even so, but slower than they had to be.
    /// [`make_room`](crate::ResidentContacts::make_room) gives later recordings more.
    pub fn is_cut_short(&self) -> bool {
        self.report.published.is_cut_short == 1
    }

    /// For sampled contacts, the sum of their weights: an estimate of how many there are in all.
    pub fn estimate(&self) -> f32 {
        self.report.published.estimate
    }

    /// The work that the recording took, as the device counted it: pair tests, pairs reused and dispatches skipped among it.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// The status as an error, unless it is complete.
    ///
    /// # Errors
    /// [`Error::BadPosition`], [`Error::BadQuery`] or [`Error::NeedsRoom`].
    pub fn check(&self) -> Result<()> {
        self.check_values()?;
        if self.is_complete() { Ok(()) } else { Err(Error::NeedsRoom { contacts: self.needed() }) }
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

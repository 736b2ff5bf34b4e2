//! Contacts that stay on the GPU. docs/resident.md shows their use.

use std::fmt;
use std::sync::Arc;

use super::Scene;
use super::numbering::Numbering;
use crate::geometry::solid::Solid;
use crate::gpu::resident::{Report, Resident, Source};
use crate::job::{Output, Stamp};
use crate::query::Detail;
use crate::{
    BodyId, BodyKind, ContactQuery, Contacts, Element, Error, FeatureKind, Pending, Result, Stats,
    UpdatePolicy,
};

/// WGSL that decodes [`ResidentContacts`]. Put it before your own shader's source.
pub const CONTACTS_WGSL: &str = include_str!("../../shaders/contacts.wgsl");

/// The flags of `TangencyStatus`.
const OVERFLOW: u32 = 1;
const UNFINISHED: u32 = 2;

/// Where a body's positions lie in a storage buffer, as three `f32` each.
#[derive(Clone, Debug)]
#[must_use]
pub struct PositionBuffer {
    buffer: wgpu::Buffer,
    offset: u64,
    stride: u64,
}

impl PositionBuffer {
    /// From the buffer's start and 16 bytes apart, as an array of `vec3<f32>` or `vec4<f32>` has them.
    pub fn new(buffer: &wgpu::Buffer) -> Self {
        Self { buffer: buffer.clone(), offset: 0, stride: 16 }
    }

    /// The bytes before the first position: a multiple of 4.
    pub fn offset(self, offset: u64) -> Self {
        Self { offset, ..self }
    }

    /// The bytes from one position to the next: a multiple of 4, and at least 12.
    pub fn stride(self, stride: u64) -> Self {
        Self { stride, ..self }
    }

    fn fault(&self, count: usize) -> Option<&'static str> {
        let end = (count as u64 - 1)
            .checked_mul(self.stride)
            .and_then(|last| last.checked_add(self.offset)?.checked_add(12));
        let checks = [
            (self.buffer.usage().contains(wgpu::BufferUsages::STORAGE), "it lacks the usage STORAGE"),
            ((self.offset | self.stride).is_multiple_of(4), "the offset and stride must be multiples of 4"),
            (self.stride >= 12, "the stride must be at least 12"),
            (end.is_some_and(|end| end <= self.buffer.size()), "it ends before the last position"),
        ];
        checks.into_iter().find(|(holds, _)| !holds).map(|(_, fault)| fault)
    }
}

/// A contact query's buffers on the GPU, which [`Scene::record`] fills and your kernels bind.
pub struct ResidentContacts {
    resident: Resident,
    scene: Stamp,
    query: ContactQuery,
    sources: Vec<(BodyId, PositionBuffer)>,
    /// Of the scene as it was last recorded.
    numbering: Numbering,
    solids: Arc<Vec<Solid>>,
}

/// How a recording went, as the host sees it.
#[derive(Clone)]
pub struct ResidentStatus {
    report: Report,
    bad_position: Option<Element>,
}

impl Scene {
    /// Makes buffers with room for `capacity` contacts.
    ///
    /// # Errors
    /// On the CPU backend, for a query that merges or has a region, and if one binding cannot hold so many.
    pub fn resident_contacts(&self, query: &ContactQuery, capacity: u64) -> Result<ResidentContacts> {
        let device = self
            .runner
            .device()
            .ok_or(Error::Unsupported { what: "leaving contacts on the GPU with the CPU backend" })?;
        if query.output.merged || query.output.region.is_some() {
            return Err(Error::Unsupported { what: "merging or a region for contacts left on the GPU" });
        }
        let output = Output { geometry: query.output.geometry && !query.output.bounds_only, ..query.output };
        Ok(ResidentContacts {
            resident: Resident::new(device, output, capacity)?,
            scene: self.made,
            query: ContactQuery { output, ..query.clone() },
            sources: Vec::new(),
            numbering: Numbering::default(),
            solids: Arc::default(),
        })
    }

    /// Records the query into your encoder. It neither submits nor waits, and once its buffers fit the scene it
    /// allocates none. The result counts the work that was recorded.
    ///
    /// Submit every recording, and in order. Several may share a submit, but what the host changes in the
    /// scene goes through the queue and so reaches them all: submit before you change it.
    ///
    /// # Errors
    /// If a buffer cannot give its body's positions, the scene is periodic and has such a buffer, the
    /// contacts are of another scene, or as for [`contacts`](Self::contacts).
    pub fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        contacts: &mut ResidentContacts,
    ) -> Result<Stats> {
        if contacts.scene != self.made {
            return Err(Error::Unsupported { what: "recording into the contacts of another scene" });
        }
        contacts
            .sources
            .retain(|(body, _)| body.index() >= self.next_id.index() || self.numbering.place(*body).is_ok());
        let (mut job, mut sources) = (self.contact_job(&contacts.query)?, Vec::new());
        for (body, positions) in &contacts.sources {
            let place = self.numbering.place(*body)?;
            let numbered = &self.numbering.bodies()[place];
            let vertices = numbered.numbers(FeatureKind::Vertex);
            if self.wrapping.is_some() || numbered.topology.kind == BodyKind::Boxes {
                return Err(Error::Unsupported {
                    what: "taking positions from a buffer for boxes or in a periodic box",
                });
            }
            if vertices.is_empty() {
                continue;
            }
            if let Some(reason) = positions.fault(vertices.len()) {
                return Err(Error::InvalidBuffer { body: *body, reason });
            }
            for set in job
                .sets
                .iter_mut()
                .zip(self.arrangement.holds(place))
                .filter_map(|(set, holds)| holds.then_some(set))
            {
                set.moved = Stamp::now();
            }
            sources.push(Source {
                buffer: &positions.buffer,
                offset: positions.offset,
                stride: positions.stride,
                vertices,
            });
        }
        // Only a readback could tell when refits have worn a tree.
        if job.upkeep.policy == UpdatePolicy::Auto {
            job.upkeep.policy = UpdatePolicy::Rebuild;
        }
        let stats = contacts.resident.record(encoder, job, &sources)?;
        (contacts.numbering, contacts.solids) = (self.numbering.clone(), Arc::clone(&self.solids));
        Ok(stats)
    }
}

impl ResidentContacts {
    /// Has each recording take a body's positions from a buffer, as it is at that point in the encoder. Radii,
    /// other bodies and other queries keep to what the scene was given.
    pub fn set_positions(&mut self, body: BodyId, positions: PositionBuffer) {
        self.sources.retain(|(other, _)| *other != body);
        self.sources.push((body, positions));
    }

    /// A `TangencyStatus`, which starts with the arguments of an indirect dispatch.
    pub fn status(&self) -> &wgpu::Buffer {
        self.resident.buffers()[0]
    }

    /// A `TangencyKey` for each contact, laid out as a [`ContactKey`](crate::ContactKey). Borderline pairs are among them, flagged.
    pub fn keys(&self) -> &wgpu::Buffer {
        self.resident.buffers()[1]
    }

    /// A `TangencyGeometry` for each contact, if the query asks for it.
    pub fn geometry(&self) -> &wgpu::Buffer {
        self.resident.buffers()[2]
    }

    /// How many contacts there is room for.
    pub fn capacity(&self) -> u64 {
        self.resident.capacity.into()
    }

    /// Starts reading the status of the last recording, which must have been submitted. Later frames need not wait for it.
    pub fn start_status(&self) -> Pending<ResidentStatus> {
        let numbering = self.numbering.clone();
        self.resident.start_reading(false).map(move |(report, _)| ResidentStatus::new(report, &numbering))
    }

    /// As [`start_status`](Self::start_status), for the contacts themselves. Borderline pairs are settled, so
    /// they are those that [`Scene::contacts`] gives for the same positions. It fails unless the status is complete.
    pub fn start_contacts(&self) -> Pending<Contacts> {
        let (numbering, solids) = (self.numbering.clone(), Arc::clone(&self.solids));
        let detail = if self.query.output.geometry { Detail::Geometry } else { Detail::Nothing };
        self.resident.start_reading(true).and_then(move |(report, found)| {
            ResidentStatus::new(report, &numbering).check()?;
            Ok(Contacts { found, numbering, solids, detail, is_swept: false })
        })
    }

    /// Grows whatever a status shows to be too small for its own recording, or the capacity for any before it, for the recordings that follow. Returns whether the
    /// keys and geometry are new buffers, to be bound again.
    ///
    /// # Errors
    /// If the status has a bad position, the contacts exceed the query's limit or one binding, or the device fails.
    pub fn make_room(&mut self, status: &ResidentStatus) -> Result<bool> {
        status.bad_position.map_or(Ok(()), |element| Err(Error::BadPosition { element }))?;
        self.resident.make_room(&status.report)
    }
}

impl ResidentStatus {
    fn new(report: Report, numbering: &Numbering) -> Self {
        let vertex = report.bad_vertex().map(|vertex| numbering.feature(FeatureKind::Vertex, vertex));
        Self {
            report,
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

    /// Whether there were more contacts than room for them.
    pub fn has_overflowed(&self) -> bool {
        self.report.published.flags & OVERFLOW != 0
    }

    /// Whether the search lacked working room.
    pub fn is_unfinished(&self) -> bool {
        self.report.published.flags & UNFINISHED != 0
    }

    /// The first vertex from a buffer whose position is not finite or is out of range.
    pub fn bad_position(&self) -> Option<Element> {
        self.bad_position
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

impl fmt::Debug for ResidentContacts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ResidentContacts").field("capacity", &self.capacity()).finish_non_exhaustive()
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

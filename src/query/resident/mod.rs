//! Contacts that stay on the GPU. docs/resident.md shows their use.

mod positions;
mod status;

use std::fmt;
use std::sync::Arc;

pub use positions::PositionBuffer;
pub use status::ResidentStatus;

use super::contacts::{self, ContactQuery, Contacts, Detail};
use super::context::QueryContext;
use super::support::{self, Aspect};
use crate::bodies::Numbering;
use crate::geometry::obb::Obb;
use crate::gpu::resident::Resident;
use crate::job::Output;
use crate::types::{BodyId, BodyKind, Error, FeatureKind, Pending, Result, Revision, Stats};

/// WGSL that decodes [`ResidentContacts`]. Put it before your own shader's source.
pub const CONTACTS_WGSL: &str = include_str!("../../../shaders/shared/contacts.wgsl");

/// A contact query's buffers on the GPU, which [`Scene::record`](crate::Scene::record) fills and your kernels bind.
pub struct ResidentContacts {
    resident: Resident,
    scene: Revision,
    query: ContactQuery,
    sources: Vec<(BodyId, PositionBuffer)>,
    /// Of the scene as it was last recorded.
    numbering: Numbering,
    obbs: Arc<Vec<Obb>>,
}

impl ResidentContacts {
    /// `scene` tells the context's scene from every other.
    pub(crate) fn new(
        context: &QueryContext,
        scene: Revision,
        query: &ContactQuery,
        capacity: u64,
    ) -> Result<Self> {
        let on_cpu = Error::Unsupported { what: "leaving contacts on the GPU with the CPU backend" };
        let device = context.runner.device().ok_or(on_cpu)?;
        support::check(&[Aspect::Resident, Aspect::Contacts], &context.bodies, &query.output)?;
        let output = Output { geometry: query.output.geometry && !query.output.bounds_only, ..query.output };
        Ok(Self {
            resident: Resident::new(device, output, capacity)?,
            scene,
            query: ContactQuery { output, ..query.clone() },
            sources: Vec::new(),
            numbering: Numbering::default(),
            obbs: Arc::default(),
        })
    }

    pub(crate) fn record(
        &mut self,
        context: &mut QueryContext,
        scene: Revision,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<Stats> {
        if self.scene != scene {
            return Err(Error::Unsupported { what: "recording into the contacts of another scene" });
        }
        support::check(&[Aspect::Resident], &context.bodies, &self.query.output)?;
        self.sources.retain(|&(body, _)| !context.bodies.was_removed(body));
        let (mut job, mut sources) = (contacts::job(context, &self.query)?, Vec::new());
        let bodies = &context.bodies;
        for &(body, ref positions) in &self.sources {
            let place = bodies.numbering().place(body)?;
            let numbered = &bodies.numbering().bodies()[place];
            let vertices = numbered.numbers(FeatureKind::Vertex);
            let kind = numbered.topology.kind;
            if kind == BodyKind::Boxes || bodies.is_periodic() && kind != BodyKind::Particles {
                return Err(Error::Unsupported {
                    what: "taking positions from a buffer for boxes, or for walls in a periodic box,",
                });
            }
            if vertices.is_empty() {
                continue;
            }
            sources.push(positions.source(body, vertices, bodies.cell_of(place).valid_positions())?);
            for (set, _) in job.sets.iter_mut().zip(bodies.layout().holds(place)).filter(|&(_, holds)| holds)
            {
                set.moved = Revision::next();
            }
        }
        if let Some(periodic) = job.input.periodic.as_mut().filter(|_| !sources.is_empty()) {
            Arc::make_mut(periodic).allow_any_positions();
        }
        let is_renumbered = self.previous_indices().is_some() && !bodies.numbering().is(&self.numbering);
        let renumbering = is_renumbered.then(|| {
            FeatureKind::ALL.map(|kind| {
                bodies
                    .numbering()
                    .numbers_in(&self.numbering, kind)
                    .map(|was| was.unwrap_or(u32::MAX))
                    .collect()
            })
        });
        let stats = self.resident.record(encoder, job, &sources, renumbering.as_ref())?;
        (self.numbering, self.obbs) = (bodies.numbering().clone(), Arc::clone(bodies.obbs()));
        Ok(stats)
    }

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

    /// A `TangencyShift` for each contact, if the query [asks for it](ContactQuery::shifts).
    pub fn shifts(&self) -> Option<&wgpu::Buffer> {
        self.query.output.shifts.then(|| self.resident.shifts())
    }

    /// Has every later recording fill [`previous_indices`](Self::previous_indices). Its contacts are then in order, whatever the query says.
    ///
    /// # Errors
    /// If the device cannot keep [`capacity`](Self::capacity) contacts from one recording to the next.
    #[doc(alias("friction", "warm_start", "history"))]
    pub fn enable_previous_indices(&mut self) -> Result<()> {
        self.resident.enable_previous_indices().inspect(|()| self.query.output.ordered = true)
    }

    /// A `u32` for each contact, once [enabled](Self::enable_previous_indices): its index in the last complete recording before
    /// this one, or `TANGENCY_NONE`. It is [`Contacts::indices_in`] for these buffers, so it follows edits of the scene.
    pub fn previous_indices(&self) -> Option<&wgpu::Buffer> {
        self.resident.previous_indices()
    }

    /// How many contacts the buffers hold.
    pub fn capacity(&self) -> u64 {
        self.resident.capacity.into()
    }

    /// Starts reading the status of the last recording, which must have been submitted. Later frames need not wait for it.
    pub fn start_status(&self) -> Pending<ResidentStatus> {
        let numbering = self.numbering.clone();
        self.resident
            .start_reading(false)
            .map(move |(report, found)| ResidentStatus::new(report, found.stats, &numbering))
    }

    /// As [`start_status`](Self::start_status), for the contacts themselves. Borderline pairs are settled, so
    /// they are those that [`Scene::contacts`](crate::Scene::contacts) gives for the same positions. It fails unless the status is complete.
    pub fn start_contacts(&self) -> Pending<Contacts> {
        let (numbering, obbs) = (self.numbering.clone(), Arc::clone(&self.obbs));
        let detail = if self.query.output.geometry { Detail::Geometry } else { Detail::Nothing };
        let output = self.query.output;
        self.resident.start_reading(true).and_then(move |(report, found)| {
            ResidentStatus::new(report, Stats::default(), &numbering).check()?;
            Ok(Contacts::new(found, numbering, obbs, detail, output))
        })
    }

    /// Grows whatever a status shows to be too small for its own recording, or the capacity for any before it, for the recordings that follow. Returns whether the
    /// keys, geometry, shifts and previous indices are new buffers, to be bound again.
    ///
    /// # Errors
    /// If the status has a bad position, the contacts exceed the query's limit or one binding, or the device fails.
    pub fn make_room(&mut self, status: &ResidentStatus) -> Result<bool> {
        status.bad_position().map_or(Ok(()), |element| Err(Error::BadPosition { element }))?;
        self.resident.make_room(&status.report)
    }
}

impl fmt::Debug for ResidentContacts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ResidentContacts").field("capacity", &self.capacity()).finish_non_exhaustive()
    }
}

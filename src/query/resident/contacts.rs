//! Pairs that stay on the GPU.

use std::fmt;
use std::sync::Arc;

use super::buffers::{PositionBuffer, ScalarBuffer};
use super::query::PairQuery;
use super::solids::SolidWords;
use super::sources::{Field, Sources};
use super::status::ResidentStatus;
use super::{check_scene, device_of};
use crate::bodies::Numbering;
use crate::geometry::obb::Obb;
use crate::gpu::resident::history::Renumbering;
use crate::gpu::resident::{Extra, Recording, Resident, Results};
use crate::query::contacts::Contacts;
use crate::query::context::QueryContext;
use crate::types::{BodyId, Error, FeatureKind, Pending, Result, Revision, Stats};

/// A query's pairs in buffers on the GPU, which [`Scene::record`](crate::Scene::record) fills and your kernels bind: contacts,
/// crossings, or those of a sweep or a limit.
///
/// **Only its own recordings see the buffers that you give it.** The scene's other queries, such as
/// [`contacts`](crate::Scene::contacts) and [`cast`](crate::Scene::cast), see the positions that the host last set.
pub struct ResidentContacts {
    resident: Box<Resident>,
    scene: Revision,
    query: PairQuery,
    sources: Sources,
    solids: SolidWords,
    /// Of the scene as it was last recorded.
    numbering: Numbering,
    obbs: Arc<Vec<Obb>>,
}

impl ResidentContacts {
    /// `scene` tells the context's scene from every other.
    pub(crate) fn new(
        context: &QueryContext,
        scene: Revision,
        query: PairQuery,
        capacity: u64,
    ) -> Result<Self> {
        let (device, vertices) = (device_of(context)?, context.bodies.vertices().len());
        query.check(&context.bodies)?;
        let resident =
            Box::new(Resident::new(device, (query.output(), query.results()), capacity, vertices)?);
        let (sources, solids, numbering, obbs) = Default::default();
        Ok(Self { resident, scene, query, sources, solids, numbering, obbs })
    }

    pub(crate) fn record(
        &mut self,
        context: &mut QueryContext,
        scene: Revision,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<Stats> {
        check_scene(self.scene, scene)?;
        let mut job = self.query.job(context)?;
        let (bodies, mut solids) = (&mut context.bodies, None);
        if matches!(self.query, PairQuery::Contacts(_)) && !job.is_empty() {
            solids = self.solids.job(bodies, &self.sources, context.settings)?;
        }
        // The bounds of vertices that can meet nothing still follow the margin.
        if let PairQuery::Contacts(query) = &self.query {
            job.margin = query.margin;
        }
        let renumbering = self.renumbering(bodies.numbering());
        let sources = self.sources.apply(bodies, &mut job, self.query.sweep_settings().is_some())?;
        let stats =
            self.resident.record(encoder, Recording { job, sources, renumbering, solids, queries: None })?;
        (self.numbering, self.obbs) = (bodies.numbering().clone(), Arc::clone(bodies.obbs()));
        Ok(stats)
    }

    fn renumbering(&self, now: &Numbering) -> Option<Renumbering> {
        let numbers =
            |kind| now.numbers_in(&self.numbering, kind).map(|was| was.unwrap_or(u32::MAX)).collect();
        (self.previous_indices().is_some() && !now.is(&self.numbering)).then(|| FeatureKind::ALL.map(numbers))
    }

    /// Has each recording take a body's positions from a buffer, as it is at that point in the encoder. In a sweep the body is at rest.
    ///
    /// **The scene's own queries do not see these positions**, and nor do other resident ones. They keep to what they were given.
    pub fn set_positions(&mut self, body: BodyId, positions: PositionBuffer) {
        self.sources.set(body, Field::Starts, Some(positions.0));
        self.sources.set(body, Field::Ends, None);
    }

    /// As [`set_positions`](Self::set_positions), with where a sweep or a limit takes each vertex.
    pub fn set_motion(&mut self, body: BodyId, from: PositionBuffer, to: PositionBuffer) {
        self.sources.set(body, Field::Starts, Some(from.0));
        self.sources.set(body, Field::Ends, Some(to.0));
    }

    /// As [`set_positions`](Self::set_positions), for the radii of particles, as `f32`. In a periodic box none may exceed the
    /// largest that the host gave the body.
    pub fn set_radii(&mut self, body: BodyId, radii: ScalarBuffer) {
        self.sources.set(body, Field::Radii, Some(radii.0));
    }

    /// As [`set_positions`](Self::set_positions), for a `u32` that switches each particle off if it is 0. It then meets
    /// nothing, and its position and radius may be anything. One that the [host has disabled](crate::Scene::set_enabled) stays off.
    #[doc(alias("active", "alive", "emitter"))]
    pub fn set_enabled(&mut self, body: BodyId, flags: ScalarBuffer) {
        self.sources.set(body, Field::Enabled, Some(flags.0));
    }

    /// A `TangencyStatus`, which starts with the arguments of an indirect dispatch. It can also be bound as a `TangencySummary`,
    /// which has a sweep's safe step.
    pub fn status(&self) -> &wgpu::Buffer {
        self.resident.outputs().published.get()
    }

    /// A `TangencyKey` for each contact, laid out as a [`ContactKey`](crate::ContactKey). Borderline pairs are among them, flagged.
    pub fn keys(&self) -> &wgpu::Buffer {
        self.resident.pairs()[0].get()
    }

    /// A `TangencyGeometry` for each contact, if the query asks for it.
    pub fn geometry(&self) -> &wgpu::Buffer {
        self.resident.pairs()[1].get()
    }

    /// A `TangencyShift` for each contact, if the query [asks for it](crate::ContactQuery::shifts).
    pub fn shifts(&self) -> Option<&wgpu::Buffer> {
        self.query.output().shifts.then(|| self.resident.pairs()[2].get())
    }

    /// For a [sweep](crate::Scene::resident_sweep), a `TangencyImpact` for each pair.
    #[doc(alias("toi", "time_of_impact"))]
    pub fn impacts(&self) -> Option<&wgpu::Buffer> {
        matches!(self.resident.outputs().results, Results::Impacts).then(|| self.resident.pairs()[3].get())
    }

    /// For a [limit](crate::Scene::resident_limit_motion), a `vec4<f32>` for each of the scene's vertices: how far it may go, as a
    /// position, and then the fraction of its motion that this is. If a flag is set in the status, only fixed bodies move.
    ///
    /// A recording may replace the buffer if the scene has gained vertices.
    pub fn limited_positions(&self) -> Option<&wgpu::Buffer> {
        if let Results::Limit(limiter) = &self.resident.outputs().results {
            Some(limiter.limited.get())
        } else {
            None
        }
    }

    /// For [sampled contacts](crate::Scene::resident_sample), an `f32` for each: one over the probability that it was found.
    pub fn sample_weights(&self) -> Option<&wgpu::Buffer> {
        if let Results::Sample(sampler) = &self.resident.outputs().results {
            Some(sampler.weights.get())
        } else {
            None
        }
    }

    /// Has every later recording fill [`previous_indices`](Self::previous_indices). Its contacts are then in order, whatever the query says.
    ///
    /// # Errors
    /// For a limit, and if the device cannot keep [`capacity`](Self::capacity) contacts from one recording to the next.
    #[doc(alias("friction", "warm_start", "history"))]
    pub fn enable_previous_indices(&mut self) -> Result<()> {
        if self.limited_positions().is_some() {
            return Err(Error::Unsupported { what: "a history of the pairs that a limit watches" });
        }
        self.resident.enable(Extra::PreviousIndices).inspect(|()| self.query.keep_in_order())
    }

    /// A `u32` for each contact, once [enabled](Self::enable_previous_indices): its index in the last complete recording before
    /// this one, or `TANGENCY_NONE`. It is [`Contacts::indices_in`] for these buffers, so it follows edits of the scene.
    pub fn previous_indices(&self) -> Option<&wgpu::Buffer> {
        self.resident.outputs().history.as_ref().map(|history| history.previous.get())
    }

    /// Has every later recording fill [`by_vertex`](Self::by_vertex).
    ///
    /// # Errors
    /// If one binding cannot hold the lists for [`capacity`](Self::capacity) contacts.
    pub fn enable_by_vertex(&mut self) -> Result<()> {
        self.resident.enable(Extra::ByVertex)
    }

    /// [`Contacts::by_vertex`] as one `array<u32>`, once [enabled](Self::enable_by_vertex). The indices of vertex `v`'s contacts lie
    /// in it from place `by_vertex[v]` up to `by_vertex[v + 1]`, in rising order.
    ///
    /// A recording may replace the buffer if the scene has gained vertices.
    #[doc(alias("csr", "adjacency", "gather"))]
    pub fn by_vertex(&self) -> Option<&wgpu::Buffer> {
        self.resident.outputs().by_vertex.as_ref().map(|by_vertex| by_vertex.lists.get())
    }

    /// Has every later recording fill [`displacement_bounds`](Self::displacement_bounds).
    ///
    /// # Errors
    /// Unless these are plain contacts with geometry.
    pub fn enable_displacement_bounds(&mut self) -> Result<()> {
        match &self.query {
            PairQuery::Contacts(query) if query.output.geometry && query.output.surface.is_none() => {
                self.resident.enable(Extra::DisplacementBounds)
            }
            _ => Err(Error::Unsupported {
                what: "bounding displacements by any but plain contacts with geometry (not surface or sampled ones)",
            }),
        }
    }

    /// [`Scene::displacement_bounds`](crate::Scene::displacement_bounds) as an `f32` for each vertex, once
    /// [enabled](Self::enable_displacement_bounds). If a flag is set in the status, all are 0.
    ///
    /// A recording may replace the buffer if the scene has gained vertices.
    pub fn displacement_bounds(&self) -> Option<&wgpu::Buffer> {
        self.resident.outputs().bounds.as_ref().map(|bounds| bounds.get())
    }

    /// How many contacts the buffers hold.
    pub fn capacity(&self) -> u64 {
        self.resident.outputs().capacity.into()
    }

    /// Starts reading the status of the last recording, which must have been submitted. Later frames need not wait for it.
    pub fn start_status(&self) -> Pending<ResidentStatus> {
        ResidentStatus::start(&self.resident, &self.numbering)
    }

    /// As [`start_status`](Self::start_status), for the contacts themselves. Borderline pairs are settled, so they are those that
    /// the scene's own query gives for the same positions. For a limit they are the pairs that it could not save.
    ///
    /// It fails unless the status is complete, and for contacts with a solid mesh.
    pub fn start_contacts(&self) -> Pending<Contacts> {
        let (numbering, obbs) = (self.numbering.clone(), Arc::clone(&self.obbs));
        let (detail, output) = (self.query.detail(), self.query.output());
        let is_swept = self.query.sweep_settings().is_some_and(|sweep| sweep.describes_impacts());
        self.resident.start_reading(Some(self.query.host_step())).and_then(move |(report, found)| {
            ResidentStatus::new(report, Stats::default(), &numbering).check()?;
            Ok(Contacts { is_swept, ..Contacts::new(found, numbering, obbs, detail, output) })
        })
    }

    /// Grows whatever a status shows to be too small for its own recording, or the capacity for any before it, for the recordings
    /// that follow. Returns whether there are new buffers, to be bound again. The status is never one of them.
    ///
    /// # Errors
    /// If the status has a bad position, the contacts exceed the query's limit or one binding, or the device fails.
    pub fn make_room(&mut self, status: &ResidentStatus) -> Result<bool> {
        status.make_room(&mut self.resident)
    }
}

impl fmt::Debug for ResidentContacts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ResidentContacts").field("capacity", &self.capacity()).finish_non_exhaustive()
    }
}

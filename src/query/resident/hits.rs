//! Ray casts and closest points that stay on the GPU.

use std::fmt;
use std::sync::Arc;

use super::buffers::{Layout, PositionBuffer, ScalarBuffer};
use super::sources::{Field, Sources};
use super::status::ResidentStatus;
use super::{check_scene, device_of};
use crate::bodies::Numbering;
use crate::gpu::resident::{Queries, Recording, Resident, Results};
use crate::job::cast::{CastBatch, HitMode, PackedRay, Rays};
use crate::job::{Output, Work};
use crate::query::cast::HitQuery;
use crate::query::context::QueryContext;
use crate::query::support::{self, Aspect};
use crate::types::{BodyId, Error, Pending, Result, Revision, Stats};

/// A hit for each ray or point in one of your buffers, which [`Scene::record_rays`](crate::Scene::record_rays) and
/// [`Scene::record_closest_points`](crate::Scene::record_closest_points) leave on the GPU.
///
/// **Only its own recordings see the buffers that you give it.** The scene's other queries see the positions that the host last set.
#[doc(alias("raycast"))]
pub struct ResidentHits {
    resident: Box<Resident>,
    scene: Revision,
    sources: Sources,
    world: u32,
    mask: u32,
    /// Of the scene as it was last recorded.
    numbering: Numbering,
}

/// What one recording looks for.
pub(crate) enum HitSearch<'a> {
    Rays(&'a wgpu::Buffer, &'a HitQuery),
    Points { points: &'a PositionBuffer, reach: f32 },
}

impl ResidentHits {
    /// `scene` tells the context's scene from every other.
    pub(crate) fn new(context: &QueryContext, scene: Revision, capacity: u64) -> Result<Self> {
        let results = (Output::default(), Results::Hits(Default::default()));
        let resident = Box::new(Resident::new(device_of(context)?, results, capacity, 0)?);
        support::check(&[Aspect::Cast], &context.bodies, &Output::default())?;
        Ok(Self {
            resident,
            scene,
            sources: Sources::default(),
            world: 0,
            mask: u32::MAX,
            numbering: Numbering::default(),
        })
    }

    pub(crate) fn record(
        &mut self,
        (context, scene): (&mut QueryContext, Revision),
        encoder: &mut wgpu::CommandEncoder,
        search: HitSearch<'_>,
        count: u64,
    ) -> Result<Stats> {
        check_scene(self.scene, scene)?;
        support::check(&[Aspect::Cast], &context.bodies, &Output::default())?;
        if count > self.capacity() {
            return Err(Error::InvalidQueryBuffer {
                reason: "there are more of them than the capacity of the hits",
            });
        }
        let (layout, mode, reach) = match search {
            HitSearch::Rays(_, query) if query.mode == HitMode::All => {
                return Err(Error::Unsupported { what: "leaving all of a ray's hits on the GPU" });
            }
            HitSearch::Rays(rays, query) => (Layout::packed(rays, size_of::<PackedRay>()), query.mode, 0.0),
            HitSearch::Points { points, reach } if reach >= 0.0 => (points.0.clone(), HitMode::First, reach),
            HitSearch::Points { reach, .. } => {
                return Err(Error::InvalidOption { option: "reach", value: reach, range: "at least 0" });
            }
        };
        let values = layout.checked(count as usize).map_err(|reason| Error::InvalidQueryBuffer { reason })?;
        // In a world that the scene lacks there is nothing to meet.
        let world = context.bodies.lay_out()?.worlds.binary_search(&self.world).ok();
        let (sets, is_cast) = (
            world.map_or(Vec::new(), |_| context.bodies.cast_targets()),
            matches!(search, HitSearch::Rays(..)),
        );
        let is_thin = is_cast && context.bodies.has_only_thin_faces();
        let batch = CastBatch {
            rays: Some(Rays::default()),
            is_cast,
            is_thin,
            ..CastBatch::of_probes(Arc::default(), sets, mode)
        };

        let mut job = context.job(Work::Cast(batch.clone()), 0.0, Output::default())?;
        let sources = self.sources.apply(&mut context.bodies, &mut job, false)?;
        let queries = Queries {
            values,
            count: count as u32,
            batch,
            world: world.unwrap_or(0) as u32,
            mask: self.mask,
            reach,
        };
        let recording = Recording { job, sources, renumbering: None, solids: None, queries: Some(queries) };
        let stats = self.resident.record(encoder, recording)?;
        self.numbering = context.bodies.numbering().clone();
        Ok(stats)
    }

    /// As [`ResidentContacts::set_positions`](crate::ResidentContacts::set_positions).
    pub fn set_positions(&mut self, body: BodyId, positions: PositionBuffer) {
        self.sources.set(body, Field::Starts, Some(positions.0));
    }

    /// As [`ResidentContacts::set_radii`](crate::ResidentContacts::set_radii).
    pub fn set_radii(&mut self, body: BodyId, radii: ScalarBuffer) {
        self.sources.set(body, Field::Radii, Some(radii.0));
    }

    /// As [`ResidentContacts::set_enabled`](crate::ResidentContacts::set_enabled).
    pub fn set_enabled(&mut self, body: BodyId, flags: ScalarBuffer) {
        self.sources.set(body, Field::Enabled, Some(flags.0));
    }

    /// Later recordings meet only the bodies of this [world](crate::Filter::world). Default 0.
    pub fn set_world(&mut self, world: u32) {
        self.world = world;
    }

    /// Later recordings meet only the bodies whose [layer](crate::Filter::layer) shares a bit with this, and with a ray's own mask.
    /// Default: all.
    pub fn set_mask(&mut self, mask: u32) {
        self.mask = mask;
    }

    /// A `TangencyStatus`, whose indirect dispatch has an invocation for each ray or point.
    pub fn status(&self) -> &wgpu::Buffer {
        self.resident.outputs().published.get()
    }

    /// A `TangencyHit` for each ray or point, in their order. The buffer is longer than that.
    pub fn hits(&self) -> &wgpu::Buffer {
        self.resident.hits()
    }

    /// The most rays or points of one recording.
    pub fn capacity(&self) -> u64 {
        self.resident.outputs().capacity.into()
    }

    /// As [`ResidentContacts::start_status`](crate::ResidentContacts::start_status).
    pub fn start_status(&self) -> Pending<ResidentStatus> {
        ResidentStatus::start(&self.resident, &self.numbering)
    }

    /// Gives later recordings more scratch memory if a status is unfinished. Returns whether [`hits`](Self::hits) may be a
    /// new buffer, to be bound again.
    ///
    /// # Errors
    /// If the status has a bad position or ray, one binding cannot hold more, or the device fails.
    pub fn make_room(&mut self, status: &ResidentStatus) -> Result<bool> {
        status.make_room(&mut self.resident)
    }
}

impl fmt::Debug for ResidentHits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ResidentHits").field("capacity", &self.capacity()).finish_non_exhaustive()
    }
}

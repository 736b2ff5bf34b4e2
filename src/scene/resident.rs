//! What can be asked of a scene with the results left on the GPU.

use super::Scene;
use crate::query::cast::HitQuery;
use crate::query::ccd::{SpeculativeQuery, SweepQuery};
use crate::query::contacts::{ContactQuery, CrossingQuery};
use crate::query::resident::{self, HitSearch, PairQuery, PositionBuffer, ResidentContacts, ResidentHits};
use crate::query::sampling::Sampler;
use crate::types::{Result, Stats};

impl Scene {
    /// Makes buffers on the GPU for `capacity` [contacts](Self::contacts), which [`record`](Self::record) fills.
    ///
    /// # Errors
    /// On the CPU backend, for a query that merges or has a region, and if one binding cannot hold so many.
    pub fn resident_contacts(&self, query: &ContactQuery, capacity: u64) -> Result<ResidentContacts> {
        self.resident(PairQuery::contacts(query), capacity)
    }

    /// As [`resident_contacts`](Self::resident_contacts), for [crossings](Self::crossings). The status's `needed` counts them
    /// even if they do not fit.
    ///
    /// # Errors
    /// As there, and with a solid mesh.
    pub fn resident_crossings(&self, query: &CrossingQuery, capacity: u64) -> Result<ResidentContacts> {
        self.resident(PairQuery::Crossings(query.clone()), capacity)
    }

    /// As [`resident_contacts`](Self::resident_contacts), for a [sweep](Self::sweep), with each pair's
    /// [impact](ResidentContacts::impacts) and the [safe step](Self::safe_step) in the status.
    ///
    /// # Errors
    /// As there, in a periodic box, and with boxes or a body that rotates.
    #[doc(alias("ccd"))]
    pub fn resident_sweep(&self, query: &SweepQuery, capacity: u64) -> Result<ResidentContacts> {
        self.resident(PairQuery::sweep(query), capacity)
    }

    /// As [`resident_sweep`](Self::resident_sweep), for [speculative contacts](Self::speculative_contacts).
    ///
    /// # Errors
    /// As there.
    pub fn resident_speculative_contacts(
        &self,
        query: &SpeculativeQuery,
        capacity: u64,
    ) -> Result<ResidentContacts> {
        self.resident_sweep(&query.as_sweep(), capacity)
    }

    /// As [`resident_contacts`](Self::resident_contacts), for [`limit_motion`](Self::limit_motion), which gives
    /// [`limited_positions`](ResidentContacts::limited_positions). `capacity` is for the pairs that it watches: those that would
    /// collide if some of their vertices were slowed.
    ///
    /// # Errors
    /// As for both of those, and with a solid mesh.
    #[doc(alias("ccd"))]
    pub fn resident_limit_motion(&self, query: &SweepQuery, capacity: u64) -> Result<ResidentContacts> {
        self.resident(PairQuery::limit(query), capacity)
    }

    /// As [`resident_contacts`](Self::resident_contacts), for as many contacts as a budget of pair tests finds, with their
    /// [weights](ResidentContacts::sample_weights). It takes the sampler's budget and seed, and keeps a history of its own on the
    /// device. Its draws are the same on every GPU, but not those of [`sample`](Self::sample).
    ///
    /// # Errors
    /// As for both of those, in a periodic box, with boxes, and for a sampler that is timed or draws single pairs.
    pub fn resident_sample(
        &self,
        query: &ContactQuery,
        sampler: &Sampler,
        capacity: u64,
    ) -> Result<ResidentContacts> {
        let (budget, seed) = sampler.for_device()?;
        self.resident(PairQuery::Sample { query: query.clone(), budget, seed }, capacity)
    }

    fn resident(&self, query: PairQuery, capacity: u64) -> Result<ResidentContacts> {
        ResidentContacts::new(&self.context, self.id, query, capacity)
    }

    /// Records the query into your encoder. It neither submits nor waits, and once its buffers fit the scene it
    /// allocates none until an edit. The result counts the work that was recorded.
    ///
    /// Submit every recording, and in order. Several may share a submit, but the host's positions and
    /// radii go through the queue and so reach them all: submit before you change those.
    ///
    /// The positions that it reads from your buffers do not become the scene's. **Queries on the host do not see them.**
    ///
    /// # Errors
    /// If a buffer cannot give its body's values, as for a wall in a periodic box, the
    /// contacts are of another scene, or as for the query on the host.
    pub fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        contacts: &mut ResidentContacts,
    ) -> Result<Stats> {
        contacts.record(self.context.compacted(), self.id, encoder)
    }

    /// Makes a buffer on the GPU for the hits of up to `capacity` rays or points.
    ///
    /// # Errors
    /// On the CPU backend, in a periodic box, and if one binding cannot hold so many.
    pub fn resident_hits(&self, capacity: u64) -> Result<ResidentHits> {
        ResidentHits::new(&self.context, self.id, capacity)
    }

    /// As [`record`](Self::record), for a [cast](Self::cast) of the first `count` in a storage buffer of `TangencyRay`s.
    ///
    /// # Errors
    /// As there, if the buffer or the hits do not hold so many, and for a query of [all hits](HitQuery::all).
    #[doc(alias("raycast"))]
    pub fn record_rays(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        hits: &mut ResidentHits,
        rays: &wgpu::Buffer,
        count: u64,
        query: &HitQuery,
    ) -> Result<Stats> {
        hits.record((self.context.compacted(), self.id), encoder, HitSearch::Rays(rays, query), count)
    }

    /// As [`record`](Self::record), for the [closest points](Self::closest_points) of the first `count` points in a buffer.
    /// `reach` is the widest gap at which one is found, and may be infinite.
    ///
    /// # Errors
    /// As there, if the buffer or the hits do not hold so many, or if `reach` is negative.
    pub fn record_closest_points(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        hits: &mut ResidentHits,
        points: &PositionBuffer,
        count: u64,
        reach: f32,
    ) -> Result<Stats> {
        hits.record((self.context.compacted(), self.id), encoder, HitSearch::Points { points, reach }, count)
    }

    /// Makes a storage buffer with the vertices of every edge and face, which [`TOPOLOGY_WGSL`](crate::TOPOLOGY_WGSL) reads.
    /// It is of the scene as it is now, so make another after an edit.
    ///
    /// # Errors
    /// On the CPU backend, or if the device fails.
    pub fn topology_buffer(&mut self) -> Result<wgpu::Buffer> {
        resident::topology_buffer(self.context.compacted())
    }
}

//! What can be asked of a scene's pairs of features. Each query's work is in its folder under `query/`.

use super::Scene;
use crate::job::ccd::Purpose;
use crate::query::ccd::{SafeStep, SpeculativeQuery, SweepQuery};
use crate::query::contacts::{ContactQuery, Contacts, CrossingQuery};
use crate::query::events::{Events, Tracker};
use crate::query::lazy::Pairs;
use crate::query::limit::{self, LimitedMotion};
use crate::query::sampling::{self, Sampler};
use crate::runner::Launch;
use crate::types::{Pending, Result};

impl Scene {
    /// Finds every pair of features that share no vertex and whose gap is at most the query's margin.
    ///
    /// # Errors
    /// If the margin is invalid, the periodic box needs too many images, there are more contacts than the
    /// query's limit, or the device fails.
    #[doc(alias("collide", "proximity", "narrowphase", "neighbor_list", "neighbour_list", "self_collision"))]
    pub fn contacts(&mut self, query: &ContactQuery) -> Result<Contacts> {
        self.lazy.pairs(&mut self.context, Launch::Blocking, Pairs::Contacts(query)).wait()
    }

    /// Starts [`contacts`](Self::contacts) without waiting for it. The scene may be changed and
    /// queried again meanwhile.
    pub fn start_contacts(&mut self, query: &ContactQuery) -> Pending<Contacts> {
        self.lazy.pairs(&mut self.context, Launch::Background, Pairs::Contacts(query))
    }

    /// Finds the [contacts](Self::contacts), and which of them began, went on and ended since the tracker's
    /// last frame. If neither the query nor any value in the scene has changed, it does no search.
    ///
    /// # Errors
    /// As for [`contacts`](Self::contacts). The tracker is then left as it was.
    pub fn events(&mut self, query: &ContactQuery, tracker: &mut Tracker) -> Result<Events> {
        tracker.advance(&mut self.context, &mut self.lazy, query)
    }

    /// Finds every edge that meets a triangle with which it shares no vertex. It is decided exactly,
    /// so touching and lying in the triangle's plane count. Filters apply, and radii do not.
    /// [`CrossingQuery::adjacent`] adds the neighbours that are folded flat onto each other.
    ///
    /// A connected part of a body that lies inside a [solid](crate::Filter::solid) mesh gets one vertex-face row: its lowest
    /// vertex, with the nearest triangle.
    ///
    /// # Errors
    /// If there are more crossings than the query's limit, or the device fails.
    #[doc(alias("intersections", "self_intersection"))]
    pub fn crossings(&mut self, query: &CrossingQuery) -> Result<Contacts> {
        self.lazy.pairs(&mut self.context, Launch::Blocking, Pairs::Crossings(query)).wait()
    }

    /// Starts [`crossings`](Self::crossings) without waiting for it.
    pub fn start_crossings(&mut self, query: &CrossingQuery) -> Pending<Contacts> {
        self.lazy.pairs(&mut self.context, Launch::Background, Pairs::Crossings(query))
    }

    /// Hands back a result, so that the next query can reuse its memory.
    pub fn recycle(&mut self, contacts: Contacts) {
        self.lazy.recycle(&mut self.context, contacts.found);
    }

    /// Finds every pair of features whose gap reaches the margin as the bodies [move](Self::set_motion),
    /// each with an [`Impact`](crate::Impact) and its geometry at that time. None is missed, and no time is late.
    ///
    /// # Errors
    /// As for [`contacts`](Self::contacts), if the resting fraction is invalid, and if a body rotates in a periodic box.
    #[doc(alias("ccd", "toi", "time_of_impact", "continuous"))]
    pub fn sweep(&mut self, query: &SweepQuery) -> Result<Contacts> {
        self.lazy.pairs(&mut self.context, Launch::Blocking, Pairs::Sweep(query)).wait()
    }

    /// Starts [`sweep`](Self::sweep) without waiting for it.
    pub fn start_sweep(&mut self, query: &SweepQuery) -> Pending<Contacts> {
        self.lazy.pairs(&mut self.context, Launch::Background, Pairs::Sweep(query))
    }

    /// Finds how much of the [motion](Self::set_motion) is free of collision, for a line search. It is
    /// faster than taking [that](Contacts::safe_step) from a sweep, since it follows no pair beyond the
    /// earliest impact so far.
    ///
    /// # Errors
    /// As for [`sweep`](Self::sweep).
    #[doc(alias("ccd", "toi", "collision_free_step"))]
    pub fn safe_step(&mut self, query: &SweepQuery) -> Result<SafeStep> {
        self.launch_safe_step(Launch::Blocking, query).wait()
    }

    /// Starts [`safe_step`](Self::safe_step) without waiting for it.
    pub fn start_safe_step(&mut self, query: &SweepQuery) -> Pending<SafeStep> {
        self.launch_safe_step(Launch::Background, query)
    }

    fn launch_safe_step(&mut self, launch: Launch, query: &SweepQuery) -> Pending<SafeStep> {
        let query = query.for_purpose(Purpose::SafeStep);
        self.lazy.pairs(&mut self.context, launch, Pairs::Sweep(&query)).map(|pairs| pairs.limit())
    }

    /// Finds a fraction of its [motion](Self::set_motion) for each vertex, such that all of them together cause no collision.
    /// Unlike one [safe step](Self::safe_step) for the whole scene, it slows only the vertices that are hit.
    ///
    /// [Fixed](crate::Filter::fixed) bodies are yours to drive, and are not slowed. The result names the pairs that they
    /// run into. What starts inside a [solid](crate::Filter::solid) mesh is free to leave it.
    ///
    /// # Errors
    /// As for [`sweep`](Self::sweep), and in a periodic box, with a body that rotates, or with boxes that are not fixed.
    #[doc(alias("ccd", "per_vertex", "impact_zones", "truncate"))]
    pub fn limit_motion(&mut self, query: &SweepQuery) -> Result<LimitedMotion> {
        limit::limit(self.context.compacted(), &self.limits, Launch::Blocking, query).wait()
    }

    /// Starts [`limit_motion`](Self::limit_motion) without waiting for it.
    pub fn start_limit_motion(&mut self, query: &SweepQuery) -> Pending<LimitedMotion> {
        limit::limit(self.context.compacted(), &self.limits, Launch::Background, query)
    }

    /// For each vertex, how far it may move from where it is, in any direction, so that no two features cross whatever the
    /// others do within their own bounds. It takes no CCD. Vertices are numbered [through the scene](Self::first_feature).
    ///
    /// No bound exceeds 0.45 times the contacts' margin plus the vertex's diameter, so query with a margin that is
    /// wide beside a step.
    ///
    /// # Errors
    /// Unless `contacts` are from [`contacts`](Self::contacts) with geometry, of the scene as it is now, and not surface
    /// or merged ones or those of a region.
    #[doc(alias("ogc", "offset_geometric_contact", "conservative_bounds", "trust_region"))]
    pub fn displacement_bounds(&self, contacts: &Contacts) -> Result<Vec<f32>> {
        limit::displacement_bounds(&self.context.bodies, contacts)
    }

    /// Finds the contacts, and the pairs whose [motion](Self::set_motion) would close their gap along
    /// their present normal, all with their present geometry. They include every pair of a sweep.
    ///
    /// # Errors
    /// As for [`sweep`](Self::sweep).
    #[doc(alias("ccd"))]
    pub fn speculative_contacts(&mut self, query: &SpeculativeQuery) -> Result<Contacts> {
        self.sweep(&query.as_sweep())
    }

    /// Starts [`speculative_contacts`](Self::speculative_contacts) without waiting for it.
    pub fn start_speculative_contacts(&mut self, query: &SpeculativeQuery) -> Pending<Contacts> {
        self.start_sweep(&query.as_sweep())
    }

    /// Finds as many contacts as the sampler's budget of pair tests allows, and all of them if the
    /// exact answer fits in it. Each is real, and [`Contacts::estimate`] says how many there are in all.
    /// They are always ordered, and by default each has a [weight](crate::Contact::sample_weight).
    ///
    /// # Errors
    /// As for [`contacts`](Self::contacts), with merging, bounds or a region, and for what the
    /// [method](crate::SamplingMethod) does not support. The sampler is then left as it was.
    #[doc(alias("stochastic"))]
    pub fn sample(&mut self, query: &ContactQuery, sampler: &mut Sampler) -> Result<Contacts> {
        let (contacts, next) =
            sampling::sample(self.context.compacted(), Launch::Blocking, query, sampler).wait()?;
        *sampler = next;
        Ok(contacts)
    }

    /// Starts [`sample`](Self::sample) without waiting for it. The result holds the sampler for the next frame.
    pub fn start_sample(&mut self, query: &ContactQuery, sampler: &Sampler) -> Pending<(Contacts, Sampler)> {
        sampling::sample(self.context.compacted(), Launch::Background, query, sampler)
    }
}

//! What can be asked of a scene.

use std::sync::Arc;

use super::arrangement::{Arrangement, CROSSINGS, PROXIMITY, Rules};
use super::{Scene, validate};
use crate::geometry::sphere::Sphere;
use crate::job::{Bounding, Found, Input, Job, Output, Shape};
use crate::query::Detail;
use crate::{ContactQuery, Contacts, CrossingQuery, Error, Events, FeatureKind, Pending, Result, Tracker};

impl Scene {
    /// Finds every pair of features that share no vertex and whose gap is at most the query's margin.
    ///
    /// # Errors
    /// If the margin is invalid or too wide for the periodic box, there are more contacts than the
    /// query's limit, or the device fails.
    pub fn contacts(&mut self, query: &ContactQuery) -> Result<Contacts> {
        let job = self.contact_job(query);
        self.runner.run(job).map(self.unpacker(query.output, Detail::Geometry))
    }

    /// Starts [`contacts`](Self::contacts) without waiting for it. The scene may be changed and
    /// queried again meanwhile.
    pub fn start_contacts(&mut self, query: &ContactQuery) -> Pending<Contacts> {
        let job = self.contact_job(query);
        self.runner.start(job).map(self.unpacker(query.output, Detail::Geometry))
    }

    /// Finds the [contacts](Self::contacts), and which of them began, went on and ended since the tracker's
    /// last frame. If neither the query nor any value in the scene has changed, it does no search.
    ///
    /// # Errors
    /// As for [`contacts`](Self::contacts). The tracker is then left as it was.
    pub fn events(&mut self, query: &ContactQuery, tracker: &mut Tracker) -> Result<Events> {
        let source = Some((query.clone(), self.altered));
        if tracker.source == source
            && let Some(events) = tracker.repeat()
        {
            return Ok(events);
        }
        let events = tracker.update(self.contacts(query)?);
        tracker.source = source;
        Ok(events)
    }

    /// Finds every edge that meets a triangle with which it shares no vertex. It is decided exactly,
    /// so touching and lying in the triangle's plane count. Filters apply, and radii do not.
    /// [`CrossingQuery::adjacent`] adds the neighbours that are folded flat onto each other.
    ///
    /// # Errors
    /// If there are more crossings than the query's limit, or the device fails.
    pub fn crossings(&mut self, query: &CrossingQuery) -> Result<Contacts> {
        let job = self.job(CROSSINGS, 0.0, query.output);
        self.runner.run(job).map(self.unpacker(query.output, Detail::Crossing))
    }

    /// Starts [`crossings`](Self::crossings) without waiting for it.
    pub fn start_crossings(&mut self, query: &CrossingQuery) -> Pending<Contacts> {
        let job = self.job(CROSSINGS, 0.0, query.output);
        self.runner.start(job).map(self.unpacker(query.output, Detail::Crossing))
    }

    /// Hands back a result, so that the next query can reuse its memory.
    pub fn recycle(&mut self, contacts: Contacts) {
        self.runner.recycle(contacts.found);
    }

    pub(super) fn contact_job(&mut self, &ContactQuery { margin, output }: &ContactQuery) -> Result<Job> {
        output.region.map_or(Ok(()), validate::region)?;
        if !output.bounds_only {
            return self.job(PROXIMITY, margin, output);
        }
        if self.wrapping.is_some() || output.merged {
            return Err(Error::Unsupported { what: "stopping at bounds in a periodic box or with merging" });
        }
        self.runner.check_fits(Shape::Boxes, "features to bound", self.numbering.counts().iter().sum())?;
        let mut job = self.job(PROXIMITY, margin, Output { geometry: false, ..output })?;
        job.bound(Bounding::Boxed);
        Ok(job)
    }

    pub(super) fn arrange(&mut self) -> Result<()> {
        if !self.is_arranged {
            self.arrangement =
                Arrangement::new(&self.numbering, &self.states, self.is_sampled, &self.arrangement)?;
            self.is_arranged = true;
        }
        Ok(())
    }

    pub(crate) fn job(&mut self, rules: &Rules, margin: f32, output: Output) -> Result<Job> {
        validate::margin(margin)?;
        self.arrange()?;
        let Self { numbering, states, arrangement, .. } = self;
        let (sets, walks) = (arrangement.sets(states), arrangement.walks(rules, numbering, states));
        if walks.is_empty() {
            return Ok(Job::default());
        }
        Ok(Job {
            input: self.input(margin)?,
            sets,
            walks,
            margin,
            output,
            upkeep: self.upkeep,
            times_kernels: self.times_kernels,
            ..Job::default()
        })
    }

    pub(super) fn input(&mut self, margin: f32) -> Result<Input> {
        let tables = Arc::clone(&self.arrangement.tables);
        let vertices = match &mut self.wrapping {
            Some(wrapping) => {
                let changed = self.states.iter().map(|state| state.moved).fold(tables.made, Ord::max);
                wrapping.images(&self.vertices, changed, margin)?
            }
            None => Arc::clone(&self.vertices),
        };
        let changes = self.numbering.bodies().iter().zip(&self.states).map(|(body, state)| {
            let numbers = body.numbers(FeatureKind::Vertex);
            (numbers.start * size_of::<Sphere>()..numbers.end * size_of::<Sphere>(), state.moved)
        });
        let period = self.wrapping.as_ref().map(|wrapping| wrapping.period);
        let (solids, solids_moved) = (Arc::clone(&self.solids), self.solids_moved);
        Ok(Input {
            vertices,
            solids,
            solids_moved,
            tables,
            changes: changes.collect(),
            period,
            ..Input::default()
        })
    }

    pub(super) fn unpacker(&self, output: Output, detail: Detail) -> impl FnOnce(Found) -> Contacts + use<> {
        let (numbering, solids) = (self.numbering.clone(), Arc::clone(&self.solids));
        let detail = if output.geometry && !output.bounds_only { detail } else { Detail::Nothing };
        move |found| Contacts { found, numbering, solids, detail, is_swept: false }
    }
}

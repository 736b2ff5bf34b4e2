//! Casts, closest points and overlaps.

use std::sync::Arc;
use std::time::Instant;

use super::{Scene, seekers};
use crate::job::probing::{Probing, Seeker};
use crate::job::{Input, Job};
use crate::runner::{Launch, Runner};
use crate::{Cast, Error, HitQuery, Hits, Pending, Probe, Result, Stage};

impl Scene {
    /// Finds what each ray, sphere or capsule meets on its way. A mesh is met from either side, and no ray
    /// slips between triangles that share an edge. A cast that starts within a feature hits it at distance 0.
    ///
    /// # Errors
    /// If a cast has no direction or an invalid number, there are more hits than the query's limit, the
    /// scene is periodic, or the device fails.
    pub fn cast(&mut self, casts: &[Cast], query: &HitQuery) -> Result<Hits> {
        self.seek(casts, Cast::seeker, true, query, Runner::run_now).wait()
    }

    /// Starts [`cast`](Self::cast) without waiting for it.
    pub fn start_cast(&mut self, casts: &[Cast], query: &HitQuery) -> Pending<Hits> {
        self.seek(casts, Cast::seeker, true, query, Runner::start)
    }

    /// Finds the nearest point of the scene to each probe or, if it overlaps any, that of the deepest feature.
    ///
    /// # Errors
    /// As for [`cast`](Self::cast).
    pub fn closest_points(&mut self, probes: &[Probe]) -> Result<Hits> {
        self.seek(probes, unlimited, false, &HitQuery::first(), Runner::run_now).wait()
    }

    /// Starts [`closest_points`](Self::closest_points) without waiting for it.
    pub fn start_closest_points(&mut self, probes: &[Probe]) -> Pending<Hits> {
        self.seek(probes, unlimited, false, &HitQuery::first(), Runner::start)
    }

    /// Finds the features that touch or overlap each probe, or come within its reach.
    ///
    /// # Errors
    /// As for [`cast`](Self::cast).
    pub fn overlaps(&mut self, probes: &[Probe], query: &HitQuery) -> Result<Hits> {
        self.seek(probes, touching, false, query, Runner::run_now).wait()
    }

    /// Starts [`overlaps`](Self::overlaps) without waiting for it.
    pub fn start_overlaps(&mut self, probes: &[Probe], query: &HitQuery) -> Pending<Hits> {
        self.seek(probes, touching, false, query, Runner::start)
    }

    fn seek<T: Sync>(
        &mut self,
        given: &[T],
        seeker: impl Fn(&T) -> Seeker + Sync,
        are_cast: bool,
        query: &HitQuery,
        launch: Launch,
    ) -> Pending<Hits> {
        let start = Instant::now();
        let job = self.load_seekers(given, seeker, are_cast).and_then(|()| self.probing_job(are_cast, query));
        let source = job.as_ref().ok().and_then(|Job { input, probing, .. }| {
            let input =
                Input { vertices: input.vertices.clone(), tables: input.tables.clone(), ..Input::default() };
            Some((input, probing.clone()?))
        });
        let (numbering, loading) = (self.numbering.clone(), start.elapsed());
        launch(&mut self.runner, job).map(move |mut found| {
            found.stats.add_time(Stage::Upload, loading);
            Hits::new(found, numbering, source)
        })
    }

    fn load_seekers<T: Sync>(
        &mut self,
        given: &[T],
        seeker: impl Fn(&T) -> Seeker + Sync,
        are_cast: bool,
    ) -> Result<()> {
        if self.wrapping.is_some() {
            return Err(Error::Unsupported { what: "a cast or probe in a periodic box" });
        }
        self.arrange()?;
        // A query in flight keeps the old ones.
        let mut loaded = Arc::into_inner(std::mem::take(&mut self.seekers)).unwrap_or_default();
        seekers::load(
            &mut loaded,
            given.len(),
            |place| seeker(&given[place]),
            are_cast,
            &self.arrangement.worlds,
        )?;
        self.seekers = Arc::new(loaded);
        Ok(())
    }

    fn probing_job(&mut self, are_cast: bool, &HitQuery { wanted, output }: &HitQuery) -> Result<Job> {
        let sets = self.arrangement.searched(&self.numbering);
        if sets.is_empty() || self.seekers.is_empty() {
            return Ok(Job::default());
        }
        Ok(Job {
            input: self.input(0.0)?,
            sets: self.arrangement.sets(&self.states),
            output,
            upkeep: self.upkeep,
            times_kernels: self.times_kernels,
            probing: Some(Probing { seekers: Arc::clone(&self.seekers), sets, wanted, are_cast }),
            ..Job::default()
        })
    }
}

fn unlimited(probe: &Probe) -> Seeker {
    probe.seeker(f32::INFINITY)
}

fn touching(probe: &Probe) -> Seeker {
    probe.seeker(0.0)
}

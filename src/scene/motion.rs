//! Bodies that move within a frame, and what can be asked of them.

use std::sync::Arc;

use rayon::prelude::*;

use super::arrangement::PROXIMITY;
use super::{COPY_BLOCK, Scene, validate};
use crate::geometry::sphere::Sphere;
use crate::job::sweep::Purpose;
use crate::job::{Found, Job, Shape, Stamp};
use crate::query::Detail;
use crate::{
    BodyId, Contacts, Error, FeatureKind, Pending, Result, SafeStep, SpeculativeQuery, SweepQuery, memory,
};

/// What a scene's array of ends holds for a body.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ends {
    Given,
    /// It is at rest, and its vertices were copied there as they were at this moment.
    Copied(Stamp),
}

impl Ends {
    pub fn at_rest() -> Self {
        Self::Copied(Stamp::default())
    }
}

impl Scene {
    /// Puts a body's vertices at `from`, and has each move in a straight line to `to` in the sweeps that
    /// follow. Other queries see it at `from`. [`set_positions`](Self::set_positions) brings it to rest again.
    ///
    /// # Errors
    /// As for [`set_positions`](Self::set_positions), with either array.
    pub fn set_motion(&mut self, body: BodyId, from: &[[f32; 3]], to: &[[f32; 3]]) -> Result<()> {
        let place = self.numbering.place(body)?;
        let numbered = &self.numbering.bodies()[place];
        let numbers = numbered.numbers(FeatureKind::Vertex);
        validate::one_each(body, "end positions", numbers.len(), to.len())?;
        validate::ends(body, numbered.topology.kind, to)?;
        self.ends_mut()?;
        self.set_positions(body, from)?;
        let ends = Arc::make_mut(&mut self.ends)[numbers].par_iter_mut();
        ends.zip(to).with_min_len(COPY_BLOCK).for_each(|(end, to)| end[..3].copy_from_slice(to));
        self.states[place].ends = Ends::Given;
        Ok(())
    }

    /// Finds every pair of features whose gap reaches the margin as the bodies [move](Self::set_motion),
    /// each with an [`Impact`](crate::Impact) and its geometry at that time. None is missed, and no time is late.
    ///
    /// # Errors
    /// As for [`contacts`](Self::contacts), if the resting fraction is invalid, and in a periodic box.
    pub fn sweep(&mut self, query: &SweepQuery) -> Result<Contacts> {
        let job = self.swept_job(query);
        self.runner.run(job).map(self.sweep_unpacker(query))
    }

    /// Starts [`sweep`](Self::sweep) without waiting for it.
    pub fn start_sweep(&mut self, query: &SweepQuery) -> Pending<Contacts> {
        let job = self.swept_job(query);
        self.runner.start(job).map(self.sweep_unpacker(query))
    }

    /// Finds how much of the [motion](Self::set_motion) is free of collision, for a line search. It is
    /// faster than taking [that](Contacts::safe_step) from a sweep, since it follows no pair beyond the
    /// earliest impact so far.
    ///
    /// # Errors
    /// As for [`sweep`](Self::sweep).
    pub fn safe_step(&mut self, query: &SweepQuery) -> Result<SafeStep> {
        self.sweep(&query.for_purpose(Purpose::SafeStep)).map(|pairs| pairs.limit())
    }

    /// Starts [`safe_step`](Self::safe_step) without waiting for it.
    pub fn start_safe_step(&mut self, query: &SweepQuery) -> Pending<SafeStep> {
        self.start_sweep(&query.for_purpose(Purpose::SafeStep)).map(|pairs| pairs.limit())
    }

    /// Finds the contacts, and the pairs whose [motion](Self::set_motion) would close their gap along
    /// their present normal, all with their present geometry. They include every pair of a sweep.
    ///
    /// # Errors
    /// As for [`sweep`](Self::sweep).
    pub fn speculative_contacts(&mut self, query: &SpeculativeQuery) -> Result<Contacts> {
        self.sweep(&query.as_sweep())
    }

    /// Starts [`speculative_contacts`](Self::speculative_contacts) without waiting for it.
    pub fn start_speculative_contacts(&mut self, query: &SpeculativeQuery) -> Pending<Contacts> {
        self.start_sweep(&query.as_sweep())
    }

    pub(crate) fn swept_job(&mut self, SweepQuery { contacts, sweep }: &SweepQuery) -> Result<Job> {
        if self.wrapping.is_some() {
            return Err(Error::Unsupported { what: "a sweep in a periodic box" });
        }
        validate::resting_fraction(sweep.resting_fraction)?;
        self.runner.check_fits(Shape::Spheres, "starts and ends of vertices", 2 * self.vertices.len())?;
        self.runner.check_fits(Shape::Boxes, "features to sweep", self.numbering.counts().iter().sum())?;
        let mut job = self.job(PROXIMITY, contacts.margin, contacts.output)?;
        if !job.walks.is_empty() {
            self.copy_ends_at_rest()?;
            job.input.ends = Arc::clone(&self.ends);
            job.use_sweep(*sweep);
        }
        Ok(job)
    }

    fn sweep_unpacker(&self, query: &SweepQuery) -> impl FnOnce(Found) -> Contacts + use<> {
        let unpack = self.unpacker(query.contacts.output, Detail::Geometry);
        let is_swept = !matches!(query.sweep.purpose, Purpose::Speculation { .. });
        move |found| Contacts { is_swept, ..unpack(found) }
    }

    fn copy_ends_at_rest(&mut self) -> Result<()> {
        for place in 0..self.states.len() {
            let current = Ends::Copied(self.states[place].moved);
            if ![Ends::Given, current].contains(&self.states[place].ends) {
                let numbers = self.numbering.bodies()[place].numbers(FeatureKind::Vertex);
                let vertices = Arc::clone(&self.vertices);
                self.ends_mut()?[numbers.clone()].copy_from_slice(&vertices[numbers]);
                self.states[place].ends = current;
            }
        }
        Ok(())
    }

    /// With one for each vertex.
    fn ends_mut(&mut self) -> Result<&mut Vec<Sphere>> {
        let missing = self.vertices.len() - self.ends.len();
        let ends = memory::unshare(&mut self.ends)?;
        memory::extend(ends, std::iter::repeat_n([0.0; 4], missing))?;
        Ok(ends)
    }
}

//! Bodies that move within a frame, and what can be asked of them.

use std::sync::Arc;

use rayon::prelude::*;

use super::arrangement::SWEEPS;
use super::{COPY_BLOCK, Scene, validate};
use crate::geometry::solid::SOLID_ROWS;
use crate::geometry::sphere::Sphere;
use crate::job::sweep::{IS_TURNING, Purpose, Sweep};
use crate::job::{Job, Shape, Stamp};
use crate::query::Detail;
use crate::runner::{Launch, Runner};
use crate::{
    BodyId, BodyKind, Contacts, Detection, Error, FeatureKind, Pending, Result, SafeStep, SpeculativeQuery,
    SweepQuery, memory,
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
        self.reshape(body, from, Some(to))
    }

    /// Finds every pair of features whose gap reaches the margin as the bodies [move](Self::set_motion),
    /// each with an [`Impact`](crate::Impact) and its geometry at that time. None is missed, and no time is late.
    ///
    /// # Errors
    /// As for [`contacts`](Self::contacts), if the resting fraction is invalid, and in a periodic box.
    pub fn sweep(&mut self, query: &SweepQuery) -> Result<Contacts> {
        self.sweep_with(query, Runner::run_now).wait()
    }

    /// Starts [`sweep`](Self::sweep) without waiting for it.
    pub fn start_sweep(&mut self, query: &SweepQuery) -> Pending<Contacts> {
        self.sweep_with(query, Runner::start)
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

    fn sweep_with(&mut self, query: &SweepQuery, launch: Launch) -> Pending<Contacts> {
        let overlapping = self.overlapping(query, launch);
        // A pair that is dropped afterwards must not have pruned the others.
        let is_whole = overlapping.is_some() && query.sweep.purpose == Purpose::SafeStep;
        let query = &if is_whole { query.for_purpose(Purpose::Impacts) } else { query.clone() };
        let job = self.swept_job(query);
        let arcs = job.as_ref().ok().and_then(|job| self.arcs(query, job));
        let mut found = launch(&mut self.runner, job);
        if let Some(arcs) = arcs {
            found = Pending::start(async move { arcs.follow(found.await?, launch).await });
        }
        if let Some(overlapping) = overlapping {
            found = Pending::start(async move { overlapping.take_in(found.await?).await });
        }
        let unpack = self.unpacker(query.contacts.output, Detail::Geometry);
        let is_swept = !matches!(query.sweep.purpose, Purpose::Speculation { .. });
        found.map(move |found| Contacts { is_swept, ..unpack(found) })
    }

    /// It sees the pairs of turning bodies only at the start.
    pub(crate) fn swept_job(&mut self, SweepQuery { contacts, sweep, max_turn }: &SweepQuery) -> Result<Job> {
        if self.wrapping.is_some() {
            return Err(Error::Unsupported { what: "a sweep in a periodic box" });
        }
        validate::resting_fraction(sweep.resting_fraction)?;
        validate::max_turn(*max_turn)?;
        let rows = 2 * self.vertices.len() + SOLID_ROWS * self.solids.len();
        self.runner.check_fits(Shape::Spheres, "starts and ends of vertices", rows)?;
        self.runner.check_fits(Shape::Boxes, "features to sweep", self.numbering.counts().iter().sum())?;
        (0..self.states.len()).try_for_each(|place| self.ready_ends(place))?;
        let mut job = self.job(SWEEPS, contacts.margin, contacts.output)?;
        if !job.walks.is_empty() {
            let has_modes = self.states.iter().any(|state| {
                state.turn.is_some() || !state.filter.fixed && state.filter.detection != Detection::Swept
            });
            job.input.ends = Arc::clone(&self.ends);
            job.use_sweep(Sweep { has_modes, ..*sweep });
        }
        Ok(job)
    }

    /// Gives a body positions that poses then start from.
    pub(super) fn reshape(&mut self, body: BodyId, from: &[[f32; 3]], to: Option<&[[f32; 3]]>) -> Result<()> {
        let topology = &self.numbered(body)?.topology;
        if topology.kind == BodyKind::Boxes {
            return Err(Error::Unsupported {
                what: "giving positions to boxes, rather than boxes or a pose,",
            });
        }
        if let Some(to) = to {
            validate::one_each(body, "end positions", topology.vertex_count, to.len())?;
            validate::ends(body, topology.kind, to)?;
        }
        validate::one_each(body, "positions", topology.vertex_count, from.len())?;
        validate::positions(body, topology.kind, from)?;
        self.move_vertices(body, from, to)?;
        let state = &mut self.states[self.numbering.place(body)?];
        (state.rest_shape, state.turn) = (None, None);
        Ok(())
    }

    /// The positions are valid.
    pub(super) fn move_vertices(
        &mut self,
        body: BodyId,
        from: &[[f32; 3]],
        to: Option<&[[f32; 3]]>,
    ) -> Result<()> {
        let place = self.numbering.place(body)?;
        if to.is_some() {
            self.ends_mut()?;
        }
        self.change_vertices(body, |index, vertex| vertex[..3].copy_from_slice(&from[index]))?;
        self.states[place].ends = Ends::at_rest();
        if let Some(to) = to {
            let numbers = self.numbering.bodies()[place].numbers(FeatureKind::Vertex);
            let ends = Arc::make_mut(&mut self.ends)[numbers].par_iter_mut();
            ends.zip(to).with_min_len(COPY_BLOCK).for_each(|(end, to)| end[..3].copy_from_slice(to));
            self.states[place].ends = Ends::Given;
        }
        Ok(())
    }

    /// Gives a body's ends its code and, if it is at rest, its positions.
    fn ready_ends(&mut self, place: usize) -> Result<()> {
        let state = &mut self.states[place];
        let code = state.filter.code() | if state.turn.is_some() { IS_TURNING } else { 0 };
        let code = state.clearance.map_or(code as f32, |clearance| -clearance);
        if state.code.is_some_and(|earlier| earlier != code) {
            state.moved = Stamp::now();
        }
        let ready = if state.ends == Ends::Given { Ends::Given } else { Ends::Copied(state.moved) };
        if (state.ends, state.code) != (ready, Some(code)) {
            let numbers = self.numbering.bodies()[place].numbers(FeatureKind::Vertex);
            let vertices = Arc::clone(&self.vertices);
            for (end, start) in self.ends_mut()?[numbers.clone()].iter_mut().zip(&vertices[numbers]) {
                let [x, y, z, _] = if ready == Ends::Given { *end } else { *start };
                *end = [x, y, z, code];
            }
            (self.states[place].ends, self.states[place].code) = (ready, Some(code));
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

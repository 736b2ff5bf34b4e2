//! Bodies that move within a frame.

use std::sync::Arc;

use rayon::prelude::*;

use super::store::BodyStore;
use super::{COPY_BLOCK, validate};
use crate::geometry::distance::sphere::Sphere;
use crate::geometry::obb::OBB_ROWS;
use crate::job::Shape;
use crate::job::ccd::IS_ROTATING;
use crate::types::{BodyId, BodyKind, Error, FeatureKind, Result, Revision, memory};

/// What a scene's array of ends holds for a body.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ends {
    Given,
    /// It is at rest, and its vertices were copied there as they were at this moment.
    Copied(Revision),
}

impl Ends {
    pub fn at_rest() -> Self {
        Self::Copied(Revision::default())
    }
}

impl BodyStore {
    pub fn set_motion(&mut self, body: BodyId, from: &[[f32; 3]], to: &[[f32; 3]]) -> Result<()> {
        self.reshape(body, from, Some(to))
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
        let place = self.place_of(body)?;
        let state = &mut self.states[place];
        if let Some(posed) = state.posed.take() {
            (state.was_reshaped, state.rigid_motion) = (true, None);
            // Writing saw a change only from what the arrays held.
            self.altered = if posed.is_deferred { Revision::next() } else { self.altered };
        }
        Ok(())
    }

    /// The positions are valid.
    pub fn move_vertices(&mut self, body: BodyId, from: &[[f32; 3]], to: Option<&[[f32; 3]]>) -> Result<()> {
        let place = self.place_of(body)?;
        self.unshare_motion(to.is_some())?;
        let to = to.map(|to| |index: usize| to[index]);
        self.write_motion(place, |index, vertex| vertex[..3].copy_from_slice(&from[index]), to);
        Ok(())
    }

    /// Takes the memory that [`write_motion`](Self::write_motion) needs.
    pub(super) fn unshare_motion(&mut self, has_ends: bool) -> Result<()> {
        if has_ends {
            self.ends_mut()?;
        }
        memory::unshare(&mut self.vertices).map(drop)
    }

    pub(super) fn write_motion(
        &mut self,
        place: usize,
        change: impl Fn(usize, &mut Sphere) + Sync,
        to: Option<impl Fn(usize) -> [f32; 3] + Sync>,
    ) {
        self.write_vertices(place, change);
        self.states[place].ends = Ends::at_rest();
        if let Some(to) = to {
            let numbers = self.numbering.bodies()[place].numbers(FeatureKind::Vertex);
            let ends = Arc::make_mut(&mut self.ends)[numbers].par_iter_mut().enumerate();
            ends.with_min_len(COPY_BLOCK).for_each(|(index, end)| end[..3].copy_from_slice(&to(index)));
            self.states[place].ends = Ends::Given;
        }
    }

    /// Where a body's vertices start and, if it moves, where they end. Only the starts have the radii, and
    /// a [deferred](super::Posed::is_deferred) body has nothing else.
    pub fn motion(&self, place: usize) -> (&[Sphere], Option<&[Sphere]>) {
        let numbers = self.numbering.bodies()[place].numbers(FeatureKind::Vertex);
        let ends = (self.states[place].ends == Ends::Given).then(|| &self.ends[numbers.clone()]);
        (&self.vertices[numbers], ends)
    }

    /// For [`Input::ends`](crate::job::Input::ends).
    pub fn swept_ends(&mut self) -> Result<Arc<Vec<Sphere>>> {
        let rows = 2 * self.vertices.len() + OBB_ROWS * self.obbs.len();
        self.limits.check(Shape::Sphere, "starts and ends of vertices", rows)?;
        self.check_aabbs_fit("features to sweep")?;
        (0..self.states.len()).try_for_each(|place| self.ready_ends(place))?;
        Ok(Arc::clone(&self.ends))
    }

    /// Brings a body to rest at its start.
    pub fn stop(&mut self, place: usize) {
        self.states[place].ends = Ends::at_rest();
    }

    pub fn set_clearance(&mut self, place: usize, clearance: f32) {
        self.states[place].clearance = Some(clearance);
    }

    /// Gives a body's ends its code and, if it is at rest, its positions.
    fn ready_ends(&mut self, place: usize) -> Result<()> {
        let state = &mut self.states[place];
        let code = state.filter.code() | if state.rigid_motion.is_some() { IS_ROTATING } else { 0 };
        let code = state.clearance.map_or(code as f32, |clearance| -clearance);
        if state.code.is_some_and(|earlier| earlier != code) {
            self.moved = Revision::next();
            state.moved = self.moved;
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

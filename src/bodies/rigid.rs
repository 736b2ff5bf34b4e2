//! Placing bodies by a pose. A large one's vertices are left until a query needs them all.

use std::borrow::Cow;
use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;

use super::boxes::{CORNERS, OrientedBox};
use super::pose::{Pose, RigidMotion};
use super::posed::{Configuration, Posed};
use super::rest_shape::RestShape;
use super::store::BodyStore;
use super::view::BodyView;
use super::{COPY_BLOCK, validate};
use crate::geometry::distance::sphere::Sphere;
use crate::types::{BodyId, BodyKind, Error, FeatureKind, Result, Revision, memory};

impl BodyStore {
    pub fn set_pose(&mut self, body: BodyId, pose: Pose) -> Result<()> {
        let posed = self.posed(body)?;
        self.place(body, Posed { from: Configuration { pose, ..posed.from }, to: None, ..posed }, None)
    }

    pub fn set_rigid_motion(&mut self, body: BodyId, motion: RigidMotion) -> Result<()> {
        let posed = self.posed(body)?;
        let [from, to] =
            [motion.from, motion.pose_at(1.0)].map(|pose| Configuration { pose, ..posed.from.clone() });
        self.place(body, Posed { from, to: Some(to), ..posed }, Some(motion))
    }

    pub fn set_boxes(&mut self, body: BodyId, boxes: &[OrientedBox]) -> Result<()> {
        let topology = &self.numbered(body)?.topology;
        if topology.kind != BodyKind::Boxes {
            return Err(Error::Unsupported { what: "giving boxes to a body of another kind" });
        }
        validate::one_each(body, "corners of boxes", topology.vertex_count, CORNERS * boxes.len())?;
        validate::oriented_boxes(body, boxes)?;
        self.place(body, Posed::new(RestShape::of_boxes(boxes)?), None)
    }

    /// A body that has had no pose takes its present positions as its rest shape.
    pub(super) fn posed(&self, body: BodyId) -> Result<Posed> {
        if let Some(posed) = &self.states[self.place_of(body)?].posed {
            return Ok(posed.clone());
        }
        let vertices = self.vertices[self.numbered(body)?.numbers(FeatureKind::Vertex)].par_iter();
        let positions = memory::collect(vertices.with_min_len(COPY_BLOCK).map(|&[x, y, z, _]| [x, y, z]))?;
        Ok(Posed::new(RestShape::of_vertices(positions)?))
    }

    pub(super) fn place(&mut self, body: BodyId, posed: Posed, motion: Option<RigidMotion>) -> Result<()> {
        let place = self.place_of(body)?;
        let numbered = &self.numbering.bodies()[place];
        let (kind, numbers) = (numbered.topology.kind, numbered.numbers(FeatureKind::Box));
        posed.configurations().try_for_each(|at| validate::pose(body, &at.pose))?;
        if !posed.is_surely_in_range() {
            let positions = |at: &Configuration| posed.shape.positions(&at.coordinates, &at.pose);
            validate::positions(body, kind, &positions(&posed.from)?)?;
            posed.to.iter().try_for_each(|to| validate::ends(body, kind, &positions(to)?))?;
        }
        let obbs = posed.shape.obbs(&posed.from.pose)?;
        if !obbs.is_empty() {
            memory::unshare(&mut self.obbs)?;
        }
        // No query shares them again until they have been written, so that needs no memory.
        self.unshare_motion(posed.to.is_some())?;

        if self.obbs[numbers.clone()] != obbs {
            Arc::make_mut(&mut self.obbs)[numbers].copy_from_slice(&obbs);
            (self.obbs_moved, self.altered) = (Revision::next(), Revision::next());
        }
        let state = &mut self.states[place];
        let earlier = state.posed.take();
        let same_shape = earlier.as_ref().filter(|earlier| Arc::ptr_eq(&earlier.shape, &posed.shape));
        // A shape that is replaced in every step would not repay its tree.
        let is_deferred = posed.can_be_lazy() && (same_shape.is_some() || !state.was_reshaped);
        let has_other_start = same_shape.is_none_or(|earlier| earlier.from != posed.from);
        if is_deferred {
            (state.moved, self.moved, self.has_deferred) = (Revision::next(), Revision::next(), true);
        } else {
            self.write_positions(place, &posed);
        }
        // Writing sees a change only from what the arrays held.
        if has_other_start && (is_deferred || earlier.is_some_and(|earlier| earlier.is_deferred)) {
            self.altered = Revision::next();
        }
        self.states[place].posed = Some(Posed { is_deferred, ..posed });
        self.states[place].rigid_motion = motion.filter(|motion| motion.spin != DVec3::ZERO);
        Ok(())
    }

    fn write_positions(&mut self, place: usize, posed: &Posed) {
        let to = posed.to.as_ref().map(|to| |vertex| posed.position(vertex, to));
        self.write_motion(
            place,
            |vertex, at| at[..3].copy_from_slice(&posed.position(vertex, &posed.from)),
            to,
        );
    }

    /// Gives the arrays every body's positions, as all but a lazy query need them.
    pub fn place_deferred(&mut self) {
        if !std::mem::take(&mut self.has_deferred) {
            return;
        }
        let altered = self.altered;
        for place in 0..self.states.len() {
            if let Some(posed) = self.states[place].posed.take_if(|posed| posed.is_deferred) {
                self.write_positions(place, &posed);
                self.states[place].posed = Some(Posed { is_deferred: false, ..posed });
            }
        }
        self.altered = altered;
    }

    pub fn has_deferred(&self) -> bool {
        self.has_deferred
    }

    /// The [vertices](Self::vertices), for a caller who cannot have the deferred ones placed.
    pub fn placed_vertices(&self) -> Result<Cow<'_, [Sphere]>> {
        if !self.has_deferred {
            return Ok(Cow::Borrowed(&self.vertices));
        }
        let mut vertices = Vec::new();
        for body in (0..self.states.len()).map(|place| BodyView::new(self, place)) {
            memory::extend(&mut vertices, (0..body.vertex_count()).map(|vertex| body.start(vertex)))?;
        }
        Ok(Cow::Owned(vertices))
    }
}

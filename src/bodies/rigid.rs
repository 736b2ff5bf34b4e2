//! Bodies that are placed by a pose.

use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;

use super::boxes::{CORNERS, OrientedBox};
use super::pose::{Pose, RigidMotion};
use super::store::BodyStore;
use super::{COPY_BLOCK, validate};
use crate::geometry::obb::Obb;
use crate::geometry::real::widen;
use crate::types::{BodyId, BodyKind, Error, FeatureKind, Result, Revision, memory};

/// What poses are applied to.
pub(crate) enum RestShape {
    Vertices(Vec<[f32; 3]>),
    Boxes(Vec<OrientedBox>),
}

impl RestShape {
    fn points(&self) -> impl IndexedParallelIterator<Item = DVec3> {
        let count = match self {
            Self::Vertices(vertices) => vertices.len(),
            Self::Boxes(boxes) => CORNERS * boxes.len(),
        };
        (0..count).into_par_iter().with_min_len(COPY_BLOCK).map(move |index| match self {
            Self::Vertices(vertices) => widen(vertices[index]),
            Self::Boxes(boxes) => boxes[index / CORNERS].convex().corner(index % CORNERS),
        })
    }

    pub fn positions(&self, pose: &Pose) -> Result<Vec<[f32; 3]>> {
        memory::collect(self.points().map(|point| pose.apply(point).as_vec3().into()))
    }

    pub fn obbs(&self, pose: &Pose) -> Result<Vec<Obb>> {
        let Self::Boxes(boxes) = self else {
            return Ok(Vec::new());
        };
        memory::collect(boxes.par_iter().with_min_len(COPY_BLOCK / CORNERS).map(|shape| shape.obb(pose)))
    }

    /// How far its vertices lie from the motion's axis, and from its own origin.
    pub fn arms(&self, motion: &RigidMotion) -> [f64; 2] {
        let axis = motion.from.rotation.conjugate() * motion.spin.normalize_or_zero();
        let arms = self.points().map(|point| [point.cross(axis).length(), point.length()]);
        arms.reduce(|| [0.0; 2], |a, b| [a[0].max(b[0]), a[1].max(b[1])])
    }
}

impl BodyStore {
    pub fn set_pose(&mut self, body: BodyId, pose: Pose) -> Result<()> {
        let shape = self.rest_shape(body)?;
        self.place(body, shape, &pose, None)
    }

    pub fn set_rigid_motion(&mut self, body: BodyId, motion: RigidMotion) -> Result<()> {
        let shape = self.rest_shape(body)?;
        self.place(body, shape, &motion.from, Some(motion))
    }

    pub fn set_boxes(&mut self, body: BodyId, boxes: &[OrientedBox]) -> Result<()> {
        let topology = &self.numbered(body)?.topology;
        if topology.kind != BodyKind::Boxes {
            return Err(Error::Unsupported { what: "giving boxes to a body of another kind" });
        }
        validate::one_each(body, "corners of boxes", topology.vertex_count, CORNERS * boxes.len())?;
        validate::oriented_boxes(body, boxes)?;
        self.place(body, Arc::new(RestShape::Boxes(memory::copy(boxes)?)), &Pose::default(), None)
    }

    fn rest_shape(&self, body: BodyId) -> Result<Arc<RestShape>> {
        if let Some(shape) = &self.states[self.place_of(body)?].rest_shape {
            return Ok(Arc::clone(shape));
        }
        let vertices = self.vertices[self.numbered(body)?.numbers(FeatureKind::Vertex)].par_iter();
        let positions = memory::collect(vertices.with_min_len(COPY_BLOCK).map(|&[x, y, z, _]| [x, y, z]))?;
        Ok(Arc::new(RestShape::Vertices(positions)))
    }

    fn place(
        &mut self,
        body: BodyId,
        shape: Arc<RestShape>,
        pose: &Pose,
        motion: Option<RigidMotion>,
    ) -> Result<()> {
        let place = self.place_of(body)?;
        let numbered = &self.numbering.bodies()[place];
        let (kind, numbers) = (numbered.topology.kind, numbered.numbers(FeatureKind::Box));
        let end = motion.map(|motion| motion.pose_at(1.0));
        [pose].into_iter().chain(&end).try_for_each(|pose| validate::pose(body, pose))?;
        let (from, obbs) = (shape.positions(pose)?, shape.obbs(pose)?);
        let to = end.map(|end| shape.positions(&end)).transpose()?;
        validate::positions(body, kind, &from)?;
        to.iter().try_for_each(|to| validate::ends(body, kind, to))?;

        if !obbs.is_empty() {
            memory::unshare(&mut self.obbs)?;
        }
        self.move_vertices(body, &from, to.as_deref())?;
        if self.obbs[numbers.clone()] != obbs {
            Arc::make_mut(&mut self.obbs)[numbers].copy_from_slice(&obbs);
            (self.obbs_moved, self.altered) = (Revision::next(), Revision::next());
        }
        self.states[place].rest_shape = Some(shape);
        self.states[place].rigid_motion = motion.filter(|motion| motion.spin != DVec3::ZERO);
        Ok(())
    }
}

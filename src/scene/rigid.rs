//! Bodies that are placed by a pose.

use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;

use super::boxes::CORNERS;
use super::{COPY_BLOCK, Scene, validate};
use crate::geometry::real::widen;
use crate::geometry::solid::Solid;
use crate::job::Stamp;
use crate::{BodyId, BodyKind, Error, FeatureKind, OrientedBox, Pose, Result, RigidMotion, memory};

/// What poses are applied to.
pub(super) enum RestShape {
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

    pub fn solids(&self, pose: &Pose) -> Result<Vec<Solid>> {
        let Self::Boxes(boxes) = self else {
            return Ok(Vec::new());
        };
        memory::collect(boxes.par_iter().with_min_len(COPY_BLOCK / CORNERS).map(|shape| shape.solid(pose)))
    }

    /// How far its vertices lie from the motion's axis, and from its own origin.
    pub fn arms(&self, motion: &RigidMotion) -> [f64; 2] {
        let axis = motion.from.rotation.conjugate() * motion.spin.normalize_or_zero();
        let arms = self.points().map(|point| [point.cross(axis).length(), point.length()]);
        arms.reduce(|| [0.0; 2], |a, b| [a[0].max(b[0]), a[1].max(b[1])])
    }
}

impl Scene {
    /// Puts a body at a pose, and at rest there. The pose is applied to the shape that the body was last given,
    /// by [`add`](Self::add), [`set_positions`](Self::set_positions) or the like, so poses do not add up.
    ///
    /// # Errors
    /// If the body is unknown, the pose is not finite or has no rotation, or it takes a vertex out of range.
    pub fn set_pose(&mut self, body: BodyId, pose: Pose) -> Result<()> {
        let shape = self.rest_shape(body)?;
        self.place(body, shape, &pose, None)
    }

    /// Puts a body at the start of a motion, which the sweeps that follow take along its arc.
    ///
    /// # Errors
    /// As for [`set_pose`](Self::set_pose), at either end.
    pub fn set_rigid_motion(&mut self, body: BodyId, motion: RigidMotion) -> Result<()> {
        let shape = self.rest_shape(body)?;
        self.place(body, shape, &motion.from, Some(motion))
    }

    /// Gives a body of boxes new ones, as many as before, and brings it to rest.
    ///
    /// # Errors
    /// If the body is unknown or is not boxes, their number differs, or one is invalid.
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
        if let Some(shape) = &self.states[self.numbering.place(body)?].rest_shape {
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
        let place = self.numbering.place(body)?;
        let numbered = &self.numbering.bodies()[place];
        let (kind, numbers) = (numbered.topology.kind, numbered.numbers(FeatureKind::Box));
        let end = motion.map(|motion| motion.pose_at(1.0));
        [pose].into_iter().chain(&end).try_for_each(|pose| validate::pose(body, pose))?;
        let (from, solids) = (shape.positions(pose)?, shape.solids(pose)?);
        let to = end.map(|end| shape.positions(&end)).transpose()?;
        validate::positions(body, kind, &from)?;
        to.iter().try_for_each(|to| validate::ends(body, kind, to))?;

        if !solids.is_empty() {
            memory::unshare(&mut self.solids)?;
        }
        self.move_vertices(body, &from, to.as_deref())?;
        if self.solids[numbers.clone()] != solids {
            Arc::make_mut(&mut self.solids)[numbers].copy_from_slice(&solids);
            (self.solids_moved, self.altered) = (Stamp::now(), Stamp::now());
        }
        self.states[place].rest_shape = Some(shape);
        self.states[place].turn = motion.filter(|motion| motion.spin != DVec3::ZERO);
        Ok(())
    }
}

//! OBBs as the caller gives them, and the mesh that each also is.

use glam::{DMat3, DQuat};

use super::pose::Pose;
use crate::geometry::distance::convex::Convex;
use crate::geometry::obb::Obb;
use crate::geometry::real::widen;

/// Wound outwards, two to a side: -x, +x, -y, +y, -z, +z.
const TRIANGLES: [[u32; 3]; 12] = [
    [0, 4, 6],
    [0, 6, 2],
    [1, 3, 7],
    [1, 7, 5],
    [0, 1, 5],
    [0, 5, 4],
    [2, 6, 7],
    [2, 7, 3],
    [0, 2, 3],
    [0, 3, 1],
    [4, 5, 7],
    [4, 7, 6],
];
pub(crate) const CORNERS: usize = 8;
/// How many features of each kind a box has.
pub(crate) const FEATURES: [usize; 4] = [CORNERS, 18, TRIANGLES.len(), 1];

/// A solid oriented box (OBB), which may be flat.
///
/// Where it acts as a mesh, box `i` of a body has the vertices from `8i`, the edges from `18i` and the triangles
/// from `12i`. Bits 0, 1 and 2 of a corner's number are set on the upper side in its own x, y and z.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[doc(alias("obb", "cuboid"))]
pub struct OrientedBox {
    pub(crate) centre: [f32; 3],
    pub(crate) half_extents: [f32; 3],
    pub(crate) rotation: [f32; 4],
}

impl OrientedBox {
    /// A box along the axes.
    pub fn new(centre: [f32; 3], half_extents: [f32; 3]) -> Self {
        Self { centre, half_extents, rotation: [0.0, 0.0, 0.0, 1.0] }
    }

    /// Rotates it about its centre by the quaternion `[x, y, z, w]`, which need not be of unit length.
    pub fn rotation(self, rotation: [f32; 4]) -> Self {
        Self { rotation, ..self }
    }

    /// As it was given.
    pub fn centre(&self) -> [f32; 3] {
        self.centre
    }

    /// Along its own axes.
    pub fn half_extents(&self) -> [f32; 3] {
        self.half_extents
    }

    /// Its rotation, as it was given.
    pub fn quaternion(&self) -> [f32; 4] {
        self.rotation
    }

    pub(crate) fn unit_rotation(&self) -> DQuat {
        DQuat::from_array(self.rotation.map(f64::from)).normalize()
    }

    pub(crate) fn convex(&self) -> Convex {
        Convex::obb(widen(self.centre), DMat3::from_quat(self.unit_rotation()), widen(self.half_extents))
    }

    pub(crate) fn obb(&self, pose: &Pose) -> Obb {
        Obb::new(pose.apply(widen(self.centre)), pose.rotation * self.unit_rotation(), self.half_extents)
    }
}

pub(crate) fn triangles(boxes: usize) -> impl ExactSizeIterator<Item = [u32; 3]> {
    let triangle = |number: usize| {
        TRIANGLES[number % TRIANGLES.len()].map(|corner| (number / TRIANGLES.len() * CORNERS) as u32 + corner)
    };
    (0..TRIANGLES.len() * boxes).map(triangle)
}

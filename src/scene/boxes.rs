//! Solid boxes as the caller gives them, and the mesh that each also is.

use glam::{DMat3, DQuat};

use super::Pose;
use crate::geometry::convex::Convex;
use crate::geometry::real::widen;
use crate::geometry::solid::Solid;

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
pub(super) const CORNERS: usize = 8;
/// How many features of each kind a box has.
pub(super) const FEATURES: [usize; 4] = [CORNERS, 18, TRIANGLES.len(), 1];

/// A solid box, which may be flat.
///
/// Where it acts as a mesh, box `i` of a body has the vertices from `8i`, the edges from `18i` and the triangles
/// from `12i`. Bits 0, 1 and 2 of a corner's number are set on the upper side in its own x, y and z.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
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

    /// Turns it about its centre by the quaternion `[x, y, z, w]`, which need not be of unit length.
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

    pub(crate) fn turn(&self) -> DQuat {
        DQuat::from_array(self.rotation.map(f64::from)).normalize()
    }

    pub(super) fn convex(&self) -> Convex {
        Convex::solid(widen(self.centre), DMat3::from_quat(self.turn()), widen(self.half_extents))
    }

    pub(super) fn solid(&self, pose: &Pose) -> Solid {
        Solid::new(pose.apply(widen(self.centre)), pose.rotation * self.turn(), self.half_extents)
    }
}

pub(super) fn triangles(boxes: usize) -> impl ExactSizeIterator<Item = [u32; 3]> {
    let triangle = |number: usize| {
        TRIANGLES[number % TRIANGLES.len()].map(|corner| (number / TRIANGLES.len() * CORNERS) as u32 + corner)
    };
    (0..TRIANGLES.len() * boxes).map(triangle)
}

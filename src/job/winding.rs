//! Inside tests, as both backends take them. docs/architecture.md gives the method.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

/// A cluster has 2^this children, and one of the lowest level as many triangles.
pub(crate) const CLUSTER_BITS: u32 = 3;
/// A cluster is opened if its radius is more than this share of its distance.
pub(crate) const MAX_CLUSTER_ANGLE: f32 = 0.6;
/// It is also opened if the bound on its error is above the tolerance, which starts here and shrinks with each pass.
pub(crate) const FIRST_TOLERANCE: f32 = 2e-3;
pub(crate) const TOLERANCE_FACTOR: f32 = 1.0 / 16.0;
/// A winding number must pass a half by this much. In the plane of a flat hole it is a half, up to rounding.
pub(crate) const HALF_TIE: f64 = 1e-9;

/// What decides a mesh's inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FillRule {
    /// It is closed and wound alike, so its winding number is a count of crossings.
    NonZero,
    /// It is closed but not wound alike, so that only their parity has a meaning.
    EvenOdd,
    /// It has holes, and its winding number is held against a half.
    Generalized,
}

/// A mesh's edges that no opposite one cancels.
#[derive(Debug)]
pub(crate) struct Boundary {
    pub rule: FillRule,
    /// In the body's own numbers. Empty unless it has holes.
    pub edges: Vec<[u32; 2]>,
}

/// A mesh that has an inside. Its triangles are one world of their BVH.
#[derive(Clone, Debug)]
pub(crate) struct SolidMesh {
    pub boundary: Arc<Boundary>,
    pub first_vertex: u32,
    /// The set that holds its triangles.
    pub set: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct WindingPoint {
    pub position: [f32; 3],
    /// Its mesh's world, above two bits of that mesh's [`FillRule`].
    pub solid: u32,
}

impl WindingPoint {
    pub fn new(position: [f32; 3], world: u32, rule: FillRule) -> Self {
        Self { position, solid: world << 2 | rule as u32 }
    }

    pub fn world(&self) -> u32 {
        self.solid >> 2
    }
}

/// Where a point is. A kernel's 0 stands for no answer yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Location {
    Outside = 1,
    /// Or on the surface.
    Inside = 2,
    /// Only from a kernel: `f32` cannot tell.
    Borderline = 3,
}

impl Location {
    pub fn of(is_inside: bool) -> Self {
        if is_inside { Self::Inside } else { Self::Outside }
    }
}

#[derive(Clone)]
pub(crate) struct WindingBatch {
    pub points: Vec<WindingPoint>,
    /// For each world.
    pub meshes: Arc<Vec<SolidMesh>>,
}

impl WindingBatch {
    pub fn uses(&self, set: usize) -> bool {
        self.meshes.iter().any(|mesh| mesh.set == set)
    }

    /// Whether a set's triangles are summed in clusters.
    pub fn has_holes_in(&self, set: usize) -> bool {
        self.meshes.iter().any(|mesh| mesh.set == set && mesh.boundary.rule == FillRule::Generalized)
    }
}

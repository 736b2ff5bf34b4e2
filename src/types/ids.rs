//! The names of bodies and of their features.

use std::fmt;

use super::kind::FeatureKind;

/// Names a body. Bodies are numbered from 0 as they are added, and an id is never reused.
///
/// An id is only that number, so scenes that are filled alike share their ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId(pub(crate) usize);

impl BodyId {
    /// The body's number.
    pub fn index(self) -> usize {
        self.0
    }
}

impl fmt::Display for BodyId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "body {}", self.0)
    }
}

/// What a body is made of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BodyKind {
    /// Spheres.
    #[default]
    Particles,
    /// Capsules between vertices.
    Strands,
    /// Triangles.
    Mesh,
    /// Solid oriented boxes.
    Boxes,
}

/// One side of a contact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Feature {
    pub(crate) body: BodyId,
    pub(crate) kind: FeatureKind,
    pub(crate) index: u32,
    pub(crate) vertices: [u32; 3],
}

impl Feature {
    /// The body that the feature is part of.
    pub fn body(&self) -> BodyId {
        self.body
    }

    /// Whether it is a vertex, an edge, a face or a box.
    pub fn kind(&self) -> FeatureKind {
        self.kind
    }

    /// The feature's place among those of its kind in the body, from 0. Edges are numbered as
    /// [`Scene::edges`](crate::Scene::edges) lists them.
    pub fn index(&self) -> u32 {
        self.index
    }

    /// The body's one, two or three vertices that make up the feature, or none for a box.
    pub fn vertices(&self) -> &[u32] {
        &self.vertices[..self.kind.vertex_count()]
    }
}

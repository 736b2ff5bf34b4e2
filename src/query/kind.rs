//! The kinds of feature, and of contact between them.

use std::fmt;

use crate::geometry::real::Real;

/// A part of a body that can be in contact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum FeatureKind {
    /// A particle, or a vertex of a mesh or strand.
    Vertex,
    /// A segment of a strand, or an edge of a mesh.
    Edge,
    /// A triangle.
    Face,
    /// A solid box. Its corners, edges and triangles are features too, where it acts as a mesh.
    Box,
}

impl FeatureKind {
    pub(crate) const ALL: [Self; 4] = [Self::Vertex, Self::Edge, Self::Face, Self::Box];

    #[inline(always)]
    pub(crate) fn vertex_count(self) -> usize {
        if self == Self::Box { 0 } else { self as usize + 1 }
    }
}

/// The kinds of feature that a contact joins. The discriminant is the one in a packed key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ContactKind {
    /// Two particles.
    VertexVertex = 0,
    /// A particle and a segment.
    VertexEdge = 1,
    /// A vertex of any body, and a triangle.
    VertexFace = 2,
    /// Two edges, of strands or meshes.
    EdgeEdge = 3,
    /// A particle, or a vertex of a mesh or strand, and a solid box.
    VertexBox = 4,
    /// Two solid boxes.
    BoxBox = 5,
    /// An edge that meets a triangle. Only [`Scene::crossings`](crate::Scene::crossings) finds these.
    EdgeFace = 7,
}

impl ContactKind {
    pub(crate) const ALL: [Self; 7] = [
        Self::VertexVertex,
        Self::VertexEdge,
        Self::VertexFace,
        Self::EdgeEdge,
        Self::VertexBox,
        Self::BoxBox,
        Self::EdgeFace,
    ];

    /// The name that files use, such as `vertex-vertex`.
    pub fn name(self) -> &'static str {
        match self {
            Self::VertexVertex => "vertex-vertex",
            Self::VertexEdge => "vertex-edge",
            Self::VertexFace => "vertex-face",
            Self::EdgeEdge => "edge-edge",
            Self::VertexBox => "vertex-box",
            Self::BoxBox => "box-box",
            Self::EdgeFace => "edge-face",
        }
    }

    /// The kinds of `a` and `b`.
    #[inline(always)]
    pub fn features(self) -> [FeatureKind; 2] {
        use FeatureKind::{Box, Edge, Face, Vertex};
        match self {
            Self::VertexVertex => [Vertex, Vertex],
            Self::VertexEdge => [Vertex, Edge],
            Self::VertexFace => [Vertex, Face],
            Self::EdgeEdge => [Edge, Edge],
            Self::VertexBox => [Vertex, Box],
            Self::BoxBox => [Box, Box],
            Self::EdgeFace => [Edge, Face],
        }
    }

    /// Whether the lower of the two features is `a`.
    #[inline(always)]
    pub(crate) fn is_symmetric(self) -> bool {
        matches!(self, Self::VertexVertex | Self::EdgeEdge | Self::BoxBox)
    }

    #[inline(always)]
    pub(crate) fn has_box(self) -> bool {
        matches!(self, Self::VertexBox | Self::BoxBox)
    }

    /// The weights of the vertices of `a` and `b`, from a contact's two coordinates.
    #[inline(always)]
    pub(crate) fn weights<T: Real>(self, [s, t]: [T; 2]) -> [[T; 3]; 2] {
        let zero = s.constant(0.0);
        if self.has_box() {
            return [[s.constant(f32::from(self == Self::VertexBox)), zero, zero], [zero; 3]];
        }
        let [on_a, on_b] = if self == Self::EdgeEdge { [[s, zero], [t, zero]] } else { [[zero; 2], [s, t]] };
        [corner_weights(on_a), corner_weights(on_b)]
    }
}

/// The weights of three vertices, from those of the last two.
#[inline(always)]
pub(super) fn corner_weights<T: Real>([second, third]: [T; 2]) -> [T; 3] {
    [(second.constant(1.0) - third - second).most(second.constant(0.0)), second, third]
}

impl fmt::Display for ContactKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

//! The kinds of feature, and of contact between them.

use std::fmt;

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

    #[cfg_attr(optimized, inline(always))]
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

    /// The kinds whose distance is that of a point, an edge or a triangle to another.
    pub(crate) const SIMPLEX_PAIRS: [Self; 4] =
        [Self::VertexVertex, Self::VertexEdge, Self::VertexFace, Self::EdgeEdge];

    #[cfg_attr(optimized, inline(always))]
    pub(crate) const fn from_number(number: u8) -> Self {
        KINDS[number as usize]
    }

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
    #[cfg_attr(optimized, inline(always))]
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
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn is_symmetric(self) -> bool {
        let [a, b] = self.features();
        a == b
    }

    /// Whether a contact can move from feature to feature of one surface.
    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn can_slide(self) -> bool {
        matches!(self, Self::VertexEdge | Self::VertexFace | Self::EdgeEdge)
    }

    #[cfg_attr(optimized, inline(always))]
    pub(crate) fn has_box(self) -> bool {
        self.features()[1] == FeatureKind::Box
    }
}

/// By their numbers, which are a key's top three bits. No kind has 6, which reads as 7 does.
const KINDS: [ContactKind; 8] = {
    let (mut kinds, mut index) = ([ContactKind::EdgeFace; 8], 0);
    while index < ContactKind::ALL.len() {
        kinds[ContactKind::ALL[index] as usize] = ContactKind::ALL[index];
        index += 1;
    }
    kinds
};

impl fmt::Display for ContactKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

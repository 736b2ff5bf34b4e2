//! The elements that each tree holds, and the walks between trees.

use std::ops::Range;

use super::Stamp;
use crate::geometry::{aabb::Aabb, lattice::Lattice, sphere::Sphere};
use crate::{ContactKind, FeatureKind};

/// A scene has one for each class but the caller's boxes, for its fixed bodies and again for its moving ones.
pub(crate) const MAX_SETS: usize = 16;

/// What the elements of a set are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Particles,
    /// Of meshes and strands.
    Vertices,
    Edges,
    Faces,
    /// Those of solid boxes, where they act as a mesh.
    BoxCorners,
    BoxEdges,
    BoxFaces,
    Solids,
    /// The caller's own.
    Boxes,
}

impl Class {
    /// What the elements are numbered among. The caller's boxes stand in for vertices.
    pub fn feature(self) -> FeatureKind {
        match self {
            Self::Particles | Self::Vertices | Self::BoxCorners | Self::Boxes => FeatureKind::Vertex,
            Self::Edges | Self::BoxEdges => FeatureKind::Edge,
            Self::Faces | Self::BoxFaces => FeatureKind::Face,
            Self::Solids => FeatureKind::Box,
        }
    }
}

/// The form in which a tree holds its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Spheres,
    Boxes,
}

impl Shape {
    pub fn element_size(self) -> u64 {
        match self {
            Self::Spheres => size_of::<Sphere>() as u64,
            Self::Boxes => size_of::<Aabb>() as u64,
        }
    }
}

/// What a tree's boxes hold.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Bounding {
    /// The elements where they are.
    #[default]
    Present,
    /// The same, rounded outwards.
    Lattice(Lattice),
    /// The elements all along their motion.
    Swept,
    /// As `Present`, with a box for each vertex too.
    Boxed,
}

/// Backends keep trees for each way of bounding, so that queries can take turns without a rebuild.
pub(crate) const FORESTS: usize = 4;

impl Bounding {
    pub fn forest(self) -> usize {
        match self {
            Self::Present => 0,
            Self::Lattice(_) => 1,
            Self::Swept => 2,
            Self::Boxed => 3,
        }
    }

    pub fn lattice(self) -> Option<Lattice> {
        if let Self::Lattice(lattice) = self { Some(lattice) } else { None }
    }
}

/// The elements of one tree. Each has an id: its scene-wide feature number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Set {
    pub class: Class,
    pub count: u32,
    /// The first of consecutive ids or, if `listed`, where the tables list the ids.
    pub first: u32,
    pub listed: bool,
    /// Where the tables give, for each world and one more, how many elements lower worlds have.
    pub world_starts: u32,
    /// When the ids or their worlds last changed, and when any element last moved.
    pub formed: Stamp,
    pub moved: Stamp,
    pub bounding: Bounding,
}

impl Set {
    /// A set that no backend has a tree for.
    pub fn new(class: Class, ids: Range<u32>) -> Self {
        let (count, now) = (ids.len() as u32, Stamp::now());
        Self {
            class,
            count,
            first: ids.start,
            listed: false,
            world_starts: 0,
            formed: now,
            moved: now,
            bounding: Bounding::Present,
        }
    }

    pub fn shape(&self) -> Shape {
        match (self.class, self.bounding) {
            (Class::Particles | Class::Vertices | Class::BoxCorners, Bounding::Present) => Shape::Spheres,
            _ => Shape::Boxes,
        }
    }
}

/// The leaves of one set's tree go through another's, or through their own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Walk {
    pub queries: usize,
    pub targets: usize,
    pub kind: ContactKind,
    /// Whether the narrowphase must then test its pairs. If not, the walk itself decides them.
    pub finds_candidates: bool,
}

impl Walk {
    pub fn new(queries: usize, targets: usize, kind: ContactKind) -> Self {
        Self { queries, targets, kind, finds_candidates: kind != ContactKind::VertexVertex }
    }
}

//! The primitives that each BVH holds, and the traversals between BVHs.

use std::ops::Range;

use super::tables::Tables;
use crate::geometry::aabb::Aabb;
use crate::geometry::distance::sphere::Sphere;
use crate::geometry::lattice::Lattice;
use crate::types::{ContactKind, FeatureKind, Revision};

/// A scene has one for each class but the caller's AABBs, for its fixed bodies and again for its moving ones.
pub(crate) const MAX_SETS: usize = 2 * FIXED_SETS;
/// Fixed sets come first, so that on a GPU they stay in place when moving ones change size.
pub(crate) const FIXED_SETS: usize = 8;

/// What the primitives of a set are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PrimitiveClass {
    Particles,
    /// Of meshes and strands.
    Vertices,
    Edges,
    Faces,
    /// Those of OBBs, where they act as a mesh.
    BoxCorners,
    BoxEdges,
    BoxFaces,
    Obbs,
    /// The caller's own.
    Aabbs,
}

impl PrimitiveClass {
    /// What the primitives are numbered among. The caller's AABBs stand in for vertices.
    pub fn feature(self) -> FeatureKind {
        match self {
            Self::Particles | Self::Vertices | Self::BoxCorners | Self::Aabbs => FeatureKind::Vertex,
            Self::Edges | Self::BoxEdges => FeatureKind::Edge,
            Self::Faces | Self::BoxFaces => FeatureKind::Face,
            Self::Obbs => FeatureKind::Box,
        }
    }
}

/// The form in which a BVH holds its primitives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Sphere,
    Aabb,
}

impl Shape {
    pub fn primitive_size(self) -> u64 {
        match self {
            Self::Sphere => size_of::<Sphere>() as u64,
            Self::Aabb => size_of::<Aabb>() as u64,
        }
    }
}

/// What a BVH's AABBs hold.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Bounding {
    /// The primitives where they are.
    #[default]
    Present,
    /// The same, rounded outwards.
    Lattice(Lattice),
    /// The primitives all along their motion.
    Swept,
    /// As `Present`, with an AABB for each vertex too.
    Boxed,
    /// As `Present`, in BVHs whose subtrees are a sampler's blocks.
    Blocks,
    /// As `Boxed` or `Swept`, in the [search frames](super::Input::framed) that were chosen at this moment.
    Framed { is_swept: bool, chosen: Revision },
}

/// Backends keep BVHs for each way of bounding, so that queries can take turns without a rebuild.
pub(crate) const BVH_SETS: usize = 6;

impl Bounding {
    pub fn bvh_set(self) -> usize {
        match self {
            Self::Present => 0,
            Self::Lattice(_) => 1,
            Self::Swept | Self::Framed { is_swept: true, .. } => 2,
            Self::Boxed => 3,
            Self::Blocks => 4,
            Self::Framed { is_swept: false, .. } => 5,
        }
    }

    pub fn is_swept(self) -> bool {
        matches!(self, Self::Swept | Self::Framed { is_swept: true, .. })
    }

    pub fn is_framed(self) -> bool {
        matches!(self, Self::Framed { .. })
    }

    /// Whether a refit can make a BVH of this kind into one of the other.
    pub fn refits_to(self, other: Self) -> bool {
        self == other || self.bvh_set() == other.bvh_set() && (self.is_framed() || other.is_framed())
    }

    pub fn lattice(self) -> Option<Lattice> {
        if let Self::Lattice(lattice) = self { Some(lattice) } else { None }
    }
}

/// The primitives of one BVH. Each has an id: its scene-wide feature number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PrimitiveSet {
    pub class: PrimitiveClass,
    pub count: u32,
    /// The first of consecutive ids or, if `listed`, where the tables list the ids.
    pub first: u32,
    pub listed: bool,
    /// Where the tables give, for each world and one more, how many primitives lower worlds have.
    pub world_starts: u32,
    /// When the ids or their worlds last changed, and when any primitive last moved.
    pub formed: Revision,
    pub moved: Revision,
    pub bounding: Bounding,
}

impl PrimitiveSet {
    /// A set that no backend has a BVH for.
    pub fn new(class: PrimitiveClass, ids: Range<u32>) -> Self {
        let (count, now) = (ids.len() as u32, Revision::next());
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
            (
                PrimitiveClass::Particles | PrimitiveClass::Vertices | PrimitiveClass::BoxCorners,
                Bounding::Present | Bounding::Blocks,
            ) => Shape::Sphere,
            _ => Shape::Aabb,
        }
    }
}

/// An overlap traversal: the leaves of one set's BVH are queried against another's, or against their own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Traversal {
    pub queries: usize,
    pub targets: usize,
    pub kind: ContactKind,
    /// Whether the narrowphase must then test its pairs. If not, the traversal itself decides them.
    pub finds_candidates: bool,
}

impl Traversal {
    pub fn new(queries: usize, targets: usize, kind: ContactKind) -> Self {
        Self { queries, targets, kind, finds_candidates: kind != ContactKind::VertexVertex }
    }

    /// In a scene with these tables. Only the narrowphase looks up excluded pairs, so it may have to see those of particles too.
    pub fn among(tables: &Tables, queries: usize, targets: usize, kind: ContactKind) -> Self {
        let plain = Self::new(queries, targets, kind);
        Self { finds_candidates: plain.finds_candidates || tables.excludes_particles, ..plain }
    }

    pub fn joins(&self, set: usize) -> bool {
        self.queries == set || self.targets == set
    }
}

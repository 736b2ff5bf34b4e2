//! The ways in which one shader file is specialised.

use super::constants::kind_bits;
use super::shader::Shader;
use crate::gpu::layout::{PAIRS, QUEUE};
use crate::job::{Job, PrimitiveClass, PrimitiveSet, Shape};
use crate::types::ContactKind;

/// The type of a field of a [`Kernel`](super::Kernel).
pub(super) trait Variant: Copy + 'static {
    #[cfg(test)]
    const ALL: &[Self];

    /// Declares the constants and picks the imports that this value stands for.
    fn specialise(self, field: &str, shader: Shader) -> Shader;
}

impl Variant for bool {
    #[cfg(test)]
    const ALL: &[Self] = &[false, true];

    fn specialise(self, field: &str, shader: Shader) -> Shader {
        shader.flag(&field.to_uppercase(), self)
    }
}

impl Variant for ContactKind {
    #[cfg(test)]
    const ALL: &[Self] = &Self::ALL;

    fn specialise(self, _: &str, shader: Shader) -> Shader {
        let test = match self {
            Self::VertexVertex => "spheres",
            Self::VertexEdge | Self::VertexFace | Self::EdgeEdge | Self::EdgeFace => "simplices",
            Self::VertexBox | Self::BoxBox => "obbs",
        };
        shader.number("KINDS", kind_bits(&[self])).import("{test}", test)
    }
}

impl Variant for Shape {
    #[cfg(test)]
    const ALL: &[Self] = &[Self::Sphere, Self::Aabb];

    fn specialise(self, _: &str, shader: Shader) -> Shader {
        match self {
            Self::Sphere => shader.import("{shape}", "sphere"),
            Self::Aabb => shader.import("{shape}", "aabb"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Space {
    Open,
    Periodic,
}

impl Space {
    pub fn of(job: &Job) -> Self {
        if job.input.periodic.is_some() { Self::Periodic } else { Self::Open }
    }

    /// Whether it has contacts of this kind. In a periodic scene, `a` is a particle.
    #[cfg(test)]
    pub(super) fn has(self, kind: ContactKind) -> bool {
        self == Self::Open || kind.features()[0] == crate::types::FeatureKind::Vertex
    }
}

impl Variant for Space {
    #[cfg(test)]
    const ALL: &[Self] = &[Self::Open, Self::Periodic];

    fn specialise(self, _: &str, shader: Shader) -> Shader {
        let is_periodic = self == Self::Periodic;
        shader.flag("PERIODIC", is_periodic).import("{space}", if is_periodic { "periodic" } else { "open" })
    }
}

/// What a BVH's primitives are made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Primitives {
    Vertices,
    Simplices,
    /// Simplices whose AABBs are rounded outwards, for sampling.
    Lattice,
    /// Simplices whose AABBs hold their motion.
    Swept,
    /// Particles in a periodic scene, at rest or with their motion.
    WrappedSpheres,
    WrappedPaths,
    Obbs,
    Aabbs,
}

impl Primitives {
    pub fn of(job: &Job, set: &PrimitiveSet) -> Self {
        match set.class {
            PrimitiveClass::Particles if job.input.periodic.is_some() => {
                if set.bounding.is_swept() {
                    Self::WrappedPaths
                } else {
                    Self::WrappedSpheres
                }
            }
            _ if set.bounding.lattice().is_some() => Self::Lattice,
            _ if set.bounding.is_swept() => Self::Swept,
            _ if set.shape() == Shape::Sphere => Self::Vertices,
            PrimitiveClass::Obbs => Self::Obbs,
            PrimitiveClass::Aabbs => Self::Aabbs,
            _ => Self::Simplices,
        }
    }

    pub fn shape(self) -> Shape {
        if matches!(self, Self::Vertices | Self::WrappedSpheres) { Shape::Sphere } else { Shape::Aabb }
    }
}

impl Variant for Primitives {
    #[cfg(test)]
    const ALL: &[Self] = &[
        Self::Vertices,
        Self::Simplices,
        Self::Lattice,
        Self::Swept,
        Self::WrappedSpheres,
        Self::WrappedPaths,
        Self::Obbs,
        Self::Aabbs,
    ];

    fn specialise(self, field: &str, shader: Shader) -> Shader {
        let file = match self {
            Self::Vertices => "vertices",
            Self::Simplices | Self::Lattice | Self::Swept => "simplices",
            Self::WrappedSpheres => "wrapped_spheres",
            Self::WrappedPaths => "wrapped_paths",
            Self::Obbs => "obbs",
            Self::Aabbs => "aabbs",
        };
        let padding = if self == Self::Lattice { "lattice" } else { "radius" };
        let shader = shader.import("{primitives}", file).import("{padding}", padding);
        shader.flag("SWEPT", self == Self::Swept).with(field, self.shape())
    }
}

/// What a traversal compares at the leaves, and so where its pairs go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pairing {
    Spheres,
    /// The caller's own.
    Aabbs,
    /// Queries of this shape against edges or faces.
    Candidates(Shape),
    /// Spheres, whose pairs go on to the narrowphase.
    NearSpheres,
}

impl Variant for Pairing {
    #[cfg(test)]
    const ALL: &[Self] = &[
        Self::Spheres,
        Self::Aabbs,
        Self::Candidates(Shape::Sphere),
        Self::Candidates(Shape::Aabb),
        Self::NearSpheres,
    ];

    fn specialise(self, field: &str, shader: Shader) -> Shader {
        let (file, queries, output) = match self {
            Self::Spheres => ("spheres", Shape::Sphere, PAIRS),
            Self::Aabbs => ("aabbs", Shape::Aabb, PAIRS),
            Self::Candidates(shape) => ("aabbs", shape, QUEUE),
            Self::NearSpheres => ("spheres", Shape::Sphere, QUEUE),
        };
        shader.import("{pairing}", file).with(field, queries).number("OUTPUT", output as u32)
    }
}

/// The query leaves that a traversal starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Starts {
    All,
    /// Those of a sampled frame's blocks.
    Drawn,
}

impl Starts {
    #[cfg(test)]
    pub(super) fn has(self, pairing: Pairing, space: Space) -> bool {
        match pairing {
            Pairing::Spheres => self == Self::All,
            Pairing::Aabbs => self == Self::All && space == Space::Open,
            Pairing::Candidates(shape) => self == Self::All || shape == Shape::Sphere || space == Space::Open,
            Pairing::NearSpheres => true,
        }
    }
}

impl Variant for Starts {
    #[cfg(test)]
    const ALL: &[Self] = &[Self::All, Self::Drawn];

    fn specialise(self, _: &str, shader: Shader) -> Shader {
        shader.import("{starts}", if self == Self::Drawn { "drawn" } else { "all" })
    }
}

/// What the narrowphase does to the candidates of a query without motion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Test {
    Exact,
    /// The same, and then the test for surface contacts.
    Surface,
    /// The same for crossings, with the pairs that share one vertex.
    Adjacent,
    /// They are only counted.
    Count,
    Bounds,
}

impl Variant for Test {
    #[cfg(test)]
    const ALL: &[Self] = &[Self::Exact, Self::Surface, Self::Adjacent, Self::Count, Self::Bounds];

    fn specialise(self, _: &str, shader: Shader) -> Shader {
        let shader = shader
            .flag("COUNTS_ONLY", self == Self::Count)
            .flag("ADJACENT", self == Self::Adjacent)
            .import("{keep}", keep_file(self == Self::Surface));
        match self {
            // The contact kind has chosen the test.
            Self::Exact | Self::Surface | Self::Count => shader,
            Self::Adjacent => shader.import("{test}", "adjacent"),
            Self::Bounds => shader.import("{test}", "bounds"),
        }
    }
}

/// In `shaders/narrowphase/surface`. A flag would leave the unused tests for every driver to compile.
fn keep_file(is_surface: bool) -> &'static str {
    if is_surface { "keep" } else { "keep_all" }
}

/// How cached pairs are tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Retest {
    Discrete,
    Surface,
    Swept,
}

impl Variant for Retest {
    #[cfg(test)]
    const ALL: &[Self] = &[Self::Discrete, Self::Surface, Self::Swept];

    fn specialise(self, _: &str, shader: Shader) -> Shader {
        shader
            .import("{keep}", keep_file(self == Self::Surface))
            .import("{retest}", if self == Self::Swept { "swept" } else { "discrete" })
    }
}

/// Which contacts a kernel describes or retests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Described {
    Spheres,
    Proximity,
    Crossings,
}

impl Variant for Described {
    #[cfg(test)]
    const ALL: &[Self] = &[Self::Spheres, Self::Proximity, Self::Crossings];

    fn specialise(self, _: &str, shader: Shader) -> Shader {
        let kinds = kind_bits(match self {
            Self::Spheres => &[ContactKind::VertexVertex],
            Self::Proximity => &ContactKind::SIMPLEX_PAIRS,
            Self::Crossings => &[ContactKind::EdgeFace],
        });
        shader.number("KINDS", kinds)
    }
}

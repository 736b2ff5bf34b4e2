//! The shapes that look for features, and which of their hits are wanted.

use crate::job::Output;
use crate::job::probing::{Seeker, Wanted};
use crate::{FeatureKind, OrientedBox};

/// A ray, or a sphere or capsule that moves along a line, for [`Scene::cast`](crate::Scene::cast).
///
/// Its direction may have any length above zero. Distances are in the scene's units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Cast(Seeker);

/// A shape at rest, for [`Scene::closest_points`](crate::Scene::closest_points) and
/// [`Scene::overlaps`](crate::Scene::overlaps).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Probe {
    seeker: Seeker,
    has_reach: bool,
}

fn seeker(kind: FeatureKind, [origin, other]: [[f32; 3]; 2], radius: f32, way: [f32; 4]) -> Seeker {
    Seeker {
        origin,
        radius,
        way,
        other,
        reach: f32::INFINITY,
        mask: u32::MAX,
        world: 0,
        kind: kind as u32,
        query: 0,
    }
}

impl Cast {
    /// A line from `origin`.
    pub fn ray(origin: [f32; 3], direction: [f32; 3]) -> Self {
        Self::sphere(origin, 0.0, direction)
    }

    /// A sphere that starts at `centre`.
    pub fn sphere(centre: [f32; 3], radius: f32, [x, y, z]: [f32; 3]) -> Self {
        Self(seeker(FeatureKind::Vertex, [centre; 2], radius, [x, y, z, 0.0]))
    }

    /// A capsule whose axis starts between `ends`.
    pub fn capsule(ends: [[f32; 3]; 2], radius: f32, [x, y, z]: [f32; 3]) -> Self {
        Self(seeker(FeatureKind::Edge, ends, radius, [x, y, z, 0.0]))
    }

    /// How far it goes. Default: without end.
    pub fn reach(self, reach: f32) -> Self {
        Self(Seeker { reach, ..self.0 })
    }

    /// It meets only the bodies whose [layer](crate::Filter::layer) shares a bit with this. Default: all.
    pub fn mask(self, mask: u32) -> Self {
        Self(Seeker { mask, ..self.0 })
    }

    /// It meets only the bodies of this [world](crate::Filter::world). Default 0.
    pub fn world(self, world: u32) -> Self {
        Self(Seeker { world, ..self.0 })
    }

    /// Where it starts: a capsule's first end.
    pub fn origin(&self) -> [f32; 3] {
        self.0.origin
    }

    /// As it was given.
    pub fn direction(&self) -> [f32; 3] {
        self.0.direction()
    }

    pub(crate) fn seeker(&self) -> Seeker {
        self.0
    }
}

impl Probe {
    /// A point.
    pub fn point(position: [f32; 3]) -> Self {
        Self::sphere(position, 0.0)
    }

    /// A solid sphere.
    pub fn sphere(centre: [f32; 3], radius: f32) -> Self {
        Self { seeker: seeker(FeatureKind::Vertex, [centre; 2], radius, [0.0; 4]), has_reach: false }
    }

    /// A solid capsule whose axis lies between `ends`.
    pub fn capsule(ends: [[f32; 3]; 2], radius: f32) -> Self {
        Self { seeker: seeker(FeatureKind::Edge, ends, radius, [0.0; 4]), has_reach: false }
    }

    /// A solid box.
    pub fn oriented_box(shape: OrientedBox) -> Self {
        let rotation = shape.turn().as_quat().into();
        Self {
            seeker: seeker(FeatureKind::Box, [shape.centre, shape.half_extents], 0.0, rotation),
            has_reach: false,
        }
    }

    /// The widest gap at which it finds a feature. Default: any for a closest point, and 0 for overlaps.
    pub fn reach(self, reach: f32) -> Self {
        Self { seeker: Seeker { reach, ..self.seeker }, has_reach: true }
    }

    /// As [`Cast::mask`].
    pub fn mask(self, mask: u32) -> Self {
        Self { seeker: Seeker { mask, ..self.seeker }, ..self }
    }

    /// As [`Cast::world`].
    pub fn world(self, world: u32) -> Self {
        Self { seeker: Seeker { world, ..self.seeker }, ..self }
    }

    pub(crate) fn seeker(&self, usual_reach: f32) -> Seeker {
        Seeker { reach: if self.has_reach { self.seeker.reach } else { usual_reach }, ..self.seeker }
    }
}

/// Which hits each [`Cast`] or [`Probe`] gives.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct HitQuery {
    pub(crate) wanted: Wanted,
    pub(crate) output: Output,
}

impl HitQuery {
    /// The nearest or, of several that it overlaps from the start, the deepest.
    pub fn first() -> Self {
        Self { wanted: Wanted::First, output: Output::default() }
    }

    /// Any one, which is the fastest. Backends may give different ones.
    pub fn any() -> Self {
        Self { wanted: Wanted::Any, ..Self::first() }
    }

    /// One for each feature, by distance. Where a ray crosses a surface of no thickness at an edge or a
    /// vertex, the triangles around it count once.
    pub fn all() -> Self {
        Self { wanted: Wanted::All, ..Self::first() }
    }

    /// With [`all`](Self::all), as [`ContactQuery::max_contacts`](crate::ContactQuery::max_contacts).
    pub fn max_hits(self, limit: u64) -> Self {
        Self { output: Output { limit, ..self.output }, ..self }
    }
}

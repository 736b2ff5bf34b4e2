//! Query shapes, and which of their hits are wanted.

use crate::bodies::OrientedBox;
use crate::job::Output;
use crate::job::cast::{HitMode, QueryShape};
use crate::types::FeatureKind;

/// A ray, or a sphere or capsule that moves along a line, for [`Scene::cast`](crate::Scene::cast).
///
/// Its direction may have any length above zero. Distances are in the scene's units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[doc(alias("raycast", "shapecast"))]
pub struct Cast(QueryShape);

/// A shape at rest, for [`Scene::closest_points`](crate::Scene::closest_points) and
/// [`Scene::overlaps`](crate::Scene::overlaps).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[doc(alias("point_query", "overlap_test"))]
pub struct Probe {
    query_shape: QueryShape,
    has_reach: bool,
}

fn query_shape(
    kind: FeatureKind,
    [origin, other]: [[f32; 3]; 2],
    radius: f32,
    direction: [f32; 4],
) -> QueryShape {
    QueryShape {
        origin,
        radius,
        direction,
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
        Self(query_shape(FeatureKind::Vertex, [centre; 2], radius, [x, y, z, 0.0]))
    }

    /// A capsule whose axis starts between `ends`.
    pub fn capsule(ends: [[f32; 3]; 2], radius: f32, [x, y, z]: [f32; 3]) -> Self {
        Self(query_shape(FeatureKind::Edge, ends, radius, [x, y, z, 0.0]))
    }

    /// How far it goes. Default: without end.
    pub fn reach(self, reach: f32) -> Self {
        Self(QueryShape { reach, ..self.0 })
    }

    /// It meets only the bodies whose [layer](crate::Filter::layer) shares a bit with this. Default: all.
    pub fn mask(self, mask: u32) -> Self {
        Self(QueryShape { mask, ..self.0 })
    }

    /// It meets only the bodies of this [world](crate::Filter::world). Default 0.
    pub fn world(self, world: u32) -> Self {
        Self(QueryShape { world, ..self.0 })
    }

    /// Where it starts: a capsule's first end.
    pub fn origin(&self) -> [f32; 3] {
        self.0.origin
    }

    /// As it was given.
    pub fn direction(&self) -> [f32; 3] {
        self.0.direction()
    }

    pub(super) fn from_query_shape(query_shape: QueryShape) -> Self {
        Self(query_shape)
    }

    pub(crate) fn query_shape(&self) -> QueryShape {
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
        Self {
            query_shape: query_shape(FeatureKind::Vertex, [centre; 2], radius, [0.0; 4]),
            has_reach: false,
        }
    }

    /// A solid capsule whose axis lies between `ends`.
    pub fn capsule(ends: [[f32; 3]; 2], radius: f32) -> Self {
        Self { query_shape: query_shape(FeatureKind::Edge, ends, radius, [0.0; 4]), has_reach: false }
    }

    /// A solid box.
    pub fn oriented_box(shape: OrientedBox) -> Self {
        let rotation = shape.unit_rotation().as_quat().into();
        Self {
            query_shape: query_shape(FeatureKind::Box, [shape.centre, shape.half_extents], 0.0, rotation),
            has_reach: false,
        }
    }

    /// The widest gap at which it finds a feature. Default: any for a closest point, and 0 for overlaps.
    pub fn reach(self, reach: f32) -> Self {
        Self { query_shape: QueryShape { reach, ..self.query_shape }, has_reach: true }
    }

    /// As [`Cast::mask`].
    pub fn mask(self, mask: u32) -> Self {
        Self { query_shape: QueryShape { mask, ..self.query_shape }, ..self }
    }

    /// As [`Cast::world`].
    pub fn world(self, world: u32) -> Self {
        Self { query_shape: QueryShape { world, ..self.query_shape }, ..self }
    }

    pub(super) fn from_query_shape(query_shape: QueryShape) -> Self {
        Self { query_shape, has_reach: true }
    }

    pub(crate) fn query_shape(&self, usual_reach: f32) -> QueryShape {
        QueryShape {
            reach: if self.has_reach { self.query_shape.reach } else { usual_reach },
            ..self.query_shape
        }
    }
}

/// Which hits each [`Cast`] or [`Probe`] gives.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct HitQuery {
    pub(crate) mode: HitMode,
    pub(crate) wanted: u32,
    pub(crate) output: Output,
}

impl HitQuery {
    /// The nearest or, of several that it overlaps from the start, the deepest.
    pub fn first() -> Self {
        Self { mode: HitMode::First, wanted: 1, output: Output::default() }
    }

    /// Any one, which is the fastest. Backends may give different ones.
    pub fn any() -> Self {
        Self { mode: HitMode::Any, ..Self::first() }
    }

    /// One for each feature, by distance. Where a ray crosses a surface of no thickness at an edge or a
    /// vertex, the triangles around it count once.
    pub fn all() -> Self {
        Self { mode: HitMode::All, wanted: u32::MAX, ..Self::first() }
    }

    /// With [`all`](Self::all), as [`ContactQuery::max_contacts`](crate::ContactQuery::max_contacts).
    pub fn max_hits(self, limit: u64) -> Self {
        Self { output: Output { limit, ..self.output }, ..self }
    }
}

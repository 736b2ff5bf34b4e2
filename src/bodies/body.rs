//! What a scene is made of.

use super::boxes::OrientedBox;
use super::filter::Filter;
use crate::types::BodyKind;

/// Anything that [`Scene::add`](crate::Scene::add) takes. Make one from [`Particles`], [`Strands`], a [`Mesh`] or [`Boxes`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Body<'a> {
    pub(crate) kind: BodyKind,
    pub(crate) vertices: &'a [[f32; 3]],
    pub(crate) radii: Radii<'a>,
    pub(crate) segments: &'a [[u32; 2]],
    pub(crate) triangles: &'a [[u32; 3]],
    pub(crate) boxes: &'a [OrientedBox],
    pub(crate) filter: Filter,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Radii<'a> {
    Shared(f32),
    Each(&'a [f32]),
}

impl<'a> Body<'a> {
    fn new(kind: BodyKind, vertices: &'a [[f32; 3]]) -> Self {
        Self {
            kind,
            vertices,
            radii: Radii::Shared(0.0),
            segments: &[],
            triangles: &[],
            boxes: &[],
            filter: Filter::new(),
        }
    }

    /// Sets what the body may touch.
    pub fn filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }
}

macro_rules! body_builder {
    ($(#[$doc:meta])* $name:ident, $radius_doc:literal) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        #[must_use]
        pub struct $name<'a>(Body<'a>);

        impl $name<'_> {
            #[doc = $radius_doc]
            pub fn radius(self, radius: f32) -> Self {
                Self(Body { radii: Radii::Shared(radius), ..self.0 })
            }

            /// Sets what the body may touch.
            pub fn filter(self, filter: Filter) -> Self {
                Self(self.0.filter(filter))
            }
        }

        impl<'a> From<$name<'a>> for Body<'a> {
            fn from(builder: $name<'a>) -> Self {
                builder.0
            }
        }
    };
}

body_builder! {
    /// A body of spheres.
    Particles, "Gives every particle the same radius."
}

body_builder! {
    /// Hair, rods or capsules.
    Strands, "Sets the radius of the capsules."
}

body_builder! {
    /// Cloth, terrain or any soup of triangles. It may be open, non-manifold or degenerate.
    Mesh, "Sets half the thickness."
}

body_builder! {
    /// A body of solid boxes.
    Boxes, "Grows every box by this much, with round edges and corners."
}

impl<'a> Boxes<'a> {
    /// Boxes with sharp corners.
    pub fn new(boxes: &'a [OrientedBox]) -> Self {
        Self(Body { boxes, ..Body::new(BodyKind::Boxes, &[]) })
    }
}

impl<'a> Particles<'a> {
    /// Particles of radius 0 at these centres.
    pub fn new(centres: &'a [[f32; 3]]) -> Self {
        Self(Body::new(BodyKind::Particles, centres))
    }

    /// Gives each particle its own radius.
    pub fn radii(self, radii: &'a [f32]) -> Self {
        Self(Body { radii: Radii::Each(radii), ..self.0 })
    }
}

impl<'a> Strands<'a> {
    /// Segments of radius 0, each between two of the vertices. They are the body's edges, in this order.
    pub fn new(vertices: &'a [[f32; 3]], segments: &'a [[u32; 2]]) -> Self {
        Self(Body { segments, ..Body::new(BodyKind::Strands, vertices) })
    }
}

impl<'a> Mesh<'a> {
    /// Triangles of no thickness, each between three of the vertices.
    pub fn new(vertices: &'a [[f32; 3]], triangles: &'a [[u32; 3]]) -> Self {
        Self(Body { triangles, ..Body::new(BodyKind::Mesh, vertices) })
    }

    /// Adds edges of no triangle, such as a seam or a fringe. They act as strands do.
    pub fn segments(self, segments: &'a [[u32; 2]]) -> Self {
        Self(Body { segments, ..self.0 })
    }
}

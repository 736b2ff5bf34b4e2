//! Filters that are finer than a body's.

use super::Scene;
use crate::query::contacts::{self, Contacts};
use crate::types::{BodyId, Result};

impl Scene {
    /// Gives each of a body's vertices a [layer](crate::Filter::layer) and a [mask](crate::Filter::mask) in place of the
    /// body's. An empty slice stands for the body's own, which appended vertices get too.
    ///
    /// Two features meet only if every vertex of one may meet every vertex of the other. A cast or probe finds a feature
    /// only if its mask shares a bit with each vertex's layer.
    ///
    /// # Errors
    /// If the body is unknown or is boxes, or a slice has neither one value for each vertex nor none.
    #[doc(alias("collision_groups", "vertex_mask", "species"))]
    pub fn set_vertex_layers(&mut self, body: BodyId, layers: &[u32], masks: &[u32]) -> Result<()> {
        self.context.bodies.set_vertex_layers(body, layers, masks)
    }

    /// Lists the pairs of a vertex of `a` and one of `b` that never meet, such as bonded particles or the two sides of a
    /// seam. Features that hold such a pair are left out, as if they shared a vertex.
    ///
    /// The list replaces the one that these two bodies had. They may be the same body.
    ///
    /// # Errors
    /// If a body is unknown or is boxes, or lacks a vertex that is named.
    #[doc(alias("bonds", "exclusions", "seam", "ignore"))]
    pub fn set_excluded_pairs(&mut self, a: BodyId, b: BodyId, pairs: &[[u32; 2]]) -> Result<()> {
        self.context.bodies.exclude_pairs([a, b], pairs, false)
    }

    /// Leaves these pairs of features out of all later queries. Give it the contacts of a rest shape, to drop
    /// what is close by design, as along a seam.
    ///
    /// It adds each contact's two nearest vertices, at their present positions, to the
    /// [excluded pairs](Self::set_excluded_pairs). Other features that hold both are left out too.
    ///
    /// # Errors
    /// If a contact is with boxes, or names a body or vertex that the scene lacks.
    #[doc(alias("rest_shape", "rest_filter", "seam"))]
    pub fn exclude_contacts(&mut self, contacts: &Contacts) -> Result<()> {
        contacts::exclude(&mut self.context.bodies, contacts)
    }
}

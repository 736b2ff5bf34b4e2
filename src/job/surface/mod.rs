//! Surface contacts: which contacts are local minima of the distance to the other surface. docs/surfaces.md gives the rules.
//!
//! These tests in `f64` are the definition. `shaders/narrowphase/surface/` proves what it can of them in `f32`.

mod edges;
mod vertices;

use glam::DVec3;

use super::input::Input;
use super::periodic::Placement;
use crate::geometry::real::widen;
use crate::types::{ContactKind, FeatureKind};

/// Exceeds the rounding in a closest point, as a share of the pair's size.
const TIE: f64 = 1e-13;
/// A sliding contact's normals are compared in steps of one over this, so that rounding does not rank them.
pub(crate) const NORMAL_STEPS: f32 = 256.0;

/// The surroundings of one contact, as seen from the first vertex of its `a`.
pub(super) struct Surroundings<'a> {
    input: &'a Input,
    /// The tangent of half the crease angle.
    slope: f64,
    origin: DVec3,
    /// To `b`'s periodic image. Only a particle meets one.
    translation: DVec3,
}

impl<'a> Surroundings<'a> {
    /// Whether a contact is kept. The tables must list what is incident to each vertex.
    pub fn keep(input: &'a Input, slope: f32, &Placement { key, translation }: &Placement) -> bool {
        let around = || {
            let [first, ..] = input.tables.vertices(key.kind().features()[0], key.a());
            Self {
                input,
                slope: slope.into(),
                origin: widen(input.position(first)),
                translation: translation.unwrap_or_default(),
            }
        };
        match key.kind() {
            ContactKind::VertexEdge => around().keep_vertex(key.a(), FeatureKind::Edge, key.b()),
            ContactKind::VertexFace => around().keep_vertex(key.a(), FeatureKind::Face, key.b()),
            ContactKind::EdgeEdge => around().keep_edges([key.a(), key.b()]),
            ContactKind::VertexVertex
            | ContactKind::VertexBox
            | ContactKind::BoxBox
            | ContactKind::EdgeFace => true,
        }
    }

    #[inline]
    fn position(&self, vertex: u32) -> DVec3 {
        widen(self.input.position(vertex)) - self.origin + self.translation
    }
}

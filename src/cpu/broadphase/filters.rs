//! Layers, self-collision and shared vertices, for a leaf's primitives at once.

use fearless_simd::{prelude::*, u32x16};

use crate::cpu::simd::LANES;
use crate::job::{BodyLabel, Tables};
use crate::types::{ContactKind, FeatureKind};

#[derive(Default)]
pub(crate) struct LeafFilters {
    bodies: [u32; LANES],
    layers: [u32; LANES],
    masks: [u32; LANES],
}

impl LeafFilters {
    pub fn new(tables: &Tables, kind: FeatureKind, ids: &[u32; LANES]) -> Self {
        Self::of_labels(ids.iter().map(|&id| tables.label(kind, id)))
    }

    /// A lane for each of these labels, or unions of labels.
    pub fn of_labels(labels: impl Iterator<Item = BodyLabel>) -> Self {
        let mut filters = Self::default();
        for (lane, BodyLabel { layer, mask, excluded_body, .. }) in labels.enumerate() {
            // Unless it is all one body without self-collision, it gets a number that no label excludes.
            let body = excluded_body.min(BodyLabel::NO_BODY - 1);
            (filters.bodies[lane], filters.layers[lane], filters.masks[lane]) = (body, layer, mask);
        }
        filters
    }

    /// A bit for each primitive that may meet one with the label `other`.
    #[cfg_attr(optimized, inline(always))]
    pub fn allow<V: Simd>(&self, simd: V, other: BodyLabel) -> u32 {
        let excluded = u32x16::load_array_ref(simd, &self.bodies).simd_eq(other.excluded_body);
        let unseen = (u32x16::load_array_ref(simd, &self.layers) & other.mask).simd_eq(0);
        let unseeing = (u32x16::load_array_ref(simd, &self.masks) & other.layer).simd_eq(0);
        !(excluded | unseen | unseeing).to_bitmask() as u32
    }
}

/// The vertices of a leaf of vertices or edges. In a mesh, most AABBs that meet are those of neighbours.
#[derive(Default)]
pub(crate) struct LeafVertices([[u32; LANES]; 2]);

impl LeafVertices {
    pub fn new(tables: &Tables, kind: FeatureKind, ids: &[u32; LANES]) -> Self {
        let mut vertices = Self::default();
        for (lane, &id) in ids.iter().enumerate() {
            [vertices.0[0][lane], vertices.0[1][lane], _] = tables.vertices(kind, id);
        }
        vertices
    }

    /// A bit for each primitive that has none of a target's vertices. `kind` is that of the pairs.
    #[cfg_attr(optimized, inline(always))]
    pub fn apart_from<V: Simd>(&self, simd: V, tables: &Tables, kind: ContactKind, target: u32) -> u32 {
        let (a0, a1) = (u32x16::load_array_ref(simd, &self.0[0]), u32x16::load_array_ref(simd, &self.0[1]));
        // Zero where one is shared. Masks that come from different branches would be compiled to bytes and back.
        let differences = if kind == ContactKind::EdgeEdge {
            let [b0, b1, _] = tables.vertices(FeatureKind::Edge, target);
            (a0 ^ b0).min(a0 ^ b1).min((a1 ^ b0).min(a1 ^ b1))
        } else {
            let [b0, b1, b2] = tables.vertices(FeatureKind::Face, target);
            let first = (a0 ^ b0).min(a0 ^ b1).min(a0 ^ b2);
            if kind == ContactKind::VertexFace {
                first
            } else {
                first.min((a1 ^ b0).min(a1 ^ b1).min(a1 ^ b2))
            }
        };
        !differences.simd_eq(0).to_bitmask() as u32
    }
}

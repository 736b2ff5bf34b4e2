//! Layers and self-collision, for a leaf's elements at once.

use fearless_simd::{prelude::*, u32x16};

use super::narrowphase::LANES;
use crate::FeatureKind;
use crate::job::{BodyLabel, Tables};

#[derive(Default)]
pub(super) struct LeafFilters {
    bodies: [u32; LANES],
    layers: [u32; LANES],
    masks: [u32; LANES],
}

impl LeafFilters {
    pub fn new(tables: &Tables, kind: FeatureKind, ids: &[u32; LANES]) -> Self {
        let mut filters = Self::default();
        for (lane, &id) in ids.iter().enumerate() {
            let (body, label) = tables.body(kind, id);
            (filters.bodies[lane], filters.layers[lane], filters.masks[lane]) =
                (body, label.layer, label.mask);
        }
        filters
    }

    /// A bit for each element that may meet one with the label `other`.
    #[inline(always)]
    pub fn allow<V: Simd>(&self, simd: V, other: BodyLabel) -> u32 {
        let shunned = u32x16::load_array_ref(simd, &self.bodies).simd_eq(other.shuns);
        let unseen = (u32x16::load_array_ref(simd, &self.layers) & other.mask).simd_eq(0);
        let unseeing = (u32x16::load_array_ref(simd, &self.masks) & other.layer).simd_eq(0);
        !(shunned | unseen | unseeing).to_bitmask() as u32
    }
}

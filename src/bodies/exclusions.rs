//! Filters that are finer than a body: layers for single vertices, and pairs of vertices that never meet.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::numbering::Numbering;
use super::part::Share;
use super::sets::LayoutChange;
use super::store::{BodyState, BodyStore};
use super::validate;
use crate::types::{BodyId, BodyKind, Element, Error, FeatureKind, Result, Revision, memory};

/// For two bodies, the lower id first, the pairs with a vertex of each. They are in order, and none repeats.
#[derive(Clone, Default)]
pub(crate) struct ExcludedPairs(BTreeMap<[BodyId; 2], Arc<Vec<[u32; 2]>>>);

impl ExcludedPairs {
    /// In scene-wide numbers and in order, each with its lower vertex first.
    pub fn numbered(&self, numbering: &Numbering) -> Result<Vec<[u32; 2]>> {
        let mut all = Vec::new();
        for (bodies, pairs) in &self.0 {
            let first = |body| {
                Ok(numbering.bodies()[numbering.place(body)?].numbers(FeatureKind::Vertex).start as u32)
            };
            let firsts: [u32; 2] = [first(bodies[0])?, first(bodies[1])?];
            memory::extend(&mut all, pairs.iter().map(|[a, b]| [firsts[0] + a, firsts[1] + b]))?;
        }
        all.sort_unstable();
        Ok(all)
    }

    /// Those of a part, whose bodies are these shares.
    pub fn within(&self, numbering: &Numbering, shares: &[Share]) -> Self {
        let lists = self.0.iter().filter_map(|(&bodies, pairs)| {
            let [a, b] = bodies.map(|body| numbering.place(body).ok().map(|place| &shares[place]));
            let (a, b, vertex) = (a?, b?, FeatureKind::Vertex);
            let own =
                pairs.iter().filter_map(|pair| Some([a.find(vertex, pair[0])?, b.find(vertex, pair[1])?]));
            Some((bodies, Arc::new(own.collect())))
        });
        Self(lists.collect())
    }

    pub fn keep_bodies_of(&mut self, numbering: &Numbering) {
        self.0.retain(|bodies, _| bodies.iter().all(|&body| numbering.place(body).is_ok()));
    }
}

impl BodyState {
    /// A vertex's layer and mask. One that was appended later has its body's.
    pub(super) fn layers_of(&self, vertex: usize) -> [u32; 2] {
        let own = |side: usize| self.vertex_layers[side].as_ref()?.get(vertex).copied();
        [own(0).unwrap_or(self.filter.layer), own(1).unwrap_or(self.filter.mask)]
    }

    pub(super) fn has_vertex_layers(&self) -> bool {
        self.vertex_layers.iter().any(Option::is_some)
    }

    /// False only if the filters let no feature of the one body meet any of another.
    pub fn may_meet(&self, other: &Self) -> bool {
        let bits = |own: &Self| if own.has_vertex_layers() { [u32::MAX; 2] } else { own.layers_of(0) };
        let ([layer, mask], [other_layer, other_mask]) = (bits(self), bits(other));
        self.filter.world == other.filter.world
            && !(self.filter.fixed && other.filter.fixed)
            && layer & other_mask != 0
            && other_layer & mask != 0
    }

    /// Every layer and mask that one of so many vertices has, perhaps more than once.
    pub(super) fn all_layers(&self, vertices: usize) -> impl Iterator<Item = [u32; 2]> {
        (0..if self.has_vertex_layers() { vertices } else { 1 }).map(|vertex| self.layers_of(vertex))
    }

    /// The bits that any of those layers has, and that any of those masks has.
    pub(super) fn layer_unions(&self, vertices: usize) -> [u32; 2] {
        self.all_layers(vertices).fold([0; 2], |all, own| [all[0] | own[0], all[1] | own[1]])
    }
}

impl BodyStore {
    pub fn set_vertex_layers(&mut self, body: BodyId, layers: &[u32], masks: &[u32]) -> Result<()> {
        let count = self.filtered_vertices(body)?;
        let copy = |quantity, values: &[u32]| {
            if values.is_empty() {
                return Ok(None);
            }
            validate::one_each(body, quantity, count, values.len())?;
            Ok(Some(Arc::new(memory::copy(values)?)))
        };
        let (given, place) = ([copy("layers", layers)?, copy("masks", masks)?], self.place_of(body)?);
        if self.states[place].vertex_layers != given {
            self.states[place].vertex_layers = given;
            self.note_new_filters(place);
        }
        Ok(())
    }

    /// With `keeps_earlier`, the pairs are added to those that the two bodies have.
    pub fn exclude_pairs(
        &mut self,
        bodies: [BodyId; 2],
        pairs: &[[u32; 2]],
        keeps_earlier: bool,
    ) -> Result<()> {
        for (side, body) in bodies.into_iter().enumerate() {
            let count = self.filtered_vertices(body)?;
            if let Some(index) = pairs.iter().map(|pair| pair[side] as usize).find(|&index| index >= count) {
                let element = match self.numbered(body)?.topology.kind {
                    BodyKind::Particles => Element::Particle { body, index },
                    _ => Element::Vertex { body, index },
                };
                return Err(Error::UnknownElement { element, count });
            }
        }
        let in_order = |&[a, b]: &[u32; 2]| if (bodies[0], a) <= (bodies[1], b) { [a, b] } else { [b, a] };
        let (name, mut all) = ([bodies[0].min(bodies[1]), bodies[0].max(bodies[1])], Vec::new());
        let earlier = self.excluded.0.get(&name).map_or(&[][..], |pairs| pairs);
        memory::extend(&mut all, pairs.iter().map(in_order))?;
        memory::extend(&mut all, earlier[..if keeps_earlier { earlier.len() } else { 0 }].iter().copied())?;
        all.retain(|[a, b]| a != b || bodies[0] != bodies[1]);
        all.sort_unstable();
        all.dedup();
        if all != earlier {
            self.excluded.0.insert(name, Arc::new(all));
            self.note_new_filters(self.place_of(bodies[0])?);
        }
        Ok(())
    }

    /// How many vertices a body has that can be filtered one by one.
    fn filtered_vertices(&self, body: BodyId) -> Result<usize> {
        let topology = &self.numbered(body)?.topology;
        if topology.kind == BodyKind::Boxes {
            return Err(Error::Unsupported { what: "filtering single vertices of boxes" });
        }
        Ok(topology.vertex_count)
    }

    pub(super) fn note_new_filters(&mut self, place: usize) {
        self.altered = Revision::next();
        self.states[place].revised = self.altered;
        self.outdate_layout(LayoutChange::Bodies);
    }
}

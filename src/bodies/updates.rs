//! Changes to bodies between frames.

use std::sync::Arc;

use rayon::prelude::*;

use super::filter::Filter;
use super::rings::Rings;
use super::store::BodyStore;
use super::{COPY_BLOCK, cells, validate};
use crate::geometry::distance::sphere::Sphere;
use crate::types::{BodyId, BodyKind, Error, FeatureKind, Result, Revision, memory};

impl BodyStore {
    pub fn set_positions(&mut self, body: BodyId, positions: &[[f32; 3]]) -> Result<()> {
        self.reshape(body, positions, None)
    }

    pub fn set_radii(&mut self, body: BodyId, radii: &[f32]) -> Result<()> {
        let topology = &self.numbered(body)?.topology;
        if topology.kind != BodyKind::Particles {
            return Err(Error::Unsupported { what: "a radius for each vertex of a mesh, strands or boxes" });
        }
        validate::one_each(body, "radii", topology.vertex_count, radii.len())?;
        validate::radii(body, radii)?;
        self.resize(body, |index| radii[index], largest(radii))
    }

    pub fn set_radius(&mut self, body: BodyId, radius: f32) -> Result<()> {
        let place = self.place_of(body)?;
        validate::radius(body, radius)?;
        self.resize(body, |_| radius, radius)?;
        self.states[place].radius = radius;
        Ok(())
    }

    fn resize(&mut self, body: BodyId, radius: impl Fn(usize) -> f32 + Sync, max_radius: f32) -> Result<()> {
        let (place, altered) = (self.place_of(body)?, self.altered);
        self.change_vertices(body, |index, vertex| vertex[3] = radius(index))?;
        self.states[place].max_radius = max_radius;
        if self.altered != altered {
            self.states[place].revised = self.altered;
        }
        Ok(())
    }

    pub fn set_filter(&mut self, body: BodyId, filter: Filter) -> Result<()> {
        let place = self.place_of(body)?;
        if self.is_periodic() {
            cells::check_body(self.numbering.bodies()[place].topology.kind, filter)?;
        }
        let (topology, state) = (&self.numbering.bodies()[place].topology, &mut self.states[place]);
        if filter.rings != state.filter.rings {
            state.rings = Rings::new(topology, filter.rings, self.limits.table_words)?.into();
            state.disabled.forget_part();
        }
        if std::mem::replace(&mut state.filter, filter) != filter {
            self.note_new_filters(place);
        }
        Ok(())
    }

    pub fn change_vertices(
        &mut self,
        body: BodyId,
        change: impl Fn(usize, &mut Sphere) + Sync,
    ) -> Result<()> {
        let place = self.place_of(body)?;
        memory::unshare(&mut self.vertices)?;
        self.write_vertices(place, change);
        Ok(())
    }

    /// No query may hold the vertices.
    pub(super) fn write_vertices(&mut self, place: usize, change: impl Fn(usize, &mut Sphere) + Sync) {
        let numbers = self.numbering.bodies()[place].numbers(FeatureKind::Vertex);
        let blocks = Arc::make_mut(&mut self.vertices)[numbers].par_chunks_mut(COPY_BLOCK).enumerate();
        let differs = blocks.map(|(block, vertices)| {
            vertices.iter_mut().zip(block * COPY_BLOCK..).fold(0, |differs, (vertex, index)| {
                // On a copy: reading back a vertex that was written in parts would stall the load.
                let mut changed = *vertex;
                change(index, &mut changed);
                let before = std::mem::replace(vertex, changed);
                (0..4).fold(differs, |bits, word| bits | before[word].to_bits() ^ changed[word].to_bits())
            })
        });
        if differs.reduce(|| 0, |a, b| a | b) != 0 {
            self.altered = Revision::next();
        }
        self.moved = Revision::next();
        self.states[place].moved = self.moved;
    }
}

/// Of valid radii, whose bits are in their order but for the sign of a zero.
pub(super) fn largest(radii: &[f32]) -> f32 {
    f32::from_bits(radii.iter().map(|radius| radius.abs().to_bits()).max().unwrap_or(0))
}

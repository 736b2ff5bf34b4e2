//! Changes to which features a body has.

use std::ops::Range;
use std::sync::Arc;

use super::rings::Rings;
use super::sets::LayoutChange;
use super::store::BodyStore;
use super::topology::Topology;
use super::updates::largest;
use super::validate;
use crate::geometry::obb::OBB_ROWS;
use crate::job::Shape;
use crate::types::{BodyId, BodyKind, Error, FeatureKind, Result, Revision, memory};

impl BodyStore {
    /// Particles come with `radii`, and other vertices without.
    pub fn append(
        &mut self,
        body: BodyId,
        positions: &[[f32; 3]],
        radii: Option<&[f32]>,
    ) -> Result<Range<u32>> {
        let place = self.place_of(body)?;
        let (numbered, state) = (&self.numbering.bodies()[place], &self.states[place]);
        let (kind, numbers) = (numbered.topology.kind, numbered.numbers(FeatureKind::Vertex));
        let refuse = |what| Err(Error::Unsupported { what });
        let what = match (kind, radii) {
            (BodyKind::Particles, Some(_)) => "particles",
            (BodyKind::Strands | BodyKind::Mesh, None) => "vertices",
            (BodyKind::Boxes, _) => return refuse("appending to a body of boxes"),
            (BodyKind::Particles, None) => {
                return refuse("appending to particles with append_vertices, rather than append_particles,");
            }
            (BodyKind::Strands | BodyKind::Mesh, Some(_)) => {
                return refuse(
                    "appending to a mesh or strands with append_particles, rather than append_vertices,",
                );
            }
        };
        if state.posed.is_some() {
            return refuse("appending to a body that has a pose or modes, rather than positions,");
        }
        let [vertices, .., obbs] = self.counts();
        self.limits.check(Shape::Sphere, what, vertices + positions.len() + OBB_ROWS * obbs)?;
        validate::appended(body, kind, numbers.len(), positions, radii)?;
        let appended = numbers.len() as u32..(numbers.len() + positions.len()) as u32;
        if appended.is_empty() {
            return Ok(appended);
        }

        let (topology, shared) = (numbered.topology.with_vertices(appended.end as usize)?, state.radius);
        let sphere =
            |(index, &[x, y, z]): (usize, &[f32; 3])| [x, y, z, radii.map_or(shared, |radii| radii[index])];
        // The ends may stop short of this body. If not, the new vertices end where they start.
        let has_ends = self.ends.len() >= numbers.end;
        let mut arrays = vec![memory::unshare(&mut self.vertices)?];
        arrays.extend(has_ends.then(|| memory::unshare(&mut self.ends)).transpose()?);
        arrays.iter_mut().try_for_each(|array| memory::reserve(array, positions.len()))?;
        for array in arrays {
            array.splice(numbers.end..numbers.end, positions.iter().enumerate().map(sphere));
        }
        let now = Revision::next();
        self.states[place..].iter_mut().for_each(|state| state.moved = now);
        (self.moved, self.states[place].code) = (now, None);
        self.states[place].max_radius = self.states[place].max_radius.max(radii.map_or(shared, largest));
        self.replace_topology(place, topology);
        Ok(appended)
    }

    pub fn set_triangles(&mut self, body: BodyId, triangles: &[[u32; 3]]) -> Result<()> {
        let topology = Arc::clone(&self.numbered(body)?.topology);
        if topology.kind != BodyKind::Mesh {
            return Err(Error::Unsupported { what: "giving triangles to a body that is not a mesh" });
        }
        self.rejoin(body, &topology, topology.given_segments(), triangles)
    }

    pub fn set_segments(&mut self, body: BodyId, segments: &[[u32; 2]]) -> Result<()> {
        let topology = Arc::clone(&self.numbered(body)?.topology);
        if !matches!(topology.kind, BodyKind::Strands | BodyKind::Mesh) {
            return Err(Error::Unsupported { what: "giving segments to particles or boxes" });
        }
        self.rejoin(body, &topology, segments, &topology.faces)
    }

    fn rejoin(
        &mut self,
        body: BodyId,
        before: &Topology,
        segments: &[[u32; 2]],
        triangles: &[[u32; 3]],
    ) -> Result<()> {
        if (segments, triangles) == (before.given_segments(), &before.faces[..]) {
            return Ok(());
        }
        validate::topology(body, before.vertex_count, segments, triangles)?;
        let (place, topology) = (self.place_of(body)?, before.rejoined(segments, triangles)?);
        let not_vertices = |counts: [usize; 4]| counts[1..].iter().sum::<usize>();
        let total =
            not_vertices(self.counts()) - not_vertices(before.counts()) + not_vertices(topology.counts());
        self.limits.check(Shape::Aabb, "edges and triangles", total)?;
        let state = &mut self.states[place];
        state.rings = Rings::new(&topology, state.filter.rings, self.limits.table_words)?.into();
        self.replace_topology(place, topology);
        Ok(())
    }

    fn replace_topology(&mut self, place: usize, topology: Topology) {
        self.numbering.replace(place, Arc::new(topology));
        self.removals.renumbered.take();
        self.states[place].disabled.forget_part();
        self.altered = Revision::next();
        self.states[place].revised = self.altered;
        self.outdate_layout(LayoutChange::Features);
    }
}

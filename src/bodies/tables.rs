//! Writes a scene's [`Tables`].

use std::collections::HashMap;
use std::iter::repeat_n;
use std::ops::Range;

use super::adjacency::Adjacency;
use super::boxes::CORNERS;
use super::incidence::Incidence;
use super::numbering::{NumberedBody, Numbering};
use super::sets::Run;
use super::store::BodyState;
use crate::job::{
    BY_LAYERS, BY_LISTS, BodyLabel, NO_FEATURE, PrimitiveClass, PrimitiveSet, TableOffsets, Tables,
};
use crate::types::{BodyKind, Error, FeatureKind, Result, Revision, memory};

/// The tables that only some scenes and queries need.
#[derive(Clone, Copy, Default)]
pub(crate) struct OptionalTables<'a> {
    pub neighbours: bool,
    pub incidence: bool,
    /// Each vertex's body, even if no filter calls for it.
    pub owners: bool,
    /// In order, each with its lower vertex first.
    pub excluded_pairs: &'a [[u32; 2]],
}

pub(crate) struct TableWriter {
    tables: Tables,
    worlds: usize,
}

impl TableWriter {
    /// `body_worlds` gives each body's world, of `worlds` that are numbered without gaps.
    pub fn new(
        numbering: &Numbering,
        states: &[BodyState],
        body_worlds: &[u32],
        worlds: usize,
        optional: OptionalTables<'_>,
    ) -> Result<Self> {
        let bodies = || numbering.bodies().iter().zip(states);
        let layers = || bodies().flat_map(|(body, state)| state.all_layers(body.topology.vertex_count));
        let shared_bits = layers().fold(u32::MAX, |bits, [layer, mask]| bits & layer & mask);
        let excludes_itself = |state: &BodyState| !state.filter.self_collision && !state.filter.fixed;
        let layer = layers().next().map_or(0, |[layer, _]| layer);
        let has_lists = !optional.excluded_pairs.is_empty()
            || states.iter().any(|state| !state.rings.neighbours.is_empty());
        // A label is that of a feature's first vertex, which says all of a particle.
        let has_mixed_features =
            bodies().any(|(body, state)| state.has_vertex_layers() && !body.topology.edges.is_empty());
        let at = TableOffsets {
            layer: if layers().all(|[own, _]| own == layer) { layer } else { 0 },
            has_exclusions: u32::from(has_lists) * BY_LISTS + u32::from(has_mixed_features) * BY_LAYERS,
            world_bits: worlds.next_power_of_two().ilog2(),
            filtered: (shared_bits == 0 || states.iter().any(excludes_itself)).into(),
            ..TableOffsets::default()
        };
        let counts = numbering.counts().map(|count| count as u32);
        let mut writer =
            Self { tables: Tables { at, counts, made: Revision::next(), ..Tables::default() }, worlds };
        writer.add_topology(numbering.bodies(), states)?;
        if optional.owners || has_mixed_features || at.filtered == 1 || at.world_bits > 0 || at.layer == 0 {
            writer.add_labels(numbering.bodies(), states, body_worlds)?;
        }
        if has_lists {
            writer.add_exclusion_lists(numbering.bodies(), states, optional.excluded_pairs)?;
        }
        let is_particle = |&vertex: &u32| {
            numbering.bodies()[numbering.owner(FeatureKind::Vertex, vertex)].topology.kind
                == BodyKind::Particles
        };
        writer.tables.excludes_particles =
            optional.excluded_pairs.iter().any(|pair| pair.iter().all(is_particle));
        if states.iter().any(|state| !state.disabled.is_empty()) {
            for (body, state) in numbering.bodies().iter().zip(states) {
                let flags = (0..body.topology.vertex_count).map(|vertex| state.disabled.has(vertex));
                memory::extend(&mut writer.tables.disabled, flags)?;
                let part = state.enabled_part(&body.topology)?;
                let flags =
                    (0..body.topology.edges.len()).map(|edge| part.is_some_and(|part| !part.edges[edge]));
                memory::extend(&mut writer.tables.disabled_edges, flags)?;
            }
        }
        Ok(writer)
    }

    /// Those of the features that are enabled.
    pub fn enabled(&self, kind: FeatureKind, ids: Range<u32>) -> Result<Vec<u32>> {
        let mut enabled = Vec::new();
        memory::reserve(&mut enabled, ids.len())?;
        enabled.extend(ids.filter(|&id| self.tables.is_enabled(kind, id)));
        Ok(enabled)
    }

    pub fn add_set(&mut self, class: PrimitiveClass, runs: &[Run]) -> Result<PrimitiveSet> {
        let first = runs.first().map_or(0, |run| run.ids.start);
        let mut set = PrimitiveSet::new(class, first..first + runs.iter().map(Run::count).sum::<u32>());
        let has_gaps = runs.windows(2).any(|pair| pair[0].ids.end != pair[1].ids.start);
        if has_gaps || runs.iter().any(|run| run.enabled.is_some()) {
            (set.first, set.listed) = (self.end(), true);
            runs.iter().try_for_each(|run| match &run.enabled {
                Some(ids) => self.add(ids.iter().copied()),
                None => self.add(run.ids.clone()),
            })?;
        }
        if self.worlds > 1 && !runs.is_empty() {
            let mut starts = vec![0; self.worlds + 1];
            runs.iter().for_each(|run| starts[run.world as usize + 1] += run.count());
            (1..starts.len()).for_each(|world| starts[world] += starts[world - 1]);
            set.world_starts = self.end();
            self.add(starts.into_iter())?;
        }
        Ok(set)
    }

    pub fn add_neighbours(&mut self, bodies: &[NumberedBody]) -> Result<()> {
        if self.tables.counts[FeatureKind::Edge as usize] == 0 {
            return Ok(());
        }
        let mut add = |kind, table: fn(&Adjacency) -> &[u32]| {
            let start = self.end();
            for body in bodies {
                let first = body.numbers(kind).start as u32;
                let numbers = table(body.topology.adjacency()?).iter();
                self.add(numbers.map(|&number| if number == NO_FEATURE { number } else { first + number }))?;
            }
            self.hide_disabled(kind, start);
            Ok(start)
        };
        let vertex_edges = add(FeatureKind::Edge, |adjacency| adjacency.vertex_edges.as_flattened())?;
        let edge_faces = add(FeatureKind::Face, |adjacency| adjacency.edge_faces.as_flattened())?;
        let face_edges = add(FeatureKind::Edge, |adjacency| adjacency.face_edges.as_flattened())?;
        self.tables.at =
            TableOffsets { vertex_edges, edge_faces, face_edges, has_neighbours: 1, ..self.tables.at };
        Ok(())
    }

    pub fn add_incidence(&mut self) -> Result<()> {
        let mut add = |kind| {
            let (Incidence { starts, features }, first) = (Incidence::new(&self.tables, kind)?, self.end());
            self.add(features.into_iter())?;
            let at = self.end();
            self.add(starts.into_iter().map(|start| first + start)).map(|()| at)
        };
        (self.tables.at.incident_faces, self.tables.at.incident_edges) =
            (add(FeatureKind::Face)?, add(FeatureKind::Edge)?);
        Ok(())
    }

    pub fn finish(mut self, bodies: usize) -> Tables {
        (self.tables.at.repeats, self.tables.at.stencils) =
            (self.end(), self.end().saturating_add(bodies as u32));
        self.tables
    }

    /// Keeps sampling from stepping to disabled features, among those listed from `start` on.
    fn hide_disabled(&mut self, kind: FeatureKind, start: u32) {
        if self.tables.disabled.is_empty() {
            return;
        }
        for at in start as usize..self.tables.words.len() {
            let id = self.tables.words[at];
            if id != NO_FEATURE && !self.tables.is_enabled(kind, id) {
                self.tables.words[at] = NO_FEATURE;
            }
        }
    }

    fn add_topology(&mut self, bodies: &[NumberedBody], states: &[BodyState]) -> Result<()> {
        bodies.iter().try_for_each(|body| self.add_vertices(body, body.topology.edges.as_flattened()))?;
        self.tables.at.faces = self.end();
        bodies.iter().try_for_each(|body| self.add_vertices(body, body.topology.faces.as_flattened()))?;

        self.tables.at.obbs = self.end();
        for body in bodies {
            let corners = body.numbers(FeatureKind::Vertex).step_by(CORNERS);
            self.add(corners.take(body.numbers(FeatureKind::Box).len()).map(|corner| corner as u32))?;
        }

        let mut bits = vec![0; self.tables.counts[FeatureKind::Edge as usize].div_ceil(u32::BITS) as usize];
        for (body, state) in bodies.iter().zip(states) {
            let first = body.numbers(FeatureKind::Edge).start;
            for edge in
                state.enabled_segments(&body.topology)?.iter().map(|&segment| first + segment as usize)
            {
                bits[edge / 32] |= 1 << (edge % 32);
            }
        }
        self.tables.at.segments = self.end();
        self.add(bits.into_iter())
    }

    /// A body has a label for each pair of a layer and a mask among its vertices.
    fn add_labels(&mut self, bodies: &[NumberedBody], states: &[BodyState], worlds: &[u32]) -> Result<()> {
        let (mut labels, mut label_bodies) = (Vec::new(), Vec::new());
        self.tables.at.owners = self.end();
        for ((number, body), (state, &world)) in (0..).zip(bodies).zip(states.iter().zip(worlds)) {
            let excluded_body = if state.filter.self_collision { BodyLabel::NO_BODY } else { number };
            let mut new_label = |[layer, mask]: [u32; 2]| {
                labels.push(BodyLabel { layer, mask, excluded_body, world });
                label_bodies.push(number);
                labels.len() as u32 - 1
            };
            if state.has_vertex_layers() {
                let mut known = HashMap::new();
                let layers = (0..body.topology.vertex_count).map(|vertex| state.layers_of(vertex));
                self.add(layers.map(|layers| *known.entry(layers).or_insert_with(|| new_label(layers))))?;
            } else {
                self.add(repeat_n(new_label(state.layers_of(0)), body.topology.vertex_count))?;
            }
        }
        self.tables.at.labels = self.end();
        self.add(bytemuck::cast_slice(&labels).iter().copied())?;
        self.tables.at.label_bodies = self.end();
        self.add(label_bodies.into_iter())
    }

    /// A vertex's list has the higher vertices within its rings, and those that it is excluded with.
    fn add_exclusion_lists(
        &mut self,
        bodies: &[NumberedBody],
        states: &[BodyState],
        mut pairs: &[[u32; 2]],
    ) -> Result<()> {
        let mut starts = Vec::new();
        memory::reserve(&mut starts, self.tables.counts[FeatureKind::Vertex as usize] as usize + 1)?;
        for (body, state) in bodies.iter().zip(states) {
            let rings = state.enabled_rings(&body.topology)?;
            let mut neighbours = &rings.neighbours[..];
            for (own, vertex) in body.numbers(FeatureKind::Vertex).enumerate() {
                let (start, count) = (self.end(), *rings.counts.get(own).unwrap_or(&0));
                starts.push(start);
                self.add_vertices(body, neighbours.split_off(..count as usize).expect("they were counted"))?;
                let count = pairs.iter().take_while(|pair| pair[0] as usize == vertex).count();
                if let Some(own) = pairs.split_off(..count).filter(|own| !own.is_empty()) {
                    self.add(own.iter().map(|pair| pair[1]))?;
                    self.tables.words[start as usize..].sort_unstable();
                }
            }
        }
        starts.push(self.end());
        self.tables.at.exclusion_starts = self.end();
        self.add(starts.into_iter())
    }

    /// Adds a body's vertex numbers as scene-wide ones.
    fn add_vertices(&mut self, body: &NumberedBody, vertices: &[u32]) -> Result<()> {
        let first = body.numbers(FeatureKind::Vertex).start as u32;
        self.add(vertices.iter().map(|vertex| first + vertex))
    }

    fn add(&mut self, words: impl ExactSizeIterator<Item = u32>) -> Result<()> {
        let (needed, limit) = (u64::from(self.end()) + words.len() as u64, u64::from(u32::MAX));
        if needed > limit {
            return Err(Error::TooLarge { what: "words of topology", needed, limit });
        }
        memory::extend(&mut self.tables.words, words)
    }

    fn end(&self) -> u32 {
        self.tables.words.len() as u32
    }
}

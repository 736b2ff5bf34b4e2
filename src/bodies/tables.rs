//! Writes a scene's [`Tables`].

use std::iter::repeat_n;
use std::ops::Range;

use super::adjacency::Adjacency;
use super::boxes::CORNERS;
use super::numbering::{NumberedBody, Numbering};
use super::sets::Run;
use super::store::BodyState;
use crate::job::{BodyLabel, NO_FEATURE, PrimitiveClass, PrimitiveSet, TableOffsets, Tables};
use crate::types::{Error, FeatureKind, Result, Revision, memory};

/// The tables that only some queries need.
#[derive(Clone, Copy)]
pub(crate) struct OptionalTables {
    pub neighbours: bool,
    /// Each vertex's body, even if no filter calls for it.
    pub owners: bool,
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
        lists_owners: bool,
    ) -> Result<Self> {
        let shared_bits =
            states.iter().fold(u32::MAX, |bits, state| bits & state.filter.layer & state.filter.mask);
        let excludes_itself = |state: &BodyState| !state.filter.self_collision && !state.filter.fixed;
        let layer = states.first().map_or(0, |state| state.filter.layer);
        let at = TableOffsets {
            layer: if states.iter().all(|state| state.filter.layer == layer) { layer } else { 0 },
            has_rings: states.iter().any(|state| !state.rings.neighbours.is_empty()).into(),
            world_bits: worlds.next_power_of_two().ilog2(),
            filtered: (shared_bits == 0 || states.iter().any(excludes_itself)).into(),
            ..TableOffsets::default()
        };
        let counts = numbering.counts().map(|count| count as u32);
        let mut writer =
            Self { tables: Tables { at, counts, made: Revision::next(), ..Tables::default() }, worlds };
        writer.add_topology(numbering.bodies(), states)?;
        if lists_owners || at.filtered == 1 || at.world_bits > 0 || at.layer == 0 {
            writer.add_labels(numbering.bodies(), states, body_worlds)?;
        }
        if at.has_rings == 1 {
            writer.add_rings(numbering.bodies(), states)?;
        }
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

    fn add_labels(&mut self, bodies: &[NumberedBody], states: &[BodyState], worlds: &[u32]) -> Result<()> {
        self.tables.at.bodies = self.end();
        for (body, (BodyState { filter, .. }, &world)) in (0..).zip(states.iter().zip(worlds)) {
            let excluded_body = if filter.self_collision { BodyLabel::NO_BODY } else { body };
            let label = BodyLabel { layer: filter.layer, mask: filter.mask, excluded_body, world };
            self.add(bytemuck::cast::<_, [u32; 4]>(label).into_iter())?;
        }
        self.tables.at.owners = self.end();
        (0..)
            .zip(bodies)
            .try_for_each(|(number, body)| self.add(repeat_n(number, body.topology.vertex_count)))
    }

    fn add_rings(&mut self, bodies: &[NumberedBody], states: &[BodyState]) -> Result<()> {
        let mut start = self.end();
        bodies.iter().zip(states).try_for_each(|(body, state)| {
            self.add_vertices(body, &state.enabled_rings(&body.topology)?.neighbours)
        })?;
        self.tables.at.ring_starts = self.end();
        self.add([start].into_iter())?;
        for (body, state) in bodies.iter().zip(states) {
            let rings = state.enabled_rings(&body.topology)?;
            self.add((0..body.topology.vertex_count).map(|vertex| {
                start += rings.counts.get(vertex).unwrap_or(&0);
                start
            }))?;
        }
        Ok(())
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

//! Writes a scene's [`Tables`].

use std::iter::repeat_n;

use super::BodyState;
use super::adjacency::Adjacency;
use super::arrangement::Run;
use super::boxes::CORNERS;
use super::numbering::{Numbered, Numbering};
use crate::job::{BodyLabel, Class, NO_FEATURE, Set, Stamp, TableOffsets, Tables};
use crate::{Error, FeatureKind, Result, memory};

pub(super) struct TableWriter {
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
    ) -> Result<Self> {
        let shared_bits =
            states.iter().fold(u32::MAX, |bits, state| bits & state.filter.layer & state.filter.mask);
        let shuns_itself = |state: &BodyState| !state.filter.self_collision && !state.filter.fixed;
        let layer = states.first().map_or(0, |state| state.filter.layer);
        let at = TableOffsets {
            layer: if states.iter().all(|state| state.filter.layer == layer) { layer } else { 0 },
            has_rings: states.iter().any(|state| !state.rings.neighbours.is_empty()).into(),
            world_bits: worlds.next_power_of_two().ilog2(),
            filtered: (shared_bits == 0 || states.iter().any(shuns_itself)).into(),
            ..TableOffsets::default()
        };
        let counts = numbering.counts().map(|count| count as u32);
        let mut writer =
            Self { tables: Tables { words: Vec::new(), at, counts, made: Stamp::now() }, worlds };
        writer.add_topology(numbering.bodies())?;
        if at.filtered == 1 || at.world_bits > 0 || at.layer == 0 {
            writer.add_labels(numbering.bodies(), states, body_worlds)?;
        }
        if at.has_rings == 1 {
            writer.add_rings(numbering.bodies(), states)?;
        }
        Ok(writer)
    }

    pub fn add_set(&mut self, class: Class, runs: &[Run]) -> Result<Set> {
        let first = runs.first().map_or(0, |run| run.ids.start);
        let mut set =
            Set::new(class, first..first + runs.iter().map(|run| run.ids.len() as u32).sum::<u32>());
        if runs.windows(2).any(|pair| pair[0].ids.end != pair[1].ids.start) {
            (set.first, set.listed) = (self.end(), true);
            runs.iter().try_for_each(|run| self.add(run.ids.clone()))?;
        }
        if self.worlds > 1 && !runs.is_empty() {
            let mut starts = vec![0; self.worlds + 1];
            runs.iter().for_each(|run| starts[run.world as usize + 1] += run.ids.len() as u32);
            (1..starts.len()).for_each(|world| starts[world] += starts[world - 1]);
            set.world_starts = self.end();
            self.add(starts.into_iter())?;
        }
        Ok(set)
    }

    pub fn add_neighbours(&mut self, bodies: &[Numbered]) -> Result<()> {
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
            Ok(start)
        };
        let spokes = add(FeatureKind::Edge, |adjacency| adjacency.spokes.as_flattened())?;
        let wings = add(FeatureKind::Face, |adjacency| adjacency.wings.as_flattened())?;
        let sides = add(FeatureKind::Edge, |adjacency| adjacency.sides.as_flattened())?;
        self.tables.at = TableOffsets { spokes, wings, sides, has_neighbours: 1, ..self.tables.at };
        Ok(())
    }

    pub fn finish(self) -> Tables {
        self.tables
    }

    fn add_topology(&mut self, bodies: &[Numbered]) -> Result<()> {
        bodies.iter().try_for_each(|body| self.add_vertices(body, body.topology.edges.as_flattened()))?;
        self.tables.at.faces = self.end();
        bodies.iter().try_for_each(|body| self.add_vertices(body, body.topology.faces.as_flattened()))?;

        self.tables.at.solids = self.end();
        for body in bodies {
            let corners = body.numbers(FeatureKind::Vertex).step_by(CORNERS);
            self.add(corners.take(body.numbers(FeatureKind::Box).len()).map(|corner| corner as u32))?;
        }

        let mut bits = vec![0; self.tables.counts[FeatureKind::Edge as usize].div_ceil(u32::BITS) as usize];
        for body in bodies {
            let first = body.numbers(FeatureKind::Edge).start;
            for edge in body.topology.segments.iter().map(|&segment| first + segment as usize) {
                bits[edge / 32] |= 1 << (edge % 32);
            }
        }
        self.tables.at.segments = self.end();
        self.add(bits.into_iter())
    }

    fn add_labels(&mut self, bodies: &[Numbered], states: &[BodyState], worlds: &[u32]) -> Result<()> {
        self.tables.at.bodies = self.end();
        for (body, (BodyState { filter, .. }, &world)) in (0..).zip(states.iter().zip(worlds)) {
            let shuns = if filter.self_collision { u32::MAX } else { body };
            let label = BodyLabel { layer: filter.layer, mask: filter.mask, shuns, world };
            self.add(bytemuck::cast::<_, [u32; 4]>(label).into_iter())?;
        }
        self.tables.at.owners = self.end();
        (0..)
            .zip(bodies)
            .try_for_each(|(number, body)| self.add(repeat_n(number, body.topology.vertex_count)))
    }

    fn add_rings(&mut self, bodies: &[Numbered], states: &[BodyState]) -> Result<()> {
        let mut start = self.end();
        bodies
            .iter()
            .zip(states)
            .try_for_each(|(body, state)| self.add_vertices(body, &state.rings.neighbours))?;
        self.tables.at.ring_starts = self.end();
        self.add([start].into_iter())?;
        for (body, state) in bodies.iter().zip(states) {
            self.add((0..body.topology.vertex_count).map(|vertex| {
                start += state.rings.counts.get(vertex).unwrap_or(&0);
                start
            }))?;
        }
        Ok(())
    }

    /// Adds a body's vertex numbers as scene-wide ones.
    fn add_vertices(&mut self, body: &Numbered, vertices: &[u32]) -> Result<()> {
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

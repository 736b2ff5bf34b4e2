//! Scene-wide feature numbers.

use std::ops::Range;
use std::sync::Arc;

use super::topology::Topology;
use crate::{BodyId, Error, Feature, FeatureKind, Result};

/// Where each body's features lie among the scene's. Cheap to clone, so results keep their own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Numbering {
    /// In the order of their ids.
    bodies: Arc<Vec<Numbered>>,
}

#[derive(Clone, Debug)]
pub(super) struct Numbered {
    pub id: BodyId,
    pub topology: Arc<Topology>,
    /// For each [`FeatureKind`].
    starts: [usize; 4],
}

impl Numbered {
    pub fn numbers(&self, kind: FeatureKind) -> Range<usize> {
        let start = self.starts[kind as usize];
        start..start + self.topology.counts()[kind as usize]
    }
}

impl Numbering {
    pub(super) fn bodies(&self) -> &[Numbered] {
        &self.bodies
    }

    /// How many features there are of each [`FeatureKind`].
    pub fn counts(&self) -> [usize; 4] {
        self.bodies.last().map_or([0; 4], |last| FeatureKind::ALL.map(|kind| last.numbers(kind).end))
    }

    /// Whether the one is a clone of the other, so that a number means the same in both.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.bodies, &other.bodies)
    }

    /// A body's place in [`bodies`](Self::bodies).
    pub(super) fn place(&self, body: BodyId) -> Result<usize> {
        self.bodies
            .binary_search_by_key(&body, |numbered| numbered.id)
            .map_err(|_| Error::UnknownBody { body })
    }

    pub(super) fn push(&mut self, id: BodyId, topology: Topology) {
        let starts = self.counts();
        Arc::make_mut(&mut self.bodies).push(Numbered { id, topology: Arc::new(topology), starts });
    }

    pub(super) fn remove(&mut self, place: usize) {
        let bodies = Arc::make_mut(&mut self.bodies);
        let counts = bodies.remove(place).topology.counts();
        for later in &mut bodies[place..] {
            later.starts = [0, 1, 2, 3].map(|kind| later.starts[kind] - counts[kind]);
        }
    }

    pub fn feature(&self, kind: FeatureKind, number: u32) -> Feature {
        let (body, index) = self.locate(kind, number);
        Feature { body: body.id, kind, index, vertices: body.topology.vertices(kind, index) }
    }

    /// The scene-wide numbers of a feature's vertices.
    pub fn vertices(&self, kind: FeatureKind, number: u32) -> impl Iterator<Item = usize> {
        let (body, index) = self.locate(kind, number);
        let own = body.topology.vertices(kind, index).into_iter().take(kind.vertex_count());
        own.map(|vertex| body.starts[FeatureKind::Vertex as usize] + vertex as usize)
    }

    /// The place of the body and the number that a feature of `earlier` has here, if it is here.
    pub(super) fn find(&self, earlier: &Self, kind: FeatureKind, number: u32) -> Option<(usize, u32)> {
        let (before, index) = earlier.locate(kind, number);
        let place = self.place(before.id).ok()?;
        let body = &self.bodies[place];
        Arc::ptr_eq(&body.topology, &before.topology)
            .then(|| (place, body.starts[kind as usize] as u32 + index))
    }

    /// The place of the body that a feature is part of.
    pub(super) fn owner(&self, kind: FeatureKind, number: u32) -> usize {
        self.bodies.partition_point(|body| body.starts[kind as usize] <= number as usize) - 1
    }

    fn locate(&self, kind: FeatureKind, number: u32) -> (&Numbered, u32) {
        let body = &self.bodies[self.owner(kind, number)];
        (body, number - body.starts[kind as usize] as u32)
    }
}

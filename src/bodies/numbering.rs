//! Scene-wide feature numbers.

use std::ops::Range;
use std::sync::Arc;

use super::names::NameTag;
use super::topology::Topology;
use crate::types::{BodyId, Error, Feature, FeatureKind, Result};

/// Where each body's features lie among the scene's. Cheap to clone, so results keep their own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Numbering {
    /// In the order of their ids.
    bodies: Arc<Vec<NumberedBody>>,
    has_rejoined_body: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct NumberedBody {
    pub id: BodyId,
    pub topology: Arc<Topology>,
    /// For each [`FeatureKind`].
    starts: [usize; 4],
}

impl NumberedBody {
    pub fn numbers(&self, kind: FeatureKind) -> Range<usize> {
        let start = self.starts[kind as usize];
        start..start + self.topology.counts()[kind as usize]
    }

    /// The number here of a feature of `other`, which is the same body at another time.
    fn number_of(&self, other: &Self, kind: FeatureKind, index: u32) -> Option<u32> {
        Some(self.starts[kind as usize] as u32 + self.topology.find(&other.topology, kind, index)?)
    }
}

impl Numbering {
    pub(crate) fn bodies(&self) -> &[NumberedBody] {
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

    /// Whether contacts in the order of their keys are sure to be in the order of their ids.
    pub fn orders_ids(&self) -> bool {
        !self.has_rejoined_body
    }

    /// A body's place in [`bodies`](Self::bodies).
    pub(crate) fn place(&self, body: BodyId) -> Result<usize> {
        self.bodies
            .binary_search_by_key(&body, |numbered| numbered.id)
            .map_err(|_| Error::UnknownBody { body })
    }

    pub(crate) fn push(&mut self, id: BodyId, topology: Arc<Topology>) {
        let starts = self.counts();
        self.has_rejoined_body |= topology.names.is_some();
        Arc::make_mut(&mut self.bodies).push(NumberedBody { id, topology, starts });
    }

    /// Gives a body another topology, and renumbers those after it.
    pub(crate) fn replace(&mut self, place: usize, topology: Arc<Topology>) {
        self.has_rejoined_body |= topology.names.is_some();
        let bodies = Arc::make_mut(&mut self.bodies);
        let now = topology.counts();
        let before = std::mem::replace(&mut bodies[place].topology, topology).counts();
        for body in &mut bodies[place + 1..] {
            body.starts = std::array::from_fn(|kind| body.starts[kind] + now[kind] - before[kind]);
        }
    }

    /// The bodies at these places, numbered without gaps.
    pub(crate) fn only(&self, places: impl Iterator<Item = usize>) -> Self {
        let mut only = Self::default();
        places
            .map(|place| &self.bodies[place])
            .for_each(|body| only.push(body.id, Arc::clone(&body.topology)));
        only
    }

    pub fn feature(&self, kind: FeatureKind, number: u32) -> Feature {
        self.named_feature(kind, number).0
    }

    pub fn named_feature(&self, kind: FeatureKind, number: u32) -> (Feature, NameTag) {
        let (NumberedBody { id, topology, .. }, index) = self.locate(kind, number);
        (
            Feature { body: *id, kind, index, vertices: topology.vertices(kind, index) },
            topology.name_tag(kind, index),
        )
    }

    /// The scene-wide numbers of a feature's vertices.
    pub fn vertices(&self, kind: FeatureKind, number: u32) -> impl Iterator<Item = usize> + Clone {
        let (body, index) = self.locate(kind, number);
        let own = body.topology.vertices(kind, index).into_iter().take(kind.vertex_count());
        own.map(|vertex| body.starts[FeatureKind::Vertex as usize] + vertex as usize)
    }

    /// The place of the body and the number that a feature of `earlier` has here, if it is here.
    pub(crate) fn find(&self, earlier: &Self, kind: FeatureKind, number: u32) -> Option<(usize, u32)> {
        let (before, index) = earlier.locate(kind, number);
        let place = self.place(before.id).ok()?;
        Some((place, self.bodies[place].number_of(before, kind, index)?))
    }

    /// For each feature of one kind, the number that it has in `other`, if it is there.
    pub(crate) fn numbers_in(&self, other: &Self, kind: FeatureKind) -> impl Iterator<Item = Option<u32>> {
        self.bodies.iter().flat_map(move |body| {
            let there = other.place(body.id).ok().map(|place| &other.bodies[place]);
            (0..body.numbers(kind).len() as u32).map(move |index| there?.number_of(body, kind, index))
        })
    }

    /// The place of the body that a feature is part of.
    pub(crate) fn owner(&self, kind: FeatureKind, number: u32) -> usize {
        self.bodies.partition_point(|body| body.starts[kind as usize] <= number as usize) - 1
    }

    fn locate(&self, kind: FeatureKind, number: u32) -> (&NumberedBody, u32) {
        let body = &self.bodies[self.owner(kind, number)];
        (body, number - body.starts[kind as usize] as u32)
    }
}

//! What a scene is made of.

use std::fmt;

/// Names a body. Bodies are numbered from 0 as they are added, and an id is never reused.
///
/// An id is only that number, so scenes that are filled alike share their ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId(pub(crate) usize);

impl BodyId {
    /// The body's number.
    pub fn index(self) -> usize {
        self.0
    }
}

impl fmt::Display for BodyId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "body {}", self.0)
    }
}

/// Anything that [`Scene::add`](crate::Scene::add) takes. Make one from [`Particles`].
#[derive(Clone, Debug)]
pub struct Body<'a>(pub(super) Particles<'a>);

/// A body of spheres.
#[derive(Clone, Debug)]
#[must_use]
pub struct Particles<'a> {
    pub(super) centres: &'a [[f32; 3]],
    pub(super) radii: Radii<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Radii<'a> {
    Shared(f32),
    Each(&'a [f32]),
}

impl<'a> Particles<'a> {
    /// Particles of radius 0 at these centres.
    pub fn new(centres: &'a [[f32; 3]]) -> Self {
        Self { centres, radii: Radii::Shared(0.0) }
    }

    /// Gives every particle the same radius.
    pub fn radius(mut self, radius: f32) -> Self {
        self.radii = Radii::Shared(radius);
        self
    }

    /// Gives each particle its own radius.
    pub fn radii(mut self, radii: &'a [f32]) -> Self {
        self.radii = Radii::Each(radii);
        self
    }
}

impl<'a> From<Particles<'a>> for Body<'a> {
    fn from(particles: Particles<'a>) -> Self {
        Self(particles)
    }
}

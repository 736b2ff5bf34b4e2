//! The public entry point for bodies and queries. The work is done in `bodies/` and `query/`.

mod edits;
mod filters;
mod inspect;
mod probes;
mod queries;
mod resident;
mod touch;
mod update;
mod warm_up;

use std::fmt;

use crate::bodies::Body;
use crate::query::QueryContext;
use crate::query::cast::Caster;
use crate::query::lazy::LazyTrees;
use crate::query::limit::LimitCache;
use crate::runner::Runner;
use crate::types::{BodyId, FeatureKind, Result, Revision};

/// Bodies that can touch, and the BVHs and memory that queries on them reuse.
///
/// Make one with [`Engine::scene`](crate::Engine::scene). A call that fails changes nothing.
#[doc(alias("world", "collision_world", "bvh"))]
pub struct Scene {
    pub(crate) context: QueryContext,
    /// Tells it from every other scene.
    id: Revision,
    caster: Caster,
    lazy: LazyTrees,
    limits: LimitCache,
}

impl Scene {
    pub(crate) fn new(runner: Runner) -> Self {
        let (caster, lazy, limits) = Default::default();
        Self { context: QueryContext::new(runner), id: Revision::next(), caster, lazy, limits }
    }

    /// Copies a body into the scene.
    ///
    /// # Errors
    /// If a number is not finite or is out of range, a radius is negative, the radii do not match
    /// the centres in number, an index names no vertex, the scene would be too large for the device,
    /// or it is periodic and the body is neither particles nor fixed.
    #[doc(alias("insert"))]
    pub fn add<'a>(&mut self, body: impl Into<Body<'a>>) -> Result<BodyId> {
        self.context.bodies.add(body.into())
    }

    /// Takes a body out. The others keep their ids, but later ones get lower scene-wide feature numbers.
    /// A run of removals costs one renumbering, at the next query.
    ///
    /// # Errors
    /// If the body is unknown.
    pub fn remove(&mut self, body: BodyId) -> Result<()> {
        self.context.bodies.remove(body)
    }

    /// How many vertices all the bodies have together.
    pub fn vertex_count(&self) -> usize {
        self.context.bodies.counts()[FeatureKind::Vertex as usize]
    }

    /// How many triangles all the bodies have together.
    pub fn triangle_count(&self) -> usize {
        self.context.bodies.counts()[FeatureKind::Face as usize]
    }

    /// A body's edges, in the order in which contacts number them: a mesh's by (lower vertex, higher
    /// vertex), and strands' as they were given.
    ///
    /// # Errors
    /// If the body is unknown.
    pub fn edges(&self, body: BodyId) -> Result<&[[u32; 2]]> {
        Ok(&self.context.bodies.numbered(body)?.topology.edges)
    }

    /// The scene-wide number, as in a [`ContactKey`](crate::ContactKey), at which a body's features of a kind start.
    ///
    /// # Errors
    /// If the body is unknown.
    pub fn first_feature(&self, body: BodyId, kind: FeatureKind) -> Result<u32> {
        Ok(self.context.bodies.next_numbered(body)?.numbers(kind).start as u32)
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene")
            .field("bodies", &self.context.bodies.places().len())
            .field("vertices", &self.vertex_count())
            .finish_non_exhaustive()
    }
}

//! When pairs are cached between steps (a Verlet list), and with what skin. docs/architecture.md gives the method.

pub(crate) mod allowance;
mod sample;
pub(crate) mod skin;

pub(crate) use sample::{Cells, MotionSample};
pub(crate) use skin::{MIN_MOVING, SkinPolicy};

use super::sets::{Bounding, PrimitiveClass, PrimitiveSet, Traversal};
use super::{Job, Output, Work};
use crate::types::ContactKind;

/// What filling a list costs, in searches of the whole scene.
pub(crate) const FILL_COST: f32 = 1.3;
/// A list that has served none of this many queries is freed.
pub(crate) const MAX_IDLE: u32 = 16;

/// Crossings have a list of their own: an edge can pierce a face far from its rim.
pub(crate) const PAIR_LISTS: usize = 2;

impl Job {
    /// Which of the [`PAIR_LISTS`] is for this job.
    pub fn pair_list(&self) -> usize {
        self.finds(ContactKind::EdgeFace).into()
    }

    /// Whether some of its pairs may come from a cache.
    pub fn may_reuse_pairs(&self) -> bool {
        let is_by_distance = match &self.work {
            _ if self.candidates.is_some() => false,
            // An edge and a face that share a vertex are always near.
            Work::Discrete(_) => !self.output.bounds_only && !self.output.adjacent,
            Work::Swept(_, sweep) => sweep.needs_contact(),
            Work::Sampled(..) | Work::SampledBlocks(..) | Work::Cast(_) | Work::Winding(_) => false,
        };
        // A search of a region costs less than retesting the whole scene.
        (self.settings.updates.caches_pairs() && is_by_distance && self.output.region.is_none())
            && (self.max_skin() > 0.0 && self.cached_traversals().next().is_some())
    }

    /// Whether a traversal's pairs can be cached. These are the same for every job of one scene layout and one
    /// [list](Self::pair_list) that has any.
    pub fn is_cached(&self, &Traversal { queries, targets, kind, .. }: &Traversal) -> bool {
        let is_simplices = |set: usize| match self.sets[set].class {
            PrimitiveClass::Particles
            | PrimitiveClass::Vertices
            | PrimitiveClass::Edges
            | PrimitiveClass::Faces => true,
            PrimitiveClass::BoxCorners
            | PrimitiveClass::BoxEdges
            | PrimitiveClass::BoxFaces
            | PrimitiveClass::Obbs
            | PrimitiveClass::Aabbs => false,
        };
        let has_lasting_keys = match kind {
            ContactKind::VertexVertex => true,
            // A wall's keys name an image, which changes when the particle wraps.
            ContactKind::VertexEdge
            | ContactKind::VertexFace
            | ContactKind::EdgeEdge
            | ContactKind::EdgeFace => self.input.periodic.is_none(),
            ContactKind::VertexBox | ContactKind::BoxBox => false,
        };
        has_lasting_keys && is_simplices(queries) && is_simplices(targets)
    }

    pub fn cached_traversals(&self) -> impl Iterator<Item = Traversal> {
        self.traversals().iter().copied().filter(|traversal| self.is_cached(traversal))
    }

    /// The numbers of the sets that those traversals join.
    pub fn cached_sets(&self) -> impl Iterator<Item = usize> {
        (0..self.sets.len()).filter(|&set| self.cached_traversals().any(|traversal| traversal.joins(set)))
    }

    pub fn is_wholly_cached(&self) -> bool {
        self.traversals().iter().all(|traversal| self.is_cached(traversal))
    }

    /// The search that fills a list: the pairs of the cached traversals within `margin`, where the job starts from.
    /// Edges and faces need only be [perhaps that near](crate::geometry::distance::features::may_be_near).
    pub fn cached_part(&self, margin: f32) -> Self {
        let discrete = |Traversal { queries, targets, kind, .. }| {
            Traversal::among(&self.input.tables, queries, targets, kind)
        };
        Self {
            sets: self.sets.iter().map(|&set| PrimitiveSet { bounding: Bounding::Present, ..set }).collect(),
            margin,
            output: Output { geometry: false, ..Output::default() },
            ..self.with_work(Work::Discrete(self.cached_traversals().map(discrete).collect()))
        }
    }

    /// The job with only its other traversals.
    pub fn uncached_part(&self) -> Self {
        let traversals =
            self.traversals().iter().copied().filter(|traversal| !self.is_cached(traversal)).collect();
        self.with_work(match self.sweep() {
            Some(sweep) => Work::Swept(traversals, sweep),
            None => Work::Discrete(traversals),
        })
    }

    pub fn with_work(&self, work: Work) -> Self {
        Self {
            input: self.input.clone(),
            sets: self.sets.clone(),
            work,
            candidates: None,
            cancellation: self.cancellation.clone(),
            ..*self
        }
    }

    /// How much the margin can grow before keys between particles must name their periodic image.
    pub fn max_skin(&self) -> f32 {
        self.input.periodic.as_ref().map_or(f32::INFINITY, |periodic| periodic.max_skin)
    }
}

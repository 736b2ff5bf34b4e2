//! What a backend is asked to do, and what it hands back.

pub(crate) mod bvh;
mod cancellation;
pub(crate) mod cast;
pub(crate) mod ccd;
mod exact;
mod found;
pub(crate) mod hash;
mod input;
pub(crate) mod limit;
mod limits;
mod output;
pub(crate) mod pair_cache;
mod periodic;
pub(crate) mod sampling;
mod sets;
mod subsets;
mod surface;
mod tables;
mod update;
pub(crate) mod winding;

pub(crate) use cancellation::Cancellation;
pub(crate) use exact::ExactTests;
pub(crate) use found::Found;
pub(crate) use input::{Changes, Input, SceneLayout};
pub(crate) use limits::Limits;
pub(crate) use output::{Output, check_limit};
pub(crate) use periodic::{ImageKeys, Periodic, Placement};
pub(crate) use sets::{
    BVH_SETS, Bounding, FIXED_SETS, MAX_SETS, PrimitiveClass, PrimitiveSet, Shape, Traversal,
};
pub(crate) use surface::NORMAL_STEPS;
pub(crate) use tables::{BY_LAYERS, BY_LISTS, BodyLabel, MAX_VERTEX_EDGES, NO_FEATURE, TableOffsets, Tables};
pub use update::UpdatePolicy;
pub(crate) use update::{DEGRADED_GROWTH, REBUILD_GROWTH, Update, UpdateHistory, UpdateSettings};

use std::sync::Arc;

use crate::geometry::aabb;
use crate::types::{ContactKey, ContactKind, Impact, MAX_FEATURES};
use cast::CastBatch;
use ccd::{Purpose, Sweep, gap_limit};
use sampling::blocks::BlockSampling;
use sampling::pairs::Sampling;
use winding::WindingBatch;

/// What is done with a job's BVHs. No traversal is over an empty set.
#[derive(Clone)]
pub(crate) enum Work {
    /// Overlap traversals, and the narrowphase at the present positions.
    Discrete(Vec<Traversal>),
    /// The same if that fits the budget, and otherwise a sample of the pairs.
    Sampled(Vec<Traversal>, Sampling),
    /// The same, by blocks of query features.
    SampledBlocks(Vec<Traversal>, BlockSampling),
    /// Overlap traversals of swept AABBs, and CCD.
    Swept(Vec<Traversal>, Sweep),
    /// A nearest-first traversal for each ray or shape.
    Cast(CastBatch),
    /// An inside test for each point.
    Winding(WindingBatch),
}

impl Work {
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Discrete(traversals)
            | Self::Sampled(traversals, _)
            | Self::SampledBlocks(traversals, _)
            | Self::Swept(traversals, _) => traversals.is_empty(),
            Self::Cast(batch) => {
                batch.sets.is_empty() || batch.query_shapes.is_empty() && batch.rays.is_none()
            }
            Self::Winding(batch) => batch.points.is_empty(),
        }
    }
}

/// A scene's settings, which hold for all its jobs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Settings {
    pub updates: UpdateSettings,
    /// Whether a GPU times each kernel, and not only each stage.
    pub times_kernels: bool,
}

pub(crate) struct Job {
    pub input: Input,
    /// Each gets a BVH, which a backend keeps under the same number from job to job.
    pub sets: Vec<PrimitiveSet>,
    pub work: Work,
    /// In order. If they are given, they are tested in place of what the traversals would find, and no BVH is needed.
    pub candidates: Option<Arc<Vec<ContactKey>>>,
    pub margin: f32,
    pub output: Output,
    pub settings: Settings,
    /// The CPU's long loops check it.
    pub cancellation: Cancellation,
}

impl Job {
    /// With no margin, and the default output and settings.
    pub fn new(input: Input, sets: Vec<PrimitiveSet>, work: Work) -> Self {
        let (output, settings, cancellation) = Default::default();
        Self { input, sets, work, candidates: None, margin: 0.0, output, settings, cancellation }
    }

    /// For a query that can find nothing. It reaches no backend's traversal.
    pub fn empty() -> Self {
        Self::new(Input::default(), Vec::new(), Work::Discrete(Vec::new()))
    }

    /// Gives every primitive an AABB of this kind, so that pairs of particles too are only candidates.
    pub fn with_bounding(mut self, bounding: Bounding) -> Self {
        self.sets.iter_mut().for_each(|set| set.bounding = bounding);
        self.finding_candidates()
    }

    pub fn with_candidates(self, candidates: Arc<Vec<ContactKey>>) -> Self {
        Self { candidates: Some(candidates), ..self.finding_candidates() }
    }

    fn finding_candidates(mut self) -> Self {
        if let Work::Discrete(traversals) | Work::Sampled(traversals, _) | Work::Swept(traversals, _) =
            &mut self.work
        {
            traversals.iter_mut().for_each(|traversal| traversal.finds_candidates = true);
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.sets.is_empty()
    }

    /// The overlap traversals.
    #[cfg_attr(optimized, inline(always))]
    pub fn traversals(&self) -> &[Traversal] {
        match &self.work {
            Work::Discrete(traversals)
            | Work::Sampled(traversals, _)
            | Work::SampledBlocks(traversals, _)
            | Work::Swept(traversals, _) => traversals,
            Work::Cast(_) | Work::Winding(_) => &[],
        }
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn sweep(&self) -> Option<Sweep> {
        if let Work::Swept(_, sweep) = self.work { Some(sweep) } else { None }
    }

    /// Whether only some blocks of the queries are searched. Every pair is then a candidate on a GPU.
    pub fn draws_blocks(&self) -> bool {
        matches!(self.work, Work::SampledBlocks(..))
    }

    /// Whether its result is contact keys, and not hits or locations.
    pub fn finds_pairs(&self) -> bool {
        !matches!(self.work, Work::Cast(_) | Work::Winding(_))
    }

    pub fn has_impacts(&self) -> bool {
        self.sweep().is_some_and(Sweep::has_impacts)
    }

    pub fn limits_motion(&self) -> bool {
        self.sweep().is_some_and(|sweep| sweep.purpose == Purpose::Limit)
    }

    pub fn describes_impacts(&self) -> bool {
        self.sweep().is_some_and(Sweep::describes_impacts)
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn exact(&self) -> ExactTests<'_> {
        ExactTests::new(&self.input, self.margin, &self.output)
    }

    /// That of all its sets.
    pub fn bounding(&self) -> Bounding {
        self.sets.first().map_or(Bounding::default(), |set| set.bounding)
    }

    pub fn needs_bvh(&self, set: usize) -> bool {
        match &self.work {
            Work::Cast(batch) => batch.sets.contains(&set),
            Work::Winding(batch) => batch.uses(set),
            _ => self.candidates.is_none() && self.traversals().iter().any(|traversal| traversal.joins(set)),
        }
    }

    /// How many sets there are up to the last whose BVH is needed.
    pub fn sets_in_use(&self) -> usize {
        (0..self.sets.len()).rfind(|&set| self.needs_bvh(set)).map_or(0, |last| last + 1)
    }

    pub fn finds(&self, kind: ContactKind) -> bool {
        self.traversals().iter().any(|traversal| traversal.kind == kind)
    }

    /// A row is the contacts of one kind with one `a`. This gives the rows of each kind, by its number.
    pub fn rows(&self) -> [u32; 8] {
        let mut rows = [0; 8];
        for kind in ContactKind::ALL.into_iter().filter(|&kind| self.finds(kind)) {
            rows[kind as usize] = self.input.tables.counts[kind.features()[0] as usize];
        }
        rows
    }

    pub fn first_rows(&self) -> [u32; 8] {
        let rows = self.rows();
        std::array::from_fn(|kind| rows[..kind].iter().sum())
    }

    pub fn row_count(&self) -> u32 {
        self.rows().iter().sum()
    }

    /// A bound on every contact's `b`.
    pub fn max_targets(&self) -> u32 {
        let bound = |&Traversal { kind, .. }: &Traversal| match &self.input.periodic {
            Some(periodic) if kind == ContactKind::VertexVertex => periodic.max_particle_targets,
            _ => self.input.tables.counts[kind.features()[1] as usize].saturating_mul(self.max_images()),
        };
        self.traversals().iter().map(bound).fold(1, u32::max).min(MAX_FEATURES as u32)
    }

    /// Whether the caller gets each pair's periodic shift.
    pub fn has_shifts(&self) -> bool {
        self.input.periodic.as_ref().is_some_and(|periodic| periodic.has_shifts)
    }

    /// The most periodic images that a query leaf visits.
    pub fn max_images(&self) -> u32 {
        self.input.periodic.as_ref().map_or(1, |periodic| periodic.max_images)
    }

    /// What rounding must not put a gap beyond, for a pair that may have an `impact`.
    pub fn gap_limit(&self, impact: Option<&Impact>) -> f32 {
        impact.map_or(if self.sweep().is_none() { self.margin } else { f32::MAX }, |impact| {
            gap_limit(impact, self.margin)
        })
    }

    /// How far apart two leaves' AABBs may be. Those on a lattice have the margin in them.
    pub fn aabb_margin(&self) -> f32 {
        if self.bounding().lattice().is_some() { 0.0 } else { aabb::aabb_margin(self.margin) }
    }

    /// How far apart two primitives' own AABBs may be. The broadphase compares them exactly.
    pub fn primitive_margin(&self) -> f32 {
        if self.input.aabbs.is_empty() { self.aabb_margin() } else { 0.0 }
    }
}

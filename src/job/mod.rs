//! What a backend is asked to do.

mod cancellation;
mod found;
mod input;
pub(crate) mod probing;
mod rulings;
pub(crate) mod sampling;
mod sets;
pub(crate) mod sweep;
mod tables;
mod upkeep;

pub(crate) use cancellation::Cancellation;
pub(crate) use found::Found;
pub(crate) use input::Input;
pub(crate) use sets::{Bounding, Class, FORESTS, MAX_SETS, Set, Shape, Walk};
pub(crate) use tables::{BodyLabel, NO_FEATURE, SPOKES, TableOffsets, Tables};
pub use upkeep::UpdatePolicy;
pub(crate) use upkeep::{History, SPOILT_GROWTH, Stamp, Update, Upkeep};

use crate::geometry::aabb::{self, Aabb};
use crate::geometry::lattice::Lattice;
use crate::{ContactKind, Error, Result};
use probing::Probing;
use sampling::Sampling;
use sweep::Sweep;

/// The options that every query has for its output.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Output {
    pub geometry: bool,
    pub ordered: bool,
    pub merged: bool,
    pub bounds_only: bool,
    /// Whether crossings include an edge and a face that share a vertex.
    pub adjacent: bool,
    pub region: Option<Aabb>,
    pub limit: u64,
}

pub(crate) fn check_limit(found: u64, limit: u64) -> Result<()> {
    if found > limit {
        return Err(Error::TooManyContacts { limit });
    }
    Ok(())
}

impl Default for Output {
    fn default() -> Self {
        Self {
            geometry: true,
            ordered: true,
            merged: false,
            bounds_only: false,
            adjacent: false,
            region: None,
            limit: 100_000_000,
        }
    }
}

#[derive(Default)]
pub(crate) struct Job {
    pub input: Input,
    /// Each gets a tree, which a backend keeps under the same number from job to job.
    pub sets: Vec<Set>,
    /// None is over an empty set. Backends are given no job that [is empty](Self::is_empty).
    pub walks: Vec<Walk>,
    pub margin: f32,
    pub output: Output,
    pub upkeep: Upkeep,
    /// Whether a GPU times each kernel, and not only each stage.
    pub times_kernels: bool,
    /// Used if the exact answer is beyond its budget.
    pub sampling: Option<Sampling>,
    pub sweep: Option<Sweep>,
    /// In place of the walks.
    pub probing: Option<Probing>,
    /// The CPU's long loops check it.
    pub cancellation: Cancellation,
}

impl Job {
    pub fn is_empty(&self) -> bool {
        self.walks.is_empty() && self.probing.is_none()
    }

    /// Makes every tree one of boxes on a lattice, whose shape depends on this frame alone.
    pub fn use_lattice(&mut self, lattice: Lattice) {
        self.bound(Bounding::Lattice(lattice));
        self.upkeep = Upkeep { policy: UpdatePolicy::Rebuild, skin: 0.0 };
    }

    /// Gives every element a box, so that particles too are only candidates.
    pub fn bound(&mut self, bounding: Bounding) {
        self.sets.iter_mut().for_each(|set| set.bounding = bounding);
        self.walks.iter_mut().for_each(|walk| walk.finds_candidates = true);
    }

    /// That of all its sets.
    pub fn bounding(&self) -> Bounding {
        self.sets[0].bounding
    }

    /// Whether a set's tree is needed.
    pub fn walks_over(&self, set: usize) -> bool {
        self.walks.iter().any(|walk| walk.queries == set || walk.targets == set)
            || self.probing.as_ref().is_some_and(|probing| probing.sets.contains(&set))
    }

    /// How many sets there are up to the last whose tree is needed.
    pub fn sets_in_use(&self) -> usize {
        (0..self.sets.len()).rfind(|&set| self.walks_over(set)).map_or(0, |last| last + 1)
    }

    pub fn finds(&self, kind: ContactKind) -> bool {
        self.walks.iter().any(|walk| walk.kind == kind)
    }

    /// A row is the contacts of one kind with one `a`. This gives the first row of each kind, by its number.
    pub fn first_rows(&self) -> [u32; 8] {
        std::array::from_fn(|kind| self.rows_before(kind))
    }

    pub fn row_count(&self) -> u32 {
        self.rows_before(usize::MAX)
    }

    fn rows_before(&self, number: usize) -> u32 {
        let kinds = ContactKind::ALL.into_iter().filter(|&kind| (kind as usize) < number && self.finds(kind));
        kinds.map(|kind| self.input.tables.counts[kind.features()[0] as usize]).sum()
    }

    /// Walks pass over the query leaves outside it.
    pub fn region(&self) -> Aabb {
        let region = self.output.region.unwrap_or([[f32::MIN; 3], [f32::MAX; 3]]);
        region.map(|corner| corner.map(|at| at.clamp(f32::MIN, f32::MAX)))
    }

    /// A bound on every contact's `b`.
    pub fn most_targets(&self) -> u32 {
        self.walks
            .iter()
            .map(|walk| self.input.tables.counts[walk.kind.features()[1] as usize])
            .fold(1, u32::max)
    }

    /// How far apart two leaves' boxes may be. Those on a lattice have the margin in them.
    pub fn box_margin(&self) -> f32 {
        if self.bounding().lattice().is_some() { 0.0 } else { aabb::box_margin(self.margin) }
    }

    /// How far apart two elements' own boxes may be. The broadphase compares them exactly.
    pub fn element_margin(&self) -> f32 {
        if self.input.boxes.is_empty() { self.box_margin() } else { 0.0 }
    }
}

//! What a backend is asked to do, and what it hands back.

pub(crate) mod sampling;
mod sets;
pub(crate) mod sweep;
mod tables;
mod upkeep;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use sets::{Bounding, Class, FORESTS, MAX_SETS, Set, Shape, Walk};
pub(crate) use tables::{BodyLabel, NO_FEATURE, SPOKES, TableOffsets, Tables};
pub use upkeep::UpdatePolicy;
pub(crate) use upkeep::{History, SPOILT_GROWTH, Stamp, Update, Upkeep};

use crate::geometry::aabb::{self, Aabb};
use crate::geometry::lattice::Lattice;
use crate::geometry::period::Period;
use crate::geometry::referee;
use crate::geometry::sphere::Sphere;
use crate::{ContactGeometry, ContactKey, ContactKind, Error, Estimate, Impact, Result, Stats};
use sampling::{Sampled, Sampling};
use sweep::Sweep;

/// A snapshot of validated input, which later changes to the scene do not reach.
#[derive(Default)]
pub(crate) struct Input {
    /// Every body's vertices with their radii. Empty for the broadphase, which has `boxes` instead.
    pub vertices: Arc<Vec<Sphere>>,
    /// For a sweep, where each vertex ends. It changes only when its start does.
    pub ends: Arc<Vec<Sphere>>,
    pub boxes: Arc<Vec<Aabb>>,
    pub tables: Arc<Tables>,
    /// Runs of [`bytes`](Self::bytes), and when each last changed.
    pub changes: Vec<(Range<usize>, Stamp)>,
    pub period: Option<Period>,
}

impl Input {
    pub fn bytes(&self) -> &[u8] {
        if self.boxes.is_empty() {
            bytemuck::cast_slice(&self.vertices)
        } else {
            bytemuck::cast_slice(&self.boxes)
        }
    }

    /// The vertices of a pair of features, laid out as by [`Tables::corners`].
    pub fn corners(&self, key: ContactKey) -> [Sphere; 5] {
        self.tables.corners(key.kind(), key.a(), key.b()).map(|vertex| self.vertices[vertex as usize])
    }
}

/// The options that every query has for its output.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Output {
    pub geometry: bool,
    pub ordered: bool,
    pub merged: bool,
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
        Self { geometry: true, ordered: true, merged: false, limit: 100_000_000 }
    }
}

#[derive(Default)]
pub(crate) struct Job {
    pub input: Input,
    /// Each gets a tree, which a backend keeps under the same number from job to job.
    pub sets: Vec<Set>,
    /// None is over an empty set. Backends are given no job without a walk.
    pub walks: Vec<Walk>,
    pub margin: f32,
    pub output: Output,
    pub upkeep: Upkeep,
    /// Used if the exact answer is beyond its budget.
    pub sampling: Option<Sampling>,
    pub sweep: Option<Sweep>,
}

impl Job {
    /// Makes every tree one of boxes on a lattice, whose shape depends on this frame alone.
    pub fn use_lattice(&mut self, lattice: Lattice) {
        self.bound(Bounding::Lattice(lattice));
        self.upkeep = Upkeep { policy: UpdatePolicy::Rebuild, skin: 0.0 };
    }

    /// Gives every element a box, so that particles too are only candidates.
    fn bound(&mut self, bounding: Bounding) {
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
    }

    pub fn finds(&self, kind: ContactKind) -> bool {
        self.walks.iter().any(|walk| walk.kind == kind)
    }

    /// A row is the contacts of one kind with one `a`. This gives the first row of each kind, by its two
    /// low bits, and then the number of rows.
    pub fn first_rows(&self) -> [u32; 5] {
        let mut first_rows = [0; 5];
        for kind in ContactKind::ALL.into_iter().filter(|&kind| self.finds(kind)) {
            let rows = self.input.tables.counts[kind.features()[0] as usize];
            first_rows[kind as usize % 4 + 1..].iter_mut().for_each(|first| *first += rows);
        }
        first_rows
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

    /// Decides a pair that `f32` could not.
    pub fn referee(&self, key: ContactKey) -> bool {
        let corners = self.input.corners(key);
        match key.kind() {
            ContactKind::VertexVertex => {
                referee::spheres_touch(corners[0], corners[2], self.margin, self.input.period.as_ref())
            }
            ContactKind::EdgeFace => referee::edge_meets_face(corners),
            kind => referee::features_touch(kind, corners, self.margin),
        }
    }
}

/// A job's packed results. One handed to a backend only lends its memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Found {
    pub keys: Vec<ContactKey>,
    /// Empty unless the job asked for it.
    pub geometry: Vec<ContactGeometry>,
    /// Empty unless the job has them.
    pub impacts: Vec<Impact>,
    /// The time up to which the pairs that a sweep dropped are proven clear.
    pub horizon: Option<f32>,
    pub stats: Stats,
    pub sampled: Option<Sampled>,
    pub estimate: Option<Estimate>,
}

impl Found {
    /// Keeps nothing but the memory.
    pub fn reset(mut self) -> Self {
        self.impacts.clear();
        Self { keys: self.keys, geometry: self.geometry, impacts: self.impacts, ..Self::default() }
    }

    /// Goes through the contacts from `first` on, and keeps those for which `keep` gives a key.
    pub fn retain_from(
        &mut self,
        first: usize,
        mut keep: impl FnMut(usize, ContactKey) -> Option<ContactKey>,
    ) {
        let mut kept = first;
        for place in first..self.keys.len() {
            if let Some(key) = keep(place, self.keys[place]) {
                self.keys[kept] = key;
                if !self.geometry.is_empty() {
                    self.geometry[kept] = self.geometry[place];
                }
                if !self.impacts.is_empty() {
                    self.impacts[kept] = self.impacts[place];
                }
                kept += 1;
            }
        }
        self.keys.truncate(kept);
        self.geometry.truncate(kept);
        self.impacts.truncate(kept);
    }
}

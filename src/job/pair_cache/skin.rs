//! Chooses the skin from the motion of the last few steps.
//!
//! With primitives of size `L` that move by `v` in a step, a skin `s` lasts `s / 2v` steps and adds a share `3s / L` to
//! the pairs. If a search costs as much as `k` retests of all pairs, a step is cheapest at `s = √(2k v L / 3)`.

use glam::DVec3;

use super::sample::{Cells, MotionSample};
use crate::geometry::shared_motion::SharedMotion;
use crate::job::{Job, MAX_SETS, SceneLayout};
use crate::types::{MAX_COORDINATE, Revision};

/// The `k` above.
pub(crate) const RETESTS_PER_SEARCH: f64 = 16.0;
/// As shares of `L`.
pub(crate) const MIN_SKIN: f64 = 0.05;
pub(crate) const MAX_SKIN: f64 = 0.4;
/// A skin that the policy chooses must be expected to last this many steps.
pub(crate) const MIN_STEPS: f64 = 4.0;
/// It chooses none before it has seen this many, nor for fewer moving primitives than this.
pub(crate) const STEPS_TO_SEE: usize = 2;
pub(crate) const MIN_MOVING: usize = 256;
/// Checking this many vertices and primitives costs about as much as refitting one, visiting a node or testing a pair.
const CHECKS_PER_SEARCH_STEP: u64 = 4;
/// What any search costs, in those steps.
const SEARCH_OVERHEAD: u64 = 256;
/// How many queries are remembered.
const WINDOW: usize = 8;
/// The most queries that go without a new cache, after caches that did not pay.
pub(crate) const MAX_PAUSE: u32 = 64;
/// A list that served this many queries ends the backing off.
pub(crate) const QUERIES_TO_PAY: u32 = 4;
/// A list holds at most twice the pair tests of the last whole search, and this many pairs for each vertex.
const PAIRS_PER_VERTEX: u64 = 8;
/// The same with a skin that the caller gave, whose first list comes before any such search.
const PAIRS_PER_VERTEX_GIVEN: u64 = 64;

#[derive(Default)]
pub(crate) struct SkinPolicy {
    layout: SceneLayout,
    pub sample: MotionSample,
    /// The tables that it was drawn from.
    tables: Revision,
    /// Of the sample, and the cells, at the last query.
    positions: Vec<DVec3>,
    cells: Cells,
    /// For the last queries, in turn: how far a typical vertex had moved since the one before, and the margin.
    speeds: [f64; WINDOW],
    margins: [f32; WINDOW],
    queries: usize,
    /// When each set had last moved, and for those queries how many primitives were in sets that had moved since.
    moved: [Revision; MAX_SETS],
    refits: [u64; WINDOW],
    /// The nodes and pairs that the last search of the whole scene took.
    search_steps: Option<u64>,
    /// The pair tests of the last one without a skin.
    pair_tests: u64,
    pause: u32,
    paused_for: u32,
}

impl SkinPolicy {
    /// Takes note of a job that [may reuse pairs](Job::may_reuse_pairs).
    pub fn observe(&mut self, job: &Job) {
        let (layout, tables) = (job.input.layout, job.input.tables.made);
        if self.layout.bodies != layout.bodies {
            *self = Self {
                pause: self.pause,
                paused_for: self.paused_for,
                pair_tests: self.pair_tests,
                ..Self::default()
            };
        }
        self.speeds[self.queries % WINDOW] = match self.cells.strain_to(&job.input) {
            _ if self.queries == 0 => 0.0,
            // The sample may have been renumbered, but an edit leaves the speed much as it was.
            _ if self.layout != layout => self.speeds[(self.queries - 1) % WINDOW],
            Some(strain) => {
                let shrinkage = match 1.0 - strain.min_stretch {
                    0.0 => 0.0,
                    share => share * self.size(job) / 2.0,
                };
                let positions = self.sample.positions(&job.input.vertices);
                self.sample.fit(strain, [&self.positions, &positions], true).1 + shrinkage
            }
            None => f64::INFINITY,
        };
        if self.tables != tables {
            self.sample = MotionSample::new(job);
        }
        (self.layout, self.tables, self.positions) =
            (layout, tables, self.sample.positions(&job.input.vertices));
        self.margins[self.queries % WINDOW] = job.margin;
        let has_moved = |&set: &usize| {
            std::mem::replace(&mut self.moved[set], job.sets[set].moved) != job.sets[set].moved
        };
        let moved = job.cached_sets().filter(has_moved).map(|set| u64::from(job.sets[set].count)).sum();
        self.refits[self.queries % WINDOW] = if self.queries == 0 { 0 } else { moved };
        (self.cells, self.queries) = (Cells::of(&job.input), self.queries + 1);
        self.paused_for = self.paused_for.saturating_sub(1);
    }

    /// Takes note of a search of the whole scene.
    pub fn searched(&mut self, job: &Job, nodes_visited: u64, pair_tests: u64) {
        if job.may_reuse_pairs() {
            (self.search_steps, self.pair_tests) = (Some(nodes_visited + pair_tests), pair_tests);
        }
    }

    /// The same for one that filled a list, with so many nodes and pairs.
    pub fn filled(&mut self, steps: u64) {
        self.search_steps = Some(steps);
    }

    /// The most that a list may hold.
    pub fn max_pairs(&self, job: &Job) -> u64 {
        let each = if job.settings.updates.skin > 0.0 { PAIRS_PER_VERTEX_GIVEN } else { PAIRS_PER_VERTEX };
        2 * self.pair_tests + each * job.input.vertices.len() as u64
    }

    /// A cache checks every vertex and primitive. That is more than a search takes if most are at rest and touch nothing.
    pub fn is_search_cheaper(&self, job: &Job) -> bool {
        let checks = (job.input.vertices.len() + self.sample.moving + self.sample.fixed) as u64;
        let other_steps = self.refits.into_iter().fold(0, u64::max) + SEARCH_OVERHEAD;
        self.search_steps.is_some_and(|steps| CHECKS_PER_SEARCH_STEP * (steps + other_steps) < checks)
    }

    /// Whether a cache made for a wider query has so many pairs that this one had better search.
    pub fn is_too_wide(&self, job: &Job, cache_margin: f32) -> bool {
        let size = self.size(job);
        let skin = f64::from(job.settings.updates.skin).max(MAX_SKIN * size);
        f64::from(cache_margin - self.shared_margin(job, size)) > 2.0 * skin
    }

    /// The gap up to which a new cache should hold pairs, if one would pay for the job last observed.
    pub fn cache_margin(&self, job: &Job) -> Option<f32> {
        let given = f64::from(job.settings.updates.skin);
        let may_choose = self.queries > STEPS_TO_SEE && self.sample.moving >= MIN_MOVING;
        if self.paused_for > 0 || given == 0.0 && !may_choose {
            return None;
        }
        let size = self.size(job);
        let swept = self.sweep_length(job).unwrap_or(0.0);
        let (skin, needed) = if given > 0.0 {
            (given, 2.0 * swept)
        } else {
            let speed = self.speeds.into_iter().fold(swept, f64::max);
            let best = (2.0 * RETESTS_PER_SEARCH * speed * size / 3.0).sqrt();
            (best.max(MIN_SKIN * size).min(MAX_SKIN * size), 2.0 * MIN_STEPS * speed)
        };
        let margin = (self.shared_margin(job, size) + skin as f32)
            .min(job.margin + job.max_skin())
            .min(MAX_COORDINATE);
        (f64::from(margin - job.margin).min(skin) > needed).then_some(margin)
    }

    /// If the job last observed is a sweep, how far a typical vertex moves in it, beside what all do.
    pub fn sweep_length(&self, job: &Job) -> Option<f64> {
        let ends = job.sweep().map(|_| self.sample.positions(&job.input.ends))?;
        Some(self.sample.fit(SharedMotion::REST, [&self.positions, &ends], false).1)
    }

    /// A cache cost more than it saved.
    pub fn back_off(&mut self) {
        self.pause = (2 * self.pause + 1).min(MAX_PAUSE);
        self.paused_for = self.pause;
    }

    /// A list is given up, after serving so many queries.
    pub fn retired(&mut self, queries: u32) {
        match queries {
            1 => self.back_off(),
            QUERIES_TO_PAY.. => self.pause = 0,
            _ => {}
        }
    }

    /// Queries that take turns share one cache, if their margins are alike.
    fn shared_margin(&self, job: &Job, size: f64) -> f32 {
        self.margins
            .into_iter()
            .filter(|margin| f64::from(margin - job.margin) <= size / 2.0)
            .fold(0.0, f32::max)
    }

    fn size(&self, job: &Job) -> f64 {
        self.sample.typical_size(&job.input) + f64::from(job.margin)
    }
}

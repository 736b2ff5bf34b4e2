//! When a tree is kept, refitted or rebuilt.
//!
//! A tree's growth is the mean over its branches of (size now / size when built)³, where a size is
//! the sum of a box's sides. It follows the number of leaves that a walk meets, and since each branch
//! is held against itself, no stray element can drown the rest.

use std::sync::atomic::{AtomicU64, Ordering};

use super::{Bounding, Set};
use crate::Stats;

/// Beyond this growth the next update is a rebuild.
const WORN_GROWTH: f32 = 1.5;
/// Beyond this a rebuild costs less than one walk, so the tree is not used.
pub(crate) const SPOILT_GROWTH: f32 = 4.0;
/// If a tree is spoilt by its first refit, so many rebuilds follow before another is tried.
const HOPELESS_REBUILDS: u32 = 16;

/// How a [`Scene`](crate::Scene) brings its trees up to date after bodies have moved. The contacts
/// are the same under every policy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UpdatePolicy {
    /// Refit, and rebuild when the boxes have grown enough to slow the search.
    #[default]
    Auto,
    /// Always rebuild.
    Rebuild,
    /// Always refit, until [`Scene::rebuild`](crate::Scene::rebuild) or a change of bodies.
    Refit,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Upkeep {
    pub policy: UpdatePolicy,
    pub skin: f32,
}

/// A moment of change. Later ones compare higher, and the default is before them all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stamp(u64);

impl Stamp {
    pub fn now() -> Self {
        static CLOCK: AtomicU64 = AtomicU64::new(1);
        Self(CLOCK.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Update {
    Keep,
    /// Load the elements, and refit only if one has left its leaf's box.
    Lazy,
    Refit,
    Rebuild,
}

/// What a backend remembers of a tree. The default stands for no tree.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct History {
    formed: Stamp,
    moved: Stamp,
    bounding: Bounding,
    fresh: bool,
    rebuilds_due: u32,
}

impl History {
    pub fn next_update(&self, set: &Set, upkeep: Upkeep) -> Update {
        match upkeep.policy {
            _ if (self.formed, self.bounding) != (set.formed, set.bounding) => Update::Rebuild,
            _ if self.moved == set.moved => Update::Keep,
            UpdatePolicy::Rebuild => Update::Rebuild,
            UpdatePolicy::Auto if self.rebuilds_due > 0 => Update::Rebuild,
            _ if upkeep.skin > 0.0 => Update::Lazy,
            _ => Update::Refit,
        }
    }

    pub fn rebuilt(&mut self, set: &Set, stats: &mut Stats) {
        let rebuilds_due = self.rebuilds_due.saturating_sub(1);
        *self =
            Self { formed: set.formed, moved: set.moved, bounding: set.bounding, fresh: true, rebuilds_due };
        stats.features_rebuilt += u64::from(set.count);
    }

    /// The elements were loaded, and the boxes still held them.
    pub fn reused(&mut self, set: &Set) {
        (self.moved, self.fresh) = (set.moved, false);
    }

    pub fn refitted(&mut self, set: &Set, growth: f32, stats: &mut Stats) {
        self.reused(set);
        self.rebuilds_due = u32::from(growth > WORN_GROWTH);
        stats.features_refitted += u64::from(set.count);
    }

    /// A refit left the tree too poor to walk.
    pub fn spoilt(&mut self) {
        *self = Self { rebuilds_due: if self.fresh { HOPELESS_REBUILDS } else { 0 }, ..Self::default() };
    }
}

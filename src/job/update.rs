//! When a BVH is kept, refitted or rebuilt.
//!
//! A BVH's growth is the mean over its internal nodes of (size now / size when built)³, where a size is the
//! sum of an AABB's sides. It follows the number of leaves that a traversal meets, and since each internal
//! node is held against itself, no stray primitive can drown the rest.

use super::sets::{Bounding, PrimitiveSet};
use crate::types::{Revision, Stats};

/// Beyond this growth the next update is a rebuild.
pub(crate) const REBUILD_GROWTH: f32 = 1.5;
/// Beyond this a rebuild costs less than one traversal, so the BVH is not used.
pub(crate) const DEGRADED_GROWTH: f32 = 4.0;
/// If a BVH is degraded by its first refit, so many rebuilds follow before another is tried.
const HOPELESS_REBUILDS: u32 = 16;

/// How a [`Scene`](crate::Scene) brings its BVHs up to date after bodies have moved. The contacts are the
/// same under every policy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias("bvh", "refit"))]
pub enum UpdatePolicy {
    /// Refit, and rebuild when the AABBs have grown enough to slow the search. It also
    /// [caches pairs](crate::Scene::set_skin) where that pays.
    #[default]
    Auto,
    /// Always rebuild, and cache no pairs.
    Rebuild,
    /// Always refit, until [`Scene::rebuild`](crate::Scene::rebuild) or a change of bodies. Pairs are cached only with a skin.
    Refit,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct UpdateSettings {
    pub policy: UpdatePolicy,
    pub skin: f32,
    /// For a job that searches only a part of the scene.
    pub skips_pair_cache: bool,
}

impl UpdateSettings {
    pub fn caches_pairs(self) -> bool {
        match self.policy {
            _ if self.skips_pair_cache => false,
            UpdatePolicy::Auto => true,
            UpdatePolicy::Refit => self.skin > 0.0,
            UpdatePolicy::Rebuild => false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Update {
    Keep,
    /// Load the primitives, and refit only if one has left its leaf's AABB.
    Lazy,
    Refit,
    Rebuild,
}

/// What a backend remembers of a BVH. The default stands for no BVH.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct UpdateHistory {
    formed: Revision,
    moved: Revision,
    bounding: Bounding,
    fresh: bool,
    rebuilds_due: u32,
}

impl UpdateHistory {
    pub fn next_update(&self, set: &PrimitiveSet, updates: UpdateSettings) -> Update {
        match updates.policy {
            _ if self.formed != set.formed || !self.bounding.refits_to(set.bounding) => Update::Rebuild,
            _ if (self.moved, self.bounding) == (set.moved, set.bounding) => Update::Keep,
            UpdatePolicy::Rebuild => Update::Rebuild,
            UpdatePolicy::Auto if self.rebuilds_due > 0 => Update::Rebuild,
            _ if updates.skin > 0.0 => Update::Lazy,
            _ => Update::Refit,
        }
    }

    pub fn rebuilt(&mut self, set: &PrimitiveSet, stats: &mut Stats) {
        let rebuilds_due = self.rebuilds_due.saturating_sub(1);
        *self =
            Self { formed: set.formed, moved: set.moved, bounding: set.bounding, fresh: true, rebuilds_due };
        stats.features_rebuilt += u64::from(set.count);
    }

    /// The primitives were loaded, and the AABBs still held them.
    pub fn reused(&mut self, set: &PrimitiveSet) {
        (self.moved, self.bounding, self.fresh) = (set.moved, set.bounding, false);
    }

    pub fn refitted(&mut self, set: &PrimitiveSet, growth: f32, stats: &mut Stats) {
        self.reused(set);
        self.rebuilds_due = u32::from(growth > REBUILD_GROWTH);
        stats.features_refitted += u64::from(set.count);
    }

    /// A refit left the BVH too poor to traverse.
    pub fn degraded(&mut self) {
        *self = Self { rebuilds_due: if self.fresh { HOPELESS_REBUILDS } else { 0 }, ..Self::default() };
    }
}

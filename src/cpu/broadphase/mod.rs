//! The overlap traversal, which turns two BVHs into candidate pairs, and the classic broadphases that it is compared with.

pub(crate) mod baselines;
pub(crate) mod drawn;
pub(crate) mod filters;
pub(crate) mod leaf_pairs;
pub(crate) mod listed;
mod packet;
pub(crate) mod pair_cache;
pub(crate) mod pairings;
pub(crate) mod queue;
pub(crate) mod traversal;

//! The two methods of sampling. docs/sampling.md describes them.

pub(crate) mod blocks;
pub(crate) mod pairs;

use super::Job;

impl Job {
    /// A bound on the number of contacts.
    pub fn all_pairs(&self) -> u64 {
        let (count, images) = (|set: usize| u64::from(self.sets[set].count), u64::from(self.max_images()));
        let pairs = |a: usize, b: usize| match (count(a) * count(b)).saturating_mul(images) {
            // No feature meets itself, and each other pair comes twice.
            ordered if a == b => (ordered - count(a)) / 2,
            ordered => ordered,
        };
        self.traversals()
            .iter()
            .map(|traversal| pairs(traversal.queries, traversal.targets))
            .fold(0, u64::saturating_add)
    }
}

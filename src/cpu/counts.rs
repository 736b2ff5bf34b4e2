//! What the tasks of a query count: their work, and the pairs against the limit.

use std::sync::atomic::{AtomicU64, Ordering};

use super::ccd::EarliestImpact;
use super::simd::LANES;
use crate::job::{Job, check_limit};
use crate::types::{ContactKey, Result};

/// The pairs so far over all traversals, and their limit.
pub(crate) struct Total {
    count: AtomicU64,
    limit: u64,
    /// Whether the traversals only count their pair tests, and make none.
    pub counts_only: bool,
    pub t_max: EarliestImpact,
}

impl Total {
    pub fn new(limit: u64, counts_only: bool) -> Self {
        Self { count: AtomicU64::new(0), limit, counts_only, t_max: EarliestImpact::new() }
    }

    #[cfg_attr(optimized, inline(always))]
    pub fn add(&self, count: usize) -> Result<()> {
        check_limit(self.count.fetch_add(count as u64, Ordering::Relaxed) + count as u64, self.limit)
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    pub nodes_visited: u64,
    pub pair_tests: u64,
    pub borderline_pairs: u64,
}

impl Counts {
    /// Those of the `borderline` lanes that the exact test finds to be contacts.
    #[cold]
    pub fn resolve(&mut self, job: &Job, borderline: u32, key: impl Fn(usize) -> ContactKey) -> u32 {
        self.borderline_pairs += u64::from(borderline.count_ones());
        let touching =
            (0..LANES).filter(|&lane| borderline >> lane & 1 == 1 && job.exact().is_contact(key(lane)));
        touching.fold(0, |contacts, lane| contacts | 1 << lane)
    }
}

impl std::ops::Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            nodes_visited: self.nodes_visited + other.nodes_visited,
            pair_tests: self.pair_tests + other.pair_tests,
            borderline_pairs: self.borderline_pairs + other.borderline_pairs,
        }
    }
}

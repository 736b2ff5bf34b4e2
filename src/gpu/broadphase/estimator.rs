//! Learns from each search the buffer sizes that the next one needs.

use super::capacity::{Capacity, slicing};
use super::pages::Page;
use crate::gpu::layout::{PAIRS, QUEUE_OVERFLOW, STOPPED, Status};
use crate::job::{Job, MAX_SETS};

/// For each query primitive of a traversal that has not run yet.
const GUESSED_CANDIDATES: u64 = 16;
/// Memory is to follow the contacts, so a guess from the candidates goes no further than this.
const MAX_GUESSED_PAIRS: u64 = 1 << 22;

#[derive(Default)]
pub(crate) struct CapacityEstimator {
    capacity: Capacity,
    /// What the traversal between each two sets last found, had every slice been like its fullest.
    candidates: [[Option<u64>; MAX_SETS]; MAX_SETS],
    /// For a count of pair tests, which is to stop early: about how many candidates will settle it.
    enough: Option<u64>,
    /// Those that any search has needed so far, once one has fitted.
    steps: Option<OptionalSteps>,
}

/// The dispatches that most searches do without. An empty one still costs the host and a card some microseconds.
#[derive(Clone, Copy)]
pub(crate) struct OptionalSteps {
    /// The rounds that take work items. Without them, a traversal that splits finds no room for its items.
    pub split_rounds: bool,
    /// Cutting long rows into buckets. Without it, such rows are left unordered.
    pub buckets: bool,
}

impl OptionalSteps {
    pub const ALL: Self = Self { split_rounds: true, buckets: true };
}

/// The buffer sizes that one search is given.
pub(crate) struct BufferSizes {
    pub capacity: Capacity,
    /// For each of the job's traversals.
    pub slices: Vec<u32>,
    pub steps: OptionalSteps,
    /// Whether each of them could still have more slices or a longer queue.
    can_grow: Vec<bool>,
    limit: Capacity,
}

impl BufferSizes {
    /// For a search that may find more, and has a fallback if that does not fit.
    pub fn with_twice_the_scratch(&self) -> Self {
        let Capacity { pairs, work, queue } = self.capacity;
        let capacity = Capacity { pairs, work: 2 * work, queue: 2 * queue }.min(self.limit);
        Self { capacity, slices: self.slices.clone(), can_grow: self.can_grow.clone(), ..*self }
    }
}

pub(crate) enum Fit {
    Fitted,
    /// The next buffer sizes are larger.
    Retry,
    /// The page must be cut into about so many.
    Split(u32),
}

impl CapacityEstimator {
    /// Readies this for a count of pair tests up to `budget`. What a much smaller or larger one needed is forgotten.
    pub fn aim_at(&mut self, budget: u64) {
        // Candidates that share a vertex do not count.
        let enough = budget.min(1 << 40) * 3 / 2;
        if self.enough.is_none_or(|earlier| earlier > 2 * enough || enough > 2 * earlier) {
            *self = Self { enough: Some(enough), ..Self::default() };
        }
    }

    /// For searches that cannot be repeated: capacity for the candidates and work that so many contacts may take.
    pub fn expect(&mut self, job: &Job, contacts: u32) {
        self.capacity.work = self.capacity.work.max(contacts / 8);
        for traversal in job.traversals() {
            let guess = GUESSED_CANDIDATES * u64::from(job.sets[traversal.queries].count);
            let expected = &mut self.candidates[traversal.queries][traversal.targets];
            *expected = (*expected).max(Some(guess.max(4 * u64::from(contacts))));
        }
    }

    /// Gives at least as many pairs as another.
    pub fn reserve_as(&mut self, other: &Self) {
        self.capacity.pairs = self.capacity.pairs.max(other.capacity.pairs);
    }

    pub fn buffer_sizes(&self, job: &Job, page: &Page, limit: Capacity) -> BufferSizes {
        let sets = job.sets.iter().enumerate().filter(|&(set, _)| job.needs_bvh(set));
        let mut capacity = self.capacity.max(Capacity::guess(sets.map(|(_, set)| set.count as usize).sum()));
        let (mut slices, mut can_grow) =
            (vec![1; job.traversals().len()], vec![false; job.traversals().len()]);
        for number in page.traversals.clone().filter(|&number| job.traversals()[number].finds_candidates) {
            let (traversal, count) =
                (job.traversals()[number], job.sets[job.traversals()[number].queries].count);
            let guess = (GUESSED_CANDIDATES * u64::from(count)).min(self.enough.unwrap_or(u64::MAX));
            let expected = self.candidates[traversal.queries][traversal.targets].unwrap_or(guess);
            let leaves = count.min(page.queries.len() as u32);
            let (count, queue) = slicing(expected, leaves, limit.queue);
            (slices[number], can_grow[number]) =
                (count, (count, queue) != slicing(u64::MAX / 2, leaves, limit.queue));
            capacity.queue = capacity.queue.max(queue);
        }
        capacity.queue = capacity.queue.max(1024);
        BufferSizes { capacity: capacity.min(limit), slices, steps: OptionalSteps::ALL, can_grow, limit }
    }

    /// For a search that can be repeated, and so leaves out the steps that none before it has needed.
    pub fn lean_sizes(&self, job: &Job, page: &Page, limit: Capacity) -> BufferSizes {
        BufferSizes { steps: self.steps.unwrap_or(OptionalSteps::ALL), ..self.buffer_sizes(job, page, limit) }
    }

    pub fn review(&mut self, job: &Job, page: &Page, sizes: &BufferSizes, status: &Status) -> Fit {
        let BufferSizes { capacity, ref slices, steps, ref can_grow, limit } = *sizes;
        let (splits, has_long_rows) = (status.work_needed > 0, status.long_rows == 1);
        if splits && !steps.split_rounds || has_long_rows && !steps.buckets {
            self.steps = Some(OptionalSteps {
                split_rounds: steps.split_rounds || splits,
                buckets: steps.buckets || has_long_rows,
            });
            return Fit::Retry;
        }
        let mut needed = Capacity { pairs: status.appended[PAIRS], work: status.work_needed, queue: 0 };
        let (mut all_candidates, is_whole) = (0, status.flags & !QUEUE_OVERFLOW == 0);
        for number in page.traversals.clone() {
            let (traversal, fullest) = (job.traversals()[number], status.queue_needed[number]);
            let overflowed = fullest > capacity.queue;
            let candidates = u64::from(fullest) * u64::from(slices[number]);
            // A search that was cut short says only that there are at least so many.
            if is_whole || overflowed {
                self.candidates[traversal.queries][traversal.targets] =
                    Some(candidates << u32::from(overflowed && self.enough.is_some()));
            }
            if overflowed && !can_grow[number] {
                needed.queue = needed.queue.max(fullest);
            }
            all_candidates += candidates;
        }
        if status.flags == 0 && capacity.holds(needed) {
            self.capacity = capacity;
            self.steps.get_or_insert(OptionalSteps { split_rounds: splits, buckets: has_long_rows });
            return Fit::Fitted;
        }

        let queue_overflowed = status.flags & QUEUE_OVERFLOW != 0;
        self.capacity = capacity.max(needed.with_headroom());
        if queue_overflowed {
            // Some contacts went uncounted. In cloth about a third of the candidates are.
            self.capacity.pairs = self.capacity.pairs.max((all_candidates / 3).min(MAX_GUESSED_PAIRS) as u32);
        }
        self.capacity = self.capacity.min(limit);
        let grew = queue_overflowed || status.flags & STOPPED == 0 && !capacity.holds(needed);
        if grew && limit.holds(needed) {
            return Fit::Retry;
        }
        Fit::Split(limit.times_to_hold(needed.with_headroom()).max(2))
    }
}

//! Learns from each search how much room the next one needs.

use super::capacity::{Capacity, slicing};
use super::layout::{PAIRS, QUEUE_OVERFLOW, STOPPED, Status};
use super::pages::Page;
use crate::job::{Job, MAX_SETS};

/// For each query element of a walk that has not run yet.
const GUESSED_CANDIDATES: u64 = 16;
/// Memory is to follow the contacts, so a guess from the candidates goes no further than this.
const MAX_GUESSED_PAIRS: u64 = 1 << 22;

#[derive(Default)]
pub(super) struct Room {
    capacity: Capacity,
    /// What the walk between each two sets last found, had every slice been like its fullest.
    candidates: [[Option<u64>; MAX_SETS]; MAX_SETS],
    /// For a tally, which is to stop early: about how many candidates will settle it.
    enough: Option<u64>,
}

/// The room that one search is given.
pub(super) struct Allotment {
    pub capacity: Capacity,
    /// For each of the job's walks.
    pub slices: Vec<u32>,
    /// Whether each of them could still have more slices or a longer queue.
    can_grow: Vec<bool>,
    limit: Capacity,
}

pub(super) enum Fit {
    Fitted,
    /// The next allotment is larger.
    Retry,
    /// The page must be cut into about so many.
    Split(u32),
}

impl Room {
    /// Readies this for a tally up to `budget`. What a much smaller or larger one needed is forgotten.
    pub fn aim_at(&mut self, budget: u64) {
        // Candidates that share a vertex do not count.
        let enough = budget.min(1 << 40) * 3 / 2;
        if self.enough.is_none_or(|earlier| earlier > 2 * enough || enough > 2 * earlier) {
            *self = Self { enough: Some(enough), ..Self::default() };
        }
    }

    /// For searches that cannot be repeated: room for the candidates and work that so many contacts may take.
    pub fn expect(&mut self, job: &Job, contacts: u32) {
        self.capacity.work = self.capacity.work.max(contacts / 8);
        for walk in &job.walks {
            let guess = GUESSED_CANDIDATES * u64::from(job.sets[walk.queries].count);
            let expected = &mut self.candidates[walk.queries][walk.targets];
            *expected = (*expected).max(Some(guess.max(4 * u64::from(contacts))));
        }
    }

    pub fn allot(&self, job: &Job, page: &Page, limit: Capacity) -> Allotment {
        let elements = job.sets.iter().enumerate().filter(|&(set, _)| job.walks_over(set));
        let mut capacity =
            self.capacity.max(Capacity::guess(elements.map(|(_, set)| set.count as usize).sum()));
        let (mut slices, mut can_grow) = (vec![1; job.walks.len()], vec![false; job.walks.len()]);
        for number in page.walks.clone().filter(|&number| job.walks[number].finds_candidates) {
            let (walk, count) = (job.walks[number], job.sets[job.walks[number].queries].count);
            let guess = (GUESSED_CANDIDATES * u64::from(count)).min(self.enough.unwrap_or(u64::MAX));
            let expected = self.candidates[walk.queries][walk.targets].unwrap_or(guess);
            let leaves = count.min(page.queries.len() as u32);
            let (count, queue) = slicing(expected, leaves, limit.queue);
            (slices[number], can_grow[number]) =
                (count, (count, queue) != slicing(u64::MAX / 2, leaves, limit.queue));
            capacity.queue = capacity.queue.max(queue);
        }
        capacity.queue = capacity.queue.max(1024);
        Allotment { capacity: capacity.min(limit), slices, can_grow, limit }
    }

    pub fn review(&mut self, job: &Job, page: &Page, allotment: &Allotment, status: &Status) -> Fit {
        let Allotment { capacity, ref slices, ref can_grow, limit } = *allotment;
        let mut needed = Capacity { pairs: status.appended[PAIRS], work: status.work_needed, queue: 0 };
        let (mut all_candidates, is_whole) = (0, status.flags & !QUEUE_OVERFLOW == 0);
        for number in page.walks.clone() {
            let (walk, fullest) = (job.walks[number], status.queue_needed[number]);
            let overflowed = fullest > capacity.queue;
            let candidates = u64::from(fullest) * u64::from(slices[number]);
            // A search that was cut short says only that there are at least so many.
            if is_whole || overflowed {
                self.candidates[walk.queries][walk.targets] =
                    Some(candidates << u32::from(overflowed && self.enough.is_some()));
            }
            if overflowed && !can_grow[number] {
                needed.queue = needed.queue.max(fullest);
            }
            all_candidates += candidates;
        }
        if status.flags == 0 && capacity.holds(needed) {
            self.capacity = capacity;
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

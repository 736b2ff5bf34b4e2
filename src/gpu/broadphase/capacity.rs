//! The sizes of a search's buffers, and the memory that a page of output may take.

use crate::gpu::kernels::constants::WORKGROUP;
use crate::gpu::layout::{SPLIT_ROUNDS, WorkItem};
use crate::gpu::runtime::limits::{MAX_ITEMS, binding_limit};
use crate::job::Job;
use crate::types::{ContactGeometry, ContactKey, Impact};

/// The queue grows beyond this many candidates only when a traversal has all the slices that it may have.
const USUAL_QUEUE: u32 = 1 << 22;
const MAX_SLICES: u32 = 64;

/// What is stored for each pair, beside its key.
#[derive(Clone, Copy)]
pub(crate) struct PairFormat {
    pub geometry: bool,
    pub impacts: bool,
}

impl PairFormat {
    pub fn of(job: &Job) -> Self {
        Self { geometry: job.output.geometry, impacts: job.has_impacts() }
    }
}

/// The device memory that one page and its readback may take. An adapter's bindings say nothing of its memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PageBudget(u64);

impl Default for PageBudget {
    fn default() -> Self {
        Self(1 << 30)
    }
}

impl PageBudget {
    /// `None` once a page is so small that it cannot be what exhausts a device.
    pub fn halved(self) -> Option<Self> {
        (self.0 > 1 << 21).then_some(Self(self.0 / 2))
    }

    /// Three quarters go to the pairs, and an eighth each to the work items and the queue.
    pub fn capacity(self, limits: &wgpu::Limits, format: PairFormat) -> Capacity {
        // What is read back is held twice. Ordering takes a key and two words.
        let read_back = size_of::<ContactKey>()
            + usize::from(format.geometry) * size_of::<ContactGeometry>()
            + usize::from(format.impacts) * size_of::<Impact>();
        let fitting = |eighths: u64, size: usize| (self.0 / 8 * eighths / size as u64) as u32;
        Capacity::limit(limits, format).min(Capacity {
            pairs: fitting(6, 2 * read_back + size_of::<(ContactKey, [u32; 2])>()),
            work: fitting(1, size_of::<[WorkItem; SPLIT_ROUNDS]>()),
            queue: fitting(1, size_of::<ContactKey>()),
        })
    }

    /// The bytes for each buffer of a batch of casts, which has four.
    pub fn bytes_for_casts(self, limits: &wgpu::Limits) -> u64 {
        binding_limit(limits).min(self.0 / 4)
    }
}

/// The capacities of a search's buffers.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Capacity {
    pub pairs: u32,
    /// For each round.
    pub work: u32,
    pub queue: u32,
}

impl Capacity {
    /// The most that the bindings hold.
    pub fn limit(limits: &wgpu::Limits, format: PairFormat) -> Self {
        let widest = match format.geometry {
            true => size_of::<ContactGeometry>(),
            false if format.impacts => size_of::<Impact>(),
            false => size_of::<ContactKey>(),
        };
        let fitting = |size: usize| (binding_limit(limits) / size as u64).min(MAX_ITEMS) as u32;
        Self {
            pairs: fitting(widest),
            work: fitting(size_of::<[WorkItem; SPLIT_ROUNDS]>()),
            queue: fitting(size_of::<ContactKey>()),
        }
    }

    /// Enough for most scenes of `count` primitives.
    pub fn guess(count: usize) -> Self {
        Self { pairs: 3 * count as u32 + 1024, work: count as u32 / 32 + 1024, queue: 0 }
    }

    pub fn with_headroom(self) -> Self {
        self.zip(self, |needed, _| needed.saturating_add(needed / 4))
    }

    pub fn max(self, other: Self) -> Self {
        self.zip(other, u32::max)
    }

    pub fn min(self, other: Self) -> Self {
        self.zip(other, u32::min)
    }

    pub fn holds(self, needed: Self) -> bool {
        needed.pairs <= self.pairs && needed.work <= self.work && needed.queue <= self.queue
    }

    /// How many times this much it takes to hold `needed`.
    pub fn times_to_hold(self, needed: Self) -> u32 {
        needed
            .pairs
            .div_ceil(self.pairs)
            .max(needed.work.div_ceil(self.work))
            .max(needed.queue.div_ceil(self.queue))
    }

    fn zip(self, other: Self, combine: impl Fn(u32, u32) -> u32) -> Self {
        Self {
            pairs: combine(self.pairs, other.pairs),
            work: combine(self.work, other.work),
            queue: combine(self.queue, other.queue),
        }
    }
}

/// How many slices a traversal over `leaves` query leaves is cut into, for about `candidates` in all, and the
/// queue that they then need.
pub(crate) fn slicing(candidates: u64, leaves: u32, queue_limit: u32) -> (u32, u32) {
    let wanted = candidates + candidates / 4;
    let max_slices = leaves.div_ceil(WORKGROUP).clamp(1, MAX_SLICES);
    let slices = wanted.div_ceil(USUAL_QUEUE.min(queue_limit).into()).clamp(1, max_slices.into());
    (slices as u32, wanted.div_ceil(slices).min(queue_limit.into()) as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_follows_its_budget_however_large_the_bindings() {
        let vast = wgpu::Limits {
            max_storage_buffer_binding_size: 1 << 31,
            max_buffer_size: 1 << 40,
            ..Default::default()
        };
        let pairs = |budget: PageBudget, limits| budget.capacity(limits, PairFormat::of(&Job::empty())).pairs;
        let budgets: Vec<_> =
            std::iter::successors(Some(PageBudget::default()), |last| last.halved()).collect();
        assert_eq!(
            [0, 1, 9].map(|halvings| pairs(budgets[halvings], &vast)),
            [10_066_329, 5_033_164, 19_660]
        );
        assert_eq!((budgets.len(), pairs(budgets[0], &wgpu::Limits::default())), (10, 5_592_405));
    }
}

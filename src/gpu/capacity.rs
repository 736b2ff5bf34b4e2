//! How much fits on a device, and how much room to make.

use super::kernels::{SCAN_BLOCK, WIDE_WORKGROUP, WORKGROUP};
use super::layout::{SPLIT_ROUNDS, WorkItem};
use crate::job::{Job, Shape};
use crate::structure::{Node, node_count};
use crate::{ContactGeometry, ContactKey, Error, Impact, Result};

/// The most elements, pairs in a page or work items on any device. It keeps a scan to one row of
/// workgroups, a dispatch within its rows, and the ranking of a bucket within the loop budget.
const MAX_ITEMS: u64 = 1 << 27;
const _: () = assert!(MAX_ITEMS / (SCAN_BLOCK as u64) < 65_535);

/// The queue grows beyond this many candidates only when a walk has all the slices that it may have.
const USUAL_QUEUE: u32 = 1 << 22;
const MAX_SLICES: u32 = 64;

/// The device memory that one page and its readback may take. An adapter's bindings say nothing of its memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PageBudget(u64);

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
    pub fn capacity(self, limits: &wgpu::Limits, job: &Job) -> Capacity {
        // What is read back is held twice. Ordering takes a key and two words.
        let read_back = size_of::<ContactKey>()
            + usize::from(job.output.geometry) * size_of::<ContactGeometry>()
            + usize::from(job.has_impacts()) * size_of::<Impact>();
        let fitting = |eighths: u64, size: usize| (self.0 / 8 * eighths / size as u64) as u32;
        Capacity::limit(limits, job).min(Capacity {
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

/// Holds the smallest scan buffers and a recording's parameters.
const MIN_BINDING: u64 = 1 << 17;

pub(super) fn binding_limit(limits: &wgpu::Limits) -> u64 {
    // Shaders find a buffer's length in 32 bits.
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31) / 256 * 256
}

pub(crate) fn max_elements(limits: &wgpu::Limits, shape: Shape) -> u64 {
    (binding_limit(limits) / shape.element_size()).min(MAX_ITEMS)
}

pub(crate) fn max_table_words(limits: &wgpu::Limits) -> u64 {
    binding_limit(limits) / size_of::<u32>() as u64
}

pub(super) fn check_limits(limits: &wgpu::Limits) -> Result<()> {
    let needs = [
        ("bytes in a storage binding", binding_limit(limits), MIN_BINDING),
        ("storage buffers a stage", limits.max_storage_buffers_per_shader_stage.into(), 8),
        (
            "invocations a workgroup",
            limits.max_compute_invocations_per_workgroup.into(),
            WIDE_WORKGROUP.into(),
        ),
        ("invocations along a workgroup", limits.max_compute_workgroup_size_x.into(), WIDE_WORKGROUP.into()),
        ("bytes of workgroup memory", limits.max_compute_workgroup_storage_size.into(), 16_384),
        ("workgroups a dimension", limits.max_compute_workgroups_per_dimension.into(), 65_535),
    ];
    match needs.into_iter().find(|(_, offered, needed)| offered < needed) {
        Some((what, offered, needed)) => {
            Err(Error::Device { reason: format!("it allows {offered} {what}, and {needed} are needed") })
        }
        None => Ok(()),
    }
}

/// Room in a search's buffers.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Capacity {
    pub pairs: u32,
    /// For each round.
    pub work: u32,
    pub queue: u32,
}

impl Capacity {
    /// The most that the bindings hold.
    pub fn limit(limits: &wgpu::Limits, job: &Job) -> Self {
        let widest = match job.output.geometry {
            true => size_of::<ContactGeometry>(),
            false if job.has_impacts() => size_of::<Impact>(),
            false => size_of::<ContactKey>(),
        };
        let fitting = |size: usize| (binding_limit(limits) / size as u64).min(MAX_ITEMS) as u32;
        Self {
            pairs: fitting(widest),
            work: fitting(size_of::<[WorkItem; SPLIT_ROUNDS]>()),
            queue: fitting(size_of::<ContactKey>()),
        }
    }

    /// Enough for most scenes of `count` elements.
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

/// How many slices a walk over `leaves` query leaves is cut into, for about `candidates` in all, and
/// the queue that they then need.
pub(super) fn slicing(candidates: u64, leaves: u32, queue_limit: u32) -> (u32, u32) {
    let wanted = candidates + candidates / 4;
    let most = leaves.div_ceil(WORKGROUP).clamp(1, MAX_SLICES);
    let slices = wanted.div_ceil(USUAL_QUEUE.min(queue_limit).into()).clamp(1, most.into());
    (slices as u32, wanted.div_ceil(slices).min(queue_limit.into()) as u32)
}

/// Room for the leaves of trees over `counts` elements, which last needed `needed`.
pub(super) fn leaf_capacities(limits: &wgpu::Limits, counts: &[u32], needed: &[u32]) -> Result<Vec<u32>> {
    let spare_nodes = counts.len() * node_count(0);
    let limit = (binding_limit(limits) / size_of::<Node>() as u64 - spare_nodes as u64) / 2;
    let needed: Vec<_> =
        counts.iter().zip(needed).map(|(&count, &needed)| needed.max(1).min(count)).collect();
    let total = needed.iter().copied().map(u64::from).sum();
    let Some(spare) = limit.checked_sub(total) else {
        return Err(Error::TooLarge { what: "tree leaves", needed: total, limit });
    };
    let elements = counts.iter().copied().map(u64::from).sum::<u64>().max(1);
    let share = |count: u32| (spare * u64::from(count) / elements) as u32;
    // Scattered elements come to between five and six a leaf.
    let wanted = |count: u32, needed: u32| (count / 4 + 1024).max(needed + needed / 8).min(count);
    Ok(counts
        .iter()
        .zip(needed)
        .map(|(&count, needed)| wanted(count, needed).min(needed + share(count)))
        .collect())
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
        let pairs = |budget: PageBudget, limits| budget.capacity(limits, &Job::default()).pairs;
        let budgets: Vec<_> =
            std::iter::successors(Some(PageBudget::default()), |last| last.halved()).collect();
        assert_eq!(
            [0, 1, 9].map(|halvings| pairs(budgets[halvings], &vast)),
            [10_066_329, 5_033_164, 19_660]
        );
        assert_eq!((budgets.len(), pairs(budgets[0], &wgpu::Limits::default())), (10, 5_592_405));
    }
}

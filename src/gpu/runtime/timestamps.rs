//! Times compute passes with timestamp queries.
//!
//! Metal has 32 query sets, and wgpu loses the device on the next. So all recordings on an engine share
//! one set: a command buffer resolves its own queries before it ends, and a queue runs them in order.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use wgpu::{BufferUsages, QUERY_SIZE};

use super::buffer::GrowableBuffer;
use super::device::Device;
use crate::gpu::kernels::Kernel;
use crate::types::{Stage, Stats};

const QUERIES: u32 = wgpu::QUERY_SET_MAX_QUERIES;
/// A resolve starts at a multiple of this many queries.
const RESOLVE_ALIGNMENT: u32 = wgpu::QUERY_RESOLVE_BUFFER_ALIGNMENT as u32 / QUERY_SIZE;

/// Half of Metal's, for all engines in the process. The rest are the application's.
static METAL_SETS: Quota = Quota(AtomicUsize::new(16));

struct Quota(AtomicUsize);

/// Returns to its quota when dropped.
struct Permit(&'static Quota);

impl Quota {
    fn take(&'static self) -> Option<Permit> {
        let taken = self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1));
        taken.ok().map(|_| Permit(self))
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.0.0.fetch_add(1, Ordering::Relaxed);
    }
}

/// An engine's query set.
pub(crate) struct Queries {
    set: wgpu::QuerySet,
    _permit: Option<Permit>,
}

impl Queries {
    /// `None` if the device has no timestamps, or no set to spare.
    pub fn new(device: &wgpu::Device) -> Option<Self> {
        Self::within(device, (device.adapter_info().backend == wgpu::Backend::Metal).then_some(&METAL_SETS))
    }

    fn within(device: &wgpu::Device, quota: Option<&'static Quota>) -> Option<Self> {
        if !device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return None;
        }
        let _permit = match quota {
            Some(quota) => Some(quota.take()?),
            None => None,
        };
        let descriptor = wgpu::QuerySetDescriptor {
            label: Some("tangency"),
            ty: wgpu::QueryType::Timestamp,
            count: QUERIES,
        };
        Some(Self { set: device.create_query_set(&descriptor), _permit })
    }
}

/// What a recording times.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Timing {
    #[default]
    Nothing,
    Stages,
    /// Each dispatch has a pass of its own.
    Kernels,
}

/// The timed passes of one recording.
#[derive(Clone, Default)]
pub(crate) struct Timer {
    pub timing: Timing,
    /// The queries' values, once the recording has run.
    ticks: GrowableBuffer,
    /// Each pass's first query, its stage, and its first kernel.
    passes: Vec<(u32, Stage, Kernel)>,
    /// The queries that have been written and not resolved.
    open: std::ops::Range<u32>,
}

impl Timer {
    pub fn start(&mut self, device: &Device, timing: Timing, stats: &mut Stats) {
        self.passes.clear();
        (self.timing, self.open) = (if device.queries.is_some() { timing } else { Timing::Nothing }, 0..0);
        if self.timing != Timing::Nothing {
            let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
            self.ticks.fit(device, stats, (QUERIES * QUERY_SIZE).into(), usage);
        }
    }

    /// A recording with more passes than the set has queries is not timed at all.
    pub fn time_pass<'a>(
        &mut self,
        device: &'a Device,
        stage: Stage,
        kernel: Kernel,
    ) -> Option<wgpu::ComputePassTimestampWrites<'a>> {
        let first = self.open.end;
        if first + 2 > QUERIES {
            self.timing = Timing::Nothing;
        }
        let queries = device.queries.as_ref().filter(|_| self.timing != Timing::Nothing)?;
        self.passes.push((first, stage, kernel));
        self.open.end += 2;
        Some(wgpu::ComputePassTimestampWrites {
            query_set: &queries.set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        })
    }

    /// Comes last in each of the recording's command buffers.
    pub fn resolve(&mut self, device: &Device, encoder: &mut wgpu::CommandEncoder) {
        if let Some(queries) = device.queries.as_ref().filter(|_| !self.open.is_empty()) {
            let offset = (self.open.start * QUERY_SIZE).into();
            encoder.resolve_query_set(&queries.set, self.open.clone(), self.ticks.get(), offset);
            let next = self.open.end.next_multiple_of(RESOLVE_ALIGNMENT);
            self.open = next..next;
        }
    }

    /// The buffer to read back, and how many of its bytes.
    pub fn source(&self) -> (&GrowableBuffer, usize) {
        (&self.ticks, self.passes.last().map_or(0, |(first, ..)| ((first + 2) * QUERY_SIZE) as usize))
    }

    /// Adds the passes' times to `stats`. A tick takes `period` nanoseconds.
    pub fn report(&self, ticks: &[u8], period: f32, stats: &mut Stats) {
        let ticks: Vec<u64> = bytemuck::pod_collect_to_vec(ticks);
        let span = |first: u32| [ticks[first as usize], ticks[first as usize + 1]];
        // Some versions of macOS offer timestamps and write only zeros.
        let is_blank = !self.passes.is_empty() && self.passes.iter().all(|pass| span(pass.0) == [0; 2]);
        if self.timing == Timing::Nothing || is_blank {
            stats.kernels_untimed = true;
            return;
        }
        for &(first, stage, kernel) in &self.passes {
            let [start, end] = span(first);
            let time = Duration::from_nanos((end.saturating_sub(start) as f64 * f64::from(period)) as u64);
            stats.add_time(stage, time);
            if self.timing == Timing::Kernels {
                stats.add_kernel_time(&kernel.name(), time);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::adapter;

    #[test]
    fn ticks_that_are_all_zero_count_as_untimed() {
        let passes = vec![(0, Stage::Sort, Kernel::SortCount), (32, Stage::Tree, Kernel::Gather)];
        let timer = Timer { timing: Timing::Stages, passes, ..Timer::default() };
        let times = |ticks: [u64; 34]| {
            let mut stats = Stats::default();
            timer.report(bytemuck::cast_slice(&ticks), 2.0, &mut stats);
            [Stage::Sort, Stage::Tree].map(|stage| stats.time(stage).map(|time| time.as_nanos()))
        };
        let mut ticks = [0; 34];
        assert_eq!(times(ticks), [None; 2]);
        (ticks[32], ticks[33]) = (100, 150);
        assert_eq!(times(ticks), [Some(0), Some(100)]);
    }

    #[test]
    fn engines_beyond_the_quota_get_no_query_set_until_another_is_dropped() {
        static TWO: Quota = Quota(AtomicUsize::new(2));
        let (device, _) = adapter::open(&adapter::choose().unwrap()).unwrap();
        let has_timestamps = device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let mut sets: Vec<_> = (0..3).map(|_| Queries::within(&device, Some(&TWO))).collect();
        assert_eq!(
            sets.iter().map(Option::is_some).collect::<Vec<_>>(),
            [has_timestamps, has_timestamps, false]
        );
        sets.remove(0);
        assert_eq!(Queries::within(&device, Some(&TWO)).is_some(), has_timestamps);
    }
}

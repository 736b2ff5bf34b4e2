//! The driver that records into the caller's encoder, from the caller's buffers, and leaves the contacts on
//! the device.

pub(crate) mod history;
mod pair_cache;
mod report;
mod source;

use std::sync::Arc;

use wgpu::BufferUsages;

use super::broadphase::Search;
use super::broadphase::capacity::{Capacity, PairFormat};
use super::broadphase::estimator::{BufferSizes, CapacityEstimator};
use super::broadphase::pages::Page;
use super::bvh::BvhSet;
use super::kernels::Kernel;
use super::layout::{PublishParams, Published};
use super::pipeline::{Pipeline, Query};
use super::runtime::buffer::{GrowableBuffer, STORAGE};
use super::runtime::device::Device;
use super::runtime::limits::binding_limit;
use super::runtime::predicates::{IF_STALE, PredicatedCounts};
use super::runtime::recorder::{Recorder, RecorderState, Size};
use super::runtime::staging::Staging;
use super::runtime::timestamps::{Timer, Timing};
use crate::job::{Input, Job, Output, UpdatePolicy, Work, check_limit};
use crate::types::{ContactGeometry, ContactKey, Error, Pool, Result, Stage, Stats};
use history::{History, Renumbering};
use pair_cache::ResidentCache;
pub(crate) use report::Report;
pub(crate) use source::PositionSource;

const SHIFT_SIZE: u64 = size_of::<[i32; 3]>() as u64;

pub(crate) struct Resident {
    device: Arc<Device>,
    pub capacity: u32,
    output: Output,
    pipeline: Pipeline,
    bvhs: BvhSet,
    estimator: CapacityEstimator,
    pair_cache: ResidentCache,
    history: Option<History>,
    recorder: RecorderState,
    published: GrowableBuffer,
    staging: Pool<Staging>,
    last: Option<Arc<Recorded>>,
}

/// A recording's job, less its vertices, and the buffer sizes that it had.
struct Recorded {
    job: Job,
    vertices: usize,
    /// With the pair cache, these are of the job's uncached part, and those of a fill come beside them.
    sizes: BufferSizes,
    fill_sizes: Option<BufferSizes>,
    dispatches: u64,
    predicated: PredicatedCounts,
    /// From 1. It wraps.
    number: u32,
    /// Its keys, geometry and shifts, which `make_room` may replace before they are read.
    output: [GrowableBuffer; 3],
    /// Whether it wrote shifts.
    unpacks_images: bool,
    timer: Timer,
}

impl Recorded {
    /// The part of the job that is traversed in every recording.
    fn traversed(&self) -> Job {
        traversed(&self.job, self.fill_sizes.is_some())
    }
}

fn traversed(job: &Job, is_cached: bool) -> Job {
    if is_cached { job.uncached_part() } else { job.with_work(Work::Discrete(job.traversals().to_vec())) }
}

impl Resident {
    pub fn new(device: Arc<Device>, output: Output, capacity: u64) -> Result<Self> {
        let mut resident = Self {
            device,
            capacity: 0,
            output,
            pipeline: Pipeline::default(),
            bvhs: BvhSet::default(),
            estimator: CapacityEstimator::default(),
            pair_cache: ResidentCache::default(),
            history: None,
            recorder: RecorderState::shared(),
            published: GrowableBuffer::default(),
            staging: Pool::default(),
            last: None,
        };
        resident.fit_output(capacity, capacity)?;
        Ok(resident)
    }

    pub fn buffers(&self) -> [&wgpu::Buffer; 3] {
        [&self.published, &self.pipeline.pairs.keys, &self.pipeline.pairs.geometry].map(GrowableBuffer::get)
    }

    /// Only if the query asks for them.
    pub fn shifts(&self) -> &wgpu::Buffer {
        self.pipeline.pairs.shifts.get()
    }

    pub fn previous_indices(&self) -> Option<&wgpu::Buffer> {
        self.history.as_ref().map(|history| history.previous.get())
    }

    pub fn enable_previous_indices(&mut self) -> Result<()> {
        self.history.get_or_insert_default();
        self.fit_output(self.capacity.into(), self.capacity.into()).inspect_err(|_| self.history = None)
    }

    fn limit(&self) -> Capacity {
        Capacity::limit(&self.device.limits, PairFormat { geometry: self.output.geometry, impacts: false })
    }

    fn check_shifts_fit(&self, needed: u64) -> Result<u64> {
        let limit = binding_limit(&self.device.limits) / SHIFT_SIZE;
        (needed <= limit).then_some(limit).ok_or(Error::TooLarge {
            what: "shifts left on the GPU",
            needed,
            limit,
        })
    }

    fn fit_output(&mut self, needed: u64, wanted: u64) -> Result<()> {
        let (limit, max_pairs) = (self.limit().pairs.into(), self.output.limit);
        if needed > limit {
            return Err(Error::TooLarge { what: "contacts left on the GPU", needed, limit });
        }
        let limit = if self.output.shifts { self.check_shifts_fit(needed)?.min(limit) } else { limit };
        let limit = match self.history {
            Some(_) => {
                history::check_fits(&self.device.limits, &self.output, self.output.shifts, needed)?.min(limit)
            }
            None => limit,
        };
        let (Self { device, pipeline, published, history, output, .. }, capacity) =
            (&mut *self, wanted.min(max_pairs).clamp(1, limit));
        let described = if output.geometry { capacity } else { 1 };
        device.guarded(|| {
            let stats = &mut Stats::default();
            published.fit(
                device,
                stats,
                size_of::<Published>() as u64,
                STORAGE | BufferUsages::INDIRECT | BufferUsages::UNIFORM,
            );
            pipeline.pairs.keys.fit(device, stats, capacity * size_of::<ContactKey>() as u64, STORAGE);
            pipeline.pairs.geometry.fit(
                device,
                stats,
                described * size_of::<ContactGeometry>() as u64,
                STORAGE,
            );
            if output.shifts {
                pipeline.pairs.shifts.fit(device, stats, capacity * SHIFT_SIZE, STORAGE);
            }
            if let Some(history) = history {
                history.previous.fit(device, stats, capacity * size_of::<u32>() as u64, STORAGE);
            }
        })?;
        self.capacity = capacity as u32;
        Ok(())
    }

    pub fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        mut job: Job,
        sources: &[PositionSource<'_>],
        renumbering: Option<&Renumbering>,
    ) -> Result<Stats> {
        let (mut stats, device) = (Stats::default(), Arc::clone(&self.device));
        let loads = sources.iter().map(|source| source.load(&device)).collect::<Result<Vec<_>>>()?;
        let list_limit = Capacity::limit(&device.limits, PairFormat { geometry: false, impacts: false });
        let fill_sizes =
            self.pair_cache.takes(&job).then(|| self.pair_cache.fill_sizes(&job, self.capacity, list_limit));
        // Only a readback could tell when refits have degraded a BVH.
        if job.settings.updates.policy == UpdatePolicy::Auto {
            job.settings.updates.policy = UpdatePolicy::Rebuild;
        }
        let rest = traversed(&job, fill_sizes.is_some());
        let page = Page::whole(0..rest.traversals().len());
        self.estimator.expect(&rest, self.capacity);
        let mut sizes = self.estimator.buffer_sizes(&rest, &page, self.limit());
        sizes.capacity.pairs = self.capacity;
        if !job.is_empty() || !loads.is_empty() {
            self.pipeline.uploaded.update_shared(&device, &job.input, &mut stats)?;
        }
        let unpacks_images =
            job.input.periodic.as_ref().is_some_and(|periodic| periodic.packs_images || periodic.has_shifts);
        if unpacks_images {
            self.check_shifts_fit(self.capacity.into())?;
        }
        let has_shifts = job.input.periodic.as_ref().is_some_and(|periodic| periodic.has_shifts);
        if self.history.is_some() {
            history::check_fits(&device.limits, &self.output, has_shifts, self.capacity.into())?;
        }
        let Self { pipeline, bvhs, pair_cache, history, recorder, published, output, .. } = self;
        let search = Search { unpacks_images, ..Search::new(&page, &sizes, job.output.limit) };
        let stages = |recorder: &mut Recorder<'_>| {
            if output.shifts && !unpacks_images {
                recorder.clear([&pipeline.pairs.shifts]);
            }
            pipeline.record_input(recorder, &job, &loads);
            let specs = match &fill_sizes {
                Some(sizes) => pair_cache.record(recorder, pipeline, &job, (search, bvhs), sizes)?,
                None => pipeline.record(recorder, &job, bvhs, &Query::Search(search))?,
            };
            let traversed = (0..job.sets.len()).map(|set| u32::from(rest.needs_bvh(set)) << set).sum();
            let params = recorder.params(PublishParams { capacity: sizes.capacity.pairs, traversed });
            bvhs.fit_headers(recorder);
            recorder.stage(Stage::Order).dispatch(
                Kernel::Publish,
                Size::Row(1),
                &[&params, &bvhs.headers, &pipeline.status, published],
            );
            if let Some(history) = history {
                history.record(
                    recorder,
                    (&job, &pipeline.uploaded.tables),
                    published,
                    (&pipeline.pairs, sizes.capacity.pairs, has_shifts),
                    renumbering,
                );
            }
            Ok(specs)
        };
        let timing = if job.settings.times_kernels { Timing::Kernels } else { Timing::Nothing };
        let specs = Recorder::record(&device, encoder, recorder, timing, &mut stats, stages)?;
        stats.kernels_untimed = true;
        self.bvhs.assume_sound(&job, &specs, &mut stats);
        if fill_sizes.is_some() {
            self.pair_cache.note_updates(&job, &mut stats);
        }
        // Keeping the vertices would make the scene copy them at its next change.
        let (vertices, Input { tables, obbs, periodic, .. }) = (job.input.vertices.len(), job.input);
        let job = Job { input: Input { tables, obbs, periodic, ..Input::default() }, ..job };
        let number = self.last.as_ref().map_or(1, |last| last.number.wrapping_add(1));
        let pairs = &self.pipeline.pairs;
        let output = [&pairs.keys, &pairs.geometry, &pairs.shifts].map(GrowableBuffer::clone);
        let (timer, predicated) = (self.recorder.timer.clone(), self.recorder.predicated_counts());
        self.last = Some(Arc::new(Recorded {
            job,
            vertices,
            sizes,
            fill_sizes,
            dispatches: stats.dispatches,
            predicated,
            number,
            output,
            unpacks_images,
            timer,
        }));
        Ok(stats)
    }

    /// Returns whether the output buffers may have been replaced.
    pub fn make_room(&mut self, Report { published, traversals, fill, recorded }: &Report) -> Result<bool> {
        let (Recorded { job, sizes, fill_sizes, .. }, needed) =
            (&**recorded, u64::from(published.most_needed));
        check_limit(needed, job.output.limit)?;
        if published.flags != 0 {
            let (rest, (status, headers)) = (&recorded.traversed(), traversals);
            self.bvhs.rebuild_overflowed(rest, headers);
            self.estimator.review(rest, &Page::whole(0..rest.traversals().len()), sizes, status);
            if let (Some(sizes), Some((fill_status, headers))) = (fill_sizes, fill)
                && status.predicates & IF_STALE != 0
            {
                self.pair_cache.make_room(job, sizes, fill_status, headers);
            }
        }
        let grows = needed > self.capacity.into();
        if grows {
            self.fit_output(needed, needed + needed / 4)?;
        }
        Ok(grows)
    }
}

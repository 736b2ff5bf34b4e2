//! The driver that records into the caller's encoder, from the caller's buffers, and leaves the results on
//! the device.

mod by_vertex;
pub(crate) mod history;
mod hits;
pub(crate) mod limit;
mod outputs;
mod pair_cache;
mod report;
pub(crate) mod sampling;
pub(crate) mod solids;
mod source;
mod stages;
mod topology;

use std::sync::Arc;

use super::broadphase::capacity::{Capacity, PairFormat};
use super::broadphase::estimator::{BufferSizes, CapacityEstimator};
use super::broadphase::pages::Page;
use super::bvh::BvhSet;
use super::pipeline::Pipeline;
use super::runtime::buffer::GrowableBuffer;
use super::runtime::device::Device;
use super::runtime::predicates::{IF_GROWN, IF_STALE, PredicatedCounts};
use super::runtime::recorder::{Recorder, RecorderState};
use super::runtime::staging::Staging;
use super::runtime::timestamps::{Timer, Timing};
use crate::job::{Input, Job, Output, check_limit};
use crate::types::{Pool, Result, Stats};
use history::Renumbering;
pub(crate) use hits::Queries;
pub(crate) use outputs::{Extra, Outputs, Results};
use pair_cache::ResidentCache;
pub(crate) use report::Report;
use solids::{ResidentSolids, SolidJob};
use source::Loader;
pub(crate) use source::{BodySource, Strided};
pub(crate) use topology::topology_buffer;

pub(crate) struct Resident {
    device: Arc<Device>,
    stages: Stages,
    estimator: CapacityEstimator,
    recorder: RecorderState,
    staging: Pool<Staging>,
    last: Option<Arc<Recorded>>,
}

/// What the stages of one recording after another keep on the device.
struct Stages {
    outputs: Outputs,
    pipeline: Pipeline,
    loader: Loader,
    bvhs: BvhSet,
    pair_cache: ResidentCache,
    solids: ResidentSolids,
}

/// What to record.
pub(crate) struct Recording<'a> {
    /// It has the scene's input even if it can find nothing.
    pub job: Job,
    pub sources: Vec<BodySource<'a>>,
    /// For the history, after an edit.
    pub renumbering: Option<Renumbering>,
    pub solids: Option<SolidJob>,
    pub queries: Option<Queries<'a>>,
}

/// How a recording's search is sized.
struct Sizes {
    /// With the pair cache, these are of the job's uncached part, and those of a fill come beside them.
    search: BufferSizes,
    fill: Option<BufferSizes>,
    /// Whether it writes shifts.
    unpacks_images: bool,
}

/// A recording's jobs, less their vertices, and what it was given.
struct Recorded {
    job: Job,
    solids: Option<Job>,
    /// The rows of its input: vertices, OBBs and ends.
    input_rows: usize,
    sizes: Sizes,
    dispatches: u64,
    /// For a limit.
    rounds: u32,
    predicated: PredicatedCounts,
    /// From 1. It wraps.
    number: u32,
    /// Its keys, geometry, shifts, and impacts or weights, which `make_room` may replace before they are read.
    output: [GrowableBuffer; 4],
    timer: Timer,
}

/// The part of a job that is traversed in every recording.
fn traversed(job: &Job, is_cached: bool) -> Job {
    if is_cached { job.uncached_part() } else { job.with_work(job.work.clone()) }
}

/// Keeping the vertices would make the scene copy them at its next change.
fn without_vertices(job: Job) -> Job {
    let Input { tables, obbs, periodic, .. } = job.input;
    Job { input: Input { tables, obbs, periodic, ..Input::default() }, ..job }
}

impl Resident {
    /// For a scene of so many `vertices`.
    pub fn new(
        device: Arc<Device>,
        (output, results): (Output, Results),
        capacity: u64,
        vertices: usize,
    ) -> Result<Self> {
        let (pipeline, loader, pair_cache, solids, estimator, staging) = Default::default();
        let (outputs, bvhs) = (Outputs::new(output, results, vertices), BvhSet::rebuilt_if(IF_GROWN));
        let stages = Stages { outputs, pipeline, loader, bvhs, pair_cache, solids };
        let mut resident =
            Self { device, stages, estimator, recorder: RecorderState::shared(), staging, last: None };
        resident.fit_outputs([capacity; 2], &mut Stats::default())?;
        Ok(resident)
    }

    pub fn outputs(&self) -> &Outputs {
        &self.stages.outputs
    }

    /// Its keys, geometry, shifts and impacts, each only if the query has them.
    pub fn pairs(&self) -> [&GrowableBuffer; 4] {
        let pairs = &self.stages.pipeline.pairs;
        [&pairs.keys, &pairs.geometry, &pairs.shifts, &pairs.impacts]
    }

    pub fn hits(&self) -> &wgpu::Buffer {
        self.stages.pipeline.casts.hits.get()
    }

    pub fn enable(&mut self, extra: Extra) -> Result<()> {
        let was_on = self.stages.outputs.switch(extra, true);
        self.refit_outputs(&mut Stats::default()).inspect_err(|_| {
            self.stages.outputs.switch(extra, was_on);
        })
    }

    fn fit_outputs(&mut self, capacities: [u64; 2], stats: &mut Stats) -> Result<()> {
        self.stages.outputs.fit(&self.device, &mut self.stages.pipeline, capacities, stats)
    }

    fn refit_outputs(&mut self, stats: &mut Stats) -> Result<()> {
        self.fit_outputs([self.stages.outputs.capacity.into(); 2], stats)
    }

    pub fn record(&mut self, encoder: &mut wgpu::CommandEncoder, recording: Recording<'_>) -> Result<Stats> {
        let (mut stats, job) = (Stats::default(), &recording.job);
        if self.stages.outputs.vertices != job.input.vertices.len() {
            self.stages.outputs.vertices = job.input.vertices.len();
            self.refit_outputs(&mut stats)?;
        }
        let sizes = self.sizes(job)?;
        let Self { device, stages, recorder, .. } = self;
        stages.pipeline.uploaded.update_shared(device, &job.input, &mut stats)?;
        let timing = if job.settings.times_kernels { Timing::Kernels } else { Timing::Nothing };
        let record = |recorder: &mut Recorder<'_>| stages.record(recorder, &recording, &sizes);
        let [specs, solid_specs] = Recorder::record(device, encoder, recorder, timing, &mut stats, record)?;
        stats.kernels_untimed = true;
        stages.bvhs.assume_sound(job, &specs, &mut stats);
        if sizes.fill.is_some() {
            stages.pair_cache.note_updates(job, &mut stats);
        }
        if let Some(solids) = &recording.solids {
            stages.solids.bvhs.assume_sound(&solids.job, &solid_specs, &mut stats);
        }

        let mut output = self.pairs().map(GrowableBuffer::clone);
        if let Results::Sample(sampler) = &self.outputs().results {
            output[3] = sampler.weights.clone();
        }
        self.last = Some(Arc::new(Recorded {
            input_rows: job.input.ends_at() as usize + job.input.ends.len(),
            job: without_vertices(recording.job),
            solids: recording.solids.map(|solids| without_vertices(solids.job)),
            sizes,
            dispatches: stats.dispatches,
            rounds: if let Results::Limit(limiter) = &self.outputs().results { limiter.rounds() } else { 0 },
            predicated: self.recorder.predicated_counts(),
            number: self.last.as_ref().map_or(1, |last| last.number.wrapping_add(1)),
            output,
            timer: self.recorder.timer.clone(),
        }));
        Ok(stats)
    }

    fn sizes(&mut self, job: &Job) -> Result<Sizes> {
        let (Stages { outputs, pair_cache, .. }, limits) = (&mut self.stages, &self.device.limits);
        let list_limit = Capacity::limit(limits, PairFormat { geometry: false, impacts: false });
        let fill = pair_cache.takes(job).then(|| pair_cache.fill_sizes(job, outputs.capacity, list_limit));
        let rest = &traversed(job, fill.is_some());
        self.estimator.expect(rest, outputs.capacity);
        let mut search = self.estimator.buffer_sizes(rest, &Page::of(rest), outputs.limit(limits));
        search.capacity.pairs = outputs.capacity;

        let unpacks_images =
            job.input.periodic.as_ref().is_some_and(|periodic| periodic.packs_images || periodic.has_shifts);
        if unpacks_images {
            outputs::check_shifts_fit(limits, outputs.capacity.into())?;
        }
        if outputs.history.is_some() {
            history::check_fits(limits, &outputs.output, job.has_shifts(), outputs.capacity.into())?;
        }
        Ok(Sizes { search, fill, unpacks_images })
    }

    /// Returns whether the caller's buffers may have been replaced.
    pub fn make_room(
        &mut self,
        Report { published, traversals, fill, solids, recorded }: &Report,
    ) -> Result<bool> {
        let (Recorded { job, sizes, .. }, (status, headers)) = (&**recorded, traversals);
        let (Self { stages, estimator, device, .. }, rest) =
            (&mut *self, &traversed(job, sizes.fill.is_some()));
        if published.flags != 0 {
            stages.bvhs.rebuild_overflowed(rest, headers);
        }
        if let Results::Hits(rounds) = &mut stages.outputs.results {
            if status.flags != 0 {
                rounds.make_room(&device.limits, stages.outputs.capacity, status)?;
                self.refit_outputs(&mut Stats::default())?;
            }
            return Ok(status.flags != 0);
        }

        if let (Results::Limit(limiter), 1) = (&mut stages.outputs.results, published.is_cut_short) {
            limiter.make_room(recorded.rounds);
        }
        let needed = u64::from(published.most_needed);
        check_limit(needed, job.output.limit)?;
        if published.flags != 0 {
            estimator.review(rest, &Page::of(rest), &sizes.search, status);
            if let (Some(sizes), Some((fill_status, headers))) = (&sizes.fill, fill)
                && status.predicates & IF_STALE != 0
            {
                stages.pair_cache.make_room(job, sizes, fill_status, headers);
            }
            if let (Some(job), Some((status, headers))) = (&recorded.solids, solids) {
                stages.solids.make_room(&device.limits, job, status, headers)?;
            }
        }
        let grows = needed > stages.outputs.capacity.into();
        if grows {
            self.fit_outputs([needed, needed + needed / 4], &mut Stats::default())?;
        }
        Ok(grows)
    }
}

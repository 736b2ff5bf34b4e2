//! The driver that brings results to the host: upload, submit, check, grow or page, read back.

mod blocks;
mod cast;
mod listed;
mod pair_cache;
mod winding;

use std::convert::identity;
use std::time::Instant;

use super::broadphase::Search;
use super::broadphase::capacity::{Capacity, PageBudget, PairFormat};
use super::broadphase::estimator::{CapacityEstimator, Fit};
use super::broadphase::pages::{self, Page};
use super::bvh::{BvhSet, BvhSpec};
use super::layout::{BvhHeader, PAIRS, Status, UNFINISHED};
use super::narrowphase::PairBuffers;
use super::pipeline::{Pipeline, Query};
use super::runtime::buffer::GrowableBuffer;
use super::runtime::device::{Device, GPU_MEMORY};
use super::runtime::recorder::{Recorder, RecorderState};
use super::runtime::staging::{self, Readback, Staged, Staging, rejected_keys};
use super::runtime::timestamps::Timing;
use super::sampling::pairs as sampling;
use crate::job::pair_cache::PAIR_LISTS;
use crate::job::sampling::pairs::Sampling;
use crate::job::{BVH_SETS, Found, Job, Work, check_limit};
use crate::types::{ContactGeometry, ContactKey, Error, Impact, Result, Stage, Stats};
use blocks::BlockWorkspace;
use pair_cache::CacheWorkspace;

/// BVHs and buffers that one query after another reuses.
#[derive(Default)]
pub(crate) struct Workspace {
    /// Halved whenever the device runs out of memory.
    budget: PageBudget,
    pipeline: Pipeline,
    bvh_sets: [BvhSet; BVH_SETS],
    estimators: [CapacityEstimator; BVH_SETS],
    count_estimator: CapacityEstimator,
    pair_caches: [CacheWorkspace; PAIR_LISTS],
    blocks: BlockWorkspace,
    /// Those of a batch that the device sorts.
    rays: GrowableBuffer,
    /// For how many hits and new work items the last casts needed space.
    cast_capacities: [u32; 2],
    /// The pairs that each kind of query last found.
    pair_counts: [[u32; PAIR_LISTS]; BVH_SETS],
    pub(super) recorder: RecorderState,
    report_staging: Staging,
    page_staging: Staging,
}

impl Workspace {
    /// Halves the pages if that may cure the error, and returns whether it did.
    ///
    /// A software adapter's memory is the process's. Pages that only just fitted would leave none for the
    /// driver's own use, and SwiftShader then crashes.
    pub(crate) fn shrink_pages(&mut self, device: &Device, error: &Error) -> bool {
        let may_help = matches!(error, Error::OutOfMemory { memory: GPU_MEMORY }) && !device.is_software;
        let Some(budget) = self.budget.halved().filter(|_| may_help) else {
            return false;
        };
        // Any of its buffers may now be invalid, and the smaller pages need their memory.
        *self = Self { budget, ..Self::default() };
        true
    }
}

pub(crate) async fn run(
    device: &Device,
    workspace: &mut Workspace,
    job: &Job,
    mut found: Found,
) -> Result<Found> {
    loop {
        found.keys.clear();
        found.geometry.clear();
        let limit = workspace.budget.capacity(&device.limits, PairFormat::of(job));
        let stops_at_first = job.output.stops_at_first();
        let mut driver =
            Driver { device, job, limit, workspace, found, count: None, ahead: None, stops_at_first };
        let outcome = driver.answer().await;
        found = driver.into_found();
        match outcome {
            Err(error) if workspace.shrink_pages(device, &error) => {
                found = Found { stats: found.stats.of_failed_attempt(), ..Found::default() };
            }
            outcome => return outcome.map(|()| found),
        }
    }
}

fn cut_short() -> Error {
    Error::Device { reason: "the driver cut a kernel's loop short".into() }
}

/// The bytes that each pair has of keys, geometry and impacts.
fn row_sizes(job: &Job) -> [usize; 3] {
    [
        size_of::<ContactKey>(),
        size_of::<ContactGeometry>() * usize::from(job.output.geometry),
        size_of::<Impact>() * usize::from(job.has_impacts()),
    ]
}

/// Pair tests that were counted and not made.
struct TestCount {
    so_far: u64,
    budget: u64,
}

/// What a recording leaves of itself.
struct Report {
    status: Status,
    headers: Vec<BvhHeader>,
}

enum Outcome {
    Fits(Box<Status>),
    /// Capacities were raised, or a BVH is to be rebuilt.
    Retry,
    Split(Vec<Page>),
    /// A count has passed its budget.
    OverBudget,
}

/// One attempt at a job.
struct Driver<'a> {
    device: &'a Device,
    job: &'a Job,
    limit: Capacity,
    workspace: &'a mut Workspace,
    found: Found,
    /// While it is set, searches only add to it.
    count: Option<TestCount>,
    /// The rows that the last submit brought along, in case they are the answer.
    ahead: Option<Staged<'a>>,
    /// Whether a search gives up at its first pair.
    stops_at_first: bool,
}

impl Driver<'_> {
    fn into_found(self) -> Found {
        self.found
    }

    fn upload(&mut self) -> Result<()> {
        let start = Instant::now();
        self.workspace.pipeline.uploaded.update(self.device, &self.job.input, &mut self.found.stats)?;
        self.found.stats.add_time(Stage::Upload, start.elapsed());
        Ok(())
    }

    async fn answer(&mut self) -> Result<()> {
        let job = self.job;
        self.upload()?;
        if let Some(candidates) = &job.candidates {
            return self.test_listed(candidates).await;
        }
        if self.reuse_pairs().await? {
            return Ok(());
        }
        match &job.work {
            Work::Cast(batch) => self.cast(batch).await,
            Work::Winding(batch) => self.locate(batch).await,
            Work::SampledBlocks(_, frame) => self.sample_blocks(frame).await,
            Work::Sampled(_, sampling) if !self.fits_in(sampling.budget).await? => {
                self.sample(sampling).await
            }
            Work::Discrete(_) | Work::Sampled(..) | Work::Swept(..) => {
                self.search_pages().await?;
                let Stats { nodes_visited, pair_tests, .. } = self.found.stats;
                self.pair_cache().policy.searched(job, nodes_visited, pair_tests);
                Ok(())
            }
        }
    }

    /// Whether the exact answer takes at most `budget` pair tests.
    async fn fits_in(&mut self, budget: u64) -> Result<bool> {
        self.workspace.count_estimator.aim_at(budget);
        self.count = Some(TestCount { so_far: 0, budget });
        let fits = self.search_pages().await;
        self.count = None;
        fits
    }

    fn estimator(&mut self) -> &mut CapacityEstimator {
        let Workspace { estimators, count_estimator, .. } = self.workspace;
        if self.count.is_some() { count_estimator } else { &mut estimators[self.job.bounding().bvh_set()] }
    }

    /// Returns whether it got to the end, which only a count may not.
    async fn search_pages(&mut self) -> Result<bool> {
        let mut waiting = vec![Page::of(self.job)];
        let mut finished = Vec::new();
        while let Some(page) = waiting.pop() {
            match (self.search(&page).await?, &mut self.count) {
                (Outcome::Fits(status), Some(count)) => count.so_far += status.pair_tests,
                (Outcome::Fits(status), None) => {
                    let start = self.found.keys.len();
                    self.read_page(&status, None).await?;
                    finished.push(start..self.found.keys.len());
                }
                (Outcome::Retry, _) => waiting.push(page),
                (Outcome::Split(parts), _) => waiting.extend(parts),
                (Outcome::OverBudget, _) => return Ok(false),
            }
        }
        if self.job.output.ordered && finished.len() > 1 {
            let start = Instant::now();
            pages::merge(&mut self.found, &finished)?;
            self.found.stats.add_time(Stage::Readback, start.elapsed());
        }
        Ok(true)
    }

    /// Samples the BVHs that a count has left. Everything fits, since the budget bounds it.
    async fn sample(&mut self, sampling: &Sampling) -> Result<()> {
        sampling::check_fits(&self.device.limits, sampling)?;
        let (encoder, _) = self.record_query(Query::Sample(sampling))?;
        let Report { status, .. } = self.submit(encoder, self.job, 0).await?;
        self.read_page(&status, Some(sampling)).await
    }

    /// Runs the pipeline for one page, and sees whether everything fitted.
    async fn search(&mut self, page: &Page) -> Result<Outcome> {
        let (job, limit) = (self.job, self.limit);
        let sizes = self.estimator().lean_sizes(job, page, limit);
        let mut search =
            Search { counts_only: self.count.is_some(), ..Search::new(page, &sizes, self.max_pairs()) };
        if self.stops_at_first {
            search.stop_above = 0;
        }
        let Some(Report { status, headers }) = self.run_pipeline(Query::Search(search)).await? else {
            return Ok(Outcome::Retry);
        };
        if self.count.as_ref().is_some_and(|count| count.so_far + status.pair_tests > count.budget) {
            return Ok(Outcome::OverBudget);
        }
        self.check_search(&status)?;
        if self.stops_at_first && status.appended[PAIRS] > 0 {
            // What it stopped for is borderline, and may fail the exact test.
            self.stops_at_first = false;
            return Ok(Outcome::Retry);
        }
        let traversal = job.traversals()[page.traversals.start];
        Ok(match self.estimator().review(job, page, &sizes, &status) {
            Fit::Fitted => Outcome::Fits(Box::new(status)),
            Fit::Retry => Outcome::Retry,
            Fit::Split(parts) => Outcome::Split(page.split(
                parts,
                headers[traversal.queries].leaf_count,
                headers[traversal.targets].leaf_count.saturating_mul(job.max_images()),
            )),
        })
    }

    /// Where a search stops. That is never within a page: pairs above the limit may be borderline, and fail the exact test.
    fn max_pairs(&self) -> u64 {
        (self.job.output.limit - self.found.keys.len() as u64).max(self.limit.pairs.into())
    }

    /// Fails if no retry could help.
    fn check_search(&self, status: &Status) -> Result<()> {
        // Only the host knows which pairs are in a region.
        let doubtful = if self.job.output.region.is_some() { u32::MAX } else { status.borderline };
        let certain = status.appended[PAIRS].saturating_sub(doubtful);
        if self.count.is_none() {
            check_limit(self.found.keys.len() as u64 + u64::from(certain), self.job.output.limit)?;
        }
        if status.flags == UNFINISHED { Err(cut_short()) } else { Ok(()) }
    }

    /// `None` if a BVH could not be traversed. It is then rebuilt by the next recording.
    async fn run_pipeline(&mut self, query: Query<'_>) -> Result<Option<Report>> {
        let rows = match &query {
            Query::Search(search) if !search.counts_only => self.expected_rows(search.capacity.pairs),
            _ => 0,
        };
        let (encoder, specs) = self.record_query(query)?;
        let report = self.submit(encoder, self.job, rows).await?;
        let bvhs = &mut self.workspace.bvh_sets[self.job.bounding().bvh_set()];
        let are_sound = bvhs.review(self.job, &specs, &report.status, &report.headers, &mut self.found.stats);
        Ok(are_sound.then_some(report))
    }

    fn record_query(&mut self, query: Query<'_>) -> Result<(wgpu::CommandEncoder, Vec<BvhSpec>)> {
        let job = self.job;
        self.record(|recorder, pipeline, _, bvhs| {
            pipeline.record_input(recorder, job);
            pipeline.record(recorder, job, bvhs, &query)
        })
    }

    /// `stages` are given the job's BVHs.
    fn record<T>(
        &mut self,
        stages: impl FnOnce(&mut Recorder<'_>, &mut Pipeline, &mut CacheWorkspace, &mut BvhSet) -> Result<T>,
    ) -> Result<(wgpu::CommandEncoder, T)> {
        let Self {
            device,
            job,
            workspace: Workspace { pipeline, bvh_sets, pair_caches, recorder, .. },
            found,
            ..
        } = self;
        let (bvhs, pair_cache) = (&mut bvh_sets[job.bounding().bvh_set()], &mut pair_caches[job.pair_list()]);
        let timing = if job.settings.times_kernels { Timing::Kernels } else { Timing::Stages };
        let mut encoder = device.guarded(|| device.encoder())?;
        let stages = |recorder: &mut Recorder<'_>| stages(recorder, pipeline, pair_cache, bvhs);
        let recorded = Recorder::record(device, &mut encoder, recorder, timing, &mut found.stats, stages)?;
        Ok((encoder, recorded))
    }

    /// A little more than the last such query found. Reading those with the status saves the second wait.
    fn expected_rows(&mut self, capacity: u32) -> u32 {
        let (last, staging) = (*self.pair_count(), &self.workspace.page_staging);
        // A guess is no reason to allocate.
        let sizes = row_sizes(self.job).into_iter().enumerate();
        let room = sizes.filter_map(|(place, size)| staging.capacity(place).checked_div(size)).min();
        (last + last.div_ceil(16)).min(capacity).min(room.unwrap_or(0) as u32)
    }

    fn pair_count(&mut self) -> &mut u32 {
        &mut self.workspace.pair_counts[self.job.bounding().bvh_set()][self.job.pair_list()]
    }

    /// `job` is the part of the driver's whose BVHs were traversed. So many `rows` of the page are read ahead.
    async fn submit(&mut self, encoder: wgpu::CommandEncoder, job: &Job, rows: u32) -> Result<Report> {
        let PairBuffers { keys, geometry, impacts, .. } = &self.workspace.pipeline.pairs;
        let sizes = row_sizes(self.job).map(|size| size * rows as usize);
        self.submit_with(encoder, job, [keys, geometry, impacts].into_iter().cloned().zip(sizes).collect())
            .await
    }

    /// The first bytes of each buffer in `ahead` come with the report.
    async fn submit_with(
        &mut self,
        encoder: wgpu::CommandEncoder,
        job: &Job,
        ahead: Vec<(GrowableBuffer, usize)>,
    ) -> Result<Report> {
        let Workspace { pipeline, bvh_sets, .. } = &*self.workspace;
        let sources = [&pipeline.status, &bvh_sets[job.bounding().bvh_set()].headers];
        self.submit_for(encoder, job, sources.map(Clone::clone), &ahead).await
    }

    async fn submit_for(
        &mut self,
        mut encoder: wgpu::CommandEncoder,
        job: &Job,
        [status, headers]: [GrowableBuffer; 2],
        ahead: &[(GrowableBuffer, usize)],
    ) -> Result<Report> {
        self.ahead = None;
        let Workspace { recorder, report_staging, page_staging, .. } = self.workspace;
        let (device, stats) = (self.device, &mut self.found.stats);
        for commands in recorder.take_earlier() {
            device.guarded(|| device.queue.submit([commands]))?;
        }
        let sources = [
            (&status, Status::READ_BACK),
            (&headers, job.sets_in_use() * size_of::<BvhHeader>()),
            recorder.timer.source(),
        ];
        let read = |bytes: &[&[u8]]| {
            (Status::from_read_back(bytes[0]), bytemuck::pod_collect_to_vec(bytes[1]), bytes[2].to_vec())
        };
        let columns: Vec<_> = ahead.iter().map(|(buffer, size)| (buffer, *size)).collect();
        let mut report = report_staging.stage(device, &mut encoder, &sources, stats)?;
        let mut page = page_staging.stage(device, &mut encoder, &columns, stats)?;
        staging::submit(device, encoder, &mut [&mut report, &mut page], stats).await?;
        self.ahead = Some(page);
        let (status, headers, ticks) = report.read(read)?;
        recorder.timer.report(&ticks, device.queue.get_timestamp_period(), stats);
        Ok(Report { status, headers })
    }

    /// Appends the page on the device to the results, less the pairs that the host rejects.
    async fn read_page(&mut self, status: &Status, sampling: Option<&Sampling>) -> Result<()> {
        *self.pair_count() = status.appended[PAIRS];
        let Self { device, job, workspace, found, ahead, .. } = self;
        let Found { keys, geometry, impacts, t_max, stats, sampled, .. } = found;
        *t_max = Some(status.t_max().min(t_max.unwrap_or(1.0)));
        stats.pages += 1;
        stats.nodes_visited += status.nodes_visited;
        stats.pair_tests += status.pair_tests;
        stats.borderline_pairs += u64::from(status.borderline);
        let (start, count) = (Instant::now(), status.appended[PAIRS]);
        if count == 0 && sampling.is_none() {
            return Ok(());
        }

        let Pipeline { pairs, samples, .. } = &workspace.pipeline;
        let mut readbacks = vec![
            Readback::of_pairs(&pairs.keys, count, keys, ContactKey::without_flags),
            Readback::of_pairs(&pairs.geometry, count * u32::from(job.output.geometry), geometry, identity),
            Readback::of_pairs(&pairs.impacts, count * u32::from(job.has_impacts()), impacts, identity),
        ];
        if let Some(sampling) = sampling {
            readbacks.extend(samples.readbacks(
                sampling,
                status.pair_samples,
                sampled.get_or_insert_default(),
            ));
        }
        let may_reject = status.borderline > 0 || job.output.region.is_some();
        let reject = |keys: &[u8]| {
            if may_reject { rejected_keys(keys, |_, key| job.exact().accepts(key)) } else { Ok(Vec::new()) }
        };
        workspace.page_staging.deliver(device, ahead.take(), readbacks, stats, reject).await?;
        found.stats.add_time(Stage::Readback, start.elapsed());
        check_limit(found.keys.len() as u64, job.output.limit)
    }
}

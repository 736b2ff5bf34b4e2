//! Carries a job through the recorded core: submit, check, grow or page, read back.

use std::convert::identity;
use std::time::Instant;

use bytemuck::pod_read_unaligned;

use super::Device;
use super::build::{Builder, Scratch};
use super::capacity::{Capacity, PageBudget};
use super::device::GPU_MEMORY;
use super::forest::{Forest, TreeSpec};
use super::kernels::LEAF_SIZE;
use super::layout::{PAIRS, Status, Tree, UNFINISHED};
use super::nearest::NearestBuffers;
use super::pages::{self, Page};
use super::readback::{Parcel, Staging, rejected_keys};
use super::recorder::{Recorder, Slot};
use super::room::{Allotment, Fit, Room};
use super::sampling::{self, SampleBuffers, SampleSpec};
use super::search::{Search, SearchSpec};
use super::timestamps::Timing;
use super::upload::Uploaded;
use crate::job::sampling::Sampling;
use crate::job::{FORESTS, Found, Job, check_limit};
use crate::{ContactKey, Error, Result, Stage};

/// A search stops at this many pairs whatever the limit, so that its count cannot wrap.
pub(super) const MAX_COUNTED_PAIRS: u64 = 1 << 30;

/// Trees and buffers that one query after another reuses.
pub(crate) struct Workspace {
    /// Halved whenever the device runs out of memory.
    pub(super) budget: PageBudget,
    pub(super) core: Core,
    forests: [Forest; FORESTS],
    rooms: [Room; FORESTS],
    tally_room: Room,
    slot: Slot,
    report_staging: Staging,
    pub(super) page_staging: Staging,
}

impl Default for Workspace {
    fn default() -> Self {
        Self {
            budget: PageBudget::default(),
            core: Core::default(),
            forests: Default::default(),
            rooms: Default::default(),
            tally_room: Room::default(),
            slot: Slot::exclusive(),
            report_staging: Staging::default(),
            page_staging: Staging::default(),
        }
    }
}

impl Workspace {
    /// Halves the pages if that may cure the error, and returns whether it did.
    ///
    /// A software adapter's memory is the process's. Pages that only just fitted would leave none for the
    /// driver's own use, and SwiftShader then crashes.
    pub(super) fn shrink_pages(&mut self, device: &Device, error: &Error) -> bool {
        let may_help = matches!(error, Error::OutOfMemory { memory: GPU_MEMORY }) && !device.is_software;
        let Some(budget) = self.budget.halved().filter(|_| may_help) else {
            return false;
        };
        // Any of its buffers may now be invalid, and the smaller pages need their memory.
        *self = Self { budget, ..Self::default() };
        true
    }
}

/// The buffers that recordings use, beside their trees.
#[derive(Default)]
pub(super) struct Core {
    pub uploaded: Uploaded,
    scratch: Scratch,
    pub search: Search,
    pub nearest: NearestBuffers,
    samples: SampleBuffers,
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
        let limit = workspace.budget.capacity(&device.limits, job);
        let mut query = Query { device, job, limit, workspace, found, tally: None };
        let outcome = query.answer().await;
        found = query.found;
        match outcome {
            Err(error) if workspace.shrink_pages(device, &error) => {
                found = Found { stats: found.stats.of_failed_attempt(), ..Found::default() };
            }
            outcome => return outcome.map(|()| found),
        }
    }
}

pub(super) fn cut_short() -> Error {
    Error::Device { reason: "the driver cut a kernel's loop short".into() }
}

/// Pair tests that were counted and not made.
struct Tally {
    count: u64,
    budget: u64,
}

enum Outcome {
    Fits(Box<Status>),
    /// Capacities were raised, or a tree is to be built anew.
    Retry,
    Split(Vec<Page>),
    /// A tally has passed its budget.
    OverBudget,
}

pub(super) struct Query<'a> {
    pub device: &'a Device,
    pub job: &'a Job,
    limit: Capacity,
    pub workspace: &'a mut Workspace,
    pub found: Found,
    /// While it is set, searches only add to it.
    tally: Option<Tally>,
}

impl Query<'_> {
    async fn answer(&mut self) -> Result<()> {
        let (job, start) = (self.job, Instant::now());
        self.workspace.core.uploaded.update(self.device, &job.input, &mut self.found.stats)?;
        self.found.stats.add_time(Stage::Upload, start.elapsed());
        match (&job.probing, &job.sampling) {
            (Some(probing), _) => self.probe(probing).await,
            (_, Some(sampling)) if !self.fits_in(sampling.budget).await? => self.sample(sampling).await,
            _ => self.search_pages().await.map(drop),
        }
    }

    /// Whether the exact answer takes at most `budget` pair tests.
    async fn fits_in(&mut self, budget: u64) -> Result<bool> {
        self.workspace.tally_room.aim_at(budget);
        self.tally = Some(Tally { count: 0, budget });
        let fits = self.search_pages().await;
        self.tally = None;
        fits
    }

    fn room(&mut self) -> &mut Room {
        let Workspace { rooms, tally_room, .. } = self.workspace;
        if self.tally.is_some() { tally_room } else { &mut rooms[self.job.bounding().forest()] }
    }

    /// Returns whether it got to the end, which only a tally may not.
    async fn search_pages(&mut self) -> Result<bool> {
        let mut waiting = vec![Page::whole(0..self.job.walks.len())];
        let mut finished = Vec::new();
        while let Some(page) = waiting.pop() {
            match (self.search(&page).await?, &mut self.tally) {
                (Outcome::Fits(status), Some(tally)) => tally.count += status.pair_tests,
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

    /// Samples the trees that a tally has left. Everything fits, since the budget bounds it.
    async fn sample(&mut self, sampling: &Sampling) -> Result<()> {
        sampling::check_fits(&self.device.limits, sampling)?;
        let job = self.job;
        let (encoder, _) =
            self.record(|recorder, Core { uploaded, search, samples, .. }, forest, trees| {
                search.fit_output(recorder, sampling.room);
                samples.record(recorder, &SampleSpec { job, sampling, uploaded, forest, trees, search });
                search.record_output(recorder, job, uploaded, sampling.room);
            })?;
        let (status, _) = self.submit(encoder).await?;
        self.read_page(&status, Some(sampling)).await
    }

    /// Runs the pipeline for one page, and sees whether everything fitted.
    async fn search(&mut self, page: &Page) -> Result<Outcome> {
        let job = self.job;
        let limit = self.limit;
        let allotment = self.room().allot(job, page, limit);
        let (encoder, specs) = self.record_search(page, &allotment)?;
        let (status, trees) = self.submit(encoder).await?;
        if !self.review_trees(&specs, &status, &trees) {
            return Ok(Outcome::Retry);
        }
        // Only the host knows which pairs are in a region.
        let doubtful = if job.output.region.is_some() { u32::MAX } else { status.borderline };
        let certain = status.appended[PAIRS].saturating_sub(doubtful);
        match self.tally {
            Some(Tally { count, budget }) if count + status.pair_tests > budget => {
                return Ok(Outcome::OverBudget);
            }
            Some(_) => {}
            None => check_limit(self.found.keys.len() as u64 + u64::from(certain), job.output.limit)?,
        }
        if status.flags == UNFINISHED {
            return Err(cut_short());
        }
        let walk = job.walks[page.walks.start];
        Ok(match self.room().review(job, page, &allotment, &status) {
            Fit::Fitted => Outcome::Fits(Box::new(status)),
            Fit::Retry => Outcome::Retry,
            Fit::Split(parts) => Outcome::Split(page.split(
                parts,
                trees[walk.queries].leaf_count,
                trees[walk.targets].leaf_count,
            )),
        })
    }

    /// Returns whether every tree could be walked.
    pub fn review_trees(&mut self, specs: &[TreeSpec], status: &Status, trees: &[Tree]) -> bool {
        let forest = &mut self.workspace.forests[self.job.bounding().forest()];
        forest.review(self.job, specs, status, trees, &mut self.found.stats)
    }

    fn record_search(
        &mut self,
        page: &Page,
        allotment: &Allotment,
    ) -> Result<(wgpu::CommandEncoder, Vec<TreeSpec>)> {
        let (job, is_tally, Allotment { capacity, slices, .. }) = (self.job, self.tally.is_some(), allotment);
        // Never within a page: pairs above the limit may be borderline, and fall to the referee.
        let allowed = job.output.limit - self.found.keys.len() as u64;
        let stop_above = allowed.clamp(self.limit.pairs.into(), MAX_COUNTED_PAIRS) as u32;
        self.record(|recorder, Core { uploaded, search, .. }, forest, trees| {
            let capacity = *capacity;
            search.record(
                recorder,
                &SearchSpec { job, uploaded, forest, trees, page, capacity, slices, stop_above, is_tally },
            );
        })
    }

    /// Records the trees' updates, where they need any, and then the stages that use them.
    pub fn record(
        &mut self,
        stages: impl FnOnce(&mut Recorder<'_>, &mut Core, &Forest, &[TreeSpec]),
    ) -> Result<(wgpu::CommandEncoder, Vec<TreeSpec>)> {
        let Self { device, job, workspace: Workspace { core, forests, slot, .. }, found, .. } = self;
        let forest = &mut forests[job.bounding().forest()];
        let timing = if job.times_kernels { Timing::Kernels } else { Timing::Stages };
        device.guarded(|| {
            let mut encoder = device.encoder();
            let trees = Recorder::record(device, &mut encoder, slot, timing, &mut found.stats, |recorder| {
                let trees = forest.plan(recorder, job)?;
                core.search.clear_status(recorder);
                let Core { uploaded, scratch, search: Search { status, .. }, .. } = core;
                Builder { job, uploaded, forest, status, scratch, leaf_size: LEAF_SIZE }
                    .record(recorder, &trees);
                stages(recorder, core, forest, &trees);
                Ok(trees)
            })?;
            Ok((encoder, trees))
        })?
    }

    /// Runs a recording, and reads what it reports of itself.
    pub async fn submit(&mut self, encoder: wgpu::CommandEncoder) -> Result<(Status, Vec<Tree>)> {
        let Workspace { core, forests, slot, report_staging, .. } = self.workspace;
        let (device, stats) = (self.device, &mut self.found.stats);
        for commands in slot.take_earlier() {
            device.guarded(|| device.queue.submit([commands]))?;
        }
        let sources = [
            (&core.search.status, size_of::<Status>()),
            (&forests[self.job.bounding().forest()].trees, self.job.sets_in_use() * size_of::<Tree>()),
            slot.timer.source(),
        ];
        let read = |bytes: &[&[u8]]| {
            (pod_read_unaligned(bytes[0]), bytemuck::pod_collect_to_vec(bytes[1]), bytes[2].to_vec())
        };
        let (status, trees, ticks) = report_staging.fetch(device, encoder, &sources, stats, read).await?;
        slot.timer.report(&ticks, device.queue.get_timestamp_period(), stats);
        Ok((status, trees))
    }

    /// Appends the page on the device to the results, less the pairs that the host rejects.
    async fn read_page(&mut self, status: &Status, sampling: Option<&Sampling>) -> Result<()> {
        let Self { device, job, workspace, found, .. } = self;
        let Found { keys, geometry, impacts, horizon, stats, sampled, .. } = found;
        *horizon = Some(status.horizon().min(horizon.unwrap_or(1.0)));
        stats.pages += 1;
        stats.nodes_visited += status.nodes_visited;
        stats.pair_tests += status.pair_tests;
        stats.borderline_pairs += u64::from(status.borderline);
        let (start, count) = (Instant::now(), status.appended[PAIRS]);
        if count == 0 && sampling.is_none() {
            return Ok(());
        }

        let Core { search, samples, .. } = &workspace.core;
        let mut parcels = vec![
            Parcel::of_pairs(&search.pairs, count, keys, ContactKey::settled),
            Parcel::of_pairs(&search.geometry, count * u32::from(job.output.geometry), geometry, identity),
            Parcel::of_pairs(&search.impacts, count * u32::from(job.has_impacts()), impacts, identity),
        ];
        if let Some(sampling) = sampling {
            parcels.extend(samples.parcels(sampling, status.trials, sampled.get_or_insert_default()));
        }
        let may_reject = status.borderline > 0 || job.output.region.is_some();
        let reject =
            |keys: &[u8]| if may_reject { rejected_keys(keys, |key| job.accepts(key)) } else { Vec::new() };
        workspace.page_staging.deliver_pairs(device, parcels, stats, reject).await?;
        found.stats.add_time(Stage::Readback, start.elapsed());
        check_limit(found.keys.len() as u64, job.output.limit)
    }
}

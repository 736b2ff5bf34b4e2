//! Carries a job through the recorded core: submit, check, grow or page, read back.

use std::time::{Duration, Instant};

use bytemuck::{Pod, pod_read_unaligned};

use super::Device;
use super::build::{Builder, Scratch};
use super::capacity::Capacity;
use super::forest::{Forest, TreeSpec};
use super::kernels::LEAF_SIZE;
use super::layout::{PAIRS, Status, Tree, UNFINISHED};
use super::pages::{self, Page};
use super::readback::Staging;
use super::recorder::{Recorder, Slot};
use super::room::{Allotment, Fit, Room};
use super::sampling::{self, SampleSpec, Sampler};
use super::search::{Search, SearchSpec};
use super::upload::Uploaded;
use crate::job::sampling::{Sampled, Sampling, Ticket, Trial};
use crate::job::{Found, Job, check_limit};
use crate::{ContactGeometry, ContactKey, Error, Result, Stage, memory};

/// A search stops at this many pairs whatever the limit, so that its count cannot wrap.
const MAX_COUNTED_PAIRS: u64 = 1 << 30;

/// Trees and buffers that one query after another reuses.
#[derive(Default)]
pub(crate) struct Workspace {
    uploaded: Uploaded,
    forest: Forest,
    scratch: Scratch,
    search: Search,
    slot: Slot,
    report_staging: Staging,
    page_staging: Staging,
    room: Room,
    tally_room: Room,
    sampler: Sampler,
}

impl Workspace {
    fn room_for(&mut self, tally: &Option<Tally>) -> &mut Room {
        if tally.is_some() { &mut self.tally_room } else { &mut self.room }
    }
}

pub(crate) async fn run(
    device: &Device,
    workspace: &mut Workspace,
    job: &Job,
    mut found: Found,
) -> Result<Found> {
    found.keys.clear();
    found.geometry.clear();
    let start = Instant::now();
    workspace.uploaded.update(device, &job.input, &mut found.stats)?;
    found.stats.add_time(Stage::Upload, start.elapsed());

    let limit = Capacity::limit(&device.limits, job.output.geometry);
    let mut query = Query { device, job, limit, workspace, found, tally: None };
    match &job.sampling {
        Some(sampling) if !query.fits_in(sampling.budget).await? => query.sample(sampling).await?,
        _ => query.search_pages().await?,
    }
    Ok(query.found)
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
}

struct Query<'a> {
    device: &'a Device,
    job: &'a Job,
    limit: Capacity,
    workspace: &'a mut Workspace,
    found: Found,
    /// While it is set, searches only add to it.
    tally: Option<Tally>,
}

impl Query<'_> {
    /// Whether the exact answer takes at most `budget` pair tests.
    async fn fits_in(&mut self, budget: u64) -> Result<bool> {
        self.workspace.tally_room.aim_at(budget);
        self.tally = Some(Tally { count: 0, budget });
        let outcome = self.search_pages().await;
        self.tally = None;
        match outcome {
            Err(Error::TooManyContacts { .. }) => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }

    async fn search_pages(&mut self) -> Result<()> {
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
            }
        }
        if self.job.output.ordered && finished.len() > 1 {
            let start = Instant::now();
            pages::merge(&mut self.found, &finished)?;
            self.found.stats.add_time(Stage::Readback, start.elapsed());
        }
        Ok(())
    }

    /// Samples the trees that a tally has left. Everything fits, since the budget bounds it.
    async fn sample(&mut self, sampling: &Sampling) -> Result<()> {
        let Self { device, job, workspace, found, .. } = self;
        let Workspace { uploaded, forest, search, sampler, slot, .. } = workspace;
        sampling::check_fits(&device.limits, sampling)?;
        let encoder = device.guarded(|| {
            let mut encoder = device.encoder();
            Recorder::record(device, &mut encoder, slot, &mut found.stats, |recorder| {
                let trees = &forest.plan(recorder, job)?;
                search.clear_status(recorder);
                search.fit_output(recorder, sampling.room);
                sampler.record(recorder, &SampleSpec { job, sampling, uploaded, forest, trees, search });
                search.record_output(recorder, job, uploaded, sampling.room);
                Ok(())
            })
            .map(|()| encoder)
        })??;
        let (status, _) = self.submit(encoder).await?;
        self.read_page(&status, Some([status.trials, sampling.probes(), sampling.probe_tickets])).await
    }

    /// Runs the pipeline for one page, and sees whether everything fitted.
    async fn search(&mut self, page: &Page) -> Result<Outcome> {
        let job = self.job;
        let allotment = self.workspace.room_for(&self.tally).allot(job, page, self.limit);
        let (encoder, specs) = self.record(page, &allotment)?;
        let (status, trees) = self.submit(encoder).await?;
        if !self.workspace.forest.review(job, &specs, &status, &trees, &mut self.found.stats) {
            return Ok(Outcome::Retry);
        }
        let certain = status.appended[PAIRS].saturating_sub(status.borderline);
        match self.tally {
            Some(Tally { count, budget }) => check_limit(count + status.pair_tests, budget)?,
            None => check_limit(self.found.keys.len() as u64 + u64::from(certain), job.output.limit)?,
        }
        if status.flags == UNFINISHED {
            return Err(Error::Device { reason: "the driver cut a kernel's loop short".into() });
        }
        let walk = job.walks[page.walks.start];
        Ok(match self.workspace.room_for(&self.tally).review(job, page, &allotment, &status) {
            Fit::Fitted => Outcome::Fits(Box::new(status)),
            Fit::Retry => Outcome::Retry,
            Fit::Split(parts) => Outcome::Split(page.split(
                parts,
                trees[walk.queries].leaf_count,
                trees[walk.targets].leaf_count,
            )),
        })
    }

    /// Records the trees' updates, where they need any, and the search.
    fn record(
        &mut self,
        page: &Page,
        allotment: &Allotment,
    ) -> Result<(wgpu::CommandEncoder, Vec<TreeSpec>)> {
        let Self { device, job, limit, workspace, found, tally } = self;
        let is_tally = tally.is_some();
        let Workspace { uploaded, forest, scratch, search, slot, .. } = workspace;
        let Allotment { capacity, ref slices, .. } = *allotment;
        // Never within a page: pairs above the limit may be borderline, and fall to the referee.
        let allowed = job.output.limit - found.keys.len() as u64;
        let stop_above = allowed.clamp(limit.pairs.into(), MAX_COUNTED_PAIRS) as u32;
        device.guarded(|| {
            let mut encoder = device.encoder();
            let trees = Recorder::record(device, &mut encoder, slot, &mut found.stats, |recorder| {
                let trees = forest.plan(recorder, job)?;
                search.clear_status(recorder);
                let status = &search.status;
                Builder { job, uploaded, forest, status, scratch, leaf_size: LEAF_SIZE }
                    .record(recorder, &trees);
                search.record(
                    recorder,
                    &SearchSpec {
                        job,
                        uploaded,
                        forest,
                        trees: &trees,
                        page,
                        capacity,
                        slices,
                        stop_above,
                        is_tally,
                    },
                );
                Ok(trees)
            })?;
            Ok((encoder, trees))
        })?
    }

    /// Runs a recording, and reads what it reports of itself.
    async fn submit(&mut self, encoder: wgpu::CommandEncoder) -> Result<(Status, Vec<Tree>)> {
        let Workspace { forest, search, slot, report_staging, .. } = self.workspace;
        let stats = &mut self.found.stats;
        let sources = [
            (&search.status, size_of::<Status>()),
            (&forest.trees, self.job.sets.len() * size_of::<Tree>()),
            (&slot.timestamps, slot.timed.len() * size_of::<[u64; 2]>()),
        ];
        let read = |bytes: &[&[u8]]| {
            let ticks: Vec<[u64; 2]> = bytemuck::pod_collect_to_vec(bytes[2]);
            (pod_read_unaligned(bytes[0]), bytemuck::pod_collect_to_vec(bytes[1]), ticks)
        };
        let (status, trees, ticks) =
            report_staging.fetch(self.device, encoder, &sources, stats, read).await?;

        let period = f64::from(self.device.queue.get_timestamp_period());
        for (&stage, [start, end]) in slot.timed.iter().zip(ticks) {
            stats.add_time(stage, Duration::from_nanos((end.saturating_sub(start) as f64 * period) as u64));
        }
        Ok((status, trees))
    }

    /// Appends the page on the device to the results, less the pairs that the referee rejects.
    /// A sampled frame also gives how many trials, probes and tickets to read.
    async fn read_page(&mut self, status: &Status, sample_sizes: Option<[u32; 3]>) -> Result<()> {
        let Self { device, job, workspace, found, .. } = self;
        let Found { keys, geometry, stats, sampled, .. } = found;
        stats.pages += 1;
        stats.nodes_visited += status.nodes_visited;
        stats.pair_tests += status.pair_tests;
        stats.borderline_pairs += u64::from(status.borderline);
        *sampled = sample_sizes.map(|_| Sampled::default());
        if status.appended[PAIRS] == 0 && sampled.is_none() {
            return Ok(());
        }

        let (start, first, count) = (Instant::now(), keys.len(), status.appended[PAIRS] as usize);
        let Workspace { search, sampler, page_staging, .. } = workspace;
        let [trials, probes, tickets] = sample_sizes.unwrap_or_default().map(|count| count as usize);
        let sources = [
            (&search.pairs, count * size_of::<ContactKey>()),
            (&search.geometry, count * usize::from(job.output.geometry) * size_of::<ContactGeometry>()),
            (&sampler.trials, trials * size_of::<Trial>()),
            (&sampler.probes, probes * size_of::<Trial>()),
            (&sampler.tickets, tickets * size_of::<Ticket>()),
        ];
        let read = |bytes: &[&[u8]]| {
            if let Some(sampled) = sampled {
                append(&mut sampled.trials, bytes[2])?;
                append(&mut sampled.probes, bytes[3])?;
                append(&mut sampled.probe_tickets, bytes[4])?;
            }
            append(keys, bytes[0]).and(append(geometry, bytes[1]))
        };
        let encoder = device.guarded(|| device.encoder())?;
        page_staging.fetch(device, encoder, &sources, stats, read).await??;
        if status.borderline > 0 {
            found.retain_from(first, |_, key| {
                (!key.is_borderline() || job.referee(key)).then_some(key.settled())
            });
        }
        found.stats.add_time(Stage::Readback, start.elapsed());
        check_limit(found.keys.len() as u64, job.output.limit)
    }
}

fn append<T: Pod>(values: &mut Vec<T>, bytes: &[u8]) -> Result<()> {
    memory::reserve(values, bytes.len() / size_of::<T>())?;
    values.extend(bytes.chunks_exact(size_of::<T>()).map(pod_read_unaligned::<T>));
    Ok(())
}

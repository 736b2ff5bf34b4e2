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
use super::search::{Search, SearchSpec};
use super::upload::Uploaded;
use crate::job::{Found, Job};
use crate::{ContactGeometry, ContactKey, Error, Result, Stage, Stats, memory};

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
}

pub(crate) async fn run(
    device: &Device,
    workspace: &mut Workspace,
    job: &Job,
    mut found: Found,
) -> Result<Found> {
    found.keys.clear();
    found.geometry.clear();
    found.stats = Stats::default();
    let start = Instant::now();
    workspace.uploaded.update(device, &job.input, &mut found.stats)?;
    found.stats.add_time(Stage::Upload, start.elapsed());

    let limit = Capacity::limit(&device.limits, job.output.geometry);
    let mut query = Query { device, job, limit, workspace, found };
    let mut waiting = vec![Page::whole(0..job.walks.len())];
    let mut finished = Vec::new();
    while let Some(page) = waiting.pop() {
        match query.search(&page).await? {
            Outcome::Fits(status) => {
                let start = query.found.keys.len();
                query.read_page(&status).await?;
                finished.push(start..query.found.keys.len());
            }
            Outcome::Retry => waiting.push(page),
            Outcome::Split(parts) => waiting.extend(parts),
        }
    }

    let mut found = query.found;
    if job.output.ordered && finished.len() > 1 {
        let start = Instant::now();
        pages::merge(&mut found, &finished)?;
        found.stats.add_time(Stage::Readback, start.elapsed());
    }
    Ok(found)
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
}

impl Query<'_> {
    /// Runs the pipeline for one page, and sees whether everything fitted.
    async fn search(&mut self, page: &Page) -> Result<Outcome> {
        let job = self.job;
        let allotment = self.workspace.room.allot(job, page, self.limit);
        let (encoder, specs) = self.record(page, &allotment)?;
        let (status, trees) = self.submit(encoder).await?;
        if !self.workspace.forest.review(job, &specs, &status, &trees, &mut self.found.stats) {
            return Ok(Outcome::Retry);
        }
        let certain = status.appended[PAIRS].saturating_sub(status.borderline);
        job.output.check_limit(self.found.keys.len() as u64 + u64::from(certain))?;
        if status.flags == UNFINISHED {
            return Err(Error::Device { reason: "the driver cut a kernel's loop short".into() });
        }
        let walk = job.walks[page.walks.start];
        Ok(match self.workspace.room.review(job, page, &allotment, &status) {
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
        let Self { device, job, limit, workspace, found } = self;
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
                    &SearchSpec { job, uploaded, forest, trees: &trees, page, capacity, slices, stop_above },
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
        let mut sources = vec![
            (&search.status, size_of::<Status>()),
            (&forest.trees, self.job.sets.len() * size_of::<Tree>()),
        ];
        if !slot.timed.is_empty() {
            sources.push((&slot.timestamps, slot.timed.len() * size_of::<[u64; 2]>()));
        }
        let read = |bytes: &[&[u8]]| {
            let ticks: Vec<[u64; 2]> =
                bytes.get(2).copied().map(bytemuck::pod_collect_to_vec).unwrap_or_default();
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
    async fn read_page(&mut self, status: &Status) -> Result<()> {
        let Self { device, job, workspace, found, .. } = self;
        let Found { keys, geometry, stats } = found;
        stats.pages += 1;
        stats.nodes_visited += status.nodes_visited;
        stats.pair_tests += status.pair_tests;
        stats.borderline_pairs += u64::from(status.borderline);
        if status.appended[PAIRS] == 0 {
            return Ok(());
        }

        let (start, first, count) = (Instant::now(), keys.len(), status.appended[PAIRS] as usize);
        let mut sources = vec![(&workspace.search.pairs, count * size_of::<ContactKey>())];
        if job.output.geometry {
            sources.push((&workspace.search.geometry, count * size_of::<ContactGeometry>()));
        }
        let read = |bytes: &[&[u8]]| {
            append(keys, bytes[0])?;
            append(geometry, bytes.get(1).copied().unwrap_or_default())
        };
        let encoder = device.guarded(|| device.encoder())?;
        workspace.page_staging.fetch(device, encoder, &sources, stats, read).await??;
        if status.borderline > 0 {
            found.retain_from(first, |_, key| {
                (!key.is_borderline() || job.referee(key)).then_some(key.settled())
            });
        }
        found.stats.add_time(Stage::Readback, start.elapsed());
        job.output.check_limit(found.keys.len() as u64)
    }
}

fn append<T: Pod>(values: &mut Vec<T>, bytes: &[u8]) -> Result<()> {
    memory::reserve(values, bytes.len() / size_of::<T>())?;
    values.extend(bytes.chunks_exact(size_of::<T>()).map(pod_read_unaligned::<T>));
    Ok(())
}

//! Carries a job through the recorded core: submit, check, grow or page, read back.

use std::time::{Duration, Instant};

use bytemuck::{Pod, pod_read_unaligned};

use super::Device;
use super::buffer::{Growing, STORAGE};
use super::capacity::{Capacity, leaf_capacities};
use super::device::Pipelines;
use super::kernels::LEAF_SIZE;
use super::layout::{MAX_TREES, STOPPED, Status, Tree, UNFINISHED};
use super::pages::{self, Page};
use super::readback::Staging;
use super::recorder::{Recorder, Slot};
use super::search::{Search, SearchSpec};
use super::tree::{Forest, TreeSpec};
use crate::geometry::referee;
use crate::query::{Elements, Found, Job};
use crate::{ContactGeometry, ContactKey, Error, Result, Stage, Stats, memory};

/// A search stops at this many pairs whatever the limit, so that its count cannot wrap.
const MAX_COUNTED_PAIRS: u64 = 1 << 30;

/// Buffers that one query after another reuses, and the room that earlier ones needed.
#[derive(Default)]
pub(crate) struct Workspace {
    elements: Growing,
    forest: Forest,
    search: Search,
    slot: Slot,
    report_staging: Staging,
    page_staging: Staging,
    leaves_needed: [u32; MAX_TREES],
    capacity: Capacity,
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
    let pipelines = device.pipelines(job.elements.shape())?;
    let limit = Capacity::limit(&device.limits, job.geometry);
    let mut query = Query { device, pipelines, job, limit, built: None, workspace, found };
    query.upload()?;

    let mut waiting = vec![Page::WHOLE];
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
    Fits(Status),
    /// Capacities were raised.
    Retry,
    Split(Vec<Page>),
}

struct Query<'a> {
    device: &'a Device,
    pipelines: Pipelines,
    job: &'a Job,
    limit: Capacity,
    /// The trees on the device, once they are known to be whole.
    built: Option<Vec<TreeSpec>>,
    workspace: &'a mut Workspace,
    found: Found,
}

impl Query<'_> {
    fn upload(&mut self) -> Result<()> {
        let Self { device, job, workspace, found, .. } = self;
        let (start, bytes) = (Instant::now(), job.elements.bytes());
        device.guarded(|| {
            workspace.elements.fit(device, &mut found.stats, bytes.len() as u64, STORAGE);
            device.queue.write_buffer(workspace.elements.get(), 0, bytes);
        })?;
        found.stats.add_time(Stage::Upload, start.elapsed());
        Ok(())
    }

    /// Runs the pipeline for one page, and sees whether everything fitted.
    async fn search(&mut self, page: &Page) -> Result<Outcome> {
        let specs = match &self.built {
            Some(specs) => specs.clone(),
            None => self.tree_specs()?,
        };
        let guess = Capacity::guess(self.job.sets.iter().map(ExactSizeIterator::len).sum());
        let capacity = self.workspace.capacity.max(guess).min(self.limit);
        let encoder = self.record(&specs, page, capacity)?;
        let (status, trees) = self.submit(encoder).await?;

        let trees = &trees[..specs.len()];
        if self.built.is_none() {
            self.workspace.leaves_needed =
                std::array::from_fn(|tree| trees.get(tree).map_or(0, |tree| tree.leaves_needed));
            if trees.iter().any(|tree| tree.leaf_count == 0) {
                return Ok(Outcome::Retry);
            }
            self.built = Some(specs);
        }
        let certain = status.pairs.saturating_sub(status.borderline);
        self.job.output.check_limit(self.found.keys.len() as u64 + u64::from(certain))?;

        let needed = Capacity { pairs: status.pairs, work: status.work.into_iter().fold(0, u32::max) };
        if status.flags == 0 && capacity.holds(needed) {
            return Ok(Outcome::Fits(status));
        }
        if status.flags == UNFINISHED {
            return Err(Error::Device { reason: "the driver cut a kernel's loop short".into() });
        }
        self.workspace.capacity = capacity.max(needed.with_headroom()).min(self.limit);
        if status.flags & STOPPED == 0 && !capacity.holds(needed) && self.limit.holds(needed) {
            return Ok(Outcome::Retry);
        }
        let parts = self.limit.times_to_hold(needed.with_headroom()).max(2);
        Ok(Outcome::Split(page.split(parts, trees[0].leaf_count, trees[trees.len() - 1].leaf_count)))
    }

    fn tree_specs(&self) -> Result<Vec<TreeSpec>> {
        let counts: Vec<_> = self.job.sets.iter().map(|set| set.len() as u32).collect();
        let capacities = leaf_capacities(&self.device.limits, &counts, &self.workspace.leaves_needed)?;
        let spec = |(elements, leaf_capacity)| TreeSpec { elements, leaf_size: LEAF_SIZE, leaf_capacity };
        Ok(self.job.sets.iter().cloned().zip(capacities).map(spec).collect())
    }

    fn record(
        &mut self,
        trees: &[TreeSpec],
        page: &Page,
        capacity: Capacity,
    ) -> Result<wgpu::CommandEncoder> {
        let Self { device, pipelines, job, limit, built, workspace, found } = self;
        let Workspace { elements, forest, search, slot, .. } = workspace;
        let allowed = job.output.limit - found.keys.len() as u64;
        let spec = SearchSpec {
            trees,
            page,
            capacity,
            margin: job.margin,
            // Never within a page: pairs above the limit may be borderline, and fall to the referee.
            stop_above: allowed.clamp(limit.pairs.into(), MAX_COUNTED_PAIRS) as u32,
            ordered: job.output.ordered,
            geometry: job.geometry,
        };
        device.guarded(|| {
            let mut encoder = device.encoder();
            Recorder::record(device, pipelines, &mut encoder, slot, &mut found.stats, |recorder| {
                if built.is_none() {
                    forest.build(recorder, elements, job.elements.shape(), trees);
                }
                search.record(recorder, forest, elements, &spec);
            });
            encoder
        })
    }

    /// Runs a recording, and reads what it reports of itself.
    async fn submit(&mut self, encoder: wgpu::CommandEncoder) -> Result<(Status, [Tree; MAX_TREES])> {
        let Workspace { forest, search, slot, report_staging, .. } = self.workspace;
        let stats = &mut self.found.stats;
        let mut sources =
            vec![(&search.status, size_of::<Status>()), (&forest.trees, size_of::<[Tree; MAX_TREES]>())];
        if !slot.timed.is_empty() {
            sources.push((&slot.timestamps, slot.timed.len() * size_of::<[u64; 2]>()));
        }
        let read = |bytes: &[&[u8]]| {
            let ticks: Vec<[u64; 2]> =
                bytes.get(2).copied().map(bytemuck::pod_collect_to_vec).unwrap_or_default();
            (pod_read_unaligned(bytes[0]), pod_read_unaligned(bytes[1]), ticks)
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
        if status.pairs == 0 {
            return Ok(());
        }

        let (start, first, count) = (Instant::now(), keys.len(), status.pairs as usize);
        let mut sources = vec![(&workspace.search.pairs, count * size_of::<ContactKey>())];
        if job.geometry {
            sources.push((&workspace.search.geometry, count * size_of::<ContactGeometry>()));
        }
        let read = |bytes: &[&[u8]]| {
            append(keys, bytes[0])?;
            append(geometry, bytes.get(1).copied().unwrap_or_default())
        };
        let encoder = device.guarded(|| device.encoder())?;
        workspace.page_staging.fetch(device, encoder, &sources, stats, read).await??;
        if status.borderline > 0 {
            settle(job, found, first);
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

/// Puts the borderline pairs from `first` on to the referee, and drops those that it rejects.
fn settle(job: &Job, Found { keys, geometry, .. }: &mut Found, first: usize) {
    let Elements::Spheres(spheres) = &job.elements else {
        return;
    };
    let touches = |key: ContactKey| {
        referee::spheres_touch(spheres[key.a() as usize], spheres[key.b() as usize], job.margin)
    };
    let mut kept = first;
    for place in first..keys.len() {
        if !keys[place].is_borderline() || touches(keys[place]) {
            keys[kept] = keys[place].settled();
            if job.geometry {
                geometry[kept] = geometry[place];
            }
            kept += 1;
        }
    }
    keys.truncate(kept);
    geometry.truncate(kept);
}

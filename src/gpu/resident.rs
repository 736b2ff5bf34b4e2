//! Records a search into the caller's encoder, from the caller's buffers, and leaves its contacts on the device.

use std::sync::Arc;

use bytemuck::{pod_collect_to_vec, pod_read_unaligned};
use wgpu::BufferUsages;

use super::Device;
use super::buffer::{Growing, STORAGE};
use super::build::{Builder, Scratch};
use super::capacity::{Capacity, binding_limit};
use super::forest::Forest;
use super::kernels::{Kernel, LEAF_SIZE};
use super::layout::{LoadParams, PublishParams, Published, Status, Tree};
use super::pages::Page;
use super::query::MAX_COUNTED_PAIRS;
use super::readback::Staging;
use super::recorder::{Recorder, Size, Slot};
use super::room::{Allotment, Room};
use super::search::{Search, SearchSpec};
use super::timestamps::{Timer, Timing};
use super::upload::Uploaded;
use crate::geometry::sphere::Sphere;
use crate::job::{Found, Input, Job, Output};
use crate::runner::Pool;
use crate::{ContactGeometry, ContactKey, Error, Pending, Result, Stage, Stats, memory};

const WORD: u64 = size_of::<u32>() as u64;

/// Where a body's positions lie. The offset and stride are whole words, and the buffer holds them all.
pub(crate) struct Source<'a> {
    pub buffer: &'a wgpu::Buffer,
    pub offset: u64,
    pub stride: u64,
    pub vertices: std::ops::Range<usize>,
}

pub(crate) struct Resident {
    device: Arc<Device>,
    pub capacity: u32,
    output: Output,
    uploaded: Uploaded,
    scratch: Scratch,
    search: Search,
    forest: Forest,
    room: Room,
    slot: Slot,
    published: Growing,
    staging: Pool<Staging>,
    last: Option<Arc<Recorded>>,
}

/// A recording's job, less its vertices, and the room that it had.
struct Recorded {
    job: Job,
    vertices: usize,
    allotment: Allotment,
    /// From 1. It wraps.
    number: u32,
    /// Its keys and geometry, which making room may replace before they are read.
    output: [Growing; 2],
    timer: Timer,
}

/// What a recording left of itself.
#[derive(Clone)]
pub(crate) struct Report {
    pub published: Published,
    status: Status,
    trees: Vec<Tree>,
    recorded: Arc<Recorded>,
}

impl Report {
    pub fn bad_vertex(&self) -> Option<u32> {
        (self.status.bad_vertex != 0).then_some(!self.status.bad_vertex)
    }
}

impl Resident {
    pub fn new(device: Arc<Device>, output: Output, capacity: u64) -> Result<Self> {
        let mut resident = Self {
            device,
            capacity: 0,
            output,
            uploaded: Uploaded::default(),
            scratch: Scratch::default(),
            search: Search::default(),
            forest: Forest::default(),
            room: Room::default(),
            slot: Slot::shared(),
            published: Growing::default(),
            staging: Pool::default(),
            last: None,
        };
        resident.fit_output(capacity, capacity)?;
        Ok(resident)
    }

    pub fn buffers(&self) -> [&wgpu::Buffer; 3] {
        [&self.published, &self.search.pairs, &self.search.geometry].map(Growing::get)
    }

    fn limit(&self) -> Capacity {
        Capacity::limit(&self.device.limits, &Job { output: self.output, ..Job::default() })
    }

    fn fit_output(&mut self, needed: u64, wanted: u64) -> Result<()> {
        let (limit, most) = (self.limit().pairs.into(), self.output.limit);
        if needed > limit {
            return Err(Error::TooLarge { what: "contacts left on the GPU", needed, limit });
        }
        let (Self { device, search, published, output, .. }, capacity) =
            (&mut *self, wanted.min(most).clamp(1, limit));
        let described = if output.geometry { capacity } else { 1 };
        device.guarded(|| {
            let stats = &mut Stats::default();
            published.fit(device, stats, size_of::<Published>() as u64, STORAGE | BufferUsages::INDIRECT);
            search.pairs.fit(device, stats, capacity * size_of::<ContactKey>() as u64, STORAGE);
            search.geometry.fit(device, stats, described * size_of::<ContactGeometry>() as u64, STORAGE);
        })?;
        self.capacity = capacity as u32;
        Ok(())
    }

    pub fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        job: Job,
        sources: &[Source<'_>],
    ) -> Result<Stats> {
        let (mut stats, page, device) =
            (Stats::default(), Page::whole(0..job.walks.len()), Arc::clone(&self.device));
        let loads = sources.iter().map(|source| source.bound(&device)).collect::<Result<Vec<_>>>()?;
        self.room.expect(&job, self.capacity);
        let mut allotment = self.room.allot(&job, &page, self.limit());
        allotment.capacity.pairs = self.capacity;
        if !job.is_empty() || !loads.is_empty() {
            self.uploaded.update(&device, &job.input, &mut stats)?;
        }
        let Self { uploaded, scratch, search, forest, slot, published, .. } = self;
        let Allotment { capacity, ref slices, .. } = allotment;
        let stop_above = job.output.limit.clamp(capacity.pairs.into(), MAX_COUNTED_PAIRS) as u32;
        let stages = |recorder: &mut Recorder<'_>| {
            let trees = forest.plan(recorder, &job)?;
            search.clear_status(recorder);
            for (words, values) in &loads {
                let (params, each_vertex) = (recorder.params(*values), Size::Threads(values.count));
                recorder.stage(Stage::Keys).dispatch(
                    Kernel::Load,
                    each_vertex,
                    &[&params, words, &uploaded.input, &search.status],
                );
            }
            if !job.is_empty() {
                let (job, status, page) = (&job, &search.status, &page);
                Builder { job, uploaded, forest, status, scratch, leaf_size: LEAF_SIZE }
                    .record(recorder, &trees);
                let spec = SearchSpec {
                    job,
                    uploaded,
                    forest,
                    trees: &trees,
                    page,
                    capacity,
                    slices,
                    stop_above,
                    is_tally: false,
                };
                search.record(recorder, &spec);
            }
            let walked = (0..job.sets.len()).map(|set| u32::from(job.walks_over(set)) << set).sum();
            let params = recorder.params(PublishParams { capacity: capacity.pairs, trees: walked });
            recorder.stage(Stage::Order).dispatch(
                Kernel::Publish,
                Size::Row(1),
                &[&params, &forest.trees, &search.status, published],
            );
            Ok(trees)
        };
        let timing = if job.times_kernels { Timing::Kernels } else { Timing::Nothing };
        let trees = device.guarded(|| Recorder::record(&device, encoder, slot, timing, &mut stats, stages));
        let trees = trees.inspect_err(|_| slot.bind_groups.clear())??;
        stats.kernels_untimed = true;
        self.forest.assume_sound(&job, &trees, &mut stats);
        // Keeping the vertices would make the scene copy them at its next change.
        let (vertices, Input { tables, solids, period, .. }) = (job.input.vertices.len(), job.input);
        let job = Job { input: Input { tables, solids, period, ..Input::default() }, ..job };
        let number = self.last.as_ref().map_or(1, |last| last.number.wrapping_add(1));
        let output = [&self.search.pairs, &self.search.geometry].map(Growing::clone);
        let timer = self.slot.timer.clone();
        self.last = Some(Arc::new(Recorded { job, vertices, allotment, number, output, timer }));
        Ok(stats)
    }

    /// Returns whether the output buffers may have been replaced.
    pub fn make_room(&mut self, Report { published, status, trees, recorded }: &Report) -> Result<bool> {
        let (Recorded { job, allotment, .. }, needed) = (&**recorded, u64::from(published.most_needed));
        crate::job::check_limit(needed, job.output.limit)?;
        if published.flags != 0 {
            self.forest.make_room(job, trees);
            self.room.review(job, &Page::whole(0..job.walks.len()), allotment, status);
        }
        let grows = needed > self.capacity.into();
        if grows {
            self.fit_output(needed, needed + needed / 4)?;
        }
        Ok(grows)
    }

    /// Copies what the last recording left. With `whole`, that includes its contacts, settled by the referee.
    pub fn start_reading(&self, whole: bool) -> Pending<(Report, Found)> {
        let Some(recorded) = self.last.clone() else {
            return Pending::ready(Err(Error::Unsupported {
                what: "reading resident contacts before any are recorded",
            }));
        };
        // Their number is not known yet, and the next frame may follow at once.
        let rows = if whole && !recorded.job.is_empty() {
            [recorded.allotment.capacity.pairs as usize, recorded.vertices]
        } else {
            [0; 2]
        };
        let sources = [
            (&self.published, size_of::<Published>()),
            (&self.search.status, size_of::<Status>()),
            (&self.forest.trees, recorded.job.sets_in_use() * size_of::<Tree>()),
            (&recorded.output[0], rows[0] * size_of::<ContactKey>()),
            (&recorded.output[1], rows[0] * size_of::<ContactGeometry>() * usize::from(self.output.geometry)),
            (&self.uploaded.input, rows[1] * size_of::<Sphere>()),
            recorded.timer.source(),
        ];
        let (device, pool, sources) = (
            Arc::clone(&self.device),
            self.staging.clone(),
            sources.map(|(buffer, size)| (buffer.clone(), size)),
        );
        Pending::start(async move {
            let (mut staging, mut stats) = (pool.take(), Stats::default());
            let read = |bytes: &[&[u8]]| {
                let (published, status) = (pod_read_unaligned(bytes[0]), pod_read_unaligned(bytes[1]));
                let report = Report { published, status, trees: pod_collect_to_vec(bytes[2]), recorded };
                if report.published.recordings != report.recorded.number {
                    return Err(Error::Unsupported {
                        what: "reading resident contacts before every recording is submitted",
                    });
                }
                settled(&report, [bytes[3], bytes[4], bytes[5]])
                    .map(|found| (report, found, bytes[6].to_vec()))
            };
            let (encoder, sources) = (
                device.guarded(|| device.encoder())?,
                sources.each_ref().map(|(buffer, size)| (buffer, *size)),
            );
            let (report, found, ticks) =
                staging.fetch(&device, encoder, &sources, &mut stats, read).await??;
            pool.put(staging);
            let Status { nodes_visited, pair_tests, borderline, .. } = report.status;
            (stats.nodes_visited, stats.pair_tests, stats.borderline_pairs) =
                (nodes_visited, pair_tests, borderline.into());
            report.recorded.timer.report(&ticks, device.queue.get_timestamp_period(), &mut stats);
            Ok((report, Found { stats, ..found }))
        })
    }
}

fn settled(
    Report { published, status, recorded, .. }: &Report,
    [keys, geometry, vertices]: [&[u8]; 3],
) -> Result<Found> {
    fn first<T: bytemuck::Pod>(count: usize, bytes: &[u8]) -> Result<Vec<T>> {
        let mut values = Vec::new();
        memory::extend(&mut values, bytes.chunks_exact(size_of::<T>()).take(count).map(pod_read_unaligned))?;
        Ok(values)
    }
    let count = published.count as usize;
    let mut found =
        Found { keys: first(count, keys)?, geometry: first(count, geometry)?, ..Found::default() };
    if status.borderline > 0 {
        let Job { input: Input { tables, solids, period, .. }, margin, output, .. } = &recorded.job;
        let vertices = Arc::new(first(usize::MAX, vertices)?);
        let input = Input {
            vertices,
            tables: tables.clone(),
            solids: solids.clone(),
            period: *period,
            ..Input::default()
        };
        Job { input, margin: *margin, output: *output, ..Job::default() }.settle_borderline(&mut found);
    }
    Ok(found)
}

impl<'a> Source<'a> {
    fn bound(&self, device: &Device) -> Result<(wgpu::BufferBinding<'a>, LoadParams)> {
        let within = self.offset % u64::from(device.limits.min_storage_buffer_offset_alignment);
        let (needed, limit) = (
            within + (self.vertices.len() as u64 - 1) * self.stride + 3 * WORD,
            binding_limit(&device.limits),
        );
        if needed > limit {
            return Err(Error::TooLarge { what: "bytes of a body's positions", needed, limit });
        }
        let values = LoadParams {
            first_word: (within / WORD) as u32,
            stride: (self.stride / WORD) as u32,
            first_vertex: self.vertices.start as u32,
            count: self.vertices.len() as u32,
        };
        Ok((
            wgpu::BufferBinding {
                buffer: self.buffer,
                offset: self.offset - within,
                size: wgpu::BufferSize::new(needed),
            },
            values,
        ))
    }
}

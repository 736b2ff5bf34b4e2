//! Carries rays and shapes through the pipeline, in dispatches whose hits and work items fit.

use std::ops::Range;
use std::time::Instant;

use bytemuck::{cast_slice, pod_collect_to_vec, pod_read_unaligned};
use rayon::prelude::*;

use super::{Driver, Report, cut_short};
use crate::gpu::cast::{CastDispatch, QuerySource, Starts};
use crate::gpu::layout::{CastLoadParams, PAIRS, Status, Subtree, UNFINISHED};
use crate::gpu::pipeline::Query;
use crate::gpu::runtime::buffer::STORAGE;
use crate::gpu::runtime::recorder::Bind;
use crate::gpu::runtime::staging::append;
use crate::gpu::runtime::upload;
use crate::job::cast::{CastBatch, HitMode, HitTest, PackedHit, PackedRay, QueryShape, rank_hits};
use crate::job::{Found, Job, check_limit};
use crate::types::{Result, Stage, memory};

/// An invocation appends under 2^12 hits, so no count wraps.
const MAX_BATCH: usize = 1 << 20;

/// The part of a batch that is on the device.
struct Chunk<'a> {
    batch: &'a CastBatch,
    /// Among its query shapes, or its rays.
    places: Range<usize>,
    /// Whether they are rays that the device has yet to sort. It does that once, since work items name them by their place.
    is_unloaded: bool,
}

impl Chunk<'_> {
    /// Only rays have them.
    fn slots(&self) -> Range<u32> {
        if self.batch.rays.is_some() { self.places.start as u32..self.places.end as u32 } else { 0..0 }
    }

    /// That of a hit that is [borderline](PackedHit::is_borderline).
    fn query_shape(&self, hit: &PackedHit) -> QueryShape {
        match &self.batch.rays {
            Some(rays) => rays.query_shape(hit.query),
            None => self.batch.query_shapes[self.places.start + hit.query as usize],
        }
    }
}

impl Driver<'_> {
    pub(super) async fn cast(&mut self, batch: &CastBatch) -> Result<()> {
        // Slots leave half the buffer of hits for those that are appended.
        let size = if batch.rays.is_some() { 2 * size_of::<PackedHit>() } else { size_of::<QueryShape>() };
        let at_once = MAX_BATCH.min(self.bytes_each() as usize / size);
        let count = batch.rays.as_ref().map_or(batch.query_shapes.len(), |rays| rays.packed.len());
        for first in (0..count).step_by(at_once) {
            let mut chunk =
                Chunk { batch, places: first..count.min(first + at_once), is_unloaded: batch.rays.is_some() };
            self.upload_chunk(&chunk)?;
            let mut waiting = vec![Starts::QueryShapes(0..chunk.places.len())];
            while let Some(starts) = waiting.pop() {
                waiting.extend(self.run_dispatch(&mut chunk, starts, at_once).await?);
            }
        }
        Ok(())
    }

    fn upload_chunk(&mut self, Chunk { batch, places, .. }: &Chunk<'_>) -> Result<()> {
        let (Self { device, workspace, found, .. }, start) = (self, Instant::now());
        let (buffer, bytes): (_, &[u8]) = match &batch.rays {
            Some(rays) => (&mut workspace.rays, cast_slice(&rays.packed[places.clone()])),
            None => {
                (&mut workspace.pipeline.casts.query_shapes, cast_slice(&batch.query_shapes[places.clone()]))
            }
        };
        device.guarded(|| {
            buffer.fit(device, &mut found.stats, bytes.len() as u64, STORAGE);
            upload::write(device, buffer, 0, bytes);
        })?;
        found.stats.add_time(Stage::Upload, start.elapsed());
        Ok(())
    }

    /// The most that each of a batch's buffers may take.
    fn bytes_each(&self) -> u64 {
        self.workspace.budget.bytes_for_casts(&self.device.limits)
    }

    /// Returns the dispatches that are left to do in its place, of at most `at_once` invocations each.
    async fn run_dispatch(
        &mut self,
        chunk: &mut Chunk<'_>,
        starts: Starts,
        at_once: usize,
    ) -> Result<Vec<Starts>> {
        let (job, batch, slots, bytes) = (self.job, chunk.batch, chunk.slots(), self.bytes_each());
        let fitting = |size: usize| (bytes / size as u64) as u32;
        let max = [fitting(size_of::<PackedHit>()) - slots.len() as u32, fitting(2 * size_of::<Subtree>())];
        let ([hits, work], usual) =
            (self.workspace.cast_capacities, starts.len() as u32 / if slots.is_empty() { 1 } else { 16 });
        let capacity = [hits.max(usual + 1024).min(max[0]), work.max(1024).min(max[1])];
        let rays = self.workspace.rays.clone();
        let source =
            batch.rays.as_ref().filter(|_| std::mem::take(&mut chunk.is_unloaded)).map(|own| QuerySource {
                words: rays.binding(),
                params: CastLoadParams {
                    stride: (size_of::<PackedRay>() / size_of::<u32>()) as u32,
                    count: slots.len() as u32,
                    first_query: slots.start,
                    is_cast: 1,
                    is_unit: 1,
                    world: own.world,
                    mask: u32::MAX,
                    ..CastLoadParams::default()
                },
            });
        let [hit_capacity, item_capacity] = capacity;
        let dispatch = CastDispatch { batch, starts: &starts, hit_capacity, item_capacity, slots, source };
        let Some(Report { status, .. }) = self.run_pipeline(Query::Cast(dispatch)).await? else {
            return Ok(vec![starts]);
        };
        if status.flags & UNFINISHED != 0 {
            return Err(cut_short());
        }
        let needed = [status.appended[PAIRS], status.work[0]];
        let limit = if batch.mode == HitMode::All { job.output.limit } else { u64::MAX };
        check_limit(self.found.hits.len() as u64 + u64::from(needed[0] - status.borderline), limit)?;
        if needed[0] > capacity[0] || needed[1] > capacity[1] {
            self.workspace.cast_capacities = [0, 1].map(|at| capacity[at].max(needed[at] + needed[at] / 4));
            return Ok(if needed[0] > max[0] || needed[1] > max[1] {
                starts.halves().into()
            } else {
                vec![starts]
            });
        }
        let items = self.read_hits(chunk, &status, matches!(starts, Starts::QueryShapes(_))).await?;
        check_limit(self.found.hits.len() as u64, limit)?;
        Ok(items.chunks(at_once).map(|items| Starts::Items(items.to_vec())).collect())
    }

    /// Adds a dispatch's hits to the results, and returns its work items.
    async fn read_hits(
        &mut self,
        chunk: &Chunk<'_>,
        status: &Status,
        fills_slots: bool,
    ) -> Result<Vec<Subtree>> {
        let (Self { device, job, workspace, found: Found { hits, stats, .. }, .. }, start) =
            (self, Instant::now());
        stats.pages += 1;
        stats.nodes_visited += status.nodes_visited;
        stats.pair_tests += status.pair_tests;
        stats.borderline_pairs += u64::from(status.borderline);
        let [slots, appended] = [chunk.slots().len(), status.appended[PAIRS] as usize]
            .map(|count| count * size_of::<PackedHit>());
        let (filled, buffers) = (if fills_slots { slots } else { 0 }, &workspace.pipeline.casts);
        let sources = [
            (&buffers.hits, if appended > 0 { slots + appended } else { filled }),
            (&buffers.items, status.work[0] as usize * size_of::<Subtree>()),
        ];
        if sources.iter().all(|&(_, size)| size == 0) {
            return Ok(Vec::new());
        }
        let read = |bytes: &[&[u8]]| {
            let mut others = Vec::new();
            let into = if filled > 0 { &mut others } else { &mut *hits };
            let (first, began) = (into.len(), Instant::now());
            append(into, bytes[0].get(slots..).unwrap_or_default(), &[], |hit| hit)?;
            if status.borderline > 0 {
                settle_borderline(job, chunk, into, first)?;
            }
            let settling = began.elapsed();
            merge_slots(hits, &bytes[0][..filled], others).map(|()| (pod_collect_to_vec(bytes[1]), settling))
        };
        let encoder = device.guarded(|| device.encoder())?;
        let (items, settling) =
            workspace.page_staging.fetch(device, encoder, &sources, stats, read).await??;
        let settling = if status.borderline > 0 { settling } else { Default::default() };
        stats.add_time(Stage::Referee, settling);
        stats.add_time(Stage::Readback, start.elapsed() - settling);
        Ok(items)
    }
}

/// Adds for each query the better of its slot's hit and its best among the `others`, in order.
fn merge_slots(hits: &mut Vec<PackedHit>, slots: &[u8], mut others: Vec<PackedHit>) -> Result<()> {
    rank_hits(&mut others, 1);
    let (slots, mut others) =
        (slots.as_chunks::<{ size_of::<PackedHit>() }>().0, others.into_iter().peekable());
    memory::reserve(hits, slots.len())?;
    // A slot with no hit has no normal.
    for mut hit in
        slots.iter().map(|slot| pod_read_unaligned::<PackedHit>(slot)).filter(|hit| !hit.is_borderline())
    {
        while let Some(other) = others.next_if(|other| other.query <= hit.query) {
            if other.query < hit.query {
                hits.push(other);
            } else if other.rank() < hit.rank() {
                hit = other;
            }
        }
        hits.push(hit);
    }
    hits.extend(others);
    Ok(())
}

/// Replaces the borderline hits from `first` on by those of them that the host finds, and that may be wanted.
fn settle_borderline(job: &Job, chunk: &Chunk<'_>, hits: &mut Vec<PackedHit>, first: usize) -> Result<()> {
    let (mut borderline, &CastBatch { is_cast, mode, wanted, .. }) = (Vec::new(), chunk.batch);
    memory::reserve(&mut borderline, hits.len() - first)?;
    borderline.extend(hits.extract_if(first.., |hit| hit.is_borderline()));
    let settled = memory::collect(borderline.par_iter().with_min_len(256).map(|hit| {
        let (query_shape, (kind, id)) = (&chunk.query_shape(hit), hit.feature());
        let ray = query_shape.ray(is_cast);
        HitTest { input: &job.input, query_shape, ray: ray.as_ref(), is_cast }.hit(
            kind,
            id,
            None,
            query_shape.reach,
        )
    }))?;
    borderline.clear();
    borderline.extend(settled.into_iter().flatten());
    if mode != HitMode::All {
        rank_hits(&mut borderline, wanted);
    }
    hits.append(&mut borderline);
    Ok(())
}

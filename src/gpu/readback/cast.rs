//! Carries rays and shapes through the pipeline, in dispatches whose hits and work items fit.

use std::time::Instant;

use bytemuck::cast_slice;
use rayon::prelude::*;

use super::{Driver, Report, cut_short};
use crate::gpu::cast::{CastDispatch, Starts};
use crate::gpu::layout::{PAIRS, Status, Subtree, UNFINISHED};
use crate::gpu::pipeline::Query;
use crate::gpu::runtime::buffer::STORAGE;
use crate::gpu::runtime::staging::Readback;
use crate::job::cast::{CastBatch, HitMode, HitTest, PackedHit, QueryShape, rank_hits};
use crate::job::{Found, Job, check_limit};
use crate::types::{Result, Stage, memory};

/// An invocation appends under 2^12 hits, so no count wraps.
const MAX_BATCH: usize = 1 << 20;

impl Driver<'_> {
    pub(super) async fn cast(&mut self, batch: &CastBatch) -> Result<()> {
        let at_once = MAX_BATCH.min(self.bytes_each() as usize / size_of::<QueryShape>());
        for query_shapes in batch.query_shapes.chunks(at_once) {
            let (Self { device, workspace, found, .. }, start) = (&mut *self, Instant::now());
            device.guarded(|| {
                let buffer = &mut workspace.pipeline.casts.query_shapes;
                buffer.fit(device, &mut found.stats, size_of_val(query_shapes) as u64, STORAGE);
                device.queue.write_buffer(buffer.get(), 0, cast_slice(query_shapes));
            })?;
            found.stats.add_time(Stage::Upload, start.elapsed());
            let mut waiting = vec![Starts::QueryShapes(0..query_shapes.len())];
            while let Some(starts) = waiting.pop() {
                waiting.extend(self.run_dispatch(batch, query_shapes, starts, at_once).await?);
            }
        }
        Ok(())
    }

    /// The most that each of a batch's buffers may take.
    fn bytes_each(&self) -> u64 {
        self.workspace.budget.bytes_for_casts(&self.device.limits)
    }

    /// Returns the dispatches that are left to do in its place, of at most `at_once` invocations each.
    /// `query_shapes` are those on the device.
    async fn run_dispatch(
        &mut self,
        batch: &CastBatch,
        query_shapes: &[QueryShape],
        starts: Starts,
        at_once: usize,
    ) -> Result<Vec<Starts>> {
        let (job, count, bytes) = (self.job, starts.len() as u32, self.bytes_each());
        let max = [size_of::<PackedHit>(), 2 * size_of::<Subtree>()].map(|size| (bytes / size as u64) as u32);
        let [hits, work] = self.workspace.cast_capacities;
        let capacity = [hits.max(count + 1024).min(max[0]), work.max(1024).min(max[1])];
        let dispatch =
            CastDispatch { batch, starts: &starts, hit_capacity: capacity[0], item_capacity: capacity[1] };
        let Some(Report { status, .. }) = self.run_pipeline(Query::Cast(dispatch)).await? else {
            return Ok(vec![starts]);
        };
        if status.flags & UNFINISHED != 0 {
            return Err(cut_short());
        }
        let needed = [status.appended[PAIRS], status.work[0]];
        let (first, limit) =
            (self.found.hits.len(), if batch.mode == HitMode::All { job.output.limit } else { u64::MAX });
        check_limit(first as u64 + u64::from(needed[0] - status.borderline), limit)?;
        if needed[0] > capacity[0] || needed[1] > capacity[1] {
            self.workspace.cast_capacities = [0, 1].map(|at| capacity[at].max(needed[at] + needed[at] / 4));
            return Ok(if needed[0] > max[0] || needed[1] > max[1] {
                starts.halves().into()
            } else {
                vec![starts]
            });
        }
        let items = self.read_hits(&status).await?;
        if status.borderline > 0 {
            let Found { hits, stats, .. } = &mut self.found;
            stats.timed(Stage::Referee, || settle_borderline(job, batch, query_shapes, hits, first))?;
            check_limit(hits.len() as u64, limit)?;
        }
        Ok(items.chunks(at_once).map(|items| Starts::Items(items.to_vec())).collect())
    }

    async fn read_hits(&mut self, status: &Status) -> Result<Vec<Subtree>> {
        let (Self { device, workspace, found, .. }, start, mut items) = (self, Instant::now(), Vec::new());
        found.stats.pages += 1;
        found.stats.nodes_visited += status.nodes_visited;
        found.stats.pair_tests += status.pair_tests;
        found.stats.borderline_pairs += u64::from(status.borderline);
        if status.appended[PAIRS] + status.work[0] > 0 {
            let buffers = &workspace.pipeline.casts;
            let readbacks = vec![
                Readback::new(&buffers.hits, status.appended[PAIRS], &mut found.hits),
                Readback::new(&buffers.items, status.work[0], &mut items),
            ];
            workspace
                .page_staging
                .deliver(device, None, readbacks, &mut found.stats, |_| Ok(Vec::new()))
                .await?;
            found.stats.add_time(Stage::Readback, start.elapsed());
        }
        Ok(items)
    }
}

/// Replaces the borderline hits from `first` on by those of them that the host finds, and that may be wanted.
fn settle_borderline(
    job: &Job,
    batch: &CastBatch,
    query_shapes: &[QueryShape],
    hits: &mut Vec<PackedHit>,
    first: usize,
) -> Result<()> {
    let mut borderline = Vec::new();
    memory::reserve(&mut borderline, hits.len() - first)?;
    borderline.extend(hits.extract_if(first.., |hit| hit.is_borderline()));
    let settled = memory::collect(borderline.par_iter().with_min_len(256).map(|hit| {
        let (query_shape, (kind, id), is_cast) =
            (&query_shapes[hit.query as usize], hit.feature(), batch.is_cast);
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
    if batch.mode != HitMode::All {
        rank_hits(&mut borderline, batch.wanted);
    }
    hits.append(&mut borderline);
    Ok(())
}

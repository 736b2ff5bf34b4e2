//! Carries points through the inside tests, until each has an answer.

use std::time::Instant;

use bytemuck::cast_slice;

use super::{Driver, Report, cut_short};
use crate::gpu::pipeline::Query;
use crate::gpu::runtime::buffer::STORAGE;
use crate::gpu::runtime::staging::Readback;
use crate::gpu::winding::{WindingDispatch, WindingState};
use crate::job::winding::{Location, WindingBatch};
use crate::types::{Result, Stage, memory};

impl Driver<'_> {
    pub(super) async fn locate(&mut self, batch: &WindingBatch) -> Result<()> {
        let at_once =
            self.workspace.budget.bytes_for_casts(&self.device.limits) as usize / size_of::<WindingState>();
        for points in batch.points.chunks(at_once) {
            let (Self { device, workspace, found, .. }, start) = (&mut *self, Instant::now());
            device.guarded(|| {
                let buffer = &mut workspace.pipeline.winding.points;
                buffer.fit(device, &mut found.stats, size_of_val(points) as u64, STORAGE);
                device.queue.write_buffer(buffer.get(), 0, cast_slice(points));
            })?;
            found.stats.add_time(Stage::Upload, start.elapsed());
            let (count, mut resumes) = (points.len() as u32, false);
            loop {
                let report = self
                    .run_pipeline(Query::Winding(WindingDispatch { batch, count, resumes, size: None }))
                    .await?;
                // After a rebuild the states name other nodes.
                resumes = report.is_some();
                if let Some(Report { status, .. }) = report {
                    self.found.stats.nodes_visited += status.nodes_visited;
                    self.found.stats.pair_tests += status.pair_tests;
                    if status.work[0] == 0 {
                        break;
                    }
                }
            }
            self.read_locations(count).await?;
        }
        Ok(())
    }

    async fn read_locations(&mut self, count: u32) -> Result<()> {
        let (Self { device, workspace, found, .. }, start, mut states) =
            (self, Instant::now(), Vec::<WindingState>::new());
        let readbacks = vec![Readback::new(&workspace.pipeline.winding.states, count, &mut states)];
        workspace.page_staging.deliver(device, None, readbacks, &mut found.stats, |_| Ok(Vec::new())).await?;
        memory::reserve(&mut found.locations, states.len())?;
        for state in states {
            let mut all = [Location::Outside, Location::Inside, Location::Borderline].into_iter();
            found
                .locations
                .push(all.find(|&location| location as u32 == state.progress & 3).ok_or_else(cut_short)?);
        }
        found.stats.pages += 1;
        found.stats.add_time(Stage::Readback, start.elapsed());
        Ok(())
    }
}

//! Tests the candidates of a sampled frame, and gathers their contacts on the device until a page is full.

use std::ops::Range;

use crate::gpu::broadphase::estimator::OptionalSteps;
use crate::gpu::layout::{PAIRS, Status};
use crate::gpu::readback::{Driver, Report};
use crate::gpu::sampling::blocks::Candidates;
use crate::job::check_limit;
use crate::types::Result;

/// The contacts so far.
#[derive(Default)]
pub(super) struct Output {
    /// On the device.
    count: u32,
    borderline: u32,
    /// Those that have been read back.
    pub pages: Vec<Range<usize>>,
}

impl Driver<'_> {
    /// Each of the `candidates` comes with the most contacts that it can have.
    pub(super) async fn test(
        &mut self,
        mut candidates: Vec<(Candidates<'_>, u32)>,
        output: &mut Output,
    ) -> Result<()> {
        while let Some(&(_, first)) = candidates.first() {
            if output.count + first > self.limit.pairs {
                self.read_output(output).await?;
            }
            let (count, mut capacity) = (output.count, output.count);
            let fitting = candidates.iter().take_while(|(_, most)| {
                let fits = capacity + most <= self.limit.pairs;
                capacity += if fits { *most } else { 0 };
                fits
            });
            let group: Vec<_> = fitting.map(|&(candidates, _)| candidates).collect();
            candidates.drain(..group.len());
            let encoder = self.record_step(count, |recorder, stage, (blocks, pairs, _)| {
                pairs.grow(recorder, count, capacity);
                blocks.record_tests(recorder, stage, &group, (pairs, capacity));
            })?;
            let Report { status, .. } = self.submit(encoder, self.job, 0).await?;
            (output.count, output.borderline) =
                (status.appended[PAIRS], output.borderline + status.borderline);
            let certain = self.found.keys.len() as u64 + u64::from(output.count - output.borderline);
            check_limit(certain, self.job.output.limit)?;
        }
        Ok(())
    }

    /// Orders and describes the contacts on the device, and makes them a page of the results.
    pub(super) async fn read_output(&mut self, output: &mut Output) -> Result<()> {
        let (count, start) = (std::mem::take(&mut output.count), self.found.keys.len());
        if count > 0 {
            let encoder = self.record_step(count, |recorder, stage, (_, pairs, order)| {
                pairs.record_plan(recorder, stage, count);
                pairs.record_order(recorder, stage, order, count, OptionalSteps::ALL);
                pairs.record_geometry(recorder, stage, count);
            })?;
            let Report { status, .. } = self.submit(encoder, self.job, count).await?;
            self.read_page(&Status { borderline: std::mem::take(&mut output.borderline), ..status }, None)
                .await?;
            output.pages.push(start..self.found.keys.len());
        }
        Ok(())
    }
}

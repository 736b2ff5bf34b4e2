//! Drives a frame that is sampled by blocks: search a batch, let the host choose among its blocks, and test those.

mod output;
mod search;

use std::mem::offset_of;
use std::time::Instant;

use bytemuck::pod_collect_to_vec;

use super::{Driver, Report};
use crate::gpu::broadphase::capacity::Capacity;
use crate::gpu::broadphase::pages;
use crate::gpu::bvh::BvhSpec;
use crate::gpu::layout::{PAIRS, Status};
use crate::gpu::narrowphase::PairBuffers;
use crate::gpu::narrowphase::order::Order;
use crate::gpu::pipeline::{Pipeline, Query};
use crate::gpu::runtime::buffer::GrowableBuffer;
use crate::gpu::runtime::recorder::Recorder;
use crate::gpu::sampling::blocks::{BlockBuffers, Candidates};
use crate::gpu::stage::StageInput;
use crate::job::bvh::{Node, node_count};
use crate::job::sampling::blocks::{Anchor, BlockSampling, BuiltBvh, Partition, Selection};
use crate::types::{ContactKey, Result, Stage};
use output::Output;

/// In cloth, about so many candidates go to a pair test.
const CANDIDATES_EACH_TEST: u32 = 3;

#[derive(Default)]
pub(super) struct BlockWorkspace {
    partition: Option<Partition>,
    /// For each traversal: its capacities so far, and the candidates that its query leaves last had on average.
    needs: Vec<(Capacity, f32)>,
    doubtful_capacity: u32,
    /// The status that a recording starts from.
    initial_status: GrowableBuffer,
}

impl Driver<'_> {
    pub(super) async fn sample_blocks(&mut self, frame: &BlockSampling) -> Result<()> {
        let job = self.job;
        let partition =
            match self.workspace.blocks.partition.take().filter(|partition| partition.is_of(&frame.anchor)) {
                Some(partition) => partition,
                None => self.form_blocks(&frame.anchor).await?,
            };
        self.update_bvhs().await?;

        let mut selection =
            self.found.stats.timed(Stage::Sampling, || Selection::new(job, frame, &partition.blocks))?;
        let (mut output, mut settled) = (Output::default(), Vec::new());
        while let Some(batch) = selection.next_batch(self.max_queue(0) / CANDIDATES_EACH_TEST) {
            let searched = self.search_batch(&partition, &batch).await?;
            let is_taken = &selection.charge(&batch, &searched.tests, searched.is_finished)?;
            settled.extend(
                searched.settled.iter().filter(|(_, draw)| is_taken[*draw as usize]).map(|(key, _)| *key),
            );
            let taken = searched
                .tests
                .iter()
                .zip(is_taken)
                .map(|(&tests, &is_taken)| u64::from(tests) * u64::from(is_taken))
                .sum();
            let held = searched.queues.iter().enumerate().map(|(traversal, &[count, capacity])| {
                (
                    Candidates::Held { traversal, count, capacity, is_taken },
                    u64::from(count).min(taken) as u32,
                )
            });
            self.test(held.filter(|&(_, most)| most > 0).collect(), &mut output).await?;
        }
        settled.sort_unstable();
        let (retests, at_once) = (selection.retests()?.0.concat(), self.max_queue(0) as usize);
        let listed = [&settled, &retests]
            .into_iter()
            .flat_map(|keys| ContactKey::by_kind(keys))
            .flat_map(|keys| keys.chunks(at_once));
        self.test(listed.map(|keys| (Candidates::Listed(keys), keys.len() as u32)).collect(), &mut output)
            .await?;
        self.read_output(&mut output).await?;
        if output.pages.len() > 1 {
            let start = Instant::now();
            pages::merge(&mut self.found, &output.pages)?;
            self.found.stats.add_time(Stage::Readback, start.elapsed());
        }
        self.workspace.blocks.partition = Some(partition);
        selection.finish(&mut self.found, retests.len())
    }

    /// The most candidates that one traversal can hold for so many draws. A page holds their contacts.
    fn max_queue(&self, draws: usize) -> u32 {
        (self.limit.queue.saturating_sub(draws as u32 + 1) / 2).min(self.limit.pairs)
    }

    async fn update_bvhs(&mut self) -> Result<Report> {
        loop {
            if let Some(report) = self.run_pipeline(Query::BvhsOnly).await? {
                return Ok(report);
            }
        }
    }

    async fn form_blocks(&mut self, anchor: &Anchor) -> Result<Partition> {
        let Some(build) = anchor.build_job(self.job) else {
            return self.read_partition(anchor).await;
        };
        let present = std::mem::take(&mut self.workspace.pipeline.uploaded);
        let (found, workspace) = (std::mem::take(&mut self.found), &mut *self.workspace);
        let Self { device, limit, .. } = *self;
        let mut builder = Driver {
            device,
            job: &build,
            limit,
            workspace,
            found,
            count: None,
            ahead: None,
            stops_at_first: false,
        };
        let partition = match builder.upload() {
            Ok(()) => builder.read_partition(anchor).await,
            Err(error) => Err(error),
        };
        self.found = builder.into_found();
        self.workspace.pipeline.uploaded = present;
        partition
    }

    /// The job has the anchor's positions.
    async fn read_partition(&mut self, anchor: &Anchor) -> Result<Partition> {
        let (job, Report { headers, .. }) = (self.job, self.update_bvhs().await?);
        let (encoder, specs) = self.record(|recorder, _, _, bvhs| bvhs.plan(recorder, job))?;
        let runs = |set: usize| {
            let BvhSpec { base, .. } = specs[set];
            let [nodes, ids] = [base.nodes, base.ids].map(|first| first as usize);
            (
                nodes..nodes + node_count(headers[set].leaf_count as usize),
                ids..ids + job.sets[set].count as usize,
            )
        };
        let (Self { device, workspace, found, ahead, .. }, (nodes, ids)) =
            (self, runs(job.sets_in_use() - 1));
        let (bvhs, start) = (&workspace.bvh_sets[job.bounding().bvh_set()], Instant::now());
        let sources = [(&bvhs.nodes, nodes.end * size_of::<Node>()), (&bvhs.ids, ids.end * size_of::<u32>())];
        let copy = |bytes: &[&[u8]]| {
            (pod_collect_to_vec::<_, Node>(bytes[0]), pod_collect_to_vec::<_, u32>(bytes[1]))
        };
        *ahead = None;
        let (nodes, ids) =
            workspace.page_staging.fetch(device, encoder, &sources, &mut found.stats, copy).await?;
        let partition = Partition::new(job, anchor, |set| BuiltBvh {
            nodes: &nodes[runs(set).0],
            ids: &ids[runs(set).1],
        });
        found.stats.add_time(Stage::Sampling, start.elapsed());
        partition
    }

    /// Records a step on BVHs that are up to date, with `appended` pairs in the output already.
    fn record_step(
        &mut self,
        appended: u32,
        step: impl FnOnce(&mut Recorder<'_>, StageInput<'_>, Buffers<'_>),
    ) -> Result<wgpu::CommandEncoder> {
        let (job, mut source) = (self.job, self.workspace.blocks.initial_status.clone());
        let (encoder, ()) = self.record(|recorder, pipeline, _, bvhs| {
            pipeline.record_input(recorder, job);
            let specs = &bvhs.plan(recorder, job)?;
            let Pipeline { uploaded, status, pairs, order, blocks, .. } = pipeline;
            recorder.stage_bytes(&mut source, bytemuck::bytes_of(&appended));
            let place = offset_of!(Status, appended) + PAIRS * size_of::<u32>();
            recorder.copy(&source, (status, place as u64), size_of::<u32>() as u64);
            pairs.fit(recorder, appended);
            step(recorder, StageInput { job, uploaded, bvhs, specs, status }, (blocks, pairs, order));
            Ok(())
        })?;
        self.workspace.blocks.initial_status = source;
        Ok(encoder)
    }
}

type Buffers<'a> = (&'a mut BlockBuffers, &'a mut PairBuffers, &'a mut Order);

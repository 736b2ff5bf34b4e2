//! Drives a frame that is sampled by blocks: search a batch, let the host choose among its blocks, and test those.

use std::mem::offset_of;
use std::ops::Range;
use std::time::Instant;

use bytemuck::{pod_collect_to_vec, pod_read_unaligned};
use rayon::prelude::*;

use super::{Driver, Report, cut_short};
use crate::gpu::broadphase::capacity::Capacity;
use crate::gpu::broadphase::estimator::OptionalSteps;
use crate::gpu::broadphase::pages;
use crate::gpu::bvh::BvhSpec;
use crate::gpu::layout::{PAIRS, STOPPED, Status, UNFINISHED};
use crate::gpu::narrowphase::PairBuffers;
use crate::gpu::narrowphase::order::Order;
use crate::gpu::pipeline::{Pipeline, Query};
use crate::gpu::runtime::buffer::GrowableBuffer;
use crate::gpu::runtime::recorder::Recorder;
use crate::gpu::sampling::blocks::{BatchSearch, BlockBuffers, Candidates, DOUBTFUL_WORDS};
use crate::gpu::stage::StageInput;
use crate::job::bvh::{Node, node_count};
use crate::job::check_limit;
use crate::job::sampling::blocks::{Anchor, Batch, BlockSampling, BuiltBvh, Partition, Selection};
use crate::types::{ContactKey, Result, Stage};

/// In cloth, about so many candidates go to a pair test.
const CANDIDATES_EACH_TEST: u32 = 3;
const GUESSED_CANDIDATES_EACH_LEAF: f32 = 64.0;
const MIN_CAPACITY: u32 = 1024;

#[derive(Default)]
pub(super) struct BlockWorkspace {
    partition: Option<Partition>,
    /// For each traversal: its capacities so far, and the candidates that its query leaves last had on average.
    needs: Vec<(Capacity, f32)>,
    doubtful_capacity: u32,
    /// The status that a recording starts from.
    initial_status: GrowableBuffer,
}

/// What a batch's search left.
struct Searched {
    /// For each draw. They are lower bounds unless it `is_finished`.
    tests: Vec<u32>,
    is_finished: bool,
    /// For each traversal, its candidates and their capacity.
    queues: Vec<[u32; 2]>,
    /// The pair tests that only the host could tell, each with its draw.
    settled: Vec<(ContactKey, u32)>,
}

/// The contacts so far.
#[derive(Default)]
struct Output {
    /// On the device.
    count: u32,
    borderline: u32,
    /// Those that have been read back.
    pages: Vec<Range<usize>>,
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
        let mut builder = Driver { device, job: &build, limit, workspace, found, count: None, ahead: None };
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
            pipeline.record_input(recorder, job, &[]);
            let specs = &bvhs.plan(recorder, job)?;
            let Pipeline { uploaded, status, pairs, order, blocks, .. } = pipeline;
            recorder.stage_bytes(&mut source, bytemuck::bytes_of(&appended));
            let place = offset_of!(Status, appended) + PAIRS * size_of::<u32>();
            recorder.encoder.copy_buffer_to_buffer(
                source.get(),
                0,
                status.get(),
                place as u64,
                size_of::<u32>() as u64,
            );
            pairs.fit(recorder, appended);
            step(recorder, StageInput { job, uploaded, bvhs, specs, status }, (blocks, pairs, order));
            Ok(())
        })?;
        self.workspace.blocks.initial_status = source;
        Ok(encoder)
    }

    /// Repeats it until the buffers fit, or it has more candidates than it may or the device can hold.
    async fn search_batch(&mut self, partition: &Partition, batch: &Batch) -> Result<Searched> {
        let (job, draws) = (self.job, batch.draws.len());
        let max = Capacity { work: self.limit.work / 2, queue: self.max_queue(draws), ..self.limit };
        let mut search = BatchSearch {
            batch,
            partition,
            capacities: Vec::new(),
            doubtful_capacity: 0,
            patience: 2 * CANDIDATES_EACH_TEST,
        };
        let leaves: Vec<_> = job
            .traversals()
            .iter()
            .map(|traversal| search.queries(traversal.queries).count() as f32)
            .collect();
        self.workspace.blocks.needs.resize(leaves.len(), (Capacity::default(), GUESSED_CANDIDATES_EACH_LEAF));
        loop {
            let BlockWorkspace { needs, doubtful_capacity, .. } = &mut self.workspace.blocks;
            let capacity = |((capacity, each), leaves): (&mut (Capacity, f32), &f32)| {
                let queue = ((*each * leaves * 1.5) as u64).min(batch.limit).min(u32::MAX.into()) as u32;
                let guess = Capacity { pairs: 0, work: MIN_CAPACITY, queue: queue.max(MIN_CAPACITY) };
                *capacity = capacity.max(guess).min(max);
                *capacity
            };
            search.capacities = needs.iter_mut().zip(&leaves).map(capacity).collect();
            search.doubtful_capacity = (*doubtful_capacity).max(MIN_CAPACITY).min(max.queue / 2);

            let (status, mut searched, candidates, doubtful) = self.run_search(&search).await?;
            let was_stopped = |candidates: &Vec<u32>| {
                let mut draws = batch.draws.iter().zip(&searched.tests).zip(candidates);
                draws.any(|((draw, &tests), &candidates)| {
                    candidates > search.max_candidates(draw) && tests <= draw.limit
                })
            };
            let all: u64 = status.queue_needed.iter().copied().map(u64::from).sum();
            let needed = |number: usize| Capacity {
                pairs: 0,
                work: status.work_needed,
                queue: status.queue_needed[number],
            };
            let fits = (0..leaves.len()).all(|number| search.capacities[number].holds(needed(number)));
            let can_fit =
                (0..leaves.len()).all(|number| max.holds(needed(number))) && doubtful <= max.queue / 2;

            let BlockWorkspace { needs, doubtful_capacity, .. } = &mut self.workspace.blocks;
            for (number, (capacity, each)) in
                needs.iter_mut().enumerate().filter(|&(number, _)| leaves[number] > 0.0)
            {
                *each = needed(number).queue as f32 / leaves[number];
                if !capacity.holds(needed(number)) {
                    *capacity = capacity.max(needed(number).with_headroom());
                }
            }
            if doubtful > search.doubtful_capacity {
                *doubtful_capacity = 2 * doubtful;
            }
            if fits && status.flags & STOPPED == 0 && doubtful <= search.doubtful_capacity {
                if !candidates.iter().any(was_stopped) {
                    self.found.stats.nodes_visited += status.nodes_visited;
                    searched.is_finished = true;
                    return Ok(searched);
                }
                search.patience = search.patience.saturating_mul(4);
            } else if !can_fit || all / u64::from(search.patience) > batch.limit {
                return Ok(searched);
            }
        }
    }

    /// Also returns each traversal's candidates for each draw, and how many were doubtful.
    async fn run_search(
        &mut self,
        search: &BatchSearch<'_>,
    ) -> Result<(Status, Searched, Vec<Vec<u32>>, u32)> {
        let (job, draws) = (self.job, search.batch.draws.len());
        let encoder = self.record_step(0, |recorder, stage, (blocks, pairs, _)| {
            blocks.record_search(recorder, stage, search, pairs)
        })?;
        let BlockBuffers { traversals, ledger, .. } = &self.workspace.pipeline.blocks;
        let counts = traversals.iter().map(|buffers| (buffers.work.clone(), draws * size_of::<u32>()));
        let sources =
            [(ledger.clone(), search.ledger_words() * size_of::<u32>())].into_iter().chain(counts).collect();
        let Report { status, .. } = self.submit_with(encoder, job, sources).await?;
        if status.flags == UNFINISHED {
            return Err(cut_short());
        }
        let words = |bytes: &[&[u8]]| {
            bytes.iter().map(|bytes| pod_collect_to_vec::<_, u32>(bytes)).collect::<Vec<_>>()
        };
        let mut words = self.ahead.take().map_or(Ok(Vec::new()), |ahead| ahead.read(words))?;
        let ledger = words.remove(0);

        let listed = ledger[1 + 2 * draws..].as_chunks::<DOUBTFUL_WORDS>().0;
        let doubtful = listed.par_iter().take(ledger[0] as usize).with_min_len(256);
        let doubtful =
            doubtful.map(|[key @ .., draw]| (pod_read_unaligned(bytemuck::cast_slice(key)), *draw));
        let settled: Vec<_> = doubtful.filter(|&(key, _)| job.exact().is_pair_test(key)).collect();
        let mut tests = ledger[1..=draws].to_vec();
        settled.iter().for_each(|&(_, draw)| tests[draw as usize] += 1);
        let queues = search
            .capacities
            .iter()
            .zip(status.queue_needed)
            .map(|(capacity, count)| [count, capacity.queue])
            .collect();
        Ok((status, Searched { tests, is_finished: false, queues, settled }, words, ledger[0]))
    }

    /// Each of the `candidates` comes with the most contacts that it can have.
    async fn test(&mut self, mut candidates: Vec<(Candidates<'_>, u32)>, output: &mut Output) -> Result<()> {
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
    async fn read_output(&mut self, output: &mut Output) -> Result<()> {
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

type Buffers<'a> = (&'a mut BlockBuffers, &'a mut PairBuffers, &'a mut Order);

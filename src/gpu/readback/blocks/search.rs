//! Searches a batch of drawn blocks, with buffers that grow to fit its candidates.

use bytemuck::{pod_collect_to_vec, pod_read_unaligned};
use rayon::prelude::*;

use crate::gpu::broadphase::capacity::Capacity;
use crate::gpu::layout::{STOPPED, Status, UNFINISHED};
use crate::gpu::readback::{Driver, Report, cut_short};
use crate::gpu::sampling::blocks::{BatchSearch, BlockBuffers, DOUBTFUL_WORDS};
use crate::job::sampling::blocks::{Batch, Partition};
use crate::types::{ContactKey, Result};

use super::{BlockWorkspace, CANDIDATES_EACH_TEST};

const GUESSED_CANDIDATES_EACH_LEAF: f32 = 64.0;
const MIN_CAPACITY: u32 = 1024;

/// What a batch's search left.
pub(super) struct Searched {
    /// For each draw. They are lower bounds unless it `is_finished`.
    pub tests: Vec<u32>,
    pub is_finished: bool,
    /// For each traversal, its candidates and their capacity.
    pub queues: Vec<[u32; 2]>,
    /// The pair tests that only the host could tell, each with its draw.
    pub settled: Vec<(ContactKey, u32)>,
}

impl Driver<'_> {
    /// Repeats it until the buffers fit, or it has more candidates than it may or the device can hold.
    pub(super) async fn search_batch(&mut self, partition: &Partition, batch: &Batch) -> Result<Searched> {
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
}

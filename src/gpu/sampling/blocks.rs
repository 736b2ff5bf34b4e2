//! Records the search of a batch of drawn blocks, and the tests of the candidates that the budget then reaches.
//!
//! A traversal can bind no more buffers, so its two hold more than in an exact search:
//!
//! | Buffer | Holds in turn |
//! |---|---|
//! | Work, in words | For each draw its candidates so far; for each draw their limit and the stride; for each query its leaf and draw; the work items |
//! | Queue, in keys | The candidates; each one's draw, or the number of draws if it has none; whether each draw is taken |
//! | Ledger, in words | The number of doubtful candidates; for each draw its pair tests; for each draw its highest hash; the doubtful candidates, each with its draw |

use bytemuck::cast_slice;

use crate::gpu::broadphase::capacity::Capacity;
use crate::gpu::broadphase::estimator::OptionalSteps;
use crate::gpu::broadphase::pages::Page;
use crate::gpu::broadphase::{Search, TraversalBuffers};
use crate::gpu::kernels::constants::CANDIDATES_EACH;
use crate::gpu::kernels::{Kernel, Space};
use crate::gpu::layout::{Plan, SPLIT_ROUNDS, SearchParams, WorkItem};
use crate::gpu::narrowphase::{self, PairBuffers, queue};
use crate::gpu::runtime::buffer::GrowableBuffer;
use crate::gpu::runtime::recorder::{Recorder, Size};
use crate::gpu::runtime::upload;
use crate::gpu::stage::StageInput;
use crate::job::sampling::blocks::{Batch, Draw, Partition};
use crate::types::{ContactKey, Stage};

/// A doubtful candidate's key and draw.
pub(crate) const DOUBTFUL_WORDS: usize = 3;

#[derive(Default)]
pub(crate) struct BlockBuffers {
    /// For each of the job's traversals, since all hold their candidates at once.
    pub traversals: Vec<TraversalBuffers>,
    pub ledger: GrowableBuffer,
    /// Candidates from the host.
    listed: Vec<GrowableBuffer>,
}

/// A batch, and the buffer sizes for it.
pub(crate) struct BatchSearch<'a> {
    pub batch: &'a Batch,
    pub partition: &'a Partition,
    /// For each traversal.
    pub capacities: Vec<Capacity>,
    pub doubtful_capacity: u32,
    /// How many candidates a draw may have for each pair test of its limit. Most that are none share a vertex.
    pub patience: u32,
}

/// Candidates of one kind that are to be tested.
#[derive(Clone, Copy)]
pub(crate) enum Candidates<'a> {
    /// So many in a traversal's queue, of which only those of the draws that are taken.
    Held {
        traversal: usize,
        count: u32,
        capacity: u32,
        is_taken: &'a [bool],
    },
    Listed(&'a [ContactKey]),
}

impl BatchSearch<'_> {
    pub fn max_candidates(&self, draw: &Draw) -> u32 {
        draw.limit.saturating_mul(self.patience).min(1 << 30)
    }

    pub fn ledger_words(&self) -> usize {
        1 + 2 * self.batch.draws.len() + DOUBTFUL_WORDS * self.doubtful_capacity as usize
    }

    /// Each query leaf of a set, with its draw.
    pub fn queries(&self, set: usize) -> impl Iterator<Item = [u32; 2]> {
        self.batch.among(&self.partition.blocks.of_set[set]).flat_map(|draw| {
            self.partition.leaves[self.batch.draws[draw].block as usize]
                .clone()
                .map(move |leaf| [leaf, draw as u32])
        })
    }
}

impl BlockBuffers {
    /// Leaves the candidates in the queues, and their counts in the ledger.
    pub fn record_search(
        &mut self,
        recorder: &mut Recorder<'_>,
        stage: StageInput<'_>,
        search: &BatchSearch<'_>,
        output: &PairBuffers,
    ) {
        let (StageInput { job, uploaded, .. }, Batch { draws, salt, .. }) = (stage, search.batch);
        let zeros = || draws.iter().map(|_| 0);
        let words: Vec<_> =
            [0].into_iter().chain(zeros()).chain(draws.iter().map(|draw| draw.max_hash)).collect();
        recorder.fit::<u32>(&mut self.ledger, search.ledger_words() as u32);
        upload::write(recorder.device, &self.ledger, 0, cast_slice(&words));

        self.traversals.resize_with(job.traversals().len(), Default::default);
        for (number, (traversal, buffers)) in job.traversals().iter().zip(&mut self.traversals).enumerate() {
            let (capacity, draw_count) = (search.capacities[number], draws.len() as u32);
            let limits = draws
                .iter()
                .flat_map(|draw| [search.max_candidates(draw), draw.stride.mask, draw.stride.offset]);
            let words: Vec<_> =
                zeros().chain(limits).chain(search.queries(traversal.queries).flatten()).collect();
            let item_words =
                (size_of::<[WorkItem; SPLIT_ROUNDS]>() / size_of::<u32>()) as u32 * capacity.work;
            recorder.fit::<u32>(&mut buffers.work, words.len() as u32 + item_words);
            recorder.fit::<ContactKey>(&mut buffers.queue.candidates, 2 * capacity.queue + draw_count + 1);
            upload::write(recorder.device, &buffers.work, 0, cast_slice(&words));

            let page = &Page {
                queries: 0..words.len() as u32 / 2 - 2 * draw_count,
                ..Page::whole(number..number + 1)
            };
            let of_page = Search {
                page,
                capacity,
                slices: &vec![1; job.traversals().len()],
                steps: OptionalSteps::ALL,
                stop_above: 0,
                counts_only: false,
                unpacks_images: false,
            };
            let values = SearchParams {
                draw_count,
                salt: *salt,
                doubtful_capacity: search.doubtful_capacity,
                ..stage.search_params()
            };
            let charge = |recorder: &mut Recorder<'_>, _, values| {
                let parts = queue::parts(
                    recorder,
                    &output.plan,
                    values,
                    CANDIDATES_EACH,
                    narrowphase::pair_work(job),
                );
                recorder.stage(Stage::Traversal).dispatch_parts(
                    Kernel::SampleCharge { space: Space::of(job) },
                    &parts,
                    &[
                        &output.plan,
                        &buffers.queue.candidates,
                        &uploaded.input,
                        &uploaded.tables,
                        &self.ledger,
                    ],
                );
            };
            if !page.queries.is_empty() {
                buffers.record_with(recorder, stage, &of_page, values, output, charge);
            }
        }
    }

    /// Appends their contacts to `output`, which has `capacity` for them.
    pub fn record_tests(
        &mut self,
        recorder: &mut Recorder<'_>,
        stage: StageInput<'_>,
        candidates: &[Candidates<'_>],
        (output, capacity): (&PairBuffers, u32),
    ) {
        let job = stage.job;
        self.listed.resize_with(candidates.len().max(self.listed.len()), Default::default);
        for (&candidates, listed) in candidates.iter().zip(&mut self.listed) {
            let (queue, count, kind, queue_capacity, draw_count) = match candidates {
                Candidates::Held { traversal, count, capacity, is_taken } => {
                    let flags: Vec<_> =
                        is_taken.iter().chain([&false]).map(|&is_taken| u64::from(is_taken)).collect();
                    let queue = &self.traversals[traversal].queue.candidates;
                    upload::write(
                        recorder.device,
                        queue,
                        2 * u64::from(capacity) * size_of::<ContactKey>() as u64,
                        cast_slice(&flags),
                    );
                    (queue, count, job.traversals()[traversal].kind, capacity, is_taken.len() as u32)
                }
                Candidates::Listed(keys) => {
                    recorder.fit::<ContactKey>(listed, keys.len() as u32);
                    upload::write(recorder.device, listed, 0, cast_slice(keys));
                    (&*listed, keys.len() as u32, keys[0].kind(), 0, 0)
                }
            };
            let values = SearchParams {
                kind: kind as u32,
                capacities: [capacity, queue_capacity],
                stop_above: [u32::MAX; 2],
                draw_count,
                ..stage.search_params()
            };
            let (invocations, work) =
                (count.div_ceil(CANDIDATES_EACH), u64::from(CANDIDATES_EACH) * narrowphase::pair_work(job));
            let parts = recorder.parts(Size::Threads(invocations), invocations, work, |first| SearchParams {
                first,
                ..values
            });
            let plan = recorder.params(Plan { queue_count: count, ..Plan::default() });
            let kernel = narrowphase::kernel(job, kind, false);
            queue::dispatch(recorder, stage, kernel, &parts, (&plan, queue), &output.keys);
        }
    }
}

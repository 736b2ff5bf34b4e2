//! Searches the blocks that a frame draws, with the exact query's traversal and narrowphase.

use std::sync::atomic::AtomicU32;

use fearless_simd::Level;
use rayon::prelude::*;

use crate::cpu::broadphase::drawn::{Drawn, Held};
use crate::cpu::broadphase::queue::QUEUE;
use crate::cpu::broadphase::traversal::{self, Output, Parts};
use crate::cpu::bvh::scene::SceneBvhs;
use crate::cpu::counts::{Counts, Total};
use crate::cpu::narrowphase::{filter_candidates, order};
use crate::job::sampling::blocks::{Batch, BlockSampling, PairRuns, Partition, Selection};
use crate::job::{Found, Job, Traversal};
use crate::types::{ContactKey, ContactKind, Error, Result, Stage, Stats, memory};

/// The candidates of one batch, at 12 bytes each.
const MAX_HELD: u32 = 1 << 24;

#[derive(Default)]
pub(crate) struct Workspace {
    bvhs: SceneBvhs,
    partition: Option<Partition>,
    /// For each traversal, what its tasks found in the last batch.
    held: Vec<Vec<Held>>,
    /// The contacts of all batches, in order.
    searched: Vec<ContactKey>,
}

impl Workspace {
    /// Leaves the keys in `found`, with their weights and the estimate.
    pub fn sample(
        &mut self,
        level: Level,
        job: &Job,
        frame: &BlockSampling,
        parts: &mut Parts,
        found: &mut Found,
    ) -> Result<Counts> {
        let stats = &mut found.stats;
        let partition = match self.partition.take().filter(|partition| partition.is_of(&frame.anchor)) {
            Some(partition) => partition,
            None => self.form_blocks(level, job, frame, stats)?,
        };
        self.bvhs.update(level, job, |set| job.needs_bvh(set), stats)?;

        let mut selection = stats.timed(Stage::Sampling, || Selection::new(job, frame, &partition.blocks))?;
        let (total, mut counts) = (Total::new(job.output.limit, false), Counts::default());
        parts.clear();
        while let Some(batch) = stats.timed(Stage::Sampling, || selection.next_batch(MAX_HELD)) {
            let (tests, work) =
                stats.timed(Stage::Traversal, || self.search(level, job, &partition, &batch))?;
            let is_taken =
                stats.timed(Stage::Sampling, || selection.charge(&batch, &tests, work.is_some()))?;
            counts = counts + work.unwrap_or_default();
            counts = counts
                + stats.timed(Stage::Traversal, || self.test_held(level, job, &is_taken, &total, parts))?;
        }
        let retests = stats.timed(Stage::Sampling, || selection.retests())?;
        if retests.0.is_empty() {
            stats.timed(Stage::Order, || order::sort(parts.filled(), job, &mut found.keys))?;
        } else {
            // The retests are in order already.
            stats.timed(Stage::Order, || order::sort(parts.filled(), job, &mut self.searched))?;
            parts.clear();
            counts =
                counts + stats.timed(Stage::Traversal, || retest(level, job, &retests, &total, parts))?;
            stats.timed(Stage::Order, || {
                merge(parts.filled(), &retests.split(&self.searched), &mut found.keys)
            })?;
        }

        self.partition = Some(partition);
        selection.finish(found, retests.count())?;
        Ok(Counts { pair_tests: found.stats.pair_tests, ..counts })
    }

    fn form_blocks(
        &mut self,
        level: Level,
        job: &Job,
        frame: &BlockSampling,
        stats: &mut Stats,
    ) -> Result<Partition> {
        let build = frame.anchor.build_job(job);
        let build = build.as_ref().unwrap_or(job);
        self.bvhs.update(level, build, |set| job.needs_bvh(set), stats)?;
        stats.timed(Stage::Tree, || Partition::new(build, &frame.anchor, |set| self.bvhs.built(job, set)))
    }

    /// Returns each draw's pair tests and, unless it gave up, the work.
    fn search(
        &mut self,
        level: Level,
        job: &Job,
        partition: &Partition,
        batch: &Batch,
    ) -> Result<(Vec<u32>, Option<Counts>)> {
        let counts: Vec<_> = batch.draws.iter().map(|_| AtomicU32::new(0)).collect();
        let total = Total::new(batch.limit, false);
        self.held.resize_with(job.traversals().len(), Vec::new);
        self.held.iter_mut().flatten().for_each(|held| held.draws.clear());
        let search = |work, (&traversal, held): (&Traversal, _)| {
            let numbers = batch.among(&partition.blocks.of_set[traversal.queries]);
            let drawn = Drawn { batch, numbers, leaves: &partition.leaves, counts: &counts };
            Ok(work
                + traversal::into(
                    level,
                    job,
                    traversal,
                    [&self.bvhs; 2],
                    &total,
                    Output::Drawn(&drawn, held),
                )?)
        };
        let work = match job.traversals().iter().zip(&mut self.held).try_fold(Counts::default(), search) {
            Err(Error::TooManyContacts { .. }) => None,
            work => Some(work?),
        };
        Ok((counts.into_iter().map(AtomicU32::into_inner).collect(), work))
    }

    /// Adds the contacts of the draws that are taken to `parts`.
    fn test_held(
        &self,
        level: Level,
        job: &Job,
        is_taken: &[bool],
        total: &Total,
        parts: &mut Parts,
    ) -> Result<Counts> {
        let (of_traversal, are_all_taken) =
            (job.traversals().iter().zip(&self.held), !is_taken.contains(&false));
        let tasks: Vec<_> = of_traversal
            .flat_map(|(traversal, held)| {
                held.iter().filter(|held| !held.draws.is_empty()).map(move |held| (traversal, held))
            })
            .collect();
        let test = |(part, &(traversal, held)): (&mut Vec<ContactKey>, &(&Traversal, &Held))| {
            let chunks = held.keys.chunks(QUEUE).zip(held.draws.chunks(QUEUE));
            let kind = traversal.finds_candidates.then_some(traversal.kind);
            fill(level, job, total, part, chunks, |(keys, draws), room| {
                if are_all_taken {
                    room[..keys.len()].copy_from_slice(keys);
                    return (keys.len(), kind);
                }
                // Every key is written and only some are kept, since a branch would be mispredicted.
                let mut kept = 0;
                for (&key, &draw) in keys.iter().zip(draws) {
                    room[kept] = key;
                    kept += usize::from(is_taken[draw as usize]);
                }
                (kept, kind)
            })
        };
        let tasks = parts.take(tasks.len()).par_iter_mut().zip(&tasks).with_max_len(1).map(test);
        tasks.try_reduce(Counts::default, |a, b| Ok(a + b))
    }
}

/// Adds a part for each run.
fn retest(level: Level, job: &Job, pairs: &PairRuns, total: &Total, parts: &mut Parts) -> Result<Counts> {
    let test = |(part, keys): (&mut Vec<ContactKey>, &Vec<ContactKey>)| {
        let chunks = ContactKey::by_kind(keys).flat_map(|keys| keys.chunks(QUEUE));
        fill(level, job, total, part, chunks, |keys, room| {
            room[..keys.len()].copy_from_slice(keys);
            (keys.len(), Some(keys[0].kind()))
        })
    };
    parts
        .take(pairs.0.len())
        .par_iter_mut()
        .zip(&pairs.0)
        .map(test)
        .try_reduce(Counts::default, |a, b| Ok(a + b))
}

/// Merges each run of `first` with that of `second`.
fn merge(first: &[Vec<ContactKey>], second: &[&[ContactKey]], keys: &mut Vec<ContactKey>) -> Result<()> {
    order::in_places(first.iter().zip(second).map(|(a, b)| a.len() + b.len()), keys, |run, merged| {
        let (a, b, mut from_a, mut from_b) = (&first[run], second[run], 0, 0);
        // No branch depends on a comparison.
        while from_a < a.len() && from_b < b.len() {
            let is_a = a[from_a] < b[from_b];
            merged[from_a + from_b] = a[from_a].min(b[from_b]);
            (from_a, from_b) = (from_a + usize::from(is_a), from_b + usize::from(!is_a));
        }
        merged[from_a + from_b..].copy_from_slice(if from_a < a.len() { &a[from_a..] } else { &b[from_b..] });
    })
}

/// Makes `part` the contacts of some chunks. `load` writes one's keys, and returns their number and, if they are only
/// candidates, their kind.
fn fill<C>(
    level: Level,
    job: &Job,
    total: &Total,
    part: &mut Vec<ContactKey>,
    chunks: impl Iterator<Item = C>,
    load: impl Fn(C, &mut [ContactKey; QUEUE]) -> (usize, Option<ContactKind>),
) -> Result<Counts> {
    // Moved out meanwhile: neighbouring vectors' lengths share a cache line.
    let (mut keys, mut room, mut counts) =
        (std::mem::take(part), [bytemuck::Zeroable::zeroed(); QUEUE], Counts::default());
    keys.clear();
    for chunk in chunks {
        job.cancellation.check()?;
        let (count, kind) = load(chunk, &mut room);
        let (kept, work) = kind.map_or((count, Counts::default()), |kind| {
            filter_candidates(level, job, kind, &mut room[..count])
        });
        memory::reserve(&mut keys, kept)?;
        keys.extend_from_slice(&room[..kept]);
        counts = counts + work;
        total.add(kept)?;
    }
    *part = keys;
    Ok(counts)
}

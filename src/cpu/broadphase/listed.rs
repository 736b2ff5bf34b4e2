//! Tests the candidates that a job lists, in place of its traversals.

use fearless_simd::Level;
use rayon::prelude::*;

use super::queue::QUEUE;
use super::traversal::Parts;
use crate::cpu::counts::{Counts, Total};
use crate::cpu::{ccd, narrowphase};
use crate::job::Job;
use crate::types::{ContactKey, Result, memory};

/// Candidates to a task.
const TASK: usize = 4 * QUEUE;

/// Those that pass replace the pairs in `parts`.
pub(crate) fn test(
    level: Level,
    job: &Job,
    candidates: &[ContactKey],
    total: &Total,
    parts: &mut Parts,
) -> Result<Counts> {
    parts.clear();
    let tasks = parts.take(candidates.len().div_ceil(TASK)).par_iter_mut().zip(candidates.par_chunks(TASK));
    let tasks = tasks.map(|(part, candidates)| {
        job.cancellation.check()?;
        total.add(0)?;
        // Moved out meanwhile: neighbouring vectors' lengths share a cache line.
        let (mut keys, mut counts) = (std::mem::take(part), Counts::default());
        keys.clear();
        for batch in ContactKey::by_kind(candidates).flat_map(|run| run.chunks(QUEUE)) {
            let (first, kind) = (keys.len(), batch[0].kind());
            memory::extend(&mut keys, batch.iter().copied())?;
            let (kept, work) = match job.sweep() {
                Some(sweep) => {
                    ccd::filter_candidates(level, job, sweep, &total.t_max, kind, &mut keys[first..])
                }
                None => narrowphase::filter_candidates(level, job, kind, &mut keys[first..]),
            };
            keys.truncate(first + kept);
            counts = counts + work;
        }
        *part = keys;
        total.add(part.len()).map(|()| counts)
    });
    tasks.try_reduce(Counts::default, |a, b| Ok(a + b))
}

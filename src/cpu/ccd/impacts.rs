//! Computes the time of impact of each pair that a sweep kept.

use fearless_simd::Level;
use rayon::prelude::*;

use super::{Outcomes, classify};
use crate::cpu::narrowphase::corners_of;
use crate::cpu::simd::LANES;
use crate::geometry::ccd::advancement::AdvanceLimits;
use crate::job::Job;
use crate::job::ccd::Sweep;
use crate::types::{ContactKey, Impact, ImpactStatus, Result, UNSETTLED, memory};

/// Pairs to a task. Each takes many steps.
const TASK: usize = 1 << 10;

pub(crate) fn compute(
    level: Level,
    job: &Job,
    sweep: Sweep,
    keys: &[ContactKey],
    impacts: &mut Vec<Impact>,
) -> Result<()> {
    memory::resize_for_overwrite(impacts, keys.len())?;
    impacts.par_chunks_mut(TASK).zip(keys.par_chunks(TASK)).try_for_each(|(mut impacts, keys)| {
        job.cancellation.check()?;
        for keys in keys.chunk_by(|a, b| a.kind_bits() == b.kind_bits()) {
            let impacts = impacts.split_off_mut(..keys.len()).expect("one for each key");
            for (keys, impacts) in keys.chunks(LANES).zip(impacts.chunks_mut(LANES)) {
                compute_lanes(level, job, sweep, keys, impacts);
            }
        }
        Ok(())
    })
}

fn compute_lanes(level: Level, job: &Job, sweep: Sweep, keys: &[ContactKey], impacts: &mut [Impact]) {
    let (kind, bounds) = (keys[0].kind(), AdvanceLimits { t_max: 1.0, steps: sweep.steps });
    let corners = corners_of(&job.input, kind, keys);
    let Outcomes { times, touching, speculative, clear, hit } =
        classify(level, job, keys, &corners, Some(sweep.resting_fraction), bounds);
    for (lane, (impact, time)) in impacts.iter_mut().zip(times).enumerate() {
        let [is_touching, is_clear, is_hit] = [touching, clear, hit].map(|mask| mask >> lane & 1 == 1);
        *impact = match (is_touching, is_clear, is_hit) {
            (true, true, _) => Impact::new(ImpactStatus::Touching, 0.0, 1.0, 0),
            (true, false, _) => {
                Impact::new(ImpactStatus::Touching, 0.0, time, if is_hit { 0 } else { UNSETTLED })
            }
            (false, false, _) if speculative >> lane & 1 == 1 => {
                Impact::new(ImpactStatus::Speculative, time, time, 0)
            }
            (false, _, true) => Impact::new(ImpactStatus::Hit, time, time, 0),
            (false, _, false) => Impact::new(ImpactStatus::Unresolved, time, time, UNSETTLED),
        };
    }
}

//! The `f64` fallback for the pairs that `f32` left unresolved, on both backends.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Instant;

use rayon::prelude::*;

use crate::geometry::ccd::exact::time_of_impact;
use crate::geometry::distance::features;
use crate::job::ccd::{AS_SPECULATIVE, Purpose, Sweep};
use crate::job::{Found, Job};
use crate::types::{ContactGeometry, ContactKey, Impact, ImpactStatus, Result, Stage, UNSETTLED, memory};

/// Stands for a pair that the fallback found clear. It keeps its flag, by which it is then dropped.
const CLEAR: Impact =
    Impact { time: 1.0, safe_step: 1.0, state: ImpactStatus::Unresolved as u32 | UNSETTLED };

pub(crate) fn settle(job: &Job, found: &mut Found) -> Result<()> {
    if let Some(sweep) = job.sweep().filter(|sweep| sweep.has_impacts()) {
        let start = Instant::now();
        settle_impacts(job, sweep, found)?;
        found.stats.add_time(Stage::Referee, start.elapsed());
    }
    Ok(())
}

fn settle_impacts(job: &Job, sweep: Sweep, found: &mut Found) -> Result<()> {
    let is_unsettled = |impact: &Impact| impact.state & UNSETTLED != 0;
    let Found { keys, geometry, impacts, t_max, stats, .. } = found;
    let mut places = Vec::new();
    memory::reserve(&mut places, impacts.iter().filter(|impact| is_unsettled(impact)).count())?;
    places.extend((0..impacts.len()).filter(|&place| is_unsettled(&impacts[place])));
    stats.borderline_pairs = places.len() as u64;
    if places.is_empty() {
        return Ok(());
    }

    // For a safe step, the bits of the earliest hit so far. Pairs are followed a little further, so that ties stay ties.
    let earliest = AtomicU32::new(t_max.unwrap_or(1.0).to_bits());
    let settle = |&place: &usize| {
        if job.cancellation.is_cancelled() {
            return (CLEAR, None);
        }
        let settled =
            impact_in_f64(job, sweep, keys[place], f32::from_bits(earliest.load(Relaxed)).next_up().min(1.0));
        if sweep.purpose == Purpose::SafeStep {
            earliest.fetch_min(settled.0.safe_step.to_bits(), Relaxed);
        }
        settled
    };
    let settled = memory::collect(places.par_iter().map(settle))?;
    job.cancellation.check()?;
    for (place, (impact, described)) in places.into_iter().zip(settled) {
        impacts[place] = impact;
        if let Some(described) = described {
            geometry[place] = described;
        }
    }
    // A graze that set `t_max` may turn out clear, and is still the pair that limits the step.
    if sweep.purpose == Purpose::SafeStep {
        let time = t_max.unwrap_or(1.0).next_up().min(1.0);
        let graze = Impact::new(ImpactStatus::Unresolved, time, time, 0);
        impacts.iter_mut().filter(|impact| is_unsettled(impact)).for_each(|impact| *impact = graze);
        return Ok(());
    }
    let mut is_kept = Vec::new();
    memory::extend(&mut is_kept, impacts.iter().map(|impact| !is_unsettled(impact)))?;
    found.retain(|place, _| is_kept[place]);
    Ok(())
}

fn impact_in_f64(job: &Job, sweep: Sweep, key: ContactKey, t_max: f32) -> (Impact, Option<ContactGeometry>) {
    let (motion, mode) = job.input.motion(key, job.margin);
    let in_mode = |impact: Impact| match mode {
        AS_SPECULATIVE if impact.time > 0.0 => Impact { state: ImpactStatus::Speculative as u32, ..impact },
        _ => impact,
    };
    let impact =
        time_of_impact(key.kind(), &motion, job.exact().is_contact(key), sweep.resting_fraction, t_max)
            .map_or(CLEAR, in_mode);
    let describe = || {
        features::describe(
            key.kind(),
            &motion.pair_at(impact.described_at().into()),
            job.gap_limit(Some(&impact)).into(),
        )
    };
    let is_described = job.output.geometry && job.describes_impacts();
    (impact, is_described.then(|| bytemuck::cast(describe().map(|value| value as f32))))
}

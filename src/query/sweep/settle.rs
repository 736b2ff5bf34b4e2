//! Has the referee carry on with the pairs that `f32` left unresolved, for both backends.

use rayon::prelude::*;

use super::UNSETTLED;
use crate::geometry::{features, referee};
use crate::job::sweep::{AS_SPECULATIVE, Purpose, Sweep};
use crate::job::{Found, Job};
use crate::{ContactGeometry, ContactKey, Impact, ImpactStatus, Result, memory};

/// Stands for a pair that the referee found clear. It keeps its flag, by which it is then dropped.
const CLEAR: Impact =
    Impact { time: 1.0, safe_step: 1.0, state: ImpactStatus::Unresolved as u32 | UNSETTLED };

pub(crate) fn settle(job: &Job, sweep: Sweep, found: &mut Found) -> Result<()> {
    let is_unsettled = |impact: &Impact| impact.state & UNSETTLED != 0;
    let Found { keys, geometry, impacts, horizon, stats, .. } = found;
    let mut places = Vec::new();
    memory::reserve(&mut places, impacts.iter().filter(|impact| is_unsettled(impact)).count())?;
    places.extend((0..impacts.len()).filter(|&place| is_unsettled(&impacts[place])));
    stats.borderline_pairs = places.len() as u64;
    if places.is_empty() {
        return Ok(());
    }

    let mut rulings = Vec::new();
    memory::reserve(&mut rulings, places.len())?;
    let ruling = |place: usize| {
        if job.cancellation.is_cancelled() { (CLEAR, None) } else { rule(job, sweep, keys[place]) }
    };
    rulings.par_extend(places.par_iter().copied().map(ruling));
    job.cancellation.check()?;
    for (place, (impact, described)) in places.into_iter().zip(rulings) {
        impacts[place] = impact;
        if let Some(described) = described {
            geometry[place] = described;
        }
    }
    // A graze that set the horizon may turn out clear, and is still the pair that limits the step.
    if sweep.purpose == Purpose::SafeStep {
        let time = horizon.unwrap_or(1.0).next_up().min(1.0);
        let graze = Impact::new(ImpactStatus::Unresolved, time, time, 0);
        impacts.iter_mut().filter(|impact| is_unsettled(impact)).for_each(|impact| *impact = graze);
        return Ok(());
    }
    let mut is_kept = Vec::new();
    memory::extend(&mut is_kept, impacts.iter().map(|impact| !is_unsettled(impact)))?;
    found.retain_from(0, |place, key| is_kept[place].then_some(key));
    Ok(())
}

fn rule(job: &Job, sweep: Sweep, key: ContactKey) -> (Impact, Option<ContactGeometry>) {
    let (path, mode) = job.path(key);
    let in_mode = |impact: Impact| match mode {
        AS_SPECULATIVE if impact.time > 0.0 => Impact { state: ImpactStatus::Speculative as u32, ..impact },
        _ => impact,
    };
    let impact =
        referee::sweep(key.kind(), &path, job.referee(key), sweep.resting_fraction).map_or(CLEAR, in_mode);
    let describe = || {
        features::describe(
            key.kind(),
            &path.pair_at(impact.described_at().into()),
            job.gap_limit(Some(&impact)).into(),
        )
    };
    let is_described = job.output.geometry && job.describes_impacts();
    (impact, is_described.then(|| bytemuck::cast(describe().map(|value| value as f32))))
}

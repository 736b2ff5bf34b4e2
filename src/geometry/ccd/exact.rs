//! The `f64` fallback of conservative advancement, for the pairs that `f32` left unresolved.

use super::advancement::{AdvanceLimits, Goal, PairMotion};
use super::turning;
use crate::geometry::real::{Vector, rounded_down};
use crate::types::{CUT_SHORT, ContactKind, Impact, ImpactStatus, STUCK};

/// Exceeds the rounding in a separation, in a [`PairMotion`]'s units: twice `f32`'s error bound, in `f64`'s ULP.
const SWEEP_TIE: f64 = 256.0 * f64::EPSILON;
const SWEEP_STEPS: u32 = 4096;

/// A pair's impact, unless it stays clear. `is_touching` says whether it is a contact at the start.
/// It counts as clear once it is proven so beyond `t_max`.
pub(crate) fn time_of_impact(
    kind: ContactKind,
    path: &PairMotion<f64>,
    is_touching: bool,
    resting_fraction: f32,
    t_max: f32,
) -> Option<Impact> {
    impact_within(kind, path, is_touching, resting_fraction, AdvanceLimits { t_max, steps: SWEEP_STEPS })
}

fn impact_within(
    kind: ContactKind,
    path: &PairMotion<f64>,
    is_touching: bool,
    resting_fraction: f32,
    limits: AdvanceLimits,
) -> Option<Impact> {
    const NO_CLEARANCE: f64 = 4.0 * SWEEP_TIE;
    let apart = path.closest_at(kind, 0.0).distance();
    let at_start = if is_touching { ImpactStatus::Touching } else { ImpactStatus::Hit };
    if apart <= NO_CLEARANCE {
        return Some(Impact::new(at_start, 0.0, 1.0, STUCK));
    }
    let is_resting = is_touching || apart - path.reach <= NO_CLEARANCE;
    // Within `min_separation` a pair may slide or leave, and close by too little to move a rounded vertex.
    let resting = (apart * f64::from(resting_fraction))
        .max(path.min_separation)
        .min(apart - NO_CLEARANCE.max(apart / 1024.0));
    let distance = if is_resting { resting } else { path.reach };
    let clearance = apart - distance;
    // No finer than it must be, since a slow approach takes steps for every halving of its gap.
    let tolerance = (clearance / 64.0).clamp(2.0 * SWEEP_TIE, f32::EPSILON.into());
    let goal = Goal {
        distance,
        error_bound: tolerance / 2.0,
        tolerance,
        is_touching,
        is_speculative: false,
        is_open: true,
    };
    let lengthen = |direction: Vector<f64>, distance, [time, until]: [f64; 2]| {
        if until > limits.t_max.into() {
            until
        } else {
            turning::apart_until(kind, path, direction.into(), distance, [time, until])
        }
    };
    let advancement = path.advance(kind, limits, |_| goal, lengthen);
    let time = rounded_down(advancement.time);
    if is_resting {
        let flags = if advancement.is_clear || advancement.is_hit { 0 } else { CUT_SHORT };
        return Some(Impact::new(at_start, 0.0, if advancement.is_clear { 1.0 } else { time }, flags));
    }
    let status = if advancement.is_hit { ImpactStatus::Hit } else { ImpactStatus::Unresolved };
    (!advancement.is_clear).then(|| Impact::new(status, time, time, 0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::distance::exact::pair_in_f64;

    #[test]
    fn a_pair_whose_steps_run_out_says_so_and_is_not_late() {
        // Two points, of which one passes the other at a distance of 0.01.
        let [from, to] = [-1.0, 1.0].map(|x| {
            let other = [x, 0.01, 0.0, 0.0];
            pair_in_f64([[0.0; 4], [0.0; 4], other, other, other])
        });
        let after_one_step = |margin: f64, is_touching| {
            let (path, limits) =
                (PairMotion::new(&from, &to, margin), AdvanceLimits { t_max: 1.0, steps: 1 });
            impact_within(ContactKind::VertexVertex, &path, is_touching, 0.1, limits).unwrap()
        };
        let (apart, resting) = (after_one_step(0.1, false), after_one_step(2.0, true));
        assert_eq!((apart.status(), resting.is_cut_short()), (ImpactStatus::Unresolved, true));
        assert!([apart.time(), resting.safe_step()].iter().all(|time| (0.4..0.45026).contains(time)));
    }
}

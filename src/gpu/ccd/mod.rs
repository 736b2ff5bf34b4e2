//! Records CCD's own stage.
//!
//! [`Kernel::Sweep`] takes the narrowphase's place, and keeps the pairs that conservative advancement cannot
//! prove clear. Only keys are ordered, so the times of impact are found again for the ordered pairs.

use super::kernels::{Kernel, Space};
use super::runtime::buffer::GrowableBuffer;
use super::runtime::recorder::{Bind, Part, Recorder};
use super::stage::StageInput;
use crate::job::ccd::Sweep;
use crate::types::Stage;

/// `pairs` are the plan, the keys, the input and the tables.
pub(crate) fn record_impacts(
    recorder: &mut Recorder<'_>,
    StageInput { job, status, .. }: StageInput<'_>,
    parts: &[Part<'_>],
    [plan, keys, input, tables]: [&dyn Bind; 4],
    impacts: &GrowableBuffer,
) {
    let (space, mut pass) = (Space::of(job), recorder.stage(Stage::Geometry));
    if job.sweep().is_some_and(|sweep| sweep.has_fallback) {
        pass.dispatch_parts(Kernel::Impacts { space }, parts, &[plan, keys, input, tables, impacts]);
    } else {
        pass.dispatch_parts(
            Kernel::ResidentImpacts { space },
            parts,
            &[plan, keys, input, tables, impacts, status],
        );
    }
}

/// The most distances that conservative advancement takes for one pair.
pub(crate) fn max_distances(sweep: Sweep) -> u64 {
    u64::from(sweep.steps).max(2)
}

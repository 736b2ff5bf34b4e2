//! Records CCD's own stage.
//!
//! [`Kernel::Sweep`] takes the narrowphase's place, and keeps the pairs that conservative advancement cannot
//! prove clear. Only keys are ordered, so the times of impact are found again for the ordered pairs.

use super::kernels::{Kernel, Space};
use super::runtime::buffer::GrowableBuffer;
use super::runtime::recorder::{Bind, Part, Recorder};
use crate::job::ccd::Sweep;
use crate::types::Stage;

/// `pairs` are the plan, the keys, the input and the tables.
pub(crate) fn record_impacts(
    recorder: &mut Recorder<'_>,
    space: Space,
    parts: &[Part<'_>],
    [plan, keys, input, tables]: [&dyn Bind; 4],
    impacts: &GrowableBuffer,
) {
    let bindings = [plan, keys, input, tables, impacts];
    recorder.stage(Stage::Geometry).dispatch_parts(Kernel::Impacts { space }, parts, &bindings);
}

/// The most distances that conservative advancement takes for one pair.
pub(crate) fn max_distances(sweep: Sweep) -> u64 {
    u64::from(sweep.steps).max(2)
}

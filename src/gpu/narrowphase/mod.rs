//! Records the tests of candidate pairs, and what follows them: ordering and contact geometry.

pub(crate) mod order;
pub(crate) mod queue;

use std::mem::offset_of;

use wgpu::BufferUsages;

use super::broadphase::estimator::OptionalSteps;
use super::ccd;
use super::kernels::{Described, Kernel, Space, Test};
use super::layout::{Plan, SearchParams};
use super::runtime::buffer::GrowableBuffer;
use super::runtime::recorder::{Bind, Recorder, Size};
use super::stage::StageInput;
use crate::job::Job;
use crate::types::{ContactGeometry, ContactKey, ContactKind, Impact, Stage};
use order::Order;

/// The work of one distance between features, in the units of
/// [`SUBMIT_WORK`](super::runtime::recorder::SUBMIT_WORK).
const DISTANCE_WORK: u64 = 16;
/// The distances that a surface contact may take to its neighbours, at a vertex of high degree.
const SURFACE_DISTANCES: u64 = 64;

/// One page of output.
#[derive(Default)]
pub(crate) struct PairBuffers {
    pub keys: GrowableBuffer,
    pub geometry: GrowableBuffer,
    pub impacts: GrowableBuffer,
    /// Only for contacts that stay on the device.
    pub shifts: GrowableBuffer,
    /// A [`Plan`].
    pub plan: GrowableBuffer,
}

impl PairBuffers {
    pub fn fit(&mut self, recorder: &mut Recorder<'_>, capacity: u32) {
        let usage = BufferUsages::UNIFORM | BufferUsages::INDIRECT;
        recorder.fit_as(&mut self.plan, size_of::<Plan>() as u64, usage);
        recorder.fit::<ContactKey>(&mut self.keys, capacity);
    }

    /// Makes room for `capacity` keys, and keeps the first `count`.
    pub fn grow(&mut self, recorder: &mut Recorder<'_>, count: u32, capacity: u32) {
        let old = self.keys.clone();
        if recorder.fit::<ContactKey>(&mut self.keys, capacity) && count > 0 {
            let size = u64::from(count) * size_of::<ContactKey>() as u64;
            recorder.copy(&old, (&self.keys, 0), size);
        }
    }

    /// Orders and describes the pairs that were appended, as far as the job asks.
    pub fn record_output(
        &mut self,
        recorder: &mut Recorder<'_>,
        stage: StageInput<'_>,
        order: &mut Order,
        capacity: u32,
        steps: OptionalSteps,
    ) {
        // A traversal that appends the pairs itself has planned for them.
        if stage.job.traversals().iter().any(|traversal| traversal.finds_candidates) {
            self.record_plan(recorder, stage, capacity);
        }
        if stage.job.output.ordered {
            self.record_order(recorder, stage, order, capacity, steps);
        }
        self.record_geometry(recorder, stage, capacity);
    }

    /// Sizes the dispatches over the pairs that were appended.
    pub fn record_plan(&self, recorder: &mut Recorder<'_>, stage: StageInput<'_>, capacity: u32) {
        let params = recorder.params(output_params(stage, capacity));
        recorder.stage(Stage::Traversal).dispatch(
            Kernel::Plan,
            Size::Row(1),
            &[&params, stage.status, &self.plan],
        );
    }

    pub fn record_order(
        &self,
        recorder: &mut Recorder<'_>,
        stage: StageInput<'_>,
        order: &mut Order,
        capacity: u32,
        steps: OptionalSteps,
    ) {
        let params = recorder.params(output_params(stage, capacity));
        order.fit(recorder, stage.job.row_count(), capacity, steps.buckets);
        order.record(&mut recorder.stage(Stage::Order), &params, &self.plan, stage.status, &self.keys);
    }

    /// Times of impact too, and each only if the job asks.
    pub fn record_geometry(&mut self, recorder: &mut Recorder<'_>, stage: StageInput<'_>, capacity: u32) {
        let (Self { plan, keys, geometry, impacts, .. }, StageInput { job, uploaded, .. }) = (self, stage);
        let values = output_params(stage, capacity);
        let (params, space) = (recorder.params(values), Space::of(job));
        let each_pair = Size::Indirect(plan, offset_of!(Plan, pair_groups));
        let pairs: [&dyn Bind; 4] = [plan, keys, &uploaded.input, &uploaded.tables];
        if job.has_impacts() {
            recorder.fit::<Impact>(impacts, capacity);
            let parts =
                recorder.parts(each_pair, capacity, pair_work(job), |first| SearchParams { first, ..values });
            ccd::record_impacts(recorder, stage, &parts, pairs, impacts);
        }
        if !job.output.geometry {
            return;
        }
        recorder.fit::<ContactGeometry>(geometry, capacity);
        let mut describe = |kernel, own: &[&dyn Bind]| {
            let bindings = [&[&params as &dyn Bind], &pairs[..], own].concat();
            recorder.stage(Stage::Geometry).dispatch(kernel, each_pair, &bindings);
        };
        if job.describes_impacts() {
            describe(Kernel::ImpactGeometry { space }, &[geometry, impacts]);
        } else {
            describe(Kernel::Geometry { described: described(job), space }, &[geometry]);
        }
        if job.traversals().iter().any(|traversal| traversal.kind.has_box()) {
            describe(Kernel::ObbGeometry { space }, &[geometry]);
        }
    }

    /// Takes the images out of the keys, and writes shifts. It comes last, since the other kernels read packed keys.
    pub fn record_shifts(&mut self, recorder: &mut Recorder<'_>, stage: StageInput<'_>, capacity: u32) {
        recorder.fit::<[i32; 3]>(&mut self.shifts, capacity);
        let (Self { plan, keys, shifts, .. }, uploaded) = (&*self, stage.uploaded);
        let params = recorder.params(stage.search_params());
        recorder.stage(Stage::Geometry).dispatch(
            Kernel::Shifts,
            Size::Indirect(plan, offset_of!(Plan, pair_groups)),
            &[&params, plan, keys, &uploaded.input, &uploaded.tables, shifts],
        );
    }
}

fn output_params(stage: StageInput<'_>, capacity: u32) -> SearchParams {
    SearchParams { capacities: [capacity, 0], ..stage.search_params() }
}

/// The kernel that tests a job's candidates of one kind, or only counts them.
pub(crate) fn kernel(job: &Job, kind: ContactKind, counts_only: bool) -> Kernel {
    let (space, exclusions) = (Space::of(job), job.input.tables.at.has_exclusions != 0);
    let test = match job.output {
        _ if job.limits_motion() => return Kernel::LimitCandidates { kind, exclusions, space },
        _ if job.sweep().is_some() => return Kernel::Sweep { kind, exclusions, space },
        _ if counts_only => Test::Count,
        output if output.bounds_only => Test::Bounds,
        output if output.surface.is_some() && kind.can_slide() => Test::Surface,
        output if output.adjacent => Test::Adjacent,
        _ => Test::Exact,
    };
    Kernel::Narrowphase { kind, exclusions, test, space }
}

/// The most work that one pair takes.
pub(crate) fn pair_work(job: &Job) -> u64 {
    let discrete = if job.output.surface.is_some() { SURFACE_DISTANCES } else { 2 };
    DISTANCE_WORK * job.sweep().filter(|_| job.has_impacts()).map_or(discrete, ccd::max_distances)
}

pub(crate) fn described(job: &Job) -> Described {
    if job.finds(ContactKind::EdgeFace) {
        Described::Crossings
    } else if job.traversals().iter().any(|traversal| traversal.kind != ContactKind::VertexVertex) {
        Described::Proximity
    } else {
        Described::Spheres
    }
}

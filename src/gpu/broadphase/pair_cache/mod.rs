//! The pair cache on the device (a Verlet list): its buffers, and the kernels that fill and check it.
//! `gpu::pipeline::cached` puts them in order.

pub(crate) mod fast;
pub(crate) mod layout;
mod retest;

use bytemuck::cast_slice;
use glam::DMat3;
use wgpu::BufferUsages;

use crate::geometry::distance::sphere::Sphere;
use crate::gpu::bvh::{BvhSet, BvhSpec};
use crate::gpu::kernels::constants::WORKGROUP;
use crate::gpu::kernels::{Kernel, Space};
use crate::gpu::layout::Status;
use crate::gpu::narrowphase::PairBuffers;
use crate::gpu::runtime::buffer::GrowableBuffer;
use crate::gpu::runtime::predicates::{IF_FAST, IF_NARROW, IF_STALE, IF_WIDE};
use crate::gpu::runtime::recorder::{Bind, Recorder, Size};
use crate::gpu::runtime::upload::Uploaded;
use crate::gpu::stage::StageInput;
use crate::job::pair_cache::{Cells, MotionSample};
use crate::job::{Input, Job, SceneLayout, Update};
use crate::types::{FeatureKind, MAX_COORDINATE, Result, Revision, Stage};
use fast::FastBuffers;
use layout::{CacheParams, CacheState};
use retest::RetestBuffers;

/// A cell that has shrunk to less than this share of itself gets a new list, which keeps products of strains accurate.
const MIN_STRETCH: f64 = 0.9;

/// Whether a recording fills the list.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Fill {
    /// It must, since no list holds for the scene.
    #[default]
    First,
    /// It must, since a resting set has moved. An unsubmitted recording may see that, and fill a list from the old BVH.
    Again,
    IfStale,
}

#[derive(Default)]
pub(crate) struct PairCache {
    /// As they were when the list was filled: fast primitives are searched for in them.
    pub bvhs: BvhSet,
    pub specs: Vec<BvhSpec>,
    /// The [`Status`] of this recording's fill.
    pub fill_status: GrowableBuffer,
    pub list: PairBuffers,
    capacity: u32,
    /// The pairs of fast primitives, and of the traversals that are not cached.
    pub searched: PairBuffers,
    /// A [`CacheState`].
    state: GrowableBuffer,
    snapshot: GrowableBuffer,
    /// For sweeps, which only a driver that knows of every fill makes.
    edge_lengths: GrowableBuffer,
    has_edge_lengths: bool,
    /// The vertices of the [`MotionSample`]'s features, and the tables that it was drawn from.
    samples: (GrowableBuffer, Revision),
    fast: FastBuffers,
    retest: RetestBuffers,
    /// What the scene was like at the last fill that the host called for.
    filled: Option<(SceneLayout, Revision, Cells)>,
}

impl PairCache {
    /// Whether a list has been filled, and only the device can tell if it is stale.
    pub fn holds_for(&self, input: &Input) -> bool {
        self.filled.as_ref().is_some_and(|(layout, tables, cells)| {
            (*layout, *tables) == (input.layout, input.tables.made)
                && cells.strain_to(input).is_some_and(|strain| strain.min_stretch >= MIN_STRETCH)
        })
    }

    pub fn forget(&mut self) {
        self.filled = None;
    }

    /// Keeps the BVHs, which the next fill can refit.
    pub fn free_list(&mut self) {
        *self = Self { bvhs: std::mem::take(&mut self.bvhs), ..Self::default() };
    }

    /// Readies a recording that may fill a list of `capacity` pairs, for a job's [cached part](Job::cached_part).
    pub fn plan_fill(&mut self, recorder: &mut Recorder<'_>, job: &Job, capacity: u32) -> Result<Fill> {
        let specs = self.bvhs.plan(recorder, job)?;
        let place = |spec: &BvhSpec| (spec.base, spec.leaf_capacity);
        let is_kept = self.holds_for(&job.input)
            && self.capacity == capacity
            && specs.iter().map(place).eq(self.specs.iter().map(place));
        let starts_moving =
            |(now, last): (&BvhSpec, &BvhSpec)| now.update != Update::Keep && last.update == Update::Keep;
        let fill = match is_kept {
            false => Fill::First,
            true if specs.iter().zip(&self.specs).any(starts_moving) => Fill::Again,
            true => Fill::IfStale,
        };
        if fill != Fill::IfStale {
            self.filled = Some((job.input.layout, job.input.tables.made, Cells::of(&job.input)));
        }
        (self.specs, self.capacity, self.has_edge_lengths) = (specs, capacity, false);
        let usage = BufferUsages::UNIFORM | BufferUsages::INDIRECT;
        recorder.fit_as(&mut self.state, size_of::<CacheState>() as u64, usage);
        recorder.fit::<Sphere>(&mut self.snapshot, job.input.vertices.len() as u32);
        recorder.fit::<Status>(&mut self.fill_status, 1);
        self.list.fit(recorder, capacity);
        recorder.clear([&self.fill_status, &self.list.plan]);
        Ok(fill)
    }

    /// What all of a job's kernels are given. The list [holds for](Self::holds_for) the job, or is planned for it.
    pub fn params(&self, recorder: &Recorder<'_>, job: &Job) -> CacheParams {
        let strain = self.filled.as_ref().and_then(|(.., cells)| cells.strain_to(&job.input));
        let gradient = strain.expect("the list holds for the job").gradient;
        let padded = |matrix: DMat3| matrix.as_mat3().to_cols_array_2d().map(|[x, y, z]| [x, y, z, 0.0]);
        CacheParams {
            at: job.input.tables.at,
            strain: padded(gradient),
            inverse_strain: padded((gradient + DMat3::IDENTITY).inverse() - DMat3::IDENTITY),
            margin: job.margin,
            primitive_margin: job.primitive_margin(),
            skin: job.settings.updates.skin,
            max_skin: job.max_skin().min(MAX_COORDINATE - job.margin),
            has_list: 1,
            vertex_count: job.input.vertices.len() as u32,
            ends: job.sweep().map_or(0, |_| job.input.ends_at()),
            max_fast: fast::max_primitives(&recorder.device.limits, job),
            capacity: self.capacity,
            traversed: job.cached_sets().map(|set| 1 << set).sum(),
            ..CacheParams::default()
        }
    }

    /// What the stages of a fill read, for a job's [cached part](Job::cached_part).
    pub fn fill_stage<'a>(&'a self, job: &'a Job, uploaded: &'a Uploaded) -> StageInput<'a> {
        StageInput { job, uploaded, bvhs: &self.bvhs, specs: &self.specs, status: &self.fill_status }
    }

    /// Has the device set [`IF_STALE`] if the list is of no use, or else [`IF_FAST`] if it needs a search beside it.
    pub fn record_check(
        &mut self,
        recorder: &mut Recorder<'_>,
        StageInput { job, uploaded, status, .. }: StageInput<'_>,
        sample: &MotionSample,
        values: CacheParams,
    ) {
        self.upload_samples(recorder, job, sample);
        self.measure_edges(recorder, job, uploaded, values);
        self.fast.fit(recorder, job, values.max_fast);
        let Self { state, snapshot, edge_lengths, samples: (samples, _), fast, .. } = &*self;
        let params = recorder.params(CacheParams { freedom: sample.freedom(true) as u32, ..values });
        let [if_stale, if_fast] = [IF_STALE, IF_FAST].map(|predicate| recorder.predicate(predicate));
        let (Uploaded { input, tables, .. }, space) = (uploaded, Space::of(job));
        let mut pass = recorder.stage(Stage::Traversal);
        pass.dispatch(
            Kernel::CacheFit { space },
            Size::Row(1),
            &[&params, samples, input, snapshot, tables, state, status, &if_stale],
        );
        pass.dispatch(
            Kernel::CacheCheck { space },
            Size::Threads(values.vertex_count),
            &[&params, state, input, snapshot, edge_lengths, tables, &fast.bits, status, &if_fast],
        );
    }

    fn upload_samples(&mut self, recorder: &mut Recorder<'_>, job: &Job, sample: &MotionSample) {
        let ((buffer, drawn_from), tables) = (&mut self.samples, &job.input.tables);
        if std::mem::replace(drawn_from, tables.made) != tables.made {
            let corners = sample.corners(tables, WORKGROUP as usize).map(|[a, b, c]| [a, b, c, 0]);
            let corners: Vec<_> = corners.collect();
            // A new buffer, since the queue writes it before any unsubmitted recording runs.
            *buffer = GrowableBuffer::default();
            recorder.fit_as(buffer, size_of_val(&corners[..]) as u64, BufferUsages::UNIFORM);
            recorder.device.queue.write_buffer(buffer.get(), 0, cast_slice(&corners));
        }
    }

    fn measure_edges(
        &mut self,
        recorder: &mut Recorder<'_>,
        job: &Job,
        uploaded: &Uploaded,
        values: CacheParams,
    ) {
        let is_swept = job.sweep().is_some();
        recorder.fit::<f32>(&mut self.edge_lengths, if is_swept { values.vertex_count } else { 1 });
        if !is_swept || std::mem::replace(&mut self.has_edge_lengths, true) {
            return;
        }
        let count = job.input.tables.counts[FeatureKind::Edge as usize];
        let params = recorder.params(CacheParams { count, ..values });
        recorder.clear([&self.edge_lengths]);
        recorder.stage(Stage::Traversal).dispatch(
            Kernel::CacheEdgeLengths,
            Size::Threads(count),
            &[&params, &self.snapshot, &uploaded.tables, &self.edge_lengths],
        );
    }

    /// Has the device choose a skin, and set [`IF_WIDE`] unless that is 0.
    pub fn record_skin(&self, recorder: &mut Recorder<'_>, status: &GrowableBuffer, values: CacheParams) {
        self.record_decision(recorder, (Kernel::CacheSkin, IF_WIDE), status, values);
    }

    /// Has the device set [`IF_NARROW`] unless a search with a skin has filled the list.
    pub fn record_fallback(&self, recorder: &mut Recorder<'_>, status: &GrowableBuffer, values: CacheParams) {
        self.record_decision(recorder, (Kernel::CacheFallback, IF_NARROW), status, values);
    }

    fn record_decision(
        &self,
        recorder: &mut Recorder<'_>,
        (kernel, predicate): (Kernel, u32),
        status: &GrowableBuffer,
        values: CacheParams,
    ) {
        let (params, predicate) = (recorder.params(values), recorder.predicate(predicate));
        let bindings: [&dyn Bind; 6] =
            [&params, &self.state, status, &self.fill_status, &self.list.plan, &predicate];
        recorder.stage(Stage::Traversal).dispatch(kernel, Size::Row(1), &bindings);
    }

    /// Ends a fill. If that failed, so does the recording's `status`.
    pub fn record_snapshot(
        &self,
        recorder: &mut Recorder<'_>,
        uploaded: &Uploaded,
        status: &GrowableBuffer,
        values: CacheParams,
    ) {
        let (Self { bvhs, list, snapshot, state, fill_status, .. }, params) = (self, recorder.params(values));
        recorder.stage(Stage::Traversal).dispatch(
            Kernel::CacheSnapshot,
            Size::Threads(values.vertex_count),
            &[&params, &bvhs.headers, &list.plan, &uploaded.input, snapshot, state, status, fill_status],
        );
    }
}

//! Records a safe step for each vertex, and displacement bounds. docs/resident-sweeps.md gives the method.
//!
//! After a start, each round sweeps the pairs whose vertices have changed, and then changes the vertices that those ask to. Each
//! of the two kernels writes the other's indirect arguments, so the rounds after the last hit are empty.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use crate::gpu::kernels::Kernel;
use crate::gpu::kernels::constants::LIMIT_ROUNDS;
use crate::gpu::pipeline::Pipeline;
use crate::gpu::runtime::buffer::GrowableBuffer;
use crate::gpu::runtime::recorder::{Recorder, Size};
use crate::job::{Job, TableOffsets};
use crate::types::{FeatureKind, Stage};

/// Of a `PairRound` and of a `VertexRound` in `shaders/limit/types.wgsl`.
const ROUND_SIZE: usize = size_of::<[u32; 4]>();
/// How many rounds are recorded until a status shows that they were too few.
const FIRST_ROUNDS: u32 = 32;
/// The round numbers of what comes after the last round, and of the start and the final review.
const AFTER_ROUNDS: u32 = LIMIT_ROUNDS;
const OUTSIDE_ROUNDS: u32 = LIMIT_ROUNDS + 1;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct LimitParams {
    pub at: TableOffsets,
    pub margin: f32,
    pub ends: u32,
    pub sweep_steps: u32,
    pub resting_fraction: f32,
    pub vertex_count: u32,
    pub round: u32,
    pub rounds: u32,
    pub unused: u32,
}

impl LimitParams {
    fn of(job: &Job) -> Self {
        Self {
            at: job.input.tables.at,
            margin: job.margin,
            ends: job.input.ends_at(),
            sweep_steps: job.sweep().map_or(0, |sweep| sweep.steps),
            resting_fraction: job.sweep().map_or(0.0, |sweep| sweep.resting_fraction),
            vertex_count: job.input.tables.counts[FeatureKind::Vertex as usize],
            ..Self::default()
        }
    }
}

#[derive(Default)]
pub(crate) struct Limiter {
    /// For each vertex, its position and its fraction.
    pub limited: GrowableBuffer,
    states: GrowableBuffer,
    shares: GrowableBuffer,
    pair_rounds: GrowableBuffer,
    vertex_rounds: GrowableBuffer,
    /// How often the rounds have been doubled.
    doublings: u32,
}

impl Limiter {
    pub(super) fn rounds(&self) -> u32 {
        FIRST_ROUNDS << self.doublings
    }

    /// After a recording of so many `rounds` was cut short.
    pub(super) fn make_room(&mut self, rounds: u32) {
        self.doublings += u32::from(rounds == self.rounds() && rounds < LIMIT_ROUNDS);
    }

    /// Comes after the status is `published`, for candidates of this `capacity`.
    pub(super) fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        Pipeline { uploaded, pairs, .. }: &Pipeline,
        job: &Job,
        (published, capacity): (&GrowableBuffer, u32),
    ) {
        let values = LimitParams { rounds: self.rounds(), ..LimitParams::of(job) };
        let Self { limited, states, shares, pair_rounds, vertex_rounds, .. } = self;
        recorder.fit::<[u32; 2]>(states, values.vertex_count);
        recorder.fit::<f32>(shares, capacity);
        for rounds in [&mut *pair_rounds, vertex_rounds] {
            let size = u64::from(OUTSIDE_ROUNDS + 1) * ROUND_SIZE as u64;
            recorder.fit_as(rounds, size, BufferUsages::UNIFORM | BufferUsages::INDIRECT);
            recorder.clear([rounds]);
        }
        let [limited, states, shares, pair_rounds, vertex_rounds] =
            [&*limited, states, shares, pair_rounds, vertex_rounds];
        let (input, tables, keys) = (&uploaded.input, &uploaded.tables, &pairs.keys);
        let numbers = (0..values.rounds).chain([AFTER_ROUNDS, OUTSIDE_ROUNDS]);
        let params: BTreeMap<_, _> =
            numbers.map(|round| (round, recorder.params(LimitParams { round, ..values }))).collect();
        let planned = |rounds, round: u32| Size::Indirect(rounds, round as usize * ROUND_SIZE);

        let on_vertices = |recorder: &mut Recorder<'_>, round: u32, size| {
            recorder.stage(Stage::Geometry).dispatch(
                Kernel::LimitVertices,
                size,
                &[&params[&round], input, vertex_rounds, limited, states, pair_rounds, published],
            );
        };
        let on_pairs = |recorder: &mut Recorder<'_>, round: u32| {
            recorder.stage(Stage::Geometry).dispatch(
                Kernel::LimitPairs,
                planned(pair_rounds, round),
                &[
                    &params[&round],
                    pair_rounds,
                    input,
                    tables,
                    limited,
                    keys,
                    shares,
                    states,
                    vertex_rounds,
                    published,
                ],
            );
        };
        on_vertices(recorder, OUTSIDE_ROUNDS, Size::Threads(values.vertex_count));
        for round in 0..values.rounds {
            on_pairs(recorder, round);
            on_vertices(recorder, round, planned(vertex_rounds, round));
        }
        recorder.stage(Stage::Geometry).dispatch(
            Kernel::LimitDivide,
            planned(pair_rounds, AFTER_ROUNDS),
            &[&params[&0], published, input, tables, limited, keys, states],
        );
        on_vertices(recorder, AFTER_ROUNDS, Size::Threads(values.vertex_count));
        on_pairs(recorder, OUTSIDE_ROUNDS);
    }
}

/// Comes after the status is `published`.
pub(super) fn record_bounds(
    recorder: &mut Recorder<'_>,
    Pipeline { uploaded, pairs, .. }: &Pipeline,
    job: &Job,
    published: &GrowableBuffer,
    bounds: &GrowableBuffer,
) {
    let values = LimitParams::of(job);
    for (round, size) in (0..).zip([Size::Threads(values.vertex_count), Size::Indirect(published, 0)]) {
        let params = recorder.params(LimitParams { round, ..values });
        recorder.stage(Stage::Geometry).dispatch(
            Kernel::DisplacementBounds,
            size,
            &[&params, published, &uploaded.input, &uploaded.tables, &pairs.keys, &pairs.geometry, bounds],
        );
    }
}

//! Records a frame of sampling, in place of a search's traversals. docs/sampling.md describes the method.

pub(crate) mod layout;

use std::mem::offset_of;

use bytemuck::Pod;
use wgpu::BufferUsages;

use crate::gpu::bvh::BvhSet;
use crate::gpu::kernels::Kernel;
use crate::gpu::kernels::constants::LEAF_SIZE;
use crate::gpu::layout::MAX_TRAVERSALS;
use crate::gpu::runtime::buffer::GrowableBuffer;
use crate::gpu::runtime::limits::binding_limit;
use crate::gpu::runtime::params::Params;
use crate::gpu::runtime::recorder::{Bind, Pass, Recorder, Size};
use crate::gpu::runtime::scan::Counts;
use crate::gpu::runtime::staging::Readback;
use crate::gpu::runtime::upload::Uploaded;
use crate::gpu::stage::StageInput;
use crate::job::sampling::pairs::{
    LeafSample, MAX_TARGET_LEAVES, PairSample, Round, SAMPLED_LEAF_SIZE, Sampled, Sampling,
};
use crate::types::{Error, FeatureKind, Result, Stage};
use layout::{Progress, SampleParams, Side};

const _: () = assert!(LEAF_SIZE == SAMPLED_LEAF_SIZE);

type SampledLeafPairs = [[u32; 2]; MAX_TARGET_LEAVES];

/// What to sample, and where its contacts go.
struct SampleSpec<'a> {
    stage: StageInput<'a>,
    sampling: &'a Sampling,
    /// With space for a contact from every pair that is tested.
    keys: &'a GrowableBuffer,
}

#[derive(Default)]
pub(crate) struct SampleBuffers {
    /// Space for the pair samples, and as much again for a round's draws.
    pair_samples: GrowableBuffer,
    probes: GrowableBuffer,
    leaf_samples: GrowableBuffer,
    crowding: Counts,
    leaf_pairs: GrowableBuffer,
    pool: Counts,
    sides: GrowableBuffer,
    heat: GrowableBuffer,
    beside: GrowableBuffer,
    seen: GrowableBuffer,
    bids: GrowableBuffer,
    winners: GrowableBuffer,
    winner_counts: Counts,
    progress: GrowableBuffer,
}

pub(crate) fn check_fits(limits: &wgpu::Limits, sampling: &Sampling) -> Result<()> {
    let sizes = [
        2 * sampling.search_budget as usize * size_of::<PairSample>(),
        sampling.leaf_samples() as usize * size_of::<SampledLeafPairs>(),
    ];
    let (needed, limit) = (sizes[0].max(sizes[1]) as u64, binding_limit(limits));
    if needed > limit {
        return Err(Error::TooLarge { what: "bytes for this budget's pairs", needed, limit });
    }
    Ok(())
}

impl SampleBuffers {
    pub fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        stage: StageInput<'_>,
        sampling: &Sampling,
        keys: &GrowableBuffer,
    ) {
        let spec = &SampleSpec { stage, sampling, keys };
        let (sides, particles) = (spec.sides(), spec.stage.job.particle_sets());
        let values = SampleParams {
            sides: sides.len() as u32,
            has_particles: particles.len().min(1) as u32,
            ..spec.values()
        };
        self.prepare(recorder, spec, values, &sides);

        let link = |set: usize| {
            let (first_id, id_count) = (spec.stage.specs[set].base.ids, spec.stage.job.sets[set].count);
            (id_count, recorder.params(SampleParams { first_id, id_count, ..values }))
        };
        let links: Vec<_> = particles.into_iter().map(link).collect();
        // A last round that may spend nothing has the one before it tested.
        let mut rounds = spec.sampling.rounds();
        rounds.push(Round { draws: false, ceiling: 0, divisor: 1, eagerness: 0 });
        let with_params = |(round, Round { draws, ceiling, divisor, eagerness })| {
            (
                draws,
                recorder.params(SampleParams {
                    round,
                    draws: draws.into(),
                    ceiling,
                    divisor,
                    eagerness,
                    ..values
                }),
            )
        };
        let rounds: Vec<_> = (0..).zip(rounds).map(with_params).collect();

        let Self { pair_samples, probes, leaf_samples, leaf_pairs, pool, sides, heat, beside, seen, .. } =
            &*self;
        let (BvhSet { headers, nodes, primitives: [_, aabbs], ids, .. }, params) =
            (spec.stage.bvhs, &rounds[0].1);
        let Uploaded { input, tables, .. } = spec.stage.uploaded;
        let pass = &mut recorder.stage(Stage::Sampling);
        for (count, params) in &links {
            pass.dispatch(Kernel::SampleLink, Size::Threads(*count), &[params, ids, beside]);
        }
        let (crowding, each_leaf_sample) = (&self.crowding.values, Size::Threads(values.leaf_samples));
        pass.dispatch(
            Kernel::SampleCrowding,
            Size::Threads(spec.max_choices()),
            &[params, sides, headers, nodes, crowding],
        );
        self.crowding.scan(pass);
        pass.dispatch(
            Kernel::SamplePick,
            each_leaf_sample,
            &[params, sides, headers, nodes, ids, heat, crowding, leaf_samples],
        );
        pass.dispatch(
            Kernel::SampleLeaves,
            each_leaf_sample,
            &[params, sides, headers, nodes, aabbs, ids, tables, leaf_samples, leaf_pairs, &pool.values],
        );
        pool.scan(pass);
        for (number, (draws, params)) in rounds.iter().enumerate() {
            self.record_tests(pass, spec, params);
            if number + 1 < rounds.len() {
                self.record_round(pass, spec, params, *draws);
            }
        }
        pass.dispatch(
            Kernel::SampleProbe,
            Size::Threads(spec.sampling.probes()),
            &[params, sides, leaf_samples, leaf_pairs, ids, tables, seen, pair_samples, input, probes],
        );
    }

    /// What the host needs of a frame that tested so many `pair_samples`, and where it goes.
    pub fn readbacks<'a>(
        &'a self,
        sampling: &Sampling,
        pair_samples: u32,
        sampled: &'a mut Sampled,
    ) -> [Readback<'a>; 3] {
        [
            Readback::new(&self.pair_samples, pair_samples, &mut sampled.pair_samples),
            Readback::new(&self.probes, sampling.probes(), &mut sampled.probes),
            Readback::new(&self.leaf_samples, sampling.leaf_samples(), &mut sampled.leaf_samples),
        ]
    }

    /// Sizes the buffers, clears the tables, and uploads what the host has kept.
    fn prepare(
        &mut self,
        recorder: &mut Recorder<'_>,
        spec: &SampleSpec<'_>,
        values: SampleParams,
        sides: &[Side],
    ) {
        let Sampling { search_budget, retests, heat, .. } = spec.sampling;
        recorder.fit::<[PairSample; 2]>(&mut self.pair_samples, *search_budget);
        recorder.fit::<PairSample>(&mut self.probes, spec.sampling.probes());
        recorder.fit::<LeafSample>(&mut self.leaf_samples, values.leaf_samples);
        recorder.fit::<SampledLeafPairs>(&mut self.leaf_pairs, values.leaf_samples);
        recorder.fit::<u32>(
            &mut self.heat,
            spec.stage.job.input.tables.counts.iter().sum::<u32>().div_ceil(u32::BITS),
        );
        recorder.fit::<u32>(&mut self.winners, *search_budget);
        recorder.fit_as(
            &mut self.sides,
            size_of::<[Side; 2 * MAX_TRAVERSALS]>() as u64,
            BufferUsages::UNIFORM,
        );
        recorder.fit_as(
            &mut self.progress,
            size_of::<Progress>() as u64,
            BufferUsages::UNIFORM | BufferUsages::INDIRECT,
        );
        self.crowding.fit(recorder, spec.max_choices());
        self.pool.fit(recorder, values.leaf_samples);
        self.winner_counts.fit(recorder, *search_budget);
        let linked = 2 * values.has_particles * spec.stage.job.input.vertices.len() as u32;
        for (table, words) in
            [(&mut self.seen, values.slots), (&mut self.bids, values.slots), (&mut self.beside, linked)]
        {
            recorder.fit::<u32>(table, words);
            recorder.clear_words(table, 0..words);
        }
        upload(recorder, &self.pair_samples, retests);
        upload(recorder, &self.heat, heat);
        upload(recorder, &self.sides, sides);
    }

    /// Tests what the last round added, or the retests.
    fn record_tests(&self, pass: &mut Pass<'_>, spec: &SampleSpec<'_>, params: &Params) {
        let Self { pair_samples, pool, beside, seen, winner_counts, progress, .. } = self;
        let (Uploaded { input, tables, .. }, status, pairs) =
            (spec.stage.uploaded, spec.stage.status, spec.keys);
        pass.dispatch(
            Kernel::SampleProgress,
            Size::Row(1),
            &[params, &winner_counts.values, &pool.values, progress, status],
        );
        let each_new = Size::Indirect(progress, offset_of!(Progress, test_groups));
        pass.dispatch(
            Kernel::SamplePairTests,
            each_new,
            &[params, progress, tables, beside, pair_samples, input, seen, status, pairs],
        );
    }

    fn record_round(&self, pass: &mut Pass<'_>, spec: &SampleSpec<'_>, params: &Params, draws: bool) {
        let Self {
            pair_samples, leaf_samples, leaf_pairs, sides, beside, seen, bids, winners, progress, ..
        } = self;
        let (tables, ids, counts) =
            (&spec.stage.uploaded.tables, &spec.stage.bvhs.ids, &self.winner_counts.values);
        let each_source = Size::Indirect(progress, offset_of!(Progress, source_groups));
        if draws {
            let pool = &self.pool.values;
            let bindings: [&dyn Bind; 11] = [
                params,
                progress,
                sides,
                leaf_samples,
                leaf_pairs,
                ids,
                tables,
                seen,
                pair_samples,
                pool,
                bids,
            ];
            pass.dispatch(Kernel::SampleDraw, each_source, &bindings);
        } else {
            pass.dispatch(
                Kernel::SampleOffer,
                each_source,
                &[params, progress, tables, beside, pair_samples, bids, seen],
            );
        }
        pass.dispatch(
            Kernel::SampleWin,
            each_source,
            &[params, progress, tables, beside, pair_samples, bids, winners, counts],
        );
        self.winner_counts.scan_blocks(pass, Size::Indirect(progress, offset_of!(Progress, scan_blocks)));
        pass.dispatch(
            Kernel::SampleAdmit,
            each_source,
            &[params, progress, tables, beside, pair_samples, winners, counts],
        );
    }
}

fn upload<T: Pod>(recorder: &Recorder<'_>, buffer: &GrowableBuffer, values: &[T]) {
    recorder.device.queue.write_buffer(buffer.get(), 0, bytemuck::cast_slice(values));
}

impl SampleSpec<'_> {
    fn values(&self) -> SampleParams {
        let (job, sampling) = (self.stage.job, self.sampling);
        let kinds = [FeatureKind::Vertex, FeatureKind::Edge, FeatureKind::Face];
        SampleParams {
            at: job.input.tables.at,
            first_of: kinds.map(|kind| job.input.tables.first_of(kind)),
            margin: job.margin,
            capacities: [sampling.search_budget; 2],
            stop_above: [u32::MAX; 2],
            seed: sampling.seed,
            hierarchy: sampling.parts.hierarchy.into(),
            bias: sampling.parts.bias.into(),
            descent: sampling.parts.descent.into(),
            has_heat: (!sampling.heat.is_empty()).into(),
            probe_leaf_samples: sampling.probe_leaf_samples,
            probes_each: sampling.probes_each,
            leaf_samples: sampling.leaf_samples(),
            search_budget: sampling.search_budget,
            retests: sampling.retests.len() as u32,
            slots: sampling.slots(),
            ..SampleParams::default()
        }
    }

    fn max_choices(&self) -> u32 {
        self.stage.job.sides().iter().map(|side| self.stage.specs[side.traversal.queries].leaf_capacity).sum()
    }

    fn sides(&self) -> Vec<Side> {
        let describe = |side: crate::job::sampling::pairs::Side| Side {
            queries: self.stage.specs[side.traversal.queries].base,
            targets: self.stage.specs[side.traversal.targets].base,
            kind: side.traversal.kind as u32,
            reversed: side.reversed.into(),
            feature: self.stage.job.sets[side.traversal.queries].class.feature() as u32,
            world_starts: self.stage.job.sets[side.traversal.targets].world_starts,
            looks_across: self.stage.job.looks_across(&side).into(),
            unused: [0; 3],
        };
        self.stage.job.sides().into_iter().map(describe).collect()
    }
}

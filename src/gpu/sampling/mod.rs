//! Records a frame of sampling, in place of a search's walks. docs/sampling.md describes the method.

pub(super) mod kernels;
pub(super) mod layout;

use std::mem::offset_of;

use bytemuck::Pod;
use wgpu::BufferUsages;

use super::buffer::Growing;
use super::capacity::binding_limit;
use super::forest::{Forest, TreeSpec};
use super::kernels::{Kernel, LEAF_SIZE};
use super::layout::MAX_WALKS;
use super::readback::Parcel;
use super::recorder::{Bind, Params, Pass, Recorder, Size};
use super::scan::Counts;
use super::search::Search;
use super::upload::Uploaded;
use crate::job::Job;
use crate::job::sampling::{Round, SAMPLED_LEAF_SIZE, Sampled, Sampling, TICKET_LEAVES, Ticket, Trial};
use crate::{Error, FeatureKind, Result, Stage};
use kernels::SampleKernel;
use layout::{Progress, SampleParams, Side};

const _: () = assert!(LEAF_SIZE == SAMPLED_LEAF_SIZE);

type Meetings = [[u32; 2]; TICKET_LEAVES];

/// What to sample, and where its contacts go.
pub(super) struct SampleSpec<'a> {
    pub job: &'a Job,
    pub sampling: &'a Sampling,
    pub uploaded: &'a Uploaded,
    pub forest: &'a Forest,
    pub trees: &'a [TreeSpec],
    /// With room for a pair from every trial.
    pub search: &'a Search,
}

#[derive(Default)]
pub(super) struct SampleBuffers {
    /// The room for trials, and as much again for a round's draws.
    trials: Growing,
    probes: Growing,
    tickets: Growing,
    crowding: Counts,
    meetings: Growing,
    pool: Counts,
    sides: Growing,
    heat: Growing,
    beside: Growing,
    seen: Growing,
    bids: Growing,
    winners: Growing,
    winner_counts: Counts,
    progress: Growing,
}

pub(super) fn check_fits(limits: &wgpu::Limits, sampling: &Sampling) -> Result<()> {
    let sizes = [
        2 * sampling.room as usize * size_of::<Trial>(),
        sampling.tickets() as usize * size_of::<Meetings>(),
    ];
    let (needed, limit) = (sizes[0].max(sizes[1]) as u64, binding_limit(limits));
    if needed > limit {
        return Err(Error::TooLarge { what: "bytes for this budget's pairs", needed, limit });
    }
    Ok(())
}

impl SampleBuffers {
    pub fn record(&mut self, recorder: &mut Recorder<'_>, spec: &SampleSpec<'_>) {
        let (sides, particles) = (spec.sides(), spec.job.particle_sets());
        let values = SampleParams {
            sides: sides.len() as u32,
            has_particles: particles.len().min(1) as u32,
            ..spec.values()
        };
        self.prepare(recorder, spec, values, &sides);

        let link = |set: usize| {
            let (first_id, id_count) = (spec.trees[set].base.ids, spec.job.sets[set].count);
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

        let Self { trials, probes, tickets, meetings, pool, sides, heat, beside, seen, .. } = &*self;
        let (Forest { trees, nodes, elements: [_, boxes], ids, .. }, params) = (spec.forest, &rounds[0].1);
        let Uploaded { input, tables, .. } = spec.uploaded;
        let pass = &mut recorder.stage(Stage::Sampling);
        for (count, params) in &links {
            run(pass, SampleKernel::Link, Size::Threads(*count), &[params, ids, beside]);
        }
        let (crowding, each_ticket) = (&self.crowding.values, Size::Threads(values.tickets));
        run(
            pass,
            SampleKernel::Crowding,
            Size::Threads(spec.most_choices()),
            &[params, sides, trees, nodes, crowding],
        );
        self.crowding.scan(pass);
        run(
            pass,
            SampleKernel::Pick,
            each_ticket,
            &[params, sides, trees, nodes, ids, heat, crowding, tickets],
        );
        run(
            pass,
            SampleKernel::Tickets,
            each_ticket,
            &[params, sides, trees, nodes, boxes, ids, tables, tickets, meetings, &pool.values],
        );
        pool.scan(pass);
        for (number, (draws, params)) in rounds.iter().enumerate() {
            self.record_tests(pass, spec, params);
            if number + 1 < rounds.len() {
                self.record_round(pass, spec, params, *draws);
            }
        }
        run(
            pass,
            SampleKernel::Probe,
            Size::Threads(spec.sampling.probes()),
            &[params, sides, tickets, meetings, ids, tables, seen, trials, input, probes],
        );
    }

    /// What the host needs of a frame that tested so many `trials`, and where it goes.
    pub fn parcels<'a>(
        &'a self,
        sampling: &Sampling,
        trials: u32,
        sampled: &'a mut Sampled,
    ) -> [Parcel<'a>; 3] {
        [
            Parcel::new(&self.trials, trials, &mut sampled.trials),
            Parcel::new(&self.probes, sampling.probes(), &mut sampled.probes),
            Parcel::new(&self.tickets, sampling.tickets(), &mut sampled.tickets),
        ]
    }

    /// Makes room, clears the tables, and uploads what the host has kept.
    fn prepare(
        &mut self,
        recorder: &mut Recorder<'_>,
        spec: &SampleSpec<'_>,
        values: SampleParams,
        sides: &[Side],
    ) {
        let Sampling { room, retests, heat, .. } = spec.sampling;
        recorder.fit::<[Trial; 2]>(&mut self.trials, *room);
        recorder.fit::<Trial>(&mut self.probes, spec.sampling.probes());
        recorder.fit::<Ticket>(&mut self.tickets, values.tickets);
        recorder.fit::<Meetings>(&mut self.meetings, values.tickets);
        recorder
            .fit::<u32>(&mut self.heat, spec.job.input.tables.counts.iter().sum::<u32>().div_ceil(u32::BITS));
        recorder.fit::<u32>(&mut self.winners, *room);
        recorder.fit_as(&mut self.sides, size_of::<[Side; 2 * MAX_WALKS]>() as u64, BufferUsages::UNIFORM);
        recorder.fit_as(
            &mut self.progress,
            size_of::<Progress>() as u64,
            BufferUsages::UNIFORM | BufferUsages::INDIRECT,
        );
        self.crowding.fit(recorder, spec.most_choices());
        self.pool.fit(recorder, values.tickets);
        self.winner_counts.fit(recorder, *room);
        let linked = 2 * values.has_particles * spec.job.input.vertices.len() as u32;
        for (table, words) in
            [(&mut self.seen, values.slots), (&mut self.bids, values.slots), (&mut self.beside, linked)]
        {
            recorder.fit::<u32>(table, words);
            recorder.encoder.clear_buffer(table.get(), 0, Some(u64::from(words) * size_of::<u32>() as u64));
        }
        upload(recorder, &self.trials, retests);
        upload(recorder, &self.heat, heat);
        upload(recorder, &self.sides, sides);
    }

    /// Tests what the last round added, or the retests.
    fn record_tests(&self, pass: &mut Pass<'_>, spec: &SampleSpec<'_>, params: &Params) {
        let Self { trials, pool, beside, seen, winner_counts, progress, .. } = self;
        let (Uploaded { input, tables, .. }, Search { status, pairs, .. }) = (spec.uploaded, spec.search);
        run(
            pass,
            SampleKernel::Progress,
            Size::Row(1),
            &[params, &winner_counts.values, &pool.values, progress, status],
        );
        let each_new = Size::Indirect(progress, offset_of!(Progress, test_groups));
        run(
            pass,
            SampleKernel::Trial,
            each_new,
            &[params, progress, tables, beside, trials, input, seen, status, pairs],
        );
    }

    fn record_round(&self, pass: &mut Pass<'_>, spec: &SampleSpec<'_>, params: &Params, draws: bool) {
        let Self { trials, tickets, meetings, sides, beside, seen, bids, winners, progress, .. } = self;
        let (tables, ids, counts) = (&spec.uploaded.tables, &spec.forest.ids, &self.winner_counts.values);
        let each_source = Size::Indirect(progress, offset_of!(Progress, source_groups));
        if draws {
            let pool = &self.pool.values;
            let bindings: [&dyn Bind; 11] =
                [params, progress, sides, tickets, meetings, ids, tables, seen, trials, pool, bids];
            run(pass, SampleKernel::Draw, each_source, &bindings);
        } else {
            run(
                pass,
                SampleKernel::Offer,
                each_source,
                &[params, progress, tables, beside, trials, bids, seen],
            );
        }
        run(
            pass,
            SampleKernel::Win,
            each_source,
            &[params, progress, tables, beside, trials, bids, winners, counts],
        );
        self.winner_counts.scan_blocks(pass, Size::Indirect(progress, offset_of!(Progress, scan_blocks)));
        run(
            pass,
            SampleKernel::Admit,
            each_source,
            &[params, progress, tables, beside, trials, winners, counts],
        );
    }
}

fn run(pass: &mut Pass<'_>, kernel: SampleKernel, size: Size<'_>, bindings: &[&dyn Bind]) {
    pass.dispatch(Kernel::Sample(kernel), size, bindings);
}

fn upload<T: Pod>(recorder: &Recorder<'_>, buffer: &Growing, values: &[T]) {
    recorder.device.queue.write_buffer(buffer.get(), 0, bytemuck::cast_slice(values));
}

impl SampleSpec<'_> {
    fn values(&self) -> SampleParams {
        let Self { job, sampling, .. } = *self;
        let kinds = [FeatureKind::Vertex, FeatureKind::Edge, FeatureKind::Face];
        SampleParams {
            at: job.input.tables.at,
            first_of: kinds.map(|kind| job.input.tables.first_of(kind)),
            margin: job.margin,
            capacities: [sampling.room; 2],
            stop_above: [u32::MAX; 2],
            seed: sampling.seed,
            hierarchy: sampling.parts.hierarchy.into(),
            bias: sampling.parts.bias.into(),
            descent: sampling.parts.descent.into(),
            has_heat: (!sampling.heat.is_empty()).into(),
            probe_tickets: sampling.probe_tickets,
            probes_each: sampling.probes_each,
            tickets: sampling.tickets(),
            room: sampling.room,
            retests: sampling.retests.len() as u32,
            slots: sampling.slots(),
            ..SampleParams::default()
        }
    }

    fn most_choices(&self) -> u32 {
        self.job.sides().iter().map(|side| self.trees[side.walk.queries].leaf_capacity).sum()
    }

    fn sides(&self) -> Vec<Side> {
        let describe = |side: crate::job::sampling::Side| Side {
            queries: self.trees[side.walk.queries].base,
            targets: self.trees[side.walk.targets].base,
            kind: side.walk.kind as u32,
            reversed: side.reversed.into(),
            feature: self.job.sets[side.walk.queries].class.feature() as u32,
            world_starts: self.job.sets[side.walk.targets].world_starts,
            looks_across: self.job.looks_across(&side).into(),
            unused: [0; 3],
        };
        self.job.sides().into_iter().map(describe).collect()
    }
}

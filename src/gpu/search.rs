//! Records the stages that turn trees into one page of contacts.

use std::mem::offset_of;

use wgpu::BufferUsages;

use super::buffer::Growing;
use super::capacity::Capacity;
use super::forest::{Forest, TreeSpec};
use super::kernels::{
    CANDIDATES_EACH, Described, Kernel, LEAF_BUDGET, LEAF_SIZE, MAX_LANES_EACH, Pairing, Test, WORKGROUP,
};
use super::layout::{Plan, SPLIT_ROUNDS, SearchParams, Status, WorkItem};
use super::order::Order;
use super::pages::Page;
use super::recorder::{Bind, Part, Pass, Recorder, Size};
use super::upload::Uploaded;
use crate::job::sweep::Purpose;
use crate::job::{Class, Job, Walk};
use crate::{ContactGeometry, ContactKey, ContactKind, Impact, Stage};

/// A slice gives up once it has this many times the candidates that fit, which keeps a mistaken query short.
const QUEUE_PATIENCE: u32 = 8;

/// The most work of one invocation of the walk, and that of one distance between features, as
/// [`SUBMIT_WORK`](super::recorder::SUBMIT_WORK) counts it.
const WALK_WORK: u64 = LEAF_BUDGET as u64 * LEAF_SIZE.pow(2) as u64;
const DISTANCE_WORK: u64 = 16;

/// What to look for, and in what.
pub(super) struct SearchSpec<'a> {
    pub job: &'a Job,
    pub uploaded: &'a Uploaded,
    pub forest: &'a Forest,
    pub trees: &'a [TreeSpec],
    pub page: &'a Page,
    pub capacity: Capacity,
    /// For each of the job's walks.
    pub slices: &'a [u32],
    /// The search gives up once it has found more pairs than this.
    pub stop_above: u32,
    /// Whether it only counts the pair tests, and makes none. It then gives up as soon as the queue is full.
    pub is_tally: bool,
}

#[derive(Default)]
pub(super) struct Search {
    pub status: Growing,
    pub pairs: Growing,
    pub geometry: Growing,
    pub impacts: Growing,
    plan: Growing,
    work: Growing,
    queue: Growing,
    order: Order,
}

/// The dispatches of one slice of a walk: those of each round, and those that drain the queue.
struct Slice<'a> {
    walk: Walk,
    rounds: Vec<Vec<Part<'a>>>,
    drain: Vec<Part<'a>>,
}

impl Search {
    /// Comes before the trees' updates, which also write to the status.
    pub fn clear_status(&mut self, recorder: &mut Recorder<'_>) {
        recorder.fit::<Status>(&mut self.status, 1);
        recorder.encoder.clear_buffer(self.status.get(), 0, None);
    }

    /// Leaves a [`Status`], and the page's contacts if it shows that they fitted.
    pub fn record(&mut self, recorder: &mut Recorder<'_>, spec: &SearchSpec<'_>) {
        let SearchSpec { job, capacity, .. } = *spec;
        self.fit_output(recorder, capacity.pairs);
        recorder.fit::<[WorkItem; SPLIT_ROUNDS]>(&mut self.work, capacity.work);
        recorder.fit::<ContactKey>(&mut self.queue, capacity.queue);

        let values = spec.shared_values();
        let slices: Vec<_> = spec
            .page
            .walks
            .clone()
            .flat_map(|walk| spec.slices_of(recorder, &self.plan, walk, values))
            .collect();
        let mut pass = recorder.stage(Stage::Traversal);
        slices.iter().for_each(|slice| self.record_slice(&mut pass, spec, slice));
        drop(pass);
        if !spec.is_tally {
            self.record_output(recorder, job, spec.uploaded, capacity.pairs);
        }
    }

    pub fn fit_output(&mut self, recorder: &mut Recorder<'_>, capacity: u32) {
        recorder.fit_as(
            &mut self.plan,
            size_of::<Plan>() as u64,
            BufferUsages::UNIFORM | BufferUsages::INDIRECT,
        );
        recorder.fit::<ContactKey>(&mut self.pairs, capacity);
    }

    /// Orders and describes the pairs that were appended, as far as the job asks.
    pub fn record_output(
        &mut self,
        recorder: &mut Recorder<'_>,
        job: &Job,
        uploaded: &Uploaded,
        capacity: u32,
    ) {
        let Self { status, plan, pairs, geometry, impacts, order, .. } = self;
        let values = SearchParams { capacities: [capacity, 0], ..job_values(job) };
        let params = recorder.params(values);
        // A walk that appends the pairs itself has planned for them.
        if job.walks.iter().any(|walk| walk.finds_candidates) {
            recorder.stage(Stage::Traversal).dispatch(Kernel::Plan, Size::Row(1), &[&params, status, plan]);
        }
        if job.output.ordered {
            order.fit(recorder, job.row_count(), capacity);
            order.record(&mut recorder.stage(Stage::Order), &params, plan, status, pairs);
        }
        let (Uploaded { input, tables, .. }, each_pair) =
            (uploaded, Size::Indirect(plan, offset_of!(Plan, pair_groups)));
        let describe = |recorder: &mut Recorder<'_>, kernel, own: &[&dyn Bind]| {
            let shared: [&dyn Bind; 5] = [&params, plan, pairs, input, tables];
            recorder.stage(Stage::Geometry).dispatch(kernel, each_pair, &[&shared, own].concat());
        };
        if job.has_impacts() {
            recorder.fit::<Impact>(impacts, capacity);
            let parts =
                recorder.parts(each_pair, capacity, pair_work(job), |first| SearchParams { first, ..values });
            let bindings: [&dyn Bind; 5] = [plan, pairs, input, tables, impacts];
            recorder.stage(Stage::Geometry).dispatch_parts(Kernel::Impacts, &parts, &bindings);
        }
        if job.output.geometry {
            recorder.fit::<ContactGeometry>(geometry, capacity);
            if job.describes_impacts() {
                describe(recorder, Kernel::ImpactGeometry, &[geometry, impacts]);
            } else {
                describe(recorder, Kernel::Geometry(described(job)), &[geometry]);
            }
            if job.walks.iter().any(|walk| walk.kind.has_box()) {
                describe(recorder, Kernel::SolidGeometry, &[geometry]);
            }
        }
    }

    fn record_slice(
        &self,
        pass: &mut Pass<'_>,
        spec: &SearchSpec<'_>,
        Slice { walk, rounds, drain }: &Slice<'_>,
    ) {
        let Self { status, plan, work, queue, pairs, .. } = self;
        let SearchSpec { job, forest: Forest { trees, nodes, elements, ids, .. }, uploaded, .. } = spec;
        let (Uploaded { input, tables, .. }, at) = (uploaded, job.input.tables.at);
        let [queries, targets] =
            [walk.queries, walk.targets].map(|set| &elements[job.sets[set].shape() as usize]);
        let kernel = Kernel::Walk { pairing: pairing(job, *walk), filtered: at.filtered == 1 };
        let output = if walk.finds_candidates { queue } else { pairs };

        for parts in rounds {
            pass.dispatch_parts(
                kernel,
                parts,
                &[trees, plan, nodes, queries, targets, ids, tables, status, work, output],
            );
            pass.dispatch(Kernel::Plan, Size::Row(1), &[&parts[0].params, status, plan]);
        }
        if walk.finds_candidates {
            let (kind, rings) = (walk.kind, at.has_rings == 1);
            let kernel = match job.sweep {
                Some(_) => Kernel::Sweep { kind, rings },
                None if spec.is_tally => Kernel::Features { kind, rings, test: Test::Tally },
                None if job.output.bounds_only => Kernel::Features { kind, rings, test: Test::Bounds },
                None if job.output.adjacent => Kernel::Features { kind, rings, test: Test::Adjacent },
                None => Kernel::Features { kind, rings, test: Test::Exact },
            };
            pass.dispatch_parts(kernel, drain, &[plan, queue, input, tables, status, pairs]);
        }
    }
}

impl SearchSpec<'_> {
    fn shared_values(&self) -> SearchParams {
        let Self { job, capacity, .. } = *self;
        SearchParams {
            capacities: [capacity.pairs, capacity.queue],
            stop_above: [self.stop_above, if self.is_tally { 1 } else { QUEUE_PATIENCE } * capacity.queue],
            work_capacity: capacity.work,
            ..job_values(job)
        }
    }

    fn slices_of<'a>(
        &self,
        recorder: &mut Recorder<'_>,
        plan: &'a Growing,
        number: usize,
        shared: SearchParams,
    ) -> Vec<Slice<'a>> {
        let (walk, slices, width) = (self.job.walks[number], self.slices[number], recorder.device.width);
        let (queries, targets) = (&self.trees[walk.queries], &self.trees[walk.targets]);
        let [query_feature, target_feature] = walk.kind.features().map(|feature| feature as u32);
        let values = SearchParams {
            queries: queries.base,
            targets: targets.base,
            query_labels: queries.labels_at(&self.job.sets[walk.queries]),
            target_labels: targets.labels_at(&self.job.sets[walk.targets]),
            walk: number as u32,
            kind: walk.kind as u32,
            query_feature,
            target_feature,
            world_starts: self.job.sets[walk.targets].world_starts,
            query_begin: self.page.queries.start,
            query_end: self.page.queries.end.min(queries.leaf_capacity),
            target_begin: self.page.targets.start,
            target_end: self.page.targets.end,
            fan_out: fan_out(targets.leaf_capacity),
            slices,
            device_width: width,
            ..shared
        };
        let leaves = (values.query_end - values.query_begin).div_ceil(WORKGROUP * slices) * WORKGROUP;
        let slice = |slice| {
            let rounds = (0..=SPLIT_ROUNDS as u32).map(|round| {
                let walks = if round == 0 { leaves } else { self.capacity.work };
                let invocations = walks.max(width.min(walks * MAX_LANES_EACH));
                let size = match round {
                    0 => Size::Threads(invocations),
                    _ => Size::Indirect(plan, offset_of!(Plan, work_groups)),
                };
                let work = (WALK_WORK * u64::from(walks) / u64::from(invocations.max(1))).max(1);
                recorder.parts(size, invocations, work, |first| SearchParams {
                    slice,
                    round,
                    first,
                    ..values
                })
            });
            let rounds = rounds.collect();
            let drain = walk.finds_candidates.then(|| {
                recorder.parts(
                    Size::Indirect(plan, offset_of!(Plan, queue_groups)),
                    self.capacity.queue.div_ceil(CANDIDATES_EACH),
                    u64::from(CANDIDATES_EACH) * pair_work(self.job),
                    |first| SearchParams { first, ..values },
                )
            });
            Slice { walk, rounds, drain: drain.unwrap_or_default() }
        };
        (0..slices).map(slice).collect()
    }
}

/// The most work that one candidate takes.
fn pair_work(job: &Job) -> u64 {
    DISTANCE_WORK * job.sweep.map_or(2, |sweep| u64::from(sweep.steps).max(2))
}

fn job_values(job: &Job) -> SearchParams {
    SearchParams {
        at: job.input.tables.at,
        period: job.input.period.unwrap_or_default(),
        first_rows: job.first_rows(),
        region: job.region().map(|[x, y, z]| [x, y, z, 0.0]),
        most_targets: job.most_targets(),
        margin: job.margin,
        box_margin: job.box_margin(),
        element_margin: job.element_margin(),
        round: SPLIT_ROUNDS as u32,
        gap_limit: job.gap_limit(None),
        ends: job.input.ends_at(),
        solids: job.input.solids_at(),
        sweep_steps: job.sweep.map_or(0, |sweep| sweep.steps),
        resting_fraction: job.sweep.map_or(0.0, |sweep| sweep.resting_fraction),
        prunes: job.sweep.is_some_and(|sweep| sweep.purpose == Purpose::SafeStep).into(),
        ..SearchParams::default()
    }
}

fn pairing(job: &Job, walk: Walk) -> Pairing {
    match job.sets[walk.queries].class {
        _ if walk.finds_candidates => Pairing::Candidates(job.sets[walk.queries].shape()),
        Class::Boxes => Pairing::CallersBoxes,
        _ if job.input.period.is_some() => Pairing::PeriodicSpheres,
        _ => Pairing::Spheres,
    }
}

fn described(job: &Job) -> Described {
    match job.input.period {
        Some(_) => Described::PeriodicSpheres,
        None if job.finds(ContactKind::EdgeFace) => Described::Crossings,
        None if job.walks.iter().any(|walk| walk.kind != ContactKind::VertexVertex) => Described::Proximity,
        None => Described::Spheres,
    }
}

/// The fewest pieces to a split that leave no run longer than the budget in the last round.
fn fan_out(leaves: u32) -> u32 {
    let runs = leaves.div_ceil(LEAF_BUDGET);
    (2..=runs).find(|pieces| pieces.pow(SPLIT_ROUNDS as u32) >= runs).unwrap_or(2)
}

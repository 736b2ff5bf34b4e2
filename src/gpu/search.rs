//! Records the stages that turn trees into one page of contacts.

use std::mem::offset_of;

use wgpu::BufferUsages;

use super::buffer::Growing;
use super::capacity::Capacity;
use super::kernels::{self, LEAF_BUDGET};
use super::layout::{Plan, SPLIT_ROUNDS, SearchParams, Status, WorkItem};
use super::pages::Page;
use super::recorder::{Params, Recorder, Size};
use super::scan::Counts;
use super::tree::{Forest, TreeSpec};
use crate::geometry::aabb;
use crate::{ContactGeometry, ContactKey, Stage};

/// What to look for. The leaves of the first tree walk through the last.
pub(super) struct SearchSpec<'a> {
    pub trees: &'a [TreeSpec],
    pub page: &'a Page,
    pub capacity: Capacity,
    pub margin: f32,
    /// The search gives up once it has found more pairs than this.
    pub stop_above: u32,
    pub ordered: bool,
    pub geometry: bool,
}

#[derive(Default)]
pub(super) struct Search {
    pub status: Growing,
    pub pairs: Growing,
    pub geometry: Growing,
    plan: Growing,
    work: Growing,
    rows: Counts,
    buckets: Counts,
    arrivals: Growing,
    grouped: Growing,
}

impl Search {
    /// Leaves a [`Status`], and the page's contacts if it shows that they fitted.
    pub fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        forest: &Forest,
        elements: &Growing,
        spec: &SearchSpec<'_>,
    ) {
        let (queries, targets) = (&spec.trees[0], &spec.trees[spec.trees.len() - 1]);
        let values = SearchParams {
            target_tree: spec.trees.len() as u32 - 1,
            target_count: targets.elements.len() as u32,
            query_begin: spec.page.queries.start,
            query_end: spec.page.queries.end.min(queries.leaf_capacity),
            target_begin: spec.page.targets.start,
            target_end: spec.page.targets.end,
            margin: spec.margin,
            box_margin: aabb::box_margin(spec.margin),
            fan_out: fan_out(targets.leaf_capacity),
            work_capacity: spec.capacity.work,
            pair_capacity: spec.capacity.pairs,
            stop_above: spec.stop_above,
            round: SPLIT_ROUNDS as u32,
        };
        let params = recorder.params(values);
        self.record_walk(recorder, forest, values);
        if spec.ordered {
            self.record_order(recorder, queries.elements.len() as u32, spec.capacity.pairs, &params);
        }
        if spec.geometry {
            recorder.fit::<ContactGeometry>(&mut self.geometry, spec.capacity.pairs);
            let Self { plan, pairs, geometry, .. } = &*self;
            let mut pass = recorder.stage(Stage::Geometry);
            pass.dispatch(&kernels::GEOMETRY, self.each_pair(), &[&params, plan, pairs, elements, geometry]);
        }
    }

    fn record_walk(&mut self, recorder: &mut Recorder<'_>, forest: &Forest, values: SearchParams) {
        let Self { status, plan, work, pairs, .. } = self;
        recorder.fit::<Status>(status, 1);
        recorder.fit_as(plan, size_of::<Plan>() as u64, BufferUsages::UNIFORM | BufferUsages::INDIRECT);
        recorder.fit::<[WorkItem; SPLIT_ROUNDS]>(work, values.work_capacity);
        recorder.fit::<ContactKey>(pairs, values.pair_capacity);
        recorder.encoder.clear_buffer(status.get(), 0, None);
        let rounds: Vec<_> = (0..=SPLIT_ROUNDS as u32)
            .map(|round| recorder.params(SearchParams { round, ..values }))
            .collect();

        let Forest { trees, nodes, sorted_elements, ids, .. } = forest;
        let mut pass = recorder.stage(Stage::Traversal);
        let mut size = Size::Threads(values.query_end - values.query_begin);
        for params in &rounds {
            pass.dispatch(
                &kernels::WALK,
                size,
                &[params, trees, plan, nodes, sorted_elements, ids, status, work, pairs],
            );
            pass.dispatch(&kernels::PLAN, Size::Row(1), &[params, status, plan]);
            size = Size::Indirect(plan, offset_of!(Plan, work_groups));
        }
    }

    fn record_order(
        &mut self,
        recorder: &mut Recorder<'_>,
        row_count: u32,
        pair_capacity: u32,
        params: &Params,
    ) {
        for (counts, len) in [(&mut self.rows, row_count), (&mut self.buckets, pair_capacity)] {
            counts.fit(recorder, len);
            counts.clear(recorder);
        }
        recorder.fit::<u32>(&mut self.arrivals, pair_capacity);
        recorder.fit::<ContactKey>(&mut self.grouped, pair_capacity);

        let Self { status, plan, pairs, rows, buckets, arrivals, grouped, .. } = &*self;
        let each_pair = self.each_pair();
        let each_refined_pair = Size::Indirect(plan, offset_of!(Plan, refine_groups));
        let mut pass = recorder.stage(Stage::Order);
        pass.dispatch(&kernels::ORDER_COUNT, each_pair, &[plan, pairs, &rows.values, arrivals, status]);
        rows.scan(&mut pass);
        pass.dispatch(&kernels::PLAN, Size::Row(1), &[params, status, plan]);
        pass.dispatch(
            &kernels::ORDER_REFINE,
            each_refined_pair,
            &[params, plan, pairs, &rows.values, &buckets.values, arrivals],
        );
        buckets.scan_blocks(&mut pass, Size::Indirect(plan, offset_of!(Plan, bucket_blocks)));
        pass.dispatch(
            &kernels::ORDER_SCATTER,
            each_pair,
            &[params, plan, pairs, &rows.values, &buckets.values, arrivals, grouped],
        );
        pass.dispatch(
            &kernels::ORDER_RANK,
            each_pair,
            &[params, plan, grouped, &rows.values, &buckets.values, pairs],
        );
    }

    fn each_pair(&self) -> Size<'_> {
        Size::Indirect(&self.plan, offset_of!(Plan, pair_groups))
    }
}

/// The fewest pieces to a split that leave no run longer than the budget in the last round.
fn fan_out(leaves: u32) -> u32 {
    let runs = leaves.div_ceil(LEAF_BUDGET);
    (2..=runs).find(|pieces| pieces.pow(SPLIT_ROUNDS as u32) >= runs).unwrap_or(2)
}

//! Records the stage that sorts a page's keys.

use std::mem::offset_of;

use super::buffer::Growing;
use super::kernels::Kernel;
use super::layout::Plan;
use super::recorder::{Params, Pass, Recorder, Size};
use super::scan::Counts;
use crate::ContactKey;

#[derive(Default)]
pub(super) struct Order {
    rows: Counts,
    buckets: Counts,
    arrivals: Growing,
    grouped: Growing,
}

impl Order {
    /// Makes room, and clears the counts.
    pub fn fit(&mut self, recorder: &mut Recorder<'_>, row_count: u32, pair_capacity: u32) {
        for (counts, len) in [(&mut self.rows, row_count), (&mut self.buckets, pair_capacity)] {
            counts.fit(recorder, len);
            counts.clear(recorder);
        }
        recorder.fit::<u32>(&mut self.arrivals, pair_capacity);
        recorder.fit::<ContactKey>(&mut self.grouped, pair_capacity);
    }

    pub fn record(
        &self,
        pass: &mut Pass<'_>,
        params: &Params,
        plan: &Growing,
        status: &Growing,
        pairs: &Growing,
    ) {
        let Self { arrivals, grouped, .. } = self;
        let (rows, buckets) = (&self.rows.values, &self.buckets.values);
        let each_pair = Size::Indirect(plan, offset_of!(Plan, pair_groups));
        let each_refined_pair = Size::Indirect(plan, offset_of!(Plan, refine_groups));
        pass.dispatch(Kernel::OrderCount, each_pair, &[params, plan, pairs, rows, arrivals, status]);
        self.rows.scan(pass);
        pass.dispatch(Kernel::Plan, Size::Row(1), &[params, status, plan]);
        pass.dispatch(
            Kernel::OrderRefine,
            each_refined_pair,
            &[params, plan, pairs, rows, buckets, arrivals],
        );
        self.buckets.scan_blocks(pass, Size::Indirect(plan, offset_of!(Plan, bucket_blocks)));
        pass.dispatch(
            Kernel::OrderScatter,
            each_pair,
            &[params, plan, pairs, rows, buckets, arrivals, grouped],
        );
        pass.dispatch(Kernel::OrderRank, each_pair, &[params, plan, grouped, rows, buckets, pairs]);
    }
}

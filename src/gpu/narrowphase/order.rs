//! Records the counting sort of a page's keys, which `shaders/narrowphase/buckets.wgsl` explains.

use std::mem::offset_of;

use crate::gpu::kernels::Kernel;
use crate::gpu::layout::Plan;
use crate::gpu::runtime::buffer::GrowableBuffer;
use crate::gpu::runtime::params::Params;
use crate::gpu::runtime::recorder::{Pass, Recorder, Size};
use crate::gpu::runtime::scan::Counts;
use crate::types::ContactKey;

#[derive(Default)]
pub(crate) struct Order {
    rows: Counts,
    buckets: Counts,
    arrivals: GrowableBuffer,
    grouped: GrowableBuffer,
    has_buckets: bool,
}

impl Order {
    /// Sizes the buffers, and clears the counts. Without buckets, a row that needs them is left unordered.
    pub fn fit(
        &mut self,
        recorder: &mut Recorder<'_>,
        row_count: u32,
        pair_capacity: u32,
        has_buckets: bool,
    ) {
        self.has_buckets = has_buckets;
        self.rows.fit(recorder, row_count);
        self.rows.clear(recorder);
        self.buckets.fit(recorder, pair_capacity);
        if has_buckets {
            self.buckets.clear(recorder);
        }
        recorder.fit::<u32>(&mut self.arrivals, pair_capacity);
        recorder.fit::<ContactKey>(&mut self.grouped, pair_capacity);
    }

    /// After [`record`](Self::record): where each row starts, and then where the last ends.
    pub fn row_starts(&self) -> &GrowableBuffer {
        &self.rows.values
    }

    pub fn record(
        &self,
        pass: &mut Pass<'_>,
        params: &Params,
        plan: &GrowableBuffer,
        status: &GrowableBuffer,
        pairs: &GrowableBuffer,
    ) {
        let Self { arrivals, grouped, .. } = self;
        let (rows, buckets) = (&self.rows.values, &self.buckets.values);
        let each_pair = Size::Indirect(plan, offset_of!(Plan, pair_groups));
        let each_refined_pair = Size::Indirect(plan, offset_of!(Plan, refine_groups));
        pass.dispatch(Kernel::OrderCount, each_pair, &[params, plan, pairs, rows, arrivals, status]);
        self.rows.scan(pass);
        if self.has_buckets {
            pass.dispatch(Kernel::Plan, Size::Row(1), &[params, status, plan]);
            pass.dispatch(
                Kernel::OrderRefine,
                each_refined_pair,
                &[params, plan, pairs, rows, buckets, arrivals],
            );
            self.buckets.scan_blocks(pass, Size::Indirect(plan, offset_of!(Plan, bucket_blocks)));
        }
        pass.dispatch(
            Kernel::OrderScatter,
            each_pair,
            &[params, plan, pairs, rows, buckets, arrivals, grouped],
        );
        pass.dispatch(Kernel::OrderRank, each_pair, &[params, plan, grouped, rows, buckets, pairs]);
    }
}

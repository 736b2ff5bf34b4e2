//! Records how rays or points in a buffer are checked, sorted and made into query shapes.

use crate::gpu::kernels::Kernel;
use crate::gpu::kernels::constants::RAY_KEYS;
use crate::gpu::layout::CastLoadParams;
use crate::gpu::runtime::buffer::GrowableBuffer;
use crate::gpu::runtime::recorder::{Recorder, Size};
use crate::gpu::runtime::scan::Counts;
use crate::job::cast::{MIN_SORTED, QueryShape};
use crate::types::Stage;

pub(crate) struct QuerySource<'a> {
    pub words: wgpu::BufferBinding<'a>,
    pub params: CastLoadParams,
}

#[derive(Default)]
pub(super) struct QueryLoader {
    origins: GrowableBuffer,
    counts: Counts,
    arrivals: GrowableBuffer,
}

impl QueryLoader {
    pub fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        QuerySource { words, params }: &QuerySource<'_>,
        query_shapes: &mut GrowableBuffer,
        status: &GrowableBuffer,
    ) {
        let (Self { origins, counts, arrivals }, is_sorted) = (self, params.count as usize >= MIN_SORTED);
        recorder.fit::<QueryShape>(query_shapes, params.count);
        recorder.fit::<[[f32; 4]; 2]>(origins, 1);
        recorder.fit::<[u32; 2]>(arrivals, params.count);
        counts.fit(recorder, if is_sorted { RAY_KEYS } else { 0 });
        let step = |recorder: &mut Recorder<'_>, step, size| {
            let params = recorder.params(CastLoadParams { step, is_sorted: is_sorted.into(), ..*params });
            recorder.stage(Stage::Sort).dispatch(
                Kernel::CastLoad,
                size,
                &[&params, words, &*origins, &counts.values, &*arrivals, &*query_shapes, status],
            );
        };
        if is_sorted {
            counts.clear(recorder);
            step(recorder, 0, Size::Row(1));
            step(recorder, 1, Size::Threads(params.count));
            counts.scan(&mut recorder.stage(Stage::Sort));
        }
        step(recorder, 2, Size::Threads(params.count));
    }
}

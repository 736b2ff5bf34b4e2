//! Records casts and closest points whose query shapes come from the caller's buffer.

use super::source::Strided;
use crate::gpu::cast::{CastBuffers, QuerySource, Rounds};
use crate::gpu::layout::{CastLoadParams, Plan};
use crate::gpu::runtime::recorder::{Recorder, Size};
use crate::gpu::stage::StageInput;
use crate::job::cast::CastBatch;
use crate::types::Result;

/// Rays or points in a buffer, and what they share.
pub(crate) struct Queries<'a> {
    pub values: Strided<'a>,
    pub count: u32,
    /// Its sets may be none.
    pub batch: CastBatch,
    /// Counted without gaps.
    pub world: u32,
    pub mask: u32,
    /// A point's.
    pub reach: f32,
}

impl Queries<'_> {
    /// Fills the first of so many `slots`.
    pub(super) fn record(
        &self,
        recorder: &mut Recorder<'_>,
        stage: StageInput<'_>,
        (buffers, rounds): (&mut CastBuffers, &mut Rounds),
        slots: u32,
    ) -> Result<()> {
        let Self { values, count, ref batch, world, mask, reach } = *self;
        if count == 0 {
            return Ok(());
        }
        let (words, [first_word, stride]) = values.bound(&recorder.device.limits, count as usize)?;
        let is_cast = batch.is_cast.into();
        let params = CastLoadParams {
            first_word,
            stride,
            count,
            is_cast,
            world,
            mask,
            reach,
            ..CastLoadParams::default()
        };
        buffers.record_load(recorder, &QuerySource { words, params }, stage.status);
        let plan = recorder.params(Plan { pair_count: count, ..Plan::default() });
        rounds.record(recorder, stage, (buffers, batch), (Size::Threads(count), &plan), slots);
        Ok(())
    }
}

//! Finds each contact in the last complete recording. `shaders/history/types.wgsl` lays out the buffers.

use bytemuck::{Pod, Zeroable, cast_slice};

use crate::gpu::kernels::Kernel;
use crate::gpu::narrowphase::PairBuffers;
use crate::gpu::runtime::buffer::GrowableBuffer;
use crate::gpu::runtime::limits::binding_limit;
use crate::gpu::runtime::recorder::{Recorder, Size};
use crate::job::{Job, Output, TableOffsets};
use crate::types::{Error, Result, Stage};

/// A `History`'s words before its contacts, and a `Renumbering`'s before its numbers.
const HISTORY_HEADER: u32 = 3;
const RENUMBERING_HEADER: usize = 6;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct HistoryParams {
    pub at: TableOffsets,
    /// The words that are kept of each contact.
    pub stride: u32,
    /// How many of those are its normal's.
    pub normal_words: u32,
    pub unused: [u32; 2],
}

/// For each kind of feature, the number that each had in the last recording, or `u32::MAX`.
pub(crate) type Renumbering = [Vec<u32>; 4];

#[derive(Default)]
pub(crate) struct History {
    /// What the caller binds.
    pub previous: GrowableBuffer,
    sides: [GrowableBuffer; 2],
    /// How many words of each are in use.
    words: u32,
    renumbering: GrowableBuffer,
}

/// Only a contact that can slide needs its normal.
fn normal_words(output: &Output) -> u32 {
    if output.surface.is_some() && output.geometry { 3 } else { 0 }
}

fn stride(output: &Output, has_shifts: bool) -> u32 {
    normal_words(output) + if has_shifts { 5 } else { 2 }
}

/// The most contacts that can be kept, if that is enough.
pub(super) fn check_fits(
    limits: &wgpu::Limits,
    output: &Output,
    has_shifts: bool,
    needed: u64,
) -> Result<u64> {
    let limit =
        (binding_limit(limits) / 4 - u64::from(HISTORY_HEADER)) / u64::from(stride(output, has_shifts));
    (needed <= limit).then_some(limit).ok_or(Error::TooLarge {
        what: "contacts with previous indices",
        needed,
        limit,
    })
}

impl History {
    /// Comes after the status is `published`, for an output of `capacity` that [fits](check_fits).
    pub(super) fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        (job, tables): (&Job, &GrowableBuffer),
        published: &GrowableBuffer,
        (pairs, capacity, has_shifts): (&PairBuffers, u32, bool),
        renumbering: Option<&Renumbering>,
    ) {
        let (stride, normal_words) = (stride(&job.output, has_shifts), normal_words(&job.output));
        self.grow(recorder, HISTORY_HEADER + capacity * stride);
        recorder.fit::<u32>(&mut self.renumbering, RENUMBERING_HEADER as u32 + 1);
        if let Some(renumbering) = renumbering {
            self.renumber(recorder, published, renumbering);
        }
        let (Self { previous, sides: [even, odd], renumbering, .. }, params) = (
            &*self,
            recorder.params(HistoryParams { at: job.input.tables.at, stride, normal_words, unused: [0; 2] }),
        );
        let shifts = if has_shifts { &pairs.shifts } else { &pairs.keys };
        let surface = job.output.surface.is_some() && !job.is_empty();
        let tables = if surface { tables } else { &pairs.keys };
        recorder.stage(Stage::Order).dispatch(
            Kernel::Previous { surface },
            Size::Indirect(published, 0),
            &[
                &params,
                published,
                &pairs.keys,
                shifts,
                renumbering,
                even,
                odd,
                previous,
                tables,
                &pairs.geometry,
            ],
        );
    }

    /// Keeps the contents.
    fn grow(&mut self, recorder: &mut Recorder<'_>, words: u32) {
        for side in &mut self.sides {
            let smaller = side.clone();
            if recorder.fit::<u32>(side, words) && self.words > 0 {
                recorder.copy(&smaller, (side, 0), 4 * u64::from(self.words));
            }
        }
        self.words = self.words.max(words);
    }

    fn renumber(&mut self, recorder: &mut Recorder<'_>, published: &GrowableBuffer, numbers: &Renumbering) {
        let mut header = [0; RENUMBERING_HEADER];
        for (kind, numbers) in numbers.iter().enumerate() {
            header[kind + 2] = header[kind + 1] + numbers.len() as u32;
        }
        let words = [&header[..], &numbers.concat()].concat();
        // A new buffer, since the queue writes it before any unsubmitted recording runs.
        let earlier = std::mem::take(&mut self.renumbering);
        recorder.fit::<u32>(&mut self.renumbering, words.len() as u32);
        recorder.device.queue.write_buffer(self.renumbering.get(), 0, cast_slice(&words));
        recorder.stage(Stage::Order).dispatch(
            Kernel::Renumber,
            Size::Threads(header[RENUMBERING_HEADER - 1].max(1)),
            &[published, &earlier, &self.renumbering],
        );
    }
}

//! An exclusive prefix sum in place, by reduce-then-scan.

use super::buffer::GrowableBuffer;
use super::recorder::{Pass, Recorder, Size};
use crate::gpu::kernels::Kernel;
use crate::gpu::kernels::constants::SCAN_BLOCK;

/// Counts, which a scan turns into the places where their runs start.
#[derive(Default)]
pub(crate) struct Counts {
    pub values: GrowableBuffer,
    block_sums: GrowableBuffer,
    blocks: u32,
}

impl Counts {
    /// Sizes the buffers for `len` counts and, after them, the total that the scan gives.
    pub fn fit(&mut self, recorder: &mut Recorder<'_>, len: u32) {
        self.blocks = (len + 1).div_ceil(SCAN_BLOCK);
        recorder.fit::<u32>(&mut self.values, self.blocks * SCAN_BLOCK);
        recorder.fit::<u32>(&mut self.block_sums, self.blocks);
    }

    pub fn clear(&self, recorder: &mut Recorder<'_>) {
        recorder.clear_words(&self.values, 0..self.blocks * SCAN_BLOCK);
    }

    pub fn scan(&self, pass: &mut Pass<'_>) {
        self.scan_blocks(pass, Size::Row(self.blocks));
    }

    pub fn scan_blocks(&self, pass: &mut Pass<'_>, blocks: Size<'_>) {
        // The first block needs no sums.
        if self.blocks > 1 {
            pass.dispatch(Kernel::ScanSum, blocks, &[&self.values, &self.block_sums]);
        }
        pass.dispatch(Kernel::ScanApply, blocks, &[&self.block_sums, &self.values]);
    }
}

//! Buffers that grow to fit.

use wgpu::BufferUsages;

use super::device::Device;
use super::limits::binding_limit;
use crate::types::Stats;

pub(crate) const STORAGE: BufferUsages =
    BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

/// A buffer that is replaced by a larger one when need be, and otherwise kept from frame to frame.
#[derive(Clone, Default)]
pub(crate) struct GrowableBuffer(Option<wgpu::Buffer>);

impl GrowableBuffer {
    /// Grows it to `size` bytes, which one binding must be able to hold. Returns whether the buffer
    /// grew, which loses its contents.
    pub fn fit(&mut self, device: &Device, stats: &mut Stats, size: u64, usage: BufferUsages) -> bool {
        if self.0.as_ref().is_some_and(|buffer| buffer.size() >= size) {
            return false;
        }
        // Headroom spares a slowly growing scene an allocation in every frame.
        let size = (size + size / 8).max(1).next_multiple_of(256).min(binding_limit(&device.limits));
        // Freed first, to lower the peak.
        self.0 = None;
        let descriptor =
            wgpu::BufferDescriptor { label: Some("tangency"), size, usage, mapped_at_creation: false };
        self.0 = Some(device.device.create_buffer(&descriptor));
        stats.buffers_allocated += 1;
        true
    }

    pub fn is_allocated(&self) -> bool {
        self.0.is_some()
    }

    pub fn get(&self) -> &wgpu::Buffer {
        self.0.as_ref().expect("a buffer is sized before it is used")
    }
}

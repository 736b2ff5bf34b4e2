//! Positions in the caller's buffers.

use crate::geometry::aabb::Aabb;
use crate::gpu::layout::LoadParams;
use crate::gpu::pipeline::Load;
use crate::gpu::runtime::device::Device;
use crate::gpu::runtime::limits::binding_limit;
use crate::types::{Error, Result};

const WORD: u64 = size_of::<u32>() as u64;

/// Where a body's positions lie. The offset and stride are whole words, and the buffer holds them all.
pub(crate) struct PositionSource<'a> {
    pub buffer: &'a wgpu::Buffer,
    pub offset: u64,
    pub stride: u64,
    pub vertices: std::ops::Range<usize>,
    /// A position outside it is bad.
    pub valid: Aabb,
}

impl<'a> PositionSource<'a> {
    pub(super) fn load(&self, device: &Device) -> Result<Load<'a>> {
        let within = self.offset % u64::from(device.limits.min_storage_buffer_offset_alignment);
        let (needed, limit) = (
            within + (self.vertices.len() as u64 - 1) * self.stride + 3 * WORD,
            binding_limit(&device.limits),
        );
        if needed > limit {
            return Err(Error::TooLarge { what: "bytes of a body's positions", needed, limit });
        }
        let params = LoadParams {
            valid: self.valid.map(|[x, y, z]| [x, y, z, 0.0]),
            first_word: (within / WORD) as u32,
            stride: (self.stride / WORD) as u32,
            first_vertex: self.vertices.start as u32,
            count: self.vertices.len() as u32,
        };
        let (offset, size) = (self.offset - within, wgpu::BufferSize::new(needed));
        Ok(Load { words: wgpu::BufferBinding { buffer: self.buffer, offset, size }, params })
    }
}

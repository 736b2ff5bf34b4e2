//! Positions that stay in the caller's buffers.

use std::ops::Range;

use crate::geometry::aabb::Aabb;
use crate::gpu::resident::PositionSource;
use crate::types::{BodyId, Error, Result};

/// Where a body's positions lie in a storage buffer, as three `f32` each.
#[derive(Clone, Debug)]
#[must_use]
pub struct PositionBuffer {
    buffer: wgpu::Buffer,
    offset: u64,
    stride: u64,
}

impl PositionBuffer {
    /// From the buffer's start and 16 bytes apart, as an array of `vec3<f32>` or `vec4<f32>` has them.
    pub fn new(buffer: &wgpu::Buffer) -> Self {
        Self { buffer: buffer.clone(), offset: 0, stride: 16 }
    }

    /// The bytes before the first position: a multiple of 4.
    pub fn offset(self, offset: u64) -> Self {
        Self { offset, ..self }
    }

    /// The bytes from one position to the next: a multiple of 4, and at least 12.
    pub fn stride(self, stride: u64) -> Self {
        Self { stride, ..self }
    }

    /// For a body with these vertices, of which it has some.
    pub(super) fn source(
        &self,
        body: BodyId,
        vertices: Range<usize>,
        valid: Aabb,
    ) -> Result<PositionSource<'_>> {
        match self.fault(vertices.len()) {
            Some(reason) => Err(Error::InvalidBuffer { body, reason }),
            None => Ok(PositionSource {
                buffer: &self.buffer,
                offset: self.offset,
                stride: self.stride,
                vertices,
                valid,
            }),
        }
    }

    fn fault(&self, count: usize) -> Option<&'static str> {
        let end = (count as u64 - 1)
            .checked_mul(self.stride)
            .and_then(|last| last.checked_add(self.offset)?.checked_add(12));
        let checks = [
            (self.buffer.usage().contains(wgpu::BufferUsages::STORAGE), "it lacks the usage STORAGE"),
            ((self.offset | self.stride).is_multiple_of(4), "the offset and stride must be multiples of 4"),
            (self.stride >= 12, "the stride must be at least 12"),
            (
                end.is_some_and(|end| end <= self.buffer.size()),
                "it ends before the last position: it needs offset + (vertices - 1) * stride + 12 bytes",
            ),
        ];
        checks.into_iter().find(|(holds, _)| !holds).map(|(_, fault)| fault)
    }
}

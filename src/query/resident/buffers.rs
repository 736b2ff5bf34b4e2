//! Where values lie in the caller's buffers.

use crate::gpu::resident::Strided;

/// Where a body's positions lie in a storage buffer, as three `f32` each.
#[derive(Clone, Debug)]
#[must_use]
pub struct PositionBuffer(pub(super) Layout);

/// Where a value for each particle lies in a storage buffer, as one `f32` or `u32`.
#[derive(Clone, Debug)]
#[must_use]
pub struct ScalarBuffer(pub(super) Layout);

impl PositionBuffer {
    /// From the buffer's start and 16 bytes apart, as an array of `vec3<f32>` or `vec4<f32>` has them.
    pub fn new(buffer: &wgpu::Buffer) -> Self {
        Self(Layout { stride: 16, ..Layout::packed(buffer, size_of::<[f32; 3]>()) })
    }

    /// The bytes before the first position: a multiple of 4.
    pub fn offset(self, offset: u64) -> Self {
        Self(Layout { offset, ..self.0 })
    }

    /// The bytes from one position to the next: a multiple of 4, and at least 12.
    pub fn stride(self, stride: u64) -> Self {
        Self(Layout { stride, ..self.0 })
    }
}

impl ScalarBuffer {
    /// From the buffer's start and 4 bytes apart, as an array of `f32` or `u32` has them.
    pub fn new(buffer: &wgpu::Buffer) -> Self {
        Self(Layout::packed(buffer, size_of::<u32>()))
    }

    /// The bytes before the first value: a multiple of 4.
    pub fn offset(self, offset: u64) -> Self {
        Self(Layout { offset, ..self.0 })
    }

    /// The bytes from one value to the next: a multiple of 4, and at least 4.
    pub fn stride(self, stride: u64) -> Self {
        Self(Layout { stride, ..self.0 })
    }
}

/// As the caller gave it, and so not yet checked.
#[derive(Clone, Debug)]
pub(super) struct Layout {
    buffer: wgpu::Buffer,
    offset: u64,
    stride: u64,
    size: u64,
}

impl Layout {
    pub fn packed(buffer: &wgpu::Buffer, size: usize) -> Self {
        Self { buffer: buffer.clone(), offset: 0, stride: size as u64, size: size as u64 }
    }

    /// Or why it cannot give so many values.
    pub fn checked(&self, count: usize) -> Result<Strided<'_>, &'static str> {
        let &Self { ref buffer, offset, stride, size } = self;
        let end = |last: u64| last.checked_mul(stride)?.checked_add(offset)?.checked_add(size);
        let checks = [
            (buffer.usage().contains(wgpu::BufferUsages::STORAGE), "it lacks the usage STORAGE"),
            ((offset | stride).is_multiple_of(4), "the offset and stride must be multiples of 4"),
            (stride >= size, "the stride must be at least 12 for a position, and 4 for a scalar"),
            (
                count == 0 || end(count as u64 - 1).is_some_and(|end| end <= buffer.size()),
                "it ends before the last value: it needs offset + (count - 1) * stride bytes, and those of one value",
            ),
        ];
        checks
            .into_iter()
            .find(|(holds, _)| !holds)
            .map_or(Ok(Strided { buffer, offset, stride, size }), |(_, fault)| Err(fault))
    }
}

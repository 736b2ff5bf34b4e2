//! Values in the caller's buffers, and how they get into the input.

use std::ops::Range;

use crate::geometry::aabb::Aabb;
use crate::gpu::kernels::Kernel;
use crate::gpu::layout::LoadParams;
use crate::gpu::pipeline::Pipeline;
use crate::gpu::runtime::buffer::GrowableBuffer;
use crate::gpu::runtime::limits::binding_limit;
use crate::gpu::runtime::recorder::{Recorder, Size};
use crate::job::Input;
use crate::types::{Error, Result, Stage};

const WORD: u64 = size_of::<u32>() as u64;

/// Values of `size` bytes in a buffer that holds them all. The offset and stride are whole words.
#[derive(Clone, Copy)]
pub(crate) struct Strided<'a> {
    pub buffer: &'a wgpu::Buffer,
    pub offset: u64,
    pub stride: u64,
    pub size: u64,
}

/// What buffers say of a body that has some vertices.
pub(crate) struct BodySource<'a> {
    /// The starts, the ends, the radii and the on/off flags. There is at least one.
    pub fields: [Option<Strided<'a>>; 4],
    pub vertices: Range<usize>,
    /// A position outside it is bad, and so is a larger radius.
    pub valid: Aabb,
    pub max_radius: f32,
}

impl<'a> Strided<'a> {
    /// A binding of so many, which is not 0, and in words where in it they start and how far apart they lie.
    pub(super) fn bound(
        self,
        limits: &wgpu::Limits,
        count: usize,
    ) -> Result<(wgpu::BufferBinding<'a>, [u32; 2])> {
        let within = self.offset % u64::from(limits.min_storage_buffer_offset_alignment);
        let (needed, limit) = (within + (count as u64 - 1) * self.stride + self.size, binding_limit(limits));
        if needed > limit {
            return Err(Error::TooLarge { what: "bytes to read from one buffer", needed, limit });
        }
        let (offset, size) = (self.offset - within, wgpu::BufferSize::new(needed));
        // A lone value may have any stride.
        let words = [within, self.stride.min(limit)].map(|bytes| (bytes / WORD) as u32);
        Ok((wgpu::BufferBinding { buffer: self.buffer, offset, size }, words))
    }
}

#[derive(Default)]
pub(super) struct Loader {
    /// Those of the particles that are switched off.
    saved_radii: GrowableBuffer,
}

impl Loader {
    /// The input must have been recorded.
    pub fn record(
        &mut self,
        recorder: &mut Recorder<'_>,
        Pipeline { uploaded, status, .. }: &Pipeline,
        input: &Input,
        sources: &[BodySource<'_>],
    ) -> Result<()> {
        let switched = sources.iter().filter(|source| source.fields[3].is_some());
        // Sized for the whole input, which is uploaded afresh whenever that size changes.
        recorder
            .fit::<f32>(&mut self.saved_radii, switched.count().min(1) as u32 * input.vertices.len() as u32);
        for BodySource { fields, vertices, valid, max_radius } in sources {
            let mut values = LoadParams {
                valid: valid.map(|[x, y, z]| [x, y, z, 0.0]),
                first_vertex: vertices.start as u32,
                count: vertices.len() as u32,
                ends: if input.ends.is_empty() { 0 } else { input.ends_at() },
                max_radius: *max_radius,
                ..LoadParams::default()
            };
            let mut bindings = [const { None }; 4];
            for (place, field) in fields.iter().enumerate() {
                if let Some(field) = field {
                    let (binding, words) = field.bound(&recorder.device.limits, vertices.len())?;
                    (bindings[place], [values.first_words[place], values.strides[place]]) =
                        (Some(binding), words);
                }
            }
            let spare = bindings.iter().flatten().next().cloned().expect("a source has a field");
            let [starts, ends, radii, switches] =
                bindings.map(|binding| binding.unwrap_or_else(|| spare.clone()));
            let params = recorder.params(values);
            recorder.stage(Stage::Keys).dispatch(
                Kernel::Load,
                Size::Threads(values.count),
                &[&params, &starts, &ends, &radii, &switches, &uploaded.input, &self.saved_radii, status],
            );
        }
        Ok(())
    }
}

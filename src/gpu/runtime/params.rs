//! The uniform buffers that hold the kernels' parameters.

use std::collections::HashMap;

use bytemuck::Pod;
use wgpu::BufferUsages;

use super::buffer::GrowableBuffer;
use super::device::Device;
use crate::types::Stats;

/// How many sets of parameters one buffer holds.
const PARAMS_EACH: usize = 64;
/// A shared store with more sets than this starts again in new buffers.
const MAX_KEPT: usize = 1 << 14;
const MAX_PARAMS_SIZE: usize = 768;

/// One set of parameters in a [`ParamStore`].
#[derive(Clone)]
pub(crate) struct Params {
    pub buffer: wgpu::Buffer,
    pub offset: u64,
    pub size: u64,
}

/// The parameters of one recording. Recordings that share a submit each need their own, since the
/// queue writes all parameters before any commands run.
#[derive(Default)]
pub(crate) struct ParamStore {
    buffers: Vec<GrowableBuffer>,
    /// What the present recording has yet to send.
    unsent: Vec<u8>,
    /// The place of each set of parameters, if none is ever written over.
    kept: Option<HashMap<Vec<u8>, usize>>,
}

impl ParamStore {
    /// One that any number of recordings can share, however they are submitted.
    pub fn shared() -> Self {
        Self { kept: Some(HashMap::new()), ..Self::default() }
    }

    pub fn start(&mut self) {
        self.unsent.clear();
        if self.kept.as_ref().is_some_and(|kept| kept.len() > MAX_KEPT) {
            *self = Self::shared();
        }
    }

    pub fn add<P: Pod>(&mut self, device: &Device, stats: &mut Stats, params: P) -> Params {
        const { assert!(size_of::<P>() <= MAX_PARAMS_SIZE) };
        let stride = stride(device);
        let (bytes, buffer_size) = (bytemuck::bytes_of(&params), PARAMS_EACH * stride);
        let (mut start, mut is_new) = (self.unsent.len(), false);
        if let Some(kept) = &mut self.kept {
            let next = kept.len() * stride;
            start = *kept.entry(bytes.to_vec()).or_insert(next);
            is_new = start == next;
        } else {
            self.unsent.extend_from_slice(bytes);
            self.unsent.resize(start + stride, 0);
        }
        if start / buffer_size == self.buffers.len() {
            let mut buffer = GrowableBuffer::default();
            buffer.fit(device, stats, buffer_size as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
            self.buffers.push(buffer);
        }
        let (buffer, offset) =
            (self.buffers[start / buffer_size].get().clone(), (start % buffer_size) as u64);
        if is_new {
            device.queue.write_buffer(&buffer, offset, bytes);
        }
        // WGSL rounds a uniform struct's size up to 16 bytes.
        Params { buffer, offset, size: size_of::<P>().next_multiple_of(16) as u64 }
    }

    pub fn send(&self, device: &Device) {
        for (buffer, bytes) in self.buffers.iter().zip(self.unsent.chunks(PARAMS_EACH * stride(device))) {
            device.queue.write_buffer(buffer.get(), 0, bytes);
        }
    }
}

fn stride(device: &Device) -> usize {
    MAX_PARAMS_SIZE.next_multiple_of(device.limits.min_uniform_buffer_offset_alignment as usize)
}

//! Records stages into a command encoder, with their buffers, parameters and timestamps.

use std::collections::HashMap;

use bytemuck::Pod;
use wgpu::BufferUsages;

use super::Device;
use super::buffer::{Growing, STORAGE};
use super::kernels::{DISPATCH_WIDTH, Kernel, WORKGROUP};
use crate::job::MAX_SETS;
use crate::{Error, Result, Stage, Stats};

/// How many sets of parameters one buffer holds.
const PARAMS_EACH: usize = 64;
/// A shared slot with more sets than this starts again in new buffers.
const MAX_KEPT: usize = 1 << 14;
const MAX_PARAMS_SIZE: usize = 512;
/// Four for each tree, and those of the search.
const MAX_TIMED_STAGES: usize = 4 * MAX_SETS + 6;

/// The parameters and timestamps of one recording. Recordings that share a submit each need their
/// own, since the queue writes all parameters before any commands run.
#[derive(Default)]
pub(super) struct Slot {
    params: Vec<Growing>,
    queries: Option<wgpu::QuerySet>,
    /// A start and an end for each of `timed`, once the recording has run.
    pub timestamps: Growing,
    pub timed: Vec<Stage>,
    /// The place of each set of parameters, if none is ever written over.
    kept: Option<HashMap<Vec<u8>, usize>>,
}

impl Slot {
    /// One that any number of recordings can share, however they are submitted. It times nothing.
    pub fn shared() -> Self {
        Self { kept: Some(HashMap::new()), ..Self::default() }
    }
}

pub(super) struct Recorder<'a> {
    pub device: &'a Device,
    pub encoder: &'a mut wgpu::CommandEncoder,
    slot: &'a mut Slot,
    params: Vec<u8>,
    stats: &'a mut Stats,
    /// Why a kernel could not be compiled.
    failure: Option<Error>,
}

impl<'a> Recorder<'a> {
    /// Lets `record` add commands to `encoder`. Nothing is submitted and nothing waited for.
    pub fn record<T>(
        device: &'a Device,
        encoder: &'a mut wgpu::CommandEncoder,
        slot: &'a mut Slot,
        stats: &'a mut Stats,
        record: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        slot.timed.clear();
        if slot.kept.as_ref().is_some_and(|kept| kept.len() > MAX_KEPT) {
            *slot = Slot::shared();
        }
        if slot.kept.is_some() || !device.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            stats.kernels_untimed = true;
        } else if slot.queries.is_none() {
            let count = 2 * MAX_TIMED_STAGES as u32;
            let descriptor =
                wgpu::QuerySetDescriptor { label: Some("tangency"), ty: wgpu::QueryType::Timestamp, count };
            slot.queries = Some(device.device.create_query_set(&descriptor));
            let size = u64::from(count * wgpu::QUERY_SIZE);
            slot.timestamps.fit(device, stats, size, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        }

        let mut recorder = Self { device, encoder, slot, params: Vec::new(), stats, failure: None };
        let result = record(&mut recorder);

        let Self { encoder, slot, params, failure, .. } = recorder;
        for (buffer, bytes) in slot.params.iter().zip(params.chunks(PARAMS_EACH * params_stride(device))) {
            device.queue.write_buffer(buffer.get(), 0, bytes);
        }
        if let Some(queries) = &slot.queries {
            encoder.resolve_query_set(queries, 0..2 * slot.timed.len() as u32, slot.timestamps.get(), 0);
        }
        failure.map_or(result, Err)
    }

    /// Makes a storage buffer hold `count` values of type `T`. Returns whether it grew, which
    /// loses its contents.
    pub fn fit<T>(&mut self, buffer: &mut Growing, count: u32) -> bool {
        self.fit_as(buffer, u64::from(count) * size_of::<T>() as u64, BufferUsages::empty())
    }

    /// As [`fit`](Self::fit), in bytes and with further uses.
    pub fn fit_as(&mut self, buffer: &mut Growing, size: u64, usage: BufferUsages) -> bool {
        buffer.fit(self.device, self.stats, size, usage | STORAGE)
    }

    pub fn params<P: Pod>(&mut self, params: P) -> Params {
        const { assert!(size_of::<P>() <= MAX_PARAMS_SIZE) };
        let stride = params_stride(self.device);
        let (bytes, buffer_size) = (bytemuck::bytes_of(&params), PARAMS_EACH * stride);
        let (mut start, mut is_new) = (self.params.len(), false);
        if let Some(kept) = &mut self.slot.kept {
            let next = kept.len() * stride;
            start = *kept.entry(bytes.to_vec()).or_insert(next);
            is_new = start == next;
        } else {
            self.params.extend_from_slice(bytes);
            self.params.resize(start + stride, 0);
        }
        if start / buffer_size == self.slot.params.len() {
            let mut buffer = Growing::default();
            buffer.fit(
                self.device,
                self.stats,
                buffer_size as u64,
                BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            );
            self.slot.params.push(buffer);
        }
        let buffer = self.slot.params[start / buffer_size].get().clone();
        if is_new {
            self.device.queue.write_buffer(&buffer, (start % buffer_size) as u64, bytes);
        }
        // WGSL rounds a uniform struct's size up to 16 bytes.
        Params {
            buffer,
            offset: (start % buffer_size) as u64,
            size: size_of::<P>().next_multiple_of(16) as u64,
        }
    }

    /// Opens a compute pass whose time counts towards `stage`.
    pub fn stage(&mut self, stage: Stage) -> Pass<'_> {
        let timestamp_writes = self.slot.queries.as_ref().map(|query_set| {
            let start = 2 * self.slot.timed.len() as u32;
            self.slot.timed.push(stage);
            wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(start),
                end_of_pass_write_index: Some(start + 1),
            }
        });
        let descriptor = wgpu::ComputePassDescriptor { label: Some(stage.name()), timestamp_writes };
        Pass {
            pass: self.encoder.begin_compute_pass(&descriptor),
            device: self.device,
            failure: &mut self.failure,
            dispatches: &mut self.stats.dispatches,
        }
    }
}

fn params_stride(device: &Device) -> usize {
    MAX_PARAMS_SIZE.max(device.limits.min_uniform_buffer_offset_alignment as usize)
}

/// One set of parameters in a [`Slot`].
pub(super) struct Params {
    buffer: wgpu::Buffer,
    offset: u64,
    size: u64,
}

/// Anything that a kernel can bind.
pub(super) trait Bind {
    fn resource(&self) -> wgpu::BindingResource<'_>;
}

impl Bind for Growing {
    fn resource(&self) -> wgpu::BindingResource<'_> {
        self.get().as_entire_binding()
    }
}

impl Bind for wgpu::BufferBinding<'_> {
    fn resource(&self) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::Buffer(self.clone())
    }
}

impl Bind for Params {
    fn resource(&self) -> wgpu::BindingResource<'_> {
        let size = wgpu::BufferSize::new(self.size);
        wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.buffer, offset: self.offset, size })
    }
}

/// How many workgroups a dispatch has.
#[derive(Clone, Copy)]
pub(super) enum Size<'a> {
    /// In one row.
    Row(u32),
    /// In as many rows as they need.
    Groups(u32),
    /// Enough for this many invocations.
    Threads(u32),
    /// As a buffer says at this offset.
    Indirect(&'a Growing, usize),
}

pub(super) struct Pass<'a> {
    pass: wgpu::ComputePass<'a>,
    device: &'a Device,
    failure: &'a mut Option<Error>,
    dispatches: &'a mut u64,
}

impl Pass<'_> {
    /// `bindings` are in the order of the shader's declarations.
    pub fn dispatch(&mut self, kernel: Kernel, size: Size<'_>, bindings: &[&dyn Bind]) {
        let pipeline = match self.device.pipeline(kernel) {
            Ok(pipeline) => pipeline,
            Err(error) => return *self.failure = Some(error),
        };
        let entries: Vec<_> = (0..)
            .zip(bindings)
            .map(|(binding, bound)| wgpu::BindGroupEntry { binding, resource: bound.resource() })
            .collect();
        let group = self.device.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("tangency"),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries,
        });
        self.pass.set_pipeline(&pipeline);
        self.pass.set_bind_group(0, &group, &[]);
        *self.dispatches += 1;

        let rows = |groups: u32| (groups.min(DISPATCH_WIDTH), groups.div_ceil(DISPATCH_WIDTH));
        let (width, height) = match size {
            Size::Row(groups) => (groups, 1),
            Size::Groups(groups) => rows(groups),
            Size::Threads(threads) => rows(threads.div_ceil(WORKGROUP)),
            Size::Indirect(buffer, offset) => {
                return self.pass.dispatch_workgroups_indirect(buffer.get(), offset as u64);
            }
        };
        self.pass.dispatch_workgroups(width, height, 1);
    }
}

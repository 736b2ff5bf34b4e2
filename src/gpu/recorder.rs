//! Records stages into a command encoder.

use bytemuck::Pod;
use wgpu::BufferUsages;

use super::Device;
use super::bind_groups::BindGroups;
use super::buffer::{Growing, STORAGE};
use super::kernels::{DISPATCH_WIDTH, Kernel, WORKGROUP};
use super::params::ParamStore;
pub(super) use super::params::Params;
use super::timestamps::{Timer, Timing};
use crate::{Error, Result, Stage, Stats};

/// The most work in one submit, counted in tests of two spheres and for the worst case. A watchdog resets
/// a device after two seconds, and a small integrated GPU makes some 10^10 such tests in one.
pub(super) const SUBMIT_WORK: u64 = 1 << 31;
/// That of an invocation which loads and stores a few values.
const PLAIN_WORK: u64 = 16;

/// What one recording after another reuses, and what the last one left for the host.
#[derive(Default)]
pub(super) struct Slot {
    params: ParamStore,
    pub bind_groups: BindGroups,
    pub timer: Timer,
    /// To be submitted one by one, before the encoder. `None` if the submits are not ours to choose.
    earlier: Option<Vec<wgpu::CommandBuffer>>,
    /// That of the encoder so far.
    work: u64,
}

impl Slot {
    /// For recordings that are each submitted before the next is made. Long ones are cut into several submits.
    pub fn exclusive() -> Self {
        Self { earlier: Some(Vec::new()), ..Self::default() }
    }

    /// For any number of recordings into the caller's encoders, however they are submitted.
    pub fn shared() -> Self {
        Self { params: ParamStore::shared(), ..Self::default() }
    }

    pub fn take_earlier(&mut self) -> Vec<wgpu::CommandBuffer> {
        self.earlier.as_mut().map(std::mem::take).unwrap_or_default()
    }
}

pub(super) struct Recorder<'a> {
    pub device: &'a Device,
    pub encoder: &'a mut wgpu::CommandEncoder,
    slot: &'a mut Slot,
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
        timing: Timing,
        stats: &'a mut Stats,
        record: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        slot.work = 0;
        slot.params.start();
        slot.bind_groups.start();
        if stats.buffers_allocated > 0 {
            slot.bind_groups.clear();
        }
        slot.timer.start(device, timing, stats);
        let mut recorder = Self { device, encoder, slot, stats, failure: None };
        let result = record(&mut recorder);

        let Self { encoder, slot, failure, .. } = recorder;
        slot.params.send(device);
        slot.timer.resolve(device, encoder);
        failure.map_or(result, Err)
    }

    /// Makes a storage buffer hold `count` values of type `T`. Returns whether it grew, which
    /// loses its contents.
    pub fn fit<T>(&mut self, buffer: &mut Growing, count: u32) -> bool {
        self.fit_as(buffer, u64::from(count) * size_of::<T>() as u64, BufferUsages::empty())
    }

    /// As [`fit`](Self::fit), in bytes and with further uses.
    pub fn fit_as(&mut self, buffer: &mut Growing, size: u64, usage: BufferUsages) -> bool {
        let grew = buffer.fit(self.device, self.stats, size, usage | STORAGE);
        if grew {
            self.slot.bind_groups.clear();
        }
        grew
    }

    pub fn params<P: Pod>(&mut self, params: P) -> Params {
        self.slot.params.add(self.device, self.stats, params)
    }

    /// Cuts a dispatch into parts that each fit a submit. It has at most `invocations`, each of at most `work`.
    /// `params` gives those of the part that starts at an invocation; spare invocations must do nothing.
    pub fn parts<'b, P: Pod>(
        &mut self,
        whole: Size<'b>,
        invocations: u32,
        work: u64,
        params: impl Fn(u32) -> P,
    ) -> Vec<Part<'b>> {
        // A power of two fills whole rows of workgroups, so no part runs into the next.
        let each = 1u32 << (SUBMIT_WORK / work).max(WORKGROUP.into()).ilog2();
        if invocations <= each || self.slot.earlier.is_none() {
            return vec![Part {
                params: self.params(params(0)),
                size: whole,
                work: work * u64::from(invocations),
            }];
        }
        let part = |first| {
            let count = each.min(invocations - first);
            Part {
                params: self.params(params(first)),
                size: Size::Threads(count),
                work: work * u64::from(count),
            }
        };
        (0..invocations).step_by(each as usize).map(part).collect()
    }

    /// Starts dispatches whose time counts towards `stage`.
    pub fn stage(&mut self, stage: Stage) -> Pass<'_> {
        let Self { device, encoder, slot, stats, failure } = self;
        Pass { open: None, stage, device, encoder, slot, stats, failure }
    }
}

/// Anything that a kernel can bind.
pub(super) trait Bind {
    fn binding(&self) -> wgpu::BufferBinding<'_>;
}

impl Bind for Growing {
    fn binding(&self) -> wgpu::BufferBinding<'_> {
        self.get().as_entire_buffer_binding()
    }
}

impl Bind for wgpu::BufferBinding<'_> {
    fn binding(&self) -> wgpu::BufferBinding<'_> {
        self.clone()
    }
}

impl Bind for Params {
    fn binding(&self) -> wgpu::BufferBinding<'_> {
        wgpu::BufferBinding {
            buffer: &self.buffer,
            offset: self.offset,
            size: wgpu::BufferSize::new(self.size),
        }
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

/// One of [`Recorder::parts`].
pub(super) struct Part<'a> {
    pub params: Params,
    size: Size<'a>,
    work: u64,
}

pub(super) struct Pass<'a> {
    /// Begun by the first dispatch. The encoder is locked until it is dropped.
    open: Option<wgpu::ComputePass<'static>>,
    stage: Stage,
    device: &'a Device,
    encoder: &'a mut wgpu::CommandEncoder,
    slot: &'a mut Slot,
    stats: &'a mut Stats,
    failure: &'a mut Option<Error>,
}

impl Pass<'_> {
    /// `bindings` are in the order of the shader's declarations.
    pub fn dispatch(&mut self, kernel: Kernel, size: Size<'_>, bindings: &[&dyn Bind]) {
        let invocations = match size {
            Size::Row(groups) | Size::Groups(groups) => u64::from(groups) * u64::from(WORKGROUP),
            Size::Threads(threads) => threads.into(),
            Size::Indirect(..) => 0,
        };
        self.make_way(PLAIN_WORK * invocations);
        self.encode(kernel, size, bindings);
    }

    /// `bindings` are those after the parameters.
    pub fn dispatch_parts(&mut self, kernel: Kernel, parts: &[Part<'_>], bindings: &[&dyn Bind]) {
        for Part { params, size, work } in parts {
            self.make_way(*work);
            self.encode(kernel, *size, &[&[params as &dyn Bind], bindings].concat());
        }
    }

    /// Ends the submit if it has no room for so much more work.
    fn make_way(&mut self, work: u64) {
        let Slot { earlier, timer, work: so_far, .. } = self.slot;
        if let Some(earlier) = earlier.as_mut().filter(|_| *so_far > 0 && *so_far + work > SUBMIT_WORK) {
            self.open = None;
            timer.resolve(self.device, self.encoder);
            earlier.push(std::mem::replace(self.encoder, self.device.encoder()).finish());
            *so_far = 0;
        }
        *so_far += work;
    }

    fn encode(&mut self, kernel: Kernel, size: Size<'_>, bindings: &[&dyn Bind]) {
        let pipeline = match self.device.pipeline(kernel) {
            Ok(pipeline) => pipeline,
            Err(error) => return *self.failure = Some(error),
        };
        let bindings: Vec<_> = bindings.iter().map(|bound| bound.binding()).collect();
        let group = self.slot.bind_groups.get(self.device, kernel, &pipeline, &bindings);
        if self.slot.timer.timing == Timing::Kernels {
            self.open = None;
        }
        let pass = self.open.get_or_insert_with(|| {
            let timestamp_writes = self.slot.timer.time_pass(self.device, self.stage, kernel);
            let descriptor = wgpu::ComputePassDescriptor { label: Some(self.stage.name()), timestamp_writes };
            self.encoder.begin_compute_pass(&descriptor).forget_lifetime()
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, group, &[]);
        self.stats.dispatches += 1;

        let rows = |groups: u32| (groups.min(DISPATCH_WIDTH), groups.div_ceil(DISPATCH_WIDTH));
        let (width, height) = match size {
            Size::Row(groups) => (groups, 1),
            Size::Groups(groups) => rows(groups),
            Size::Threads(threads) => rows(threads.div_ceil(WORKGROUP)),
            Size::Indirect(buffer, offset) => {
                return pass.dispatch_workgroups_indirect(buffer.get(), offset as u64);
            }
        };
        pass.dispatch_workgroups(width, height, 1);
    }
}

/// Its only effect is on the borrow checker, which then keeps the encoder from other use while a pass may be open.
impl Drop for Pass<'_> {
    fn drop(&mut self) {}
}

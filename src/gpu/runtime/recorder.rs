//! Records stages into a command encoder.

use bytemuck::Pod;
use wgpu::BufferUsages;

use super::bind_groups::BindGroups;
use super::buffer::{GrowableBuffer, STORAGE};
use super::device::Device;
use super::params::{ParamStore, Params};
use super::predicates::{PredicatedCounts, Predicates};
use super::timestamps::{Timer, Timing};
use crate::gpu::kernels::Kernel;
use crate::gpu::kernels::constants::{DISPATCH_WIDTH, WORKGROUP};
use crate::types::{Error, Result, Stage, Stats};

/// The most work in one submit, counted in tests of two spheres and for the worst case. A watchdog resets
/// a device after two seconds, and a small integrated GPU makes some 10^10 such tests in one.
pub(crate) const SUBMIT_WORK: u64 = 1 << 31;
/// That of an invocation which loads and stores a few values.
const PLAIN_WORK: u64 = 16;

/// What one recording after another reuses, and what the last one left for the host.
pub(crate) struct RecorderState {
    params: ParamStore,
    bind_groups: BindGroups,
    predicates: Predicates,
    pub timer: Timer,
    /// To be submitted one by one, before the encoder. `None` if the submits are not ours to choose.
    earlier: Option<Vec<wgpu::CommandBuffer>>,
    /// That of the encoder so far.
    work: u64,
}

impl Default for RecorderState {
    /// For recordings that are each submitted before the next is made. Long ones are cut into several submits.
    fn default() -> Self {
        let (params, bind_groups, predicates, timer, work) = Default::default();
        Self { params, bind_groups, predicates, timer, earlier: Some(Vec::new()), work }
    }
}

impl RecorderState {
    /// For any number of recordings into the caller's encoders, however they are submitted.
    pub fn shared() -> Self {
        Self { params: ParamStore::shared(), earlier: None, ..Self::default() }
    }

    /// Of the last recording.
    pub fn predicated_counts(&self) -> PredicatedCounts {
        self.predicates.counts
    }

    pub fn take_earlier(&mut self) -> Vec<wgpu::CommandBuffer> {
        self.earlier.as_mut().map(std::mem::take).unwrap_or_default()
    }
}

pub(crate) struct Recorder<'a> {
    pub device: &'a Device,
    pub encoder: &'a mut wgpu::CommandEncoder,
    state: &'a mut RecorderState,
    stats: &'a mut Stats,
    /// Why a kernel could not be compiled.
    failure: Option<Error>,
}

impl Recorder<'_> {
    /// Lets `record` add commands to `encoder`. Nothing is submitted and nothing waited for.
    pub fn record<T>(
        device: &Device,
        encoder: &mut wgpu::CommandEncoder,
        state: &mut RecorderState,
        timing: Timing,
        stats: &mut Stats,
        record: impl FnOnce(&mut Recorder<'_>) -> Result<T>,
    ) -> Result<T> {
        (state.work, state.predicates.counts) = Default::default();
        state.params.start();
        state.bind_groups.start();
        if stats.buffers_allocated > 0 {
            state.bind_groups.clear();
        }
        let result = device.guarded(|| {
            state.timer.start(device, timing, stats);
            let mut recorder = Recorder { device, encoder, state, stats, failure: None };
            let result = record(&mut recorder);
            let failure = recorder.failure;
            state.params.send(device);
            state.timer.resolve(device, encoder);
            failure.map_or(result, Err)
        });
        // A bind group that was made during a failure may be invalid.
        result.inspect_err(|_| state.bind_groups.clear())?
    }

    /// Makes a storage buffer hold `count` values of type `T`. Returns whether it grew, which
    /// loses its contents.
    pub fn fit<T>(&mut self, buffer: &mut GrowableBuffer, count: u32) -> bool {
        self.fit_as(buffer, u64::from(count) * size_of::<T>() as u64, BufferUsages::empty())
    }

    /// As [`fit`](Self::fit), in bytes and with further uses.
    pub fn fit_as(&mut self, buffer: &mut GrowableBuffer, size: u64, usage: BufferUsages) -> bool {
        let grew = buffer.fit(self.device, self.stats, size, usage | STORAGE);
        if grew {
            self.state.bind_groups.clear();
        }
        grew
    }

    pub fn clear<const N: usize>(&mut self, buffers: [&GrowableBuffer; N]) {
        buffers.into_iter().for_each(|buffer| self.encoder.clear_buffer(buffer.get(), 0, None));
    }

    /// Comes before a recording's first use of a predicate.
    pub fn clear_predicates(&mut self) {
        self.state.predicates.clear(self.device, self.encoder, self.stats);
    }

    /// What the kernel that sets a predicate binds.
    pub fn predicate(&self, predicate: u32) -> GrowableBuffer {
        self.state.predicates.buffer(predicate).clone()
    }

    /// The dispatches that `record` adds run only if the device has set the `predicate`. Those that are indirect already must
    /// be empty unless it has. Copies and clears always run.
    pub fn predicated(&mut self, predicate: Option<u32>, record: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.state.predicates.current, predicate);
        record(self);
        self.state.predicates.current = outer;
    }

    /// Fills a buffer for the encoder to copy from. One that an unsubmitted recording may still need is replaced.
    pub fn stage_bytes(&mut self, buffer: &mut GrowableBuffer, bytes: &[u8]) {
        if self.state.earlier.is_none() {
            *buffer = GrowableBuffer::default();
        }
        buffer.fit(
            self.device,
            self.stats,
            bytes.len() as u64,
            BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
        );
        self.device.queue.write_buffer(buffer.get(), 0, bytes);
    }

    pub fn params<P: Pod>(&mut self, params: P) -> Params {
        self.state.params.add(self.device, self.stats, params)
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
        if invocations <= each || self.state.earlier.is_none() {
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
        let Self { device, encoder, state, stats, failure } = self;
        Pass { open: None, stage, device, encoder, state, stats, failure }
    }
}

/// Anything that a kernel can bind.
pub(crate) trait Bind {
    fn binding(&self) -> wgpu::BufferBinding<'_>;
}

impl Bind for GrowableBuffer {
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
pub(crate) enum Size<'a> {
    /// In one row.
    Row(u32),
    /// In as many rows as they need.
    Groups(u32),
    /// Enough for this many invocations.
    Threads(u32),
    /// As a buffer says at this offset.
    Indirect(&'a GrowableBuffer, usize),
}

/// One of [`Recorder::parts`].
pub(crate) struct Part<'a> {
    pub params: Params,
    size: Size<'a>,
    work: u64,
}

pub(crate) struct Pass<'a> {
    /// Begun by the first dispatch. The encoder is locked until it is dropped.
    open: Option<wgpu::ComputePass<'static>>,
    stage: Stage,
    device: &'a Device,
    encoder: &'a mut wgpu::CommandEncoder,
    state: &'a mut RecorderState,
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
        self.reserve_work(PLAIN_WORK * invocations);
        self.encode(kernel, size, bindings);
    }

    /// `bindings` are those after the parameters.
    pub fn dispatch_parts(&mut self, kernel: Kernel, parts: &[Part<'_>], bindings: &[&dyn Bind]) {
        for Part { params, size, work } in parts {
            self.reserve_work(*work);
            self.encode(kernel, *size, &[&[params as &dyn Bind], bindings].concat());
        }
    }

    /// Ends the submit if so much more work would take it beyond [`SUBMIT_WORK`].
    fn reserve_work(&mut self, work: u64) {
        let RecorderState { earlier, timer, work: so_far, .. } = self.state;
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
        let group = self.state.bind_groups.get(self.device, kernel, &pipeline, &bindings);
        if self.state.timer.timing == Timing::Kernels {
            self.open = None;
        }
        let pass = self.open.get_or_insert_with(|| {
            let timestamp_writes = self.state.timer.time_pass(self.device, self.stage, kernel);
            let descriptor = wgpu::ComputePassDescriptor { label: Some(self.stage.name()), timestamp_writes };
            self.encoder.begin_compute_pass(&descriptor).forget_lifetime()
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, group, &[]);
        self.stats.dispatches += 1;
        self.state.predicates.count_dispatch();

        let rows = |groups: u32| (groups.min(DISPATCH_WIDTH), groups.div_ceil(DISPATCH_WIDTH));
        let (width, height) = match size {
            Size::Row(groups) => (groups, 1),
            Size::Groups(groups) => rows(groups),
            Size::Threads(threads) => rows(threads.div_ceil(WORKGROUP)),
            Size::Indirect(buffer, offset) => {
                return pass.dispatch_workgroups_indirect(buffer.get(), offset as u64);
            }
        };
        match self.state.predicates.arguments(self.device, [width, height]) {
            Some((buffer, offset)) => pass.dispatch_workgroups_indirect(buffer.get(), offset as u64),
            None => pass.dispatch_workgroups(width, height, 1),
        }
    }
}

/// Its only effect is on the borrow checker, which then keeps the encoder from other use while a pass may be open.
impl Drop for Pass<'_> {
    fn drop(&mut self) {}
}

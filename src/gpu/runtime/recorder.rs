//! Records stages into a command encoder.

use std::ops::Range;

use bytemuck::Pod;
use wgpu::BufferUsages;

use super::bind_groups::BindGroups;
use super::buffer::{GrowableBuffer, STORAGE};
use super::commands::{self, Command, Workgroups};
use super::device::Device;
use super::params::{ParamStore, Params};
use super::predicates::{PredicatedCounts, Predicates};
use super::timestamps::{Timer, Timing};
use crate::gpu::kernels::Kernel;
use crate::gpu::kernels::constants::{DISPATCH_WIDTH, WORKGROUP};
use crate::types::{Result, Stage, Stats};

/// The most work in one submit, counted in tests of two spheres and for the worst case. A watchdog resets
/// a device after two seconds, and a small integrated GPU makes some 10^10 such tests in one.
pub(crate) const SUBMIT_WORK: u64 = 1 << 31;
/// That of an invocation which loads and stores a few values.
const PLAIN_WORK: u64 = 16;
/// Of a part's indirect arguments, as a `vec3<u32>` in an array.
const PART_SIZE: usize = 16;

/// What one recording after another reuses, and what the last one left for the host.
pub(crate) struct RecorderState {
    params: ParamStore,
    pub bind_groups: BindGroups,
    predicates: Predicates,
    pub timer: Timer,
    /// To be submitted one by one, before the encoder. `None` if the submits are not ours to choose.
    earlier: Option<Vec<wgpu::CommandBuffer>>,
    commands: Vec<Command>,
    /// The indirect arguments of the parts of one dispatch after another.
    part_groups: GrowableBuffer,
    /// That of the last submit among the commands.
    work: u64,
}

impl Default for RecorderState {
    /// For recordings that are each submitted before the next is made. Long ones are cut into several submits.
    fn default() -> Self {
        let (params, bind_groups, predicates, timer, commands, part_groups, work) = Default::default();
        Self {
            params,
            bind_groups,
            predicates,
            timer,
            earlier: Some(Vec::new()),
            commands,
            part_groups,
            work,
        }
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
    state: &'a mut RecorderState,
    stats: &'a mut Stats,
}

impl Recorder<'_> {
    /// Lets `record` add commands to `encoder`. Nothing is submitted and nothing waited for, and nothing added if it fails.
    pub fn record<T>(
        device: &Device,
        encoder: &mut wgpu::CommandEncoder,
        state: &mut RecorderState,
        timing: Timing,
        stats: &mut Stats,
        record: impl FnOnce(&mut Recorder<'_>) -> Result<T>,
    ) -> Result<T> {
        state.work = 0;
        state.predicates.start();
        state.params.start();
        state.bind_groups.start();
        if stats.buffers_allocated > 0 {
            state.bind_groups.clear();
        }
        let result = device.guarded(|| {
            state.timer.start(device, timing, stats);
            let result = record(&mut Recorder { device, state, stats });
            let RecorderState { params, bind_groups, timer, earlier, commands, .. } = state;
            let (commands, value) = (std::mem::take(commands), result?);
            params.send(device);
            let finished = commands::encode(commands, device, encoder, bind_groups, timer)?;
            if let Some(earlier) = earlier {
                earlier.extend(finished);
            }
            Ok(value)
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
        self.state.commands.extend(buffers.map(|buffer| Command::Clear((buffer.get().clone(), 0), None)));
    }

    pub fn clear_words(&mut self, buffer: &GrowableBuffer, words: Range<u32>) {
        let [offset, size] = [words.start, words.end - words.start].map(|words| 4 * u64::from(words));
        self.state.commands.push(Command::Clear((buffer.get().clone(), offset), Some(size)));
    }

    /// From the start of one buffer to an offset in another, in bytes.
    pub fn copy(&mut self, from: &GrowableBuffer, to: (&GrowableBuffer, u64), size: u64) {
        self.copy_from((from, 0), to, size);
    }

    pub fn copy_from(&mut self, from: (&GrowableBuffer, u64), to: (&GrowableBuffer, u64), size: u64) {
        let [from, to] = [from, to].map(|(buffer, offset)| (buffer.get().clone(), offset));
        self.state.commands.push(Command::Copy { from, to, size });
    }

    /// What the kernel that sets a predicate binds.
    pub fn predicate(&mut self, predicate: u32) -> GrowableBuffer {
        let RecorderState { predicates, commands, .. } = self.state;
        predicates.buffer(predicate, self.device, commands, self.stats).clone()
    }

    /// The dispatches that `record` adds run only if the device has set the `predicate`. Those that are indirect already must
    /// be empty unless it has. Copies and clears always run.
    pub fn predicated(&mut self, predicate: Option<u32>, record: impl FnOnce(&mut Self)) {
        if let Some(predicate) = predicate {
            self.predicate(predicate);
        }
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

    /// Replaces a field of some parameters by a value that a kernel has written.
    pub fn overwrite<T>(&mut self, params: &Params, field: usize, from: &GrowableBuffer) {
        let (from, to) = ((from.get().clone(), 0), (params.buffer.clone(), params.offset + field as u64));
        self.state.commands.push(Command::Copy { from, to, size: size_of::<T>() as u64 });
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
                cut: None,
            }];
        }
        let mut cut = None;
        if let Size::Indirect(_, offset) = whole {
            let (count, mut groups) =
                (invocations.div_ceil(each), std::mem::take(&mut self.state.part_groups));
            self.fit_as(&mut groups, u64::from(count) * PART_SIZE as u64, BufferUsages::INDIRECT);
            self.state.part_groups = groups;
            cut = Some(self.params([offset as u32 / 4, each / WORKGROUP, count, 0]));
        }
        let part = |first| {
            let count = each.min(invocations - first);
            let size = if cut.is_some() { whole } else { Size::Threads(count) };
            Part { params: self.params(params(first)), size, work: work * u64::from(count), cut: cut.clone() }
        };
        (0..invocations).step_by(each as usize).map(part).collect()
    }

    /// Starts dispatches whose time counts towards `stage`.
    pub fn stage(&mut self, stage: Stage) -> Pass<'_> {
        let Self { device, state, stats } = self;
        Pass { stage, device, state, stats }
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
    /// If `size` is that of an indirect whole: for the kernel that cuts it, so that no part runs more than was planned.
    cut: Option<Params>,
}

pub(crate) struct Pass<'a> {
    stage: Stage,
    device: &'a Device,
    state: &'a mut RecorderState,
    stats: &'a mut Stats,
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
        self.add(kernel, size, bindings);
    }

    /// `bindings` are those after the parameters.
    pub fn dispatch_parts(&mut self, kernel: Kernel, parts: &[Part<'_>], bindings: &[&dyn Bind]) {
        let groups = self.state.part_groups.clone();
        if let [Part { size: Size::Indirect(whole, _), cut: Some(cut), .. }, ..] = parts {
            // It always runs, or the parts would keep the sizes of another dispatch's.
            let predicate = self.state.predicates.current.take();
            self.add(Kernel::Parts, Size::Threads(parts.len() as u32), &[cut, *whole, &groups]);
            self.state.predicates.current = predicate;
        }
        for (place, Part { params, size, work, cut }) in parts.iter().enumerate() {
            self.reserve_work(*work);
            let size = if cut.is_some() { Size::Indirect(&groups, place * PART_SIZE) } else { *size };
            self.add(kernel, size, &[&[params as &dyn Bind], bindings].concat());
        }
    }

    /// Ends the submit if so much more work would take it beyond [`SUBMIT_WORK`].
    fn reserve_work(&mut self, work: u64) {
        let RecorderState { earlier, commands, work: so_far, .. } = self.state;
        if earlier.is_some() && *so_far > 0 && *so_far + work > SUBMIT_WORK {
            commands.push(Command::EndSubmit);
            *so_far = 0;
        }
        *so_far += work;
    }

    fn add(&mut self, kernel: Kernel, size: Size<'_>, bindings: &[&dyn Bind]) {
        let RecorderState { predicates, commands, .. } = self.state;
        self.stats.dispatches += 1;
        predicates.count_dispatch();
        let mut direct = |groups| predicates.workgroups(self.device, groups);
        let rows = |groups: u32| [groups.min(DISPATCH_WIDTH), groups.div_ceil(DISPATCH_WIDTH)];
        let workgroups = match size {
            Size::Row(groups) => direct([groups, 1]),
            Size::Groups(groups) => direct(rows(groups)),
            Size::Threads(threads) => direct(rows(threads.div_ceil(WORKGROUP))),
            Size::Indirect(buffer, offset) => Workgroups::Indirect((buffer.get().clone(), offset as u64)),
        };
        let bindings = bindings.iter().map(|bound| bound.binding());
        let bindings = bindings.map(|bound| (bound.buffer.clone(), bound.offset, bound.size)).collect();
        commands.push(Command::Dispatch { kernel, stage: self.stage, workgroups, bindings });
    }
}

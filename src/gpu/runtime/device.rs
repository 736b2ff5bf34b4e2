//! A device, its compiled kernels, and its failures turned into errors.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::adapter_info::is_software;
use super::limits::check_limits;
use super::poller::{Poller, lost};
use super::timestamps::Queries;
use crate::gpu::kernels::Kernel;
use crate::types::{Error, Result};

/// About the invocations that a large card runs at once, and a few workgroups for each thread of a software adapter.
const HARDWARE_WIDTH: u32 = 1 << 17;
const SOFTWARE_WIDTH: u32 = 1 << 9;

/// How [`Error::OutOfMemory`] names the device's.
pub(crate) const GPU_MEMORY: &str = "GPU";

pub(crate) struct Device {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub limits: wgpu::Limits,
    pub(crate) is_software: bool,
    /// About how many invocations it takes to keep it busy.
    pub(crate) width: u32,
    pub(crate) poller: Poller,
    pub(crate) queries: Option<Queries>,
    compiled: Mutex<HashMap<Kernel, wgpu::ComputePipeline>>,
}

impl Device {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue) -> Result<Self> {
        let limits = device.limits();
        check_limits(&limits)?;
        let is_software = is_software(&device.adapter_info());
        let width = if is_software { SOFTWARE_WIDTH } else { HARDWARE_WIDTH };
        let poller = Poller::start(device.clone())?;
        let mut opened = Self {
            device,
            queue,
            limits,
            is_software,
            width,
            poller,
            queries: None,
            compiled: Mutex::default(),
        };
        // A device that cannot make a query set still finds contacts.
        opened.queries = opened.scoped(|| Queries::new(&opened.device)).unwrap_or_default();
        Ok(opened)
    }

    /// Compiles those that are used for the first time, on all threads.
    pub(super) fn pipelines(
        &self,
        kernels: impl Iterator<Item = Kernel>,
    ) -> Result<HashMap<Kernel, wgpu::ComputePipeline>> {
        // Never held while compiling: a thread that waits for rayon may take up another scene's query.
        let compiled = || self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut pipelines, mut missing, known) = (HashMap::new(), Vec::new(), compiled());
        for kernel in kernels {
            match known.get(&kernel) {
                Some(pipeline) => drop(pipelines.insert(kernel, pipeline.clone())),
                None if missing.contains(&kernel) => {}
                None => missing.push(kernel),
            }
        }
        drop(known);
        let compile = |kernel| {
            let pipeline = self.guarded(|| self.compile(kernel))?;
            Ok((kernel, compiled().entry(kernel).or_insert(pipeline).clone()))
        };
        pipelines.extend(missing.into_par_iter().with_max_len(1).map(compile).collect::<Result<Vec<_>>>()?);
        Ok(pipelines)
    }

    fn compile(&self, kernel: Kernel) -> wgpu::ComputePipeline {
        let name = kernel.name();
        let module = self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(&name),
            source: wgpu::ShaderSource::Wgsl(kernel.source().into()),
        });
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(&name),
            layout: None,
            module: &module,
            entry_point: Some("main"),
            compilation_options: wgpu::PipelineCompilationOptions::default(),
            cache: None,
        })
    }

    pub(crate) fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("tangency") })
    }

    /// Runs `work` in error scopes, so that its faults reach neither a panic nor the caller's handler.
    pub(crate) fn guarded<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        self.scoped(work).map_err(|error| match error {
            wgpu::Error::OutOfMemory { .. } => Error::OutOfMemory { memory: GPU_MEMORY },
            _ if self.is_lost() => lost("it makes no more buffers"),
            _ => Error::Device { reason: error.to_string() },
        })
    }

    fn scoped<T>(&self, work: impl FnOnce() -> T) -> Result<T, wgpu::Error> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let result = work();
        // Innermost first. A failed allocation outranks the validation errors that follow from it.
        let errors: Vec<_> =
            scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.into_iter().next().map_or(Ok(result), Err)
    }

    /// The device-lost callback is the caller's, so this goes by the symptom: a lost device hands out
    /// invalid buffers without complaint.
    fn is_lost(&self) -> bool {
        let usage = wgpu::BufferUsages::COPY_DST;
        let probe =
            wgpu::BufferDescriptor { label: Some("tangency"), size: 4, usage, mapped_at_creation: false };
        let written = self.scoped(|| self.queue.write_buffer(&self.device.create_buffer(&probe), 0, &[0; 4]));
        matches!(written, Err(wgpu::Error::Validation { .. }))
    }
}

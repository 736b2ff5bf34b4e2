//! Choosing where the work is done.

use std::fmt;
use std::sync::Arc;

use crate::cpu;
use crate::gpu::{self, AdapterInfo};
use crate::query::broadphase::Broadphase;
use crate::runner::Runner;
use crate::scene::Scene;
use crate::types::{Backend, Baseline, Result};

/// A backend and its device. Clones share the device and its compiled kernels.
#[derive(Clone)]
pub struct Engine {
    gpu: Option<(Arc<gpu::Device>, AdapterInfo)>,
    baseline: Option<Baseline>,
}

impl Engine {
    /// A hardware GPU if there is one, and otherwise the CPU backend, which beats a software adapter.
    ///
    /// # Errors
    /// If there is a hardware GPU but it cannot be opened.
    pub fn auto() -> Result<Self> {
        match gpu::adapter::choose() {
            Ok(adapter) if !gpu::is_software(&adapter.get_info()) => Self::on_adapter(&adapter),
            _ => Ok(Self::cpu()),
        }
    }

    /// The GPU backend on the best adapter, hardware or software.
    ///
    /// It honours `WGPU_BACKEND`, `WGPU_ADAPTER_NAME`, `WGPU_POWER_PREF` and wgpu's other variables.
    ///
    /// # Errors
    /// If there is no adapter, or it cannot be opened.
    pub fn gpu() -> Result<Self> {
        Self::on_adapter(&gpu::adapter::choose()?)
    }

    /// The GPU backend on each of the [`adapters`](Self::adapters), in their order. Each is opened as it is asked for.
    pub fn gpus() -> impl Iterator<Item = Result<Self>> {
        gpu::adapter::adapters().into_iter().map(|adapter| Self::on_adapter(&adapter))
    }

    /// The CPU backend. Blocking calls run on the current `rayon` pool, and `start_` calls on the global one.
    pub fn cpu() -> Self {
        Self { gpu: None, baseline: None }
    }

    /// The CPU backend with a classic broadphase in place of the BVH. It gives the same results for the
    /// [`Broadphase`] and for exact contacts of particles in open space, and refuses any other search.
    pub fn baseline(baseline: Baseline) -> Self {
        Self { gpu: None, baseline: Some(baseline) }
    }

    /// The GPU backend on the caller's device, whose error and device-lost handlers it leaves alone.
    ///
    /// `wgpu::Limits::default()` is enough. Kernel stages are timed if the device has
    /// `wgpu::Features::TIMESTAMP_QUERY`. Frames are quicker if its instance was made without
    /// `wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL`, a check that these kernels do not need.
    ///
    /// # Errors
    /// If the device's limits are too low for the kernels.
    pub fn from_wgpu(device: wgpu::Device, queue: wgpu::Queue) -> Result<Self> {
        let info =
            AdapterInfo { info: device.adapter_info(), limits: device.limits(), features: device.features() };
        Ok(Self { gpu: Some((Arc::new(gpu::Device::new(device, queue)?), info)), baseline: None })
    }

    fn on_adapter(adapter: &wgpu::Adapter) -> Result<Self> {
        let (device, queue) = gpu::adapter::open(adapter)?;
        Self::from_wgpu(device, queue)
    }

    /// The adapters on this machine, in the order in which [`gpu`](Self::gpu) prefers them.
    pub fn adapters() -> Vec<AdapterInfo> {
        let describe = |adapter: &wgpu::Adapter| AdapterInfo {
            info: adapter.get_info(),
            limits: adapter.limits(),
            features: adapter.features(),
        };
        gpu::adapter::adapters().iter().map(describe).collect()
    }

    /// An empty scene.
    pub fn scene(&self) -> Scene {
        Scene::new(self.runner())
    }

    /// The broadphase by itself, for the caller's own AABBs.
    pub fn broadphase(&self) -> Broadphase {
        Broadphase::new(self.runner())
    }

    /// Which backend this is.
    pub fn backend(&self) -> Backend {
        if self.gpu.is_some() { Backend::Gpu } else { Backend::Cpu }
    }

    /// The GPU backend's adapter, with the limits of the device that was opened on it.
    pub fn adapter(&self) -> Option<&AdapterInfo> {
        self.gpu.as_ref().map(|(_, info)| info)
    }

    /// The GPU backend's device and queue, for buffers and kernels of your own.
    pub fn wgpu(&self) -> Option<(&wgpu::Device, &wgpu::Queue)> {
        self.gpu.as_ref().map(|(device, _)| (&device.device, &device.queue))
    }

    /// The device, described for people. A software adapter is labelled as one, and so is a baseline.
    pub fn device_name(&self) -> String {
        let name = self.adapter().map_or_else(cpu::description, AdapterInfo::to_string);
        self.baseline.iter().fold(name, |name, baseline| format!("{name}, {}", baseline.name()))
    }

    fn runner(&self) -> Runner {
        Runner::new(self.gpu.as_ref().map(|(device, _)| Arc::clone(device)), self.baseline)
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Engine").field(&self.device_name()).finish()
    }
}

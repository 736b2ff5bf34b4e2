//! The engines that tests run on.

use std::sync::LazyLock;

use tangency::{Engine, wgpu};

pub fn open_device(limits: wgpu::Limits, features: wgpu::Features) -> (wgpu::Device, wgpu::Queue) {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(wgpu::util::initialize_adapter_from_env_or_default(&instance, None))
        .expect("GPU tests need an adapter; scripts/test installs one");
    let descriptor = wgpu::DeviceDescriptor {
        required_limits: limits,
        required_features: features & adapter.features(),
        ..Default::default()
    };
    pollster::block_on(adapter.request_device(&descriptor)).unwrap()
}

pub struct Gpu {
    pub engine: Engine,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

fn open_gpu(limits: wgpu::Limits) -> Gpu {
    let (device, queue) = open_device(limits, wgpu::Features::TIMESTAMP_QUERY);
    Gpu { engine: Engine::from_wgpu(device.clone(), queue.clone()).unwrap(), device, queue }
}

/// The GPU backend under `Limits::default()`.
pub static GPU: LazyLock<Gpu> = LazyLock::new(|| open_gpu(wgpu::Limits::default()));

pub fn gpu() -> Engine {
    GPU.engine.clone()
}

/// The GPU backend with bindings of 256 KiB, which small scenes overflow: 16,384 spheres, 32,768
/// pairs or 10,922 contacts with geometry.
pub fn cramped_gpu() -> Engine {
    static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
        open_gpu(wgpu::Limits { max_storage_buffer_binding_size: 1 << 18, ..Default::default() }).engine
    });
    ENGINE.clone()
}

pub fn engines() -> [Engine; 2] {
    [Engine::cpu(), gpu()]
}

//! Finding an adapter and opening it.

use crate::types::{Error, Result};

const NAME_VARIABLE: &str = "WGPU_ADAPTER_NAME";

/// The adapters of the backends that `WGPU_BACKEND` allows, the most wanted first.
pub(crate) fn adapters() -> Vec<wgpu::Adapter> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    // The plan kernel keeps every indirect dispatch in range, and the check adds a dispatch to each.
    descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
    let instance = wgpu::Instance::new(descriptor.with_env());
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));

    let low_power = wgpu::PowerPreference::from_env() == Some(wgpu::PowerPreference::LowPower);
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        wgpu::DeviceType::DiscreteGpu => u8::from(low_power),
        wgpu::DeviceType::IntegratedGpu => u8::from(!low_power),
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
        wgpu::DeviceType::Cpu => 3,
    });
    adapters
}

/// The most wanted adapter whose name contains `WGPU_ADAPTER_NAME`, if that is set.
pub(crate) fn choose() -> Result<wgpu::Adapter> {
    // wgpu's own helper panics when no name matches.
    let wanted = std::env::var(NAME_VARIABLE).unwrap_or_default();
    let adapters = adapters();
    let names: Vec<_> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    match names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase())) {
        Some(index) => Ok(adapters[index].clone()),
        None if names.is_empty() => Err(Error::NoAdapter { reason: "no driver offers one".into() }),
        None => {
            Err(Error::NoAdapter { reason: format!("{NAME_VARIABLE}={wanted} matches none of {names:?}") })
        }
    }
}

/// Opens a device with the default limits, but for the adapter's own buffer sizes.
pub(crate) fn open(adapter: &wgpu::Adapter) -> Result<(wgpu::Device, wgpu::Queue)> {
    let offered = adapter.limits();
    let descriptor = wgpu::DeviceDescriptor {
        label: Some("tangency"),
        required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
        required_limits: wgpu::Limits {
            max_buffer_size: offered.max_buffer_size,
            max_storage_buffer_binding_size: offered.max_storage_buffer_binding_size,
            ..wgpu::Limits::default().or_worse_values_from(&offered)
        },
        ..Default::default()
    };
    pollster::block_on(adapter.request_device(&descriptor)).map_err(|error| Error::Device {
        reason: format!("cannot open {}: {error}", adapter.get_info().name),
    })
}

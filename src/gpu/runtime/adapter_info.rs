//! What is known of a GPU before any work is done on it.

use std::fmt;

use super::limits::max_primitives;
use crate::job::Shape;

/// A GPU, and how much it can hold.
#[derive(Clone, Debug)]
pub struct AdapterInfo {
    pub(crate) info: wgpu::AdapterInfo,
    pub(crate) limits: wgpu::Limits,
    pub(crate) features: wgpu::Features,
}

impl AdapterInfo {
    /// The name that the driver gives it.
    pub fn name(&self) -> &str {
        &self.info.name
    }

    /// The graphics API: `vulkan`, `metal` or `dx12`.
    pub fn api(&self) -> &'static str {
        self.info.backend.to_str()
    }

    /// The driver's name and version.
    pub fn driver(&self) -> String {
        format!("{} {}", self.info.driver, self.info.driver_info).trim().to_owned()
    }

    /// Whether it is emulated on the CPU, so that its times say nothing about a GPU's.
    pub fn is_software(&self) -> bool {
        is_software(&self.info)
    }

    /// Whether it can time the stages.
    pub fn has_timestamps(&self) -> bool {
        self.features.contains(wgpu::Features::TIMESTAMP_QUERY)
    }

    /// The most bytes that a kernel can bind as one buffer. Output beyond that is paged.
    pub fn max_binding_bytes(&self) -> u64 {
        self.limits.max_storage_buffer_binding_size
    }

    /// The most particles in one scene.
    pub fn max_particles(&self) -> u64 {
        max_primitives(&self.limits, Shape::Sphere)
    }
}

impl fmt::Display for AdapterInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.name(), if self.is_software() { ", software" } else { "" })
    }
}

pub(crate) fn is_software(info: &wgpu::AdapterInfo) -> bool {
    info.device_type == wgpu::DeviceType::Cpu
}

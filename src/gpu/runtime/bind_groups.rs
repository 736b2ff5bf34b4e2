//! Keeps bind groups from one recording to the next, since making them is much of a small frame's time.

use std::collections::HashMap;

use super::device::Device;
use crate::gpu::kernels::Kernel;

/// A group holds its buffers alive, so it is dropped after so many recordings without use.
const MAX_IDLE: u64 = 16;

/// A buffer, an offset and a size.
pub(super) type Binding = (wgpu::Buffer, u64, Option<wgpu::BufferSize>);

#[derive(Default)]
pub(crate) struct BindGroups {
    /// With the recording that last used each.
    groups: HashMap<(Kernel, Vec<Binding>), (wgpu::BindGroup, u64)>,
    recording: u64,
    #[cfg(test)]
    pub made: u64,
}

impl BindGroups {
    pub fn start(&mut self) {
        self.recording += 1;
        self.groups.retain(|_, (_, used)| self.recording - *used <= MAX_IDLE);
    }

    /// For when a buffer has been replaced, or a group may be invalid.
    pub fn clear(&mut self) {
        self.groups.clear();
    }

    pub fn get(
        &mut self,
        device: &Device,
        kernel: Kernel,
        pipeline: &wgpu::ComputePipeline,
        bindings: Vec<Binding>,
    ) -> &wgpu::BindGroup {
        let (group, used) = self.groups.entry((kernel, bindings)).or_insert_with_key(|(_, bindings)| {
            #[cfg(test)]
            (self.made += 1);
            let entries =
                (0..).zip(bindings).map(|(binding, &(ref buffer, offset, size))| wgpu::BindGroupEntry {
                    binding,
                    resource: wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size }),
                });
            let descriptor = wgpu::BindGroupDescriptor {
                label: Some("tangency"),
                layout: &pipeline.get_bind_group_layout(0),
                entries: &entries.collect::<Vec<_>>(),
            };
            (device.device.create_bind_group(&descriptor), 0)
        });
        *used = self.recording;
        group
    }
}

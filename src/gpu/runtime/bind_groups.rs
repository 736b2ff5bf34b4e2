//! Keeps bind groups from one recording to the next, since making them is much of a small frame's time.

use std::collections::HashMap;

use super::device::Device;
use crate::gpu::kernels::Kernel;

/// A group holds its buffers alive, so it is dropped after so many recordings without use.
const MAX_IDLE: u64 = 16;

type Key = (Kernel, Vec<(wgpu::Buffer, u64, Option<wgpu::BufferSize>)>);

#[derive(Default)]
pub(crate) struct BindGroups {
    /// With the recording that last used each.
    groups: HashMap<Key, (wgpu::BindGroup, u64)>,
    recording: u64,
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
        bindings: &[wgpu::BufferBinding<'_>],
    ) -> &wgpu::BindGroup {
        let key = bindings.iter().map(|bound| (bound.buffer.clone(), bound.offset, bound.size)).collect();
        let (group, used) = self.groups.entry((kernel, key)).or_insert_with(|| {
            let entry = |(binding, bound): (u32, &_)| wgpu::BindGroupEntry {
                binding,
                resource: wgpu::BindingResource::Buffer(wgpu::BufferBinding::clone(bound)),
            };
            let descriptor = wgpu::BindGroupDescriptor {
                label: Some("tangency"),
                layout: &pipeline.get_bind_group_layout(0),
                entries: &(0..).zip(bindings).map(entry).collect::<Vec<_>>(),
            };
            (device.device.create_bind_group(&descriptor), 0)
        });
        *used = self.recording;
        group
    }
}

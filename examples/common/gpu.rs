//! The wgpu plumbing of the examples that have kernels of their own.

use std::error::Error;

use bytemuck::Pod;
use tangency::wgpu::{self, BufferUsages, util::DeviceExt};

/// The entry points of a shader that is made of these sources.
pub fn kernels<const N: usize>(
    device: &wgpu::Device,
    sources: &[&str],
    names: [&str; N],
) -> [wgpu::ComputePipeline; N] {
    let source = wgpu::ShaderSource::Wgsl(sources.concat().into());
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    names.map(|name| {
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(name),
            layout: None,
            module: &module,
            entry_point: Some(name),
            compilation_options: Default::default(),
            cache: None,
        })
    })
}

pub fn bind(
    device: &wgpu::Device,
    kernel: &wgpu::ComputePipeline,
    buffers: &[&wgpu::Buffer],
) -> wgpu::BindGroup {
    let entries: Vec<_> = (0..)
        .zip(buffers)
        .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
        .collect();
    let layout = &kernel.get_bind_group_layout(0);
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

pub fn upload<T: Pod>(device: &wgpu::Device, values: &[T]) -> wgpu::Buffer {
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::cast_slice(values),
        usage: BufferUsages::STORAGE | BufferUsages::COPY_SRC,
    })
}

/// The position that each of the buffer's records starts with. A record has `N` fields of 16 bytes.
pub fn download_positions<const N: usize>(
    (device, queue): (&wgpu::Device, &wgpu::Queue),
    buffer: &wgpu::Buffer,
) -> Result<Vec<[f32; 3]>, Box<dyn Error>> {
    let (sender, receiver) = std::sync::mpsc::channel();
    wgpu::util::DownloadBuffer::read_buffer(device, queue, &buffer.slice(..), move |bytes| {
        drop(sender.send(bytes.map(|bytes| bytemuck::pod_collect_to_vec::<u8, [f32; 4]>(&bytes))));
    });
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(receiver.recv()??.iter().step_by(N).map(|&[x, y, z, _]| [x, y, z]).collect())
}

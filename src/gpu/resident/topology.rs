//! A scene's topology as the caller's kernels bind it: the `TangencyTopology` of `shaders/shared/topology.wgsl`.

use bytemuck::cast_slice;

use crate::gpu::runtime::buffer::{GrowableBuffer, STORAGE};
use crate::gpu::runtime::device::Device;
use crate::gpu::runtime::limits::max_table_words;
use crate::job::Tables;
use crate::types::{Error, Result, Stats};

pub(crate) fn topology_buffer(device: &Device, tables: &Tables) -> Result<wgpu::Buffer> {
    // The edges, the faces and the boxes come first in the tables.
    let (counts, vertices) = (&tables.counts[..3], &tables.words[..tables.at.segments as usize]);
    let (needed, limit) = ((counts.len() + vertices.len()) as u64, max_table_words(&device.limits));
    if needed > limit {
        return Err(Error::TooLarge { what: "words of topology", needed, limit });
    }
    device.guarded(|| {
        let mut buffer = GrowableBuffer::default();
        buffer.fit(device, &mut Stats::default(), needed * size_of::<u32>() as u64, STORAGE);
        device.queue.write_buffer(buffer.get(), 0, cast_slice(counts));
        device.queue.write_buffer(buffer.get(), size_of_val(counts) as u64, cast_slice(vertices));
        buffer.get().clone()
    })
}

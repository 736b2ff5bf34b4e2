//! What a caller with a device of its own does: buffers, encoders, and a kernel that decodes the contacts.

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use tangency::wgpu::{self, BufferUsages, util::DeviceExt};
use tangency::{CONTACTS_WGSL, ResidentContacts, ResidentStatus, Scene, Stats};

use crate::support::GPU;

const DECODER: &str = "
struct Row { kind: u32, a: u32, b: u32, is_borderline: u32, normal: vec3<f32>, gap: f32, weights: mat2x3<f32> }
@group(0) @binding(0) var<storage> status: TangencyStatus;
@group(0) @binding(1) var<storage> keys: array<TangencyKey>;
@group(0) @binding(2) var<storage> geometry: array<TangencyGeometry>;
@group(0) @binding(3) var<storage, read_write> rows: array<Row>;

@compute @workgroup_size(TANGENCY_WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = tangency_index(group, lane);
    if index < status.count {
        let pair = tangency_pair(keys[index]);
        let own = geometry[index];
        let weights = tangency_weights(pair.kind, own);
        rows[index] = Row(pair.kind, pair.a, pair.b, u32(pair.is_borderline), tangency_normal(own), own.gap, weights);
    }
}";

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Row {
    /// The kind, `a` and `b`.
    pub pair: [u32; 3],
    pub is_borderline: u32,
    pub normal: [f32; 3],
    pub gap: f32,
    pub weights: [[f32; 4]; 2],
}

pub fn buffer<T: Pod>(values: &[T]) -> wgpu::Buffer {
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
    let contents = bytemuck::cast_slice(values);
    GPU.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
}

pub fn download<T: Pod + Send>(buffer: &wgpu::Buffer) -> Vec<T> {
    let (sender, receiver) = std::sync::mpsc::channel();
    wgpu::util::DownloadBuffer::read_buffer(&GPU.device, &GPU.queue, &buffer.slice(..), move |bytes| {
        sender.send(bytemuck::pod_collect_to_vec(&bytes.unwrap())).unwrap();
    });
    GPU.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    receiver.recv().unwrap()
}

pub fn encoder() -> wgpu::CommandEncoder {
    GPU.device.create_command_encoder(&Default::default())
}

pub fn frame(scene: &mut Scene, contacts: &mut ResidentContacts) -> (Stats, ResidentStatus) {
    let mut encoder = encoder();
    let stats = scene.record(&mut encoder, contacts).unwrap();
    GPU.queue.submit([encoder.finish()]);
    (stats, contacts.start_status().wait().unwrap())
}

/// Repeats a frame until it fits.
pub fn whole_frame(scene: &mut Scene, contacts: &mut ResidentContacts) -> ResidentStatus {
    for _ in 0..6 {
        let (_, status) = frame(scene, contacts);
        if status.is_complete() {
            return status;
        }
        contacts.make_room(&status).unwrap();
    }
    panic!("making room does not end");
}

pub fn kernel(sources: &[&str]) -> wgpu::ComputePipeline {
    let source = wgpu::ShaderSource::Wgsl(sources.concat().into());
    GPU.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &GPU.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    })
}

/// The first buffer is a status, and gives the size of the dispatch.
pub fn dispatch(
    encoder: &mut wgpu::CommandEncoder,
    kernel: &wgpu::ComputePipeline,
    buffers: &[&wgpu::Buffer],
) {
    let entries: Vec<_> = (0..)
        .zip(buffers)
        .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
        .collect();
    let layout = &kernel.get_bind_group_layout(0);
    let group =
        GPU.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(kernel);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups_indirect(buffers[0], 0);
}

/// Records the decoder, and returns the buffer that it fills.
pub fn decode(encoder: &mut wgpu::CommandEncoder, contacts: &ResidentContacts) -> wgpu::Buffer {
    static KERNEL: LazyLock<wgpu::ComputePipeline> = LazyLock::new(|| kernel(&[CONTACTS_WGSL, DECODER]));
    let rows = buffer(&vec![Row { pair: [u32::MAX; 3], ..Row::zeroed() }; contacts.capacity() as usize]);
    dispatch(encoder, &KERNEL, &[contacts.status(), contacts.keys(), contacts.geometry(), &rows]);
    rows
}

/// Those that the decoder wrote.
pub fn rows(decoded: &wgpu::Buffer) -> Vec<Row> {
    download::<Row>(decoded).into_iter().filter(|row| row.pair[0] != u32::MAX).collect()
}

pub fn seen_by_a_kernel(contacts: &ResidentContacts) -> Vec<Row> {
    let mut encoder = encoder();
    let decoded = decode(&mut encoder, contacts);
    GPU.queue.submit([encoder.finish()]);
    rows(&decoded)
}

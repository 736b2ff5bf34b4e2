//! Times frames from positions on the GPU to contacts on the GPU.

use std::time::{Duration, Instant};

use tangency::wgpu::{self, BufferUsages, util::DeviceExt};
use tangency::{BodyId, Contacts, Engine, PositionBuffer, ResidentContacts, Scene};

use super::measurement::Run;
use crate::failure::Failure;
use crate::timing::Times;

pub struct Resident<'a> {
    device: &'a wgpu::Device,
    queue: &'a wgpu::Queue,
    contacts: ResidentContacts,
    positions: wgpu::Buffer,
}

impl<'a> Resident<'a> {
    pub fn new(engine: &'a Engine, mut contacts: ResidentContacts, body: BodyId, first: &[[f32; 3]]) -> Self {
        let (device, queue) = engine.wgpu().expect("it has resident contacts");
        let (contents, usage) = (bytemuck::cast_slice(first), BufferUsages::STORAGE | BufferUsages::COPY_DST);
        let positions =
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
        contacts.set_positions(body, PositionBuffer::new(&positions).stride(size_of::<[f32; 3]>() as u64));
        Self { device, queue, contacts, positions }
    }

    /// From recording until the status is back on the host. A frame that overflows is repeated with larger buffers.
    pub fn frame(&mut self, scene: &mut Scene, positions: &[[f32; 3]]) -> Result<Run, Failure> {
        let Self { device, queue, contacts, .. } = self;
        queue.write_buffer(&self.positions, 0, bytemuck::cast_slice(positions));
        queue.submit([]);
        device
            .poll(wgpu::PollType::wait_indefinitely())
            .map_err(|error| Failure::machine(error.to_string()))?;
        let mut attempts = 0..8;
        loop {
            let (start, mut encoder) = (Instant::now(), device.create_command_encoder(&Default::default()));
            let stats = scene.record(&mut encoder, contacts)?;
            queue.submit([encoder.finish()]);
            let status = contacts.start_status().wait()?;
            let times = Times::new(&stats, Duration::ZERO, start.elapsed());
            if status.is_complete() || attempts.next().is_none() {
                status.check()?;
                return Ok(Run { stats, on_device: Some(status.stats().clone()), times });
            }
            contacts.make_room(&status)?;
        }
    }

    pub fn read(&self) -> tangency::Result<Contacts> {
        self.contacts.start_contacts().wait()
    }
}

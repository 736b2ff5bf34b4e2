//! Pours particles into a box. The solver is WGSL and uses the contacts where they lie, so no position leaves the GPU.
//!
//! `cargo run --release --example pour -- [PARTICLES] [PICTURE]`

use std::error::Error;

use tangency::io::{OutputFile, Picture};
use tangency::wgpu::{self, BufferUsages, util::DeviceExt};
use tangency::{Boxes, CONTACTS_WGSL, ContactQuery, Engine, Filter, OrientedBox, Particles, PositionBuffer};

/// As `solver.wgsl` has it: a position, the one before, and the pushes upon it, at 16 bytes each.
type Grain = [[f32; 4]; 3];

const FRAMES: usize = 40;
const SUBSTEPS: usize = 10;

fn main() -> Result<(), Box<dyn Error>> {
    let count: usize = std::env::args().nth(1).map_or(Ok(4000), |count| count.parse())?;
    let picture = OutputFile::for_picture(std::env::args().nth(2).unwrap_or("pour.png".into()))?;

    // An application that has a device already gives it to `Engine::from_wgpu`.
    let engine = Engine::gpu()?;
    let (device, queue) = engine.wgpu().expect("a GPU engine has a device");

    // A loose column of grains with a diameter of 1, over a box that is wide enough to hold them.
    let side = (count as f32 / 2.0).cbrt().ceil();
    let centres: Vec<_> = (0..count).map(|index| place_in_column(index as f32, side)).collect();
    let (half, height) = (side + 1.0, 0.4 * side + 1.0);
    let slab =
        |x: f32, z: f32, [wide, deep]: [f32; 2]| OrientedBox::new([x, height, z], [wide, height, deep]);
    let walls = [
        OrientedBox::new([0.0, -1.0, 0.0], [half + 0.5, 1.0, half + 0.5]),
        slab(-half, 0.0, [0.5, half + 0.5]),
        slab(half, 0.0, [0.5, half + 0.5]),
        slab(0.0, -half, [half - 0.5, 0.5]),
        slab(0.0, half, [half - 0.5, 0.5]),
    ];
    let mut scene = engine.scene();
    let sand = scene.add(Particles::new(&centres).radius(0.5))?;
    scene.add(Boxes::new(&walls).filter(Filter::new().fixed(true)))?;

    let start: Vec<Grain> =
        centres.iter().map(|&[x, y, z]| [[x, y, z, 0.0], [x, y, z, 0.0], [0.0; 4]]).collect();
    let grains = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some("grains"),
        contents: bytemuck::cast_slice(&start),
        usage: BufferUsages::STORAGE | BufferUsages::COPY_SRC,
    });
    let mut contacts = scene.resident_contacts(&ContactQuery::new().ordered(false), 8 * count as u64)?;
    contacts.set_positions(sand, PositionBuffer::new(&grains).stride(size_of::<Grain>() as u64));

    let source = wgpu::ShaderSource::Wgsl([CONTACTS_WGSL, include_str!("solver.wgsl")].concat().into());
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let [push, advance] = ["push", "advance"].map(|name| {
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(name),
            layout: None,
            module: &module,
            entry_point: Some(name),
            compilation_options: Default::default(),
            cache: None,
        })
    });

    let mut in_flight = None;
    for _ in 0..FRAMES {
        let mut encoder = device.create_command_encoder(&Default::default());
        let buffers = [&grains, contacts.status(), contacts.keys(), contacts.geometry()];
        let groups = [bind(device, &push, &buffers), bind(device, &advance, &buffers[..2])];
        for _ in 0..SUBSTEPS {
            scene.record(&mut encoder, &mut contacts)?;
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&push);
            pass.set_bind_group(0, &groups[0], &[]);
            pass.dispatch_workgroups_indirect(contacts.status(), 0);
            pass.set_pipeline(&advance);
            pass.set_bind_group(0, &groups[1], &[]);
            pass.dispatch_workgroups(count.div_ceil(64) as u32, 1, 1);
        }
        queue.submit([encoder.finish()]);
        // Looking at the frame before keeps one in flight. The solver stands still while it lacks room.
        if let Some(earlier) = in_flight.replace(contacts.start_status()) {
            contacts.make_room(&earlier.wait()?)?;
        }
    }
    let status = contacts.start_status().wait()?;
    status.check()?;

    let centres = download(device, queue, &grains)?;
    let is_inside = |[x, y, z]: &&[f32; 3]| x.abs().max(z.abs()) < half && (0.0..2.0 * height).contains(y);
    assert_eq!(centres.iter().filter(is_inside).count(), count, "grains have left the box");
    scene.set_positions(sand, &centres)?;
    picture.write_picture(&Picture::new(&scene).view([0.5, 1.5, 1.0], [0.0, 1.0, 0.0]))?;
    println!("{count} grains lie in the box, with {} contacts", status.needed());
    Ok(())
}

fn place_in_column(index: f32, side: f32) -> [f32; 3] {
    let [x, z, y] = [index % side, (index / side).floor() % side, (index / (side * side)).floor()];
    let across = |place: f32, wobble: f32| 1.2 * (place - (side - 1.0) / 2.0) + 0.09 * wobble;
    [across(x, index.sin()), 1.0 + 1.05 * y, across(z, (1.7 * index).cos())]
}

fn bind(device: &wgpu::Device, kernel: &wgpu::ComputePipeline, buffers: &[&wgpu::Buffer]) -> wgpu::BindGroup {
    let entries: Vec<_> = (0..)
        .zip(buffers)
        .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
        .collect();
    let layout = &kernel.get_bind_group_layout(0);
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// For the picture.
fn download(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    grains: &wgpu::Buffer,
) -> Result<Vec<[f32; 3]>, Box<dyn Error>> {
    let (sender, receiver) = std::sync::mpsc::channel();
    wgpu::util::DownloadBuffer::read_buffer(device, queue, &grains.slice(..), move |bytes| {
        drop(sender.send(bytes.map(|bytes| bytemuck::pod_collect_to_vec::<u8, Grain>(&bytes))));
    });
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(receiver.recv()??.iter().map(|&[[x, y, z, _], ..]| [x, y, z]).collect())
}

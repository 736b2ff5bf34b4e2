//! Pours particles into a box. The solver is WGSL and uses the contacts where they lie, so no position leaves the GPU.
//!
//! `cargo run --release --example pour -- [PARTICLES] [PICTURE]`

#[path = "../common/gpu.rs"]
mod gpu;

use std::error::Error;

use gpu::bind;
use tangency::io::{OutputFile, Picture};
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
    let grains = gpu::upload(device, &start);
    let mut contacts = scene.resident_contacts(&ContactQuery::new().ordered(false), 8 * count as u64)?;
    contacts.set_positions(sand, PositionBuffer::new(&grains).stride(size_of::<Grain>() as u64));

    let [push, advance] =
        gpu::kernels(device, &[CONTACTS_WGSL, include_str!("solver.wgsl")], ["push", "advance"]);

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

    let centres = gpu::download_positions::<3>((device, queue), &grains)?;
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

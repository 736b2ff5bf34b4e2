//! A cloth falls on a moving ball, for ten seconds at 60 Hz. The whole step is on the GPU: contacts, a solver in WGSL, and CCD
//! that limits each vertex's motion. Nothing is read back until the end.
//!
//! `cargo run --release --example cloth -- [--check] [VERTICES_A_SIDE] [PICTURE] [STEPS]`
//!
//! With `--check`, the CPU backend looks for crossings after every step.

#[path = "../common/gpu.rs"]
mod gpu;
#[path = "../common/meshes.rs"]
mod meshes;

use std::error::Error;

use meshes::arrays;
use tangency::io::{OutputFile, Picture};
use tangency::{
    BodyId, CONTACTS_WGSL, ContactQuery, CrossingQuery, Engine, FeatureKind, Filter, Mesh, PositionBuffer,
    Scene, SweepQuery, TOPOLOGY_WGSL, wgpu,
};

/// A `Vertex` of `solver.wgsl` has so many fields of 16 bytes.
const FIELDS: usize = 5;
const VERTEX_SIZE: u64 = 16 * FIELDS as u64;
/// Where in it two of them lie.
const NOW: u64 = 0;
const NEXT: u64 = 16;

const ITERATIONS: usize = 40;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1).peekable();
    let checks = arguments.next_if_eq("--check").is_some();
    let side: u32 = arguments.next().map_or(Ok(41), |side| side.parse())?;
    let picture = OutputFile::for_picture(arguments.next().unwrap_or("cloth.png".into()))?;
    let steps: usize = arguments.next().map_or(Ok(600), |steps| steps.parse())?;

    let engine = Engine::gpu()?;
    let (device, queue) = engine.wgpu().expect("a GPU engine has a device");
    let ball: Vec<_> = meshes::sphere().map(|at| 0.45 * at).collect();
    let parts = [arrays(&meshes::sheet(side, 0.6)), arrays(&ball), meshes::FLOOR.to_vec()];
    let (mut scene, bodies) = scene_of(&engine, side, &parts)?;
    let (mut judge, judged) = scene_of(&Engine::cpu(), side, &parts)?;
    let start: Vec<_> = parts.concat().into_iter().map(|[x, y, z]| [[x, y, z, 0.0]; FIELDS]).collect();
    let vertices = gpu::upload(device, &start);

    // The solver aims for a cushion between surfaces, so that the limit seldom has to step in.
    let cushion = 0.3 * meshes::SHEET_WIDTH / (side - 1) as f32;
    let near = ContactQuery::new().margin(cushion + 0.02).surface(true);
    let mut contacts = scene.resident_contacts(&near, 16 * start.len() as u64)?;
    let mut limit = scene.resident_limit_motion(&SweepQuery::new(), 16 * start.len() as u64)?;
    contacts.enable_by_vertex()?;
    for body in bodies {
        let first = u64::from(scene.first_feature(body, FeatureKind::Vertex)?) * VERTEX_SIZE;
        let field = |offset| PositionBuffer::new(&vertices).offset(first + offset).stride(VERTEX_SIZE);
        contacts.set_positions(body, field(NOW));
        limit.set_motion(body, field(NOW), field(NEXT));
    }

    let constants = format!("const SIDE = {side}u; const CUSHION = {cushion:e};");
    let sources = [CONTACTS_WGSL, TOPOLOGY_WGSL, &constants, include_str!("solver.wgsl")];
    let [predict, stretch, collide, advance] =
        gpu::kernels(device, &sources, ["predict", "stretch", "collide", "advance"]);
    let (by_vertex, topology) = (contacts.by_vertex().expect("it is enabled"), scene.topology_buffer()?);
    let limited = limit.limited_positions().expect("it is a limit");
    let bound = |kernel, buffers: &[&wgpu::Buffer]| (kernel, gpu::bind(device, kernel, buffers));
    let (predict, stretch) = (bound(&predict, &[&vertices]), bound(&stretch, &[&vertices]));
    let collide = bound(&collide, &[&vertices, by_vertex, contacts.keys(), contacts.geometry(), &topology]);
    let advance = bound(&advance, &[&vertices, limited, limit.status(), contacts.status()]);
    let solve = [vec![&predict], [&stretch, &collide].repeat(ITERATIONS)].concat();

    let mut count_crossings = || -> Result<usize, Box<dyn Error>> {
        let mut positions = &gpu::download_positions::<FIELDS>((device, queue), &vertices)?[..];
        for (body, part) in judged.into_iter().zip(&parts) {
            judge.set_positions(body, positions.split_off(..part.len()).expect("each vertex has one"))?;
        }
        Ok(judge.crossings(&CrossingQuery::new())?.len())
    };
    let mut in_flight = None;
    for step in 0..steps {
        let mut encoder = device.create_command_encoder(&Default::default());
        scene.record(&mut encoder, &mut contacts)?;
        run(&mut encoder, &solve, start.len());
        scene.record(&mut encoder, &mut limit)?;
        run(&mut encoder, &[&advance], start.len());
        // As a display would, this keeps the host from running ever further ahead.
        let submission_index = std::mem::replace(&mut in_flight, queue.submit([encoder.finish()]));
        device.poll(wgpu::PollType::Wait { submission_index, timeout: None })?;
        assert!(!checks || count_crossings()? == 0, "the cloth crosses something after step {step}");
    }

    let crossings = count_crossings()?;
    let missed = contacts.start_status().wait()?.missed() + limit.start_status().wait()?.missed();
    let resting = judge.contacts(&near.margin(1.1 * cushion))?;
    let on_itself = resting.iter().filter(|contact| contact.a().body() == contact.b().body()).count();
    picture.write_picture(&Picture::new(&judge).contacts(&resting))?;
    println!(
        "After {steps} steps there are {crossings} crossings. Of {} contacts, {on_itself} are of the cloth with itself.",
        resting.len()
    );
    assert_eq!(missed, 0, "so many queries lacked room");
    assert!(crossings == 0 && !resting.is_empty(), "the cloth does not lie on the ball");
    Ok(())
}

/// The cloth, the ball and the floor.
fn scene_of(
    engine: &Engine,
    side: u32,
    [cloth, ball, floor]: &[Vec<[f32; 3]>; 3],
) -> tangency::Result<(Scene, [BodyId; 3])> {
    let (mut scene, driven) = (engine.scene(), Filter::new().fixed(true));
    let bodies = [
        scene.add(Mesh::new(cloth, &meshes::sheet_triangles(side)))?,
        scene.add(Mesh::new(ball, &meshes::sphere_triangles()).filter(driven))?,
        scene.add(Mesh::new(floor, &meshes::FLOOR_TRIANGLES).filter(driven))?,
    ];
    Ok((scene, bodies))
}

fn run(
    encoder: &mut wgpu::CommandEncoder,
    kernels: &[&(&wgpu::ComputePipeline, wgpu::BindGroup)],
    vertices: usize,
) {
    let mut pass = encoder.begin_compute_pass(&Default::default());
    for (kernel, group) in kernels {
        pass.set_pipeline(kernel);
        pass.set_bind_group(0, group, &[]);
        pass.dispatch_workgroups(vertices.div_ceil(64) as u32, 1, 1);
    }
}

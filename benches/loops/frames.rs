//! Frames with a full build: the usual scenes, and those that plain AABBs serve badly.
//!
//! With `TANGENCY_BENCH_GPU` set they run on the GPU backend.

use std::f32::consts::TAU;
use std::hash::Hash;
use std::time::Duration;

use tangency::generate::{Generator, Preset};
use tangency::glam::{Quat, Vec3};
use tangency::{
    Body, BodyId, Cast, ContactQuery, Contacts, Engine, HitQuery, Mesh, Probe, Result, Scene, Strands,
    SweepQuery, UpdatePolicy,
};

use crate::Side;

/// Frames are timed until they have taken this long, after one that is not.
const PATIENCE: Duration = Duration::from_millis(500);
const MAX_FRAMES: u32 = 20;

/// `check` hashes what must equal the release's.
fn time<T>(
    name: &str,
    body: Body<'_>,
    mut frame: impl FnMut(&mut Scene, BodyId) -> Result<T>,
    check: impl Fn(&mut Scene, T, &mut Side),
) -> Result<()> {
    let engine =
        if std::env::var_os("TANGENCY_BENCH_GPU").is_some() { Engine::gpu()? } else { Engine::cpu() };
    let (mut scene, mut ours, mut frames) = (engine.scene(), Side::default(), 0);
    scene.set_update_policy(UpdatePolicy::Rebuild);
    let body = scene.add(body)?;
    let first = frame(&mut scene, body)?;
    check(&mut scene, first, &mut ours);
    while ours.time < PATIENCE && frames < MAX_FRAMES {
        let found = ours.timed(|| frame(&mut scene, body))?;
        check(&mut scene, found, &mut Side::default());
        frames += 1;
    }
    ours.report(name, "tangency", frames);
    Ok(())
}

fn check_pairs(scene: &mut Scene, found: Contacts, side: &mut Side) {
    found.keys().hash(&mut side.hash);
    scene.recycle(found);
}

fn contacts(name: &str, body: Body<'_>, positions: &[[f32; 3]], query: &ContactQuery) -> Result<()> {
    time(
        name,
        body,
        |scene, body| scene.set_positions(body, positions).and_then(|()| scene.contacts(query)),
        check_pairs,
    )
}

fn sweep(name: &str, body: Body<'_>, [from, to]: [&[[f32; 3]]; 2]) -> Result<()> {
    let query = SweepQuery::new();
    time(
        name,
        body,
        |scene, body| scene.set_motion(body, from, to).and_then(|()| scene.sweep(&query)),
        check_pairs,
    )
}

pub fn uniform(name: &str, count: usize, geometry: bool) -> Result<()> {
    let data = Generator::new(Preset::Uniform, count).frame(0)?;
    contacts(name, data.body(0.0), data.positions(), &ContactQuery::new().geometry(geometry))
}

/// cloth-ball if `TANGENCY_DATA` is set, and otherwise a fold.
pub fn cloth(name: &str, triangles: usize, is_swept: bool) -> Result<()> {
    let (fold, data) =
        (Generator::new(Preset::Fold, triangles), std::env::var("TANGENCY_DATA").unwrap_or_default());
    let (from, to, margin) = if data.is_empty() {
        (fold.frame(0)?, fold.frame(1)?, 0.6 * fold.edge_length().expect("a mesh has edges"))
    } else {
        let read = |frame| {
            tangency::io::read_body(format!("{data}/cloth-ball/{frame}.ply")).expect("the data is there")
        };
        (read(92), read(93), 0.05)
    };
    if is_swept {
        return sweep(name, from.body(0.0), [from.positions(), to.positions()]);
    }
    contacts(name, from.body(0.0), from.positions(), &ContactQuery::new().margin(margin))
}

fn askew(at: Vec3) -> [f32; 3] {
    (Quat::from_scaled_axis(Vec3::new(0.6, -0.7, 0.3)) * at).into()
}

/// Gently waved, one wide, and off the axes.
fn waved_sheet(triangles: usize) -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
    let cells = (triangles as u32 / 2).isqrt();
    let vertex = |number: u32| {
        let [x, y] = [number % (cells + 1), number / (cells + 1)].map(|at| at as f32 / cells as f32);
        askew(Vec3::new(x, y, 0.02 * (9.0 * x).sin() * (7.0 * y).cos()))
    };
    let corners = (0..cells * cells).map(|cell| cell + cell / cells);
    let halves = |at| [[at, at + 1, at + cells + 2], [at, at + cells + 2, at + cells + 1]];
    ((0..(cells + 1).pow(2)).map(vertex).collect(), corners.flat_map(halves).collect())
}

pub fn sheet(name: &str, triangles: usize, shift: f32, angle: f32) -> Result<()> {
    let (from, triangles) = waved_sheet(triangles);
    let moved = |&at: &[f32; 3]| {
        (Quat::from_rotation_z(angle) * Vec3::from(at) + shift * Vec3::ONE.normalize()).into()
    };
    sweep(name, Mesh::new(&from, &triangles).into(), [&from, &from.iter().map(moved).collect::<Vec<_>>()])
}

/// Each triangle is as long as the tube, which is ten radii.
pub fn tube(name: &str, triangles: usize) -> Result<()> {
    let around = triangles as u32 / 2;
    let rims = (0..around).map(|side| (TAU * side as f32 / around as f32).sin_cos());
    let vertices: Vec<_> = rims.flat_map(|(y, x)| [0.0, 10.0].map(|z| askew(Vec3::new(x, y, z)))).collect();
    let sides = (0..around).map(|side| [2 * side, 2 * ((side + 1) % around)]);
    let triangles: Vec<_> = sides.flat_map(|[a, b]| [[a, b, b + 1], [a, b + 1, a + 1]]).collect();
    contacts(name, Mesh::new(&vertices, &triangles).into(), &vertices, &ContactQuery::new())
}

/// Each is 300 times as long as they are apart.
pub fn hair(name: &str, count: usize) -> Result<()> {
    let roots = (0..count).map(|hair| [hair % count.isqrt(), hair / count.isqrt()].map(|at| at as f32));
    let ends: Vec<_> = roots.flat_map(|[x, y]| [0.0, 300.0].map(|z| askew(Vec3::new(x, y, z)))).collect();
    let segments: Vec<_> = (0..count as u32).map(|hair| [2 * hair, 2 * hair + 1]).collect();
    contacts(name, Strands::new(&ends, &segments).radius(0.1).into(), &ends, &ContactQuery::new())
}

/// Rays at the sheet or its closest points, one to ten triangles. The release rounds them too coarsely for a check.
pub fn from_afar(name: &str, triangles: usize, distance: f32, are_rays: bool) -> Result<()> {
    let ((vertices, faces), draws) =
        (waved_sheet(triangles), Generator::new(Preset::Uniform, triangles / 10).frame(0)?);
    let ray = |(&target, &draw): (&[f32; 3], &[f32; 3])| {
        let origin = Vec3::from(target) + (Vec3::from(draw) - 0.5).normalize() * distance;
        Cast::ray(origin.into(), (Vec3::from(target) - origin).into())
    };
    let rays: Vec<_> = vertices.iter().step_by(5).zip(draws.positions()).map(ray).collect();
    let probes: Vec<_> = rays.iter().map(|ray| Probe::point(ray.origin())).collect();
    let frame = |scene: &mut Scene, body| {
        scene.set_positions(body, &vertices)?;
        if are_rays { scene.cast(&rays, &HitQuery::first()) } else { scene.closest_points(&probes) }
    };
    time(name, Mesh::new(&vertices, &faces).into(), frame, |_, _, _| ())
}

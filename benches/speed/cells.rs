//! Slanted cells and many small cells, each beside one square cell with as many pairs.

use std::time::Duration;

use tangency::glam::{Mat3, Vec3};
use tangency::{Engine, Filter, Particles, PeriodicBox, Result, UpdatePolicy};

use crate::harness::Bench;
use crate::particles::frame;

/// With one particle in each unit of volume, there are two pairs for each.
const RADIUS: f32 = 0.4924;
const SMALL_SYSTEM: usize = 100;

struct System {
    cell: PeriodicBox,
    centres: Vec<[f32; 3]>,
}

impl System {
    /// Its second vector leans towards the first, and its third towards the second, by this many degrees.
    fn new(count: usize, slant: f32, random: &mut fastrand::Rng) -> Self {
        let (side, tilt) = ((count as f32).cbrt(), slant.to_radians().tan());
        let vectors = Mat3::from_cols(Vec3::X, Vec3::Y + tilt * Vec3::X, Vec3::Z + tilt * Vec3::Y) * side;
        let centres = (0..count).map(|_| (vectors * Vec3::from([(); 3].map(|()| random.f32()))).into());
        Self {
            centres: centres.collect(),
            cell: PeriodicBox::from_vectors([0.0; 3], vectors.to_cols_array_2d()),
        }
    }
}

/// Returns the number of pairs, and the time of a steady frame that builds its tree anew.
fn time(
    bench: &mut Bench,
    name: &str,
    engine: &Engine,
    systems: &[System],
) -> Result<(usize, Option<Duration>)> {
    let (mut scene, mut moves) = (engine.scene(), Vec::new());
    scene.set_update_policy(UpdatePolicy::Rebuild);
    for (world, System { cell, centres }) in (0..).zip(systems) {
        let particles = Particles::new(centres).radius(RADIUS).filter(Filter::new().world(world));
        moves.push((scene.add(particles)?, &centres[..]));
        scene.set_world_periodic_box(world, Some(*cell))?;
    }
    let pairs = frame(&mut scene, []).len();
    let time = bench.measure(name, &engine.backend().to_string(), || {
        let contacts = frame(&mut scene, moves.iter().copied());
        scene.recycle(contacts);
    });
    Ok((pairs, time))
}

pub fn against_square(bench: &mut Bench, count: usize) -> Result<()> {
    let random = &mut fastrand::Rng::with_seed(0);
    let square = [System::new(count, 0.0, random)];
    let slanted = vec![System::new(count, 30.0, random)];
    let many = (0..count / SMALL_SYSTEM).map(|_| System::new(SMALL_SYSTEM, 0.0, random)).collect();
    let others = [("slanted cell", slanted), ("many cells", many)];
    for engine in &bench.engines() {
        let (expected, square) = time(bench, "square cell", engine, &square)?;
        for (name, systems) in &others {
            let (pairs, time) = time(bench, name, engine, systems)?;
            assert!(pairs.abs_diff(expected) < expected / 25, "{pairs} {expected}");
            bench.compare(engine, (name, time), ("square", square));
        }
    }
    Ok(())
}

//! Loops on the CPU: of small steps with default settings, beside a Verlet list, and of frames with a full build. It uses only
//! what the release has, so that `scripts/bench loops` can build it against that too.
//!
//! It runs the loops that its arguments name, or all. `TANGENCY_BENCH_COUNT` sets the size, a million by default.

mod drum;
mod frames;
mod verlet;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use drum::Drum;
use tangency::generate::{Generator, Preset};
use tangency::glam::Vec3;
use tangency::{
    Boxes, Cast, ContactQuery, Engine, HitQuery, ImpactStatus, OrientedBox, Particles, Pose, Result,
    RigidMotion, Scene, SweepQuery,
};
use verlet::VerletList;

const STEPS: u32 = 200;
const SUBSTEPS: u32 = 20;
/// In radii a step, on each axis.
const CREEP: f32 = 0.002;
/// In radii.
const VERLET_SKIN: f32 = 0.2;

/// The time that one side has taken, and a hash of all its results.
#[derive(Default)]
struct Side {
    time: Duration,
    hash: DefaultHasher,
}

impl Side {
    fn timed<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.time += start.elapsed();
        result
    }

    fn report(&self, name: &str, side: &str, steps: u32) {
        println!(
            "{name} {side} {:.5} ms {:016x}",
            (self.time / steps).as_secs_f64() * 1e3,
            self.hash.finish()
        );
    }
}

/// `velocity` takes a particle's number and a random point in the cube from -1 to 1, and is in radii a step.
fn particles(name: &str, count: usize, with_verlet: bool, velocity: fn(usize, Vec3) -> Vec3) -> Result<()> {
    let [data, draws] = [0, 1].map(|seed| Generator::new(Preset::Uniform, count).seed(seed).frame(0));
    let (data, draws) = (data?, draws?);
    let radii = data.radii().expect("generated scenes have radii");
    let at = |step: u32| -> Vec<[f32; 3]> {
        let starts = data.positions().iter().zip(draws.positions()).enumerate();
        let place = |(index, (&start, &draw)): (usize, (&[f32; 3], &[f32; 3]))| {
            let moved =
                Vec3::from(start) + velocity(index, 2.0 * Vec3::from(draw) - 1.0) * radii[0] * step as f32;
            // Those that reach a side bounce off it, so that the density stays the same.
            (1.0 - (moved.rem_euclid(Vec3::splat(2.0)) - 1.0).abs()).into()
        };
        starts.map(place).collect()
    };

    let (mut scene, mut ours) = (Engine::cpu().scene(), Side::default());
    let (body, query) = (scene.add(data.body(0.0))?, ContactQuery::new().geometry(false));
    for positions in (0..STEPS).map(at) {
        let found =
            ours.timed(|| scene.set_positions(body, &positions).and_then(|()| scene.contacts(&query)))?;
        found.keys().iter().for_each(|key| [key.a(), key.b()].hash(&mut ours.hash));
        scene.recycle(found);
    }
    ours.report(name, "tangency", STEPS);
    if with_verlet {
        let (mut list, mut theirs) = (VerletList::new(radii, VERLET_SKIN * radii[0]), Side::default());
        for positions in (0..STEPS).map(at) {
            theirs.timed(|| list.step(&positions));
            list.pairs().iter().for_each(|pair| pair.hash(&mut theirs.hash));
        }
        theirs.report(name, "verlet", STEPS);
        assert_eq!(ours.hash.finish(), theirs.hash.finish(), "the pairs differ");
    }
    Ok(())
}

fn fold(name: &str, count: usize, is_swept: bool) -> Result<()> {
    let generator = Generator::new(Preset::Fold, count);
    let frames =
        (0..=STEPS / SUBSTEPS + 1).map(|frame| generator.frame(frame)).collect::<Result<Vec<_>>>()?;
    let at = |step: u32| -> Vec<[f32; 3]> {
        let [from, to] = [0, 1].map(|next| frames[(step / SUBSTEPS + next) as usize].positions());
        let share = (step % SUBSTEPS) as f32 / SUBSTEPS as f32;
        from.iter().zip(to).map(|(&from, &to)| Vec3::from(from).lerp(to.into(), share).into()).collect()
    };
    let margin = 0.16 * generator.edge_length().expect("a mesh has edges");
    let (mut scene, mut ours) = (Engine::cpu().scene(), Side::default());
    let cloth = scene.add(frames[0].body(0.0))?;
    for [from, to] in (0..STEPS).map(|step| [step, step + 1].map(at)) {
        if is_swept {
            let query = SweepQuery::new().margin(margin);
            let step =
                ours.timed(|| scene.set_motion(cloth, &from, &to).and_then(|()| scene.safe_step(&query)))?;
            (step.fraction().to_bits(), step.pairs().keys()).hash(&mut ours.hash);
        } else {
            let query = ContactQuery::new().margin(margin);
            let found =
                ours.timed(|| scene.set_positions(cloth, &from).and_then(|()| scene.contacts(&query)))?;
            found.keys().hash(&mut ours.hash);
            scene.recycle(found);
        }
    }
    ours.report(name, "tangency", STEPS);
    Ok(())
}

/// Among many bodies of one particle: removing a tenth and the query after that, or one ray a step.
fn small_bodies(name: &str, count: usize, removes: bool) -> Result<()> {
    let (data, mut scene) = (Generator::new(Preset::Uniform, count).frame(0)?, Engine::cpu().scene());
    let radius = data.radii().expect("generated scenes have radii")[0];
    let add = |centre: &[f32; 3]| scene.add(Particles::new(&[*centre]).radius(radius));
    let bodies = data.positions().iter().map(add).collect::<Result<Vec<_>>>()?;
    let cast = |scene: &mut Scene, step: u32| -> Result<_> {
        let ray = Cast::ray([-1.0, 0.5, step as f32 / STEPS as f32], [1.0, 0.0, 0.0]);
        Ok(scene.cast(&[ray], &HitQuery::first())?.get(0).map(|hit| hit.feature().body()))
    };
    let mut ours = Side::default();
    cast(&mut scene, 0)?;
    if removes {
        ours.timed(|| bodies.iter().step_by(10).try_for_each(|&body| scene.remove(body)))?;
        ours.timed(|| cast(&mut scene, 0))?.hash(&mut ours.hash);
    } else {
        (0..STEPS)
            .try_for_each(|step| ours.timed(|| cast(&mut scene, step)).map(|hit| hit.hash(&mut ours.hash)))?;
    }
    ours.report(name, "tangency", if removes { 1 } else { STEPS });
    Ok(())
}

/// Sweeps of boxes that each turn a little, of which the first may spin by a whole turn.
fn turning_boxes(name: &str, count: usize, first_angle: f32) -> Result<()> {
    const SWEEPS: u32 = 5;
    let (data, mut scene) = (Generator::new(Preset::Uniform, count).frame(0)?, Engine::cpu().scene());
    let radius = data.radii().expect("generated scenes have radii")[0];
    let shape = [OrientedBox::new([0.0; 3], [0.5 * radius; 3])];
    let bodies = (0..count).map(|_| scene.add(Boxes::new(&shape))).collect::<Result<Vec<_>>>()?;
    let mut ours = Side::default();
    for _ in 0..SWEEPS {
        for (&body, &centre) in bodies.iter().zip(data.positions()) {
            let angle = if body == bodies[0] { first_angle } else { 0.05 };
            scene.set_rigid_motion(body, RigidMotion::new(Pose::at(centre), [0.0; 3], [0.0, 0.0, angle]))?;
        }
        // Grazes differ with the substeps, so only the pairs that touch from the start are compared.
        let found = ours.timed(|| scene.sweep(&SweepQuery::new()))?;
        let touching = found
            .iter()
            .filter(|pair| pair.impact().is_some_and(|impact| impact.status() == ImpactStatus::Touching));
        touching.count().hash(&mut ours.hash);
    }
    ours.report(name, "tangency", SWEEPS);
    Ok(())
}

/// Grains that stay by the wall of a drum, which turns and wanders.
fn posed_drum(name: &str, triangles: usize) -> Result<()> {
    let (drum, mut scene) = (Drum::new(triangles), Engine::cpu().scene());
    let (wall, grains) = (scene.add(drum.mesh())?, scene.add(drum.grains())?);
    let (query, mut ours) = (ContactQuery::new(), Side::default());
    for step in 0..STEPS {
        let found = ours.timed(|| {
            scene.set_pose(wall, Drum::pose(step))?;
            scene.set_pose(grains, Pose::at(Drum::pose(step).position()))?;
            scene.contacts(&query)
        })?;
        found.keys().hash(&mut ours.hash);
        scene.recycle(found);
    }
    ours.report(name, "tangency", STEPS);
    Ok(())
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let count: usize = std::env::var("TANGENCY_BENCH_COUNT").map_or(Ok(1_000_000), |count| count.parse())?;
    let chosen: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let with_fliers = |index: usize, draw: Vec3| {
        if index.is_multiple_of(100) { draw.normalize_or_zero() } else { CREEP * draw }
    };
    type Loop<'a> = (&'a str, &'a dyn Fn(&str) -> Result<()>);
    let loops: [Loop<'_>; 24] = [
        ("creeping", &|name| particles(name, count / 10, true, |_, draw| CREEP * draw)),
        ("creeping-large", &|name| particles(name, count, true, |_, draw| CREEP * draw)),
        ("fliers", &|name| particles(name, count / 10, false, with_fliers)),
        ("too-fast", &|name| particles(name, count / 10, false, |_, draw| 0.5 * draw)),
        ("fold-contacts", &|name| fold(name, count / 5, false)),
        ("fold-safe-step", &|name| fold(name, count / 5, true)),
        ("removals", &|name| small_bodies(name, count / 10, true)),
        ("one-ray", &|name| small_bodies(name, count / 10, false)),
        ("turning-boxes", &|name| turning_boxes(name, count / 200, 0.05)),
        ("one-spins", &|name| turning_boxes(name, count / 200, std::f32::consts::TAU)),
        ("posed-drum", &|name| posed_drum(name, count)),
        ("uniform", &|name| frames::uniform(name, count, false)),
        ("uniform-geometry", &|name| frames::uniform(name, count, true)),
        ("cloth-contacts", &|name| frames::cloth(name, count / 10, false)),
        ("cloth-sweep", &|name| frames::cloth(name, count / 10, true)),
        ("sheet-at-rest", &|name| frames::sheet(name, count / 5, 0.0, 0.0)),
        ("sheet-shifted", &|name| frames::sheet(name, count / 5, 0.05, 0.0)),
        ("sheet-turned", &|name| frames::sheet(name, count / 5, 0.05, 0.1)),
        ("tube", &|name| frames::tube(name, count / 50)),
        ("hair", &|name| frames::hair(name, count / 100)),
        ("near-rays", &|name| frames::from_afar(name, count / 50, 2.0, true)),
        ("far-rays", &|name| frames::from_afar(name, count / 50, 1e5, true)),
        ("near-points", &|name| frames::from_afar(name, count / 50, 2.0, false)),
        ("far-points", &|name| frames::from_afar(name, count / 50, 1e6, false)),
    ];
    for (name, run) in loops {
        if chosen.is_empty() || chosen.iter().any(|word| word == name) {
            run(name)?;
        }
    }
    Ok(())
}

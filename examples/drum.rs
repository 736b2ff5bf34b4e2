//! A discrete element method (DEM) loop: grains flow into a tilted, turning drum, tumble along it, and fall out of its open end.
//! Each contact has a spring and a dashpot along its normal, and a tangential spring that it keeps from step to step.
//!
//! `cargo run --release --example drum -- [SECONDS] [PICTURE]`

use std::error::Error;
use std::f32::consts::TAU;

use tangency::glam::Vec3;
use tangency::io::{OutputFile, Picture};
use tangency::{BodyId, Contact, ContactQuery, Engine, Feature, Filter, Mesh, Particles, Pose, Scene};

/// The drum runs along z, from its closed end at 0.
const DRUM_RADIUS: f32 = 0.3;
const DRUM_LENGTH: f32 = 0.4;
const DRUM_SIDES: u32 = 32;
const DRUM_SPIN: Vec3 = Vec3::new(0.0, 0.0, 3.0);
/// Tilting it stands for tilting the drum.
const GRAVITY: Vec3 = Vec3::new(0.0, -9.8, 0.5);

/// Every grain has a mass of 1. A collision lasts about 18 steps.
const GRAIN_RADIUS: f32 = 0.015;
const STIFFNESS: f32 = 4e5;
const DAMPING: f32 = 300.0;
const FRICTION: f32 = 0.5;
const TIME_STEP: f32 = 2e-4;
/// The last batch has left the inlet by then.
const STEPS_PER_BATCH: u32 = 300;

#[derive(Clone, Copy, Default)]
struct Grain {
    position: Vec3,
    radius: f32,
    velocity: Vec3,
    spin: Vec3,
    force: Vec3,
    torque: Vec3,
    is_enabled: bool,
}

/// The grains are in the order of their body's particles.
struct Sand {
    body: BodyId,
    grains: Vec<Grain>,
    /// The indices of those that have left, for new grains to take.
    free: Vec<u32>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let seconds: f32 = std::env::args().nth(1).map_or(Ok(5.0), |seconds| seconds.parse())?;
    let picture = OutputFile::for_picture(std::env::args().nth(2).unwrap_or("drum.png".into()))?;

    let mut scene = Engine::auto()?.scene();
    let (vertices, triangles) = drum_mesh();
    let drum = scene.add(Mesh::new(&vertices, &triangles).filter(Filter::new().fixed(true)))?;
    let mut sand = Sand { body: scene.add(Particles::new(&[]))?, grains: Vec::new(), free: Vec::new() };

    // Merged, so that a grain over the edge between two triangles is pushed once.
    let query = ContactQuery::new().merged(true);
    let (mut earlier, mut springs) = (scene.contacts(&query)?, Vec::new());
    let (mut poured, mut drained) = (0, 0);
    for step in 0..(seconds / TIME_STEP) as u32 {
        if step % STEPS_PER_BATCH == 0 {
            poured += sand.pour(&mut scene, poured)?;
        }
        drained += sand.drain(&mut scene)?;
        let positions: Vec<_> = sand.grains.iter().map(|grain| grain.position.to_array()).collect();
        scene.set_positions(sand.body, &positions)?;
        scene.set_pose(
            drum,
            Pose::default().axis_angle([0.0, 0.0, 1.0], DRUM_SPIN.z * TIME_STEP * step as f32),
        )?;

        // A contact that goes on takes its spring from the last step, whatever has been appended or disabled since.
        let contacts = scene.contacts(&query)?;
        let carried = contacts
            .indices_in(&earlier)
            .into_iter()
            .map(|index| index.map_or(Vec3::ZERO, |index| springs[index]));
        springs =
            contacts.iter().zip(carried).map(|(contact, spring)| sand.collide(&contact, spring)).collect();
        scene.recycle(std::mem::replace(&mut earlier, contacts));
        sand.advance();
    }

    let is_inside =
        |grain: &Grain| grain.position.z > 0.0 && grain.position.truncate().length() < DRUM_RADIUS;
    assert!(
        sand.grains.iter().filter(|grain| grain.is_enabled && grain.position.z < DRUM_LENGTH).all(is_inside),
        "a grain has passed through the drum"
    );
    // The drum would hide the grains.
    scene.remove(drum)?;
    picture.write_picture(&Picture::new(&scene))?;
    println!("{poured} grains went in and {drained} came out; {} contacts at the end", earlier.len());
    Ok(())
}

impl Sand {
    /// Drops a batch of grains in, and returns how many. `serial` varies their sizes.
    fn pour(&mut self, scene: &mut Scene, serial: usize) -> tangency::Result<usize> {
        const BATCH: usize = 24;
        for number in 0..BATCH {
            let scatter = ((serial + number) as f32 * 0.618_034).fract();
            let place = Vec3::new((number % 8) as f32 - 3.5, 0.0, (number / 8) as f32 + 1.0) + 0.1 * scatter;
            let grain = Grain {
                position: 2.6 * GRAIN_RADIUS * place + 0.4 * DRUM_RADIUS * Vec3::Y,
                radius: GRAIN_RADIUS * (0.8 + 0.3 * scatter),
                velocity: 0.6 * Vec3::NEG_Y,
                is_enabled: true,
                ..Grain::default()
            };
            if let Some(index) = self.free.pop() {
                self.grains[index as usize] = grain;
                scene.set_enabled(self.body, &[index], true)?;
            } else {
                self.grains.push(grain);
                scene.append_particles(self.body, &[grain.position.into()], &[grain.radius])?;
            }
        }
        scene.set_radii(self.body, &self.grains.iter().map(|grain| grain.radius).collect::<Vec<_>>())?;
        Ok(BATCH)
    }

    /// Disables the grains that have left the drum, and returns how many.
    fn drain(&mut self, scene: &mut Scene) -> tangency::Result<usize> {
        let first = self.free.len();
        for (index, grain) in (0..).zip(&mut self.grains) {
            if grain.is_enabled && grain.position.z > DRUM_LENGTH + 2.0 * GRAIN_RADIUS {
                grain.is_enabled = false;
                self.free.push(index);
            }
        }
        scene.set_enabled(self.body, &self.free[first..], false)?;
        Ok(self.free.len() - first)
    }

    /// Adds a contact's force to its grains, and returns its tangential spring for the next step (Cundall and Strack).
    fn collide(&mut self, contact: &Contact, spring: Vec3) -> Vec3 {
        let (gap, normal) =
            contact.gap().zip(contact.normal().map(Vec3::from)).expect("the query has geometry");
        // `a` is always a grain, and the normal points from it to `b`.
        let first = &self.grains[contact.a().index() as usize];
        let point = first.position + (first.radius + gap / 2.0) * normal;
        let velocity = self.velocity_at(contact.b(), point) - self.velocity_at(contact.a(), point);
        let pressure = (-STIFFNESS * gap - DAMPING * velocity.dot(normal)).max(0.0);
        // The spring stays in the tangent plane, and slips beyond Coulomb's limit.
        let stiffness = STIFFNESS * 2.0 / 7.0;
        let spring = (spring + velocity * TIME_STEP)
            .reject_from_normalized(normal)
            .clamp_length_max(FRICTION * pressure / stiffness);

        let on_a = stiffness * spring - pressure * normal;
        for (feature, force) in [(contact.a(), on_a), (contact.b(), -on_a)] {
            if feature.body() == self.body {
                let grain = &mut self.grains[feature.index() as usize];
                grain.force += force;
                grain.torque += (point - grain.position).cross(force);
            }
        }
        spring
    }

    fn velocity_at(&self, feature: Feature, point: Vec3) -> Vec3 {
        if feature.body() != self.body {
            return DRUM_SPIN.cross(point);
        }
        let grain = &self.grains[feature.index() as usize];
        grain.velocity + grain.spin.cross(point - grain.position)
    }

    /// One step of semi-implicit Euler.
    fn advance(&mut self) {
        for grain in self.grains.iter_mut().filter(|grain| grain.is_enabled) {
            grain.velocity += (std::mem::take(&mut grain.force) + GRAVITY) * TIME_STEP;
            grain.spin += std::mem::take(&mut grain.torque) / (0.4 * grain.radius * grain.radius) * TIME_STEP;
            grain.position += grain.velocity * TIME_STEP;
        }
    }
}

/// A ring of vertices at each end, and then the middle of the closed end.
fn drum_mesh() -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
    let corner = |side: u32, z: f32| {
        let (sin, cos) = (TAU * side as f32 / DRUM_SIDES as f32).sin_cos();
        [DRUM_RADIUS * cos, DRUM_RADIUS * sin, z]
    };
    let rings = (0..DRUM_SIDES).flat_map(|side| [corner(side, 0.0), corner(side, DRUM_LENGTH)]);
    let triangles = (0..DRUM_SIDES).flat_map(|side| {
        let (own, next) = (2 * side, 2 * ((side + 1) % DRUM_SIDES));
        [[own, next, own + 1], [own + 1, next, next + 1], [2 * DRUM_SIDES, next, own]]
    });
    (rings.chain([[0.0; 3]]).collect(), triangles.collect())
}

//! Long random runs of moves, jumps, edits and queries.

use std::ops::Range;

use fastrand::Rng;
use tangency::generate::{Generator, Preset};
use tangency::glam::{Affine3A, Mat3, Quat, Vec3};
use tangency::{
    Body, BodyId, Boxes, ContactQuery, CrossingQuery, Filter, Mesh, OrientedBox, Particles, PeriodicBox,
    Strands, SweepQuery,
};

use super::twins::{Backend, Twins, arrays, in_cube, on_backends, vectors};
use crate::support::is_brief;

const STEPS: usize = 120;
/// The size of a primitive, in a scene of size 1.
const SIZE: f32 = 0.08;

struct Moving {
    id: BodyId,
    positions: Vec<Vec3>,
    velocities: Vec<Vec3>,
    /// Only of particles.
    radii: Vec<f32>,
    filter: Filter,
}

struct Run {
    random: Rng,
    twins: Twins,
    bodies: Vec<Moving>,
    /// Lengths are multiplied by this, and the scene lies around `origin`.
    unit: f32,
    origin: Vec3,
    cell: Option<(Mat3, [bool; 3])>,
    /// What all bodies do in each step, beside their own motion.
    shared: Affine3A,
    margin: f32,
    has_crossings: bool,
}

impl Run {
    fn new(backend: Backend, seed: u64, is_periodic: bool) -> Self {
        let mut random = Rng::with_seed(seed);
        let unit = random.choice([1.0, 1.0, 1e-12, 1e12]).unwrap();
        let origin = in_cube(&mut random) * random.choice([0.0, 1.0, 300.0]).unwrap() * unit;
        let vectors = Mat3::from_cols(Vec3::X, Vec3::new(0.3, 1.0, 0.0), Vec3::new(-0.2, 0.1, 1.0)) * unit;
        let cell = is_periodic.then(|| (vectors, [true, random.bool(), random.bool()]));
        let (twins, bodies, shared) = (Twins::new(backend), Vec::new(), Affine3A::IDENTITY);
        let (margin, has_crossings) =
            (0.1 * SIZE * unit, !is_periodic && seed.is_multiple_of(2) && backend != Backend::Resident);
        let mut run = Self { random, twins, bodies, unit, origin, cell, shared, margin, has_crossings };
        run.set_cell();
        (0..run.random.usize(1..4)).for_each(|_| run.add_body());
        if run.random.bool() {
            run.add_wall();
        }
        let skin = run.random.choice([0.0, 0.0, 0.1, 0.3]).unwrap() * SIZE * unit;
        run.twins.cached.set_skin(skin).unwrap();
        run
    }

    fn set_cell(&mut self) {
        let cell = self.cell.map(|(vectors, axes)| {
            PeriodicBox::from_vectors(self.origin.into(), vectors.to_cols_array_2d()).axes(axes)
        });
        self.twins.both(|scene| scene.set_periodic_box(cell));
    }

    fn filter(&mut self) -> Filter {
        let filter = Filter::new().rings(self.random.u32(..3));
        match self.random.u8(..8) {
            0 => filter.world(5),
            1 => filter.layer(2).mask(1),
            2 => filter.self_collision(false),
            _ => filter,
        }
    }

    fn add_body(&mut self) {
        let (kind, filter) = (if self.cell.is_some() { 0 } else { self.random.u8(..3) }, self.filter());
        let (random, cloth) = (&mut self.random, Generator::new(Preset::Fold, 700).frame(0).unwrap());
        let mut points: Vec<_> = (0..random.usize(400..900)).map(|_| (in_cube(random) + 1.0) / 2.0).collect();
        if kind == 1 {
            (1..points.len())
                .step_by(2)
                .for_each(|end| points[end] = points[end - 1] + SIZE * in_cube(random));
        } else if kind == 2 {
            let offset = 0.5 + 0.1 * in_cube(random);
            points = vectors(cloth.positions()).into_iter().map(|point| 0.6 * point + offset).collect();
        }
        let positions: Vec<_> = points.iter().map(|&point| self.origin + point * self.unit).collect();
        let (vertices, size) = (arrays(&positions), SIZE * self.unit);
        let radii = (0..points.len()).filter(|_| kind == 0).map(|_| size * (0.2 + 0.4 * random.f32()));
        let radii: Vec<_> = radii.collect();
        let segments: Vec<_> =
            (0..points.len() as u32 / 2).map(|strand| [2 * strand, 2 * strand + 1]).collect();
        let body: Body<'_> = match kind {
            0 => Particles::new(&vertices).radii(&radii).into(),
            1 => Strands::new(&vertices, &segments).radius(0.1 * size).into(),
            _ => Mesh::new(&vertices, cloth.triangles()).radius(0.02 * size).into(),
        };
        let velocities = points.iter().map(|_| 0.004 * size * in_cube(random)).collect();
        self.bodies.push(Moving {
            id: self.twins.add(body.filter(filter)),
            positions,
            velocities,
            radii,
            filter,
        });
    }

    fn add_wall(&mut self) {
        let place = |point: [f32; 3]| (self.origin + Vec3::from(point) * self.unit).to_array();
        let corners = [[0.0, 0.0, 0.5], [1.0, 0.0, 0.5], [0.0, 1.0, 0.6]].map(place);
        let boxes = [OrientedBox::new(place([0.5; 3]), [0.1 * self.unit; 3])];
        let wall: Body<'_> = if self.random.bool() {
            Mesh::new(&corners, &[[0, 1, 2]]).into()
        } else {
            Boxes::new(&boxes).into()
        };
        self.twins.add(wall.filter(Filter::new().fixed(true)));
    }

    fn change(&mut self) {
        let (size, place) = (SIZE * self.unit, self.random.usize(..self.bodies.len()));
        let (random, body) = (&mut self.random, &mut self.bodies[place]);
        let vertex = random.usize(..body.positions.len());
        match random.u8(..100) {
            0..4 => body.velocities[vertex] = 0.5 * size * in_cube(random),
            4..12 => body.positions[vertex] += 3.0 * size * in_cube(random),
            12 => body.positions.iter_mut().for_each(|position| *position += 0.3 * size * in_cube(random)),
            13..16 => {
                body.velocities.iter_mut().for_each(|velocity| *velocity = 0.004 * size * in_cube(random))
            }
            16..24 if !body.radii.is_empty() => {
                let growth = 0.98 + 0.04 * random.f32();
                body.radii.iter_mut().for_each(|radius| *radius *= growth);
                body.radii[vertex] = size * random.f32();
                self.twins.both(|scene| scene.set_radii(body.id, &body.radii));
            }
            24..28 => self.margin = random.choice([0.0, 0.05, 0.1, 0.2]).unwrap() * size,
            28..32 => {
                let is_rotated = self.cell.is_none() && random.bool();
                let turn = Quat::from_scaled_axis(in_cube(random) * if is_rotated { 0.03 } else { 0.0 });
                let shift = in_cube(random) * size * random.choice([0.0, 0.3]).unwrap();
                self.shared = Affine3A::from_rotation_translation(turn, shift);
            }
            32 => {
                self.bodies[place].filter = self.filter();
                let Moving { id, filter, .. } = self.bodies[place];
                self.twins.both(|scene| scene.set_filter(id, filter));
            }
            33 if self.bodies.len() > 1 => {
                let id = self.bodies.remove(place).id;
                self.twins.both(|scene| scene.remove(id));
            }
            34 if self.bodies.len() < 3 => self.add_body(),
            35 => self.twins.cached.rebuild(),
            36..60 => self.deform_cell(),
            _ => {}
        }
    }

    /// Strains the cell, with or without its particles, and wraps them into it.
    fn deform_cell(&mut self) {
        let Some((vectors, axes)) = &mut self.cell else {
            return;
        };
        let strain = Mat3::IDENTITY
            + Mat3::from_cols_array_2d(&[(); 3].map(|()| in_cube(&mut self.random).into())) * 0.003;
        *vectors = strain * *vectors;
        let (follows, wraps) = (self.random.u8(..4) > 0, self.random.bool());
        for position in self.bodies.iter_mut().flat_map(|body| &mut body.positions) {
            let local = if follows { strain } else { Mat3::IDENTITY } * (*position - self.origin);
            let cells = (*vectors * self.unit.recip()).inverse() * (local / self.unit);
            let shift =
                Vec3::select(axes.map(|is_periodic| is_periodic && wraps).into(), cells.floor(), Vec3::ZERO);
            *position = self.origin + (local - *vectors * shift);
        }
        self.set_cell();
    }

    /// Returns whether its query reused pairs, and whether that was a sweep.
    fn step(&mut self) -> [bool; 2] {
        self.change();
        for body in &mut self.bodies {
            let from = arrays(&body.positions);
            for (position, &velocity) in body.positions.iter_mut().zip(&body.velocities) {
                *position = self.origin + self.shared.transform_point3(*position - self.origin) + velocity;
            }
            self.twins.both(|scene| scene.set_motion(body.id, &from, &arrays(&body.positions)));
        }
        let sweep = SweepQuery::new().margin(self.margin * self.random.choice([0.0, 1.0]).unwrap());
        let contacts = ContactQuery::new().margin(self.margin);
        if self.has_crossings {
            self.twins.crossings(&CrossingQuery::new());
        }
        let kind = self.random.u8(..10);
        let stats = match kind {
            0 | 1 => self.twins.sweep(&sweep).stats().clone(),
            2 => self.twins.safe_step(&sweep),
            3 => self.twins.contacts(&contacts.merged(true)).stats().clone(),
            _ => self.twins.contacts(&contacts.shifts(self.cell.is_some())).stats().clone(),
        };
        [stats.pairs_reused() > 0, kind < 3]
    }
}

/// The share of (contact queries, sweeps) that reused pairs.
fn play(backend: Backend, seeds: Range<u64>, is_periodic: bool) -> [f32; 2] {
    let steps = seeds.flat_map(|seed| {
        eprintln!("seed {seed}");
        let mut run = Run::new(backend, seed, is_periodic);
        (0..STEPS).map(move |_| run.step())
    });
    let steps: Vec<_> = steps.collect();
    [false, true].map(|is_swept| {
        let count = |is_reused| steps.iter().filter(|&&step| step == [is_reused, is_swept]).count() as f32;
        count(true) / (count(true) + count(false))
    })
}

on_backends!([cpu = Cpu, gpu = Gpu, resident = Resident]: open_scenes_equal_fresh_ones, periodic_scenes_equal_fresh_ones);

/// Software adapters are slower, so each GPU backend takes a share of the CPU's.
fn seeds(backend: Backend, all: Range<u64>) -> Range<u64> {
    let share = (all.end - all.start) / 24 + u64::from(!is_brief());
    match backend {
        Backend::Cpu => all,
        Backend::Gpu => all.start..all.start + share,
        Backend::Resident => all.start + share..all.start + 2 * share,
    }
}

fn open_scenes_equal_fresh_ones(backend: Backend) {
    let [contacts, sweeps] = play(backend, seeds(backend, 0..24), false);
    assert!(contacts > 0.3 && sweeps > 0.15, "{contacts} {sweeps}");
}

fn periodic_scenes_equal_fresh_ones(backend: Backend) {
    let [contacts, _] = play(backend, seeds(backend, 0..24), true);
    assert!(contacts > 0.3, "{contacts}");
}

#[test]
#[ignore = "takes minutes: scripts/test --full runs it"]
fn many_more_scenes_equal_fresh_ones() {
    for backend in [Backend::Cpu, Backend::Gpu, Backend::Resident] {
        for is_periodic in [false, true] {
            assert!(play(backend, seeds(backend, 24..300), is_periodic)[0] > 0.3);
        }
    }
}

//! Fixed meshes, strands and boxes in a periodic scene, held to an open scene that lists the particles' images.

use fastrand::Rng;
use proptest::prelude::*;
use tangency::glam::DVec3;
use tangency::{
    Boxes, Contact, ContactKind, ContactQuery, Engine, Filter, Mesh, OrientedBox, Particles, PeriodicBox,
    Scene, Strands, SweepQuery,
};

use super::system::{System, widen};
use crate::support::*;

/// Each is small enough to repeat. All numbers are on the system's lattice.
pub struct Walls {
    triangles: Vec<[f32; 3]>,
    segments: Vec<[f32; 3]>,
    boxes: Vec<OrientedBox>,
}

/// The kind, the particle, the wall's body and feature, and the shift.
pub type Name = (ContactKind, u32, usize, u32, [i32; 3]);

impl Walls {
    pub fn random(random: &mut Rng, system: &System) -> Self {
        let mut point = || {
            let place = DVec3::from([0; 3].map(|_| 0.6 + 0.6 * random.f64()));
            (((widen(&system.origin) + system.matrix() * place) * 16.0).round() / 16.0).as_vec3().into()
        };
        let boxes = [0; 2].map(|_| OrientedBox::new(point(), [0.0625, 0.0, 0.125])).into();
        Self {
            triangles: (0..9).map(|_| point()).collect(),
            segments: (0..4).map(|_| point()).collect(),
            boxes,
        }
    }

    pub fn add_to(&self, scene: &mut Scene) {
        let fixed = Filter::new().fixed(true);
        scene
            .add(Mesh::new(&self.triangles, &[[0, 1, 2], [3, 4, 5], [6, 7, 8]]).radius(0.125).filter(fixed))
            .unwrap();
        scene.add(Strands::new(&self.segments, &[[0, 1], [2, 3]]).filter(fixed)).unwrap();
        scene.add(Boxes::new(&self.boxes).filter(fixed)).unwrap();
    }

    /// An open scene with the walls and, as body 0, each image of a particle that starts within `distance` of the cell
    /// that holds them. Also which particle each is, and the walls' shift from it.
    pub fn among_images(&self, system: &System, distance: f64) -> (Scene, Vec<(u32, [i32; 3])>) {
        let centre = widen(&system.origin) + system.matrix() * DVec3::splat(0.9);
        let radius = system.vectors.iter().map(|vector| 0.3 * widen(vector).length()).sum::<f64>() + distance;
        let (mut names, mut images) = (Vec::new(), Vec::new());
        for (particle, sphere) in (0..).zip(&system.spheres) {
            for shift in system.shifts_near(centre - widen(sphere), radius) {
                names.push((particle, shift));
                images.push((widen(sphere) - system.translation(shift)).as_vec3().extend(sphere[3]).into());
            }
        }
        let mut scene = Engine::cpu().scene();
        System { spheres: images, ..system.clone() }.add_to(&mut scene, Filter::new().self_collision(false));
        self.add_to(&mut scene);
        (scene, names)
    }
}

/// With no side so thin that rounding to the lattice could make a wall span it.
pub fn wide_system(random: &mut Rng, count: usize) -> System {
    let is_wide = |system: &System| (0..3).all(|row| system.matrix().inverse().row(row).length() < 0.8);
    std::iter::repeat_with(|| System::random(random, count).on_lattice()).find(is_wide).unwrap()
}

/// `images` are those of [`Walls::among_images`], for a contact in that scene.
pub fn name(contact: &Contact, images: Option<&[(u32, [i32; 3])]>) -> Name {
    let own = contact.a().index();
    let (particle, shift) =
        images.map_or_else(|| (own, contact.shift().unwrap()), |images| images[own as usize]);
    (contact.kind(), particle, contact.b().body().index(), contact.b().index(), shift)
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn particles_meet_every_image_of_a_wall(seed: u64, merged: bool) {
        let mut random = Rng::with_seed(seed);
        let system = wide_system(&mut random, 60);
        let (walls, query) = (Walls::random(&mut random, &system), ContactQuery::new().margin(0.5).merged(merged));
        let (mut open, images) = walls.among_images(&system, 1.5);
        let mut expected: Vec<_> = open.contacts(&query).unwrap().iter().map(|contact| (name(&contact, Some(&images)), contact)).collect();
        expected.sort_by_key(|&(name, _)| name);
        for engine in engines() {
            let (mut scene, _) = system.scene(&engine);
            walls.add_to(&mut scene);
            let contacts = scene.contacts(&query).unwrap();
            let found: Vec<_> = contacts.iter().filter(|contact| contact.kind() != ContactKind::VertexVertex).collect();
            let names: Vec<_> = found.iter().map(|contact| name(contact, None)).collect();
            assert_pairs(&engine, &names, &expected.iter().map(|&(name, _)| name).collect::<Vec<_>>());
            for (found, (_, expected)) in found.iter().zip(&expected) {
                prop_assert!((found.gap().unwrap() - expected.gap().unwrap()).abs() < 1e-4, "{found:?} {expected:?}");
            }
            prop_assert_eq!(contacts.len() - found.len(), system.brute_force(0.5).len());
            prop_assert_eq!(tangency::verify::contacts(&scene, &query, [&contacts; 2]).ok().flatten(), None);
        }
    }
}

#[test]
fn a_floor_that_overhangs_the_cell_stands_for_its_images_and_one_that_fits_is_tiled() {
    let grains = [[0.25, 5.0, 0.4], [29.5, 2.0, 0.4]];
    let shifts = |engine: &Engine, [low, high]: [f32; 2]| {
        let mut scene = engine.scene();
        scene
            .set_periodic_box(Some(PeriodicBox::new([0.0; 3], [10.0; 3]).axes([true, true, false])))
            .unwrap();
        scene.add(Particles::new(&grains).radius(0.5)).unwrap();
        let corners = [[low, low, 0.0], [high, low, 0.0], [high, high, 0.0], [low, high, 0.0]];
        scene.add(Mesh::new(&corners, &[[0, 1, 2], [0, 2, 3]]).filter(Filter::new().fixed(true))).unwrap();
        let contacts = scene.contacts(&ContactQuery::new()).unwrap();
        contacts
            .iter()
            .map(|contact| (contact.a().index(), contact.b().index(), contact.shift().unwrap()))
            .collect::<Vec<_>>()
    };
    for engine in engines() {
        let above = [(0, 1, [0; 3]), (1, 0, [2, 0, 0])];
        assert_eq!(shifts(&engine, [-5.0, 30.0]), above);
        assert_eq!(shifts(&engine, [0.0, 10.0]), [(0, 0, [-1, 0, 0]), above[0], above[1]]);
    }
}

/// A cell of side 10 that is periodic in x and y, with one grain of radius 0.25.
fn chute(engine: &Engine, tilt: f32, grain: [f32; 3]) -> (Scene, tangency::BodyId) {
    let (mut scene, vectors) = (engine.scene(), [[10.0, 0.0, 0.0], [tilt, 10.0, 0.0], [0.0; 3]]);
    scene
        .set_periodic_box(Some(PeriodicBox::from_vectors([0.0; 3], vectors).axes([true, true, false])))
        .unwrap();
    let body = scene.add(Particles::new(&[grain]).radius(0.25)).unwrap();
    (scene, body)
}

/// Adds a square floor, and in the same body any further triangles.
fn add_floor(scene: &mut Scene, overhang: f32, further: &[[f32; 3]]) {
    let [low, high] = [-overhang, 10.0 + overhang];
    let corners =
        [&[[low, low, 0.0], [high, low, 0.0], [high, high, 0.0], [low, high, 0.0]], further].concat();
    let further = (4..corners.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]);
    let triangles: Vec<_> = [[0, 1, 2], [0, 2, 3]].into_iter().chain(further).collect();
    scene.add(Mesh::new(&corners, &triangles).filter(Filter::new().fixed(true))).unwrap();
}

#[test]
fn a_wall_keeps_its_images_wherever_a_contact_would_be_lost_without_them() {
    let baffle = [[0.125, 2.0, 1.0], [0.125, 8.0, 1.0], [0.125, 5.0, 6.0]];
    for engine in engines() {
        for (tilt, overhang, further, grain) in [
            (3.0, 0.0, &[][..], [0.5, 9.0, 0.125]),
            (3.0, 2.5, &[], [12.875, 9.875, 0.125]),
            (0.0, 5.0, &baffle, [9.9375, 5.0, 3.0]),
        ] {
            let (mut scene, _) = chute(&engine, tilt, grain);
            add_floor(&mut scene, overhang, further);
            assert!(!scene.contacts(&ContactQuery::new()).unwrap().is_empty(), "{tilt} {overhang}");
        }
    }
}

#[test]
fn a_grain_that_leaves_the_cell_lands_on_the_floor_whatever_its_overhang() {
    let (from, to) = ([9.5, 5.0, 1.25], [15.5, 5.0, -0.75]);
    for engine in engines() {
        for (overhang, is_box) in
            [0.0, 0.5, 20.0].into_iter().flat_map(|overhang| [(overhang, false), (overhang, true)])
        {
            let (mut scene, grain) = chute(&engine, 0.0, from);
            if is_box {
                let slab = [OrientedBox::new([5.0, 5.0, -0.125], [5.0 + overhang, 5.0 + overhang, 0.125])];
                scene.add(Boxes::new(&slab).filter(Filter::new().fixed(true))).unwrap();
            } else {
                add_floor(&mut scene, overhang, &[]);
            }
            scene.set_motion(grain, &[from], &[to]).unwrap();
            let impacts = scene.sweep(&SweepQuery::new()).unwrap();
            let step = impacts.safe_step().unwrap().fraction();
            assert!((0.49..=0.5).contains(&step), "{overhang} {is_box}: {step}");
            assert!(overhang < 20.0 || impacts.shifts().unwrap().iter().all(|&shift| shift == [0; 3]));
        }
    }
}

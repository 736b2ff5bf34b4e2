//! Sweeps in a periodic scene, held to open scenes that list the images.

use std::collections::BTreeMap;

use fastrand::Rng;
use proptest::prelude::*;
use tangency::glam::Vec3;
use tangency::{
    BodyId, Contact, ContactKind, Engine, Filter, ImpactStatus, Particles, PeriodicBox, Scene,
    SpeculativeQuery, SweepQuery, verify,
};

use super::system::{System, widen};
use super::walls::{Name, Walls, name, wide_system};
use crate::support::*;

/// Moves a body's particles by the step of the one that each stands for.
fn set_steps(scene: &mut Scene, body: BodyId, steps: impl Iterator<Item = Vec3>) {
    let from: Vec<_> = scene.body(body).unwrap().positions().collect();
    let to: Vec<[f32; 3]> =
        from.iter().zip(steps).map(|(&from, step)| (Vec3::from(from) + step).into()).collect();
    scene.set_motion(body, &from, &to).unwrap();
}

/// Each pair of particles and images by itself, in closed form: when it first comes within `reach`, and how near it gets.
fn closest_approaches(system: &System, steps: &[Vec3], margin: f32) -> BTreeMap<Name, (f64, f64)> {
    let (count, mut found) = (system.spheres.len() as u32, BTreeMap::new());
    for (a, b) in (0..count).flat_map(|a| (a..count).map(move |b| (a, b))) {
        let velocity = (steps[b as usize] - steps[a as usize]).as_dvec3();
        let reach = f64::from(system.spheres[a as usize][3] + system.spheres[b as usize][3] + margin);
        let shifts = system.shifts_near(system.offset((a, b, [0; 3])), reach + velocity.length() + 0.01);
        for shift in shifts.filter(|&shift| a < b || shift > [0; 3]) {
            let (offset, speed) = (system.offset((a, b, shift)), velocity.length_squared().max(1e-30));
            let nearest = -offset.dot(velocity) / speed;
            let entry = nearest
                - ((reach * reach - (offset + velocity * nearest).length_squared()).max(0.0) / speed).sqrt();
            let gap = (offset + velocity * nearest.clamp(0.0, 1.0)).length() - reach;
            found.insert((ContactKind::VertexVertex, a, 0, b, shift), (entry.max(0.0), gap));
        }
    }
    found
}

fn time(contact: &Contact) -> f64 {
    contact.impact().unwrap().time().into()
}

fn random_steps(random: &mut Rng, count: usize) -> Vec<Vec3> {
    (0..count).map(|_| Vec3::from([0; 3].map(|_| random.i32(-24..=24) as f32 / 16.0))).collect()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn no_impact_with_an_image_is_missed_or_late(seed: u64, count in 1..40usize) {
        let mut random = Rng::with_seed(seed);
        let (system, steps) = (System::random(&mut random, count).on_lattice(), random_steps(&mut random, count));
        let (expected, query) = (closest_approaches(&system, &steps, 0.125), SweepQuery::new().margin(0.125));
        let results = engines().map(|engine| {
            let (mut scene, body) = system.scene(&engine);
            set_steps(&mut scene, body, steps.iter().copied());
            let impacts = scene.sweep(&query).unwrap();
            let found: BTreeMap<_, _> = impacts.iter().map(|contact| (name(&contact, None), contact)).collect();
            assert!(impacts.iter().map(|contact| name(&contact, None)).eq(found.keys().copied()), "order");
            assert!(found.keys().all(|name| expected[name].1 < 1e-3), "{engine:?}");
            for (name, &(entry, gap)) in expected.iter().filter(|(_, (_, gap))| *gap <= 0.0) {
                let delay = time(&found[name]) - entry;
                assert!(delay <= 1e-7 && (gap > -0.01 || delay > -0.01), "{engine:?} {name:?} {delay}");
            }
            let step = scene.safe_step(&query).unwrap();
            assert!(step.fraction() <= impacts.safe_step().unwrap().fraction() + 1e-4);
            assert!(step.pairs().iter().all(|pair| expected[&name(&pair, None)].1 < 1e-3));
            let speculative = scene.speculative_contacts(&SpeculativeQuery::new().margin(0.125)).unwrap();
            let mut names: Vec<_> = speculative.iter().map(|contact| name(&contact, None)).collect();
            names.retain(|name| expected.get(name).is_some_and(|&(_, gap)| gap <= 0.0));
            assert_eq!(names.len(), expected.values().filter(|&&(_, gap)| gap <= 0.0).count());
            (engine, scene, impacts)
        });
        let [(cpu, scene, ours), (gpu, _, theirs)] = &results;
        prop_assert_eq!(verify::sweeps(scene, &query, [(cpu, ours), (gpu, theirs)]).unwrap(), None);
    }

    #[test]
    fn particles_are_swept_against_every_image_of_a_wall(seed: u64) {
        let mut random = Rng::with_seed(seed);
        let (system, steps) = (wide_system(&mut random, 30), random_steps(&mut random, 30));
        let walls = Walls::random(&mut random, &system);
        let (mut open, images) = walls.among_images(&system, 4.0);
        let body = open.bodies().next().unwrap().id();
        set_steps(&mut open, body, images.iter().map(|&(particle, _)| steps[particle as usize]));
        // Grazes may go either way, so the answer lies between those for two margins.
        let [surely, perhaps] = [0.124, 0.126].map(|margin| {
            let impacts = open.sweep(&SweepQuery::new().margin(margin)).unwrap();
            impacts.iter().map(|contact| (name(&contact, Some(&images)), time(&contact))).collect::<BTreeMap<_, _>>()
        });
        for engine in engines() {
            let (mut scene, body) = system.scene(&engine);
            walls.add_to(&mut scene);
            set_steps(&mut scene, body, steps.iter().copied());
            let impacts = scene.sweep(&SweepQuery::new().margin(0.125)).unwrap();
            let with_walls = impacts.iter().filter(|contact| contact.kind() != ContactKind::VertexVertex);
            let found: BTreeMap<_, _> = with_walls.map(|contact| (name(&contact, None), time(&contact))).collect();
            for (earlier, later) in [(&found, &surely), (&perhaps, &found)] {
                for (name, time) in later {
                    prop_assert!(earlier.get(name).is_some_and(|earlier| earlier <= time), "{engine:?} {name:?}");
                }
            }
        }
    }
}

#[test]
fn a_particle_that_crosses_several_cells_meets_each_image_on_its_way() {
    for engine in [Engine::cpu(), gpu()] {
        let mut scene = engine.scene();
        scene.set_periodic_box(Some(PeriodicBox::new([0.0; 3], [10.0; 3]))).unwrap();
        let from = [[1.0, 5.0, 5.0], [-3.0, 5.0, 5.0]];
        let body = scene.add(Particles::new(&from).radius(0.5).filter(Filter::new())).unwrap();
        scene.set_motion(body, &from, &[[21.0, 5.0, 5.0], from[1]]).unwrap();
        let impacts = scene.sweep(&SweepQuery::new()).unwrap();
        assert_eq!(impacts.shifts(), Some(&[[1, 0, 0], [2, 0, 0]][..]));
        for (contact, expected) in impacts.iter().zip([0.25, 0.75]) {
            assert!((0.0..1e-4).contains(&(expected - time(&contact))), "{contact:?}");
            assert_eq!(contact.impact().unwrap().status(), ImpactStatus::Hit);
            assert!(widen(&contact.normal().unwrap()).x > 0.999);
        }
    }
}

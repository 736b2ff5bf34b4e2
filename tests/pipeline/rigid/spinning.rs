//! Sweeps among many bodies that turn at different rates.

use std::collections::HashMap;
use std::f32::consts::TAU;

use fastrand::Rng;
use tangency::generate::{Generator, Preset};
use tangency::glam::Vec3;
use tangency::{
    Backend, BodyId, ContactQuery, Engine, Filter, Particles, Pose, RigidMotion, Scene, Strands, SweepQuery,
};

use crate::props::vector;
use crate::support::engines;

/// Rods of length 2, which `angle` turns by their number.
fn rods(engine: &Engine, count: usize, angle: impl Fn(usize) -> f32) -> (Scene, Vec<(BodyId, RigidMotion)>) {
    let (mut scene, mut random) = (engine.scene(), Rng::with_seed(count as u64));
    let rod = |number| {
        let half = vector(&mut random, 1.0).normalize();
        let body = scene.add(Strands::new(&[half.into(), (-half).into()], &[[0, 1]]).radius(0.1)).unwrap();
        let pose = Pose::at(vector(&mut random, 0.55 * (count as f32).cbrt()).into());
        let (shift, axis) =
            (vector(&mut random, 0.2), vector(&mut random, 1.0).cross(half).normalize_or(Vec3::Z));
        let motion = RigidMotion::new(pose, shift.into(), (axis * angle(number)).to_array());
        scene.set_rigid_motion(body, motion).unwrap();
        (body, motion)
    };
    let bodies = (0..count).map(rod).collect();
    (scene, bodies)
}

#[test]
fn one_spinning_body_does_not_cut_up_the_others_motion() {
    for engine in engines() {
        let [calm, stirred] = [0.05, TAU].map(|first| {
            let (mut scene, _) = rods(&engine, 3000, |number| if number == 0 { first } else { 0.05 });
            let found = scene.sweep(&SweepQuery::new()).unwrap();
            let others = found.iter().filter(|pair| pair.a().body().index() != 0);
            let others: Vec<_> = others.map(|pair| (pair.id(), pair.impact())).collect();
            (others, found.stats().pair_tests())
        });
        assert!(calm.0.len() > 1000 && calm.0 == stirred.0);
        // With its 63 substeps for all, it would be some 30 times as many.
        assert!(stirred.1 < 2 * calm.1, "{} tests, and {} without the spin", stirred.1, calm.1);
    }
}

#[test]
fn a_large_static_mesh_is_not_rebuilt_for_a_group_or_an_edit() {
    let terrain = Generator::new(Preset::Fold, 5000).frame(0).unwrap();
    for engine in engines() {
        let (mut scene, bodies) = rods(&engine, 16, |number| [0.8, 0.05, 0.0][number.min(2)]);
        bodies.iter().zip(0u8..).for_each(|((body, _), number)| {
            scene.set_filter(*body, Filter::new().world(number.into())).unwrap()
        });
        let sand = scene.add(Particles::new(&[[50.0; 3], [60.0; 3]])).unwrap();
        scene.add(terrain.body(0.0).filter(Filter::new().fixed(true))).unwrap();
        let rebuilt = |scene: &mut Scene| scene.sweep(&SweepQuery::new()).unwrap().stats().features_rebuilt();
        assert!(rebuilt(&mut scene) > 10_000 && rebuilt(&mut scene) < 100);
        scene.set_filter(sand, Filter::new().rings(1)).unwrap();
        assert!(rebuilt(&mut scene) < 100);
        // On a GPU, a BVH that changes size displaces those after it in their buffers.
        scene.set_enabled(sand, &[0], false).unwrap();
        assert!(rebuilt(&mut scene) < 100 || engine.backend() == Backend::Gpu);
    }
}

#[test]
fn every_contact_between_bodies_of_any_rates_is_reported_in_time() {
    const TICKS: u32 = 200;
    let angle = |number| match number {
        0..2 => 6.0,
        2..6 => 2.5,
        6..14 => 0.7,
        _ => [0.0, 0.05, 0.15][number % 3],
    };
    let (mut scene, bodies) = rods(&Engine::cpu(), 1200, angle);
    let mut touches = HashMap::new();
    for time in (0..=TICKS).map(|tick| f64::from(tick) / f64::from(TICKS)) {
        bodies.iter().for_each(|(body, motion)| scene.set_pose(*body, motion.pose_at(time)).unwrap());
        for contact in &scene.contacts(&ContactQuery::new()).unwrap() {
            touches.entry(contact.id()).or_insert(time);
        }
    }
    for engine in engines() {
        let (mut scene, _) = rods(&engine, 1200, angle);
        let [found, again] = [(); 2].map(|()| scene.sweep(&SweepQuery::new()).unwrap());
        assert!(found.keys().is_sorted_by(|a, b| a < b) && found.impacts() == again.impacts());
        let times: HashMap<_, _> =
            found.iter().map(|pair| (pair.id(), pair.impact().unwrap().time())).collect();
        assert!(touches.iter().all(|(id, &time)| times.get(id).is_some_and(|&own| f64::from(own) <= time)));
        assert!(times.len() < touches.len() + touches.len() / 20);
        assert_eq!(
            scene.safe_step(&SweepQuery::new()).unwrap().fraction(),
            found.safe_step().unwrap().fraction()
        );
    }
}

//! Sweeps of bodies that turn.

use std::collections::HashMap;
use std::f32::consts::PI;

use fastrand::Rng;
use tangency::{
    BodyId, Boxes, ContactKind, ContactQuery, Engine, Filter, ImpactStatus, Mesh, OrientedBox, Particles,
    Pose, RigidMotion, Scene, SpeculativeQuery, Strands, SweepQuery,
};

use crate::props::*;
use crate::support::engines;

fn spinning(angle: f32) -> RigidMotion {
    RigidMotion::new(Pose::default(), [0.0; 3], [0.0, 0.0, angle])
}

/// A bar along x, as a capsule or a box, and a sphere on y.
fn bar_and_sphere(engine: &Engine, is_box: bool, height: f32) -> (Scene, BodyId) {
    let mut scene = engine.scene();
    let bar = match is_box {
        true => scene.add(Boxes::new(&[OrientedBox::new([0.0; 3], [1.0, 0.01, 0.01])])),
        false => scene.add(Strands::new(&[[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]], &[[0, 1]]).radius(0.01)),
    };
    scene.add(Particles::new(&[[0.0, height, 0.0]]).radius(0.05)).unwrap();
    (scene, bar.unwrap())
}

#[test]
fn a_bar_that_spins_half_a_turn_hits_a_sphere_that_both_its_poses_miss() {
    let time = (0.06f32 / 0.8).acos() / PI;
    for (engine, is_box) in
        engines().into_iter().flat_map(|engine| [false, true].map(|is_box| (engine.clone(), is_box)))
    {
        let (mut scene, bar) = bar_and_sphere(&engine, is_box, 0.8);
        let motion = RigidMotion::between(Pose::default(), Pose::default().axis_angle([0.0, 0.0, 1.0], PI));
        for end in [0.0, 1.0] {
            scene.set_pose(bar, motion.pose_at(end)).unwrap();
            assert!(scene.contacts(&ContactQuery::new()).unwrap().is_empty());
        }
        scene.set_rigid_motion(bar, motion).unwrap();
        let pending = scene.start_sweep(&SweepQuery::new());
        let steps =
            [scene.safe_step(&SweepQuery::new()).unwrap(), pending.wait().unwrap().safe_step().unwrap()];
        for step in steps {
            let pair = step.limiting_pair().unwrap();
            assert!(
                (time - 1e-3..=time).contains(&step.fraction())
                    && pair.impact().unwrap().status() == ImpactStatus::Hit,
                "{step:?}"
            );
            assert!(
                (0.0..2e-3).contains(&pair.gap().unwrap()) && pair.normal().unwrap()[0] > 0.99,
                "{pair:?}"
            );
        }
        let fine = scene.safe_step(&SweepQuery::new().max_turn(0.03)).unwrap().fraction();
        assert!((time - 1e-4..=time).contains(&fine), "{fine} for {time}");
        let ahead = scene.speculative_contacts(&SpeculativeQuery::new()).unwrap();
        assert!(ahead.iter().any(|pair| (pair.gap().unwrap() - 0.74).abs() < 1e-5));

        let (mut scene, bar) = bar_and_sphere(&engine, is_box, 1.065);
        scene.set_rigid_motion(bar, spinning(PI)).unwrap();
        assert!(scene.sweep(&SweepQuery::new()).unwrap().is_empty());
    }
}

#[test]
fn a_turning_body_may_rest_on_a_floor_and_may_not_swing_through_it() {
    for engine in engines() {
        let mut scene = engine.scene();
        let floor = [[-9.0, -9.0, 0.0], [9.0, -9.0, 0.0], [0.0, 9.0, 0.0]];
        scene.add(Mesh::new(&floor, &[[0, 1, 2]]).filter(Filter::new().fixed(true))).unwrap();
        let ball = scene.add(Particles::new(&[[1.0, 0.0, 0.1]]).radius(0.2)).unwrap();
        // How far another body's arcs bulge is nothing to this pair.
        let sail = scene.add(Particles::new(&[[500.0, 0.0, 0.0]]).filter(Filter::new().world(7))).unwrap();
        scene.set_rigid_motion(sail, spinning(0.09)).unwrap();
        let mut sweep = |spin: [f32; 3]| {
            scene.set_rigid_motion(ball, RigidMotion::new(Pose::default(), [0.0; 3], spin)).unwrap();
            let (found, alone) =
                (scene.sweep(&SweepQuery::new()).unwrap(), scene.safe_step(&SweepQuery::new()).unwrap());
            let impact = found.get(0).unwrap().impact().unwrap();
            assert!(
                found.len() == 1
                    && impact.status() == ImpactStatus::Touching
                    && alone.fraction() == impact.safe_step()
            );
            impact.safe_step()
        };
        assert_eq!([sweep([0.0, 0.0, 2.0]), sweep([0.0, -1.0, 0.0])], [1.0; 2]);
        assert!((0.08..0.099).contains(&sweep([0.0, 1.0, 0.0])));
        // Up and over, until it touches again on the other side.
        assert!((0.709..(PI - 0.3) / 4.0).contains(&sweep([0.0, -4.0, 0.0])));
    }
}

#[test]
fn every_contact_along_the_arcs_is_reported_in_time() {
    const TICKS: u32 = 40;
    for (engine, seed) in
        engines().into_iter().flat_map(|engine| (0..3).map(move |seed| (engine.clone(), seed)))
    {
        let random = &mut Rng::with_seed(seed);
        let mut props = random_props(random, 50, true);
        props.retain(|prop| prop.solid.is_none());
        let mut scene = engine.scene();
        let start = |(number, prop): (usize, &Prop)| {
            let (shift, spin) =
                (vector(random, [0.0, 1.0, 1.0][number % 3]), vector(random, [0.0, 0.5][number % 2]));
            (
                prop.add_to(&mut scene, Filter::new().fixed(number % 5 == 1)),
                RigidMotion::new(Pose::default(), shift.to_array(), spin.to_array()),
            )
        };
        let bodies: Vec<_> = props.iter().enumerate().map(start).collect();
        let mut touches = HashMap::new();
        for time in (0..=TICKS).map(|tick| f64::from(tick) / f64::from(TICKS)) {
            bodies.iter().for_each(|(body, motion)| scene.set_pose(*body, motion.pose_at(time)).unwrap());
            for contact in &scene.contacts(&ContactQuery::new().margin(0.1)).unwrap() {
                touches.entry(contact.id()).or_insert(time);
            }
        }
        bodies.iter().for_each(|(body, motion)| scene.set_rigid_motion(*body, *motion).unwrap());
        let [found, again] = [(); 2].map(|()| scene.sweep(&SweepQuery::new().margin(0.1)).unwrap());
        assert!(touches.len() > 10);
        assert!(found.keys().is_sorted_by(|a, b| a < b) && found.impacts() == again.impacts());
        for pair in &found {
            let (impact, first) = (pair.impact().unwrap(), touches.remove(&pair.id()));
            assert!(
                first.is_none_or(|time| f64::from(impact.time()) <= time)
                    && (first == Some(0.0)) == (impact.status() == ImpactStatus::Touching)
            );
            bodies
                .iter()
                .for_each(|(body, motion)| scene.set_pose(*body, motion.pose_at(impact.time())).unwrap());
            let near = scene.contacts(&ContactQuery::new().margin(0.12)).unwrap();
            assert!(
                near.iter().any(|contact| contact.id() == pair.id()) && pair.kind() != ContactKind::BoxBox,
                "{pair:?}"
            );
        }
        assert!(touches.is_empty(), "{engine:?}: {touches:?}");
    }
}

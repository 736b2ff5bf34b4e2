//! How each body chooses to be followed.

use tangency::ImpactStatus::{self, Hit, Speculative, Touching};
use tangency::{Boxes, Detection, Engine, Filter, OrientedBox, Particles, Pose, RigidMotion, SweepQuery};

use crate::support::engines;

const MODES: [Detection; 4] =
    [Detection::Discrete, Detection::SweptAgainstFixed, Detection::Swept, Detection::Speculative];

/// A bullet from `start` flies through a thin wall, spinning by `spin`.
fn shot(engine: &Engine, filters: [Filter; 2], start: f32, spin: f32) -> Option<ImpactStatus> {
    let mut scene = engine.scene();
    let wall = scene.add(Boxes::new(&[OrientedBox::new([0.0; 3], [0.001, 5.0, 5.0])])).unwrap();
    let bullet = scene.add(Particles::new(&[[0.0, 0.1, 0.0]]).radius(0.01)).unwrap();
    scene
        .set_rigid_motion(
            bullet,
            RigidMotion::new(Pose::at([start, 1.0, 3.0]), [200.0, 0.0, 0.0], [spin, 0.0, 0.0]),
        )
        .unwrap();
    // The filters change between two sweeps.
    assert!(!scene.sweep(&SweepQuery::new()).unwrap().is_empty());
    [bullet, wall]
        .into_iter()
        .zip(filters)
        .for_each(|(body, filter)| scene.set_filter(body, filter).unwrap());

    let found = scene.sweep(&SweepQuery::new()).unwrap();
    let first = found.iter().min_by(|a, b| a.impact().unwrap().time().total_cmp(&b.impact().unwrap().time()));
    let step = scene.safe_step(&SweepQuery::new()).unwrap().fraction();
    assert_eq!(step < 0.5, first.is_some() && start < -1.0, "{engine:?} {filters:?}: {step}");
    let (impact, gap) = (first?.impact().unwrap(), first?.gap().unwrap());
    let expected = if impact.status() == Hit { 0.0 } else { -start - 0.011 };
    assert!(impact.time() <= 0.499945 && (gap - expected).abs() < 0.2, "{first:?}");
    Some(impact.status())
}

#[test]
fn a_bullet_passes_a_thin_wall_in_discrete_mode_and_is_caught_in_each_other() {
    for engine in engines() {
        for spin in [0.0, 0.25] {
            let against_fixed = |mode, start| {
                shot(&engine, [Filter::new().detection(mode), Filter::new().fixed(true)], start, spin)
            };
            assert_eq!(
                MODES.map(|mode| against_fixed(mode, -100.0)),
                [None, Some(Hit), Some(Hit), Some(Speculative)]
            );
            assert_eq!(against_fixed(Detection::Discrete, -0.005), Some(Touching));
        }
    }
}

#[test]
fn between_moving_bodies_the_stronger_mode_holds() {
    for engine in engines() {
        let row = |bullet| {
            MODES.map(|wall| {
                shot(&engine, [bullet, wall].map(|mode| Filter::new().detection(mode)), -100.0, 0.0)
            })
        };
        let weak = [None, None, Some(Hit), Some(Speculative)];
        assert_eq!(
            MODES.map(row),
            [
                weak,
                weak,
                [Some(Hit); 4],
                [Some(Speculative), Some(Speculative), Some(Hit), Some(Speculative)]
            ]
        );
    }
}

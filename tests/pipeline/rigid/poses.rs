//! Placing bodies by a pose.

use std::f64::consts::{FRAC_PI_2, PI};

use tangency::{
    Boxes, Cast, ContactQuery, HitQuery, OrientedBox, Particles, Pose, Probe, RigidMotion, Scene, Strands,
};

use crate::props::assert_near;
use crate::support::engines;

fn nearest(scene: &mut Scene, point: [f32; 3]) -> [f32; 3] {
    scene.closest_points(&[Probe::point(point)]).unwrap().get(0).unwrap().point()
}

#[test]
fn a_pose_is_applied_to_the_shape_that_was_last_given() {
    for engine in engines() {
        let mut scene = engine.scene();
        let body = scene.add(Particles::new(&[[1.0, 0.0, 0.0]])).unwrap();
        for _ in 0..2 {
            scene.set_pose(body, Pose::at([0.0, 0.0, 5.0]).axis_angle([0.0, 0.0, 2.0], FRAC_PI_2)).unwrap();
            assert_near(nearest(&mut scene, [0.0; 3]), [0.0, 1.0, 5.0], 1e-6);
        }
        scene.set_positions(body, &[[16_777_216.0, 0.0, 0.0]]).unwrap();
        // In f32 the shift would be rounded to a whole number.
        scene.set_pose(body, Pose::at([-16_777_215.75, 0.0, 0.0]).rotation([0.0f32, 0.0, 0.0, 3.0])).unwrap();
        assert_near(nearest(&mut scene, [0.0; 3]), [0.25, 0.0, 0.0], 0.0);
    }
}

#[test]
fn a_posed_box_is_solid_where_it_now_is() {
    for engine in engines() {
        let mut scene = engine.scene();
        let body = scene.add(Boxes::new(&[OrientedBox::new([3.0, 0.0, 0.0], [2.0, 0.5, 0.5])])).unwrap();
        scene.add(Strands::new(&[[0.0, 4.0, 0.0], [0.0, 4.1, 0.0]], &[[0, 1]])).unwrap();
        let before = scene.start_contacts(&ContactQuery::new());
        scene.set_pose(body, Pose::default().axis_angle([0.0, 0.0, 1.0], FRAC_PI_2)).unwrap();
        assert_eq!(
            [before.wait().unwrap().len(), scene.contacts(&ContactQuery::new()).unwrap().len()],
            [0, 2]
        );
        let hit = scene
            .cast(&[Cast::ray([0.25, 9.0, 0.0], [0.0, -1.0, 0.0])], &HitQuery::first())
            .unwrap()
            .get(0)
            .unwrap();
        assert_near(hit.point(), [0.25, 5.0, 0.0], 1e-5);
    }
}

#[test]
fn a_motion_between_poses_takes_the_shorter_turn() {
    let about_z = |angle: f64| Pose::at([0.0; 3]).axis_angle([0.0, 0.0, 1.0], angle);
    let mut scene = engines()[0].scene();
    let body = scene.add(Particles::new(&[[1.0, 0.0, 0.0]])).unwrap();
    for (angle, midway) in [(PI, FRAC_PI_2), (-PI, -FRAC_PI_2), (1.5 * PI, -0.25 * PI), (2.0 * PI, 0.0)] {
        scene.set_pose(body, RigidMotion::between(about_z(0.0), about_z(angle)).pose_at(0.5)).unwrap();
        assert_near(nearest(&mut scene, [0.0; 3]), [midway.cos() as f32, midway.sin() as f32, 0.0], 1e-6);
    }
}

#[test]
fn a_bad_pose_or_box_is_an_error_that_changes_nothing() {
    let (mut scene, unit) = (engines()[0].scene(), OrientedBox::new([0.0; 3], [1.0; 3]));
    let body = scene.add(Boxes::new(&[unit])).unwrap();
    for (result, message) in [
        (scene.set_pose(body, Pose::at([0.0, f64::NAN, 0.0])), "body 0: the pose's y is NaN"),
        (scene.set_pose(body, Pose::default().axis_angle([0.0; 3], 1.0)), "body 0: the rotation is zero"),
        (
            scene.set_rigid_motion(body, RigidMotion::new(Pose::at([5.0; 3]), [2e18; 3], [0.0; 3])),
            "beyond the supported",
        ),
        (
            scene.set_rigid_motion(body, RigidMotion::new(Pose::at([5.0; 3]), [0.0; 3], [f32::NAN; 3])),
            "the rotation is zero or not finite",
        ),
        (scene.set_boxes(body, &[unit.rotation([0.0; 4])]), "body 0, box 0: the rotation is zero"),
        (scene.set_boxes(body, &[unit; 2]), "16 corners of boxes were given"),
        (scene.set_positions(body, &[[5.0; 3]; 8]), "not supported"),
        (
            scene.add(Boxes::new(&[unit, OrientedBox::new([0.0; 3], [1.0, -1.0, 1.0])])).map(drop),
            "body 1, box 1: half extent is -1",
        ),
    ] {
        assert!(result.as_ref().is_err_and(|error| error.to_string().contains(message)), "{result:?}");
    }
    assert_eq!((nearest(&mut scene, [9.0; 3]), scene.vertex_count()), ([1.0; 3], 8));
}

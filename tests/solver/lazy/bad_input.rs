//! Each error names its cause, and changes nothing.

use tangency::{Boxes, ContactQuery, Engine, OrientedBox, Particles, Pose, Result, TouchEstimateQuery};

use super::twins::{modes, sheet};

#[track_caller]
fn assert_says<T>(result: Result<T>, expected: &str) {
    let message = result.err().expect("an error").to_string();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn bad_modes_coordinates_and_poses_are_refused() {
    let (mut scene, shape, here) = (Engine::cpu().scene(), sheet(), Pose::default());
    let (body, mut basis) = (scene.add(shape.mesh()).unwrap(), modes(&shape.vertices, 2));
    let boxes = scene.add(Boxes::new(&[OrientedBox::new([0.0; 3], [1.0; 3])])).unwrap();
    assert_says(scene.set_modal_pose(body, &[1.0], here), "coordinates is 1, but that of its modes is 0");
    scene.set_modes(body, &basis).unwrap();
    scene.set_modal_pose(body, &[0.5, -0.25], Pose::at([1.0; 3])).unwrap();
    let before: Vec<_> = scene.body(body).unwrap().positions().collect();

    assert_says(scene.set_modes(boxes, &basis), "giving modes to boxes");
    assert_says(scene.set_modal_pose(body, &[0.0, f64::NAN], here), "mode 1: the coordinate is NaN");
    assert_says(
        scene.set_modal_pose(body, &[1e300, 0.0], here),
        "mode 0: the coordinate is 3.4028235e38, beyond",
    );
    assert_says(scene.set_modal_pose(body, &[9e17, 9e17], here), "beyond the supported range");
    assert_says(scene.set_modal_motion(body, (&[0.0; 2], here), (&[9e17, 9e17], here)), "z at the end");
    assert_says(scene.set_modal_pose(body, &[0.0; 2], here.rotation([0.0; 4])), "the rotation is zero");
    basis[1][7][2] = f32::INFINITY;
    assert_says(scene.set_modes(body, &basis), "mode 1, vertex 7: z is inf");
    basis[0].pop();
    assert_says(
        scene.set_modes(body, &basis),
        "mode 0: it has 8280 displacements, but the body has 8281 vertices",
    );
    assert_says(scene.contacts(&ContactQuery::new().margin(f32::NAN)), "the margin is NaN");
    assert!(scene.body(body).unwrap().positions().eq(before));

    // Its bound is out of range, but no vertex is.
    scene.set_pose(body, Pose::at([9e17; 3])).unwrap();
    assert!(scene.body(body).unwrap().positions().all(|at| at == [9e17; 3]));
}

#[test]
fn an_estimate_is_only_for_two_meshes_with_options_in_range() {
    let (mut scene, query) = (Engine::cpu().scene(), TouchEstimateQuery::new());
    let [a, b, gone] = [(); 3].map(|()| scene.add(sheet().mesh()).unwrap());
    let grain = scene.add(Particles::new(&[[0.0; 3]])).unwrap();
    scene.remove(gone).unwrap();
    assert_says(scene.estimate_touch(a, a, &query), "two different meshes");
    assert_says(scene.estimate_touch(a, grain, &query), "two different meshes");
    assert_says(scene.estimate_touch(a, gone, &query), "is not in this scene");
    assert_says(scene.any_contact_between(gone, a, &ContactQuery::new()), "is not in this scene");
    assert_says(
        scene.estimate_touch(a, b, &query.clone().p_min(1.5)),
        "the p_min is 1.5, but must be from 0 to 1",
    );
    assert_says(scene.estimate_touch(a, b, &query.k_min(0)), "at least 1");
}

//! Cells and positions that are refused.

use tangency::{
    Boxes, ContactQuery, Element, Error, Filter, Mesh, OrientedBox, Particles, PeriodicBox, Pose,
    RigidMotion, SweepQuery,
};

use crate::support::*;

const UNIT: [[f32; 3]; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

#[test]
fn a_degenerate_cell_is_refused_and_the_scene_keeps_its_own() {
    let mut scene = gpu().scene();
    scene.add(Particles::new(&[[0.0; 3]])).unwrap();
    scene.set_periodic_box(Some(PeriodicBox::from_vectors([0.0; 3], UNIT))).unwrap();
    for (third, cause) in [
        ([0.0; 3], "degenerate"),
        ([1.0, 1.0, 0.0], "degenerate"),
        ([1.0, 1.0, 1e-7], "degenerate"),
        ([0.0, 0.0, f32::NAN], "finite"),
        ([0.0, 0.0, 2e18], "1e18"),
    ] {
        let cell = PeriodicBox::from_vectors([0.0; 3], [UNIT[0], UNIT[1], third]);
        let error = scene.set_periodic_box(Some(cell)).unwrap_err();
        assert!(matches!(error, Error::InvalidCell { .. }) && error.to_string().contains(cause), "{error}");
        assert_eq!(scene.contacts(&ContactQuery::new().margin(1.0)).unwrap().len(), 3);
        // A vector that is not periodic means nothing.
        gpu().scene().set_periodic_box(Some(cell.axes([true, true, false]))).unwrap();
    }
}

#[test]
fn a_cell_that_needs_too_many_images_is_named() {
    for engine in engines() {
        let mut scene = engine.scene();
        scene.add(Particles::new(&[[0.0; 3]]).filter(Filter::new().world(7))).unwrap();
        for (axes, margin, images) in
            [([true; 3], 30.0, [63; 3]), ([false, true, false], 600.0, [1, 1203, 1])]
        {
            scene
                .set_world_periodic_box(7, Some(PeriodicBox::from_vectors([0.0; 3], UNIT).axes(axes)))
                .unwrap();
            let error = scene.contacts(&ContactQuery::new().margin(margin)).unwrap_err();
            assert!(
                matches!(error, Error::TooManyImages { world: 7, images: found, .. } if found == images),
                "{error}"
            );
        }
        assert_eq!(scene.contacts(&ContactQuery::new().margin(499.0)).unwrap().len(), 499);
        assert!(matches!(
            scene.contacts(&ContactQuery::new().margin(1e18)),
            Err(Error::TooManyImages { .. })
        ));
    }
}

#[test]
fn a_particle_any_distance_from_a_box_is_wrapped_unless_its_shift_is_needed() {
    for engine in engines() {
        let mut scene = engine.scene();
        let body = scene.add(Particles::new(&[[0.5; 3], [2f32.powi(50), 0.5, 0.5]]).radius(0.3)).unwrap();
        // 2^50 is 4 modulo 10, and 0 modulo 8.
        for (side, count) in [(10.0, 0), (8.0, 1), (10.0, 0)] {
            scene.set_periodic_box(Some(PeriodicBox::new([0.0; 3], [side; 3]))).unwrap();
            assert_eq!(scene.contacts(&ContactQuery::new()).unwrap().len(), count);
        }
        let error = scene.contacts(&ContactQuery::new().shifts(true)).unwrap_err();
        assert!(matches!(error, Error::TooFarFromCell { .. }), "{error}");
        assert!(matches!(error.element(), Some(Element::Particle { index: 1, .. })));
        scene.set_positions(body, &[[0.5; 3], [99_990.0, 0.5, -99_989.5]]).unwrap();
        let contacts = scene.contacts(&ContactQuery::new().shifts(true)).unwrap();
        assert_eq!(contacts.shifts(), Some(&[[-9999, 0, 9999]][..]));
    }
}

#[test]
fn walls_must_stay_fixed_and_cannot_be_swept_along_an_arc() {
    let mut scene = gpu().scene();
    scene.set_periodic_box(Some(PeriodicBox::new([0.0; 3], [9.0; 3]))).unwrap();
    scene.add(Particles::new(&[[1.0; 3]])).unwrap();
    let wall = scene.add(Mesh::new(&UNIT, &[[0, 1, 2]]).filter(Filter::new().fixed(true))).unwrap();
    let turned = Pose::default().rotation([0.0, 0.0, 1.0, 1.0]);
    scene.set_rigid_motion(wall, RigidMotion::between(Pose::default(), turned)).unwrap();
    for error in [
        scene.set_filter(wall, Filter::new()).unwrap_err(),
        scene.add(Boxes::new(&[OrientedBox::new([0.0; 3], [1.0; 3])])).unwrap_err(),
        scene.sweep(&SweepQuery::new()).unwrap_err(),
    ] {
        assert!(matches!(error, Error::Unsupported { .. }), "{error}");
    }
}

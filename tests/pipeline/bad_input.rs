//! Bad input is an error that names the cause and the element, and the scene stays as it was.

use tangency::generate::{Generator, Preset};
use tangency::{
    ContactQuery, Element, Error, Filter, MAX_COORDINATE, Mesh, PairQuery, Particles, PeriodicBox, Scene,
    Strands,
};

use crate::support::*;

/// Tries `call` on a scene of two bodies on each backend.
#[track_caller]
fn assert_refused(message: &str, call: impl Fn(&mut Scene, tangency::BodyId) -> Option<Error>) -> Error {
    let errors = engines().map(|engine| {
        let (mut scene, _) = scene_of(&engine, &[[0.0, 0.0, 0.0, 1.0]]);
        let body = add(&mut scene, &[[1.0, 0.0, 0.0, 1.0], [9.0, 0.0, 0.0, 1.0]]).unwrap();
        let before: Vec<_> = scene.contacts(&ContactQuery::new()).unwrap().iter().collect();

        let error = call(&mut scene, body).expect("an error");
        assert_eq!(error.to_string(), message);
        assert!(!error.is_device_failure());
        assert_eq!(scene.contacts(&ContactQuery::new()).unwrap().iter().collect::<Vec<_>>(), before);
        assert_eq!((scene.vertex_count(), add(&mut scene, &[]).unwrap().index()), (3, 2));
        error
    });
    errors[0].clone()
}

#[test]
fn coordinates_that_are_not_finite_or_out_of_range() {
    for (value, fault) in [
        (f32::NAN, "NaN, which is not finite"),
        (f32::INFINITY, "inf, which is not finite"),
        (f32::NEG_INFINITY, "-inf, which is not finite"),
        (-MAX_COORDINATE.next_up(), "-1.00000005e18, beyond the supported range of ±1e18"),
    ] {
        let centres = [[50.0; 3], [0.0, value, 0.0]];
        assert_refused(&format!("body 2, particle 1: y is {fault}"), |scene, _| {
            scene.add(Particles::new(&centres)).err()
        });
        let error = assert_refused(&format!("body 1, particle 1: y is {fault}"), |scene, body| {
            scene.set_positions(body, &centres).err()
        });
        assert_eq!(matches!(error, Error::OutOfRange { .. }), value.is_finite());
        assert!(
            matches!(error.element(), Some(Element::Particle { body, index: 1, .. }) if body.index() == 1)
        );
    }
}

#[test]
fn the_first_of_many_faults_is_named() {
    let mut centres = vec![[0.0; 3]; 200_000];
    centres[123_456..].fill([0.0, 0.0, f32::NAN]);
    assert_refused("body 2, particle 123456: z is NaN, which is not finite", |scene, _| {
        scene.add(Particles::new(&centres)).err()
    });
}

#[test]
fn radii_that_are_negative_not_finite_or_out_of_range() {
    for (value, fault) in [
        (-0.5, "-0.5, which is negative"),
        (f32::NAN, "NaN, which is not finite"),
        (2e18, "2e18, beyond the supported range of ±1e18"),
    ] {
        let particles = Particles::new(&[[0.0; 3]; 2]);
        let radii = [20.0, value];
        assert_refused(&format!("body 2, particle 1: radius is {fault}"), |scene, _| {
            scene.add(particles.clone().radii(&radii)).err()
        });
        assert_refused(&format!("body 2: radius is {fault}"), |scene, _| {
            scene.add(particles.clone().radius(value)).err()
        });
        assert_refused(&format!("body 1, particle 1: radius is {fault}"), |scene, body| {
            scene.set_radii(body, &radii).err()
        });
    }
}

#[test]
fn unequal_lengths() {
    assert_refused("body 2 has 3 vertices, but 2 radii were given", |scene, _| {
        scene.add(Particles::new(&[[0.0; 3]; 3]).radii(&[1.0; 2])).err()
    });
    assert_refused("body 1 has 2 vertices, but 3 positions were given", |scene, body| {
        scene.set_positions(body, &[[0.0; 3]; 3]).err()
    });
    assert_refused("body 1 has 2 vertices, but 0 radii were given", |scene, body| {
        scene.set_radii(body, &[]).err()
    });
}

#[test]
fn meshes_and_strands_with_bad_numbers_or_indices() {
    let mut vertices = [[0.0; 3]; 3];
    let beyond = "vertex 3 is out of range, since the body has 3 vertices";
    let error = assert_refused(&format!("body 2, triangle 1: {beyond}"), |scene, _| {
        scene.add(Mesh::new(&vertices, &[[0, 1, 2], [0, 3, 2]])).err()
    });
    assert!(matches!(error.element(), Some(Element::Triangle { index: 1, .. })));
    assert_refused(&format!("body 2, segment 0: {beyond}"), |scene, _| {
        scene.add(Strands::new(&vertices, &[[3, 0]])).err()
    });
    assert_refused(&format!("body 2, segment 0: {beyond}"), |scene, _| {
        scene.add(Mesh::new(&vertices, &[]).segments(&[[0, 3]])).err()
    });
    assert_refused("body 2: radius is -1, which is negative", |scene, _| {
        scene.add(Mesh::new(&vertices, &[[0, 1, 2]]).radius(-1.0)).err()
    });
    vertices[2][0] = f32::NAN;
    assert_refused("body 2, vertex 2: x is NaN, which is not finite", |scene, _| {
        scene.add(Mesh::new(&vertices, &[[0, 1, 2]])).err()
    });
}

#[test]
fn skins_and_periodic_boxes_that_make_no_sense() {
    assert_refused("the skin is -1.0, but must be from 0 to 1e18", |scene, _| scene.set_skin(-1.0).err());
    for (upper, text) in [(0.0, "0.0"), (f32::NAN, "NaN"), (2e18, "2e18")] {
        let message = format!("the periodic box runs from 0.0 to {text} in y, but must rise within ±1e18");
        assert_refused(&message, |scene, _| {
            scene.set_periodic_box(Some(PeriodicBox::new([0.0; 3], [9.0, upper, 9.0]))).err()
        });
    }
}

#[test]
fn more_rings_than_can_be_listed() {
    let cloth = Generator::new(Preset::Fold, 200_000).frame(0).unwrap();
    let filter = Filter::new().rings(100);
    for (engine, limit) in engines().into_iter().zip([1 << 28, 1 << 25]) {
        let mut scene = engine.scene();
        let body = scene.add(cloth.body(0.0)).unwrap();
        for error in [
            scene.add(cloth.body(0.0).filter(filter)).unwrap_err(),
            scene.set_filter(body, filter).unwrap_err(),
        ] {
            assert!(matches!(error, Error::TooManyRings { rings: 100, .. }) && !error.is_device_failure());
            assert_eq!(
                error.to_string(),
                format!("100 rings join more pairs of vertices than the limit of {limit}: ask for fewer")
            );
        }
    }
}

#[test]
fn a_body_of_another_scene() {
    let mut other = tangency::Engine::cpu().scene();
    let foreign = [(); 3].map(|()| add(&mut other, &[]).unwrap())[2];
    assert_refused("body 2 is not in this scene", |scene, _| scene.set_positions(foreign, &[]).err());
}

#[test]
fn margins_that_are_negative_or_not_finite() {
    for (margin, text) in [(-1.0, "-1.0"), (f32::NAN, "NaN"), (f32::INFINITY, "inf")] {
        let (message, query) =
            (format!("the margin is {text}, but must be from 0 to 1e18"), ContactQuery::new().margin(margin));
        assert_refused(&message, |scene, _| scene.contacts(&query).err());
        assert_refused(&message, |scene, _| scene.start_contacts(&query).wait().err());
    }
}

#[test]
fn boxes_that_are_inverted_or_not_finite() {
    let good = [[0.0; 3], [1.0; 3]];
    for engine in engines() {
        let mut broadphase = engine.broadphase();
        for (bad, message) in [
            ([[0.0, 2.0, 0.0], [1.0; 3]], "set 1, box 1: the lower corner lies above the upper one in y"),
            ([[0.0; 3], [1.0, 1.0, f32::NAN]], "set 1, box 1: z is NaN, which is not finite"),
            ([[-1e30, 0.0, 0.0], [1.0; 3]], "set 1, box 1: x is -1e30, beyond the supported range of ±1e18"),
        ] {
            let error = broadphase.pairs_between(&[good], &[good, bad], &PairQuery::new()).unwrap_err();
            assert_eq!(error.to_string(), message);
        }
        assert_eq!(*broadphase.pairs(&[good; 2], &PairQuery::new()).unwrap(), [[0, 1]]);
    }
}

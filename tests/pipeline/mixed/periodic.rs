//! Particles in periodic boxes.

use proptest::prelude::*;
use tangency::generate::Preset;
use tangency::{BodyKind, ContactQuery, Error, Mesh, Particles, PeriodicBox};

use super::model::{Model, Piece};
use super::strategies::{CELL, grain, length, model};
use super::verify::{Mirror, check};
use crate::support::{engines, seeded};

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn contacts_with_the_nearest_image_equal_brute_force(
        (mut model, margin) in grain().prop_flat_map(|grain| (model(grain), length(grain))),
        period in prop::array::uniform3(prop::option::weighted(0.7, prop_oneof![Just(7 * CELL), 7 * CELL..20 * CELL])),
    ) {
        for piece in &mut model.pieces {
            (piece.kind, piece.segments, piece.triangles) = (BodyKind::Particles, Vec::new(), Vec::new());
        }
        check(&Model { period, ..model }, margin);
    }
}

#[test]
fn particles_drift_through_the_faces_of_a_box_that_changes() {
    let mut model = Model::new([Piece::generated(Preset::Uniform, 1500, 0)]);
    let mut mirrors = engines().map(|engine| Mirror::new(&engine, &model));
    for (frame, side) in
        [(0, Some(65_536)), (30, Some(65_536)), (31, Some(65_536)), (31, Some(60_000)), (31, None)]
    {
        let moved = Piece::generated(Preset::Uniform, 1500, frame);
        let has_moved = moved.vertices != model.pieces[0].vertices;
        (model.pieces[0], model.period) = (moved, [side; 3]);
        let expected = model.contacts(100);
        for mirror in &mut mirrors {
            if has_moved {
                mirror.set_positions(&model, 0);
            }
            mirror.scene.set_periodic_box(model.periodic_box()).unwrap();
            mirror.check_contacts(&model, 100, &expected);
        }
    }
}

#[test]
fn a_box_too_small_for_one_nearest_image_gives_shifts() {
    for engine in engines() {
        let mut scene = engine.scene();
        scene.add(Particles::new(&[[0.5; 3], [0.5, 3.75, 0.5], [5.0; 3]]).radii(&[1.0, 0.5, 0.0])).unwrap();
        scene
            .set_periodic_box(Some(PeriodicBox::new([0.0; 3], [9.0, 4.0, 1.0]).axes([true, true, false])))
            .unwrap();
        let contacts = scene.contacts(&ContactQuery::new().margin(0.5)).unwrap();
        assert_eq!(contacts.shifts(), Some(&[[0, -1, 0]][..]));
        let contact = scene.contacts(&ContactQuery::new().margin(0.49)).unwrap().get(0).unwrap();
        assert_eq!((contact.gap(), contact.normal()), (Some(-0.75), Some([0.0, -1.0, 0.0])));
    }
}

#[test]
fn moving_meshes_are_refused_in_a_periodic_box_whichever_comes_first() {
    let (mesh, periodic) =
        (Mesh::new(&[[0.0; 3]; 3], &[[0, 1, 2]]), Some(PeriodicBox::new([0.0; 3], [1.0; 3])));
    for engine in engines() {
        let mut scene = engine.scene();
        let body = scene.add(mesh.clone()).unwrap();
        assert!(matches!(scene.set_periodic_box(periodic), Err(Error::Unsupported { .. })));
        scene.remove(body).unwrap();
        scene.set_periodic_box(periodic).unwrap();
        assert!(matches!(scene.add(mesh.clone()), Err(Error::Unsupported { .. })));
    }
}

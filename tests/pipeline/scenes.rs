//! Bodies, and what a contact says about them.

use tangency::generate::Preset;
use tangency::{ContactKind, ContactQuery, Particles};

use crate::oracle;
use crate::support::*;

#[test]
fn contacts_name_their_bodies_in_order() {
    for engine in broadphases() {
        let mut scene = engine.scene();
        let first = scene
            .add(Particles::new(&[[9.0, 0.0, 0.0], [0.0, 0.0, 1.0], [9.0, 1.0, 0.0]]).radius(0.75))
            .unwrap();
        scene.add(Particles::new(&[])).unwrap();
        let last = scene.add(Particles::new(&[[0.0, 0.0, 0.0]]).radii(&[0.5])).unwrap();

        let contacts = scene.contacts(&ContactQuery::new()).unwrap();
        let features: Vec<_> =
            contacts.iter().map(|c| [c.a(), c.b()].map(|side| (side.body(), side.index()))).collect();
        assert_eq!(features, [[(first, 0), (first, 2)], [(first, 1), (last, 0)]]);
        assert_eq!(pairs(&contacts), [[0, 2], [1, 3]]);

        let contact = contacts.get(1).unwrap();
        assert_eq!(
            (contact.kind(), contact.a().vertices(), contact.b().vertices()),
            (ContactKind::VertexVertex, &[1][..], &[0][..])
        );
        assert!((contact.gap().unwrap() + 0.25).abs() < 1e-6 && contact.normal().unwrap()[2] < -0.999_99);
        assert_eq!(contact.weights(), Some([[1.0, 0.0, 0.0]; 2]));
        assert_eq!(contacts.get(2), None);
    }
}

#[test]
fn a_scene_can_grow_and_reuse_results_of_any_size() {
    let spheres = generated(Preset::Mixed, 9000);
    for engine in broadphases() {
        let mut scene = engine.scene();
        for (bodies, margin, geometry) in
            [(0..10, 1.0, true), (10..3000, 0.05, false), (3000..9000, 0.0, true), (9000..9000, 0.02, false)]
        {
            add(&mut scene, &spheres[bodies.clone()]).unwrap();
            let contacts = scene.contacts(&ContactQuery::new().margin(margin).geometry(geometry)).unwrap();
            assert_pairs(&engine, &pairs(&contacts), &oracle::brute_force(&spheres[..bodies.end], margin));
            if geometry {
                assert_geometry(&contacts, &spheres, margin);
            } else {
                assert!(
                    contacts.geometry().is_none() && contacts.iter().all(|contact| contact.gap().is_none())
                );
            }
            scene.recycle(contacts);
        }
    }
}

#[test]
fn a_recycled_result_lends_its_memory() {
    for engine in broadphases() {
        let (mut scene, _) = scene_of(&engine, &generated(Preset::Uniform, 2000));
        let first = scene.contacts(&ContactQuery::new()).unwrap();
        let memory = first.keys().as_ptr();
        scene.recycle(first);
        assert_eq!(scene.contacts(&ContactQuery::new()).unwrap().keys().as_ptr(), memory);
    }
}

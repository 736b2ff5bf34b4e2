//! A GPU frame leaves out the work that earlier ones did not need. One that does need it is repeated.

use tangency::generate::Preset;
use tangency::{ContactQuery, UpdatePolicy};

use crate::oracle::{self, Sphere};
use crate::support::*;

const COUNT: usize = 6000;

/// Runs steady frames, and then two of the changed scene.
fn assert_one_frame_adapts(change: impl FnOnce(&mut [Sphere])) {
    let mut spheres = generated(Preset::Uniform, COUNT);
    let (mut scene, body) = scene_of(&gpu(), &spheres);
    scene.set_update_policy(UpdatePolicy::Rebuild);
    let mut waits_for = |spheres: &[Sphere]| {
        scene.rebuild();
        scene.set_positions(body, &centres(spheres)).unwrap();
        scene.set_radii(body, &spheres.iter().map(|sphere| sphere[3]).collect::<Vec<_>>()).unwrap();
        let contacts = scene.contacts(&ContactQuery::new()).unwrap();
        assert_pairs(&gpu(), &pairs(&contacts), &oracle::brute_force(spheres, 0.0));
        assert_geometry(&contacts, spheres, 0.0);
        contacts.stats().device_waits()
    };
    assert_eq!([(); 2].map(|()| waits_for(&spheres))[1], 1);
    change(&mut spheres);
    assert!(waits_for(&spheres) > 1);
    assert_eq!(waits_for(&spheres), 1);
}

#[test]
fn morton_codes_get_longer() {
    assert_one_frame_adapts(|spheres| {
        spheres.iter_mut().step_by(2).for_each(|sphere| *sphere = sphere.map(|value| value * 1e-4));
    });
}

#[test]
fn a_traversal_outgrows_its_budget() {
    // It is the first leaf and the last particle, so its traversal is long and no row is.
    assert_one_frame_adapts(|spheres| spheres[COUNT - 1] = [0.0, 0.0, 0.0, 2.0]);
}

#[test]
fn a_particle_gets_a_long_row_of_contacts() {
    assert_one_frame_adapts(|spheres| spheres[0] = [0.5, 0.5, 0.5, 0.14]);
}

#[test]
fn there_are_more_contacts_than_were_read_ahead() {
    assert_one_frame_adapts(|spheres| spheres.iter_mut().for_each(|sphere| sphere[3] *= 1.1));
}

//! The benchmark scenes are what they are said to be.

use tangency::generate::{Generator, Preset};
use tangency::glam::Vec3;
use tangency::{ContactQuery, Engine};

use crate::support::*;

#[test]
fn scenes_have_two_contacts_a_particle_and_their_span_of_radii() {
    for (preset, span) in [(Preset::Uniform, 1.0), (Preset::Mixed, 30.0), (Preset::Clustered, 1000.0)] {
        let spheres = generated(preset, 100_000);
        let contacts = scene_of(&Engine::cpu(), &spheres).0.contacts(&ContactQuery::new()).unwrap().len();
        assert!((185_000..215_000).contains(&contacts), "{preset:?}: {contacts}");
        let radii = spheres.iter().map(|sphere| sphere[3]);
        let found = radii.clone().fold(0.0, f32::max) / radii.fold(1.0, f32::min);
        assert!((found / span - 1.0).abs() < 0.01, "{preset:?}: {found}");
    }
}

#[test]
fn a_seed_picks_the_scene() {
    let scene = |seed| Generator::new(Preset::Clustered, 1000).seed(seed).frame(0).unwrap();
    assert_eq!(scene(1), scene(1));
    assert_ne!(scene(1), scene(2));
}

#[test]
fn particles_drift_up_to_a_fifth_of_their_radius_a_frame() {
    let [before, after] = [3, 4].map(|frame| Generator::new(Preset::Mixed, 2000).frame(frame).unwrap());
    assert_eq!(before.radii(), after.radii());
    let steps =
        before.positions().iter().zip(after.positions()).map(|(&a, &b)| Vec3::from(a).distance(b.into()));
    let furthest = steps.zip(before.radii().unwrap()).map(|(step, radius)| step / radius).fold(0.0, f32::max);
    assert!((0.19..0.2001).contains(&furthest), "{furthest}");
}

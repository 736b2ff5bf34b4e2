//! Compiling kernels ahead of a query.

use std::collections::HashSet;

use tangency::generate::Preset;
use tangency::{
    BodyKind, Boxes, ContactQuery, Contacts, Engine, Filter, OrientedBox, Particles, PeriodicBox, Scene,
};

use crate::support::*;

fn kernels(contacts: &Contacts) -> impl Iterator<Item = String> {
    contacts.stats().kernel_times().map(|(name, _)| name.to_owned())
}

#[test]
fn warming_up_runs_the_kernels_of_a_first_frame_of_an_update_and_of_the_pair_cache() {
    let (spheres, query) = (generated(Preset::Uniform, 300), ContactQuery::new());
    for periodic in [None, Some(PeriodicBox::new([0.0; 3], [1.0; 3]).axes([true, false, true]))] {
        let (mut scene, body) = scene_of(&gpu(), &spheres);
        scene.set_periodic_box(periodic).unwrap();
        let timed = |scene: &mut Scene| {
            scene.set_kernel_timing(true);
            scene.contacts(&query).unwrap()
        };
        let mut warmed = HashSet::new();
        scene.warm_up(|miniature| warmed.extend(kernels(&timed(miniature)))).unwrap();
        assert_eq!(warmed.is_empty(), !gpu().adapter().unwrap().has_timestamps());
        let mut centres = centres(&spheres);
        for frame in 0..8 {
            let cold: Vec<_> = kernels(&timed(&mut scene)).filter(|name| !warmed.contains(name)).collect();
            assert!(cold.is_empty(), "{cold:?}");
            centres[frame] = [0.5; 3];
            scene.set_positions(body, &centres).unwrap();
        }
    }
}

#[test]
fn the_miniature_stays_small_and_the_cpu_needs_none() {
    let seen_by = |engine: &Engine| {
        let (mut scene, mut kinds) = (engine.scene(), Vec::new());
        for world in 0..100 {
            scene.add(Particles::new(&[[0.0; 3]]).filter(Filter::new().world(world))).unwrap();
        }
        scene.add(Boxes::new(&[OrientedBox::new([0.0; 3], [1.0; 3])])).unwrap();
        scene.warm_up(|miniature| kinds = miniature.bodies().map(|body| body.kind()).collect()).unwrap();
        // Boxes cannot be sampled, which is for the real query to say.
        scene.warm_up_sampling(&ContactQuery::new()).unwrap();
        kinds
    };
    assert_eq!(
        seen_by(&gpu()),
        [BodyKind::Particles, BodyKind::Particles, BodyKind::Particles, BodyKind::Boxes]
    );
    assert_eq!(seen_by(&Engine::cpu()), []);
}

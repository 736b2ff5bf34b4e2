//! The classic broadphases, beyond the tests that they share with the tree.

use fastrand::Rng;
use tangency::generate::{Generator, Preset};
use tangency::{
    Baseline, Cast, ContactQuery, Engine, Error, Filter, HitQuery, Particles, PeriodicBox, Sampler,
    SweepQuery,
};

use crate::support::*;

#[test]
fn moving_filtered_bodies_give_the_trees_contacts_and_pair_tests() {
    for (seed, preset) in (0..12).zip(PARTICLES.into_iter().cycle()) {
        let mut random = Rng::with_seed(seed);
        let generators =
            [0, 1, 2, 3].map(|body| Generator::new(preset, random.usize(1..900)).seed(seed + body / 2));
        let filters = [(); 4].map(|()| {
            let filter =
                Filter::new().layer(random.u32(1..4)).mask(random.u32(1..4)).world(random.u32(..4) / 3);
            filter.fixed(random.u8(..3) == 0).self_collision(random.bool())
        });
        let run = |engine: Engine| {
            let mut scene = engine.scene();
            let ids = [0, 1, 2, 3].map(|body| {
                scene.add(generators[body].frame(0).unwrap().body(0.0).filter(filters[body])).unwrap()
            });
            // Small steps keep an order by insertion, and a leap gives it up.
            [0, 1, 2, 200, 201].map(|frame| {
                for (id, generator) in ids.into_iter().zip(&generators) {
                    scene.set_positions(id, generator.frame(frame).unwrap().positions()).unwrap();
                }
                let contacts = scene.contacts(&ContactQuery::new().margin(0.01)).unwrap();
                (contacts.keys().to_vec(), contacts.stats().pair_tests())
            })
        };
        let expected = run(Engine::cpu());
        assert!(Baseline::all().all(|baseline| run(Engine::baseline(baseline)) == expected), "{seed}");
    }
}

#[test]
fn a_baseline_keeps_the_limit_and_refuses_what_needs_the_tree() {
    for baseline in Baseline::all() {
        let (mut scene, query) = (Engine::baseline(baseline).scene(), ContactQuery::new());
        scene.add(Particles::new(&[[0.0; 3]; 5]).radius(1.0)).unwrap();
        assert_eq!(scene.contacts(&query.clone().max_contacts(10)).unwrap().len(), 10);
        assert!(matches!(scene.contacts(&query.clone().max_contacts(9)), Err(Error::TooManyContacts { .. })));

        let mut errors = vec![
            scene.sweep(&SweepQuery::new()).unwrap_err(),
            scene.sample(&query, &mut Sampler::new(5)).unwrap_err(),
            scene.cast(&[Cast::ray([0.0; 3], [1.0; 3])], &HitQuery::first()).unwrap_err(),
        ];
        scene.set_periodic_box(Some(PeriodicBox::new([0.0; 3], [9.0; 3]))).unwrap();
        errors.push(scene.contacts(&query).unwrap_err());
        scene.set_periodic_box(None).unwrap();
        scene.add(Generator::new(Preset::Fold, 10).frame(0).unwrap().body(0.0)).unwrap();
        errors.push(scene.contacts(&query).unwrap_err());
        assert!(errors.iter().all(|error| matches!(error, Error::Unsupported { .. })), "{errors:?}");
    }
}

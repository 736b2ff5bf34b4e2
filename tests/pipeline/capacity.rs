//! Output that outgrows its buffers, and the limits on it. `full_size` has the large forms.

use tangency::generate::Preset;
use tangency::{ContactQuery, Engine, Error, PairQuery, wgpu};

use crate::oracle::{self, Sphere};
use crate::support::*;

#[test]
fn output_grows_and_keeps_its_room() {
    let spheres = generated(Preset::Uniform, 10_000);
    let (mut scene, _) = scene_of(&gpu(), &spheres);
    let query = ContactQuery::new().margin(0.1);
    let expected = oracle::brute_force(&spheres, 0.1);
    let [first, second] = [(); 2].map(|()| scene.contacts(&query).unwrap());
    assert_pairs(&gpu(), &pairs(&first), &expected);
    assert_pairs(&gpu(), &pairs(&second), &expected);
    assert!(first.stats().device_waits() > 2);
    assert_eq!((second.stats().device_waits(), second.stats().buffers_allocated()), (1, 0));
}

#[test]
fn a_scene_that_fills_a_binding_is_paged() {
    for preset in PARTICLES {
        let spheres = generated(preset, 16_384);
        let contacts = check_on(&cramped_gpu(), &spheres, 0.0, &oracle::brute_force(&spheres, 0.0));
        assert!(contacts.stats().pages() >= 3);
        assert_eq!(
            contacts.stats().pair_tests(),
            check_on(&gpu(), &spheres, 0.0, &pairs(&contacts)).stats().pair_tests()
        );
    }
}

#[test]
fn one_leaf_whose_contacts_fill_several_pages() {
    let mut spheres = generated(Preset::Uniform, 12_000);
    spheres[..4].fill([-0.5, -0.5, -0.5, 4.0]);
    check_on(&cramped_gpu(), &spheres, 0.0, &oracle::brute_force(&spheres, 0.0));
}

#[test]
fn unordered_pages_hold_the_same_contacts() {
    let spheres = generated(Preset::Mixed, 12_000);
    for engine in [Engine::cpu(), gpu(), cramped_gpu()] {
        let contacts = scene_of(&engine, &spheres).0.contacts(&ContactQuery::new().ordered(false)).unwrap();
        assert_geometry(&contacts, &spheres, 0.0);
        let mut found = pairs(&contacts);
        found.sort_unstable();
        assert_pairs(&engine, &found, &oracle::brute_force(&spheres, 0.0));
    }
}

#[test]
fn work_items_grow_and_are_paged_even_without_contacts() {
    // Thin slabs: every leaf's box meets most others, yet no two boxes touch.
    let slab = |i: usize| {
        let (x, y) = ((i * 7919 % 10_000) as f32 / 1e4, i as f32 * 1e-9);
        [[x - 1.0, y, 0.0], [x + 1.0, y, 1.0]]
    };
    let slabs: Vec<_> = (0..10_000).map(slab).collect();
    for engine in [Engine::cpu(), gpu(), cramped_gpu()] {
        let pairs = engine.broadphase().pairs(&slabs, &PairQuery::new()).unwrap();
        assert!(pairs.is_empty());
        assert!(engine.adapter().is_none() || pairs.stats().device_waits() > 1);
    }
}

/// Groups in which one sphere after another parts from the rest, so that most leaves hold one.
fn lopsided(groups: usize) -> Vec<Sphere> {
    let group = |group: usize| {
        let corner = [group % 16, group / 16 % 16, group / 256].map(|cell| cell as f32);
        (0..48).map(move |i| {
            let mut sphere = [corner[0], corner[1], corner[2], 1e-4];
            sphere[i % 3] += 0.5f32.powi(1 + i as i32 / 3);
            sphere
        })
    };
    (0..groups).flat_map(group).collect()
}

#[test]
fn a_tree_with_more_leaves_than_expected_is_built_again() {
    let spheres = lopsided(300);
    let [_, on_gpu] = check_against_brute_force(&spheres, 0.0);
    assert!(on_gpu.stats().device_waits() > 2);

    let error = scene_of(&cramped_gpu(), &spheres).0.contacts(&ContactQuery::new()).unwrap_err();
    assert!(matches!(error, Error::TooLarge { what: "tree leaves", .. }), "{error}");
}

#[test]
fn the_limit_counts_contacts_exactly() {
    let spheres = generated(Preset::Uniform, 12_000);
    let count = oracle::brute_force(&spheres, 0.0).len() as u64;
    for engine in [Engine::cpu(), gpu(), cramped_gpu()] {
        let (mut scene, _) = scene_of(&engine, &spheres);
        for limit in [0, count - 1] {
            let error = scene.contacts(&ContactQuery::new().max_contacts(limit)).unwrap_err();
            assert!(
                matches!(error, Error::TooManyContacts { limit: named, .. } if named == limit),
                "{error}"
            );
        }
        for limit in [count, u64::MAX] {
            assert_eq!(scene.contacts(&ContactQuery::new().max_contacts(limit)).unwrap().len() as u64, count);
        }
    }
}

#[test]
fn borderline_pairs_count_towards_the_limit_only_if_they_touch() {
    let row = |radius| (0..12_000).map(|i| [i as f32, 0.0, 0.0, radius]).collect::<Vec<_>>();
    for engine in [Engine::cpu(), gpu(), cramped_gpu()] {
        let within = |radius, limit| {
            scene_of(&engine, &row(radius)).0.contacts(&ContactQuery::new().max_contacts(limit))
        };
        assert!(within(0.5f32.next_down(), 0).unwrap().is_empty());
        assert!(matches!(within(0.5, 11_998), Err(Error::TooManyContacts { .. })));
    }
}

/// Going on would take 45 billion contacts, so these end only if they stop early.
#[test]
fn a_hopeless_query_stops_at_the_limit() {
    for engine in engines() {
        let (mut scene, _) = scene_of(&engine, &vec![[1.0, 2.0, 3.0, 1.0]; 300_000]);
        let error = scene.contacts(&ContactQuery::new().max_contacts(1000)).unwrap_err();
        assert!(matches!(error, Error::TooManyContacts { .. }), "{error}");
        let boxes = vec![[[0.0; 3], [1.0; 3]]; 300_000];
        let error = engine.broadphase().pairs(&boxes, &PairQuery::new().max_pairs(1000)).unwrap_err();
        assert!(matches!(error, Error::TooManyContacts { .. }), "{error}");
    }
}

#[test]
fn a_scene_too_large_for_the_device_is_refused_and_the_rest_kept() {
    let engine = cramped_gpu();
    assert_eq!(engine.adapter().unwrap().max_particles(), 16_384);
    let (mut scene, _) = scene_of(&engine, &[[0.0, 0.0, 0.0, 1.0]; 2]);
    let error = add(&mut scene, &generated(Preset::Uniform, 16_383)).unwrap_err();
    assert_eq!(error.to_string(), "too large for the device: 16385 particles, where at most 16384 fit");
    assert_eq!(pairs(&scene.contacts(&ContactQuery::new()).unwrap()), [[0, 1]]);

    let error = engine.broadphase().pairs(&vec![[[0.0; 3]; 2]; 11_000], &PairQuery::new()).unwrap_err();
    assert!(matches!(error, Error::TooLarge { what: "boxes", needed: 11_000, limit: 10_922, .. }), "{error}");
}

#[test]
fn a_device_with_too_low_limits_is_refused() {
    let limits = wgpu::Limits { max_compute_invocations_per_workgroup: 128, ..Default::default() };
    let (device, queue) = open_device(limits, wgpu::Features::empty());
    let error = Engine::from_wgpu(device, queue).unwrap_err();
    assert!(error.is_device_failure() && error.to_string().contains("128 invocations"), "{error}");
}

#[test]
fn the_limit_counts_only_the_contacts_in_a_region() {
    let spheres = generated(Preset::Uniform, 12_000);
    for engine in broadphases().chain([cramped_gpu()]) {
        let (mut scene, _) = scene_of(&engine, &spheres);
        for upper in [0.45, 0.9] {
            let query = ContactQuery::new().region([0.4; 3], [upper; 3]);
            let expected = pairs(&scene.contacts(&query).unwrap());
            let count = expected.len() as u64;
            assert_pairs(
                &engine,
                &pairs(&scene.contacts(&query.clone().max_contacts(count)).unwrap()),
                &expected,
            );
            let error = scene.contacts(&query.max_contacts(count - 1)).unwrap_err();
            assert!(matches!(error, Error::TooManyContacts { .. }), "{error}");
        }
    }
}

//! Sampled contacts.

use std::time::Duration;

use tangency::generate::{Generator, Preset};
use tangency::{ContactQuery, Error, ResidentContacts, Sampler, SamplingMethod, Scene};

use super::{assert_keys, keys, positions, steady_frame};
use crate::caller::{download, whole_frame};
use crate::shapes::rows;
use crate::support::gpu;

/// A scene, its query, its contacts and how many pair tests they take.
struct Case(Scene, ContactQuery, Vec<[u32; 3]>, u64);

fn cases() -> [Case; 2] {
    [(Preset::Uniform, 0.0), (Preset::Fold, 0.03)].map(|(preset, margin)| {
        let (mut scene, query) = (gpu().scene(), ContactQuery::new().margin(margin));
        scene.add(Generator::new(preset, 3000).frame(0).unwrap().body(0.0)).unwrap();
        let mut all = scene.resident_sample(&query, &Sampler::new(u64::MAX), 1).unwrap();
        let status = steady_frame(&mut scene, &mut all);
        let expected = rows(&scene.contacts(&query).unwrap());
        assert_keys(&keys(&all, &status), &expected);
        assert_eq!(status.estimate(), status.needed() as f32);
        Case(scene, query, expected, status.stats().pair_tests())
    })
}

fn sampled(scene: &Scene, query: &ContactQuery, budget: u64, seed: u64) -> ResidentContacts {
    scene.resident_sample(query, &Sampler::new(budget).seed(seed), 60_000).unwrap()
}

#[test]
fn a_budget_is_kept_every_contact_is_real_and_the_estimate_has_no_bias() {
    const FRAMES: usize = 60;
    for Case(mut scene, query, expected, tests) in cases() {
        let mut contacts = sampled(&scene, &query, tests / 4, 1);
        let (mut estimates, mut spent, mut ever) = (Vec::new(), 0, std::collections::HashSet::new());
        for _ in 0..FRAMES {
            let status = whole_frame(&mut scene, &mut contacts);
            let seen = keys(&contacts, &status);
            assert!(status.stats().pair_tests() <= tests / 4 && seen.is_sorted_by_key(|key| key.pair));
            assert!(seen.iter().all(|key| key.is_borderline || expected.binary_search(&key.pair).is_ok()));
            let sum: f64 = download::<f32>(contacts.sample_weights().unwrap())[..seen.len()]
                .iter()
                .map(|&weight| f64::from(weight))
                .sum();
            assert!((sum - f64::from(status.estimate())).abs() <= 1e-5 * sum);
            estimates.push(sum);
            spent += status.stats().pair_tests();
            ever.extend(seen.iter().map(|key| key.pair));
        }
        let mean = estimates.iter().sum::<f64>() / FRAMES as f64;
        let error =
            estimates.iter().map(|estimate| (estimate - mean).powi(2)).sum::<f64>().sqrt() / FRAMES as f64;
        assert!(
            (mean - expected.len() as f64).abs() < 3.0 * error && error < 0.05 * mean,
            "{mean} ± {error}, {}",
            expected.len()
        );
        assert!(
            spent > FRAMES as u64 * tests / 5 && ever.len() > expected.len() * 99 / 100,
            "{spent} {}",
            ever.len()
        );
    }
}

#[test]
fn the_history_finds_a_small_region_of_contact_and_keeps_it() {
    // No two of these touch, though their AABBs do, until the first few hundred are pressed together.
    let place = |at: usize, spacing: f32| {
        let [x, y, z] = [at % 20, at / 20 % 20, at / 400].map(|place| place as f32);
        [x + 0.5 * (y + z), 0.866 * y + 0.289 * z, 0.816 * z].map(|along| along * spacing)
    };
    let apart: Vec<_> = (0..8000).map(|at| place(at, 1.2)).collect();
    let pressed: Vec<_> = (0..8000)
        .map(|at| if at < 400 { place(at, 0.98).map(|along| along - 30.0) } else { apart[at] })
        .collect();
    let (mut scene, query) = (gpu().scene(), ContactQuery::new());
    let sand = scene.add(tangency::Particles::new(&apart).radius(0.5)).unwrap();
    let mut whole = sampled(&scene, &query, u64::MAX, 0);
    let tests = whole_frame(&mut scene, &mut whole).stats().pair_tests();
    let mut contacts = sampled(&scene, &query, tests / 4, 2);
    assert!((0..4).all(|_| whole_frame(&mut scene, &mut contacts).needed() == 0));
    contacts.set_positions(sand, positions(&pressed));
    let found: Vec<_> = (0..40).map(|_| whole_frame(&mut scene, &mut contacts).needed()).collect();
    scene.set_positions(sand, &pressed).unwrap();
    let all = scene.contacts(&query).unwrap().len() as u64;
    assert!(found[0] < all / 2 && found[30..].iter().sum::<u64>() > 9 * all, "{found:?} of {all}");
}

#[test]
fn a_seed_gives_the_same_frames_on_every_driver() {
    let digests = cases().map(|Case(mut scene, query, expected, tests)| {
        [1, 2].map(|seed| {
            let (mut contacts, mut digest) = (sampled(&scene, &query, tests / 8, seed), 0u32);
            for _ in 0..12 {
                let status = whole_frame(&mut scene, &mut contacts);
                let real = keys(&contacts, &status)
                    .into_iter()
                    .filter(|key| expected.binary_search(&key.pair).is_ok());
                let words = real.flat_map(|key| key.pair).chain([status.stats().pair_tests() as u32]);
                digest = words.fold(digest, |digest, word| digest.wrapping_mul(31).wrapping_add(word));
            }
            digest
        })
    });
    // `scripts/test-drivers` holds each driver to the same digests.
    assert_eq!(digests, [[2_885_509_571, 3_391_190_141], [3_483_128_393, 1_741_535_460]]);
}

#[test]
fn the_hosts_positions_do_not_matter() {
    let body = Generator::new(Preset::Uniform, 3000).frame(0).unwrap();
    let far: Vec<_> = body.positions().iter().map(|at| at.map(|along| along + 500.0)).collect();
    let mut scene = gpu().scene();
    let sand = scene.add(tangency::Particles::new(&[[0.0; 3]; 3000]).radii(body.radii().unwrap())).unwrap();
    let mut contacts = sampled(&scene, &ContactQuery::new(), 20_000, 1);
    contacts.set_positions(sand, positions(&far));
    let status = whole_frame(&mut scene, &mut contacts);
    scene.set_positions(sand, &far).unwrap();
    assert_keys(&keys(&contacts, &status), &rows(&scene.contacts(&ContactQuery::new()).unwrap()));
}

#[test]
fn samplers_that_need_the_host_are_refused() {
    for sampler in [Sampler::timed(Duration::from_millis(1)), Sampler::new(9).method(SamplingMethod::Pairs)] {
        assert!(matches!(
            gpu().scene().resident_sample(&ContactQuery::new(), &sampler, 9),
            Err(Error::Unsupported { .. })
        ));
    }
}

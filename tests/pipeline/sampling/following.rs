//! What sampling by blocks finds over many frames.

use tangency::generate::{Generator, Preset};
use tangency::{ContactQuery, Engine, Sampler, SamplingMethod, Strands};

use super::{fold, sample_twins, still};
use crate::recall::assert_sound;
use crate::support::*;

/// Each frame's recall, with so much of its exact pair tests.
fn recalls(generator: &Generator, margin: f32, share: f64, frames: u32) -> Vec<f64> {
    let (mut scene, query, mut sampler) =
        (Engine::cpu().scene(), ContactQuery::new().margin(margin), Sampler::new(0));
    let body = scene.add(generator.frame(0).unwrap().body(0.0)).unwrap();
    let recall = |frame| {
        scene.set_positions(body, generator.frame(frame).unwrap().positions()).unwrap();
        let exact = scene.contacts(&query).unwrap();
        sampler.set_budget((share * exact.stats().pair_tests() as f64) as u64);
        let sampled = scene.sample(&query, &mut sampler).unwrap();
        assert_sound(&sampled, &exact, sampler.budget());
        sampled.len() as f64 / exact.len() as f64
    };
    (0..frames).map(recall).collect()
}

fn assert_moving_fold_is_followed(frames: u32) {
    let (generator, margin) = fold(200_000, 0.16);
    let recalls = recalls(&generator, margin, 0.25, frames);
    assert!(recalls[10..].iter().all(|&recall| recall >= 0.95), "{recalls:.3?}");
}

#[test]
fn moving_cloth_is_followed_with_a_quarter_of_the_tests() {
    assert_moving_fold_is_followed(20);
}

#[test]
#[ignore = "heavy: run by scripts/test --full"]
fn moving_cloth_is_followed_for_long() {
    assert_moving_fold_is_followed(100);
}

#[test]
fn recall_keeps_up_with_the_budget_from_the_first_frame() {
    for (generator, margin) in [fold(20_000, 0.6), (Generator::new(Preset::Uniform, 100_000), 0.0)] {
        for share in [0.02, 0.1, 0.25, 0.5] {
            let recalls = recalls(&generator, margin, share, 4);
            assert!(recalls.iter().all(|&recall| recall >= 0.85 * share), "{share}: {recalls:.3?}");
        }
    }
}

#[test]
fn still_cloth_is_found_whole_with_twice_its_contacts_a_frame() {
    let (generator, margin) = fold(4000, 0.6);
    assert!(still(&generator, margin).frames_to_find_all(SamplingMethod::Blocks).is_some());
}

#[test]
fn a_new_contact_anywhere_is_found_within_the_stated_number_of_frames() {
    // Most of the budget goes to a dense half, and in the other the pairs are all near misses.
    let mut spheres = generated(Preset::Uniform, 4000);
    let first_pair = spheres.len();
    for index in 0..2000 {
        let [x, y, z] = [index % 10, index / 10 % 20, index / 200].map(|cell| 2.0 + 0.1 * cell as f32);
        spheres.extend([[x, y, z, 0.01], [x + 0.015, y + 0.015, z + 0.015, 0.01]]);
    }
    for (seed, share) in [(0, 0.1), (1, 0.25), (2, 0.6)] {
        let ((mut scene, body), query) = (scene_of(&Engine::cpu(), &spheres), ContactQuery::new());
        let budget = (share * scene.contacts(&query).unwrap().stats().pair_tests() as f64) as u64;
        let (mut sampler, mut centres) = (Sampler::new(budget).seed(seed), centres(&spheres));
        let mut frame = |centres: &[[f32; 3]]| {
            scene.set_positions(body, centres).unwrap();
            scene.sample(&query, &mut sampler).unwrap()
        };
        for round in 0..4 {
            let stated = (0..50).map(|_| frame(&centres).estimate().unwrap().found_within_frames());
            let frames = stated.skip(round * 3).flatten().next().unwrap();
            assert!(frames as f64 <= 15.0 / share, "{frames}");
            // So far apart that finding one leads to no other.
            let mut missing: Vec<_> = (round..2000).step_by(131).map(|pair| first_pair + 2 * pair).collect();
            missing.iter().for_each(|&first| centres[first + 1] = centres[first]);
            for _ in 0..frames {
                let sampled = frame(&centres);
                missing.retain(|&first| sampled.keys().iter().all(|key| key.a() as usize != first));
            }
            assert_eq!(missing, [0; 0]);
        }
    }
}

#[test]
fn no_number_of_frames_is_stated_while_one_block_is_too_large_even_before_it_is_seen() {
    let mut spheres = generated(Preset::Uniform, 6000);
    spheres[0] = [0.1, 0.1, 0.1, 0.4];
    let mut scene = scene_of(&Engine::cpu(), &spheres).0;
    for seed in 0..10 {
        let mut sampler = Sampler::new(500).seed(seed);
        let mut stated =
            (0..30).map(|_| scene.sample(&ContactQuery::new(), &mut sampler).unwrap().estimate());
        assert!(stated.all(|estimate| estimate.unwrap().found_within_frames().is_none()));
    }
}

#[test]
fn contacts_are_kept_in_blocks_that_are_subsampled() {
    // All AABBs meet, and few strands do.
    let mut random = fastrand::Rng::with_seed(1);
    let ends: Vec<_> = (0..300).map(|end| [0; 3].map(|_| (end % 2) as f32 + 0.4 * random.f32())).collect();
    let segments: Vec<_> = (0..150).map(|strand| [2 * strand, 2 * strand + 1]).collect();
    let [mut cpu, mut gpu] = engines().map(|engine| {
        let mut scene = engine.scene();
        scene.add(Strands::new(&ends, &segments).radius(0.002)).unwrap();
        scene
    });
    let ([mut first, mut second], query) = ([4000; 2].map(Sampler::new), ContactQuery::new());
    let frames =
        [(); 30].map(|()| sample_twins([(&mut cpu, &mut first), (&mut gpu, &mut second)], &query).len());
    let exact = cpu.contacts(&query).unwrap().len();
    assert!(
        exact > 100 && frames.is_sorted() && frames[0] < exact / 2 && frames[29] == exact,
        "{frames:?} {exact}"
    );
}

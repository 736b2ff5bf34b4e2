//! Sampling pair by pair.

use tangency::generate::{Generator, Preset};
use tangency::{ContactQuery, Engine, Error, Filter, Particles, PeriodicBox, Sampler, SamplingMethod};

use super::{fold, pile_in_a_gas, play, sample_twins, still};
use crate::recall::{assert_sound, by_pairs, plain};
use crate::support::*;

#[test]
fn a_seed_gives_the_same_real_contacts_on_both_backends_for_30_frames() {
    let (cloth, margin) = fold(4000, 0.3);
    for (generator, margin) in [(cloth, margin), (Generator::new(Preset::Mixed, 8000), 0.0)] {
        let frames = play(&generator, margin, &by_pairs(9000).seed(5), 30);
        assert!(frames.iter().all(|frame| frame.len() > 500 && !frame.estimate().unwrap().is_exact()));
        assert!(frames[29].len() > frames[0].len());
        // Buffers grow only as the contacts do.
        assert!(frames.iter().filter(|frame| frame.stats().buffers_allocated() == 0).count() > 20);
        assert_ne!(play(&generator, margin, &by_pairs(9000).seed(6), 1)[0].keys(), frames[0].keys());
    }
}

#[test]
fn each_part_adds_to_what_is_found() {
    let (generator, margin) = fold(6000, 0.3);
    let alone = plain(by_pairs(20_000), false);
    let within_leaves = alone.clone().hierarchy(true);
    let biased = within_leaves.clone().bias(true);
    let descending = biased.clone().descent(true);
    let samplers = [alone, within_leaves, biased, descending.clone(), descending.active_pairs(true)];
    let found = samplers.map(|sampler| play(&generator, margin, &sampler, 3)[2].len());
    assert!(found.is_sorted_by(|a, b| 3 * a < 2 * b), "{found:?}");
}

#[test]
fn the_exact_answer_is_returned_when_it_fits_and_only_then() {
    let (cloth, margin) = fold(3000, 0.6);
    for (generator, margin) in [(cloth, margin), (Generator::new(Preset::Uniform, 5000), 0.0)] {
        let is_exact = |budget| play(&generator, margin, &by_pairs(budget), 1).remove(0);
        let tests = is_exact(u64::MAX).stats().pair_tests();
        assert!(tests.abs_diff(still(&generator, margin).exact.stats().pair_tests()) <= tests / 10_000);
        for (budget, expected) in [(tests, true), (tests - 1, false), (11, false), (1, false), (0, false)] {
            assert_eq!(is_exact(budget).estimate().unwrap().is_exact(), expected, "{budget}");
        }
    }
    let empty = Engine::cpu().scene().sample(&ContactQuery::new(), &mut by_pairs(0)).unwrap();
    assert!(empty.estimate().is_some_and(|estimate| estimate.is_exact() && estimate.high() == 0));
}

#[test]
fn spray_far_from_the_rest_does_not_keep_the_exact_answer_from_fitting() {
    let mut spheres = generated(Preset::Uniform, 19_000);
    for (index, sphere) in spheres.iter_mut().enumerate() {
        let place = |x: f32| if index < 120 { 5.0 + 10.0 * x } else { x };
        *sphere = [place(sphere[0]), place(sphere[1]), place(sphere[2]), 1e-3];
    }
    for engine in engines() {
        let sampled = scene_of(&engine, &spheres).0.sample(&ContactQuery::new(), &mut by_pairs(100)).unwrap();
        assert!(sampled.estimate().unwrap().is_exact());
    }
}

#[test]
fn a_paged_exact_answer_fits_too_and_a_budget_beyond_the_device_is_refused() {
    let spheres = generated(Preset::Uniform, 8000);
    let (mut scene, _) = scene_of(&cramped_gpu(), &spheres);
    let query = ContactQuery::new().margin(0.03);
    let all = scene.sample(&query, &mut by_pairs(1 << 20)).unwrap();
    assert_pairs(&gpu(), &pairs(&all), &crate::oracle::brute_force(&spheres, 0.03));
    assert!(all.stats().pages() > 1 && all.estimate().unwrap().is_exact());
    assert_sound(&scene.sample(&query, &mut by_pairs(5000)).unwrap(), &all, 5000);
    assert!(matches!(scene.sample(&query, &mut by_pairs(50_000)), Err(Error::TooLarge { .. })));
}

#[test]
fn still_cloth_is_found_whole_with_twice_its_contacts_a_frame() {
    let (generator, margin) = fold(4000, 0.6);
    assert!(still(&generator, margin).frames_to_find_all(SamplingMethod::Pairs).is_some());
}

fn assert_intervals_hold(count: usize, budgets: [u64; 2]) {
    let (cloth, margin) = fold(count, 0.3);
    for (generator, margin) in [(cloth, margin), (Generator::new(Preset::Mixed, 5 * count), 0.0)] {
        let mut still = still(&generator, margin);
        for sampler in budgets.map(by_pairs) {
            let (held, _) = still.intervals(200, &sampler);
            println!("{generator:?}, budget {}: {held} of 200", sampler.budget());
            assert!(held >= 180);
        }
    }
}

#[test]
fn the_interval_holds_the_true_count_for_nine_seeds_in_ten() {
    assert_intervals_hold(3000, [300, 20_000]);
}

#[test]
fn one_small_pile_is_estimated_and_then_followed() {
    let (mut scene, query) = (Engine::cpu().scene(), ContactQuery::new());
    scene.add(Particles::new(&pile_in_a_gas()).radius(0.001)).unwrap();
    let count = scene.contacts(&query).unwrap().len() as u64;
    let (mut held, mut followed) = (0, 0);
    for seed in 0..200 {
        let mut sampler = by_pairs(500).seed(seed);
        let estimate = scene.sample(&query, &mut sampler).unwrap().estimate().unwrap();
        held += u32::from((estimate.low()..=estimate.high()).contains(&count));
        followed += u32::from(scene.sample(&query, &mut sampler).unwrap().len() > 20);
    }
    println!("of {count} contacts: held {held}, followed {followed}");
    assert!(count > 15_000 && held >= 180 && followed >= 180);

    let mut on_gpu = gpu().scene();
    on_gpu.add(Particles::new(&pile_in_a_gas()).radius(0.001)).unwrap();
    sample_twins([(&mut scene, &mut by_pairs(500)), (&mut on_gpu, &mut by_pairs(500))], &query);
}

#[test]
fn a_pile_in_another_body_is_estimated() {
    let gas = centres(&generated(Preset::Uniform, 20_000));
    let heap: Vec<_> = gas[..1000].iter().map(|centre| centre.map(|x| 0.4 + 0.01 * x)).collect();
    let [mut scene, mut on_gpu] = engines().map(|engine| {
        let mut scene = engine.scene();
        scene.add(Particles::new(&gas).radius(0.001)).unwrap();
        scene.add(Particles::new(&heap).radius(0.05).filter(Filter::new().fixed(true))).unwrap();
        scene
    });
    let query = ContactQuery::new();
    let count = scene.contacts(&query).unwrap().len() as u64;
    let estimates = (0..200)
        .map(|seed| scene.sample(&query, &mut by_pairs(3000).seed(seed)).unwrap().estimate().unwrap());
    let held = estimates.filter(|estimate| (estimate.low()..=estimate.high()).contains(&count)).count();
    assert!(count > 5000 && held >= 180, "{held} of 200 held {count}");
    sample_twins([(&mut scene, &mut by_pairs(3000)), (&mut on_gpu, &mut by_pairs(3000))], &query);
}

#[test]
fn the_work_on_coincident_particles_follows_the_budget_and_not_their_number() {
    for (count, budget) in [(10_000, 200_000), (1_000_000, 200_000)] {
        let (spheres, query) = (vec![[2.0, 2.0, 2.0, 0.25]; count], ContactQuery::new().geometry(false));
        let [on_cpu, on_gpu] = engines()
            .map(|engine| scene_of(&engine, &spheres).0.sample(&query, &mut by_pairs(budget)).unwrap());
        assert_pairs(&gpu(), on_gpu.keys(), on_cpu.keys());
        let (stats, estimate) = (on_cpu.stats(), on_cpu.estimate().unwrap());
        assert_eq!(
            (on_gpu.estimate(), on_gpu.stats().nodes_visited()),
            (Some(estimate), stats.nodes_visited())
        );
        assert!(stats.pair_tests() <= budget && on_cpu.len() as u64 > budget * 3 / 4);
        // A ticket serves about 40 tests. It enters up to 8 runs, of 16 nodes and a way down of up to 34.
        assert!((1..10 * budget).contains(&stats.nodes_visited()), "{stats:?}");
        assert!((estimate.low()..=estimate.high()).contains(&(count as u64 * (count as u64 - 1) / 2)));
    }
}

#[test]
fn a_large_pile_beside_a_gas_is_estimated() {
    let (mut scene, _) = scene_of(&Engine::cpu(), &generated(Preset::Uniform, 5000));
    let query = ContactQuery::new().geometry(false);
    let count = scene.contacts(&query).unwrap().len() as u64 + 5000 * 4999 / 2;
    add(&mut scene, &[[2.0, 2.0, 2.0, 0.25]; 5000]).unwrap();
    let estimates: Vec<_> = (0..100)
        .map(|seed| scene.sample(&query, &mut by_pairs(3000).seed(seed)).unwrap().estimate().unwrap())
        .collect();
    let held =
        estimates.iter().filter(|estimate| (estimate.low()..=estimate.high()).contains(&count)).count();
    let mean = estimates.iter().map(|estimate| estimate.contacts()).sum::<u64>() / 100;
    assert!(
        held >= 90 && mean.abs_diff(count) < count / 50,
        "{held} of 100 held {count}, with a mean of {mean}"
    );
}

#[test]
fn strays_do_not_coarsen_the_rest_whatever_their_numbers() {
    for (stride, count) in [(20, 10), (67, 300)] {
        let mut spheres = generated(Preset::Uniform, 20_000);
        spheres
            .iter_mut()
            .step_by(stride)
            .take(count)
            .for_each(|sphere| sphere[..3].iter_mut().for_each(|x| *x *= 1e9));
        let sampled =
            scene_of(&Engine::cpu(), &spheres).0.sample(&ContactQuery::new(), &mut by_pairs(200_000));
        assert!(sampled.unwrap().estimate().unwrap().is_exact());
    }
}

#[test]
#[ignore = "heavy: run by scripts/test --full"]
fn the_interval_holds_in_large_scenes() {
    assert_intervals_hold(60_000, [2000, 400_000]);
}

#[test]
fn the_hierarchy_saves_tests() {
    let (generator, margin) = fold(20_000, 0.6);
    let mut still = still(&generator, margin);
    let mut tests = |sampler: Sampler| {
        (0..8).map(|seed| still.tests_for_one_percent(sampler.clone().seed(seed))).sum::<f64>()
    };
    let mut saving = |on, off| {
        let (on, off) = (tests(on), tests(off));
        println!("{on} tests against {off}");
        off / on
    };
    assert!(saving(by_pairs(20_000), by_pairs(20_000).hierarchy(false)) >= 3.0);
    assert!(saving(plain(by_pairs(100_000), true), plain(by_pairs(1_000_000), false)) >= 50.0);
}

#[test]
fn the_estimate_is_unbiased_with_any_parts() {
    let mut still = still(&Generator::new(Preset::Mixed, 1500), 0.1);
    for sampler in [by_pairs(5000), plain(by_pairs(5000), true), plain(by_pairs(15_000), false)] {
        let estimate = |seed| still.sample(&mut sampler.clone().seed(seed)).estimate().unwrap().contacts();
        let mean = (0..200).map(estimate).sum::<u64>() as f64 / 200.0;
        assert!((mean / still.exact.len() as f64 - 1.0).abs() < 0.05, "{sampler:?}: {mean}");
    }
}

/// Walks are then too long to finish, and are narrowed at random.
#[test]
fn billions_of_contacts_or_one_huge_sphere_are_sampled_and_estimated() {
    let crowd = vec![[1.0, 2.0, 3.0, 1.0]; 100_000];
    let mut giant = generated(Preset::Uniform, 100_000);
    giant.iter_mut().for_each(|sphere| sphere[3] = 0.0);
    giant[0] = [0.5, 0.5, 0.5, 2.0];
    for (spheres, count) in [(crowd, 100_000 * 99_999 / 2), (giant, 99_999u64)] {
        let [on_cpu, on_gpu] = engines().map(|engine| {
            scene_of(&engine, &spheres).0.sample(&ContactQuery::new(), &mut by_pairs(50_000)).unwrap()
        });
        assert_geometry(&on_gpu, &spheres, 0.0);
        assert!(
            on_cpu.len() > 5000 && (on_cpu.keys(), on_cpu.estimate()) == (on_gpu.keys(), on_gpu.estimate())
        );
        let estimate = on_cpu.estimate().unwrap();
        assert!(estimate.contacts().abs_diff(count) < count / 5, "{estimate:?}");
    }
}

fn assert_moving_fold_is_followed(count: usize, frames: u32) {
    let (generator, margin) = fold(count, 0.16);
    let (mut scene, query) = (Engine::cpu().scene(), ContactQuery::new().margin(margin));
    let cloth = scene.add(generator.frame(0).unwrap().body(0.0)).unwrap();
    let (mut sampler, mut least) = (by_pairs(0), 1.0f64);
    for frame in 0..frames {
        scene.set_positions(cloth, generator.frame(frame).unwrap().positions()).unwrap();
        let exact = scene.contacts(&query).unwrap();
        sampler.set_budget(exact.stats().pair_tests() * 15 / 100);
        let sampled = scene.sample(&query, &mut sampler).unwrap();
        assert_sound(&sampled, &exact, sampler.budget());
        if frame >= 10 {
            least = least.min(sampled.len() as f64 / exact.len() as f64);
        }
    }
    println!("least recall {least}");
    assert!(least >= 0.9);
}

#[test]
fn moving_cloth_is_followed_with_15_percent_of_the_tests() {
    assert_moving_fold_is_followed(30_000, 16);
}

#[test]
#[ignore = "heavy: run by scripts/test --full"]
fn a_large_moving_cloth_is_followed() {
    assert_moving_fold_is_followed(200_000, 60);
}

#[test]
fn active_pairs_outlast_the_removal_of_an_earlier_body_and_an_exact_frame_seeds_them() {
    let spheres = generated(Preset::Uniform, 6000);
    for engine in engines() {
        let (mut scene, first) = scene_of(&engine, &[[9.0; 4]; 7]);
        add(&mut scene, &spheres).unwrap();
        let (query, mut sampler) = (ContactQuery::new().ordered(false), by_pairs(u64::MAX));
        let all = scene.sample(&query, &mut sampler).unwrap().len();
        scene.remove(first).unwrap();
        sampler.set_budget(18_000);
        let (sampled, _) = scene.start_sample(&query, &sampler).wait().unwrap();
        assert!(!sampled.estimate().unwrap().is_exact() && sampled.len() < all);
        assert_pairs(&engine, &pairs(&sampled), &crate::oracle::brute_force(&spheres, 0.0));

        // Another scene's pairs mean nothing here.
        let (mut other, _) = scene_of(&engine, &spheres[..2000]);
        sampler.set_budget(500);
        assert_sound(
            &other.sample(&query, &mut sampler).unwrap(),
            &other.contacts(&ContactQuery::new()).unwrap(),
            500,
        );
    }
}

#[test]
fn what_cannot_be_sampled_is_an_error_that_leaves_the_sampler_as_it_was() {
    let centres = centres(&generated(Preset::Uniform, 2000));
    for engine in engines() {
        let (mut scene, mut sampler, query) = (engine.scene(), by_pairs(1000), ContactQuery::new());
        scene.add(Particles::new(&centres).radius(0.05)).unwrap();
        let expected = scene.sample(&query, &mut sampler.clone()).unwrap();
        let merged = scene.sample(&query.clone().merged(true), &mut sampler);
        let limited = scene.sample(&query.clone().max_contacts(3), &mut sampler);
        scene.set_periodic_box(Some(PeriodicBox::new([0.0; 3], [1.0; 3]))).unwrap();
        let periodic = scene.sample(&query, &mut sampler);
        assert!(matches!(limited, Err(Error::TooManyContacts { .. })));
        assert!([merged, periodic].iter().all(|result| matches!(result, Err(Error::Unsupported { .. }))));
        scene.set_periodic_box(None).unwrap();
        assert_eq!(scene.sample(&query, &mut sampler).unwrap().keys(), expected.keys());
    }
}

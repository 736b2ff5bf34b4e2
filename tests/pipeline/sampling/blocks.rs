//! Sampling by blocks: what a frame promises, in every kind of scene.

use std::collections::HashSet;

use fastrand::Rng;
use tangency::generate::{Generator, Preset};
use tangency::{
    ContactKind, ContactQuery, Contacts, Engine, Error, Filter, Mesh, Particles, PeriodicBox, Sampler, Scene,
    UpdatePolicy,
};

use super::{fold, play, sample_twins, still};
use crate::periodic::system::System;
use crate::props::{random_props, scene_of_props};
use crate::recall::assert_sound;
use crate::support::*;

/// Samples frames of one scene on both backends, with so much of the exact query's pair tests. Returns the last.
#[track_caller]
fn sample_shares(scene: impl Fn(&Engine) -> Scene, query: &ContactQuery, shares: &[f64]) -> Contacts {
    let ([mut cpu, mut gpu], [mut first, mut second]) =
        (engines().map(|engine| scene(&engine)), [0; 2].map(Sampler::new));
    let tests = cpu.sample(query, &mut Sampler::new(u64::MAX)).unwrap().stats().pair_tests();
    let frame = |&share: &f64| {
        let budget = (share * tests as f64) as u64;
        [&mut first, &mut second].into_iter().for_each(|sampler| sampler.set_budget(budget));
        let sampled = sample_twins([(&mut cpu, &mut first), (&mut gpu, &mut second)], query);
        assert_eq!(sampled.estimate().unwrap().is_exact(), budget >= tests);
        sampled
    };
    shares.iter().map(frame).reduce(|_, next| next).unwrap()
}

fn summary(contacts: &Contacts) -> impl PartialEq + use<> {
    (contacts.keys().to_vec(), contacts.sample_weights().map(<[_]>::to_vec), contacts.estimate())
}

#[test]
fn a_seed_gives_the_same_real_contacts_on_both_backends_while_the_bvhs_are_mostly_refitted() {
    let (cloth, margin) = fold(4000, 0.3);
    for (generator, margin) in [(cloth, margin), (Generator::new(Preset::Mixed, 8000), 0.0)] {
        let frames = play(&generator, margin, &Sampler::new(9000).seed(5), 40);
        assert!(frames.iter().all(|frame| frame.len() > 500 && !frame.estimate().unwrap().is_exact()));
        assert!(frames.iter().all(|frame| frame.stats().pairs_reused() == 0));
        let builds = frames.iter().filter(|frame| frame.stats().features_rebuilt() > 0).count();
        assert!((2..10).contains(&builds), "{builds}");
        assert!(frames.iter().filter(|frame| frame.stats().buffers_allocated() == 0).count() > 20);
        assert_ne!(play(&generator, margin, &Sampler::new(9000).seed(6), 1)[0].keys(), frames[0].keys());
    }
}

#[test]
fn the_exact_answer_is_returned_when_it_fits_and_only_then() {
    let (cloth, margin) = fold(3000, 0.6);
    for (generator, margin) in [(cloth, margin), (Generator::new(Preset::Uniform, 5000), 0.0)] {
        let frame = |budget| play(&generator, margin, &Sampler::new(budget), 1).remove(0);
        let tests = frame(u64::MAX).stats().pair_tests();
        assert!(tests.abs_diff(still(&generator, margin).exact.stats().pair_tests()) <= tests / 10_000);
        for (budget, expected) in [(tests, true), (tests - 1, false), (11, false), (1, false), (0, false)] {
            assert_eq!(frame(budget).estimate().unwrap().is_exact(), expected, "{budget}");
        }
    }
    let empty = Engine::cpu().scene().sample(&ContactQuery::new(), &mut Sampler::new(0)).unwrap();
    assert!(empty.estimate().unwrap().is_exact() && empty.sample_weights() == Some(&[]));
}

#[test]
fn the_exact_answer_comes_in_the_very_frame_that_it_first_fits() {
    // The patch moves away, so many of the pairs that were kept for retests are no pair tests any more.
    let (generator, margin) = fold(6000, 0.16);
    let [start, end] = [0, 12].map(|frame| generator.frame(frame).unwrap());
    let [wide, narrow] = [2.0 * margin, margin].map(|margin| ContactQuery::new().margin(margin));
    for engine in engines() {
        let mut scene = engine.scene();
        let body = scene.add(end.body(0.0)).unwrap();
        let mut sampler =
            Sampler::new(scene.sample(&narrow, &mut Sampler::new(u64::MAX)).unwrap().stats().pair_tests());
        scene.set_positions(body, start.positions()).unwrap();
        let frames = [(); 4].map(|()| scene.sample(&wide, &mut sampler).unwrap());
        assert!(frames.iter().all(|frame| !frame.estimate().unwrap().is_exact()));
        assert!(frames[2].keys().iter().all(|key| frames[3].keys().binary_search(key).is_ok()));
        scene.set_positions(body, end.positions()).unwrap();
        assert!(scene.sample(&narrow, &mut sampler).unwrap().estimate().unwrap().is_exact());
    }
}

#[test]
fn frames_depend_on_no_other_query_and_on_neither_the_threads_nor_the_devices_limits() {
    let (generator, query) = (Generator::new(Preset::Uniform, 8000), ContactQuery::new().margin(0.02));
    let frames = |engine: &Engine, is_disturbed: bool| -> Vec<_> {
        let (mut scene, mut sampler) = (engine.scene(), Sampler::new(60_000));
        let body = scene.add(generator.frame(0).unwrap().body(0.0)).unwrap();
        let frame = |number| {
            scene.set_positions(body, generator.frame(number).unwrap().positions()).unwrap();
            if is_disturbed {
                scene.set_update_policy([UpdatePolicy::Auto, UpdatePolicy::Rebuild][number as usize % 2]);
                scene.contacts(&query).unwrap();
                scene.sample(&query, &mut Sampler::new(500)).unwrap();
            }
            let sampled;
            (sampled, sampler) = scene.start_sample(&query, &sampler).wait().unwrap();
            assert!(sampled.len() > 20_000 && !sampled.estimate().unwrap().is_exact());
            summary(&sampled)
        };
        (0..5).map(frame).collect()
    };
    let expected = frames(&Engine::cpu(), false);
    assert!([Engine::cpu(), gpu(), cramped_gpu()].iter().all(|engine| frames(engine, true) == expected));

    let on_threads = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let (mut still, mut sampler) =
            (still(&Generator::new(Preset::Mixed, 60_000), 0.0), Sampler::new(90_000));
        pool.install(|| [(); 3].map(|()| summary(&still.sample(&mut sampler))))
    };
    assert!(on_threads(1) == on_threads(7));
}

#[test]
fn a_frame_traverses_about_its_share_of_the_bvhs() {
    for engine in engines() {
        let (mut scene, query) =
            (scene_of(&engine, &generated(Preset::Uniform, 60_000)).0, ContactQuery::new());
        let exact = scene.contacts(&query).unwrap().stats().clone();
        let sampled = scene.sample(&query, &mut Sampler::new(exact.pair_tests() / 10)).unwrap();
        assert!(
            sampled.stats().nodes_visited() < exact.nodes_visited() / 5,
            "{:?} {exact:?}",
            sampled.stats()
        );
        assert!(sampled.stats().pair_tests() > exact.pair_tests() / 11);
    }
}

#[test]
fn random_periodic_cells_are_sampled() {
    let mut random = Rng::with_seed(16);
    for case in 0..if is_brief() { 6 } else { 24 } {
        let system = System::random(&mut random, 300);
        let system = if case % 3 == 0 { system.on_lattice() } else { system };
        let query = ContactQuery::new().margin(0.125).shifts(case % 2 == 0);
        let last = sample_shares(|engine| system.scene(engine).0, &query, &[0.3, 0.79, 0.79, 0.05, 1.0]);
        system.check(&gpu(), &last, 0.125, &system.brute_force(0.125));
    }
}

#[test]
fn particles_are_followed_through_the_faces_of_a_changing_cell_with_a_floor() {
    let spheres = generated(Preset::Uniform, 3000);
    let floor = [[0.0, 0.0, 0.5], [1.0, 0.0, 0.5], [1.0, 1.0, 0.5], [0.0, 1.0, 0.5]];
    let [(mut cpu, body), (mut gpu, _)] = engines().map(|engine| {
        let (mut scene, body) = scene_of(&engine, &spheres);
        scene.add(Mesh::new(&floor, &[[0, 1, 2], [0, 2, 3]]).filter(Filter::new().fixed(true))).unwrap();
        (scene, body)
    });
    let ([mut first, mut second], mut on_floor) = ([5000; 2].map(Sampler::new), 0);
    for frame in 0..8 {
        let moved: Vec<_> =
            centres(&spheres).iter().map(|&[x, y, z]| [x + 0.004 * frame as f32, y - 3.0, z]).collect();
        let cell = PeriodicBox::new([0.0; 3], [1.0, 1.0, if frame < 5 { 1.0 } else { 0.15 }]);
        for scene in [&mut cpu, &mut gpu] {
            scene.set_periodic_box(Some(cell)).unwrap();
            scene.set_positions(body, &moved).unwrap();
        }
        let sampled = sample_twins([(&mut cpu, &mut first), (&mut gpu, &mut second)], &ContactQuery::new());
        on_floor += sampled.iter().filter(|contact| contact.kind() == ContactKind::VertexFace).count();
    }
    assert!(on_floor > 100);
}

#[test]
fn solid_boxes_are_sampled_among_other_bodies() {
    let props = random_props(&mut Rng::with_seed(3), 400, true);
    let scene =
        |engine: &Engine| scene_of_props(engine, &props, |number| Filter::new().fixed(number % 7 == 0));
    let last = sample_shares(scene, &ContactQuery::new().margin(0.05), &[0.1, 1.0, 0.5, 0.5]);
    for kind in [ContactKind::VertexBox, ContactKind::BoxBox, ContactKind::EdgeEdge] {
        assert!(last.keys().iter().any(|key| key.kind() == kind), "{kind}");
    }
}

#[test]
fn devices_count_alike_where_every_pair_only_just_touches() {
    let crystal = |step: f32, offset: f32| -> Vec<_> {
        let place =
            |index: usize| [index % 16, index / 16 % 16, index / 256].map(|cell| offset + step * cell as f32);
        (0..4096).map(place).map(|[x, y, z]| [x, y, z, step / 2.0]).collect()
    };
    for spheres in [crystal(1.0, 0.0), crystal(0.1, -0.7), crystal(1e-3, 100.0), vec![[0.0; 4]; 300]] {
        sample_shares(|engine| scene_of(engine, &spheres).0, &ContactQuery::new(), &[0.2, 0.2, 1.0]);
    }
    let points: Vec<_> =
        (0..900).map(|index| [0.1 * (index % 30) as f32, 0.1 * (index / 30) as f32, 0.0]).collect();
    let quads = (0..29 * 30).filter(|index| index % 30 < 29);
    let triangles: Vec<_> =
        quads.flat_map(|at| [[at, at + 1, at + 30], [at + 1, at + 31, at + 30]]).collect();
    let sheet = |engine: &Engine| {
        let mut scene = engine.scene();
        scene.add(Mesh::new(&points, &triangles)).unwrap();
        scene
    };
    sample_shares(sheet, &ContactQuery::new().margin(0.1), &[0.2, 0.2, 1.0]);
}

#[test]
fn a_dilute_gas_spends_its_budget_and_strays_cost_nothing() {
    let mut spheres = generated(Preset::Uniform, 60_000);
    spheres.iter_mut().for_each(|sphere| sphere[3] /= 6.0);
    spheres.iter_mut().step_by(67).for_each(|sphere| sphere[..3].iter_mut().for_each(|x| *x *= 1e9));
    let (mut scene, query) = (scene_of(&Engine::cpu(), &spheres).0, ContactQuery::new());
    let exact = scene.contacts(&query).unwrap();
    for share in [0.5, 0.9] {
        let budget = (share * exact.stats().pair_tests() as f64) as u64;
        let sampled = scene.sample(&query, &mut Sampler::new(budget)).unwrap();
        assert!(exact.len() > 400 && sampled.len() as f64 > 0.85 * share * exact.len() as f64);
    }
    assert_eq!(
        sample_shares(|engine| scene_of(engine, &spheres).0, &query, &[0.5, 1.0]).stats().pair_tests(),
        exact.stats().pair_tests()
    );
}

#[test]
fn a_frame_may_spend_more_than_four_million_tests() {
    let (spheres, query) =
        (generated(Preset::Uniform, 20_000), ContactQuery::new().margin(0.15).geometry(false));
    let [mut cpu, mut gpu] = engines().map(|engine| scene_of(&engine, &spheres).0);
    let sampled = sample_twins(
        [(&mut cpu, &mut Sampler::new(6_000_000)), (&mut gpu, &mut Sampler::new(6_000_000))],
        &query,
    );
    assert!(sampled.stats().pair_tests() > 5_900_000 && !sampled.estimate().unwrap().is_exact());
}

#[test]
fn the_work_on_coincident_particles_follows_the_budget_and_not_their_number() {
    for count in [10_000u64, 1_000_000] {
        let (spheres, query) =
            (vec![[2.0, 2.0, 2.0, 0.25]; count as usize], ContactQuery::new().geometry(false));
        let [on_cpu, on_gpu] = engines()
            .map(|engine| scene_of(&engine, &spheres).0.sample(&query, &mut Sampler::new(200_000)).unwrap());
        assert!(summary(&on_cpu) == summary(&on_gpu));
        let (stats, estimate) = (on_cpu.stats(), on_cpu.estimate().unwrap());
        assert!(stats.pair_tests() <= 200_000 && on_cpu.len() > 150_000);
        assert!(stats.nodes_visited() < 10 * 200_000, "{stats:?}");
        assert!((estimate.low()..=estimate.high()).contains(&(count * (count - 1) / 2)), "{estimate:?}");
        assert_eq!(estimate.found_within_frames(), None);
    }
}

#[test]
fn pairs_outlast_the_removal_of_an_earlier_body_and_mean_nothing_in_another_scene() {
    let (generator, margin) = fold(6000, 0.3);
    let query = ContactQuery::new().margin(margin).ordered(false);
    for engine in engines() {
        let (mut scene, first) = scene_of(&engine, &[[9.0, 9.0, 9.0, 0.0]; 7]);
        scene.set_filter(first, Filter::new().self_collision(false)).unwrap();
        scene.add(generator.frame(0).unwrap().body(0.0)).unwrap();
        let budget = scene.contacts(&query).unwrap().stats().pair_tests() / 3;
        let mut sampler = Sampler::new(budget);
        let before =
            (0..4).map(|_| scene.sample(&query, &mut sampler).unwrap()).reduce(|_, next| next).unwrap();
        scene.remove(first).unwrap();
        let after = scene.sample(&query, &mut sampler).unwrap();
        let exact = scene.contacts(&query.clone().ordered(true)).unwrap();
        assert_sound(&after, &exact, budget);
        let certain: HashSet<_> = after
            .iter()
            .filter(|contact| contact.sample_weight() == Some(1.0))
            .map(|contact| contact.id())
            .collect();
        assert!(
            before.len() > exact.len() / 2 && before.iter().all(|contact| certain.contains(&contact.id()))
        );

        let mut other = engine.scene();
        other.add(fold(5000, 0.3).0.frame(0).unwrap().body(0.0)).unwrap();
        let exact = other.contacts(&query.clone().ordered(true)).unwrap();
        assert_sound(&other.sample(&query, &mut sampler).unwrap(), &exact, budget);
    }
}

#[test]
fn an_error_leaves_the_sampler_as_it_was() {
    let centres = centres(&generated(Preset::Uniform, 2000));
    for engine in engines() {
        let (mut scene, mut sampler, query) = (engine.scene(), Sampler::new(1000), ContactQuery::new());
        scene.add(Particles::new(&centres).radius(0.05)).unwrap();
        scene.sample(&query, &mut sampler).unwrap();
        let expected = scene.sample(&query, &mut sampler.clone()).unwrap();
        let merged = scene.sample(&query.clone().merged(true), &mut sampler);
        let limited = scene.sample(&query.clone().max_contacts(3), &mut sampler);
        assert!(matches!(
            (merged, limited),
            (Err(Error::Unsupported { .. }), Err(Error::TooManyContacts { .. }))
        ));
        assert!(summary(&scene.sample(&query, &mut sampler).unwrap()) == summary(&expected));
    }
}

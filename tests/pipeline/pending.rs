//! Queries that are started now and waited for later.

use tangency::generate::Preset;
use tangency::{Baseline, Broadphase, ContactQuery, Contacts, Engine, PairQuery, Pairs, Pending, Scene};

use crate::oracle;
use crate::support::*;

#[test]
fn queries_in_flight_see_the_scene_as_it_was_and_finish_in_any_order() {
    let frames = [Preset::Uniform, Preset::Mixed, Preset::Clustered].map(|preset| generated(preset, 4000));
    for engine in engines() {
        let (mut scene, body) = scene_of(&engine, &frames[0]);
        let started = frames.each_ref().map(|spheres| {
            scene.set_positions(body, &centres(spheres)).unwrap();
            scene.set_radii(body, &spheres.iter().map(|sphere| sphere[3]).collect::<Vec<_>>()).unwrap();
            scene.start_contacts(&ContactQuery::new())
        });
        drop(scene);
        for (pending, spheres) in started.into_iter().zip(&frames).rev() {
            // On another thread and through `.await`, with nobody polling the device.
            let contacts =
                std::thread::spawn(|| pollster::block_on(async { pending.await.unwrap() })).join().unwrap();
            assert_pairs(&engine, &pairs(&contacts), &oracle::brute_force(spheres, 0.0));
            assert_geometry(&contacts, spheres, 0.0);
        }
    }
}

#[test]
fn a_dropped_query_leaves_the_scene_usable() {
    let spheres = generated(Preset::Uniform, 4000);
    for engine in engines() {
        let (mut scene, _) = scene_of(&engine, &spheres);
        drop(scene.start_contacts(&ContactQuery::new().margin(0.05)));
        assert_pairs(
            &engine,
            &pairs(&scene.contacts(&ContactQuery::new()).unwrap()),
            &oracle::brute_force(&spheres, 0.0),
        );
    }
}

/// Each of these would make 5e11 tests, and the scene's next query and its drop both wait their turn.
#[test]
fn forty_dropped_queries_stop() {
    let row: Vec<_> = (0..1_000_000).map(|place| [place as f32, 0.0, 0.0, 0.25]).collect();
    let (mut scene, body) = scene_of(&Engine::baseline(Baseline::BruteForce), &row);
    let started: Vec<_> = (0..40).map(|_| scene.start_contacts(&ContactQuery::new())).collect();
    scene.remove(body).unwrap();
    add(&mut scene, &row[..3]).unwrap();
    let last = scene.start_contacts(&ContactQuery::new().margin(0.75));
    drop(started);
    assert_eq!(pairs(&last.wait().unwrap()), [[0, 1], [1, 2]]);
}

#[test]
fn every_thread_of_the_pool_may_drop_a_running_query() {
    let spheres = generated(Preset::Uniform, 20_000);
    let counts = rayon::broadcast(|_| {
        let (mut scene, _) = scene_of(&Engine::cpu(), &spheres);
        let running = scene.start_contacts(&ContactQuery::new());
        let count = scene.contacts(&ContactQuery::new()).unwrap().len();
        drop((running, scene));
        count
    });
    assert!(counts.iter().all(|&count| count > 0 && count == counts[0]));
}

#[test]
fn broadphase_queries_in_flight_keep_their_own_boxes() {
    let [first, second] =
        [Preset::Uniform, Preset::Mixed].map(|preset| boxes_around(&generated(preset, 2000)));
    for engine in engines() {
        let mut broadphase = engine.broadphase();
        let within = broadphase.start_pairs(&first, &PairQuery::new());
        let between = broadphase.start_pairs_between(&second, &first, &PairQuery::new());
        assert_pairs(&engine, &between.wait().unwrap(), &oracle::boxes_between(&second, &first));
        assert_pairs(&engine, &within.wait().unwrap(), &oracle::boxes_within(&first));
    }
}

#[test]
fn scenes_on_many_threads_share_an_engine() {
    for engine in engines() {
        std::thread::scope(|scope| {
            for count in [500, 1500, 2500, 3500] {
                let (engine, spheres) = (&engine, generated(Preset::Mixed, count));
                scope.spawn(move || check_on(engine, &spheres, 0.01, &oracle::brute_force(&spheres, 0.01)));
            }
        });
    }
}

#[test]
fn handles_and_results_can_cross_threads() {
    fn shared<T: Send + Sync + 'static>() {}
    fn sent<T: Send + Unpin + 'static>() {}
    shared::<(Engine, Scene, Broadphase, Contacts, Pairs, tangency::Error)>();
    sent::<(Pending<Contacts>, Pending<Pairs>)>();
    assert!(
        std::thread::spawn(|| Engine::cpu().scene().start_contacts(&ContactQuery::new()))
            .join()
            .unwrap()
            .wait()
            .unwrap()
            .is_empty()
    );
}

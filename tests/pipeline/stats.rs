//! Stage times and work counts.

use tangency::generate::Preset;
use tangency::{ContactQuery, Engine, Stage, wgpu};

use crate::oracle;
use crate::support::*;

#[test]
fn pair_tests_are_the_pairs_whose_boxes_come_within_the_margin() {
    let spheres = generated(Preset::Mixed, 6000);
    for contacts in check_against_brute_force(&spheres, 0.01) {
        assert_eq!(contacts.stats().pair_tests(), oracle::pair_tests(&spheres, 0.01) as u64);
        assert!(contacts.stats().nodes_visited() > 0 && contacts.stats().borderline_pairs() < 10);
    }
}

#[test]
fn a_steady_gpu_frame_allocates_nothing_and_waits_once() {
    let (mut scene, _) = scene_of(&gpu(), &generated(Preset::Uniform, 20_000));
    assert!(scene.contacts(&ContactQuery::new()).unwrap().stats().buffers_allocated() > 0);
    for (geometry, bytes_each) in [(true, 32), (false, 8)] {
        scene.rebuild();
        let contacts = scene.contacts(&ContactQuery::new().geometry(geometry)).unwrap();
        let stats = contacts.stats();
        assert_eq!((stats.buffers_allocated(), stats.device_waits(), stats.pages()), (0, 1, 1));
        assert!((20..=27).contains(&stats.dispatches()), "{stats:?}");
        let overhead = stats.bytes_read_back() - bytes_each * contacts.len() as u64;
        // A sixteenth more is read than the last frame found.
        assert!(overhead < 1024 + bytes_each * contacts.len() as u64 / 16, "{overhead}");
    }
}

#[test]
fn every_stage_that_ran_has_a_time() {
    for engine in engines() {
        let contacts = scene_of(&engine, &generated(Preset::Uniform, 20_000))
            .0
            .contacts(&ContactQuery::new().merged(true))
            .unwrap();
        for stage in Stage::all() {
            let on_host = matches!(stage, Stage::Upload | Stage::Readback);
            let expected = match engine.adapter() {
                _ if stage == Stage::Merge => Some(true),
                _ if matches!(stage, Stage::Sampling | Stage::Referee) => continue,
                Some(adapter) => (on_host || adapter.has_timestamps()).then_some(true),
                None => Some(!on_host),
            };
            assert_eq!(
                contacts.stats().time(stage).map(|time| !time.is_zero()),
                expected,
                "{engine:?} {stage:?}"
            );
        }
    }
}

#[test]
fn a_device_without_timestamps_says_so_rather_than_give_zero() {
    let (device, queue) = open_device(wgpu::Limits::default(), wgpu::Features::empty());
    let contacts =
        check_on(&Engine::from_wgpu(device, queue).unwrap(), &[[0.0, 0.0, 0.0, 1.0]; 2], 0.0, &[[0, 1]]);
    assert_eq!(contacts.stats().time(Stage::Sort), None);
    assert!(contacts.stats().time(Stage::Upload).is_some());
}

/// Metal has 32 query sets.
#[test]
fn a_hundred_scenes_are_all_timed_while_in_flight_together() {
    let spheres = generated(Preset::Uniform, 200);
    let mut scenes: Vec<_> = (0..100).map(|_| scene_of(&gpu(), &spheres).0).collect();
    let started: Vec<_> = scenes.iter_mut().map(|scene| scene.start_contacts(&ContactQuery::new())).collect();
    let expected = oracle::brute_force(&spheres, 0.0);
    for contacts in started.into_iter().map(|pending| pending.wait().unwrap()) {
        assert_pairs(&gpu(), &pairs(&contacts), &expected);
        let is_timed = contacts.stats().time(Stage::Sort).is_some_and(|time| !time.is_zero());
        assert_eq!(is_timed, gpu().adapter().unwrap().has_timestamps());
    }
}

#[test]
fn each_kernel_is_timed_on_request() {
    let (mut scene, _) = scene_of(&gpu(), &generated(Preset::Uniform, 2000));
    let query = ContactQuery::new();
    let plain = scene.contacts(&query).unwrap();
    assert_eq!(plain.stats().kernel_times().count(), 0);

    scene.set_kernel_timing(true);
    scene.rebuild();
    let mut resident = scene.resident_contacts(&query, 10_000).unwrap();
    let mut encoder = GPU.device.create_command_encoder(&Default::default());
    scene.record(&mut encoder, &mut resident).unwrap();
    GPU.queue.submit([encoder.finish()]);
    for contacts in [resident.start_contacts().wait().unwrap(), scene.contacts(&query).unwrap()] {
        let stats = contacts.stats();
        let of_sort = stats.kernel_times().filter(|(name, _)| name.starts_with("Sort")).map(|(_, time)| time);
        assert_eq!(of_sort.reduce(|a, b| a + b), stats.time(Stage::Sort));
        assert_eq!(stats.kernel_times().count() > 15, gpu().adapter().unwrap().has_timestamps());
        assert_eq!(contacts.keys(), plain.keys());
    }
}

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
fn a_steady_gpu_frame_allocates_nothing_and_waits_twice() {
    let (mut scene, _) = scene_of(&gpu(), &generated(Preset::Uniform, 20_000));
    assert!(scene.contacts(&ContactQuery::new()).unwrap().stats().buffers_allocated() > 0);
    for (geometry, bytes_each) in [(true, 32), (false, 8)] {
        scene.rebuild();
        let contacts = scene.contacts(&ContactQuery::new().geometry(geometry)).unwrap();
        let stats = contacts.stats();
        assert_eq!((stats.buffers_allocated(), stats.device_waits(), stats.pages()), (0, 2, 1));
        assert!((40..=56).contains(&stats.dispatches()));
        let overhead = stats.bytes_read_back() - bytes_each * contacts.len() as u64;
        assert!(overhead < 1024, "{overhead}");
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

//! Sweeps, safe steps and speculative contacts.

use fastrand::Rng;
use tangency::glam::Vec3;
use tangency::{
    Boxes, Engine, Error, ImpactStatus, OrientedBox, Particles, PeriodicBox, Scene, SpeculativeQuery,
    SweepQuery,
};

use super::{assert_keys, keys, positions, scene_with, steady_frame};
use crate::caller::{download, frame, whole_frame};
use crate::limits::stack;
use crate::shapes::{Chain, FIXED, Shape, noise, rows};
use crate::support::gpu;

fn shaken(seed: u64, by: f32) -> [Shape; 2] {
    let (start, mut random) = (stack(3, 10, 0.03), Rng::with_seed(seed));
    [0.004, by].map(|by| start.map(|at| at + noise(&mut random) * by))
}

fn on_the_cpu([start, end]: &[Shape; 2], radius: f32) -> Scene {
    let mut scene = Engine::cpu().scene();
    let cloth = scene.add(start.mesh().radius(radius)).unwrap();
    scene.set_motion(cloth, &start.vertices, &end.vertices).unwrap();
    scene
}

#[test]
fn a_sweep_has_the_readbacks_pairs_times_and_safe_step() {
    // The last has pairs that rest within the margin.
    for (seed, radius, margin) in [(1, 0.0, 0.0), (2, 0.002, 0.001), (3, 0.01, 0.008)] {
        let (frames, query) = (shaken(seed, 0.04), SweepQuery::new().margin(margin));
        let (mut scene, cloth) = scene_with(&frames[0], radius);
        let mut sweep = scene.resident_sweep(&query, 1).unwrap();
        sweep.set_motion(cloth, positions(&frames[0].vertices), positions(&frames[1].vertices));
        let status = steady_frame(&mut scene, &mut sweep);
        let (seen, expected) = (keys(&sweep, &status), on_the_cpu(&frames, radius).sweep(&query).unwrap());
        let pairs = rows(&expected);
        assert_keys(&seen, &pairs);

        for (key, [time, step, state]) in seen.iter().zip(download::<[f32; 3]>(sweep.impacts().unwrap())) {
            if !key.is_borderline {
                let own = expected.impacts().unwrap()[pairs.binary_search(&key.pair).unwrap()];
                assert!(
                    (time - own.time()).abs() < 2e-3 && step <= own.safe_step() + 2e-3,
                    "{key:?} {time} {step} {own:?}"
                );
                assert_eq!(state.to_bits() & 3, u32::from(own.status() == ImpactStatus::Touching));
            }
        }
        let step = expected.safe_step().unwrap().fraction();
        assert!(step > 0.0 && (status.safe_step() - step).abs() < 1e-3, "{} {step}", status.safe_step());
        assert_eq!(rows(&sweep.start_contacts().wait().unwrap()), pairs);
    }
}

#[test]
fn a_pair_that_runs_out_of_steps_is_flagged_and_never_late() {
    let frames = shaken(4, 0.08);
    let (mut scene, cloth) = scene_with(&frames[0], 0.0);
    let mut sweep = scene.resident_sweep(&SweepQuery::new().max_steps(1), 1).unwrap();
    sweep.set_motion(cloth, positions(&frames[0].vertices), positions(&frames[1].vertices));
    let status = whole_frame(&mut scene, &mut sweep);
    let (seen, impacts) = (keys(&sweep, &status), download::<[f32; 3]>(sweep.impacts().unwrap()));
    let expected = on_the_cpu(&frames, 0.0).sweep(&SweepQuery::new()).unwrap();
    for (pair, impact) in rows(&expected).iter().zip(expected.impacts().unwrap()) {
        assert!(impacts[seen.binary_search_by_key(pair, |key| key.pair).unwrap()][0] <= impact.time() + 1e-4);
    }
    assert!(seen.iter().filter(|key| key.is_borderline).count() > seen.len() - expected.len());
    assert!(status.safe_step() <= expected.safe_step().unwrap().fraction());
}

#[test]
fn the_safe_step_is_whole_with_no_pair_and_nothing_with_a_flag() {
    let (mut scene, floor) = (gpu().scene(), Shape::sheet(1));
    let rope = Chain::straight(Vec3::new(0.1, 0.3, 1.0), Vec3::new(0.9, 0.3, 1.0), 8);
    let body = scene.add(rope.strands().radius(0.01)).unwrap();
    let mut sweep = scene.resident_sweep(&SweepQuery::new(), 1).unwrap();
    let lowered = |by: f32| positions(&rope.0.iter().map(|&[x, y, z]| [x, y, z - by]).collect::<Vec<_>>());
    sweep.set_motion(body, lowered(0.0), lowered(2.0));
    assert_eq!(whole_frame(&mut scene, &mut sweep).safe_step(), 1.0);

    // The host moves the floor up to meet it.
    let driven = scene.add(floor.mesh().filter(FIXED)).unwrap();
    scene.set_motion(driven, &floor.vertices, &floor.map(|at| at + Vec3::Z).vertices).unwrap();
    let (_, status) = frame(&mut scene, &mut sweep);
    assert!(status.has_overflowed() && status.safe_step() == 0.0);
    assert!((0.329..=0.33).contains(&whole_frame(&mut scene, &mut sweep).safe_step()));

    sweep.set_motion(body, lowered(0.0), lowered(f32::NAN));
    let (_, status) = frame(&mut scene, &mut sweep);
    assert!(status.bad_position().is_some() && status.safe_step() == 0.0);
    sweep.set_positions(body, lowered(0.5));
    assert!((0.489..=0.49).contains(&whole_frame(&mut scene, &mut sweep).safe_step()));
}

#[test]
fn speculative_contacts_are_the_readbacks() {
    for drops_ghosts in [false, true] {
        let (frames, query) =
            (shaken(5, 0.03), SpeculativeQuery::new().margin(0.002).drop_ghosts(drops_ghosts));
        let (mut scene, cloth) = scene_with(&frames[0], 0.001);
        let mut contacts = scene.resident_speculative_contacts(&query, 1).unwrap();
        contacts.set_motion(cloth, positions(&frames[0].vertices), positions(&frames[1].vertices));
        let status = steady_frame(&mut scene, &mut contacts);
        scene.set_motion(cloth, &frames[0].vertices, &frames[1].vertices).unwrap();
        let (expected, settled) =
            (scene.speculative_contacts(&query).unwrap(), contacts.start_contacts().wait().unwrap());
        assert_keys(&keys(&contacts, &status), &rows(&expected));
        assert_eq!((settled.keys(), settled.geometry()), (expected.keys(), expected.geometry()));
    }
}

#[test]
fn what_needs_the_host_is_refused() {
    let is_refused = |scene: &Scene| {
        let results = [Scene::resident_sweep, Scene::resident_limit_motion]
            .map(|make| make(scene, &SweepQuery::new(), 9));
        results.iter().all(|result| matches!(result, Err(Error::Unsupported { .. })))
    };
    let mut scene = gpu().scene();
    scene.add(Particles::new(&[[0.0; 3]])).unwrap();
    assert!(!is_refused(&scene) && is_refused(&Engine::cpu().scene()));
    scene.set_periodic_box(Some(PeriodicBox::new([0.0; 3], [9.0; 3]))).unwrap();
    assert!(is_refused(&scene));
    scene.set_periodic_box(None).unwrap();
    scene.add(Boxes::new(&[OrientedBox::new([0.0; 3], [1.0; 3])]).filter(FIXED)).unwrap();
    assert!(is_refused(&scene));
}

//! Sweeps as a scene changes, beyond one page, and on bad input.

use tangency::{BodyId, ContactQuery, Error, Particles, PeriodicBox, Scene, SweepQuery};

use super::steps::shaken_fold;
use crate::support::{cramped_gpu, engines, gpu};

fn along(xs: &[f32]) -> Vec<[f32; 3]> {
    xs.iter().map(|&x| [x, 0.0, 0.0]).collect()
}

fn add(scene: &mut Scene, xs: &[f32]) -> BodyId {
    scene.add(Particles::new(&along(xs)).radius(0.5)).unwrap()
}

/// In hundredths.
fn times(scene: &mut Scene) -> Vec<f32> {
    let found = scene.sweep(&SweepQuery::new()).unwrap();
    let times = found.impacts().unwrap().iter().map(|impact| (100.0 * impact.time()).round()).collect();
    scene.recycle(found);
    times
}

#[test]
fn a_motion_lasts_until_new_positions_whatever_becomes_of_other_bodies() {
    for engine in engines() {
        let mut scene = engine.scene();
        let [far, ball] = [&[-50.0, -60.0][..], &[0.0]].map(|xs| add(&mut scene, xs));
        assert_eq!(times(&mut scene), []);
        scene.set_motion(ball, &along(&[0.0]), &along(&[10.0])).unwrap();
        let pin = add(&mut scene, &[5.0]);
        assert_eq!(times(&mut scene), [40.0]);

        let passing = add(&mut scene, &[70.0, 80.0, 90.0]);
        assert!(scene.contacts(&ContactQuery::new()).unwrap().is_empty());
        scene.remove(passing).unwrap();
        assert_eq!(times(&mut scene), [40.0]);
        scene.remove(far).unwrap();
        scene.set_radius(ball, 1.5).unwrap();
        assert_eq!(times(&mut scene), [30.0]);

        let earlier = scene.start_sweep(&SweepQuery::new());
        scene.set_positions(pin, &along(&[8.0])).unwrap();
        assert_eq!(times(&mut scene), [60.0]);
        scene.set_positions(ball, &along(&[0.0])).unwrap();
        assert_eq!(times(&mut scene), []);
        assert!((earlier.wait().unwrap().impacts().unwrap()[0].time() - 0.3).abs() < 1e-4);
    }
}

#[test]
fn contacts_and_sweeps_take_turns_with_refits_and_no_new_buffers() {
    for engine in engines() {
        let (mut scene, cloth, edge, [from, to]) = shaken_fold(&engine, 1500, 0.3);
        let mut frame = || {
            scene.set_motion(cloth, &from, &to).unwrap();
            [
                scene.contacts(&ContactQuery::new().margin(0.3 * edge)).unwrap(),
                scene.sweep(&SweepQuery::new()).unwrap(),
            ]
        };
        let [first, _, later] = [frame(), frame(), frame()];
        for (first, later) in first.iter().zip(&later) {
            assert_eq!((first.keys(), first.impacts()), (later.keys(), later.impacts()));
            let stats = later.stats();
            assert!(
                stats.features_rebuilt() + stats.buffers_allocated() == 0 && stats.device_waits() <= 2,
                "{stats:?}"
            );
        }
    }
}

#[test]
fn pages_and_options_change_no_impact() {
    let run = |engine, query: SweepQuery| {
        let (mut scene, _, edge, _) = shaken_fold(&engine, 2500, 0.5);
        scene.sweep(&query.margin(0.3 * edge)).unwrap()
    };
    let (whole, paged) = (run(gpu(), SweepQuery::new()), run(cramped_gpu(), SweepQuery::new()));
    assert!(
        paged.stats().pages() > 2 && paged.keys() == whole.keys() && paged.geometry() == whole.geometry()
    );
    assert!(paged.impacts() == whole.impacts());
    let bare = run(cramped_gpu(), SweepQuery::new().geometry(false).ordered(false));
    let mut rows: Vec<_> = bare.keys().iter().zip(bare.impacts().unwrap()).collect();
    rows.sort_by_key(|&(key, _)| key);
    assert!(
        bare.geometry().is_none() && rows.into_iter().eq(whole.keys().iter().zip(whole.impacts().unwrap()))
    );
}

#[test]
fn bad_input_is_an_error_that_changes_nothing() {
    for engine in engines() {
        let mut scene = engine.scene();
        let body = add(&mut scene, &[0.0, 5.0]);
        scene.set_motion(body, &along(&[0.0, 5.0]), &along(&[10.0, 5.0])).unwrap();
        let (good, query) = (along(&[0.0, 1.0]), SweepQuery::new());
        for (result, message) in [
            (
                scene.set_motion(body, &good, &along(&[0.0, f32::NAN])),
                "body 0, particle 1: x at the end is NaN",
            ),
            (scene.set_motion(body, &along(&[f32::INFINITY, 0.0]), &good), "body 0, particle 0: x is inf"),
            (scene.set_motion(body, &good, &good[..1]), "1 end positions were given"),
            (scene.set_motion(body, &good[..1], &good), "1 positions were given"),
            (scene.sweep(&query.clone().margin(-1.0)).map(drop), "the margin is -1.0"),
            (scene.safe_step(&query.clone().resting_fraction(f32::NAN)).map(drop), "must be from 0 to 0.9"),
            (scene.sweep(&query.clone().max_contacts(0)).map(drop), "more results than the limit of 0"),
        ] {
            let error = result.unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
        scene.set_periodic_box(Some(PeriodicBox::new([0.0; 3], [99.0; 3]))).unwrap();
        assert_eq!(times(&mut scene), [40.0]);
        scene.set_periodic_box(None).unwrap();
        assert_eq!(times(&mut scene), [40.0]);
    }
    let mut scene = cramped_gpu().scene();
    add(&mut scene, &[0.0; 9000]);
    assert!(matches!(scene.sweep(&SweepQuery::new()), Err(Error::TooLarge { .. })));
}

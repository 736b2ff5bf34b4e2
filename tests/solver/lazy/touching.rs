//! Whether bodies touch: exactly, and as an estimate.

use fastrand::Rng;
use tangency::glam::Vec3;
use tangency::{
    ContactQuery, CrossingQuery, Engine, Filter, Particles, PeriodicBox, Pose, TouchEstimateQuery,
    UpdatePolicy,
};

use super::twins::{EDGE, Twins, any_pose, hemmed_sheet, sheet};
use crate::shapes::Shape;
use crate::support::engines;

#[test]
fn there_is_any_pair_exactly_if_the_list_has_one() {
    for engine in engines() {
        let (mut twins, mut random, mut answers) = (Twins::new(&engine), Rng::with_seed(1), [0; 2]);
        let shapes = [sheet(), sheet(), Shape::sphere(6).map(|at| at * 0.4)];
        let bodies =
            shapes.each_ref().map(|shape| twins.add(shape.mesh(), Filter::new().self_collision(false)));
        let (near, crossing) = (ContactQuery::new().margin(0.5 * EDGE).max_contacts(1), CrossingQuery::new());
        for _ in 0..10 {
            bodies.into_iter().for_each(|body| twins.set_pose(body, any_pose(&mut random, 0.8)));
            let contacts = twins.explicit.contacts(&near.clone().max_contacts(u64::MAX)).unwrap();
            let crossings = twins.explicit.crossings(&crossing).unwrap();
            for scene in [&mut twins.lazy, &mut twins.explicit] {
                assert_eq!(scene.any_contact(&near).unwrap(), !contacts.is_empty());
                assert_eq!(scene.any_crossing(&crossing).unwrap(), !crossings.is_empty());
                for [a, b] in [[0, 1], [2, 0], [1, 2], [1, 1]].map(|pair| pair.map(|body| bodies[body])) {
                    let [touch, cross] = [&contacts, &crossings].map(|found| {
                        found
                            .iter()
                            .any(|pair| [[a, b], [b, a]].contains(&[pair.a().body(), pair.b().body()]))
                    });
                    assert_eq!(scene.any_contact_between(a, b, &near).unwrap(), touch);
                    assert_eq!(scene.any_crossing_between(a, b, &crossing).unwrap(), cross);
                    answers[usize::from(cross)] += 1;
                }
            }
        }
        assert!(answers.iter().all(|&count| count >= 10), "{answers:?}");
    }
}

#[test]
fn a_bodys_own_crossings_count_only_when_it_is_asked_about_itself() {
    for (engine, is_posed) in engines().iter().flat_map(|engine| [(engine, false), (engine, true)]) {
        let (mut scene, query) = (engine.scene(), CrossingQuery::new());
        let hemmed = scene.add(hemmed_sheet().mesh()).unwrap();
        let clean = scene.add(sheet().map(|at| at + Vec3::Z).mesh()).unwrap();
        if is_posed {
            [hemmed, clean].into_iter().for_each(|body| scene.set_pose(body, Pose::at([1.0; 3])).unwrap());
        }
        let pairs = [[hemmed, hemmed], [hemmed, clean], [clean, clean]];
        assert_eq!(
            pairs.map(|[a, b]| scene.any_crossing_between(a, b, &query).unwrap()),
            [true, false, false]
        );
        assert!(scene.any_crossing(&query).unwrap());
    }
}

#[test]
fn pairs_that_only_f64_can_part_are_no_touch_and_hide_none() {
    for engine in engines() {
        let gap = 2f32.next_up();
        let mut centres: Vec<_> =
            (0..4000).map(|at| [gap * (at % 2) as f32, 3.0 * (at / 2) as f32, 0.0]).collect();
        let mut scene = engine.scene();
        scene.set_update_policy(UpdatePolicy::Refit);
        let body = scene.add(Particles::new(&centres).radius(1.0)).unwrap();
        assert!(!scene.any_contact(&ContactQuery::new()).unwrap());
        centres[3999][0] = 2.0;
        scene.set_positions(body, &centres).unwrap();
        assert!(scene.any_contact(&ContactQuery::new()).unwrap());
        // A yes keeps the BVH.
        let all = scene.contacts(&ContactQuery::new()).unwrap();
        assert_eq!((all.len(), all.stats().features_rebuilt()), (1, 0));
    }
}

#[test]
fn two_bodies_touch_across_a_periodic_wall_and_inside_a_solid() {
    for engine in engines() {
        let (mut scene, query) = (engine.scene(), ContactQuery::new());
        let [left, right] =
            [0.1, 9.9].map(|x| scene.add(Particles::new(&[[x, 0.2, 0.2]]).radius(0.2)).unwrap());
        assert!(!scene.any_contact_between(left, right, &query).unwrap());
        scene.set_periodic_box(Some(PeriodicBox::new([0.0; 3], [10.0; 3]))).unwrap();
        assert!(scene.any_contact_between(left, right, &query).unwrap());
        scene.set_periodic_box(None).unwrap();

        let ball = scene.add(Shape::sphere(40).mesh().filter(Filter::new().solid(true))).unwrap();
        for (x, touched) in [(0.0, [true, false]), (10.0, [false, true])] {
            scene.set_pose(ball, Pose::at([x, 0.0, 0.0])).unwrap();
            assert_eq!(
                [left, right].map(|grain| scene.any_contact_between(ball, grain, &query).unwrap()),
                touched
            );
        }
    }
}

#[test]
fn the_estimate_is_mostly_right_and_keeps_to_its_budget() {
    let (mut scene, mut random) = (Engine::cpu().scene(), Rng::with_seed(2));
    let [a, b] =
        [sheet(), Shape::sphere(60).map(|at| at * 0.6)].map(|shape| scene.add(shape.mesh()).unwrap());
    let (mut counts, query) = ([[0; 2]; 2], TouchEstimateQuery::new());
    for _ in 0..200 {
        [a, b].into_iter().for_each(|body| scene.set_pose(body, any_pose(&mut random, 0.8)).unwrap());
        let estimate = scene.estimate_touch(a, b, &query).unwrap();
        let crosses = scene.any_crossing_between(a, b, &CrossingQuery::new()).unwrap();
        counts[usize::from(crosses)][usize::from(estimate.is_likely())] += 1;

        let short = scene.estimate_touch(a, b, &query.clone().max_node_pairs(30)).unwrap();
        assert_eq!(short.node_pairs(), estimate.node_pairs().min(30));
        assert_eq!(short.is_cut_short(), estimate.node_pairs() > 30);
        assert_eq!(short.is_likely(), estimate.is_likely() && !short.is_cut_short());
    }
    let [[noes, false_yeses], [false_noes, yeses]] = counts;
    assert!(noes > 50 && yeses > 50 && false_yeses + false_noes <= 20, "{counts:?}");
}

#[test]
fn the_estimate_follows_a_mesh_that_grows_and_ignores_radii() {
    let (mut scene, query) = (Engine::cpu().scene(), TouchEstimateQuery::new());
    let flat = sheet().map(|at| at.with_z(0.0));
    let a = scene.add(flat.map(|at| at * 0.01).mesh().radius(EDGE)).unwrap();
    let b = scene.add(flat.mesh().radius(EDGE)).unwrap();
    scene.set_pose(b, Pose::at([0.0, 0.0, 0.3 * f64::from(EDGE)])).unwrap();
    assert!(!scene.estimate_touch(a, b, &query).unwrap().is_likely());
    scene.set_positions(a, &flat.vertices).unwrap();
    assert!(!scene.estimate_touch(a, b, &query).unwrap().is_likely());
    scene.set_positions(a, &sheet().vertices).unwrap();
    scene.set_pose(b, Pose::default().axis_angle([1.0, 1.0, 0.0], 1.0)).unwrap();
    assert!(scene.estimate_touch(a, b, &query).unwrap().is_likely());
}

//! Safe steps, and pairs that start within the margin.

use tangency::generate::{Generator, Preset};
use tangency::glam::{Quat, Vec3};
use tangency::{BodyId, ContactQuery, CrossingQuery, Engine, ImpactStatus, Scene, SweepQuery};

use super::cases::{Case, Motion, scene_with, sweep_each};
use super::hard_cases::{TRIANGLE, dropping, impacts};
use crate::support::{cramped_gpu, engines, gpu};

/// Folded cloth, its edge length, and a motion that shakes its layers through each other.
pub fn shaken_fold(
    engine: &Engine,
    count: usize,
    shake_in_edges: f32,
) -> (Scene, BodyId, f32, [Vec<[f32; 3]>; 2]) {
    let generator = Generator::new(Preset::Fold, count);
    let (body, edge) = (generator.frame(0).unwrap(), generator.edge_length().unwrap());
    let shaken = |(vertex, &at): (usize, &[f32; 3])| {
        let way = Vec3::from([1.7, 2.9, 4.3].map(|rate: f32| (rate * vertex as f32).sin()));
        (Vec3::from(at) + way * shake_in_edges * edge).into()
    };
    let frames = [body.positions().to_vec(), body.positions().iter().enumerate().map(shaken).collect()];
    let mut scene = engine.scene();
    let id = scene.add(body.body(0.0)).unwrap();
    scene.set_motion(id, &frames[0], &frames[1]).unwrap();
    (scene, id, edge, frames)
}

#[test]
fn a_resting_pair_limits_the_step_only_as_its_cores_close_in() {
    // Exactly at the margin too, where only the referee can tell that it touches.
    for (case, step) in [
        (dropping(0.25, -0.25, 0.5), 0.45),
        (dropping(0.25, 0.0, 0.25), 0.9),
        (dropping(0.25, 0.03, 0.5), 1.0),
    ] {
        for impact in impacts(&case).into_iter().map(Option::unwrap) {
            assert_eq!(
                (impact.status(), impact.time(), impact.is_stuck()),
                (ImpactStatus::Touching, 0.0, false)
            );
            assert!((step - 2e-4..=step).contains(&impact.safe_step()), "{impact:?} for {step}");
        }
    }
    for engine in engines() {
        let step = scene_with(&engine, &[dropping(0.25, -0.25, 0.5)])
            .safe_step(&SweepQuery::new().resting_fraction(0.5));
        assert!((0.2499..=0.25).contains(&step.unwrap().fraction()));
    }
}

#[test]
fn a_pair_just_outside_the_margin_may_leave_and_may_not_enter() {
    let outside = 0.25f32.next_up();
    assert_eq!(impacts(&dropping(outside, 1.0, 0.25)), [None; 4]);
    assert_eq!(impacts(&dropping(outside, outside, 0.25)), [None; 4]);
    for impact in impacts(&dropping(outside, 0.0, 0.25)).into_iter().map(Option::unwrap) {
        assert!(
            impact.status() == ImpactStatus::Hit && (1e-7..1.2e-7).contains(&impact.time()),
            "{impact:?}"
        );
    }
}

#[test]
fn pairs_at_distance_zero_are_reported_apart() {
    let cases = [
        dropping(0.0, -1.0, 0.0),
        dropping(3.0, -1.0, 0.0),
        dropping(0.0, 1.0, 0.5),
        dropping(1.0, -1.0, 0.0),
    ];
    for engine in engines() {
        let (mut scene, query) = (scene_with(&engine, &cases), SweepQuery::new());
        for step in [scene.safe_step(&query).unwrap(), scene.sweep(&query).unwrap().safe_step().unwrap()] {
            let case_of = |pair: tangency::Contact| pair.a().body().index() / 2;
            assert_eq!(step.stuck_pairs().map(case_of).collect::<Vec<_>>(), [0, 2]);
            assert!(
                step.limiting_pair().map(case_of) == Some(3) && (0.4999..=0.5).contains(&step.fraction())
            );
        }
        let free = scene_with(&engine, &cases[..1]).start_safe_step(&query).wait().unwrap();
        assert_eq!((free.fraction(), free.limiting_pair(), free.pairs().len()), (1.0, None, 1));
        assert_eq!(engine.scene().safe_step(&query).unwrap().fraction(), 1.0);
    }
}

#[test]
fn the_safe_step_alone_is_that_of_the_whole_sweep() {
    for engine in [Engine::cpu(), gpu(), cramped_gpu()] {
        let (mut scene, _, edge, _) = shaken_fold(&engine, 2500, 0.5);
        for margin in [0.0, 0.3 * edge] {
            let query = SweepQuery::new().margin(margin);
            let (alone, all) = (scene.safe_step(&query).unwrap(), scene.sweep(&query).unwrap());
            let least = all.impacts().unwrap().iter().map(|impact| impact.safe_step()).fold(1.0, f32::min);
            assert!(
                all.len() > 1000 && 0.0 < least && least < 0.5 && (alone.fraction() - least).abs() < 1e-4
            );
            assert_eq!(all.safe_step().unwrap().fraction(), least);
            assert_eq!(alone.pairs().keys(), all.safe_step().unwrap().pairs().keys());
        }
    }
}

#[test]
fn each_vertex_has_the_earliest_impact_of_its_pairs() {
    for engine in engines() {
        let (mut scene, ..) = shaken_fold(&engine, 1500, 0.3);
        let all = scene.sweep(&SweepQuery::new()).unwrap();
        let mut expected = vec![1.0f32; scene.vertex_count()];
        for contact in &all {
            for &vertex in contact.a().vertices().iter().chain(contact.b().vertices()) {
                expected[vertex as usize] = expected[vertex as usize].min(contact.impact().unwrap().time());
            }
        }
        assert!(expected.contains(&1.0) && all.len() > 100 && all.earliest_impacts() == Some(expected));
        let contacts = scene.contacts(&ContactQuery::new()).unwrap();
        assert!(contacts.earliest_impacts().is_none() && contacts.safe_step().is_none());
        let two = scene_with(&engine, &[dropping(2.0, 1.0, 0.0), dropping(1.0, -1.0, 0.0)])
            .sweep(&SweepQuery::new());
        let is_limited: Vec<_> =
            two.unwrap().earliest_impacts().unwrap().iter().map(|&time| time < 1.0).collect();
        assert_eq!(is_limited, [[false; 4], [true; 4]].concat());
    }
}

#[test]
fn resting_cloth_moves_by_safe_steps_and_never_crosses_itself() {
    for engine in engines() {
        let (mut scene, cloth, edge, [mut at, goal]) = shaken_fold(&engine, 1500, 0.5);
        let query = SweepQuery::new().margin(0.6 * edge);
        assert!(scene.contacts(&ContactQuery::new().margin(0.6 * edge)).unwrap().len() > 10_000);
        for _ in 0..3 {
            scene.set_motion(cloth, &at, &goal).unwrap();
            let step = scene.safe_step(&query).unwrap().fraction();
            assert!(0.0 < step && step < 1.0, "{step}");
            at.iter_mut()
                .zip(&goal)
                .for_each(|(at, &goal)| *at = Vec3::from(*at).lerp(goal.into(), step).into());
            scene.set_positions(cloth, &at).unwrap();
            assert!(scene.crossings(&CrossingQuery::new()).unwrap().is_empty());
        }
        scene.set_positions(cloth, &goal).unwrap();
        assert!(!scene.crossings(&CrossingQuery::new()).unwrap().is_empty());
    }
}

#[test]
fn steps_that_are_taken_in_f32_never_carry_a_vertex_through_a_face() {
    let turn = Quat::from_axis_angle(Vec3::new(0.6, 0.0, 0.8), 0.9);
    for (engine, origin) in
        engines().into_iter().flat_map(|engine| [0.0, 1000.0].map(|at| (engine.clone(), at)))
    {
        let place = |at: [f32; 3]| turn * Vec3::from(at) + origin;
        let face = TRIANGLE.map(|[at, _]| place(at));
        let [corner, second, third] = face.map(|at| at.as_dvec3());
        let height = |at: Vec3| (second - corner).cross(third - corner).dot(at.as_dvec3() - corner);
        let (mut at, goal) = (place([0.25, 0.25, 0.5]), place([0.3, 0.2, -0.5]));
        for _ in 0..30 {
            let case = Case::new(&[[at.into(), goal.into()]], &face.map(|at| [at.into(); 2]), 0.6);
            let step = scene_with(&engine, &[case]).safe_step(&SweepQuery::new()).unwrap();
            at += (goal - at) * step.fraction();
            assert!(height(at) > 0.0 && step.stuck_pairs().next().is_none(), "{at} after {step:?}");
        }
        assert!(height(at) < 3e-6 * f64::from(origin + 2.0));
    }
}

#[test]
fn a_hit_from_a_hair_away_has_the_normal_of_its_own_side() {
    let wide = [[-100.0, -100.0, 0.0], [100.0, -100.0, 0.0], [0.0, 100.0, 0.0]].map(|at| [at; 2]);
    for (engine, side) in
        engines().into_iter().flat_map(|engine| [1.0, -1.0].map(|side| (engine.clone(), side)))
    {
        let case = Case::new(&[[[1.0, 2.0, 5e-7 * side], [1.0, 2.0, -side]]], &wide, 0.0);
        let hit = sweep_each(&engine, &[case], &SweepQuery::new())[0].unwrap();
        assert_eq!(hit.normal(), Some([0.0, 0.0, -side]));
    }
}

#[test]
fn a_pair_a_hair_from_a_corner_may_rest_or_leave() {
    // The corner is at the origin, so that the hair is not rounded away.
    let face = [[0.7, 0.2, -0.9], [-0.3, 0.9, -0.6], [0.0; 3]].map(|at| [at; 2]);
    let above = |hair: f32, [x, y]: [f32; 2]| [hair * (1.0 + x), hair * (1.0 + y), hair * (1.0 - x - y)];
    for hair in [1e-8, 1e-9, 1e-10, 1e-11] {
        for aside in [[0.0, 0.0], [1e-7, 0.0], [-1e-7, 2e-7], [1e-3, 0.0]] {
            for end in [hair, 1.0] {
                let case = Case::new(&[[above(hair, aside), above(end, aside)]], &face, 0.0);
                assert_eq!(impacts(&case), [None; 4], "{case:?}");
            }
        }
    }
}

#[test]
fn a_pair_that_rests_on_a_turning_face_does_not_run_out_of_steps() {
    let turned = |[at, _]: Motion| [at, [at[2], at[1], -at[0]]];
    // At first the gap shrinks as 1 - t. A pair within the minimum separation may lose only 1/1024 of it.
    for (height, step) in [(1e-2, 1.0), (1e-6, 1.0 / 1024.0)] {
        let case = Case::new(&[turned([[0.25, 0.25, height]; 2])], &TRIANGLE.map(turned), 0.1);
        for impact in impacts(&case).into_iter().map(Option::unwrap) {
            assert_eq!((impact.status(), impact.is_cut_short()), (ImpactStatus::Touching, false));
            assert!((0.9 * step..1.01 * step).contains(&impact.safe_step()), "{impact:?}");
        }
    }
}

#[test]
fn a_sweep_that_could_outlast_a_watchdog_is_cut_into_parts_with_the_same_answer() {
    let (mut scene, _, edge, _) = shaken_fold(&gpu(), 8000, 0.5);
    let [whole, in_parts] = [128, 1024].map(|steps| {
        let query = SweepQuery::new().margin(0.6 * edge).max_steps(steps);
        scene.sweep(&query).unwrap();
        scene.sweep(&query).unwrap()
    });
    assert!(whole.len() > 1 << 17 && in_parts.stats().dispatches() > whole.stats().dispatches() + 2);
    let rows = |contacts: &tangency::Contacts| -> Vec<_> {
        contacts
            .iter()
            .map(|contact| (contact.id(), contact.impact().map(|impact| impact.status())))
            .collect()
    };
    assert!(rows(&whole) == rows(&in_parts));
}

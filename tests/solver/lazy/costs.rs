//! What a lazy query does, by its work counts.

use tangency::{
    BodyId, ContactQuery, Engine, Filter, Particles, Pose, RigidMotion, Scene, Stats, SweepQuery,
};

use super::twins::{EDGE, modes, sheet};
use crate::shapes::Shape;
use crate::support::{engines, gpu};

fn grains_on(engine: &Engine, floor: &Shape, count: usize) -> (Scene, BodyId) {
    let mut scene = engine.scene();
    let body = scene.add(floor.mesh().filter(Filter::new().self_collision(false))).unwrap();
    let centres: Vec<_> = sheet().vertices.into_iter().step_by(8281 / count).collect();
    scene.add(Particles::new(&centres).radius(0.4 * EDGE)).unwrap();
    (scene, body)
}

fn step(scene: &mut Scene, body: BodyId, step: u32) -> Stats {
    scene.set_pose(body, Pose::at([1e-4 * f64::from(step), 0.0, 0.0])).unwrap();
    scene.contacts(&ContactQuery::new()).unwrap().stats().clone()
}

#[test]
fn a_gpu_is_sent_what_is_near_however_large_the_mesh() {
    let wide =
        (1..4).fold(sheet(), |all, copy| all.and(&sheet().map(|at| at.with_x(at.x + 3.0 * copy as f32))));
    for mode_count in [0, 3] {
        let [few, wider, many] = [(&sheet(), 20), (&wide, 20), (&wide, 200)].map(|(floor, count)| {
            let (mut scene, body) = grains_on(&gpu(), floor, count);
            scene.set_modes(body, &modes(&floor.vertices, mode_count)).unwrap();
            (1..3).map(|at| step(&mut scene, body, at).bytes_uploaded()).max().unwrap()
        });
        assert!(
            few > 0 && few < 10_000 && wider == few && (5 * few..20 * few).contains(&many),
            "{few} {wider} {many}"
        );
    }
}

#[test]
fn a_body_that_stays_put_is_placed_in_the_end_and_then_keeps_its_bvh() {
    for engine in engines() {
        let (mut scene, body) = grains_on(&engine, &sheet(), 20);
        assert!(step(&mut scene, body, 1).features_rebuilt() < 1000);
        let built: Vec<_> = (0..20)
            .map(|_| scene.contacts(&ContactQuery::new()).unwrap().stats().features_rebuilt())
            .collect();
        assert!(built.iter().filter(|&&count| count >= 16_200).count() == 1 && built[19] == 0, "{built:?}");
        assert!(step(&mut scene, body, 2).features_refitted() < 1000);
    }
}

#[test]
fn a_body_that_is_touched_all_over_is_searched_whole() {
    let (mut scene, body) = grains_on(&Engine::cpu(), &sheet(), 8281);
    let stats = step(&mut scene, body, 1);
    assert_eq!(stats.features_rebuilt(), 16_200 + 8281);
}

#[test]
fn a_rigid_body_that_moves_far_tests_none_of_its_own_pairs() {
    for (engine, spin) in engines().iter().flat_map(|engine| [(engine, 0.0), (engine, 1.0)]) {
        let mut scene = engine.scene();
        let body = scene.add(sheet().mesh()).unwrap();
        let tests = [0.0, 1.0].map(|at| {
            let start = Pose::at([at; 3]).axis_angle([1.0, 2.0, 3.0], 1.0);
            scene.set_rigid_motion(body, RigidMotion::new(start, [2.0, 1.0, 0.5], [spin; 3])).unwrap();
            scene.sweep(&SweepQuery::new()).unwrap().stats().pair_tests()
        });
        assert!(tests[0] < 200_000 && tests[1] == 0, "{tests:?}");
    }
}

#[test]
fn a_rigid_bodys_candidates_are_not_found_anew_in_every_step() {
    type Change = fn(&mut Scene, BodyId, f32) -> f32;
    let changes: [Change; 3] = [
        |_, _, step| 0.2 * EDGE * (step % 2.0),
        |_, _, step| 0.1 * EDGE * 1.01f32.powf(step),
        |scene, body, step| scene.set_radius(body, 0.1 * EDGE * 0.99f32.powf(step)).map(|()| 0.0).unwrap(),
    ];
    for change in changes {
        let mut scene = Engine::cpu().scene();
        let body = scene.add(sheet().mesh()).unwrap();
        let builds = (0..40u8).filter(|&step| {
            scene.set_pose(body, Pose::at([1e-4 * f64::from(step); 3])).unwrap();
            let margin = change(&mut scene, body, step.into());
            scene.contacts(&ContactQuery::new().margin(margin)).unwrap().stats().features_rebuilt() > 0
        });
        assert!(builds.count() <= 6);
        scene.rebuild();
        scene.set_pose(body, Pose::default()).unwrap();
        assert!(scene.contacts(&ContactQuery::new()).unwrap().stats().features_rebuilt() > 0);
    }
}

#[test]
fn a_small_rigid_body_that_creeps_is_swept_with_the_scenes_own_bvhs() {
    let (mut scene, query) = (Engine::cpu().scene(), SweepQuery::new());
    scene.add(Shape::sheet(200).mesh().filter(Filter::new().fixed(true))).unwrap();
    let body = scene.add(Shape::sheet(33).mesh()).unwrap();
    scene.sweep(&query).unwrap();
    scene.set_rigid_motion(body, RigidMotion::new(Pose::at([0.0, 0.0, 0.1]), [1e-4; 3], [0.0; 3])).unwrap();
    assert!(scene.sweep(&query).unwrap().stats().features_rebuilt() < 10_000);
}

//! Scenes that plain AABBs serve badly. Their work, which is counted and not timed, must be about an easy scene's.

use std::f32::consts::TAU;

use fastrand::Rng;
use tangency::glam::{Quat, Vec3};
use tangency::{
    Cast, ContactQuery, Contacts, CrossingQuery, Engine, HitQuery, Mesh, Particles, Pose, Probe, Scene,
    Stats, Strands, SweepQuery,
};

use crate::oracle::{on_triangle, wide};
use crate::shapes::{FIXED, Shape, askew, noise};
use crate::support::engines;

fn work(stats: &Stats) -> u64 {
    stats.pair_tests() + stats.nodes_visited()
}

fn waved_sheet(cells: u32) -> Shape {
    Shape::sheet(cells).map(|at| askew() * at.with_z(0.02 * (9.0 * at.x).sin() * (7.0 * at.y).cos()))
}

/// Each sheet is turned about z and shifted, over a fixed floor whose AABB holds them all.
fn sweep_of_sheets(engine: &Engine, motions: &[(f32, Vec3)]) -> Contacts {
    let mut scene = engine.scene();
    scene
        .add(
            Shape::sheet(4)
                .map(|at| 40.0 * (at - 0.5).with_z(at.x * at.x) - 15.0 * Vec3::Z)
                .mesh()
                .filter(FIXED),
        )
        .unwrap();
    for (number, &(angle, shift)) in motions.iter().enumerate() {
        let (sheet, place) = (waved_sheet(60), Vec3::Y * 4.0 * number as f32);
        let (from, to) =
            (sheet.map(|at| at + place), sheet.map(|at| Quat::from_rotation_z(angle) * at + place + shift));
        let body = scene.add(from.mesh()).unwrap();
        scene.set_motion(body, &from.vertices, &to.vertices).unwrap();
    }
    scene.sweep(&SweepQuery::new()).unwrap()
}

#[test]
fn cloth_that_moves_as_a_whole_costs_what_it_does_at_rest() {
    let shift = Vec3::new(0.2, 0.15, 0.1);
    for engine in engines() {
        for motions in [&[(0.0, shift)][..], &[(0.5, shift)], &[(0.0, shift), (0.3, -shift)]] {
            let at_rest = sweep_of_sheets(&engine, &vec![(0.0, Vec3::ZERO); motions.len()]);
            let moving = sweep_of_sheets(&engine, motions);
            assert!(moving.is_empty() && at_rest.is_empty());
            assert!(work(moving.stats()) <= 2 * work(at_rest.stats()), "{motions:?}: {:?}", moving.stats());
        }
    }
}

#[test]
fn a_small_or_a_large_fixed_mesh_does_not_hide_what_moves_as_a_whole() {
    let random = &mut Rng::with_seed(3);
    let grains = Shape { vertices: (0..5000).map(|_| noise(random).into()).collect(), triangles: Vec::new() };
    for (body, floor_cells) in [(grains, 1), (waved_sheet(40), 200)] {
        let [at_rest, moving] = [0.0, 0.4].map(|shift| {
            let mut scene = Engine::cpu().scene();
            scene.add(Shape::sheet(floor_cells).map(|at| 100.0 * (at - 0.5)).mesh().filter(FIXED)).unwrap();
            let added = match body.triangles.len() {
                0 => scene.add(Particles::new(&body.vertices).radius(0.02)),
                _ => scene.add(body.mesh()),
            };
            scene.set_motion(added.unwrap(), &body.vertices, &body.map(|at| at + shift).vertices).unwrap();
            work(scene.sweep(&SweepQuery::new()).unwrap().stats())
        });
        assert!(moving <= 2 * at_rest, "{at_rest} and {moving}");
    }
}

#[test]
fn grains_in_a_slanted_tube_cost_what_they_do_in_an_upright_one() {
    let [upright, slanted] = [Quat::IDENTITY, askew()].map(|turn| {
        let (mut scene, random) = (Engine::cpu().scene(), &mut Rng::with_seed(4));
        let grain = |_| (turn * (noise(random) * Vec3::new(0.6, 0.6, 5.0) + 5.0 * Vec3::Z)).into();
        scene.add(Particles::new(&(0..20_000).map(grain).collect::<Vec<_>>()).radius(0.02)).unwrap();
        scene.add(tube(60, turn).mesh().filter(FIXED)).unwrap();
        work(scene.contacts(&ContactQuery::new()).unwrap().stats())
    });
    assert!(slanted <= 2 * upright, "{upright} and {slanted}");
}

#[test]
fn a_loop_of_running_cloth_equals_fresh_scenes() {
    let (layer, random) = (waved_sheet(16), &mut Rng::with_seed(1));
    let cloth = layer.clone().and(&layer.map(|at| at + askew() * Vec3::new(0.01, 0.02, 0.01)));
    // It runs, stops and runs again, so that frames come and go between searches and the pair cache.
    let run = |step: usize| Vec3::X * 0.5 * (step.min(4) + step.saturating_sub(7)) as f32;
    let steps: Vec<_> = (0..12).map(|step| cloth.map(|at| at + run(step) + 0.004 * noise(random))).collect();
    let query = SweepQuery::new().margin(0.003);
    for engine in engines() {
        let (mut scene, mut hits) = (engine.scene(), 0);
        let body = scene.add(cloth.mesh()).unwrap();
        for (from, to) in steps.iter().zip(&steps[1..]) {
            let mut fresh = engine.scene();
            let same = fresh.add(cloth.mesh()).unwrap();
            fresh.set_motion(same, &from.vertices, &to.vertices).unwrap();
            scene.set_motion(body, &from.vertices, &to.vertices).unwrap();
            let [found, expected] = [&mut scene, &mut fresh].map(|scene| scene.sweep(&query).unwrap());
            assert!(found.keys() == expected.keys() && found.impacts() == expected.impacts());
            let near = ContactQuery::new().margin(0.01);
            assert!(scene.contacts(&near).unwrap().keys() == fresh.contacts(&near).unwrap().keys());
            hits += found.len();
        }
        assert!(hits > 100, "{hits}");
    }
}

/// Each triangle is as long as the tube.
fn tube(around: u32, turn: Quat) -> Shape {
    let corner = |number: u32| {
        let (sine, cosine) = (TAU * (number / 2) as f32 / around as f32).sin_cos();
        (turn * Vec3::new(cosine, sine, 10.0 * (number % 2) as f32)).into()
    };
    let sides = (0..around).map(|side| [2 * side, 2 * ((side + 1) % around)]);
    Shape {
        vertices: (0..2 * around).map(corner).collect(),
        triangles: sides.flat_map(|[a, b]| [[a, b, b + 1], [a, b + 1, a + 1]]).collect(),
    }
}

fn add_hair(scene: &mut Scene, count: u32) {
    let side = count.isqrt();
    let end = |number: u32| {
        Vec3::new((number / 2 % side) as f32, (number / 2 / side) as f32, 300.0 * (number % 2) as f32)
    };
    let ends: Vec<_> = (0..2 * count).map(|number| (askew() * end(number)).into()).collect();
    let segments: Vec<_> = (0..count).map(|hair| [2 * hair, 2 * hair + 1]).collect();
    scene.add(Strands::new(&ends, &segments).radius(0.1)).unwrap();
}

#[test]
fn the_work_for_long_thin_features_grows_with_their_number() {
    let scenes: [fn(&mut Scene, u32); 3] = [
        add_hair,
        |scene, count| _ = scene.add(tube(count, askew()).mesh()).unwrap(),
        |scene, count| {
            scene.add(tube(count, askew()).mesh()).unwrap();
            scene.add(tube(count, askew().inverse()).map(|at| at + 30.0).mesh()).unwrap();
        },
    ];
    for engine in engines() {
        for (number, fill) in scenes.iter().enumerate() {
            let [small, large] = [500, 5000].map(|count| {
                let mut scene = engine.scene();
                fill(&mut scene, count);
                let found = [scene.contacts(&ContactQuery::new()), scene.crossings(&CrossingQuery::new())]
                    .map(Result::unwrap);
                assert!(found.iter().all(Contacts::is_empty));
                found.iter().map(|found| work(found.stats())).sum::<u64>()
            });
            assert!(large <= 20 * small, "{engine:?}, scene {number}: {small} and {large}");
        }
    }
}

/// A rigid body's candidates are padded, so they are more than a plain search's. All its pairs would be 50 million.
#[test]
fn a_posed_tube_is_not_tested_against_all_of_itself() {
    let mut scene = Engine::cpu().scene();
    let body = scene.add(tube(5000, askew()).mesh()).unwrap();
    scene.set_pose(body, Pose::at([1.0, 2.0, 3.0])).unwrap();
    let found = scene.contacts(&ContactQuery::new()).unwrap();
    assert!(found.is_empty() && work(found.stats()) < 3_000_000, "{:?}", found.stats());
}

#[test]
fn far_rays_and_probes_cost_what_near_ones_do_and_find_the_right_triangle() {
    let (sheet, random) = (waved_sheet(50), &mut Rng::with_seed(2));
    let gap = |point: [f32; 3], triangle: usize| {
        on_triangle(wide(point), sheet.corners(triangle).map(wide)).distance(wide(point))
    };
    let aims: Vec<_> = (0..100)
        .map(|_| (askew() * (0.3 * noise(random) + 0.5).with_z(0.0), noise(random).normalize()))
        .collect();
    for engine in engines() {
        let mut scene = engine.scene();
        scene.add(Mesh::new(&sheet.vertices, &sheet.triangles)).unwrap();
        let mut from = |distance: f32| {
            let origins: Vec<[f32; 3]> = aims.iter().map(|&(at, out)| (at + out * distance).into()).collect();
            let rays: Vec<_> = origins
                .iter()
                .zip(&aims)
                .map(|(&origin, &(at, _))| Cast::ray(origin, (at - Vec3::from(origin)).into()))
                .collect();
            let probes: Vec<_> = origins.iter().copied().map(Probe::point).collect();
            let hits = scene.cast(&rays, &HitQuery::first()).unwrap();
            assert!(hits.len() > 80, "{}", hits.len());
            for hit in &hits {
                let (ray, point) = (&rays[hit.query()], wide(hit.point()));
                let (offset, direction) = (point - wide(ray.origin()), wide(ray.direction()).normalize());
                assert!(
                    offset.reject_from(direction).length() < 1e-5
                        && gap(hit.point(), hit.feature().index() as usize) < 1e-5
                );
                assert!((offset.length() / f64::from(hit.distance()) - 1.0).abs() < 1e-5);
            }
            let nearest = [scene.closest_points(&probes).unwrap(), scene.signed_distances(&probes).unwrap()];
            for (hit, &origin) in nearest.iter().flat_map(|hits| hits.iter().zip(&origins)).step_by(7) {
                let least =
                    (0..sheet.triangles.len()).map(|triangle| gap(origin, triangle)).fold(f64::MAX, f64::min);
                assert!(gap(origin, hit.feature().index() as usize) - least < 1e-3);
                assert!((f64::from(hit.distance()) / least - 1.0).abs() < 1e-6);
            }
            [&hits, &nearest[0], &nearest[1]].map(|hits| work(hits.stats()))
        };
        let near = from(2.0);
        for distance in [1e4, 1e5] {
            let far = from(distance);
            assert!(
                far.iter().zip(near).all(|(&far, near)| far <= 3 * near),
                "{engine:?}: {near:?} and {far:?}"
            );
        }
    }
}

#[test]
fn a_far_cast_keeps_its_reach_and_its_errors() {
    for engine in engines() {
        let mut scene = engine.scene();
        scene.add(Shape::sheet(10).mesh()).unwrap();
        let down = |x: f32, reach: f32| Cast::sphere([x, 0.52, 1e6], 0.25, [0.0, 0.0, -1.0]).reach(reach);
        let casts = [down(0.5, 9e5), down(0.5, 1e6 - 0.5), down(0.5, 1e6), down(9.0, 2e6), down(1.3, 2e6)];
        let hits = scene.cast(&casts, &HitQuery::first()).unwrap();
        assert_eq!(
            hits.iter().map(|hit| (hit.query(), hit.distance())).collect::<Vec<_>>(),
            [(2, 1e6 - 0.25)]
        );
        assert!(scene.cast(&[down(0.5, 1e6), down(0.5, -1.0)], &HitQuery::first()).is_err());
        assert!(scene.closest_points(&[Probe::point([0.0, 0.0, 1e19])]).is_err());
        let short = [1e6 - 1.0, 1e6 + 9.0].map(|reach| Probe::point([0.5, 0.5, 1e6]).reach(reach));
        assert_eq!(
            scene.closest_points(&short).unwrap().iter().map(|hit| hit.query()).collect::<Vec<_>>(),
            [1]
        );
    }
}

#[test]
fn far_casts_follow_a_scene_that_moves_or_grows() {
    let (sheet, mut scene) = (Shape::sheet(10), Engine::cpu().scene());
    let body = scene.add(sheet.mesh()).unwrap();
    let is_hit = |scene: &mut Scene, x: f32| {
        !scene.cast(&[Cast::ray([x, 0.52, 1e6], [0.0, 0.0, -1.0])], &HitQuery::any()).unwrap().is_empty()
    };
    assert!(is_hit(&mut scene, 0.5) && !is_hit(&mut scene, 9.5));
    scene.set_positions(body, &sheet.map(|at| at + 9.0 * Vec3::X).vertices).unwrap();
    assert!(is_hit(&mut scene, 9.5) && !is_hit(&mut scene, 0.5));
    scene.set_pose(body, Pose::at([20.0, 0.0, 0.0])).unwrap();
    assert!(is_hit(&mut scene, 29.5) && !is_hit(&mut scene, 40.0));
    scene.set_radius(body, 15.0).unwrap();
    assert!(is_hit(&mut scene, 40.0) && !is_hit(&mut scene, -500.0));
    scene.add(Particles::new(&[[-500.0, 0.5, 0.0]]).radius(1.0)).unwrap();
    assert!(is_hit(&mut scene, -500.0));
}

/// The grains are smaller than an ULP of their coordinates, so rounding a nearer start would miss them.
#[test]
fn a_cast_is_not_moved_where_that_would_cost_digits() {
    let (random, mut scene) = (&mut Rng::with_seed(5), Engine::cpu().scene());
    let grains: Vec<[f32; 3]> = (0..100).map(|_| (1000.0 + 0.05 * noise(random)).into()).collect();
    scene.add(Particles::new(&grains).radius(2e-5)).unwrap();
    let ray = |&grain: &[f32; 3]| {
        let origin = Vec3::from(grain) + 70.0 * noise(random).normalize();
        Cast::ray(origin.into(), (Vec3::from(grain) - origin).into())
    };
    assert_eq!(
        scene.cast(&grains.iter().map(ray).collect::<Vec<_>>(), &HitQuery::first()).unwrap().len(),
        100
    );
}

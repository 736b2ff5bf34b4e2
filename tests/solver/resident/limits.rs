//! A safe step for each vertex.

use fastrand::Rng;
use tangency::glam::Vec3;
use tangency::{
    BodyId, Engine, Particles, ResidentContacts, ResidentStatus, ScalarBuffer, Scene, SweepQuery,
};

use super::{positions, scene_with, steady_frame};
use crate::caller::{buffer, download, frame, whole_frame};
use crate::limits::{crossings, stack};
use crate::shapes::{FIXED, Shape, noise};
use crate::support::gpu;

struct Limited {
    positions: Vec<[f32; 3]>,
    fractions: Vec<f32>,
}

fn limited(limit: &ResidentContacts, count: usize) -> Limited {
    let rows = download::<[f32; 4]>(limit.limited_positions().unwrap()).into_iter().take(count);
    let (positions, fractions) = rows.map(|[x, y, z, fraction]| ([x, y, z], fraction)).unzip();
    Limited { positions, fractions }
}

/// `body` is the scene's first.
fn advance(
    scene: &mut Scene,
    body: BodyId,
    starts: &[[f32; 3]],
    ends: &[[f32; 3]],
) -> (Limited, ResidentStatus) {
    let mut limit = scene.resident_limit_motion(&SweepQuery::new(), 1).unwrap();
    limit.set_motion(body, positions(starts), positions(ends));
    let status = whole_frame(scene, &mut limit);
    (limited(&limit, scene.vertex_count()), status)
}

#[test]
fn shaken_layers_never_cross_and_keep_what_the_readback_keeps() {
    let (mut shape, mut random) = (stack(3, 10, 0.03), Rng::with_seed(1));
    let ((mut scene, cloth), mut host) = (scene_with(&shape, 0.0), Engine::cpu().scene());
    let (copy, query) = (host.add(shape.mesh()).unwrap(), SweepQuery::new());
    let mut limit = scene.resident_limit_motion(&query, 1).unwrap();
    for step in 0..8 {
        let end = shape.map(|at| at + noise(&mut random) * 0.04 + 0.01);
        limit.set_motion(cloth, positions(&shape.vertices), positions(&end.vertices));
        let status = steady_frame(&mut scene, &mut limit);
        let Limited { positions, fractions } = limited(&limit, shape.vertices.len());
        assert!(!status.is_cut_short() && status.unsaved_pairs() == 0, "step {step}");

        host.set_motion(copy, &shape.vertices, &end.vertices).unwrap();
        let expected = host.limit_motion(&query).unwrap();
        let [kept, wanted] =
            [&fractions[..], expected.fractions(copy).unwrap()].map(|all| all.iter().sum::<f32>());
        assert!(
            (kept - wanted).abs() < 0.02 * wanted && kept < 0.95 * fractions.len() as f32,
            "{kept} {wanted}"
        );
        for (vertex, fraction) in fractions.into_iter().enumerate() {
            let [start, end, limited] =
                [&shape.vertices, &end.vertices, &positions].map(|all| Vec3::from(all[vertex]));
            assert!(start.lerp(end, fraction).distance(limited) < 1e-6);
        }
        host.set_motion(copy, &shape.vertices, &positions).unwrap();
        assert_eq!(host.safe_step(&query).unwrap().fraction(), 1.0, "step {step}");
        host.set_positions(copy, &positions).unwrap();
        assert!(crossings(&mut host).is_empty(), "step {step}");
        shape.vertices = positions;
    }
}

#[test]
fn a_driven_body_is_not_slowed_and_the_pairs_that_it_runs_into_are_named() {
    // At rest in its way, fleeing in time, only pressed by it and diving, and beside it.
    let starts = [[0.2, 0.1, 0.2], [0.4, 0.1, 0.2], [0.8, 0.1, 0.55], [3.0, 0.0, 0.2]];
    let ends = [[0.2, 0.1, 0.2], [0.4, 0.1, 0.9], [0.8, 0.1, 0.0], [3.0, 0.0, -1.0]];
    let (mut scene, plate) = (gpu().scene(), Shape::sheet(1));
    let (sand, raised) =
        (scene.add(Particles::new(&starts).radius(0.07)).unwrap(), plate.map(|at| at.with_z(0.5)));
    let driven = scene.add(plate.mesh().filter(FIXED)).unwrap();
    let mut limit = scene.resident_limit_motion(&SweepQuery::new(), 1).unwrap();
    limit.set_motion(sand, positions(&starts), positions(&ends));
    limit.set_motion(driven, positions(&plate.vertices), positions(&raised.vertices));

    assert!(frame(&mut scene, &mut limit).1.has_overflowed());
    assert_eq!(limited(&limit, 8).positions, [&starts[..], &raised.vertices].concat());

    assert_eq!(whole_frame(&mut scene, &mut limit).unsaved_pairs(), 2);
    let (Limited { positions, fractions }, unsaved) =
        (limited(&limit, 8), limit.start_contacts().wait().unwrap());
    assert!(unsaved.iter().map(|pair| (pair.a().index(), pair.b().body())).eq([(0, driven), (2, driven)]));
    assert_eq!((&positions[4..], &fractions[4..]), (&raised.vertices[..], &[1.0; 4][..]));
    assert!(fractions[1] == 1.0 && positions[2][2] > 0.54 && fractions[3] == 1.0, "{fractions:?}");
}

#[test]
fn a_queue_of_any_length_ends_safely() {
    // The rounds suffice, run out while thawing, and run out while freezing.
    for (length, is_cut_short) in [(4, false), (25, true), (200, true)] {
        let starts: Vec<_> = (0..length).map(|at| [at as f32, 0.0, 0.0]).chain([[0.0, 9.0, 0.0]]).collect();
        let ends: Vec<_> =
            starts.iter().map(|&[x, y, z]| [(x + 1.0).min(length as f32 - 1.0), y, z]).collect();
        let mut scene = gpu().scene();
        let queue = scene.add(Particles::new(&starts).radius(0.4)).unwrap();
        let (Limited { positions, fractions }, status) = advance(&mut scene, queue, &starts, &ends);
        assert!(positions[..length].windows(2).all(|pair| pair[1][0] - pair[0][0] >= 0.8), "{positions:?}");
        assert_eq!((status.is_cut_short(), fractions[length]), (is_cut_short, 1.0), "{length}");
    }
}

#[test]
fn making_room_doubles_the_rounds_until_they_suffice() {
    let starts: Vec<_> = (0..50).map(|at| [at as f32, 0.0, 0.0]).collect();
    let ends: Vec<_> = starts.iter().map(|&[x, y, z]| [(x + 1.0).min(49.0), y, z]).collect();
    let mut scene = gpu().scene();
    let queue = scene.add(Particles::new(&starts).radius(0.4)).unwrap();
    scene.set_motion(queue, &starts, &ends).unwrap();
    let mut limit = scene.resident_limit_motion(&SweepQuery::new(), 999).unwrap();
    let are_cut_short = [(); 4].map(|()| {
        let status = whole_frame(&mut scene, &mut limit);
        limit.make_room(&status).map(|_| status.is_cut_short()).unwrap()
    });
    assert!(are_cut_short[0] && !are_cut_short[3], "{are_cut_short:?}");
    let expected = scene.limit_motion(&SweepQuery::new()).unwrap();
    let fractions = limited(&limit, 50).fractions;
    assert!(
        fractions
            .iter()
            .zip(expected.fractions(queue).unwrap())
            .all(|(found, expected)| (found - expected).abs() < 1e-3),
        "{fractions:?}"
    );
}

#[test]
fn a_point_that_is_pressed_on_a_floor_for_ever_stays_above_it_and_may_leave() {
    let (mut scene, mut at) = (gpu().scene(), [0.6, 0.2, 0.01]);
    let point = scene.add(Particles::new(&[[0.0; 3]])).unwrap();
    scene.add(Shape::sheet(1).mesh().filter(FIXED)).unwrap();
    let mut step =
        |at: [f32; 3], by: Vec3| advance(&mut scene, point, &[at], &[(Vec3::from(at) + by).into()]).0;
    for _ in 0..30 {
        at = step(at, Vec3::Z * -0.02).positions[0];
    }
    assert!(at[2] > 1e-7 && at[2] < 1e-3, "{at:?}");
    assert_eq!([Vec3::Z * 0.1, Vec3::X * 0.1].map(|by| step(at, by).fractions[0]), [1.0; 2]);
}

#[test]
fn where_nothing_can_meet_all_motion_is_kept() {
    let mut scene = gpu().scene();
    let alone = scene.add(Particles::new(&[[0.0; 3]; 2]).filter(FIXED)).unwrap();
    let ends = [[1.0; 3], [2.0; 3]];
    assert_eq!(advance(&mut scene, alone, &[[3.0; 3]; 2], &ends).0.positions, ends);
}

#[test]
fn a_particle_that_is_off_keeps_its_motion_and_one_that_touches_is_frozen_and_named() {
    let starts = [[0.6, 0.2, 1.0], [0.6, 0.2, 0.0], [f32::NAN; 3]];
    let ends = [[0.6, 0.2, -1.0], [0.6, 0.2, -1.0], [f32::NAN; 3]];
    let mut scene = gpu().scene();
    let sand = scene.add(Particles::new(&[[0.0; 3]; 3])).unwrap();
    scene.add(Shape::sheet(1).mesh().filter(FIXED)).unwrap();
    let mut limit = scene.resident_limit_motion(&SweepQuery::new(), 9).unwrap();
    limit.set_motion(sand, positions(&starts), positions(&ends));
    limit.set_enabled(sand, ScalarBuffer::new(&buffer(&[0u32, 1, 0])));
    assert_eq!(whole_frame(&mut scene, &mut limit).unsaved_pairs(), 1);
    assert_eq!(limited(&limit, 2).positions, [ends[0], starts[1]]);
}

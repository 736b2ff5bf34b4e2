//! A safe step for each vertex, and displacement bounds.

use fastrand::Rng;
use tangency::glam::Vec3;
use tangency::{
    BodyId, Boxes, ContactQuery, CrossingQuery, Engine, Error, Filter, OrientedBox, Particles, PeriodicBox,
    Probe, Scene, SweepQuery,
};

use crate::freezing;
use crate::inside::SOLID;
use crate::shapes::{Chain, FIXED, Shape, askew, noise, rows};
use crate::support::engines;

pub fn crossings(scene: &mut Scene) -> Vec<[u32; 3]> {
    rows(&scene.crossings(&CrossingQuery::new()).unwrap())
}

pub fn stack(layers: u32, cells: u32, gap: f32) -> Shape {
    let layer = |at: u32| {
        Shape::sheet(cells).map(|vertex| askew() * (vertex + Vec3::new(0.013, 0.007, gap) * at as f32))
    };
    (0..layers).fold(Shape::default(), |all, at| all.and(&layer(at)))
}

/// Moves a body as far as is safe, and returns its fractions.
fn advance(scene: &mut Scene, body: BodyId, shape: &mut Shape, end: &Shape) -> Vec<f32> {
    scene.set_motion(body, &shape.vertices, &end.vertices).unwrap();
    let limited = scene.limit_motion(&SweepQuery::new()).unwrap();
    assert!(limited.unsaved_pairs().is_empty());
    shape.vertices = limited.positions(body).unwrap().to_vec();
    scene.set_positions(body, &shape.vertices).unwrap();
    limited.fractions(body).unwrap().to_vec()
}

#[test]
fn shaken_layers_never_cross_and_keep_more_than_freezing_would() {
    for engine in engines() {
        let (mut scene, mut shape, mut random) = (engine.scene(), stack(3, 10, 0.03), Rng::with_seed(1));
        let cloth = scene.add(shape.mesh()).unwrap();
        for step in 0..8 {
            let end = shape.map(|at| at + noise(&mut random) * 0.04 + 0.01);
            let frozen = freezing::fractions(&mut scene, cloth, [&shape.vertices, &end.vertices]);
            let (start, fractions) = (shape.clone(), advance(&mut scene, cloth, &mut shape, &end));
            assert!(crossings(&mut scene).is_empty(), "{engine:?}, step {step}");
            assert!(fractions.iter().zip(&frozen).all(|(limited, frozen)| limited >= frozen));
            assert!(fractions.iter().sum::<f32>() > frozen.iter().sum::<f32>() + 20.0);
            for (vertex, fraction) in fractions.into_iter().enumerate() {
                let [start, end, limited] =
                    [&start, &end, &shape].map(|shape| Vec3::from(shape.vertices[vertex]));
                assert!(start.lerp(end, fraction).distance(limited) < 1e-6);
            }
            scene.set_motion(cloth, &start.vertices, &shape.vertices).unwrap();
            assert_eq!(scene.safe_step(&SweepQuery::new()).unwrap().fraction(), 1.0);
        }
    }
}

#[test]
fn a_tangle_slows_only_itself_and_gains_no_crossing() {
    for engine in engines() {
        let (mut scene, mut random) = (engine.scene(), Rng::with_seed(2));
        let mut shape = stack(2, 16, 0.05)
            .map(|at| at + if at.length() < 0.3 { noise(&mut random) * 0.08 } else { Vec3::ZERO });
        let cloth = scene.add(shape.mesh()).unwrap();
        for _ in 0..4 {
            let (before, end) = (crossings(&mut scene), shape.map(|at| at + noise(&mut random) * 0.01));
            let fractions = advance(&mut scene, cloth, &mut shape, &end);
            assert!(before.len() > 20 && crossings(&mut scene).iter().all(|row| before.contains(row)));
            assert!(fractions.iter().filter(|&&fraction| fraction == 1.0).count() > fractions.len() * 8 / 10);
        }
    }
}

#[test]
fn a_driven_body_is_not_slowed_and_the_pairs_that_it_runs_into_are_named() {
    let (plate, lift) = (Shape::sheet(1), 0.5);
    // At rest in its way, fleeing in time, only pressed by it and diving, and beside it.
    let starts = [[0.2, 0.1, 0.2], [0.4, 0.1, 0.2], [0.8, 0.1, 0.55], [3.0, 0.0, 0.2]];
    let ends = [[0.2, 0.1, 0.2], [0.4, 0.1, 0.9], [0.8, 0.1, 0.0], [3.0, 0.0, -1.0]];
    for engine in engines() {
        let mut scene = engine.scene();
        let (sand, driven) = (
            scene.add(Particles::new(&starts).radius(0.07)).unwrap(),
            scene.add(plate.mesh().filter(FIXED)).unwrap(),
        );
        let raised = plate.map(|at| at.with_z(lift));
        scene
            .set_motion(sand, &starts, &ends)
            .and_then(|()| scene.set_motion(driven, &plate.vertices, &raised.vertices))
            .unwrap();
        let limited = scene.limit_motion(&SweepQuery::new()).unwrap();
        assert_eq!(limited.positions(driven).unwrap(), raised.vertices);
        assert_eq!(limited.fractions(driven).unwrap(), [1.0; 4]);
        assert!(
            limited
                .unsaved_pairs()
                .iter()
                .map(|pair| (pair.a().index(), pair.b().body()))
                .eq([(0, driven), (2, driven)])
        );
        let (fractions, positions) = (limited.fractions(sand).unwrap(), limited.positions(sand).unwrap());
        assert!(fractions[1] == 1.0 && positions[2][2] > 0.54 && fractions[3] == 1.0, "{fractions:?}");
    }
}

#[test]
fn it_ends_on_a_queue_in_which_each_stop_causes_the_next_and_keeps_worlds_apart() {
    let starts: Vec<_> = (0..40).map(|at| [at as f32, 0.0, 0.0]).collect();
    let ends: Vec<_> = (0..40).map(|at| [(at + 1).min(39) as f32, 0.0, 0.0]).collect();
    let rope = Chain::straight(Vec3::new(5.5, -1.0, 3.0), Vec3::new(5.5, 1.0, 3.0), 2);
    for engine in engines() {
        let mut scene = engine.scene();
        let mut add = |ends: &[[f32; 3]], world| {
            let body =
                scene.add(Particles::new(&starts).radius(0.4).filter(Filter::new().world(world))).unwrap();
            scene.set_motion(body, &starts, ends).map(|()| body).unwrap()
        };
        let (free, queue) =
            (add(&starts.iter().map(|at| at.map(|at| at + 0.1)).collect::<Vec<_>>(), 1), add(&ends, 7));
        let falling = scene.add(rope.strands().filter(Filter::new().world(7))).unwrap();
        scene
            .set_motion(
                falling,
                &rope.0,
                &rope.0.iter().map(|&[x, y, _]| [x - 0.4, y, -3.0]).collect::<Vec<_>>(),
            )
            .unwrap();
        let limited = scene.limit_motion(&SweepQuery::new()).unwrap();
        assert!(limited.positions(queue).unwrap().windows(2).all(|pair| pair[1][0] - pair[0][0] >= 0.8));
        assert_eq!(limited.fractions(free).unwrap(), [1.0; 40]);
        assert!(limited.positions(falling).unwrap()[1][2] > 0.0);
    }
}

#[test]
fn a_point_that_is_pressed_on_a_floor_for_ever_stays_above_it() {
    let (mut scene, mut height) = (Engine::cpu().scene(), 0.01);
    let point = scene.add(Particles::new(&[[0.0; 3]])).unwrap();
    scene.add(Shape::sheet(1).mesh().filter(FIXED)).unwrap();
    for _ in 0..200 {
        scene.set_motion(point, &[[0.6, 0.2, height]], &[[0.6, 0.2, height - 0.02]]).unwrap();
        height = scene.limit_motion(&SweepQuery::new()).unwrap().positions(point).unwrap()[0][2];
    }
    assert!(height > 1e-7 && height < 1e-3, "{height}");
}

#[test]
fn what_starts_inside_a_solid_may_leave_it_and_nothing_else_may_enter() {
    let sheet = Shape::sheet(12).map(|at| at * 2.4 + Vec3::new(-1.2, -1.2, 0.8));
    for engine in engines() {
        let (mut scene, mut shape) = (engine.scene(), sheet.clone());
        let cloth = scene.add(shape.mesh()).unwrap();
        scene.add(Shape::sphere(10).mesh().filter(SOLID.fixed(true))).unwrap();
        for (height, is_free) in [(1.1, true), (0.8, false)] {
            let end = sheet.map(|at| at.with_z(height));
            assert_eq!(
                advance(&mut scene, cloth, &mut shape, &end).iter().all(|&fraction| fraction == 1.0),
                is_free
            );
            let probes: Vec<_> = shape.vertices.iter().copied().map(Probe::point).collect();
            assert!(
                crossings(&mut scene).is_empty()
                    && scene.inside(&probes).unwrap().iter().all(Option::is_none)
            );
        }
    }
}

#[test]
fn no_motion_within_the_displacement_bounds_makes_a_crossing() {
    for engine in engines() {
        let (mut scene, mut shape, mut random) = (engine.scene(), stack(3, 8, 0.02), Rng::with_seed(3));
        let cloth = scene.add(shape.mesh()).unwrap();
        let block = OrientedBox::new((askew() * Vec3::new(0.5, 0.5, -0.13)).into(), [0.1; 3])
            .rotation(askew().into());
        scene.add(Boxes::new(&[block]).filter(FIXED)).unwrap();
        let lone = scene.add(Particles::new(&[[9.0; 3]]).radius(0.1)).unwrap();
        for step in 0..25 {
            let contacts = scene.contacts(&ContactQuery::new().margin(0.05)).unwrap();
            let bounds = scene.displacement_bounds(&contacts).unwrap();
            let of_lone = bounds[scene.first_feature(lone, tangency::FeatureKind::Vertex).unwrap() as usize];
            assert!((of_lone - 0.45 * 0.25).abs() < 1e-5);
            assert!(step > 0 || bounds[..shape.vertices.len()].iter().all(|&bound| bound > 0.0089));
            // Mostly towards the middle layer and the box, and by all that is allowed.
            let mut bounds = bounds.into_iter();
            let end = shape.map(|at| {
                let down = (askew().inverse() * at).z - [0.02, -0.2][step % 2];
                at + (askew() * Vec3::Z * -down.signum() + noise(&mut random) * 0.5).normalize()
                    * bounds.next().unwrap()
                    * 0.999_999
            });
            shape = end;
            scene.set_positions(cloth, &shape.vertices).unwrap();
            assert!(crossings(&mut scene).is_empty(), "{engine:?}, step {step}");
        }
    }
}

#[test]
fn what_would_not_be_safe_is_refused() {
    let (mut scene, query) = (Engine::cpu().scene(), ContactQuery::new().margin(0.1));
    let is_refused = |error: Option<Error>| matches!(error, Some(Error::Unsupported { .. }));
    let sand = scene.add(Particles::new(&[[0.0; 3]])).unwrap();
    assert_eq!(scene.limit_motion(&SweepQuery::new()).unwrap().fractions(sand).unwrap(), [1.0]);
    for partial in [
        query.clone().surface(true),
        query.clone().merged(true),
        query.clone().geometry(false),
        query.clone().region([0.0; 3], [1.0; 3]),
    ] {
        let contacts = scene.contacts(&partial).unwrap();
        assert!(is_refused(scene.displacement_bounds(&contacts).err()));
    }
    let stale = scene.contacts(&query).unwrap();
    scene.set_positions(sand, &[[1.0; 3]]).unwrap();
    assert!(is_refused(scene.displacement_bounds(&stale).err()));

    scene.set_periodic_box(Some(PeriodicBox::new([0.0; 3], [9.0; 3]))).unwrap();
    assert!(is_refused(scene.limit_motion(&SweepQuery::new()).err()));
    scene.set_periodic_box(None).unwrap();
    scene.add(Boxes::new(&[OrientedBox::new([0.0; 3], [1.0; 3])])).unwrap();
    assert!(is_refused(scene.limit_motion(&SweepQuery::new()).err()));
}

#[test]
fn a_driven_ball_is_as_thick_as_one_at_rest() {
    // Diving past its centre, and at rest in its way.
    for (start, end, rise) in [(1.11, -3.0, 0.02), (2.0, 2.0, 5.0)] {
        for engine in engines() {
            let mut scene = engine.scene();
            let [grain, ball] = [(0.1, Filter::new()), (1.0, FIXED)].map(|(radius, filter)| {
                scene.add(Particles::new(&[[0.0; 3]]).radius(radius).filter(filter)).unwrap()
            });
            scene.set_motion(grain, &[[0.1, 0.0, start]], &[[0.1, 0.0, end]]).unwrap();
            scene.set_motion(ball, &[[0.0; 3]], &[[0.0, 0.0, rise]]).unwrap();
            let limited = scene.limit_motion(&SweepQuery::new()).unwrap();
            assert!(limited.positions(grain).unwrap()[0][2] > start - 0.02);
            assert_eq!(limited.unsaved_pairs().len(), 1);
        }
    }
}

#[test]
fn a_vertex_inside_leaves_by_the_near_side_and_does_not_enter_again() {
    let ball = Shape::sphere(8).map(|at| askew() * at);
    let two = ball.clone().and(&ball.map(|at| at + Vec3::Z * 4.0));
    for engine in engines() {
        let mut scene = engine.scene();
        let sand = scene.add(Particles::new(&[[0.0; 3]; 2]).radius(0.01)).unwrap();
        scene.add(two.mesh().filter(SOLID.fixed(true))).unwrap();
        scene
            .set_motion(sand, &[[0.1, 0.0, 0.9], [-0.1, 0.0, 0.9]], &[[0.1, 0.0, 9.0], [-0.1, 0.0, -9.0]])
            .unwrap();
        let limited = scene.limit_motion(&SweepQuery::new()).unwrap();
        let [up, down] = [0, 1].map(|grain| limited.positions(sand).unwrap()[grain][2]);
        assert!(up > 1.0 && up < 3.0 && down > -1.0 && limited.unsaved_pairs().is_empty(), "{up} {down}");
    }
}

#[test]
fn a_pair_that_has_no_side_is_named() {
    for engine in engines() {
        let mut scene = engine.scene();
        let point = scene.add(Particles::new(&[[0.0; 3]])).unwrap();
        scene.add(Shape::sheet(1).mesh().filter(FIXED)).unwrap();
        scene.set_motion(point, &[[0.6, 0.2, 0.0]], &[[0.6, 0.2, -1.0]]).unwrap();
        assert_eq!(scene.limit_motion(&SweepQuery::new()).unwrap().unsaved_pairs().len(), 1);
    }
}

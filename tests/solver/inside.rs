//! Inside tests and signed distances.

use fastrand::Rng;
use tangency::glam::Vec3;
use tangency::{Engine, Error, Filter, Particles, PeriodicBox, Probe, Scene};

use crate::oracle::{distance_to, is_enclosed, wide, winding_number};
use crate::shapes::{Shape, askew, noise};
use crate::support::{cramped_gpu, engines, gpu};

pub const SOLID: Filter = Filter::new().solid(true);

fn probes(points: &[[f32; 3]]) -> Vec<Probe> {
    points.iter().copied().map(Probe::point).collect()
}

fn scene_of(engine: &Engine, shape: &Shape) -> Scene {
    let mut scene = engine.scene();
    scene.add(shape.mesh().filter(SOLID)).unwrap();
    scene
}

/// `expected` has `None` where either answer will do. The backends must agree even there.
#[track_caller]
fn check(shape: &Shape, points: &[[f32; 3]], expected: &[Option<bool>]) {
    let [cpu, gpu] = engines().map(|engine| scene_of(&engine, shape).inside(&probes(points)).unwrap());
    for (index, point) in points.iter().enumerate() {
        assert_eq!(cpu[index], gpu[index], "{point:?}");
        assert!(expected[index].is_none_or(|expected| expected == cpu[index].is_some()), "{point:?}");
    }
    assert!(expected.contains(&Some(true)) && expected.contains(&Some(false)));
}

/// With whole coordinates, and a spike at most vertices.
fn urchin(random: &mut Rng) -> Shape {
    Shape::sphere(4).map(|at| (at * [4.0, 5.0, 9.0][random.usize(..3)]).round())
}

fn lattice() -> Vec<[f32; 3]> {
    (0..19 * 19 * 19).map(|at| [at % 19, at / 19 % 19, at / 361].map(|at| at as f32 - 9.0)).collect()
}

#[test]
fn closed_meshes_are_decided_exactly_at_spikes_and_in_line_with_edges() {
    let (mut random, points) = (Rng::with_seed(4), lattice());
    for case in 0..3 {
        let shape = match case {
            0 => urchin(&mut random),
            // Parts that overlap, and a cavity.
            1 => urchin(&mut random).and(&urchin(&mut random).map(|at| at + Vec3::X * 3.0)),
            _ => urchin(&mut random).and(&Shape::sphere(2).map(|at| (at * 2.0).round()).inverted()),
        };
        let expected: Vec<_> = points.iter().map(|&point| Some(is_enclosed(&shape, point))).collect();
        check(&shape, &points, &expected);
        check(&shape.inverted(), &points, &expected);
        // Powers of two change no digit, and nor does this shift.
        for (scale, shift) in [(2f32.powi(-70), 0.0), (2f32.powi(50), 0.0), (1.0, 8e6)] {
            let moved = Shape { vertices: points.clone(), ..Shape::default() }.map(|at| at * scale + shift);
            check(&shape.map(|at| at * scale + shift), &moved.vertices, &expected);
        }
        if case == 0 {
            let mut mixed = shape.clone();
            mixed.triangles.iter_mut().filter(|_| random.bool()).for_each(|triangle| triangle.swap(0, 1));
            check(&mixed, &points, &expected);
        }
    }
}

#[test]
fn meshes_with_holes_follow_the_winding_number() {
    let mut random = Rng::with_seed(6);
    let ball = Shape::sphere(30).map(|at| askew() * at * (1.0 + 0.2 * (5.0 * at.x).sin()));
    let keep = |is_kept: &mut dyn FnMut(&[u32; 3]) -> bool| Shape {
        triangles: ball.triangles.iter().copied().filter(is_kept).collect(),
        ..ball.clone()
    };
    let bowl = keep(&mut |triangle| triangle.iter().all(|&vertex| vertex == 1 || vertex > 600));
    let sieve = keep(&mut |_| random.f32() > 0.25);
    let corners = (0..ball.triangles.len()).flat_map(|triangle| ball.corners(triangle));
    let soup = Shape {
        vertices: corners.collect(),
        triangles: (0..ball.triangles.len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect(),
    };
    let cracked = soup.map(|at| at + noise(&mut random) * 0.01);
    let overlapping = bowl.clone().and(&sieve.map(|at| at * 0.7 + 0.4));
    for shape in [bowl.inverted(), bowl, sieve, soup, cracked, overlapping] {
        let near = |random: &mut Rng| {
            Vec3::from(shape.vertices[random.usize(..shape.vertices.len())]) + noise(random) * 0.01
        };
        let mut points: Vec<[f32; 3]> = (0..300).map(|_| (noise(&mut random) * 1.3).into()).collect();
        points.extend((0..200).map(|_| near(&mut random).to_array()));
        let expected = |&point: &[f32; 3]| {
            let excess = winding_number(&shape, wide(point)).abs() - 0.5;
            (excess.abs() > 1e-6).then_some(excess > 0.0)
        };
        check(&shape, &points, &points.iter().map(expected).collect::<Vec<_>>());
    }
}

#[test]
fn points_in_line_with_a_holes_edges_or_in_its_plane_are_alike_on_both_backends() {
    let mut shape = Shape::sphere(4).map(|at| (at * 8.0).round());
    shape.triangles.retain(|triangle| !triangle.contains(&0));
    let expected = |&point: &[f32; 3]| {
        let is_used = point != shape.vertices[0];
        (is_used && distance_to(&shape, wide(point)) < 1e-9).then_some(true).or_else(|| {
            // The oracle has no answer in the plane of a triangle.
            let near = [1e-7, -1e-7].map(|by| {
                winding_number(&shape, wide(point) + tangency::glam::DVec3::new(by, 0.7 * by, 0.3 * by))
            });
            near.iter().all(|number| (number - 0.5).abs() > 1e-4).then_some(near[0] > 0.5)
        })
    };
    let points = lattice();
    check(&shape, &points, &points.iter().map(expected).collect::<Vec<_>>());
}

#[test]
fn a_gpu_decides_nearly_all_points_itself() {
    let (mut random, closed) = (Rng::with_seed(1), Shape::sphere(60));
    let open = Shape {
        triangles: closed.triangles.iter().copied().filter(|_| random.f32() > 0.05).collect(),
        ..closed.clone()
    };
    let points: Vec<[f32; 3]> = (0..2000).map(|_| noise(&mut random).into()).collect();
    for shape in [closed, open] {
        let mut scene = scene_of(&gpu(), &shape);
        scene.add(Particles::new(&points)).unwrap();
        let found = scene.crossings(&tangency::CrossingQuery::new()).unwrap();
        // The host also ranks the one or two nearest triangles of each point inside.
        assert!(
            found.len() > 1000 && found.stats().borderline_pairs() < 2 * found.len() as u64,
            "{:?}",
            found.stats()
        );
    }
}

#[test]
fn a_ray_through_thousands_of_triangles_goes_on_in_further_dispatches() {
    let shell = |at: usize| {
        if at.is_multiple_of(2) { Shape::sphere(2) } else { Shape::sphere(2).inverted() }
            .map(|corner| corner * (1500 - at) as f32)
    };
    let onion = (0..1500).map(shell).fold(Shape::default(), |all, shell| all.and(&shell));
    let points: Vec<_> = (0..20).map(|at| [0.25 + at as f32, 0.125, 0.0625]).collect();
    check(&onion, &points, &(0..20).map(|at| Some(at % 2 == 1)).collect::<Vec<_>>());
}

#[test]
fn signed_distances_follow_a_mesh_that_deforms() {
    let mut random = Rng::with_seed(9);
    let points: Vec<[f32; 3]> = (0..400).map(|_| (noise(&mut random) * 1.4).into()).collect();
    let mut scenes =
        [Engine::cpu(), gpu(), cramped_gpu()].map(|engine| scene_of(&engine, &Shape::sphere(12)));
    for frame in 0..3 {
        let shape = Shape::sphere(12).map(|at| at * (1.0 + 0.3 * (4.0 * at.y + frame as f32).sin()));
        let found = scenes.each_mut().map(|scene| {
            let body = scene.bodies().next().unwrap().id();
            scene
                .set_positions(body, &shape.vertices)
                .and_then(|()| scene.signed_distances(&probes(&points)))
                .unwrap()
        });
        assert!(found[1..].iter().all(|hits| hits.iter().eq(&found[0])) && found[0].len() == points.len());
        for (hit, &point) in found[0].iter().zip(&points) {
            let sign = if winding_number(&shape, wide(point)) > 0.5 { -1.0 } else { 1.0 };
            assert!(
                (f64::from(hit.signed_distance()) - sign * distance_to(&shape, wide(point))).abs() < 1e-6
            );
            let on_surface = Vec3::from(point) - Vec3::from(hit.normal()) * hit.signed_distance();
            let corners = shape.corners(hit.feature().index() as usize).into_iter().zip(hit.weights());
            let by_weights: Vec3 = corners.map(|(corner, weight)| Vec3::from(corner) * weight).sum();
            assert!(on_surface.distance(hit.point().into()) < 1e-5 && on_surface.distance(by_weights) < 1e-5);
        }
    }
}

#[test]
fn a_point_is_given_the_mesh_that_it_is_deepest_in_among_those_that_it_may_meet() {
    for engine in engines() {
        let mut scene = engine.scene();
        let mut add = |radius: f32, filter| {
            scene.add(Shape::sphere(6).map(|at| at * radius).mesh().filter(filter)).unwrap()
        };
        let [small, large, masked, elsewhere] = [
            add(1.0, SOLID),
            add(3.0, SOLID.fixed(true)),
            add(5.0, SOLID.layer(2)),
            add(7.0, SOLID.world(4)),
        ];
        let hollow = add(9.0, Filter::new());
        let at = |x: f32| Probe::point([x, 0.1, 0.1]);
        let asked = [
            at(0.5).mask(1),
            at(2.0).mask(1),
            at(4.0),
            at(4.0).mask(1).reach(0.1),
            at(6.0).world(4),
            at(8.0),
        ];
        assert_eq!(
            scene.inside(&asked).unwrap(),
            [Some(small), Some(large), Some(masked), None, Some(elsewhere), None]
        );
        let hits = scene.signed_distances(&asked).unwrap();
        let found: Vec<_> =
            hits.iter().map(|hit| (hit.query(), hit.feature().body(), hit.signed_distance() < 0.0)).collect();
        assert_eq!(
            found,
            [(0, large, true), (1, large, true), (2, masked, true), (4, elsewhere, true), (5, hollow, false)]
        );
    }
}

#[test]
fn bad_probes_and_periodic_boxes_are_refused() {
    let mut scene = scene_of(&Engine::cpu(), &Shape::sphere(3));
    let bad = [Probe::point([0.0; 3]), Probe::point([0.0, f32::NAN, 0.0])];
    assert!(scene.inside(&bad).unwrap_err().to_string().starts_with("query 1: y is NaN"));
    assert!(matches!(
        scene.signed_distances(&[Probe::capsule([[0.0; 3]; 2], 1.0)]),
        Err(Error::Unsupported { .. })
    ));
    assert!(scene.inside(&[]).unwrap().is_empty() && scene.signed_distances(&[]).unwrap().is_empty());
    let body = scene.bodies().next().unwrap().id();
    scene.set_filter(body, SOLID.fixed(true)).unwrap();
    scene.set_periodic_box(Some(PeriodicBox::new([0.0; 3], [9.0; 3]))).unwrap();
    assert!(matches!(scene.inside(&bad[..1]), Err(Error::Unsupported { .. })));
    assert!(matches!(scene.contacts(&tangency::ContactQuery::new()), Err(Error::Unsupported { .. })));
}

//! Casts and probes from so far away that `f32` rounds by more than a feature.

use fastrand::Rng;
use tangency::glam::{Quat, Vec3};
use tangency::{Boxes, Cast, Engine, HitQuery, Hits, Mesh, OrientedBox, Particles, Probe, Scene};

use crate::support::{assert_pairs, cramped_gpu, engines, gpu};

const SIDE: u32 = 8;

/// A square of `SIDE` by `SIDE` cells about the origin. Cell `n` has the triangles `2n`, below its diagonal, and `2n + 1`.
fn patch(engine: &Engine, cell: f32, turn: Quat) -> Scene {
    let corner = |number: u32| place(cell, [number % (SIDE + 1), number / (SIDE + 1)].map(|at| at as f32));
    let vertices: Vec<_> = (0..(SIDE + 1).pow(2)).map(|number| (turn * corner(number)).into()).collect();
    let triangles: Vec<_> = (0..SIDE * SIDE)
        .map(|number| number + number / SIDE)
        .flat_map(|first| [[first, first + 1, first + SIDE + 2], [first, first + SIDE + 2, first + SIDE + 1]])
        .collect();
    let mut scene = engine.scene();
    scene.add(Mesh::new(&vertices, &triangles)).unwrap();
    scene
}

fn place(cell: f32, [x, y]: [f32; 2]) -> Vec3 {
    Vec3::new(x - SIDE as f32 / 2.0, y - SIDE as f32 / 2.0, 0.0) * cell
}

fn features(hits: &Hits) -> Vec<(usize, u32)> {
    hits.iter().map(|hit| (hit.query(), hit.feature().index())).collect()
}

#[test]
fn a_far_cast_hits_the_small_triangle_that_it_aims_at_and_no_other() {
    let aim = |triangle: u32| {
        let [x, y] = [[0.7, 0.3], [0.3, 0.7]][triangle as usize % 2];
        place(1e-3, [(triangle / 2 % SIDE) as f32 + x, (triangle / 2 / SIDE) as f32 + y])
    };
    let expected: Vec<_> = (0..).zip(0..2 * SIDE * SIDE).collect();
    for engine in [Engine::cpu(), gpu(), cramped_gpu()] {
        let mut scene = patch(&engine, 1e-3, Quat::IDENTITY);
        for (height, radius) in [(1.0, 0.0), (30.0, 0.0), (1e3, 0.0), (1e4, 0.0), (30.0, 1e-4), (1e3, 1e-4)] {
            let from = |at: Vec3| Cast::sphere(at.with_z(height).into(), radius, [0.0, 0.0, -1.0]);
            let mut casts: Vec<_> = (0..2 * SIDE * SIDE).map(aim).map(from).collect();
            casts.push(from(place(1e-3, [-0.2, 4.0])));
            let just_enough = HitQuery::all().max_hits(expected.len() as u64);
            for query in [HitQuery::first(), HitQuery::any(), just_enough] {
                assert_pairs(&engine, &features(&scene.cast(&casts, &query).unwrap()), &expected);
            }
        }
    }
}

#[test]
fn far_slanted_casts_hit_the_same_triangles_on_both_backends() {
    let (random, turn) = (&mut Rng::with_seed(1), Quat::from_scaled_axis(Vec3::new(0.4, -0.7, 0.2)));
    for (cell, radius) in [(1e-3, 0.0), (1e-2, 0.0), (0.1, 0.0), (1.0, 0.0), (1e-3, 5e-3), (1e-2, 1e-3)] {
        let mut cast = || {
            let target = turn * place(cell, [(); 2].map(|()| 10.0 * random.f32() - 1.0));
            let origin = Vec3::new(random.f32(), random.f32(), 1.0) * 1e3;
            Cast::sphere(origin.into(), radius, (target - origin).into())
        };
        let casts: Vec<_> = (0..200).map(|_| cast()).collect();
        for query in [HitQuery::first(), HitQuery::all()] {
            let [expected, found] =
                engines().map(|engine| features(&patch(&engine, cell, turn).cast(&casts, &query).unwrap()));
            assert!(expected.len() > 100);
            assert_pairs(&gpu(), &found, &expected);
        }
    }
}

#[test]
fn a_far_ray_passes_between_small_particles_and_boxes() {
    let centres: Vec<_> = (0..8).map(|number| [number as f32 * 1e-3, 0.0, 0.0]).collect();
    let boxes: Vec<_> = centres.iter().map(|&centre| OrientedBox::new(centre, [3e-4; 3])).collect();
    let rays: Vec<_> =
        (0..16).map(|number| Cast::ray([number as f32 * 5e-4, 0.0, 1e3], [0.0, 0.0, -1.0])).collect();
    let expected: Vec<_> = (0..16).step_by(2).zip(0..).collect();
    for engine in engines() {
        let [mut grains, mut solids] = [engine.scene(), engine.scene()];
        grains.add(Particles::new(&centres).radius(3e-4)).unwrap();
        solids.add(Boxes::new(&boxes)).unwrap();
        for mut scene in [grains, solids] {
            assert_pairs(&engine, &features(&scene.cast(&rays, &HitQuery::all()).unwrap()), &expected);
        }
    }
}

#[test]
fn what_ends_just_short_of_a_far_surface_misses_it() {
    let above = [3e-4, 1e-4, 1e3];
    for engine in engines() {
        let mut scene = patch(&engine, 1e-3, Quat::IDENTITY);
        let lengths = [1e3 - 5e-4, 1e3 + 5e-4];
        let casts = lengths.map(|reach| Cast::ray(above, [0.0, 0.0, -1.0]).reach(reach));
        let probes = lengths.map(|radius| Probe::sphere(above, radius));
        for hits in [scene.cast(&casts, &HitQuery::any()), scene.overlaps(&probes, &HitQuery::any())] {
            assert_eq!(hits.unwrap().iter().map(|hit| hit.query()).collect::<Vec<_>>(), [1], "{engine:?}");
        }
    }
}

#[test]
fn the_kernel_decides_nearly_all_casts_from_close_by() {
    let random = &mut Rng::with_seed(2);
    let mut scenes = [patch(&gpu(), 1.0, Quat::IDENTITY), gpu().scene(), gpu().scene()];
    scenes[1].add(Particles::new(&[[0.0; 3]]).radius(3.0)).unwrap();
    scenes[2]
        .add(Boxes::new(&[OrientedBox::new([0.0; 3], [3.0; 3]).rotation([0.1, 0.2, 0.3, 0.9])]))
        .unwrap();
    for radius in [0.0, 0.2] {
        let mut cast =
            || Cast::sphere([1.0, 2.0, 9.0], radius, [-0.4 * random.f32(), -0.4 * random.f32(), -1.0]);
        let casts: Vec<_> = (0..1000).map(|_| cast()).collect();
        for scene in &mut scenes {
            let hits = scene.cast(&casts, &HitQuery::first()).unwrap();
            assert!(hits.len() > 900 && hits.stats().borderline_pairs() < 20, "{:?}", hits.stats());
        }
    }
}

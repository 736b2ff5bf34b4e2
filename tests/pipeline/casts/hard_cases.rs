//! Rays at edges and vertices, long walks, and bad input.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use tangency::generate::Preset;
use tangency::glam::Vec3;
use tangency::{
    Cast, ContactQuery, Engine, Error, HitQuery, Mesh, OrientedBox, Particles, PeriodicBox, Probe,
};

use crate::props::{assert_near, vector};
use crate::support::{cramped_gpu, engines, generated, gpu, scene_of};

#[test]
fn a_ray_at_the_hub_of_a_fan_crosses_it_once() {
    let triangles = [[0, 1, 2], [0, 2, 3], [0, 3, 4], [0, 4, 1]];
    let fan = |z: f32| [[0.0, 0.0, z], [1.0, 0.0, z], [0.0, 1.0, z], [-1.0, 0.0, z], [0.0, -1.0, z]];
    // At the hub, along an inner edge, at the rim, and exactly as far as it reaches.
    let rays = [[0.0, 0.0], [0.5, 0.0], [0.5, 0.5], [0.0, -1.0]]
        .map(|[x, y]| Cast::ray([x, y, 1.0], [0.0, 0.0, -1.0]).reach(2.0));
    for engine in engines() {
        let mut scene = engine.scene();
        for z in [0.0, 0.0, -1.0] {
            scene.add(Mesh::new(&fan(z), &triangles)).unwrap();
        }
        let [first, all] =
            [HitQuery::first(), HitQuery::all()].map(|query| scene.cast(&rays, &query).unwrap());
        for ray in 0..rays.len() {
            assert_eq!(
                first.of(ray).map(|hit| (hit.distance(), hit.normal())).collect::<Vec<_>>(),
                [(1.0, [0.0, 0.0, 1.0])]
            );
            assert_eq!(
                all.of(ray).map(|hit| (hit.feature().body().index(), hit.distance())).collect::<Vec<_>>(),
                [(0, 1.0), (1, 1.0), (2, 2.0)]
            );
        }
        let in_plane =
            scene.cast(&[Cast::ray([3.0, 0.25, 0.0], [-1.0, 0.0, 0.0])], &HitQuery::first()).unwrap();
        assert_near(in_plane.get(0).unwrap().point(), [0.75, 0.25, 0.0], 1e-5);
    }
}

/// A closed, bumpy ball with slivers at its poles.
fn ball(random: &mut Rng, centre: Vec3, scale: f32) -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
    const RINGS: u32 = 60;
    const AROUND: u32 = 120;
    let mut vertices = vec![Vec3::Z, Vec3::NEG_Z];
    for (ring, step) in (1..RINGS).flat_map(|ring| (0..AROUND).map(move |step| (ring, step))) {
        let ((sine, z), (y, x)) =
            ((ring as f32 * PI / RINGS as f32).sin_cos(), (step as f32 * TAU / AROUND as f32).sin_cos());
        vertices.push(Vec3::new(sine * x, sine * y, z) * (1.0 + 0.2 * random.f32()));
    }
    let at = |ring: u32, step: u32| match ring {
        0 | RINGS => ring / RINGS,
        _ => 2 + (ring - 1) * AROUND + step % AROUND,
    };
    let quads = (0..RINGS).flat_map(|ring| {
        (0..AROUND)
            .map(move |step| [at(ring, step), at(ring + 1, step), at(ring + 1, step + 1), at(ring, step + 1)])
    });
    let triangles = quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    (vertices.into_iter().map(|vertex| (centre + vertex * scale).into()).collect(), triangles)
}

fn assert_watertight(count: usize) {
    let random = &mut Rng::with_seed(6);
    for (centre, scale) in
        [(Vec3::ZERO, 1.0), (Vec3::splat(1000.0), 1.0), (Vec3::ZERO, 1e-9), (Vec3::X * 1e15, 1e15)]
    {
        let (vertices, triangles) = ball(random, centre, scale);
        let ray = |number: usize| {
            let [a, b, _] = triangles[random.usize(..triangles.len())]
                .map(|vertex| Vec3::from(vertices[vertex as usize]));
            let origin = centre + vector(random, if number.is_multiple_of(5) { 0.0 } else { 0.5 * scale });
            let direction =
                [a - origin, (a - origin).lerp(b - origin, random.f32()), vector(random, 1.0)][number % 3];
            Cast::ray(origin.into(), direction.into())
        };
        let rays: Vec<_> = (0..count).map(ray).collect();
        for engine in engines() {
            let mut scene = engine.scene();
            scene.add(Mesh::new(&vertices, &triangles)).unwrap();
            let hits = scene.cast(&rays, &HitQuery::first()).unwrap();
            assert_eq!(hits.len(), count, "{engine:?} at {centre}");
            for (hit, ray) in hits.iter().zip(&rays) {
                let along = Vec3::from(ray.direction()).as_dvec3().normalize() * f64::from(hit.distance());
                let end = (Vec3::from(ray.origin()).as_dvec3() + along).as_vec3();
                assert_near(hit.point(), end.into(), 2e-5 * scale + 3e-7 * centre.x);
            }
        }
    }
}

#[test]
fn no_ray_gets_out_of_a_closed_mesh() {
    assert_watertight(20_000);
}

#[test]
#[ignore = "heavy: run by scripts/test --full"]
fn none_of_a_million_rays_gets_out_of_a_closed_mesh() {
    assert_watertight(1_000_000);
}

#[test]
fn one_probe_finds_a_whole_scene_and_many_fill_several_pages() {
    let spheres = generated(Preset::Uniform, 15_000);
    let rays: Vec<_> =
        spheres.iter().map(|&[x, y, z, _]| Cast::ray([x, y, z], [x - 0.5, y - 0.5, 1.0])).collect();
    for engine in [Engine::cpu(), gpu(), cramped_gpu()] {
        let (mut scene, _) = scene_of(&engine, &spheres);
        let probes =
            [Probe::sphere([0.5; 3], 1.0), Probe::oriented_box(OrientedBox::new([0.5; 3], [0.5; 3]))];
        let all = scene.overlaps(&probes, &HitQuery::all()).unwrap();
        for probe in 0..2 {
            let mut found: Vec<_> = all.of(probe).map(|hit| hit.feature().index()).collect();
            found.sort_unstable();
            assert!(found.into_iter().eq(0..15_000), "{engine:?}");
        }
        assert_eq!(
            scene.closest_points(&probes).unwrap().iter().collect::<Vec<_>>(),
            [0, 1].map(|probe| all.of(probe).next().unwrap())
        );
        let own = scene.cast(&rays, &HitQuery::first()).unwrap();
        assert!(
            own.len() == rays.len() && own.iter().all(|hit| hit.feature().index() as usize == hit.query())
        );
        assert!(matches!(
            scene.overlaps(&probes, &HitQuery::all().max_hits(29_999)),
            Err(Error::TooManyContacts { .. })
        ));
    }
}

#[test]
fn casts_share_the_trees_of_contacts_and_follow_the_bodies() {
    for engine in engines() {
        let (mut scene, rays) = (engine.scene(), [Cast::ray([0.0; 3], [1.0, 0.0, 0.0])]);
        assert!(scene.cast(&rays, &HitQuery::all()).unwrap().is_empty());
        let body = scene.add(Particles::new(&[[5.0, 0.0, 0.0], [9.0, 0.0, 0.0]]).radius(1.0)).unwrap();
        scene.contacts(&ContactQuery::new()).unwrap();
        let before = scene.start_cast(&rays, &HitQuery::first()).wait().unwrap();
        assert_eq!((before.get(0).unwrap().distance(), before.stats().features_rebuilt()), (4.0, 0));
        scene.set_positions(body, &[[5.0, 5.0, 0.0], [3.0, 0.0, 0.0]]).unwrap();
        assert_eq!(scene.cast(&rays, &HitQuery::first()).unwrap().get(0).unwrap().distance(), 2.0);
        assert!(scene.cast(&[], &HitQuery::first()).unwrap().is_empty());
    }
}

#[test]
fn a_bad_cast_or_probe_is_an_error_that_names_it() {
    let (mut scene, _) = scene_of(&Engine::cpu(), &[[0.0, 0.0, 0.0, 1.0]]);
    let good = Cast::ray([5.0, 0.0, 0.0], [-1e-40, 0.0, 0.0]);
    for (cast, message) in [
        (Cast::ray([0.0; 3], [0.0; 3]), "query 1: the direction is zero or not finite"),
        (Cast::ray([0.0, f32::NAN, 0.0], [1.0; 3]), "query 1: y is NaN, which is not finite"),
        (Cast::sphere([0.0; 3], -1.0, [1.0; 3]), "query 1: radius is -1, which is negative"),
        (good.reach(f32::NAN), "query 1: reach is NaN, which is not finite"),
    ] {
        assert_eq!(scene.cast(&[good, cast, cast], &HitQuery::any()).unwrap_err().to_string(), message);
    }
    let unturned = Probe::oriented_box(OrientedBox::new([0.0; 3], [1.0; 3]).rotation([0.0; 4]));
    assert!(matches!(scene.closest_points(&[unturned]), Err(Error::InvalidRotation { .. })));
    assert_eq!(scene.cast(&[good], &HitQuery::any()).unwrap().len(), 1);
    scene.set_periodic_box(Some(PeriodicBox::new([0.0; 3], [9.0; 3]))).unwrap();
    assert!(matches!(scene.cast(&[good], &HitQuery::any()), Err(Error::Unsupported { .. })));
}

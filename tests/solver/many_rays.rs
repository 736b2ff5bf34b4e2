//! The CPU traverses a large batch of rays in another way than a small one, and must find the same.

use fastrand::Rng;
use tangency::glam::Vec3;
use tangency::{Cast, Engine, Filter, HitQuery};

use crate::shapes::{FIXED, Shape, noise};

#[test]
fn a_large_batch_of_rays_hits_what_small_ones_do() {
    let random = &mut Rng::with_seed(1);
    for (scale, origin, worlds) in
        [(1.0, 0.0, 1), (1.0, 0.0, 3), (1e-3, 50.0, 1), (1e15, 0.0, 1), (1e-15, 0.0, 1)]
    {
        let (mut scene, place) = (Engine::cpu().scene(), |at: Vec3| at * scale + origin);
        for world in 0..worlds {
            let lumps = Shape::sphere(24).map(|at| place(at + 0.05 * noise(random)));
            scene.add(lumps.mesh().filter(Filter::new().layer(1).world(world))).unwrap();
            scene.add(Shape::sheet(16).map(place).mesh().filter(FIXED.layer(2).world(world))).unwrap();
        }
        let ray = |number: usize| {
            // Some run along an axis, or nearly so, through the sheet's vertices and edges or in its plane.
            let on_grid = (noise(random) * 16.0).round() / 16.0;
            let axis = Vec3::AXES[number / 4 % 3] * [1.0, -1.0][number / 12 % 2];
            let (from, direction) = match number % 4 {
                0 => (on_grid, axis),
                1 => (on_grid, axis + 3e-6 * noise(random)),
                _ => (2.0 * noise(random), noise(random)),
            };
            let reach = [f32::INFINITY, scale, 0.0][number % 7 % 3];
            Cast::ray(place(from).into(), direction.into())
                .reach(reach)
                .mask(number as u32 % 5)
                .world(worlds - 1)
        };
        let rays: Vec<_> = (0..12_000).map(ray).collect();
        let row = |first: usize| {
            move |hit: tangency::Hit| {
                (first + hit.query(), hit.feature(), hit.distance(), hit.point(), hit.weights())
            }
        };
        let mut expected = Vec::new();
        for (batch, rays) in rays.chunks(3000).enumerate() {
            expected.extend(scene.cast(rays, &HitQuery::first()).unwrap().iter().map(row(3000 * batch)));
        }
        assert!(expected.len() > 1000, "{}", expected.len());
        let found: Vec<_> = scene.cast(&rays, &HitQuery::first()).unwrap().iter().map(row(0)).collect();
        assert_eq!(found.iter().zip(&expected).find(|(found, expected)| found != expected), None, "{scale}");
        assert_eq!(found.len(), expected.len());
        let any = scene.cast(&rays, &HitQuery::any()).unwrap();
        assert!(any.iter().map(|hit| hit.query()).eq(expected.iter().map(|row| row.0)));
    }
}

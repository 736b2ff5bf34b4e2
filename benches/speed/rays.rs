//! A build and scattered rays, beside parry3d on the same threads.

use parry3d::math::Vector;
use parry3d::query::{Ray, RayCast};
use parry3d::shape::TriMesh;
use rayon::prelude::*;
use tangency::generate::{Generator, Preset};
use tangency::glam::Vec3;
use tangency::{Cast, HitQuery, UpdatePolicy};

use crate::harness::Bench;

/// On cloth-ball 92 if `TANGENCY_DATA` is set, and otherwise on a fold.
pub fn against_parry(bench: &mut Bench, count: usize) -> Result<(), Box<dyn std::error::Error>> {
    let mesh = match std::env::var("TANGENCY_DATA") {
        Ok(data) if !data.is_empty() => tangency::io::read_body(format!("{data}/cloth-ball/92.ply"))?,
        _ => Generator::new(Preset::Fold, count / 10).frame(0)?,
    };
    let corners = mesh.positions().iter().copied().map(Vec3::from);
    let (lower, upper) = corners.fold((Vec3::MAX, Vec3::MIN), |(lo, hi), at| (lo.min(at), hi.max(at)));
    let mut random = fastrand::Rng::with_seed(0);
    // Each starts anywhere in the mesh's bounds, and aims at another such place.
    let mut anywhere = || lower + (upper - lower) * Vec3::from([(); 3].map(|()| random.f32()));
    let rays = (0..count)
        .map(|_| (anywhere(), anywhere()))
        .map(|(from, to)| [from, (to - from).normalize()].map(<[f32; 3]>::from));
    let rays: Vec<_> = rays.collect();

    let mut their_hits = None;
    let theirs = bench.measure("rays", "parry3d", || {
        let vertices = mesh.positions().iter().copied().map(Vector::from).collect();
        let shape = TriMesh::new(vertices, mesh.triangles().to_vec()).expect("the mesh has triangles");
        let cast = |&[origin, direction]: &[[f32; 3]; 2]| {
            shape.cast_local_ray_and_get_normal(&Ray::new(origin.into(), direction.into()), f32::MAX, false)
        };
        their_hits = Some(rays.par_iter().map(cast).collect::<Vec<_>>().iter().flatten().count());
    });
    let casts: Vec<_> = rays.iter().map(|&[origin, direction]| Cast::ray(origin, direction)).collect();
    for engine in &bench.engines() {
        let mut scene = engine.scene();
        scene.set_update_policy(UpdatePolicy::Rebuild);
        let body = scene.add(mesh.body(0.0))?;
        let ours = bench.measure("rays", &engine.backend().to_string(), || {
            scene.set_positions(body, mesh.positions()).expect("the positions were valid");
            let hits = scene.cast(&casts, &HitQuery::first()).expect("the scene fits").len();
            assert!(
                their_hits.is_none_or(|theirs| theirs.abs_diff(hits) <= 1 + count / 10_000),
                "{hits} hits"
            );
        });
        bench.compare(engine, ("rays", ours), ("parry3d", theirs));
    }
    Ok(())
}

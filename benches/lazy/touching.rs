//! Whether meshes cross, on the CPU: by the list of all crossings, by the search for any, and by the estimate.

use std::path::Path;

use tangency::generate::{Generator, Preset};
use tangency::glam::Vec3;
use tangency::{BodyData, CrossingQuery, Engine, Filter, Pose, TouchEstimateQuery, io};

use crate::{Outcome, median, timed};

const POSES: usize = 1000;

/// `None` without `TANGENCY_DATA`.
fn public(name: &str) -> Outcome<Option<BodyData>> {
    let folder = std::env::var_os("TANGENCY_DATA").filter(|folder| !folder.is_empty());
    Ok(folder.map(|folder| io::read_body(Path::new(&folder).join(name))).transpose()?)
}

pub fn any_crossing(triangles: usize) -> Outcome {
    let fold = Generator::new(Preset::Fold, triangles / 5).frame(0)?;
    for (name, mesh) in [("cloth-ball 92", public("cloth-ball/92.ply")?), ("fold", Some(fold))] {
        let (Some(mesh), mut scene, query) = (mesh, Engine::cpu().scene(), CrossingQuery::new()) else {
            continue;
        };
        scene.add(mesh.body(0.0))?;
        let (mut ratios, mut times, mut count) = (Vec::new(), Vec::new(), 0);
        for _ in 0..21 {
            scene.rebuild();
            let (all, listing) = timed(|| scene.crossings(&query));
            scene.rebuild();
            let (any, time) = timed(|| scene.any_crossing(&query));
            count = all?.len();
            assert_eq!(any?, count > 0);
            ratios.push(listing / time);
            times.push(time);
        }
        println!(
            "any-crossing, {name}: {:.1} ms, {:.2}x as fast as listing all {count}",
            median(times),
            median(ratios)
        );
    }
    Ok(())
}

/// Centred on its AABB, whose diagonal is 2.
fn normalised(mesh: &BodyData) -> Outcome<BodyData> {
    let points = || mesh.positions().iter().map(|&at| Vec3::from(at));
    let (lo, hi) = (points().fold(Vec3::MAX, Vec3::min), points().fold(Vec3::MIN, Vec3::max));
    let positions: Vec<_> =
        points().map(|at| ((at - lo.midpoint(hi)) * 2.0 / lo.distance(hi)).into()).collect();
    Ok(mesh.with_positions(&positions)?)
}

/// The estimate's constants were fitted to the first pair, at other poses.
pub fn estimate(triangles: usize) -> Outcome {
    let others = ["cloth-ball/92.ply", "cloth-funnel/227.ply"];
    others.into_iter().try_for_each(|other| estimate_for([other, "dress/drape.obj"], triangles))
}

fn estimate_for(names: [&str; 2], triangles: usize) -> Outcome {
    let fold = || Generator::new(Preset::Fold, triangles / 10).frame(0);
    let mut scene = Engine::cpu().scene();
    let mut add = |name| -> Outcome<_> {
        let mesh = normalised(&public(name)?.map_or_else(fold, Ok)?)?;
        Ok(scene.add(mesh.body(0.0).filter(Filter::new().self_collision(false)))?)
    };
    let bodies @ [a, b] = [add(names[0])?, add(names[1])?];
    let mut random = fastrand::Rng::with_seed(0);
    let mut pose = |distance: f64| {
        let mut unit = || 2.0 * random.f64() - 1.0;
        Pose::at([distance * (1.0 + unit()) / 2.0, 0.0, 0.0]).rotation([unit(), unit(), unit(), unit()])
    };
    let poses: Vec<_> = (0..POSES.min(triangles / 100)).map(|_| [pose(0.0), pose(1.4)]).collect();

    let mut run =
        |ask: &dyn Fn(&mut tangency::Scene) -> tangency::Result<bool>| -> Outcome<(Vec<bool>, String)> {
            let (mut answers, mut times) = (Vec::new(), Vec::new());
            // The first builds the trees.
            for poses in poses[..1].iter().chain(&poses) {
                bodies.into_iter().zip(poses).try_for_each(|(body, &pose)| scene.set_pose(body, pose))?;
                let (answer, time) = timed(|| ask(&mut scene));
                answers.push(answer?);
                times.push(1e3 * time);
            }
            let mut times = times.split_off(1);
            times.sort_by(f64::total_cmp);
            let (mean, slow) =
                (times.iter().sum::<f64>() / times.len() as f64, times[times.len() * 99 / 100]);
            Ok((answers.split_off(1), format!("{mean:.0} µs, 99% within {slow:.0}")))
        };
    let (truth, times) = run(&|scene| scene.any_crossing_between(a, b, &CrossingQuery::new()))?;
    let crossing = truth.iter().filter(|&&crosses| crosses).count();
    println!(
        "estimate, {names:?}: of {} poses {crossing} cross. The exact answer takes {times}",
        poses.len()
    );
    for (p_min, k_min) in
        [0.5, 0.8, 0.9, 0.99].into_iter().flat_map(|p_min| [1, 10, 100].map(|k_min| (p_min, k_min)))
    {
        let query = TouchEstimateQuery::new().p_min(p_min).k_min(k_min);
        let (answers, times) = run(&|scene| Ok(scene.estimate_touch(a, b, &query)?.is_likely()))?;
        let [yeses, noes] = [true, false]
            .map(|said| answers.iter().zip(&truth).filter(|&both| both == (&said, &!said)).count());
        println!("  p_min {p_min}, k_min {k_min}: {yeses} false yeses and {noes} false noes, in {times}");
    }
    Ok(())
}

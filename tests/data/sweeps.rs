//! Sweeps against collisions that the data sets' authors found symbolically.

use std::collections::HashSet;
use std::path::PathBuf;

use tangency::glam::DVec3;
use tangency::{Contact, ImpactStatus, SweepQuery};

use crate::cases::{Case, Motion, sweep_each};
use crate::engines::engines;
use crate::{path, read};

/// Two features by their vertices, each in order and the lesser first.
fn named(mut features: [Vec<u32>; 2]) -> [Vec<u32>; 2] {
    features.iter_mut().for_each(|vertices| vertices.sort_unstable());
    features.sort();
    features
}

fn true_collisions(scene: &str) -> HashSet<[Vec<u32>; 2]> {
    let row = |line: &str| {
        let (kind, vertices) = line.split_once(',').unwrap();
        let mut first: Vec<u32> = vertices.split(',').map(|vertex| vertex.parse().unwrap()).collect();
        let second = first.split_off(if kind == "vertex-face" { 1 } else { 2 });
        named([first, second])
    };
    std::fs::read_to_string(path(&format!("{scene}/collisions.csv")))
        .unwrap()
        .lines()
        .skip(1)
        .map(row)
        .collect()
}

#[test]
#[ignore = "needs TANGENCY_DATA"]
fn no_collision_between_frames_is_missed() {
    for (scene_name, frame, count) in [("cloth-ball", 92, 113_854), ("cloth-funnel", 227, 134)] {
        let [from, to] = [frame, frame + 1].map(|frame| read(&format!("{scene_name}/{frame}.ply")));
        let expected = true_collisions(scene_name);
        for engine in engines() {
            let mut scene = engine.scene();
            let body = scene.add(from.body(0.0)).unwrap();
            scene.set_motion(body, from.positions(), to.positions()).unwrap();
            let impacts = scene.sweep(&SweepQuery::new().geometry(false)).unwrap();
            let name = |pair: Contact| named([pair.a(), pair.b()].map(|feature| feature.vertices().to_vec()));
            let found: HashSet<_> = impacts.iter().map(name).collect();
            println!("{scene_name} on {engine:?}: {} more than the true pairs", found.len() - count);
            assert_eq!((expected.len(), expected.difference(&found).next()), (count, None));
            assert!(scene_name != "cloth-ball" || found.len() <= count + count / 1000);
        }
    }
}

fn entries(folder: PathBuf) -> Vec<PathBuf> {
    let mut entries: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries
}

/// Eight rows of fractions. The radius makes up for rounding them to `f32`.
fn query(rows: &[&str], first_count: usize) -> (Case, bool) {
    let numbers = |row: &&str| row.split(',').map(|number| number.parse::<i128>().unwrap() as f64).collect();
    let rows: Vec<Vec<f64>> = rows.iter().map(numbers).collect();
    let points: Vec<_> =
        rows.iter().map(|row| DVec3::new(row[0] / row[1], row[2] / row[3], row[4] / row[5])).collect();
    let moved = points.iter().map(|point| point.distance(point.as_vec3().as_dvec3())).fold(0.0, f64::max);
    let motions: Vec<Motion> =
        (0..4).map(|vertex| [vertex, vertex + 4].map(|row| points[row].as_vec3().into())).collect();
    let radius = if moved == 0.0 { 0.0 } else { (2.0 * moved as f32).next_up() };
    (Case::new(&motions[..first_count], &motions[first_count..], radius), rows[0][6] == 1.0)
}

/// Prints the false positives of docs/performance.md.
#[test]
#[ignore = "needs TANGENCY_DATA"]
fn no_collision_among_the_queries_is_missed() {
    let mut total = 0;
    for (kind, first_count) in [("vertex-face", 1), ("edge-edge", 2)] {
        let (mut cases, mut truths) = (Vec::new(), Vec::new());
        for file in entries(path("ccd-queries")).into_iter().flat_map(|set| entries(set.join(kind))) {
            let text = std::fs::read_to_string(file).unwrap();
            for (case, truth) in
                text.lines().collect::<Vec<_>>().chunks(8).map(|rows| query(rows, first_count))
            {
                cases.push(case);
                truths.push(truth);
            }
        }
        for engine in engines() {
            let mut false_positives = [0; 3];
            for ((case, &truth), found) in
                cases.iter().zip(&truths).zip(sweep_each(&engine, &cases, &SweepQuery::new()))
            {
                assert!(found.is_some() || !truth, "{engine:?} missed {case:?}");
                if let Some(impact) = found.filter(|_| !truth).and_then(|pair| pair.impact()) {
                    false_positives[impact.status() as usize] += 1;
                }
            }
            let statuses = [ImpactStatus::Hit, ImpactStatus::Touching, ImpactStatus::Unresolved];
            let true_ones = truths.iter().filter(|&&truth| truth).count();
            println!(
                "{kind} on {engine:?}: {true_ones} true of {}; false {statuses:?}: {false_positives:?}",
                cases.len()
            );
        }
        total += cases.len();
    }
    assert_eq!(total, 2324);
}

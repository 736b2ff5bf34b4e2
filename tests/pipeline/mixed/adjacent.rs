//! Crossings between neighbouring triangles.

use fastrand::Rng;
use tangency::generate::{Generator, Preset};
use tangency::{Contacts, CrossingQuery, Engine, Filter, Mesh};

use super::exact::{Point, approaches};
use crate::support::{assert_pairs, engines, pairs};

fn crossings(engine: &Engine, mesh: Mesh<'_>, adjacent: bool) -> (Contacts, Vec<[u32; 2]>) {
    let mut scene = engine.scene();
    let body = scene.add(mesh).unwrap();
    (scene.crossings(&CrossingQuery::new().adjacent(adjacent)).unwrap(), scene.edges(body).unwrap().to_vec())
}

#[test]
fn two_triangles_on_one_edge_cross_only_when_folded_flat() {
    let hinge = |tip| [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.5, 1.0, 0.0], tip];
    let triangles = [[0, 1, 2], [1, 0, 3]];
    for engine in engines() {
        let count = |tip, adjacent| crossings(&engine, Mesh::new(&hinge(tip), &triangles), adjacent).0.len();
        assert_eq!([false, true].map(|adjacent| count([0.5, 0.5, 0.0], adjacent)), [0, 2]);
        assert_eq!(
            [[0.5, -1.0, 0.0], [0.5, 0.5, 1e-30], [0.5, 0.0, 1.0]].map(|tip| count(tip, true)),
            [0; 3]
        );

        let folded = hinge([0.5, 0.5, 0.0]);
        let ringed = Mesh::new(&folded, &triangles).filter(Filter::new().rings(2));
        assert_eq!(crossings(&engine, ringed, true).0.len(), 2);
    }
}

#[test]
fn a_flat_sheet_and_folded_cloth_have_none_and_need_no_exact_test() {
    let cloth = Generator::new(Preset::Fold, 4000).frame(0).unwrap();
    let grid: Vec<_> = (0..900).map(|vertex| [(vertex % 30) as f32, (vertex / 30) as f32, 7.0]).collect();
    let cells = (0..870).filter(|vertex| vertex % 30 < 29);
    let flat: Vec<_> = cells.flat_map(|at| [[at, at + 1, at + 30], [at + 1, at + 31, at + 30]]).collect();
    for engine in engines() {
        for (positions, triangles) in [(cloth.positions(), cloth.triangles()), (&grid, &flat)] {
            let [without, with] =
                [false, true].map(|adjacent| crossings(&engine, Mesh::new(positions, triangles), adjacent).0);
            assert_eq!(
                (with.len(), with.stats().borderline_pairs()),
                (0, without.stats().borderline_pairs())
            );
            assert!(with.stats().pair_tests() > without.stats().pair_tests() + 6 * triangles.len() as u64);
        }
    }
}

/// An edge runs into a triangle from a shared vertex if a point just along it lies on the triangle.
fn oracle(points: &[Point], edge: [u32; 2], face: [u32; 3]) -> bool {
    const FINE: i64 = 1024;
    let fine = |vertex: u32| points[vertex as usize].map(|at| at * FINE);
    let meets =
        |part: &[Point]| approaches(part, &face.map(fine)).iter().any(|approach| approach.is_within(0));
    let [shared, end] = match edge.map(|vertex| face.contains(&vertex)) {
        [false, false] => return meets(&edge.map(fine)),
        [true, true] => return false,
        [true, false] => edge.map(fine),
        [false, true] => [edge[1], edge[0]].map(fine),
    };
    shared != end && meets(&[[0, 1, 2].map(|axis| shared[axis] + (end[axis] - shared[axis]) / FINE)])
}

#[test]
fn crumpled_and_degenerate_meshes_agree_with_integer_arithmetic() {
    let (mut rng, mut adjacent_rows) = (Rng::with_seed(3), 0);
    for round in 0..40 {
        // Half of them lie in one tilted plane.
        let point = |_| {
            let [x, y, z] = [(); 3].map(|()| rng.i64(0..4));
            [x, y, if round % 2 == 0 { z / 2 } else { x - 2 * y }]
        };
        let points: Vec<Point> = (0..12).map(point).collect();
        let mut order: Vec<u32> = (0..12).collect();
        let triangle = |_| {
            rng.shuffle(&mut order);
            [order[0], order[1], order[2]]
        };
        let triangles: Vec<_> = (0..14).map(triangle).collect();
        let (scale, offset) =
            [(1.0, 0.0), (0.5f32.powi(70), 0.0), (0.25, 1e6), (2f32.powi(40), 0.0)][round / 10];
        let positions: Vec<_> =
            points.iter().map(|point| point.map(|at| at as f32 * scale + offset)).collect();
        for engine in engines() {
            let (found, edges) = crossings(&engine, Mesh::new(&positions, &triangles), true);
            let all = (0..edges.len()).flat_map(|edge| (0..triangles.len()).map(move |face| [edge, face]));
            let expected: Vec<_> = all
                .filter(|&[edge, face]| oracle(&points, edges[edge], triangles[face]))
                .map(|pair| pair.map(|number| number as u32))
                .collect();
            assert_pairs(&engine, &pairs(&found), &expected);
            adjacent_rows +=
                found.len() - crossings(&engine, Mesh::new(&positions, &triangles), false).0.len();
        }
    }
    assert!(adjacent_rows > 1000, "{adjacent_rows}");
}

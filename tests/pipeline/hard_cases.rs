//! Inputs of the kinds that break collision libraries.

use tangency::generate::Preset;
use tangency::{ContactQuery, Contacts, MAX_COORDINATE};

use crate::oracle::{self, Pair, Sphere};
use crate::support::*;

#[test]
fn scenes_of_none_one_and_two_spheres() {
    check(&[], 0.5, &[]);
    check(&[[1.0, 2.0, 3.0, 1.0]], 0.5, &[]);
    check(&[[0.0, 0.0, 0.0, 1.0], [0.0, 1.5, 0.0, 1.0]], 0.0, &[[0, 1]]);
    check(&[[0.0, 0.0, 0.0, 1.0], [0.0, 2.5, 0.0, 1.0]], 0.0, &[]);
}

#[test]
fn a_moved_sphere_is_found_only_where_it_now_is() {
    for engine in engines() {
        let (mut scene, mover) = scene_of(&engine, &[[0.0, 0.0, 0.0, 1.0]]);
        assert!(scene.contacts(&ContactQuery::new()).unwrap().is_empty());
        add(&mut scene, &[[1.0, 0.0, 0.0, 1.0], [50.0, 0.0, 0.0, 1.0]]).unwrap();
        for (x, expected) in [(0.0, vec![[0, 1]]), (49.0, vec![[0, 2]]), (25.0, vec![])] {
            scene.set_positions(mover, &[[x, 0.0, 0.0]]).unwrap();
            assert_eq!(pairs(&scene.contacts(&ContactQuery::new()).unwrap()), expected);
        }
    }
}

#[test]
fn sizes_at_the_edges_of_workgroups_tiles_and_blocks() {
    for count in [8, 9, 16, 17, 63, 64, 65, 255, 256, 257, 2047, 2048, 2049, 8191, 8192, 8193, 65_535, 65_537]
    {
        check_against_brute_force(&generated(Preset::Uniform, count), 0.0);
    }
}

#[test]
fn spheres_at_one_point_all_touch_with_unit_normals() {
    for contacts in check_against_brute_force(&[[0.3, -2.0, 7.0, 0.5]; 5], 0.0) {
        assert_eq!(contacts.len(), 10);
        assert!(
            contacts
                .iter()
                .all(|contact| contact.normal() == Some([1.0, 0.0, 0.0]) && contact.gap() == Some(-1.0))
        );
    }
    assert_eq!(check_against_brute_force(&[[0.0; 4]; 5], 0.0)[0].len(), 10);
}

#[test]
fn a_deep_tree_with_dense_output() {
    let mut spheres = vec![[0.0, 0.0, 0.0, 2.0]; 63 + 1024];
    for (i, sphere) in spheres[..63].iter_mut().enumerate() {
        sphere[i % 3] = 0.5f32.powi(i as i32 / 3);
    }
    assert_eq!(check_against_brute_force(&spheres, 0.0)[0].len(), 590_241);
}

/// A shuffled 50³ lattice of spacing 1, and the pairs of neighbours in it.
fn lattice(radius: f32) -> (Vec<Sphere>, Vec<Pair>) {
    const SIDE: u32 = 50;
    let shuffled = |cell: u32| cell * 7919 % SIDE.pow(3);
    let (mut spheres, mut neighbours) = (vec![[0.0; 4]; SIDE.pow(3) as usize], Vec::new());
    for cell in 0..SIDE.pow(3) {
        let a = shuffled(cell);
        let [x, y, z] = [1, SIDE, SIDE * SIDE].map(|step| {
            if cell / step % SIDE + 1 < SIDE {
                let b = shuffled(cell + step);
                neighbours.push([a.min(b), a.max(b)]);
            }
            (cell / step % SIDE) as f32
        });
        spheres[a as usize] = [x, y, z, radius];
    }
    neighbours.sort_unstable();
    assert_eq!(neighbours.len(), 367_500);
    (spheres, neighbours)
}

#[track_caller]
fn assert_under_twice_the_work(found: &[Contacts; 2], usual: &[Contacts; 2]) {
    for (found, usual) in found.iter().zip(usual) {
        let (found, usual) = (found.stats().nodes_visited(), usual.stats().nodes_visited());
        assert!(found < 2 * usual, "{found} nodes visited against {usual}");
    }
}

#[test]
fn a_stray_sphere_does_not_collapse_the_keys() {
    let (spheres, neighbours) = lattice(0.51);
    let usual = check(&spheres, 0.0, &neighbours);
    for stray in [[1e7, 1e7, 1e7, 0.51], [25.0, -1e12, 25.0, 0.51]] {
        assert_under_twice_the_work(&check(&[&spheres[..], &[stray]].concat(), 0.0, &neighbours), &usual);
    }
}

#[test]
fn distant_groups_do_not_collapse_the_keys() {
    let (spheres, _) = lattice(0.51);
    let usual = check(&spheres, 0.0, &oracle::by_grid(&spheres, 0.0));
    // Each moves the planes of the lattice up to some x.
    let moves: [(f32, &dyn Fn(Sphere) -> Sphere); 4] = [
        (5.0, &|[x, y, z, r]| [x + 1e7, y, z, r]),
        (7.0, &|[x, y, z, r]| [x + 1e7, y - 1e7, z + 1e7, r]),
        (25.0, &|[x, y, z, r]| [(x + 1.0) * 1e12, y, z, r]),
        (3.0, &|[x, y, z, r]| [(x + 1.0) * 1e9, y * 1e9, -z * 1e9, r]),
    ];
    for (planes, moved) in moves {
        let spheres: Vec<_> =
            spheres.iter().map(|&sphere| if sphere[0] < planes { moved(sphere) } else { sphere }).collect();
        assert_under_twice_the_work(&check(&spheres, 0.0, &oracle::by_grid(&spheres, 0.0)), &usual);
    }
}

#[test]
fn exact_ties_touch_and_one_float_less_does_not() {
    let (spheres, neighbours) = lattice(0.5);
    for contacts in check(&spheres, 0.0, &neighbours) {
        assert_eq!(contacts.stats().borderline_pairs(), 367_500);
    }
    check(&lattice(0.5f32.next_down()).0, 0.0, &[]);
}

#[test]
fn a_gap_equal_to_the_margin_counts() {
    let spheres = [[0.0, 0.0, 0.0, 1.0], [3.0, 4.0, 0.0, 1.5]];
    check(&spheres, 2.5, &[[0, 1]]);
    check(&spheres, 2.5f32.next_down(), &[]);
}

#[test]
fn one_huge_sphere_meets_every_small_one() {
    let small = generated(Preset::Uniform, 200_000);
    let among_small = oracle::by_grid(&small, 0.0);
    // First in both the input's order and the tree's, then last in the input and amid the tree.
    let huge_first = (1..=200_000).map(|b| [0, b]).chain(among_small.iter().map(|&[a, b]| [a + 1, b + 1]));
    check(&[&[[-0.1, -0.1, -0.1, 2.0]], &small[..]].concat(), 0.0, &huge_first.collect::<Vec<_>>());

    let mut huge_last: Vec<_> = (0..200_000).map(|a| [a, 200_000]).chain(among_small).collect();
    huge_last.sort_unstable();
    check(&[&small[..], &[[0.5, 0.5, 0.5, 2.0]]].concat(), 0.0, &huge_last);
}

#[test]
fn flat_and_thin_scenes_take_no_more_work() {
    let count = 20_000;
    let cube = generated(Preset::Uniform, count);
    let usual = check_against_brute_force(&cube, 0.0);
    let (in_plane, on_line) = (0.56 / (count as f32).sqrt(), 1.0 / count as f32);
    let flattenings: [&dyn Fn(&Sphere) -> Sphere; 4] = [
        &|&[x, y, ..]| [x, y, 0.0, in_plane],
        &|&[x, y, ..]| [1e7, x, y, in_plane],
        &|&[x, ..]| [0.0, -3.0, x, on_line],
        &|&[x, ..]| [x, x, x, on_line],
    ];
    for flatten in flattenings {
        assert_under_twice_the_work(
            &check_against_brute_force(&cube.iter().map(flatten).collect::<Vec<_>>(), 0.0),
            &usual,
        );
    }
}

#[test]
fn spheres_either_side_of_zero() {
    for contacts in check(&[[-0.3, 0.0, 0.0, 0.3], [0.2, 0.0, 0.0, 0.3]], 0.0, &[[0, 1]]) {
        assert!((contacts.get(0).unwrap().gap().unwrap() + 0.1).abs() <= 1e-6);
    }
}

#[test]
fn scaled_and_offset_scenes() {
    let scene = generated(Preset::Mixed, 5000);
    for octave in [-20, 20, -70, -125, 59] {
        let scale = 2f32.powi(octave);
        let scaled: Vec<_> = scene.iter().map(|sphere| sphere.map(|x| x * scale)).collect();
        assert!(check_against_brute_force(&scaled, 0.001 * scale)[0].len() > 5000);
    }
    let offset: Vec<_> = scene.iter().map(|&[x, y, z, r]| [x + 1e4, y - 1e4, z + 1e4, r]).collect();
    check_against_brute_force(&offset, 0.0);
}

#[test]
fn the_corners_of_the_coordinate_range() {
    let m = MAX_COORDINATE;
    let spheres = [[m, m, m, m], [-m, -m, -m, m], [m, -m, -m, m], [0.0, 0.0, 0.0, 0.0], [-m, m, m, 0.0]];
    check_against_brute_force(&spheres, 0.0);
    check_against_brute_force(&spheres, m);
}

#[test]
fn a_pair_that_only_the_referees_rounding_accepts_is_found_whatever_the_leaves() {
    // The true gap is 1e-30, which f64 loses beside the radius. The rest keep the two in separate leaves.
    let mut spheres = vec![[-1e-30, 0.0, 0.0, 0.0], [1.0, 0.0, 0.0, 1.0]];
    spheres.extend(
        (1..100).flat_map(|i| [[-0.01 * i as f32, 0.0, 0.0, 0.0], [1.0 + 0.001 * i as f32, 0.0, 0.0, 0.0]]),
    );
    assert_eq!(pairs(&check_against_brute_force(&spheres, 0.0)[1])[0], [0, 1]);
}

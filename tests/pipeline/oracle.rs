//! The right answers, found the plain way and with none of the library's code.

use std::collections::HashMap;

use rayon::prelude::*;

pub type Sphere = [f32; 4];
pub type Aabb = [[f32; 3]; 2];
pub type Pair = [u32; 2];

pub fn offset(a: Sphere, b: Sphere) -> [f64; 3] {
    [0, 1, 2].map(|axis| f64::from(b[axis]) - f64::from(a[axis]))
}

pub fn reach(a: Sphere, b: Sphere, margin: f32) -> f64 {
    f64::from(a[3]) + f64::from(b[3]) + f64::from(margin)
}

fn touch(a: Sphere, b: Sphere, margin: f32) -> bool {
    let ([x, y, z], reach) = (offset(a, b), reach(a, b, margin));
    x * x + y * y + z * z <= reach * reach
}

/// Tries every pair `(a, b)` with `b` from `first_b(a)`.
fn all_pairs<T: Sync>(
    first: &[T],
    second: &[T],
    first_b: fn(usize) -> usize,
    keep: impl Fn(&T, &T) -> bool + Sync,
) -> Vec<Pair> {
    let keep = &keep;
    let row = |a| {
        (first_b(a)..second.len())
            .filter(move |&b| keep(&first[a], &second[b]))
            .map(move |b| [a as u32, b as u32])
    };
    (0..first.len()).into_par_iter().flat_map_iter(row).collect()
}

pub fn brute_force(spheres: &[Sphere], margin: f32) -> Vec<Pair> {
    all_pairs(spheres, spheres, |a| a + 1, |&a, &b| touch(a, b, margin))
}

/// The pairs whose own boxes come within the margin.
pub fn pair_tests(spheres: &[Sphere], margin: f32) -> usize {
    let near = |&a: &Sphere, &b: &Sphere| offset(a, b).iter().all(|x| x.abs() <= reach(a, b, margin));
    all_pairs(spheres, spheres, |a| a + 1, near).len()
}

/// For scenes too large for brute force, whose radii are alike.
pub fn by_grid(spheres: &[Sphere], margin: f32) -> Vec<Pair> {
    let side = 1.001 * spheres.iter().map(|&sphere| reach(sphere, sphere, margin)).fold(0.0, f64::max);
    let cell = |sphere: Sphere| [0, 1, 2].map(|axis| (f64::from(sphere[axis]) / side).floor() as i64);
    let mut cells: HashMap<_, Vec<u32>> = HashMap::new();
    for (index, &sphere) in (0..).zip(spheres) {
        cells.entry(cell(sphere)).or_default().push(index);
    }
    let cells = &cells;
    let row = |(a, &sphere): (usize, &Sphere)| {
        let [x, y, z] = cell(sphere);
        let around =
            (0..27).filter_map(move |i| cells.get(&[x + i % 3 - 1, y + i / 3 % 3 - 1, z + i / 9 - 1]));
        let touching = move |&&b: &&u32| b as usize > a && touch(sphere, spheres[b as usize], margin);
        around.flatten().filter(touching).map(move |&b| [a as u32, b])
    };
    let mut pairs: Vec<_> = spheres.par_iter().enumerate().flat_map_iter(row).collect();
    pairs.par_sort_unstable();
    pairs
}

fn overlap(a: &Aabb, b: &Aabb) -> bool {
    (0..3).all(|axis| a[0][axis] <= b[1][axis] && b[0][axis] <= a[1][axis])
}

pub fn boxes_within(boxes: &[Aabb]) -> Vec<Pair> {
    all_pairs(boxes, boxes, |a| a + 1, overlap)
}

pub fn boxes_between(first: &[Aabb], second: &[Aabb]) -> Vec<Pair> {
    all_pairs(first, second, |_| 0, overlap)
}

//! Pairs that come just within what the cache may leave untested, and just beyond it.

use tangency::glam::Vec3;
use tangency::{ContactQuery, CrossingQuery, Mesh, Particles, Strands, SweepQuery};

use super::reuse::only_retests;
use super::twins::{Backend, Twins, arrays, on_backends};

on_backends!([cpu = Cpu, gpu = Gpu, resident = Resident]: a_pair_is_found_the_moment_that_it_has_crossed_the_skin);
on_backends!([cpu = Cpu, gpu = Gpu]: a_needle_is_found_the_moment_that_it_pierces_a_face);

/// Two particles start just beyond the skin, and each closes about half of it, by moving or by growing.
fn a_pair_is_found_the_moment_that_it_has_crossed_the_skin(backend: Backend) {
    let skin = 0.25;
    for (share, grows) in
        (490..515).flat_map(|share| [(share as f32 / 1000.0, false), (share as f32 / 1000.0, true)])
    {
        let mut centres: Vec<_> = (0..200).map(|place| Vec3::Y * 0.9 * place as f32).collect();
        centres.extend([Vec3::new(10.0, 0.0, 0.0), Vec3::new(11.0001 + skin, 0.0, 0.0)]);
        let (mut twins, mut radii) = (Twins::new(backend), vec![0.5; 202]);
        let body = twins.add(Particles::new(&arrays(&centres)).radii(&radii));
        twins.cached.set_skin(skin).unwrap();
        assert_eq!(twins.contacts(&ContactQuery::new()).len(), 199);
        if grows {
            radii[200..].fill(0.5 + share * skin);
        } else {
            (centres[200].x, centres[201].x) = (centres[200].x + share * skin, centres[201].x - share * skin);
        }
        twins.set_positions(body, &centres);
        twins.both(|scene| scene.set_radii(body, &radii));
        let contacts = twins.contacts(&ContactQuery::new());
        assert_eq!((contacts.len(), contacts.stats().pairs_reused()), (199 + usize::from(share > 0.5), 199));
        assert_eq!(only_retests(contacts.stats()), share < 0.4995, "{share}");
    }
}

/// It starts just beyond the skin from the middle of a face. Each closes about half of that.
fn a_needle_is_found_the_moment_that_it_pierces_a_face(backend: Backend) {
    let skin = 0.25;
    for share in (490..515).step_by(2).map(|share| share as f32 / 1000.0) {
        let (mut twins, mut points) = (Twins::new(backend), Vec::new());
        // Two hundred more pierce a face that stays at rest.
        points.extend(
            (0..400).map(|end| Vec3::new(20.0 + 0.01 * (end / 2) as f32, 0.0, (end % 2) as f32 - 0.5)),
        );
        points.extend([Vec3::Z * (skin + 1e-4), Vec3::Z]);
        let face = [Vec3::new(-5.0, -5.0, 0.0), Vec3::new(5.0, -5.0, 0.0), Vec3::new(0.0, 5.0, 0.0)];
        let segments: Vec<_> = (0..201).map(|needle| [2 * needle, 2 * needle + 1]).collect();
        let needles = twins.add(Strands::new(&arrays(&points), &segments));
        let [moving, _] = [0.0, 20.0]
            .map(|x| twins.add(Mesh::new(&arrays(&face.map(|at| at + Vec3::X * x)), &[[0, 1, 2]])));
        twins.cached.set_skin(skin).unwrap();
        assert_eq!(twins.crossings(&CrossingQuery::new()).len(), 200);
        points[400].z -= share * skin;
        twins.set_positions(needles, &points);
        twins.set_positions(moving, &face.map(|at| at + Vec3::Z * share * skin));
        let crossings = twins.crossings(&CrossingQuery::new());
        assert_eq!(
            (crossings.len(), crossings.stats().pairs_reused()),
            (200 + usize::from(share > 0.5), 200)
        );
        assert_eq!(only_retests(crossings.stats()), share < 0.499, "{share}");
    }
}

/// Strands stand or lie over triangles, at gaps all through the skin. Both sides close in.
#[test]
fn the_cpu_tests_cached_features_from_the_moment_that_they_may_touch() {
    let (skin, margin, count) = (0.25, 0.01, 400);
    let (mut points, mut corners) = (Vec::new(), Vec::new());
    for number in 0..count {
        let at = 3.0 * Vec3::new((number % 20) as f32, (number / 20) as f32, 0.0);
        let above = at + Vec3::Z * (margin + 0.99 * skin * (number as f32 + 0.5) / count as f32);
        points.extend(if number % 2 == 0 {
            [above, above + Vec3::Z]
        } else {
            [above - Vec3::X, above + Vec3::X]
        });
        corners.extend([at + Vec3::new(-0.5, -0.5, 0.0), at + Vec3::new(0.5, -0.5, 0.0), at + 0.5 * Vec3::Y]);
    }
    let segments: Vec<_> = (0..count).map(|strand| [2 * strand, 2 * strand + 1]).collect();
    let triangles: Vec<_> = (0..count).map(|face| [3 * face, 3 * face + 1, 3 * face + 2]).collect();
    let mut twins = Twins::new(Backend::Cpu);
    let strands = twins.add(Strands::new(&arrays(&points), &segments));
    let faces = twins.add(Mesh::new(&arrays(&corners), &triangles));
    twins.cached.set_skin(skin).unwrap();
    let (query, mut last) = (ContactQuery::new().margin(margin), 0);
    assert!(twins.contacts(&query).is_empty());
    for closed in (1..8).map(|step| 0.05 * skin * step as f32) {
        let paths = [(strands, &points, -closed), (faces, &corners, closed)].map(|(body, from, by)| {
            (body, arrays(from), from.iter().map(|&point| (point + Vec3::Z * by).into()).collect::<Vec<_>>())
        });
        paths.iter().for_each(|(body, from, to)| twins.both(|scene| scene.set_motion(*body, from, to)));
        let swept = twins.sweep(&SweepQuery::new().margin(margin));
        paths.iter().for_each(|(body, _, to)| twins.both(|scene| scene.set_positions(*body, to)));
        let contacts = twins.contacts(&query);
        assert!(swept.len() > std::mem::replace(&mut last, swept.len()) && !contacts.is_empty());
        for stats in [swept.stats(), contacts.stats()] {
            assert!(only_retests(stats) && stats.pair_tests() < stats.pairs_reused(), "{stats:?}");
        }
    }
}

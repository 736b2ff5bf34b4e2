//! Seeded scenes, against brute force and parry3d.

use fastrand::Rng;
use parry3d::query::{Ray, ShapeCastOptions};
use tangency::glam::{DVec3, Vec3};
use tangency::{Cast, Filter, Hit, HitQuery, Hits, Probe};

use crate::props::*;
use crate::support::engines;

/// Above that of docs/casts.md, for a scene of this size.
const TOLERANCE: f64 = 1e-4;

fn filter(body: usize) -> Filter {
    Filter::new()
        .fixed(body.is_multiple_of(3))
        .layer(1 << (body % 4))
        .world(7 * u32::from(body.is_multiple_of(7)))
}

/// A seeker's mask and world, and whether it sees a body.
fn sight(query: usize) -> (u32, u32, impl Fn(&usize) -> bool) {
    let (mask, world) = ([u32::MAX, 0b0101][query % 2], [0, 0, 0, 0, 0, 7, 3][query % 7]);
    (mask, world, move |body: &usize| {
        mask >> (body % 4) & 1 == 1 && world == 7 * u32::from(body.is_multiple_of(7))
    })
}

fn random_casts(random: &mut Rng, count: usize) -> Vec<(Prop, Vec3, f32, Cast)> {
    let cast = |query: usize| {
        let radius = if query.is_multiple_of(3) { 0.0 } else { 0.3 * random.f32() };
        let shape = Prop::random(random, 1 + query % 3 / 2, radius).shifted(vector(random, 1.5).as_dvec3());
        let shape = Prop::simplex(&shape.positions().into_iter().map(Vec3::from).collect::<Vec<_>>(), radius);
        let (direction, reach) =
            (vector(random, 2.0) - shape.corners[0].as_vec3(), [3.0, 20.0][random.usize(..2)]);
        let cast = match shape.positions()[..] {
            [a, b] => Cast::capsule([a, b], radius, direction.into()),
            ref centre => Cast::sphere(centre[0], radius, direction.into()),
        };
        (shape, direction.normalize(), reach, cast.reach(reach))
    };
    (0..count).map(cast).collect()
}

/// The hit's point lies on both surfaces, or as deep in the seeker as it says, and its normal parts the two.
#[track_caller]
fn assert_bears_out(hit: &Hit, seeker: &Prop, prop: &Prop, gap: f64) {
    let (normal, point) = (wide(hit.normal()), hit.point());
    let on_seeker = (wide(point) + normal * gap).as_vec3().into();
    let off = [prop.gap_to_point(point), seeker.gap_to_point(on_seeker), prop.gap(seeker) - gap];
    assert!(off.iter().all(|off| off.abs() < TOLERANCE), "{hit:?}: {off:?}\n{seeker:?}\n{prop:?}");
    assert!(
        (prop.gap_along(seeker, normal) - gap).abs() < 2e-3 && (normal.length() - 1.0).abs() < 2e-6,
        "{hit:?}\n{seeker:?}\n{prop:?}"
    );
}

#[track_caller]
fn assert_first_and_any(all: &Hits, first: &Hits, any: &Hits, queries: usize) {
    for query in 0..queries {
        let (nearest, ours) = (all.of(query).next(), first.of(query).next());
        let signed = |hit: Option<Hit>| hit.map_or(1e9, |hit| hit.distance() - hit.depth());
        assert!(
            (signed(nearest) - signed(ours)).abs() < 1e-5 && first.of(query).len() == any.of(query).len(),
            "{nearest:?} {ours:?}"
        );
        assert!(any.of(query).all(|hit| all.of(query).any(|other| other.feature() == hit.feature())));
        assert!(all.of(query).is_sorted_by_key(|hit| hit.distance() - hit.depth()));
    }
}

#[test]
fn casts_equal_brute_force() {
    for seed in 0..4 {
        let random = &mut Rng::with_seed(seed);
        let (props, given) = (random_props(random, 60, seed % 2 == 1), random_casts(random, 150));
        let casts: Vec<_> = (0..)
            .zip(&given)
            .map(|(query, cast)| cast.3.mask(sight(query).0).world(sight(query).1))
            .collect();
        // For each pair, the stretch in which a hit may lie, whose end is missing if there need be none.
        let expected = |query: usize, body: usize| {
            let (shape, direction, reach, _) = &given[query];
            let touch = |level| shape.first_touch(direction.as_dvec3(), &props[body], level, (*reach).into());
            Some(body)
                .filter(sight(query).2)
                .and_then(|_| touch(TOLERANCE))
                .map(|earliest| (earliest, touch(0.0)))
        };
        let expected: Vec<Vec<_>> = (0..casts.len())
            .map(|query| (0..props.len()).map(|body| expected(query, body)).collect())
            .collect();
        for engine in engines() {
            let mut scene = scene_of_props(&engine, &props, filter);
            let [all, first, any] = [HitQuery::all(), HitQuery::first(), HitQuery::any()]
                .map(|query| scene.cast(&casts, &query).unwrap());
            assert_first_and_any(&all, &first, &any, casts.len());
            for (query, body) in
                (0..casts.len()).flat_map(|query| (0..props.len()).map(move |body| (query, body)))
            {
                let hit = all.of(query).find(|hit| hit.feature().body().index() == body);
                match (hit, expected[query][body]) {
                    (None, None | Some((_, None))) => {}
                    (Some(hit), Some((earliest, latest))) => {
                        let distance = f64::from(hit.distance());
                        assert!(
                            earliest <= distance
                                && latest.is_none_or(|latest| distance <= latest + TOLERANCE),
                            "{hit:?}: {earliest} to {latest:?}"
                        );
                        let there = given[query].0.shifted(given[query].1.as_dvec3() * distance);
                        assert_bears_out(&hit, &there, &props[body], -f64::from(hit.depth()));
                    }
                    wrong => panic!("{engine:?}: {wrong:?} for {:?} and {:?}", casts[query], props[body]),
                }
            }
            assert!(all.len() > 150 && all.iter().filter(|hit| hit.depth() > 0.0).count() > 5);
        }
    }
}

#[test]
fn closest_points_and_overlaps_equal_brute_force() {
    for seed in 0..4 {
        let random = &mut Rng::with_seed(seed);
        let props = random_props(random, 60, seed % 2 == 1);
        let shapes: Vec<_> = (0..120)
            .map(|query| Prop::random(random, [1, 1, 2, 8][query % 4], [0.0, 0.4, 0.2, 0.0][query % 4]))
            .collect();
        let probe = |(query, shape): (usize, &Prop)| {
            let probe = match (shape.oriented_box(), &shape.positions()[..]) {
                (Some(solid), _) => Probe::oriented_box(solid),
                (_, &[a, b]) => Probe::capsule([a, b], shape.radius),
                (_, centre) => Probe::sphere(centre[0], shape.radius),
            };
            probe.mask(sight(query).0).world(sight(query).1)
        };
        let probes: Vec<_> = shapes.iter().enumerate().map(probe).collect();
        let reaching: Vec<_> = probes.iter().map(|probe| probe.reach(0.25)).collect();
        let gaps = |query: usize| {
            (0..props.len())
                .filter(sight(query).2)
                .map(|body| (body, shapes[query].gap(&props[body])))
                .collect()
        };
        let gaps: Vec<Vec<_>> = (0..probes.len()).map(gaps).collect();
        for engine in engines() {
            let mut scene = scene_of_props(&engine, &props, filter);
            let closest = scene.closest_points(&probes).unwrap();
            for (probes, reach) in [(&probes, 0.0), (&reaching, 0.25)] {
                let [all, first, any] = [HitQuery::all(), HitQuery::first(), HitQuery::any()]
                    .map(|query| scene.start_overlaps(probes, &query).wait().unwrap());
                assert_first_and_any(&all, &first, &any, probes.len());
                for (query, gaps) in gaps.iter().enumerate() {
                    let mut found: Vec<_> = all.of(query).map(|hit| hit.feature().body().index()).collect();
                    found.sort_unstable();
                    assert!(
                        gaps.iter().filter(|(_, gap)| *gap <= reach + 1e-12).map(|&(body, _)| body).eq(found),
                        "{engine:?} {:?}",
                        probes[query]
                    );
                    let least = gaps.iter().map(|&(_, gap)| gap).fold(1e9, f64::min);
                    assert!(
                        (closest.of(query).next().map_or(1e9, |hit| f64::from(hit.distance() - hit.depth()))
                            - least)
                            .abs()
                            < TOLERANCE
                    );
                }
                for hit in all.iter().chain(closest.iter()) {
                    assert_bears_out(
                        &hit,
                        &shapes[hit.query()],
                        &props[hit.feature().body().index()],
                        (hit.distance() - hit.depth()).into(),
                    );
                }
            }
        }
    }
}

#[test]
fn casts_and_closest_points_agree_with_parry() {
    let random = &mut Rng::with_seed(9);
    let (props, given) = (random_props(random, 40, false), random_casts(random, 300));
    let shapes: Vec<_> = props.iter().map(Prop::parry).collect();
    let travel = |(shape, direction, reach, _): &(Prop, Vec3, f32, Cast)| {
        let ((pose, own), velocity) = (shape.parry(), direction.to_array().into());
        let options = ShapeCastOptions::with_max_time_of_impact(*reach);
        let each = shapes.iter().filter_map(|(at, other)| match shape.radius {
            0.0 => other.cast_ray(at, &Ray::new(pose.translation, velocity), *reach, true),
            _ => {
                parry3d::query::cast_shapes(&pose, velocity, &*own, at, Default::default(), &**other, options)
                    .unwrap()
                    .map(|hit| hit.time_of_impact)
            }
        });
        each.fold(99.0, f32::min)
    };
    let points: Vec<_> = given.iter().map(|cast| cast.3.origin()).collect();
    let distance = |point: [f32; 3]| {
        shapes.iter().map(|(at, shape)| shape.distance_to_point(at, point.into(), true)).fold(99.0, f32::min)
    };
    for engine in engines() {
        let mut scene = scene_of_props(&engine, &props, |_| Filter::new());
        let hits =
            scene.cast(&given.iter().map(|cast| cast.3).collect::<Vec<_>>(), &HitQuery::first()).unwrap();
        let closest =
            scene.closest_points(&points.iter().copied().map(Probe::point).collect::<Vec<_>>()).unwrap();
        for (query, cast) in given.iter().enumerate() {
            let (ours, slant) = hits.of(query).next().map_or((99.0, 1.0), |hit| {
                (hit.distance(), wide(hit.normal()).dot(DVec3::from(cast.1)).abs())
            });
            assert!(
                f64::from((ours - travel(cast)).abs()) * slant < 2e-3,
                "{engine:?}: {ours} against {} for {cast:?}",
                travel(cast)
            );
            assert!((closest.get(query).unwrap().distance() - distance(points[query])).abs() < 1e-4);
        }
    }
}

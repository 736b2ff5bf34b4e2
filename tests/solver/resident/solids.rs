//! Contacts with solid meshes.

use fastrand::Rng;
use tangency::glam::Vec3;
use tangency::{
    ContactQuery, CrossingQuery, Error, Filter, Particles, ResidentContacts, Sampler, Scene, SweepQuery,
};

use super::{keys, positions, steady_frame};
use crate::caller::seen_by_a_kernel;
use crate::inside::SOLID;
use crate::shapes::{Shape, askew, noise, rows};
use crate::solids::passed_through;
use crate::support::gpu;

/// The host and the buffers must have the same positions. Returns how many contacts are deeper than `depth`.
#[track_caller]
fn compare(scene: &mut Scene, contacts: &mut ResidentContacts, query: &ContactQuery, depth: f32) -> usize {
    let (status, expected) = (steady_frame(scene, contacts), scene.contacts(query).unwrap());
    let (seen, pairs) = (keys(contacts, &status), rows(&expected));
    assert!(seen.is_sorted_by_key(|key| key.pair));
    let mut matched = vec![false; pairs.len()];
    for (key, row) in seen.iter().zip(seen_by_a_kernel(contacts)) {
        // Of the triangles that are equally near, either may be named.
        let is_same = |&at: &usize| {
            let own = expected.get(at).unwrap();
            pairs[at][..2] == key.pair[..2]
                && (own.gap().unwrap() - row.gap).abs() < 1e-5
                && Vec3::from(own.normal().unwrap()).dot(row.normal.into()) > 0.999
                && (pairs[at] == key.pair || row.gap < -depth)
        };
        match (0..pairs.len()).find(is_same) {
            Some(at) if !key.is_duplicate => matched[at] = true,
            _ => assert!(key.is_borderline, "{key:?} {row:?} is not in the readback"),
        }
    }
    for at in (0..pairs.len()).filter(|&at| !matched[at]) {
        assert!(
            seen.iter().any(|key| key.is_borderline && key.pair[..2] == pairs[at][..2]),
            "{:?} is missing",
            expected.get(at)
        );
    }
    assert!(seen.iter().filter(|key| key.is_borderline).count() <= seen.len() / 4);
    expected.iter().filter(|contact| contact.gap().unwrap() < -depth).count()
}

#[test]
fn a_sheet_through_a_deforming_ball_has_the_readbacks_contacts() {
    let mut random = Rng::with_seed(1);
    let sheet = Shape::sheet(20)
        .map(|at| askew() * (at * 3.0 + Vec3::new(-1.5, -1.5, 0.55)) + noise(&mut random) * 0.01);
    let mut holed = Shape::sphere(10);
    holed.triangles.drain(..20).for_each(drop);
    for ball in [Shape::sphere(10), Shape::sphere(10).inverted(), holed] {
        for query in [ContactQuery::new().margin(0.1), ContactQuery::new().margin(0.1).surface(true)] {
            let mut scene = gpu().scene();
            let cloth = scene
                .add(sheet.map(|at| at + 9.0).mesh().radius(0.01).filter(Filter::new().self_collision(false)))
                .unwrap();
            let solid = scene.add(ball.mesh().radius(0.02).filter(SOLID.fixed(true))).unwrap();
            let mut contacts = scene.resident_contacts(&query, 1).unwrap();
            contacts.set_positions(cloth, positions(&sheet.vertices));
            for width in [1.0, 1.3] {
                let wide = ball.map(|at| at * Vec3::new(width, 1.0, 0.9));
                contacts.set_positions(solid, positions(&wide.vertices));
                let unseen = steady_frame(&mut scene, &mut contacts).needed();
                scene
                    .set_positions(cloth, &sheet.vertices)
                    .and_then(|()| scene.set_positions(solid, &wide.vertices))
                    .unwrap();
                assert!(compare(&mut scene, &mut contacts, &query, 0.03) > 50);
                assert_eq!(steady_frame(&mut scene, &mut contacts).needed(), unseen);
            }
        }
    }
}

#[test]
fn rocks_and_grains_meet_the_rocks_that_their_filters_allow() {
    let (mut scene, mut random, query) = (gpu().scene(), Rng::with_seed(12), ContactQuery::new());
    let filters =
        [SOLID, SOLID, SOLID.fixed(true), SOLID.layer(2), SOLID.mask(1), SOLID.world(3), Filter::new()];
    for _ in 0..50 {
        let (size, centre) = (0.2 + random.f32().powi(3), noise(&mut random));
        let rock = Shape::sphere(3).map(|at| askew() * (at + noise(&mut random) * 0.05) * size + centre);
        scene.add(rock.mesh().filter(filters[random.usize(..filters.len())])).unwrap();
    }
    let sand: Vec<_> = (0..200).map(|_| noise(&mut random).into()).collect();
    let grains = scene.add(Particles::new(&sand)).unwrap();
    scene.set_enabled(grains, &Vec::from_iter(0..50), false).unwrap();
    let mut contacts = scene.resident_contacts(&query, 1).unwrap();
    assert!(compare(&mut scene, &mut contacts, &query, 0.0) > 300);
}

#[test]
fn a_corner_or_an_edge_that_has_passed_through_is_pushed_back() {
    for (upper, lower, filter) in passed_through() {
        let (mut scene, query) = (gpu().scene(), ContactQuery::new().margin(0.01));
        scene.add(lower.mesh().radius(0.001).filter(SOLID)).unwrap();
        scene.add(upper.mesh().radius(0.002).filter(filter)).unwrap();
        let mut contacts = scene.resident_contacts(&query, 1).unwrap();
        assert_eq!(compare(&mut scene, &mut contacts, &query, 0.007), 1);
    }
}

#[test]
fn queries_that_would_miss_the_inside_are_refused() {
    let (mut scene, query) = (gpu().scene(), ContactQuery::new());
    let mut earlier = scene.resident_crossings(&CrossingQuery::new(), 9).unwrap();
    let mut bounds = scene.resident_contacts(&query.clone().bounds_only(true), 9).unwrap();
    scene.add(Shape::sphere(3).mesh().filter(SOLID)).unwrap();
    let errors = [
        scene.resident_limit_motion(&SweepQuery::new(), 9).err(),
        scene.resident_sample(&query, &Sampler::new(9), 9).err(),
        scene.record(&mut crate::caller::encoder(), &mut bounds).err(),
        scene.record(&mut crate::caller::encoder(), &mut earlier).err(),
    ];
    assert!(errors.iter().all(|error| matches!(error, Some(Error::Unsupported { .. }))), "{errors:?}");
}

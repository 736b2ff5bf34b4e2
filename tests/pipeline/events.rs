//! What began, went on and ended; and queries that stop at bounds or keep to a region.

use std::collections::BTreeSet;

use fastrand::Rng;
use tangency::glam::DVec3;
use tangency::{BodyId, Contact, ContactQuery, Error, Filter, Particles, Pose, Stage, Tracker};

use crate::props::*;
use crate::support::{assert_pairs, engines};

#[test]
fn a_break_shot_reports_all_its_contacts_at_once() {
    let rack = |spacing: f32| {
        let rows = (0..5).flat_map(|row| {
            (0..=row).map(move |ball| [row as f32 * 0.75f32.sqrt(), ball as f32 - row as f32 / 2.0, 0.0])
        });
        rows.map(|at| at.map(|x| x * spacing)).collect::<Vec<_>>()
    };
    for engine in engines() {
        let (mut scene, mut tracker, query) =
            (engine.scene(), Tracker::new(), ContactQuery::new().margin(1e-4));
        let balls = scene.add(Particles::new(&rack(1.01)).radius(0.5)).unwrap();
        let cue = scene.add(Particles::new(&[[-9.0, 0.0, 0.0]]).radius(0.5)).unwrap();
        let mut frame = |spacing, x| {
            scene.set_positions(balls, &rack(spacing)).unwrap();
            scene.set_positions(cue, &[[x, 0.0, 0.0]]).unwrap();
            let (events, bodies) =
                scene.events(&query, &mut tracker).map(|events| (events.clone(), events.by_body())).unwrap();
            (
                [events.began().len(), events.continued().len(), events.ended().len()],
                [bodies.began(), bodies.continued(), bodies.ended()].map(<[_]>::to_vec),
            )
        };
        assert_eq!(frame(1.01, -5.0), ([0; 3], [vec![], vec![], vec![]]));
        assert_eq!(frame(1.0, -1.0), ([31, 0, 0], [vec![[balls, balls], [balls, cue]], vec![], vec![]]));
        assert_eq!(frame(1.5, -1.0), ([0, 1, 30], [vec![], vec![[balls, cue]], vec![[balls, balls]]]));
    }
}

#[test]
fn over_a_random_run_began_less_ended_is_the_present_set() {
    for engine in engines() {
        let (random, mut scene, mut tracker) = (&mut Rng::with_seed(4), engine.scene(), Tracker::new());
        let mut bodies: Vec<_> = random_props(random, 30, true)
            .iter()
            .map(|prop| prop.add_to(&mut scene, Filter::new()))
            .collect();
        let (mut pairs, mut body_pairs, mut ended) = (BTreeSet::new(), BTreeSet::new(), 0);
        for frame in 0..60 {
            let body = random.usize(..bodies.len());
            match random.u32(..6) {
                0 => scene.remove(bodies.swap_remove(body)).unwrap(),
                1 => bodies.push(
                    Prop::random(random, [1, 2, 3, 8][frame % 4], 0.2).add_to(&mut scene, Filter::new()),
                ),
                2 => scene.set_filter(bodies[body], Filter::new().world(random.u32(..2))).unwrap(),
                3 => scene.set_radius(bodies[body], random.f32()).unwrap(),
                4 => scene.set_pose(bodies[body], Pose::at(vector(random, 1.0).to_array())).unwrap(),
                _ => {}
            }
            let query =
                ContactQuery::new().margin(if frame < 40 { 0.2 } else { 0.1 }).ordered(frame % 20 < 15);
            let events = scene.events(&query, &mut tracker).unwrap();
            assert!(events.continued().all(|contact| pairs.contains(&contact.id())));
            assert!(
                events.ended().all(|contact| pairs.remove(&contact.id()))
                    && events.began().all(|contact| pairs.insert(contact.id()))
            );
            let present = scene.contacts(&query).unwrap();
            assert!(
                pairs == present.iter().map(|contact| contact.id()).collect()
                    && events.began().len() + events.continued().len() == present.len()
            );

            let by_body = events.by_body();
            assert!(
                by_body.ended().iter().all(|pair| body_pairs.remove(pair))
                    && by_body.began().iter().all(|&pair| body_pairs.insert(pair))
            );
            let owners = |contact: Contact| -> [BodyId; 2] {
                [contact.a().body().min(contact.b().body()), contact.a().body().max(contact.b().body())]
            };
            assert!(body_pairs == present.iter().map(owners).collect());
            ended += by_body.ended().len();
        }
        assert!(ended > 20);
    }
}

#[test]
fn a_frame_in_which_nothing_changed_does_no_work() {
    for engine in engines() {
        let (mut scene, mut tracker, centres) = (engine.scene(), Tracker::new(), [[0.0; 3], [1.0, 0.0, 0.0]]);
        let body = scene.add(Particles::new(&centres).radius(1.0)).unwrap();
        assert_eq!(scene.events(&ContactQuery::new(), &mut tracker).unwrap().stats().pair_tests(), 1);
        scene.set_positions(body, &centres).unwrap();
        assert!(scene.events(&ContactQuery::new().margin(-1.0), &mut tracker).is_err());
        let events = scene.events(&ContactQuery::new(), &mut tracker).unwrap();
        let stats = events.stats();
        assert_eq!(
            [stats.dispatches(), stats.device_waits(), stats.pair_tests(), events.continued().len() as u64],
            [0, 0, 0, 1]
        );
        assert!(stats.time(Stage::Upload).unwrap().is_zero());
    }
}

fn bounds(prop: &Prop) -> [DVec3; 2] {
    let radius = f64::from(prop.radius);
    prop.corners
        .iter()
        .fold([DVec3::MAX, DVec3::MIN], |[lo, hi], corner| [lo.min(corner - radius), hi.max(corner + radius)])
}

#[test]
fn a_query_may_stop_at_bounds_or_keep_to_a_region() {
    let (props, region) = (
        random_props(&mut Rng::with_seed(5), 80, true),
        [[-0.5, f32::NEG_INFINITY, -1.0], [1.0, 0.5, f32::INFINITY]],
    );
    let boxes = |contact: &Contact| {
        [contact.a(), contact.b()].map(|feature| bounds(&props[feature.body().index()].part(feature)))
    };
    let apart = |[[a_lo, a_hi], [b_lo, b_hi]]: [[DVec3; 2]; 2]| (a_lo - b_hi).max(b_lo - a_hi).max_element();
    let is_in_region =
        |contact: &Contact| boxes(contact).into_iter().all(|own| apart([own, region.map(wide)]) <= 0.0);
    for engine in engines() {
        let mut scene = scene_of_props(&engine, &props, |_| Filter::new());
        let mut ids = |query: ContactQuery, keep: &dyn Fn(&Contact) -> bool| {
            scene
                .contacts(&query)
                .unwrap()
                .iter()
                .filter(keep)
                .map(|contact| contact.id())
                .collect::<Vec<_>>()
        };
        let query = ContactQuery::new().margin(0.1);
        let expected = ids(ContactQuery::new().margin(20.0), &|contact| apart(boxes(contact)) <= 0.1);
        assert_pairs(
            &engine,
            &ids(query.clone().bounds_only(true), &|contact| contact.gap().is_none()),
            &expected,
        );
        for query in [query.clone(), query.bounds_only(true)] {
            let expected = ids(query.clone(), &is_in_region);
            assert_pairs(&engine, &ids(query.region(region[0], region[1]), &|_| true), &expected);
            assert!(expected.len() > 20);
        }
        let far = scene.contacts(&ContactQuery::new().region([9.0; 3], [10.0; 3])).unwrap();
        assert_eq!((far.len(), far.stats().pair_tests()), (0, 0));
        assert!(matches!(
            scene.contacts(&ContactQuery::new().region([1.0; 3], [0.0; 3])),
            Err(Error::InvalidRegion { .. })
        ));
    }
}

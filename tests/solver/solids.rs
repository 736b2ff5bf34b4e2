//! Contacts and crossings with solid meshes.

use fastrand::Rng;
use tangency::glam::Vec3;
use tangency::{ContactKind, ContactQuery, CrossingQuery, Engine, Error, Filter, Particles, Sampler, verify};

use crate::inside::SOLID;
use crate::oracle::{distance_to, wide, winding_number};
use crate::shapes::{FIXED, Shape, askew, noise, rows};
use crate::support::{engines, gpu};

#[test]
fn a_vertex_inside_has_one_contact_and_nothing_holds_it_in() {
    let sheet = Shape::sheet(20).map(|at| askew() * (at * 3.0 + Vec3::new(-1.5, -1.5, 0.55)));
    for ball in [Shape::sphere(10), Shape::sphere(10).inverted()] {
        for query in [ContactQuery::new().margin(0.1), ContactQuery::new().margin(0.1).surface(true)] {
            let [(scene, cpu), (_, gpu)] = engines().map(|engine| {
                let mut scene = engine.scene();
                scene.add(sheet.mesh().radius(0.01).filter(Filter::new().self_collision(false))).unwrap();
                scene.add(ball.mesh().radius(0.02).filter(SOLID.fixed(true))).unwrap();
                let contacts = scene.contacts(&query).unwrap();
                (scene, contacts)
            });
            assert!(
                verify::contacts(&scene, &query, [&cpu, &gpu]).unwrap().is_none() && cpu.keys().is_sorted()
            );
            let (by_vertex, mut inside) = (cpu.by_vertex().unwrap(), 0);
            for (vertex, &position) in sheet
                .vertices
                .iter()
                .enumerate()
                .filter(|(_, at)| winding_number(&ball, wide(**at)).abs() > 0.5)
            {
                let own = by_vertex.of(vertex).iter().map(|&index| cpu.get(index as usize).unwrap());
                let own: Vec<_> = own
                    .filter(|contact| {
                        contact.a().body().index() == 0 && contact.kind() == ContactKind::VertexFace
                    })
                    .collect();
                let [contact] = own[..] else { panic!("{own:?}") };
                assert!(
                    (f64::from(contact.gap().unwrap()) + distance_to(&ball, wide(position)) + 0.03).abs()
                        < 1e-6
                );
                inside += 1;
            }
            assert!(inside > 50);
            // A solver moves `a` against the normal and `b` along it, so the sheet always goes away from the centre.
            for contact in &cpu {
                let side = usize::from(contact.b().body().index() == 0);
                let (own, weights) = ([contact.a(), contact.b()][side], contact.weights().unwrap()[side]);
                let point: Vec3 = own
                    .vertices()
                    .iter()
                    .zip(weights)
                    .map(|(&at, weight)| Vec3::from(sheet.vertices[at as usize]) * weight)
                    .sum();
                let push = Vec3::from(contact.normal().unwrap()) * [-1.0, 1.0][side];
                let is_nearest = contact.gap().unwrap() < -0.03;
                assert!(push.dot(point.normalize()) > if is_nearest { 0.9 } else { -0.25 }, "{contact:?}");
            }
        }
    }
}

#[test]
fn a_vertex_on_the_surface_is_pushed_outwards_whichever_way_the_mesh_faces() {
    let diamond = Shape::sphere(2).map(Vec3::round);
    for (engine, shape) in engines().into_iter().zip([diamond.inverted(), diamond]) {
        let (mut scene, centres) = (engine.scene(), [[0.25, 0.25, 0.5], [-0.5, 0.5, 0.0], [0.0, 0.0, -1.0]]);
        scene.add(Particles::new(&centres).radius(0.1)).unwrap();
        scene.add(shape.mesh().filter(SOLID)).unwrap();
        let contacts = scene.contacts(&ContactQuery::new()).unwrap();
        assert_eq!(contacts.len(), 3);
        for (contact, centre) in contacts.iter().zip(centres) {
            assert!(
                (contact.gap().unwrap() + 0.1).abs() < 1e-6
                    && Vec3::from(contact.normal().unwrap()).dot(centre.into()) < -0.5
            );
        }
    }
}

#[test]
fn rocks_meet_the_rocks_that_their_filters_allow() {
    let mut random = Rng::with_seed(12);
    let filters =
        [SOLID, SOLID, SOLID.fixed(true), SOLID.layer(2), SOLID.mask(1), SOLID.world(3), Filter::new()];
    let mut rock = || {
        let (size, centre) = (0.2 + random.f32().powi(3), noise(&mut random));
        (Shape::sphere(3).map(|at| askew() * at * size + centre), random.usize(..filters.len()))
    };
    let rocks: Vec<_> = (0..50).map(|_| rock()).collect();
    let meet =
        |a: usize, b: usize| (a == 5) == (b == 5) && (a, b) != (2, 2) && (a.min(b), a.max(b)) != (3, 4);
    let mut expected = Vec::new();
    for (a, (own, own_filter)) in rocks.iter().enumerate() {
        for (vertex, &position) in (0..).zip(&own.vertices) {
            let holds = |(b, (other, filter)): &(usize, &(Shape, usize))| {
                *b != a
                    && *filter != 6
                    && meet(*own_filter, *filter)
                    && winding_number(other, wide(position)) > 0.5
            };
            expected.extend(rocks.iter().enumerate().filter(holds).map(|(b, _)| (a, vertex, b)));
        }
    }
    let found = engines().map(|engine| {
        let mut scene = engine.scene();
        rocks.iter().for_each(|(rock, filter)| _ = scene.add(rock.mesh().filter(filters[*filter])).unwrap());
        scene.contacts(&ContactQuery::new()).unwrap()
    });
    let named: Vec<_> = found[0]
        .iter()
        .map(|contact| (contact.a().body().index(), contact.a().index(), contact.b().body().index()))
        .collect();
    assert!(named == expected && named.len() > 200 && rows(&found[0]) == rows(&found[1]));
}

#[test]
fn crossings_report_each_part_that_lies_inside() {
    let pebble = |x: f32| Shape::sphere(3).map(|at| at * 0.2 + Vec3::X * x);
    // Inside, outside, across the surface, and inside.
    let parts = pebble(0.0).and(&pebble(2.0)).and(&pebble(0.95)).and(&pebble(-0.5));
    for engine in engines() {
        let mut scene = engine.scene();
        let (inner, outer) =
            (scene.add(parts.mesh()).unwrap(), scene.add(Shape::sphere(8).mesh().filter(FIXED)).unwrap());
        let crossings = scene.crossings(&CrossingQuery::new()).unwrap();
        scene.set_filter(outer, SOLID.fixed(true)).unwrap();
        let found = scene.crossings(&CrossingQuery::new()).unwrap();
        assert!(!crossings.is_empty() && found.keys()[2..] == *crossings.keys());
        for (row, vertex) in found.iter().zip([0, 3 * pebble(0.0).vertices.len()]) {
            assert_eq!(
                (row.kind(), row.a().body(), row.a().index() as usize, row.b().body()),
                (ContactKind::VertexFace, inner, vertex, outer)
            );
            assert_eq!(row.point(), Some(parts.vertices[vertex]));
        }
    }
}

#[test]
fn edits_regions_and_started_queries_see_the_scene_as_it_was() {
    for engine in engines() {
        let (mut scene, query) = (engine.scene(), ContactQuery::new());
        let spare = scene.add(Shape::sphere(3).map(|at| at + 9.0).mesh().filter(SOLID)).unwrap();
        let sand = scene.add(Particles::new(&[[0.1; 3], [-0.2; 3], [3.0; 3]])).unwrap();
        let ball = scene.add(Shape::sphere(8).mesh().filter(SOLID)).unwrap();
        let before = scene.start_contacts(&query);
        scene.remove(spare).and_then(|()| scene.set_enabled(sand, &[0], false)).unwrap();
        let disabled = scene.start_contacts(&query);
        scene.set_pose(ball, tangency::Pose::at([3.1; 3])).unwrap();
        let moved = scene.start_contacts(&query);
        let grains = |contacts: tangency::Result<tangency::Contacts>| {
            contacts.unwrap().iter().map(|contact| contact.a().index()).collect::<Vec<_>>()
        };
        assert_eq!(
            [moved, disabled, before].map(|pending| grains(pending.wait())),
            [vec![2], vec![1], vec![0, 1]]
        );
        assert_eq!(grains(scene.contacts(&query.clone().region([5.0; 3], [6.0; 3]))), []);
        // With a hole it is still solid.
        scene.set_enabled(ball, &[0], false).unwrap();
        assert_eq!(grains(scene.contacts(&query)), [2]);
        assert!(matches!(scene.contacts(&query.clone().max_contacts(0)), Err(Error::TooManyContacts { .. })));
        scene.set_filter(ball, Filter::new()).unwrap();
        assert_eq!(grains(scene.contacts(&query)), []);
    }
}

#[test]
fn queries_that_would_miss_the_inside_are_refused() {
    let query = ContactQuery::new();
    for engine in [Engine::cpu(), gpu()] {
        let mut scene = engine.scene();
        scene.add(Shape::sphere(3).mesh().filter(SOLID)).unwrap();
        assert!(matches!(scene.sample(&query, &mut Sampler::new(9)), Err(Error::Unsupported { .. })));
        assert!(matches!(scene.contacts(&query.clone().bounds_only(true)), Err(Error::Unsupported { .. })));
    }
}

/// A solid's corner through a lid, and its edge through another's: the upper shape, the lower, and the upper's filter.
pub fn passed_through() -> [(Shape, Shape, Filter); 2] {
    let diamond = Shape::sphere(2).map(Vec3::round);
    let lid = Shape::sheet(1).map(|at| at * 8.0 + Vec3::new(-3.0, -5.0, 0.995));
    // With an edge on top, along x and along y.
    let ridge = diamond.map(|at| Vec3::new(at.x + at.z, 2.0 * at.y, (at.z - at.x) * 0.1));
    let across = ridge.map(|at| Vec3::new(at.y, at.x, at.z + 0.195));
    [(lid, diamond, Filter::new()), (across, ridge, SOLID)]
}

#[test]
fn a_corner_or_an_edge_that_has_passed_through_is_pushed_back() {
    for (upper, lower, filter) in passed_through() {
        let query = ContactQuery::new().margin(0.01);
        let [(scene, cpu), (_, gpu)] = engines().map(|engine| {
            let mut scene = engine.scene();
            scene.add(lower.mesh().radius(0.001).filter(SOLID)).unwrap();
            scene.add(upper.mesh().radius(0.002).filter(filter)).unwrap();
            let contacts = scene.contacts(&query).unwrap();
            (scene, contacts)
        });
        assert!(verify::contacts(&scene, &query, [&cpu, &gpu]).unwrap().is_none() && cpu.len() == 1);
        let contact = cpu.get(0).unwrap();
        assert!(
            (contact.gap().unwrap() + 0.008).abs() < 1e-5 && contact.normal().unwrap()[2] > 0.9999,
            "{contact:?}"
        );
    }
}

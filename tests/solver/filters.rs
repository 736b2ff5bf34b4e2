//! Layers for single vertices, excluded pairs, and contacts grouped by vertex.

use std::collections::HashSet;

use fastrand::Rng;
use tangency::glam::Vec3;
use tangency::{
    BodyId, Contact, ContactQuery, Contacts, CrossingQuery, Engine, Error, FeatureKind, Filter, HitQuery,
    Particles, PeriodicBox, Probe, Sampler, SamplingMethod, Scene, SweepQuery,
};

use crate::caller::whole_frame;
use crate::shapes::{Chain, FIXED, Shape, noise, rows};
use crate::support::engines;

type Placed = (BodyId, Vec<[f32; 3]>);

/// Particles, cloth and a strand in one place, with each body's positions.
fn mixed(engine: &Engine, others: Filter) -> (Scene, Vec<Placed>) {
    let (mut scene, mut random) = (engine.scene(), Rng::with_seed(1));
    let grains: Vec<[f32; 3]> =
        (0..300).map(|_| (noise(&mut random) * Vec3::new(0.5, 0.5, 0.1) + 0.5).into()).collect();
    let cloth = Shape::sheet(8).map(|at| at.with_z(0.5) + noise(&mut random) * 0.08);
    let chain =
        Chain::new((0..20).map(|at| Vec3::new(at as f32 / 20.0, 0.5, 0.5) + noise(&mut random) * 0.1));
    let ids = [
        scene.add(Particles::new(&grains).radius(0.03)),
        scene.add(cloth.mesh().filter(others)),
        scene.add(chain.strands().filter(others)),
    ];
    (scene, ids.map(Result::unwrap).into_iter().zip([grains, cloth.vertices, chain.0]).collect())
}

fn vertex_pairs(contact: &Contact) -> Vec<[(usize, usize); 2]> {
    let (a, b) = (contact.a(), contact.b());
    let pair = |of_a: u32, of_b: u32| [(a.body().index(), of_a as usize), (b.body().index(), of_b as usize)];
    a.vertices().iter().flat_map(|&of_a| b.vertices().iter().map(move |&of_b| pair(of_a, of_b))).collect()
}

/// Every kind of query for pairs, on two frames so that the second uses the pair cache.
fn all_queries(engine: &Engine, scene: &mut Scene, bodies: &[Placed], is_periodic: bool) -> Vec<Contacts> {
    let (query, mut results) = (ContactQuery::new().margin(0.05), Vec::new());
    scene.set_skin(0.02).unwrap();
    let mut resident = scene.resident_contacts(&query, 1 << 14).ok();
    for frame in 0..2 {
        let (sand, mut grains) = bodies[0].clone();
        grains[0][0] += 0.1 * frame as f32;
        let ends: Vec<_> = grains.iter().map(|&[x, y, z]| [x, y, z + 0.004 * x]).collect();
        scene.set_motion(sand, &grains, &ends).unwrap();
        results.extend(
            [
                scene.contacts(&query),
                scene.sweep(&SweepQuery::new().margin(0.05)),
                scene.crossings(&CrossingQuery::new()),
            ]
            .map(Result::unwrap),
        );
        if let Some(resident) = resident.as_mut().filter(|_| engine.adapter().is_some()) {
            whole_frame(scene, resident);
            results.push(resident.start_contacts().wait().unwrap());
        }
    }
    let methods = [SamplingMethod::Blocks, SamplingMethod::Pairs];
    for method in &methods[..if is_periodic { 1 } else { 2 }] {
        results.push(scene.sample(&query, &mut Sampler::new(1 << 20).method(*method)).unwrap());
    }
    results
}

/// The filters that `set` makes must leave out exactly the pairs with two vertices that fail `may_meet`.
fn check(set: impl Fn(&mut Scene, &[BodyId]), may_meet: impl Fn([(usize, usize); 2]) -> bool) {
    for engine in engines() {
        for (others, is_periodic) in
            [(Filter::new(), false), (Filter::new().rings(1).self_collision(false), false), (FIXED, true)]
        {
            let [plain, filtered] = [false, true].map(|is_filtered| {
                let (mut scene, bodies) = mixed(&engine, others);
                scene.set_periodic_box(is_periodic.then(|| PeriodicBox::new([0.0; 3], [1.0; 3]))).unwrap();
                if is_filtered {
                    set(&mut scene, &bodies.iter().map(|body| body.0).collect::<Vec<_>>());
                }
                let sampled =
                    scene.sample(&ContactQuery::new().margin(0.05), &mut Sampler::new(1500)).unwrap();
                assert!(
                    !is_filtered
                        || sampled.iter().all(|contact| vertex_pairs(&contact).into_iter().all(&may_meet))
                );
                all_queries(&engine, &mut scene, &bodies, is_periodic)
            });
            assert!(filtered[0].len() > 100 && filtered[0].len() + 100 < plain[0].len());
            for (number, (plain, filtered)) in plain.iter().zip(&filtered).enumerate() {
                let kept = plain
                    .iter()
                    .zip(rows(plain))
                    .filter(|(contact, _)| vertex_pairs(contact).into_iter().all(&may_meet));
                assert!(
                    kept.map(|(_, row)| row).eq(rows(filtered)),
                    "{engine:?}, {others:?}: query {number}"
                );
            }
        }
    }
}

const SIZES: [usize; 3] = [300, 81, 20];

#[test]
fn vertex_layers_apply_to_every_query() {
    let mut random = Rng::with_seed(2);
    let mut draw = |usual: u32| {
        SIZES.map(|size| {
            (0..size).map(|_| if random.f32() < 0.8 { usual } else { random.u32(..4) }).collect::<Vec<_>>()
        })
    };
    let (layers, masks) = (draw(2), draw(3));
    check(
        |scene, ids| {
            (0..3).for_each(|body| scene.set_vertex_layers(ids[body], &layers[body], &masks[body]).unwrap())
        },
        |[a, b]| layers[a.0][a.1] & masks[b.0][b.1] != 0 && layers[b.0][b.1] & masks[a.0][a.1] != 0,
    );
}

#[test]
fn excluded_pairs_apply_to_every_query() {
    let mut random = Rng::with_seed(3);
    let lists = [[0, 0], [1, 0], [0, 2], [1, 1], [2, 1]].map(|bodies: [usize; 2]| {
        let count = SIZES[bodies[0]] * SIZES[bodies[1]] / 15;
        (bodies, (0..count).map(|_| bodies.map(|body| random.u32(..SIZES[body] as u32))).collect::<Vec<_>>())
    });
    let named = lists.iter().flat_map(|(bodies, pairs)| {
        pairs.iter().map(|pair| [0, 1].map(|side| (bodies[side], pair[side] as usize)))
    });
    let excluded: HashSet<_> = named.collect();
    check(
        |scene, ids| {
            lists
                .iter()
                .for_each(|([a, b], pairs)| scene.set_excluded_pairs(ids[*a], ids[*b], pairs).unwrap())
        },
        |[a, b]| !excluded.contains(&[a, b]) && !excluded.contains(&[b, a]),
    );
}

#[test]
fn a_seam_is_left_out_and_a_later_fold_is_not() {
    let panels = Shape::sheet(6).and(&Shape::sheet(7).map(|at| at + Vec3::X));
    let folded = panels.map(|at| if at.x > 1.5 { Vec3::new(2.0 - at.x, at.y, 0.01) } else { at });
    for engine in engines() {
        let (mut scene, query) = (engine.scene(), ContactQuery::new().margin(0.02));
        let spare = scene.add(Particles::new(&[[9.0; 3]; 2]).radius(1.0)).unwrap();
        let cloth = scene.add(panels.mesh()).unwrap();
        let at_rest = scene.contacts(&query).unwrap();
        scene.exclude_contacts(&at_rest).and_then(|()| scene.remove(spare)).unwrap();
        assert!(at_rest.len() > 50 && scene.contacts(&query).unwrap().is_empty());
        scene.set_positions(cloth, &folded.vertices).unwrap();
        assert!(scene.contacts(&query).unwrap().len() > 50);
        scene
            .set_positions(cloth, &panels.vertices)
            .and_then(|()| scene.set_excluded_pairs(cloth, cloth, &[]))
            .unwrap();
        assert_eq!(scene.contacts(&query).unwrap().len(), at_rest.len() - 1);
    }
}

#[test]
fn a_probe_finds_a_feature_only_if_all_its_vertices_are_in_its_mask() {
    for engine in engines() {
        let mut scene = engine.scene();
        let square = scene.add(Shape::sheet(1).mesh()).unwrap();
        scene.set_vertex_layers(square, &[7, 3, 5, 7], &[]).unwrap();
        let probes = [1, 2, 4, 8].map(|mask| Probe::sphere([0.0; 3], 9.0).mask(mask));
        let hits = scene.overlaps(&probes, &HitQuery::all()).unwrap();
        assert!(hits.iter().map(|hit| (hit.query(), hit.feature().index())).eq([
            (0, 0),
            (0, 1),
            (1, 0),
            (2, 1)
        ]));
    }
}

#[test]
fn bad_filters_name_their_fault_and_change_nothing() {
    let (mut scene, bodies) = mixed(&Engine::cpu(), Filter::new());
    let (sand, cloth, query) = (bodies[0].0, bodies[1].0, ContactQuery::new());
    let before = scene.contacts(&query).unwrap();
    assert!(matches!(
        scene.set_vertex_layers(cloth, &[0; 81], &[0; 80]),
        Err(Error::LengthMismatch { quantity: "masks", .. })
    ));
    let error = scene.set_excluded_pairs(sand, cloth, &[[0, 0], [299, 81]]).unwrap_err();
    assert_eq!(error.to_string(), "body 1, vertex 81: there is none, since the body has 81");
    assert_eq!(scene.contacts(&query).unwrap().keys(), before.keys());
}

#[test]
fn each_contact_is_listed_once_under_each_of_its_vertices() {
    let (mut scene, _) = mixed(&Engine::cpu(), Filter::new());
    let contacts = scene.contacts(&ContactQuery::new().margin(0.05)).unwrap();
    let (grouped, mut expected) = (contacts.by_vertex().unwrap(), vec![Vec::new(); scene.vertex_count()]);
    for (index, contact) in (0..).zip(&contacts) {
        for feature in [contact.a(), contact.b()] {
            let first = scene.first_feature(feature.body(), FeatureKind::Vertex).unwrap();
            feature.vertices().iter().for_each(|&vertex| expected[(first + vertex) as usize].push(index));
        }
    }
    assert!(expected.iter().enumerate().all(|(vertex, list)| grouped.of(vertex) == list));
    assert_eq!((grouped.offsets().len(), grouped.indices()), (expected.len() + 1, &expected.concat()[..]));
    assert!(grouped.of(expected.len()).is_empty() && grouped.of(usize::MAX).is_empty());
}

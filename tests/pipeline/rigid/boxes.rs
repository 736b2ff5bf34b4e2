//! Contacts with solid boxes.

use fastrand::Rng;
use tangency::glam::{Quat, Vec3};
use tangency::{
    Boxes, Contact, ContactKind, ContactQuery, CrossingQuery, Engine, Error, Filter, OrientedBox, Pose,
    RigidMotion, Sampler, SpeculativeQuery, SweepQuery,
};

use crate::props::*;
use crate::support::{assert_pairs, cramped_gpu, engines, gpu};

/// A pair's kind, and its features as a body and its vertices: none for a box.
type Name = (ContactKind, [(usize, Vec<u32>); 2]);

fn name(contact: &Contact) -> Name {
    (
        contact.kind(),
        [contact.a(), contact.b()].map(|feature| (feature.body().index(), feature.vertices().to_vec())),
    )
}

/// Every pair of the design's table in which a box takes part, with its gap.
fn pairs_with_boxes(props: &[Prop], box_edges: &[[u32; 2]]) -> Vec<(Name, f64)> {
    let mut pairs = Vec::new();
    for (solid, other) in (0..props.len()).flat_map(|a| (0..props.len()).map(move |b| (a, b))) {
        let corners = props[other].corners.len() as u32;
        let mut add = |kind, sides: [(usize, Vec<u32>); 2]| {
            let [a, b] = sides.each_ref().map(|(body, part)| {
                if part.is_empty() { props[*body].clone() } else { props[*body].hull_of(part) }
            });
            pairs.push(((kind, sides), a.gap(&b)));
        };
        match corners {
            _ if props[solid].solid.is_none() => {}
            8 if solid < other => add(ContactKind::BoxBox, [(solid, vec![]), (other, vec![])]),
            8 => {}
            _ => {
                (0..corners)
                    .for_each(|vertex| add(ContactKind::VertexBox, [(other, vec![vertex]), (solid, vec![])]));
                for corner in (0..8).filter(|_| corners == 3) {
                    add(ContactKind::VertexFace, [(solid, vec![corner]), (other, vec![0, 1, 2])]);
                }
                for edge in [[0, 1], [0, 2], [1, 2]].into_iter().filter(|edge| edge[1] < corners) {
                    for own in box_edges {
                        let mut sides = [(solid, own.to_vec()), (other, edge.to_vec())];
                        sides.sort();
                        add(ContactKind::EdgeEdge, sides);
                    }
                }
            }
        }
    }
    pairs
}

#[track_caller]
fn assert_geometry(contact: &Contact, props: &[Prop]) {
    let [a, b] = [contact.a(), contact.b()].map(|feature| props[feature.body().index()].part(feature));
    let (gap, normal) = (f64::from(contact.gap().unwrap()), wide(contact.normal().unwrap()));
    assert!(
        (gap - a.gap(&b)).abs() < 2e-5 && (normal.length() - 1.0).abs() < 2e-6,
        "{contact:?}: {}",
        a.gap(&b)
    );
    if let Some(point) = contact.point() {
        let on_a = wide(point) - normal * (gap + f64::from(a.radius + b.radius));
        let off = [
            a.gap_to_point(on_a.as_vec3().into()) + f64::from(a.radius),
            b.gap_to_point(point) + f64::from(b.radius),
        ];
        assert!(
            off.iter().all(|off| off.abs() < 2e-5) && (a.gap_along(&b, normal) - gap).abs() < 1e-3,
            "{contact:?}: {off:?}"
        );
    }
}

#[test]
fn contacts_with_boxes_equal_brute_force() {
    for seed in 0..12 {
        let (props, margin) =
            (random_props(&mut Rng::with_seed(seed), 40, seed % 2 == 1), [0.0, 0.1, 0.5][seed as usize % 3]);
        let mut first = Engine::cpu().scene();
        let solid = props[0].add_to(&mut first, Filter::new());
        let mut expected = pairs_with_boxes(&props, first.edges(solid).unwrap());
        expected.retain(|(_, gap)| *gap <= margin.into());
        let mut expected: Vec<_> = expected.into_iter().map(|(name, _)| name).collect();
        expected.sort();
        let keys = engines().map(|engine| {
            let contacts = scene_of_props(&engine, &props, |_| Filter::new())
                .contacts(&ContactQuery::new().margin(margin))
                .unwrap();
            let has_box = |contact: &Contact| {
                [contact.a(), contact.b()].iter().any(|side| props[side.body().index()].solid.is_some())
            };
            let mut found: Vec<_> = contacts
                .iter()
                .filter(has_box)
                .inspect(|contact| assert_geometry(contact, &props))
                .map(|contact| name(&contact))
                .collect();
            found.sort();
            assert_pairs(&engine, &found, &expected);
            contacts.keys().to_vec()
        });
        assert!(
            keys[0] == keys[1]
                && keys[0].is_sorted()
                && keys[0].iter().any(|key| key.kind() == ContactKind::BoxBox)
        );
    }
}

#[test]
fn gaps_and_depths_agree_with_parry() {
    let mut props = random_props(&mut Rng::with_seed(1), 150, false);
    props.retain(|prop| prop.corners.len() % 7 == 1);
    for engine in engines() {
        let contacts = scene_of_props(&engine, &props, |_| Filter::new())
            .contacts(&ContactQuery::new().margin(0.3))
            .unwrap();
        let mut deep = 0;
        for (a, b) in (0..props.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let ((a_pose, a_shape), (b_pose, b_shape)) = (props[a].parry(), props[b].parry());
            let theirs = parry3d::query::contact(&a_pose, &*a_shape, &b_pose, &*b_shape, 0.3)
                .unwrap()
                .map_or(0.3, |contact| contact.dist);
            let is_pair = |contact: &Contact| {
                [[a, b], [b, a]].contains(&[contact.a().body().index(), contact.b().body().index()])
            };
            let ours = contacts.iter().find(is_pair).map_or(0.3, |contact| contact.gap().unwrap());
            assert!(
                (ours - theirs).abs() < 2e-3,
                "{engine:?}: {ours} against {theirs}: {:?} {:?}",
                props[a],
                props[b]
            );
            deep += usize::from(ours < -0.1);
        }
        assert!(deep > 100);
    }
}

#[test]
fn boxes_that_just_touch_count_at_any_scale() {
    for (engine, scale) in engines()
        .into_iter()
        .flat_map(|engine| [-60, 0, 50].map(|octave| (engine.clone(), 2f32.powi(octave))))
    {
        let count = |height: f32, half: [f32; 3]| {
            let plank = |y: f32, half: [f32; 3]| {
                Prop::solid(Vec3::Y * y * scale, Vec3::from(half) * scale, Quat::IDENTITY, 0.0)
            };
            let mut scene =
                scene_of_props(&engine, &[plank(0.0, [4.0, 1.0, 0.5]), plank(height, half)], |_| {
                    Filter::new()
                });
            let contacts = scene.contacts(&ContactQuery::new()).unwrap();
            contacts.iter().for_each(|contact| assert_near(contact.normal().unwrap(), [0.0, 1.0, 0.0], 1e-6));
            contacts.len()
        };
        // Crossed planks, where no corner touches; a flat box; and one that is a point.
        for half in [[0.5, 1.0, 4.0], [0.5, 0.0, 4.0], [0.0; 3]] {
            assert_eq!(
                [count(1.0 + half[1], half), count((1.0 + half[1]).next_up(), half)],
                [1, 0],
                "{engine:?} {scale} {half:?}"
            );
        }
    }
}

#[test]
fn a_particle_inside_a_box_leaves_by_the_nearest_side() {
    let props = [
        Prop::solid(Vec3::ZERO, Vec3::new(1.0, 2.0, 3.0), Quat::IDENTITY, 0.25),
        Prop::simplex(&[Vec3::new(0.0, -1.5, 1.0)], 0.125),
    ];
    for engine in engines() {
        let contact = scene_of_props(&engine, &props, |_| Filter::new())
            .contacts(&ContactQuery::new())
            .unwrap()
            .get(0)
            .unwrap();
        assert_eq!(
            (contact.kind(), contact.gap(), contact.normal()),
            (ContactKind::VertexBox, Some(-0.875), Some([0.0, 1.0, 0.0]))
        );
        assert_near(contact.point().unwrap(), [0.0, -2.0, 1.0], 1e-5);
    }
}

#[test]
fn many_boxes_in_one_body_meet_each_other_and_never_themselves() {
    let row = |spacing: f32| {
        (0..1100).map(|i| OrientedBox::new([i as f32 * spacing, 0.0, 0.0], [0.5; 3])).collect::<Vec<_>>()
    };
    for engine in [Engine::cpu(), gpu()] {
        let mut scene = engine.scene();
        let boxes = scene.add(Boxes::new(&row(1.5))).unwrap();
        assert!(
            scene.sweep(&SweepQuery::new().margin(0.25)).unwrap().is_empty()
                && scene.crossings(&CrossingQuery::new()).unwrap().is_empty()
        );
        assert!(scene.contacts(&ContactQuery::new().margin(0.25)).unwrap().is_empty());
        scene.set_boxes(boxes, &row(0.75)).unwrap();
        let contacts = scene.contacts(&ContactQuery::new().merged(true)).unwrap();
        assert!(
            contacts.len() == 1099
                && contacts
                    .iter()
                    .all(|pair| pair.b().index() == pair.a().index() + 1 && pair.gap() == Some(-0.25))
        );
        assert!(!scene.crossings(&CrossingQuery::new()).unwrap().is_empty());
        assert!(matches!(
            scene.sample(&ContactQuery::new(), &mut Sampler::new(9).descent(true)),
            Err(Error::Unsupported { .. })
        ));
    }
}

#[test]
fn boxes_follow_filters_removal_and_paging() {
    let props = random_props(&mut Rng::with_seed(3), 250, true);
    let filter = |body: usize| {
        Filter::new().fixed(body.is_multiple_of(3)).world(body as u32 % 2).layer(1 << (body % 7)).mask(!2)
    };
    let query = ContactQuery::new().margin(0.4);
    let all = scene_of_props(&Engine::cpu(), &props, |_| Filter::new()).contacts(&query).unwrap();
    let may_meet = |contact: &Contact| {
        let [a, b] = [contact.a(), contact.b()].map(|feature| feature.body().index());
        a != 0 && b != 0 && a % 3 + b % 3 > 0 && a % 2 == b % 2 && a % 7 != 1 && b % 7 != 1
    };
    let expected: Vec<_> = all.iter().filter(may_meet).map(|contact| contact.id()).collect();
    for engine in [Engine::cpu(), gpu(), cramped_gpu()] {
        assert_pairs(
            &engine,
            scene_of_props(&engine, &props, |_| Filter::new()).contacts(&query).unwrap().keys(),
            all.keys(),
        );
        let mut scene = scene_of_props(&engine, &props, filter);
        let first = scene.contacts(&query).unwrap().iter().map(|contact| contact.a().body()).min().unwrap();
        scene.remove(first).unwrap();
        let contacts = scene.contacts(&query).unwrap();
        assert_pairs(&engine, &contacts.iter().map(|contact| contact.id()).collect::<Vec<_>>(), &expected);
        contacts.iter().for_each(|contact| assert_geometry(&contact, &props));
    }
    assert!(all.len() > 11_000 && expected.len() > 1000);
}

#[test]
fn a_sweep_reports_what_starts_within_a_box_as_stuck_with_its_depth() {
    let floor = Prop::solid(Vec3::NEG_Y, Vec3::new(9.0, 1.0, 9.0), Quat::IDENTITY, 0.0);
    let props = [
        floor,
        Prop::solid(Vec3::Y * 0.48, Vec3::splat(0.5), Quat::IDENTITY, 0.04),
        Prop::simplex(&[Vec3::new(3.0, -0.5, 0.0)], 0.1),
    ];
    for engine in engines() {
        let mut scene = scene_of_props(&engine, &props, |_| Filter::new());
        let contacts: Vec<_> = scene.contacts(&ContactQuery::new()).unwrap().iter().collect();
        let lift = RigidMotion::new(Pose::default(), [0.0, 3.0, 0.0], [0.0; 3]);
        scene.set_rigid_motion(contacts[1].b().body(), lift).unwrap();
        assert_eq!(
            scene.speculative_contacts(&SpeculativeQuery::new()).unwrap().iter().collect::<Vec<_>>(),
            contacts
        );
        let step = scene.start_safe_step(&SweepQuery::new()).wait().unwrap();
        assert!(
            step.fraction() == 1.0
                && step.stuck_pairs().map(|pair| pair.gap()).eq(contacts.iter().map(Contact::gap))
        );
    }
}

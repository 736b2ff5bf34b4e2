//! Particular edits, and those that are refused.

use tangency::generate::{Generator, Preset};
use tangency::{
    Boxes, ContactKind, ContactQuery, Engine, Error, FeatureKind, Filter, Mesh, OrientedBox, Particles,
    PeriodicBox, Pose, PositionBuffer, RigidMotion, Sampler, Strands, SweepQuery, Tracker,
};

use crate::resident::caller::{buffer, frame, whole_frame};
use crate::support::{broadphases, engines, gpu, pairs};

const SQUARE: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];

#[test]
fn a_grain_that_leaves_ends_only_its_own_contacts() {
    let (data, query) = (Generator::new(Preset::Uniform, 3000).frame(0).unwrap(), ContactQuery::new());
    for engine in broadphases() {
        let (mut scene, mut tracker) = (engine.scene(), Tracker::new());
        let sand = scene.add(data.body(0.0)).unwrap();
        let all = pairs(scene.events(&query, &mut tracker).unwrap().contacts());
        let grain = all[0][1];
        let own = all.iter().filter(|pair| pair.contains(&grain)).count();
        for (enabled, expected) in [(false, [0, own]), (false, [0, 0]), (true, [own, 0])] {
            scene.set_enabled(sand, &[grain, grain], enabled).unwrap();
            let events = scene.events(&query, &mut tracker).unwrap();
            assert_eq!([events.began().len(), events.ended().len()], expected);
            assert_eq!(events.continued().len(), all.len() - own);
        }
    }
}

#[test]
fn a_tear_frees_a_seam_along_a_triangles_side() {
    for engine in engines() {
        let mut scene = engine.scene();
        let cloth = scene.add(Mesh::new(&SQUARE, &[[0, 1, 2], [0, 2, 3]]).segments(&[[1, 0]])).unwrap();
        scene.add(Particles::new(&[[0.5, 0.0, 0.05], [0.2, 0.8, 0.05]]).radius(0.1)).unwrap();
        let whole = scene.contacts(&ContactQuery::new()).unwrap();
        scene.set_triangles(cloth, &[[3, 2, 0]]).unwrap();
        let torn = scene.contacts(&ContactQuery::new()).unwrap();
        assert!(
            torn.iter().map(|contact| contact.kind()).eq([ContactKind::VertexEdge, ContactKind::VertexFace])
        );
        assert_eq!(torn.indices_in(&whole), [None, Some(1)]);
        assert_eq!((scene.triangle_count(), torn.get(1).unwrap().b().index()), (1, 0));
    }
}

#[test]
fn disabling_frees_seams_and_cuts_rings_even_for_a_cache() {
    for engine in engines() {
        let mut scene = engine.scene();
        scene.set_skin(0.01).unwrap();
        let cloth = scene.add(Mesh::new(&SQUARE, &[[0, 1, 2]]).segments(&[[1, 0]])).unwrap();
        scene.add(Particles::new(&[[0.5, 0.0, 0.05]]).radius(0.1)).unwrap();
        let hairpin = [[5.0, 0.0, 0.0], [6.0, 0.0, 0.0], [7.0, 0.0, 0.0], [6.0, 0.1, 0.0], [5.0, 0.1, 0.0]];
        let hair = Strands::new(&hairpin, &[[0, 1], [1, 2], [2, 3], [3, 4]]).radius(0.1);
        let hair = scene.add(hair.filter(Filter::new().rings(2))).unwrap();
        use ContactKind::{EdgeEdge, VertexEdge, VertexFace};
        for (body, enabled, kinds) in [
            (cloth, true, &[VertexFace][..]),
            (cloth, false, &[VertexEdge]),
            (hair, false, &[VertexEdge, EdgeEdge]),
            (hair, true, &[VertexEdge]),
        ] {
            scene.set_enabled(body, &[2], enabled).unwrap();
            let contacts = scene.contacts(&ContactQuery::new()).unwrap();
            assert_eq!(contacts.iter().map(|contact| contact.kind()).collect::<Vec<_>>(), kinds);
        }
    }
}

#[test]
fn what_is_left_of_a_periodic_floor_has_images_and_a_parked_particle_is_ignored() {
    let ticks = [-1.0, 0.0, 0.5, 2.0];
    let vertices: Vec<_> = (0..16).map(|at| [ticks[at % 4], ticks[at / 4], 0.5]).collect();
    let cells = (0..12).filter(|at| at % 4 != 3);
    let triangles: Vec<_> = cells.flat_map(|at| [[at, at + 1, at + 4], [at + 1, at + 5, at + 4]]).collect();
    let boxes =
        [OrientedBox::new([0.5; 3], [1.5, 1.5, 0.0]), OrientedBox::new([0.25, 0.25, 0.5], [0.25, 0.25, 0.0])];
    let rim: Vec<_> = (0..16).filter(|at| ![5, 6, 9, 10].contains(at)).collect();
    let floors: [(tangency::Body<'_>, &[u32]); 2] =
        [(Mesh::new(&vertices, &triangles).into(), &rim), (Boxes::new(&boxes).into(), &[0])];
    for engine in engines() {
        for (floor, disabled) in floors.clone() {
            let mut scene = engine.scene();
            scene.set_periodic_box(Some(PeriodicBox::new([0.0; 3], [1.0; 3]))).unwrap();
            let floor = scene.add(floor.filter(Filter::new().fixed(true))).unwrap();
            let sand = scene.add(Particles::new(&[[0.97, 0.1, 0.52], [1e6; 3]]).radii(&[0.1, 1e6])).unwrap();
            scene.set_enabled(floor, disabled, false).unwrap();
            scene.set_enabled(sand, &[1], false).unwrap();
            for found in [scene.contacts(&ContactQuery::new()), scene.sweep(&SweepQuery::new())] {
                let found = found.unwrap();
                assert!(!found.is_empty() && found.iter().all(|contact| contact.shift() == Some([1, 0, 0])));
            }
        }
    }
}

#[test]
fn a_disabled_box_meets_nothing_even_as_its_body_turns() {
    let boxes = [[2.0, 0.0, 0.0], [4.0, 0.0, 0.0]].map(|centre| OrientedBox::new(centre, [0.2; 3]));
    for engine in engines() {
        let mut scene = engine.scene();
        let paddles = scene.add(Boxes::new(&boxes)).unwrap();
        scene
            .add(Particles::new(&[[2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]]))
            .unwrap();
        scene
            .set_rigid_motion(paddles, RigidMotion::new(Pose::default(), [0.0; 3], [0.0, 0.0, 2.0]))
            .unwrap();
        for (index, enabled, touched, swept) in [
            (0, true, &[0, 2][..], &[0, 1, 2, 3][..]),
            (0, false, &[2], &[2, 3]),
            (1, false, &[], &[]),
            (0, true, &[0], &[0, 1]),
        ] {
            scene.set_enabled(paddles, &[index], enabled).unwrap();
            let found =
                [scene.contacts(&ContactQuery::new()), scene.sweep(&SweepQuery::new())].map(|found| {
                    let mut grains: Vec<_> =
                        found.unwrap().iter().map(|contact| contact.a().index()).collect();
                    grains.sort_unstable();
                    grains.dedup();
                    grains
                });
            assert_eq!(found, [touched, swept]);
        }
    }
}

#[test]
fn sampling_steps_to_no_disabled_feature_and_gives_both_backends_the_same() {
    let (generator, indices) = (Generator::new(Preset::Fold, 4000), Vec::from_iter((0..1900).step_by(9)));
    let query = ContactQuery::new().margin(generator.edge_length().unwrap());
    let [ours, theirs] = engines().map(|engine| {
        let (mut scene, mut sampler) = (engine.scene(), Sampler::new(5000));
        let cloth = scene.add(generator.frame(0).unwrap().body(0.0)).unwrap();
        scene.sample(&query, &mut sampler).unwrap();
        scene.set_enabled(cloth, &indices, false).unwrap();
        let exact = scene.contacts(&query).unwrap();
        let sampled = scene.sample(&query, &mut sampler).unwrap();
        assert!((100..exact.len()).contains(&sampled.len()));
        assert!(sampled.indices_in(&exact).iter().all(Option::is_some));
        sampled.keys().to_vec()
    });
    assert_eq!(ours, theirs);
}

#[test]
fn resident_positions_follow_appended_and_disabled_particles() {
    let row = [0.0, 1.0, 2.0].map(|x| [x, 0.0, 0.0, 0.0]);
    let mut scene = gpu().scene();
    let sand = scene.add(Particles::new(&[[9.0; 3], [-9.0; 3]]).radius(0.6)).unwrap();
    let mut contacts = scene.resident_contacts(&ContactQuery::new(), 8).unwrap();
    contacts.set_positions(sand, PositionBuffer::new(&buffer::<[f32; 4]>(&row)));
    assert_eq!(whole_frame(&mut scene, &mut contacts).needed(), 1);
    scene.append_particles(sand, &[[99.0; 3]], &[0.6]).unwrap();
    for (indices, enabled, expected) in [
        (&[][..], false, &[[0, 1], [1, 2]][..]),
        (&[0], false, &[[1, 2]]),
        (&[1, 2], false, &[]),
        (&[0, 1], true, &[[0, 1]]),
    ] {
        scene.set_enabled(sand, indices, enabled).unwrap();
        assert!(frame(&mut scene, &mut contacts).1.is_complete());
        assert_eq!(pairs(&contacts.start_contacts().wait().unwrap()), expected);
    }
}

#[test]
fn a_started_query_sees_the_scene_before_an_edit() {
    let (data, query) = (Generator::new(Preset::Uniform, 3000).frame(0).unwrap(), ContactQuery::new());
    for engine in engines() {
        let mut scene = engine.scene();
        let sand = scene.add(data.body(0.0)).unwrap();
        scene.set_skin(0.002).unwrap();
        let mut expected = pairs(&scene.contacts(&query).unwrap());
        for _ in 0..20 {
            let (started, grain) = (scene.start_contacts(&query), expected[0][0]);
            scene.set_enabled(sand, &[grain], false).unwrap();
            let later = pairs(&scene.contacts(&query).unwrap());
            assert!(pairs(&started.wait().unwrap()) == expected);
            expected.retain(|pair| !pair.contains(&grain));
            assert!(later == expected);
        }
    }
}

#[test]
fn features_are_numbered_past_an_edit_before_any_query() {
    let mut scene = Engine::cpu().scene();
    let [first, second, third] = [(); 3].map(|()| scene.add(Mesh::new(&SQUARE, &[[0, 1, 2]])).unwrap());
    scene.remove(first).unwrap();
    let starts = |scene: &tangency::Scene| {
        [FeatureKind::Vertex, FeatureKind::Edge, FeatureKind::Face]
            .map(|kind| scene.first_feature(third, kind).unwrap())
    };
    assert_eq!(starts(&scene), [4, 3, 1]);
    scene.append_vertices(second, &[[2.0; 3]]).unwrap();
    scene.set_triangles(second, &[[0, 1, 2], [1, 2, 4]]).unwrap();
    assert_eq!((starts(&scene), scene.vertex_count(), scene.triangle_count()), ([5, 5, 2], 9, 3));
}

#[test]
fn a_bad_edit_names_its_cause_and_changes_nothing() {
    let mut scene = Engine::cpu().scene();
    let sand = scene.add(Particles::new(&SQUARE).radius(0.5)).unwrap();
    let cloth = scene.add(Mesh::new(&SQUARE, &[[0, 1, 2]])).unwrap();
    let hair = scene.add(Strands::new(&SQUARE, &[[0, 3]]).filter(Filter::new().fixed(true))).unwrap();
    let crates = scene.add(Boxes::new(&[OrientedBox::new([0.0; 3], [0.1; 3])])).unwrap();
    let gone = scene.add(Particles::new(&[])).unwrap();
    scene.remove(gone).unwrap();
    scene.set_pose(hair, Pose::default()).unwrap();
    let (before, one) = (Vec::from_iter(&scene.contacts(&ContactQuery::new()).unwrap()), &SQUARE[..1]);
    let refusals: [(Result<(), Error>, &str); 16] = [
        (
            scene.append_particles(sand, one, &[]).map(drop),
            "body 0: 1 centres were given to append, but 0 radii",
        ),
        (
            scene.append_particles(sand, &[[0.0; 3], [0.0, f32::NAN, 0.0]], &[1.0; 2]).map(drop),
            "particle 5: y is NaN",
        ),
        (scene.append_particles(sand, one, &[-1.0]).map(drop), "particle 4: radius is -1"),
        (scene.append_particles(cloth, one, &[1.0]).map(drop), "rather than append_vertices"),
        (scene.append_particles(gone, one, &[1.0]).map(drop), "body 4 is not in this scene"),
        (scene.append_vertices(sand, one).map(drop), "rather than append_particles"),
        (scene.append_vertices(cloth, &[[2e18; 3]]).map(drop), "vertex 4: x is 2e18"),
        (scene.append_vertices(hair, one).map(drop), "has a pose"),
        (scene.append_vertices(crates, one).map(drop), "a body of boxes"),
        (scene.set_enabled(sand, &[0, 4], false), "body 0, particle 4: there is none, since the body has 4"),
        (scene.set_enabled(crates, &[0, 1], false), "body 3, box 1: there is none, since the body has 1"),
        (scene.set_enabled(gone, &[], false), "body 4 is not in this scene"),
        (scene.set_triangles(cloth, &[[0, 1, 3], [0, 1, 4]]), "triangle 1: vertex 4 is out of range"),
        (scene.set_triangles(hair, &[]), "not a mesh"),
        (scene.set_segments(hair, &[[9, 0]]), "segment 0: vertex 9 is out of range"),
        (scene.set_segments(sand, &[]), "segments to particles"),
    ];
    for (result, words) in refusals {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    assert!(before.len() > 5 && scene.vertex_count() == 20);
    assert_eq!(Vec::from_iter(&scene.contacts(&ContactQuery::new()).unwrap()), before);
}

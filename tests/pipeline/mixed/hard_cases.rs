//! Meshes of the kinds that break collision libraries.

use tangency::generate::{Generator, Preset};
use tangency::glam::Vec3;
use tangency::{
    Body, ContactKind, ContactQuery, Contacts, CrossingQuery, Error, FeatureKind, Filter, Mesh, Particles,
    Scene, Strands,
};

use super::model::{Model, Piece};
use super::verify::check;
use crate::support::engines;

const TRIANGLE: &[[u32; 3]] = &[[0, 1, 2]];
const SEGMENT: &[[u32; 2]] = &[[0, 1]];

fn scenes(bodies: &[Body<'_>]) -> [Scene; 2] {
    engines().map(|engine| {
        let mut scene = engine.scene();
        bodies.iter().for_each(|body| _ = scene.add(body.clone()).unwrap());
        scene
    })
}

#[track_caller]
fn agreed(results: [tangency::Result<Contacts>; 2]) -> [Contacts; 2] {
    let [on_cpu, on_gpu] = results.map(Result::unwrap);
    assert!(on_cpu.keys() == on_gpu.keys(), "{} against {}", on_cpu.len(), on_gpu.len());
    [on_cpu, on_gpu]
}

#[track_caller]
fn contacts(bodies: &[Body<'_>], query: &ContactQuery) -> [Contacts; 2] {
    agreed(scenes(bodies).map(|mut scene| scene.contacts(query)))
}

#[track_caller]
fn crossings(bodies: &[Body<'_>]) -> [Contacts; 2] {
    agreed(scenes(bodies).map(|mut scene| scene.crossings(&CrossingQuery::new())))
}

#[test]
fn one_floor_triangle_meets_a_whole_cloth() {
    let cloth = Generator::new(Preset::Fold, 200_000).frame(0).unwrap();
    let floor = [[-50.0, -50.0, -1.0], [50.0, -50.0, -1.0], [0.0, 50.0, -1.0]];
    let floor = Mesh::new(&floor, TRIANGLE).filter(Filter::new().fixed(true));
    let bodies = [cloth.body(0.0).filter(Filter::new().self_collision(false)), floor.into()];
    for found in contacts(&bodies, &ContactQuery::new().margin(2.0)) {
        assert_eq!(found.len(), cloth.positions().len());
        for (contact, position) in found.iter().zip(cloth.positions()) {
            assert!(
                (contact.gap().unwrap() - (position[2] + 1.0)).abs() < 1e-5
                    && contact.normal().unwrap()[2] < -0.999_999
            );
        }
    }
}

#[test]
fn a_floor_triangle_that_shares_the_cloths_trees_meets_every_vertex() {
    let cells = (0..300 * 299).filter(|vertex| vertex % 300 < 299);
    let triangles: Vec<_> =
        cells.flat_map(|at| [[at, at + 1, at + 300], [at + 1, at + 301, at + 300]]).collect();
    let cloth: Vec<_> = (0..300 * 300).map(|at| [(at % 300) as f32, (at / 300) as f32, 0.25]).collect();
    let floor = [[-9.0, -9.0, 0.0], [900.0, -9.0, 0.0], [-9.0, 900.0, 0.0]];
    let bodies = [Mesh::new(&floor, TRIANGLE).into(), Mesh::new(&cloth, &triangles).into()];
    let [found, _] = contacts(&bodies, &ContactQuery::new().margin(0.5));
    assert!(found.keys().iter().map(|key| (key.a(), key.b())).eq((3..3 + 300 * 300).map(|a| (a, 0))));
}

#[test]
fn one_long_edge_and_one_large_particle_meet_every_feature() {
    let cloth = Generator::new(Preset::Fold, 100_000).frame(0).unwrap();
    let (rod, ball) = ([[-9.0; 3], [-0.6; 3]], [[-0.6; 3]]);
    let alone = |layer| Filter::new().layer(layer).mask(!layer);
    let bodies = [
        Strands::new(&rod, SEGMENT).radius(3.0).filter(alone(1)).into(),
        Particles::new(&ball).radius(3.0).filter(alone(1)).into(),
        cloth.body(0.0).filter(alone(2)),
    ];
    let edges = cloth.positions().len() + 100_000 - 1;
    assert_eq!(contacts(&bodies, &ContactQuery::new())[0].len(), 2 * 100_000 + edges);
}

#[test]
fn one_vertex_has_a_contact_with_each_of_a_hundred_triangles() {
    let corners =
        |i: u32| [[1.0, 0.0], [0.0, 1.0], [-1.0, -1.0]].map(|[x, y]| [x, y, 0.5 + i as f32 / 256.0]);
    let vertices: Vec<_> = (0..100).flat_map(corners).chain([[0.0; 3]]).collect();
    let triangles: Vec<_> = (0..100).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
    for found in contacts(&[Mesh::new(&vertices, &triangles).into()], &ContactQuery::new().margin(1.0)) {
        let own = found
            .iter()
            .filter(|contact| contact.kind() == ContactKind::VertexFace && contact.a().index() == 300);
        assert!(own.map(|contact| contact.b().index()).eq(0..100));
    }
}

#[test]
fn a_collapsed_triangle_acts_as_a_point() {
    let edge = [[0.0; 3], [1.0; 3]];
    for (point, expected) in [([0.25, 0.5, 0.75], None), ([0.5; 3], Some([0.5; 3]))] {
        for found in
            crossings(&[Strands::new(&edge, SEGMENT).into(), Mesh::new(&[point; 3], TRIANGLE).into()])
        {
            assert_eq!(
                found.iter().map(|crossing| crossing.point().unwrap()).collect::<Vec<_>>(),
                expected.as_slice()
            );
        }
    }
}

#[test]
fn coplanar_triangles_cross_four_times() {
    let vertices = vec![[0, 0, 0], [0, 0, 8], [8, 0, 0], [1, 0, 1], [1, 0, 3], [9, 0, 0]];
    let both = Piece {
        kind: tangency::BodyKind::Mesh,
        vertices,
        radii: vec![0; 6],
        triangles: vec![[0, 1, 2], [3, 4, 5]],
        ..Piece::default()
    };
    let model = Model { unit: 1.0, ..Model::new([both]) };
    assert_eq!(model.crossings().len(), 4);
    check(&model, 0);
}

#[test]
fn a_flat_sheet_neither_crosses_nor_touches_itself_and_needs_no_referee() {
    let cells = (0..64 * 63).filter(|vertex| vertex % 64 < 63);
    let triangles: Vec<_> =
        cells.flat_map(|at| [[at, at + 1, at + 64], [at + 1, at + 65, at + 64]]).collect();
    for [across, along] in [[Vec3::X, Vec3::Z], [Vec3::new(1.0, 2.0, 2.0), Vec3::new(2.0, 1.0, -2.0)]] {
        let vertices: Vec<_> = (0..64 * 64)
            .map(|at| (across * (at % 64) as f32 + along * (at / 64) as f32).to_array())
            .collect();
        let sheet = [Mesh::new(&vertices, &triangles).into()];
        for found in [crossings(&sheet), contacts(&sheet, &ContactQuery::new())].as_flattened() {
            assert_eq!((found.len(), found.stats().borderline_pairs()), (0, 0));
        }
    }
}

#[test]
fn parallel_and_nearly_parallel_edges() {
    for tilt in [0.0, 1e-7, 1e-4] {
        let vertices = [[0.0; 3], [1.0, 0.0, 0.0], [0.5, 0.25, 0.0], [1.5, 0.25, tilt]];
        let rods = [Strands::new(&vertices, &[[0, 1], [2, 3]]).into()];
        for found in contacts(&rods, &ContactQuery::new().margin(0.25)) {
            let contact = found.get(0).unwrap();
            assert!(
                (contact.gap().unwrap() - 0.25).abs() < 1e-7 && contact.normal().unwrap()[1] > 0.999_999,
                "{contact:?}"
            );
        }
        assert!(contacts(&rods, &ContactQuery::new().margin(0.25f32.next_down()))[0].is_empty());
    }
}

#[test]
fn a_particle_over_a_shared_edge_or_corner_is_pushed_once_when_merged() {
    let vertices = [[0.0; 3], [1.0, 0.0, -0.1], [0.0, 1.0, 0.0], [-1.0, 0.0, -0.1], [0.0, -1.0, -0.1]];
    let roof =
        Mesh::new(&vertices, &[[0, 1, 2], [0, 2, 3], [0, 3, 4], [0, 4, 1]]).filter(Filter::new().fixed(true));
    for (centre, unmerged) in [([0.0, 0.5, 0.1], 2), ([0.0, -0.001, 0.1], 4)] {
        let centre = [centre];
        let bodies = [roof.clone().into(), Particles::new(&centre).radius(0.125).into()];
        let [all, _] = contacts(&bodies, &ContactQuery::new());
        let [merged, _] = contacts(&bodies, &ContactQuery::new().merged(true));
        assert_eq!((all.len(), merged.keys()), (unmerged, &all.keys()[..1]));
    }
}

#[test]
fn a_vertex_on_a_face_has_a_normal_against_the_faces_own() {
    let face = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    for found in contacts(
        &[Particles::new(&[[0.25, 0.5, 0.0]]).into(), Mesh::new(&face, TRIANGLE).into()],
        &ContactQuery::new(),
    ) {
        let contact = found.get(0).unwrap();
        assert_eq!((contact.gap(), contact.normal()), (Some(0.0), Some([0.0, 0.0, -1.0])));
        assert_eq!(contact.weights(), Some([[1.0, 0.0, 0.0], [0.25, 0.25, 0.5]]));
    }
}

#[test]
fn a_removed_body_is_gone_and_its_id_is_not_reused() {
    let vertices = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    for engine in engines() {
        let mut scene = engine.scene();
        let [first, second, third] = [(); 3].map(|()| scene.add(Mesh::new(&vertices, TRIANGLE)).unwrap());
        let before = scene.contacts(&ContactQuery::new()).unwrap();
        scene.remove(second).unwrap();
        assert!(matches!(scene.remove(second), Err(Error::UnknownBody { .. })));
        assert_eq!(scene.first_feature(third, FeatureKind::Edge).unwrap(), 3);
        let after = scene.contacts(&ContactQuery::new()).unwrap();
        assert!(
            before
                .iter()
                .filter(|contact| contact.a().body() != second && contact.b().body() != second)
                .eq(&after)
        );
        scene.remove(first).unwrap();
        assert_eq!(scene.add(Mesh::new(&[], &[])).unwrap().index(), 3);
        assert!(scene.contacts(&ContactQuery::new()).unwrap().is_empty());
    }
}

/// Going on would take billions of contacts, so these end only if they stop early.
#[test]
fn a_hopeless_cloth_query_stops_at_the_limit() {
    let cloth = Generator::new(Preset::Fold, 100_000).frame(0).unwrap();
    for mut scene in scenes(&[cloth.body(1.0)]) {
        let error = scene.contacts(&ContactQuery::new().max_contacts(1000)).unwrap_err();
        assert!(matches!(error, Error::TooManyContacts { .. }), "{error}");
    }
}

#[test]
fn a_triangle_of_one_vertex_meets_an_edge() {
    let (rod, point) = ([[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]], [[0.0, 0.25, 0.0]]);
    let bodies = [Strands::new(&rod, SEGMENT).radius(0.5).into(), Mesh::new(&point, &[[0; 3]]).into()];
    assert_eq!(contacts(&bodies, &ContactQuery::new())[0].len(), 1);
}

#[test]
fn grains_on_a_vast_level_floor_have_their_true_gaps() {
    let floor = [[-1e4, -1e4, 0.0], [1e4, -1e4, 0.0], [0.0, 1e4, 0.0]];
    let grains: Vec<_> = (0..50).map(|i| [0.37 * i as f32, 0.11 * i as f32, 5e-4]).collect();
    let bodies = [Particles::new(&grains).radius(1e-3).into(), Mesh::new(&floor, TRIANGLE).into()];
    for found in contacts(&bodies, &ContactQuery::new()) {
        assert!(
            found.len() == 50 && found.iter().all(|contact| (contact.gap().unwrap() + 5e-4).abs() < 1e-7)
        );
    }
}

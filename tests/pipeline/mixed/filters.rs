//! Filters, where random scenes are too small to show them.

use tangency::generate::Preset;
use tangency::{ContactQuery, Filter, Particles};

use super::model::{Model, Piece, Rules};
use super::verify::check;
use crate::support::{centres, engines, generated, pairs};

#[test]
fn rings_let_cloth_be_thicker_than_its_edges_are_long() {
    let vertices = (0..400).map(|vertex| [vertex % 20 * 100, vertex / 20 * 100, 0]).collect();
    let cells = (0..380).filter(|vertex| vertex % 20 < 19);
    let triangles = cells.flat_map(|at| [[at, at + 1, at + 20], [at + 1, at + 21, at + 20]]).collect();
    let sheet = Piece {
        kind: tangency::BodyKind::Mesh,
        vertices,
        triangles,
        radii: vec![75; 400],
        ..Piece::default()
    };
    let counts = [0, 1, 2].map(|rings| {
        check(&Model::new([Piece { rules: Rules { rings, ..Rules::default() }, ..sheet.clone() }]), 0)[0]
            .len()
    });
    assert!(counts.is_sorted_by(|a, b| a > b) && counts[2] == 0, "{counts:?}");
}

#[test]
fn worlds_of_cloth_and_sand_in_one_place_keep_apart() {
    let pieces = (0..24).map(|body| {
        let rules = Rules { world: body * 5 % 7, fixed: body % 5 == 0, ..Rules::default() };
        Piece {
            rules,
            ..Piece::generated(if body % 3 == 0 { Preset::Fold } else { Preset::Mixed }, 150, body)
        }
    });
    check(&Model::new(pieces), 500);
}

#[test]
fn many_worlds_in_one_place_take_no_more_work_than_one() {
    let (worlds, each) = (512, 256);
    let (small, large) = (generated(Preset::Uniform, each), generated(Preset::Uniform, worlds * each));
    let within = crate::oracle::brute_force(&small, 0.0);
    for engine in engines() {
        let mut scene = engine.scene();
        for world in 0..worlds as u32 {
            scene
                .add(Particles::new(&centres(&small)).radius(small[0][3]).filter(Filter::new().world(!world)))
                .unwrap();
        }
        let contacts = scene.contacts(&ContactQuery::new()).unwrap();
        let expected = (0..worlds).flat_map(|world| {
            within.iter().map(move |pair| pair.map(|vertex| vertex + (world * each) as u32))
        });
        assert!(pairs(&contacts).into_iter().eq(expected));

        let one = crate::support::scene_of(&engine, &large).0.contacts(&ContactQuery::new()).unwrap();
        assert!(contacts.stats().nodes_visited() < one.stats().nodes_visited());
    }
}

/// Dense clouds ten units apart, in each of which most spheres overlap.
fn clouds(count: usize) -> [Vec<[f32; 3]>; 3] {
    let cloud = centres(&generated(Preset::Uniform, count));
    [0.0, 10.0, 20.0].map(|shift| cloud.iter().map(|&[x, y, z]| [x + shift, y, z]).collect())
}

#[test]
fn pairs_that_filters_rule_out_are_not_searched_for() {
    let no_self = [Filter::new().self_collision(false); 3];
    let other_layers = [1, 2, 4].map(|layer| Filter::new().layer(layer).mask(!layer));
    for (engine, filters) in engines().iter().flat_map(|engine| [(engine, no_self), (engine, other_layers)]) {
        let visits = [2000, 20_000].map(|count| {
            let mut scene = engine.scene();
            for (cloud, filter) in clouds(count).iter().zip(filters) {
                scene.add(Particles::new(cloud).radius(0.25).filter(filter)).unwrap();
            }
            let contacts = scene.contacts(&ContactQuery::new()).unwrap();
            assert!(contacts.is_empty());
            contacts.stats().nodes_visited()
        });
        assert!(visits[1] < 20 * visits[0], "{engine:?}: {visits:?}");
    }
}

#[test]
fn subtrees_follow_filters_that_change_under_a_kept_tree() {
    let spheres = generated(Preset::Uniform, 3000);
    let within = crate::oracle::brute_force(&spheres, 0.0).len();
    let far: Vec<_> = centres(&spheres).iter().map(|&[x, y, z]| [x, y, z - 10.0]).collect();
    for engine in engines() {
        let (mut scene, near) = crate::support::scene_of(&engine, &spheres);
        scene.add(Particles::new(&far).radius(0.1).filter(Filter::new().self_collision(false))).unwrap();
        let shy = Filter::new().self_collision(false);
        for (filter, expected) in
            [(shy, 0), (Filter::new(), within), (Filter::new().mask(2), 0), (Filter::new(), within)]
        {
            scene.set_filter(near, filter).unwrap();
            assert_eq!(scene.contacts(&ContactQuery::new()).unwrap().len(), expected, "{engine:?}");
        }
    }
}

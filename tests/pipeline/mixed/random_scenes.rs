//! Seeded property tests against brute force.

use proptest::prelude::*;
use tangency::generate::Preset;
use tangency::{BodyKind, ContactQuery, CrossingQuery, Engine, Error};

use super::model::{Model, Piece, Rules};
use super::strategies::{Grain, grain, length, model};
use super::verify::{Mirror, check, check_on};
use crate::support::{cramped_gpu, engines, gpu, seeded};

proptest! {
    #![proptest_config(seeded(240))]

    #[test]
    fn contacts_and_crossings_equal_brute_force((model, margin) in grain().prop_flat_map(|grain| (model(grain), length(grain)))) {
        check(&model, margin);
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn merged_contacts_are_the_lowest_of_those_with_the_same_closest_features(model in model(Grain::Fine), margin in length(Grain::Fine), ordered: bool) {
        let expected = model.merged_contacts(margin);
        for engine in engines() {
            let mut mirror = Mirror::new(&engine, &model);
            let query = ContactQuery::new().margin(model.length(margin)).merged(true);
            let contacts = mirror.scene.contacts(&query).unwrap();
            mirror.compare(&model, &contacts, margin, &expected);
            let mut keys = mirror.scene.contacts(&query.geometry(false).ordered(ordered)).unwrap().keys().to_vec();
            keys.sort_unstable();
            prop_assert_eq!(keys, contacts.keys());
        }
    }
}

/// Thick cloth with hair through it and sand over it.
fn crowded() -> Model {
    let mut cloth = Piece::generated(Preset::Fold, 3000, 0);
    cloth.radii.fill(300);
    let mut sand = Piece::generated(Preset::Mixed, 3000, 0);
    sand.vertices.iter_mut().for_each(|centre| *centre = centre.map(|steps| steps - (1 << 15)));
    let segments = (0..300).map(|vertex| [vertex, vertex + 1]).collect();
    let hair = Piece { kind: BodyKind::Strands, radii: vec![100; 3000], segments, ..sand.clone() };
    let floor =
        Piece { rules: Rules { fixed: true, ..Rules::default() }, ..Piece::generated(Preset::Fold, 200, 9) };
    Model::new([sand, cloth, floor, hair])
}

#[test]
fn a_scene_beyond_the_queue_and_the_output_is_sliced_and_paged() {
    let [on_cpu, roomy, cramped] = check_on([Engine::cpu(), gpu(), cramped_gpu()], &crowded(), 1500);
    assert!(on_cpu.len() > 80_000 && cramped.stats().pages() > 8, "{:?}", cramped.stats());
    assert_eq!(cramped.stats().pair_tests(), roomy.stats().pair_tests());
}

#[test]
fn limits_count_contacts_and_crossings_exactly() {
    let model = crowded();
    for engine in [Engine::cpu(), gpu(), cramped_gpu()] {
        let mut scene = Mirror::new(&engine, &model).scene;
        let contacts = scene.contacts(&ContactQuery::new()).unwrap().len() as u64;
        let crossings = scene.crossings(&CrossingQuery::new()).unwrap().len() as u64;
        for short in [0, 1] {
            for result in [
                scene.contacts(&ContactQuery::new().max_contacts(contacts - short)),
                scene.crossings(&CrossingQuery::new().max_crossings(crossings - short)),
            ] {
                assert_eq!(
                    result.err().map(|error| matches!(error, Error::TooManyContacts { .. })),
                    (short == 1).then_some(true)
                );
            }
        }
    }
}

//! Each contact's index in an earlier result.

use std::collections::HashMap;

use tangency::generate::{Generator, Preset};
use tangency::{ContactQuery, Contacts, Particles, PeriodicBox};

use crate::support::engines;

/// Returns how many contacts went on.
#[track_caller]
fn check(now: &Contacts, earlier: &Contacts) -> usize {
    let by_id: HashMap<_, _> = earlier.iter().map(|contact| contact.id()).zip(0..).collect();
    let expected: Vec<_> = now.iter().map(|contact| by_id.get(&contact.id()).copied()).collect();
    assert!(now.indices_in(earlier) == expected);
    expected.iter().flatten().count()
}

#[test]
fn indices_follow_ids_in_any_order_as_bodies_move_come_and_go() {
    let (sand, cloth) = (Generator::new(Preset::Uniform, 20_000), Generator::new(Preset::Fold, 1000));
    for engine in engines() {
        let mut scene = engine.scene();
        let first = scene.add(cloth.frame(3).unwrap().body(0.0)).unwrap();
        let grains = scene.add(sand.frame(0).unwrap().body(0.0)).unwrap();
        scene.add(cloth.frame(0).unwrap().body(0.02)).unwrap();
        let mut earlier = scene.contacts(&ContactQuery::new()).unwrap();
        for (frame, is_ordered) in (1..).zip([true, false, false, true]) {
            scene.set_positions(grains, sand.frame(frame).unwrap().positions()).unwrap();
            match frame {
                2 => drop(scene.add(Particles::new(&[[0.5; 3]]).radius(0.1)).unwrap()),
                3 => scene.remove(first).unwrap(),
                _ => {}
            }
            let now = scene.contacts(&ContactQuery::new().ordered(is_ordered)).unwrap();
            assert!((now.len() / 2..now.len()).contains(&check(&now, &earlier)));
            earlier = now;
        }
    }
}

#[test]
fn each_periodic_image_has_its_own_index_and_an_empty_result_has_none() {
    for engine in engines() {
        let mut scene = engine.scene();
        let empty = scene.contacts(&ContactQuery::new()).unwrap();
        scene.set_periodic_box(Some(PeriodicBox::new([0.0; 3], [1.0; 3]))).unwrap();
        scene.add(Particles::new(&[[0.1; 3], [0.4; 3]]).radius(0.5)).unwrap();
        let [near, far] =
            [0.0, 0.7].map(|margin| scene.contacts(&ContactQuery::new().margin(margin)).unwrap());
        assert!(near.len() > 3 && far.len() > near.len());
        assert_eq!([check(&far, &near), check(&near, &far)], [near.len(); 2]);
        assert_eq!([check(&far, &empty), check(&empty, &far)], [0; 2]);
    }
}

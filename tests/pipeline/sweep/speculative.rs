//! Speculative contacts.

use tangency::{ContactQuery, SpeculativeQuery, SweepQuery};

use super::cases::{Case, scene_with};
use super::hard_cases::dropping;
use super::steps::shaken_fold;
use crate::support::engines;

#[test]
fn a_ghost_is_kept_unless_it_is_to_be_dropped() {
    let ghost = Case::new(&[[[-3.0, 4.0, 0.0], [8.0, -4.0, 0.0]]], &[[[0.0; 3]; 2]], 1.0);
    let cases = [ghost, dropping(2.0, -1.0, 0.5), dropping(2.0, 1.0, 0.5), dropping(0.25, 9.0, 0.5)];
    for engine in engines() {
        let mut scene = scene_with(&engine, &cases);
        let mut gaps = |query: SpeculativeQuery| {
            let found = scene.start_speculative_contacts(&query).wait().unwrap();
            assert!(found.impacts().is_none());
            found
                .iter()
                .map(|pair| (pair.a().body().index() / 2, (pair.gap().unwrap() * 1e4).round() / 1e4))
                .collect::<Vec<_>>()
        };
        assert_eq!(gaps(SpeculativeQuery::new()), [(0, 4.0), (1, 1.5), (3, -0.25)]);
        assert_eq!(gaps(SpeculativeQuery::new().drop_ghosts(true)), [(1, 1.5), (3, -0.25)]);
        assert_eq!(gaps(SpeculativeQuery::new().drop_ghosts(true).margin(0.75)).len(), 4);
    }
}

#[test]
fn they_hold_every_pair_of_a_sweep_with_its_present_geometry() {
    for engine in engines() {
        let (mut scene, _, edge, _) = shaken_fold(&engine, 1000, 0.4);
        let query = SpeculativeQuery::new().margin(0.1 * edge);
        let all = scene.speculative_contacts(&query).unwrap();
        let real = scene.speculative_contacts(&query.drop_ghosts(true)).unwrap();
        assert_eq!(real.keys(), scene.sweep(&SweepQuery::new().margin(0.1 * edge)).unwrap().keys());
        assert!(
            real.len() > 500
                && all.len() > real.len()
                && real.keys().iter().all(|key| all.keys().binary_search(key).is_ok())
        );

        let near = scene.contacts(&ContactQuery::new().margin(1.6 * edge)).unwrap();
        for found in [all, real] {
            for (key, geometry) in found.keys().iter().zip(found.geometry().unwrap()) {
                assert_eq!(geometry, &near.geometry().unwrap()[near.keys().binary_search(key).unwrap()]);
            }
        }
    }
}

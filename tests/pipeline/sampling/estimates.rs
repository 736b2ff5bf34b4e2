//! The intervals and the weights of sampling by blocks.

use fastrand::Rng;
use tangency::generate::{Generator, Preset};
use tangency::{Engine, Filter, Particles};

use super::{fold, pile_in_a_gas, still};
use crate::periodic::system::System;
use crate::recall::Still;
use crate::support::*;

fn assert_generated_scenes_are_honest(count: usize, cases: &[(f64, usize)]) {
    let [(cloth, thin), (_, wide)] = [0.16, 0.6].map(|edges| fold(count / 5, edges));
    for mut still in
        [still(&cloth, wide), still(&cloth, thin), still(&Generator::new(Preset::Uniform, count), 0.0)]
    {
        cases.iter().for_each(|&(share, frames)| still.assert_honest(still.budget(share), frames));
    }
}

#[test]
fn first_and_later_frames_are_honest() {
    assert_generated_scenes_are_honest(15_000, &[(0.02, 1), (0.25, 1), (0.1, 4), (0.7, 4)]);
}

#[test]
#[ignore = "heavy: run by scripts/test --full"]
fn large_scenes_are_honest() {
    assert_generated_scenes_are_honest(1_000_000, &[(0.02, 1), (0.1, 1), (0.25, 1), (0.5, 1), (0.02, 4)]);
}

#[test]
fn one_small_pile_in_a_dilute_gas_is_estimated() {
    // In the second, the gas alone has many times the budget.
    for (radius, budgets) in [(0.001, [500, 5000]), (0.008, [500, 2000])] {
        let mut scene = Engine::cpu().scene();
        scene.add(Particles::new(&pile_in_a_gas()).radius(radius)).unwrap();
        let mut still = Still::of(scene, 0.0);
        assert!(still.exact.len() > 15_000);
        for budget in budgets {
            still.assert_honest(budget, 1);
            still.assert_honest(budget, 3);
        }
    }
}

#[test]
fn a_pile_in_another_body_is_estimated() {
    let gas = centres(&generated(Preset::Uniform, 20_000));
    let heap: Vec<_> = gas[..1000].iter().map(|centre| centre.map(|x| 0.4 + 0.01 * x)).collect();
    let mut scene = Engine::cpu().scene();
    scene.add(Particles::new(&gas).radius(0.001)).unwrap();
    scene.add(Particles::new(&heap).radius(0.05).filter(Filter::new().fixed(true))).unwrap();
    Still::of(scene, 0.0).assert_honest(3000, 1);
}

#[test]
fn one_huge_sphere_and_a_coincident_pile_are_estimated() {
    let mut giant = generated(Preset::Uniform, 20_000);
    giant.iter_mut().for_each(|sphere| sphere[3] = 0.0);
    giant[0] = [0.5, 0.5, 0.5, 2.0];
    let beside_a_gas = [generated(Preset::Uniform, 5000), vec![[2.0, 2.0, 2.0, 0.25]; 700]].concat();
    for spheres in [giant, beside_a_gas] {
        Still::of(scene_of(&Engine::cpu(), &spheres).0, 0.0).assert_honest(3000, 1);
    }
}

#[test]
fn the_estimate_has_no_bias_where_every_pair_is_a_contact() {
    let mut still = Still::of(scene_of(&Engine::cpu(), &[[0.0, 0.0, 0.0, 1.0]; 200]).0, 0.0);
    [1, 2].into_iter().for_each(|frames| still.assert_honest(1990, frames));
}

#[test]
fn a_small_periodic_cell_is_estimated() {
    let vectors = [[1.5, 0.0, 0.0], [0.4, 6.0, 0.0], [0.0, 1.0, 7.0]];
    let mut system = System { origin: [0.0; 3], vectors, axes: [true; 3], spheres: Vec::new() };
    system.scatter(&mut Rng::with_seed(1), 1000, 2);
    let mut still = Still::of(system.scene(&Engine::cpu()).0, 0.1);
    still.assert_honest(still.budget(0.2), 3);
}

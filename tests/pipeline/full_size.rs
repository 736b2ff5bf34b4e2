//! Scenes that press against `Limits::default()`. `scripts/test --full` runs them.

use tangency::generate::Preset;

use crate::oracle;
use crate::support::*;

#[test]
#[ignore = "heavy: run by scripts/test --full"]
fn four_million_particles() {
    let spheres = generated(Preset::Uniform, 4_000_000);
    check(&spheres, 0.0, &oracle::by_grid(&spheres, 0.0));
}

#[test]
#[ignore = "heavy: run by scripts/test --full"]
fn as_many_particles_as_a_binding_holds() {
    let spheres = generated(Preset::Uniform, gpu().adapter().unwrap().max_particles() as usize);
    check(&spheres, 0.0, &oracle::by_grid(&spheres, 0.0));
}

#[test]
#[ignore = "heavy: run by scripts/test --full"]
fn twenty_million_contacts() {
    let (spheres, margin) = (generated(Preset::Uniform, 500_000), 0.0225);
    let expected = oracle::by_grid(&spheres, margin);
    assert!(expected.len() >= 20_000_000, "{}", expected.len());
    let [_, on_gpu] = check(&spheres, margin, &expected);
    assert!(on_gpu.stats().pages() >= 4);
}

#[test]
#[ignore = "heavy: run by scripts/test --full"]
fn one_huge_sphere_among_three_million() {
    let mut spheres = generated(Preset::Uniform, 3_000_000);
    spheres.iter_mut().for_each(|sphere| sphere[3] *= 0.25);
    let mut expected = oracle::by_grid(&spheres[1..], 0.0);
    spheres[0] = [-0.1, -0.1, -0.1, 2.0];
    expected =
        (1..3_000_000).map(|b| [0, b]).chain(expected.into_iter().map(|[a, b]| [a + 1, b + 1])).collect();
    check(&spheres, 0.0, &expected);
}

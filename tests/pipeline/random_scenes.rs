//! Seeded property tests against brute force.

use proptest::prelude::*;
use tangency::generate::Preset;

use crate::oracle::{self, Sphere};
use crate::support::*;

fn scattered() -> impl Strategy<Value = Sphere> {
    let radius = prop_oneof![20 => 0.0f32..0.1, 2 => Just(0.0), 1 => 0.0f32..1.0];
    (prop::array::uniform3(-1.0f32..1.0), radius).prop_map(|([x, y, z], radius)| [x, y, z, radius])
}

/// On a coarse lattice and a few floats off it, so that many pairs tie or nearly do.
fn nearly_tied() -> impl Strategy<Value = Sphere> {
    let nudged = |steps: std::ops::Range<i32>| {
        (steps, -2i32..=2).prop_map(|(step, ulps)| step as f32 / 16.0 * (1.0 + ulps as f32 * f32::EPSILON))
    };
    (nudged(-8..8), nudged(-8..8), nudged(-2..2), nudged(0..4)).prop_map(Into::into)
}

fn scene() -> impl Strategy<Value = (Vec<Sphere>, f32)> {
    let stray = prop::array::uniform3(-1e9f32..1e9).prop_map(|[x, y, z]| [x, y, z, 1.0]);
    let spheres = prop_oneof![
        prop::collection::vec(scattered(), 0..1500),
        prop::collection::vec(nearly_tied(), 0..500),
        prop::collection::vec(prop_oneof![10 => scattered(), 10 => nearly_tied(), 1 => stray], 0..500),
    ];
    let margin = prop_oneof![Just(0.0), Just(0.0625), 0.0f32..0.2];
    let offset = prop::sample::select(vec![0.0, 0.0, 3.0, -1e4]);
    (spheres, margin, offset, prop_oneof![Just(0), -130..28]).prop_map(|(spheres, margin, offset, octave)| {
        let scale = 2f64.powi(octave) as f32;
        let place =
            |[x, y, z, radius]: Sphere| [x + offset, y, z - offset, radius].map(|value| value * scale);
        (spheres.into_iter().map(place).collect(), margin * scale)
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn contacts_equal_brute_force((spheres, margin) in scene()) {
        check_against_brute_force(&spheres, margin);
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn paged_contacts_equal_brute_force((spheres, margin) in scene()) {
        check_on(&cramped_gpu(), &spheres, margin, &oracle::brute_force(&spheres, margin));
    }
}

#[test]
fn generated_scenes_equal_brute_force() {
    for preset in PARTICLES {
        check_against_brute_force(&generated(preset, 20_000), 0.0);
    }
}

#[test]
fn the_grid_oracle_equals_brute_force() {
    let spheres = generated(Preset::Mixed, 5000);
    assert_eq!(oracle::by_grid(&spheres, 0.01), oracle::brute_force(&spheres, 0.01));
}

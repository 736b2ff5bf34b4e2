//! Sampling in random mixed scenes, with ties, degenerate features and filters that change.

use proptest::prelude::*;
use tangency::{ContactQuery, Sampler};

use super::strategies::{grain, length, model, rules};
use super::verify::Mirror;
use crate::sampling::sample_twins;
use crate::support::{engines, seeded};

proptest! {
    #![proptest_config(seeded(160))]

    #[test]
    fn both_backends_sample_the_same_real_contacts(
        (mut model, margin) in grain().prop_flat_map(|grain| (model(grain), length(grain))),
        later_rules in rules(),
        budget in prop_oneof![1 => 0..30u64, 6 => 30..1500u64, 1 => Just(u64::MAX)],
        parts in prop::option::of(prop::array::uniform4(prop::bool::weighted(0.85))),
    ) {
        let sampler = parts.map_or(Sampler::new(budget), |[hierarchy, bias, descent, active_pairs]| {
            Sampler::new(budget).hierarchy(hierarchy).bias(bias).descent(descent).active_pairs(active_pairs)
        });
        let [mut first, mut second] = [sampler.clone(), sampler];
        let [mut cpu, mut gpu] = engines().map(|engine| Mirror::new(&engine, &model));
        for frame in 0..3 {
            if frame == 2 {
                model.pieces[0].rules = later_rules;
                for mirror in [&mut cpu, &mut gpu] {
                    mirror.scene.set_filter(mirror.ids[0], later_rules.into()).unwrap();
                }
            }
            let query = ContactQuery::new().margin(model.length(margin));
            let sampled = sample_twins([(&mut cpu.scene, &mut first), (&mut gpu.scene, &mut second)], &query);
            let exact = cpu.scene.contacts(&query).unwrap();
            let expected = exact.keys().iter().zip(model.contacts(margin)).filter(|(key, _)| sampled.keys().contains(key));
            gpu.compare(&model, &sampled, margin, &expected.map(|(_, contact)| contact).collect::<Vec<_>>());
        }
    }
}

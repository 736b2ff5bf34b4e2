//! A frame sampled with 2% of the exact pair tests, beside the exact one.

use tangency::generate::{Generator, Preset};
use tangency::{ContactQuery, Result, Sampler, UpdatePolicy};

use crate::harness::Bench;

pub fn against_exact(bench: &mut Bench, count: usize) -> Result<()> {
    let generator = Generator::new(Preset::Fold, count);
    let query = ContactQuery::new().margin(0.6 * generator.edge_length().expect("a fold has edges"));
    let frames = (0..=4).map(|frame| generator.frame(frame)).collect::<Result<Vec<_>>>()?;
    for engine in &bench.engines() {
        let mut scene = engine.scene();
        scene.set_update_policy(UpdatePolicy::Rebuild);
        let cloth = scene.add(frames[0].body(0.0))?;
        let fresh = Sampler::new(scene.contacts(&query)?.stats().pair_tests() / 50);
        let (mut kept, mut motion) = (fresh.clone(), [1, 2, 3, 4, 3, 2, 1, 0].into_iter().cycle());
        let [exact, first, later] = ["exact fold", "first sample", "later sample"].map(|name| {
            let time = bench.measure(name, &engine.backend().to_string(), || {
                let positions = frames[motion.next().unwrap_or(0)].positions();
                scene.set_positions(cloth, positions).expect("generated positions are valid");
                let contacts = match name {
                    "exact fold" => scene.contacts(&query),
                    "first sample" => scene.sample(&query, &mut fresh.clone()),
                    _ => scene.sample(&query, &mut kept),
                };
                scene.recycle(contacts.expect("the scene fits"));
            });
            (name, time)
        });
        bench.compare(engine, first, exact);
        bench.compare(engine, later, exact);
    }
    Ok(())
}

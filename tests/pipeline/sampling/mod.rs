//! Sampled detection. The backends agree, so what takes many seeds runs on the CPU alone.

mod blocks;
mod estimates;
mod following;
mod pairs;

use tangency::generate::{Generator, Preset};
use tangency::{ContactQuery, Contacts, Engine, Sampler, Scene};

use crate::recall::{Still, assert_sound, by_pairs};
use crate::support::*;

fn fold(count: usize, margin_in_edges: f32) -> (Generator, f32) {
    let generator = Generator::new(Preset::Fold, count);
    let margin = margin_in_edges * generator.edge_length().unwrap();
    (generator, margin)
}

fn still(generator: &Generator, margin: f32) -> Still {
    Still::new(&Engine::cpu(), &generator.frame(0).unwrap(), margin)
}

/// Samples a frame on both backends, and holds them against each other and the exact answer.
#[track_caller]
pub fn sample_twins(twins: [(&mut Scene, &mut Sampler); 2], query: &ContactQuery) -> Contacts {
    let [on_cpu, on_gpu] = twins;
    let (exact, budget) = (on_cpu.0.contacts(query).unwrap(), on_cpu.1.budget());
    let [on_cpu, on_gpu] = [on_cpu, on_gpu].map(|(scene, sampler)| scene.sample(query, sampler).unwrap());
    assert_sound(&on_cpu, &exact, budget);
    assert_pairs(&gpu(), on_gpu.keys(), on_cpu.keys());
    assert!(on_gpu.shifts() == on_cpu.shifts() && on_gpu.sample_weights() == on_cpu.sample_weights());
    assert_eq!(
        (on_gpu.estimate(), on_gpu.stats().pair_tests()),
        (on_cpu.estimate(), on_cpu.stats().pair_tests())
    );
    on_gpu
}

/// Returns each frame's result on the GPU.
#[track_caller]
fn play(generator: &Generator, margin: f32, sampler: &Sampler, frames: u32) -> Vec<Contacts> {
    let (mut scenes, mut samplers) =
        (engines().map(|engine| engine.scene()), [sampler.clone(), sampler.clone()]);
    let bodies = scenes.each_mut().map(|scene| scene.add(generator.frame(0).unwrap().body(0.0)).unwrap());
    let frame = |number| {
        let ([cpu, gpu], [first, second]) = (&mut scenes, &mut samplers);
        for scene in [&mut *cpu, &mut *gpu] {
            scene.set_positions(bodies[0], generator.frame(number).unwrap().positions()).unwrap();
        }
        sample_twins([(cpu, first), (gpu, second)], &ContactQuery::new().margin(margin))
    };
    (0..frames).map(frame).collect()
}

/// Points all but alone, and a clump of 200 that holds nearly every contact.
fn pile_in_a_gas() -> Vec<[f32; 3]> {
    let mut centres = centres(&generated(Preset::Uniform, 19_200));
    centres[..200].iter_mut().for_each(|centre| *centre = centre.map(|x| 0.4 + 0.002 * x));
    centres
}

#[test]
fn exact_and_sampled_queries_take_turns_without_a_rebuild() {
    for engine in engines() {
        let (mut scene, query) =
            (scene_of(&engine, &generated(Preset::Uniform, 2000)).0, ContactQuery::new());
        let mut rebuilt = || {
            [
                scene.contacts(&query),
                scene.sample(&query, &mut Sampler::new(500)),
                scene.sample(&query, &mut by_pairs(500)),
            ]
            .map(|found| found.unwrap().stats().features_rebuilt())
        };
        assert_eq!([rebuilt(), rebuilt()], [[2000; 3], [0; 3]]);
    }
}

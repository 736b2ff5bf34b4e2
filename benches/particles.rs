//! Positions to sorted pairs, on both backends and on parry3d, with the ratios at the end.
//!
//! `TANGENCY_BENCH_COUNT` sets the number of spheres, a million by default. The awkward scenes have
//! an eighth as many.

use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode};
use parry3d::bounding_volume::Aabb;
use parry3d::math::Vector;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use rayon::prelude::*;
use tangency::generate::{Generator, Preset};
use tangency::{BodyData, ContactKey, ContactQuery, Contacts, Engine, Particles, Result};

/// parry3d's fastest way to the same result: a binned build, its parallel self-traversal, and then
/// the sphere test and the sort on all threads.
fn parry_pairs(body: &BodyData) -> Vec<u64> {
    let spheres: Vec<_> =
        body.positions().iter().map(|&centre| Vector::from(centre)).zip(radii(body)).collect();
    let boxes: Vec<_> =
        spheres.par_iter().map(|&(centre, &radius)| Aabb::new(centre - radius, centre + radius)).collect();
    let candidates =
        Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes).traverse_bvtt_single_tree_parallel::<false>();
    let touches = |&(a, b): &(u32, u32)| {
        let ((a, a_radius), (b, b_radius)) = (spheres[a as usize], spheres[b as usize]);
        a.distance_squared(b) <= (a_radius + b_radius).powi(2)
    };
    let mut pairs: Vec<_> =
        candidates.into_par_iter().filter(touches).map(|(a, b)| pack(a.min(b), a.max(b))).collect();
    pairs.par_sort_unstable();
    pairs
}

fn radii(body: &BodyData) -> &[f32] {
    body.radii().expect("generated scenes have radii")
}

fn pack(a: u32, b: u32) -> u64 {
    u64::from(a) << 32 | u64::from(b)
}

struct Bench {
    criterion: Criterion,
    engines: [Engine; 2],
    ratios: Vec<String>,
}

impl Bench {
    /// Runs one benchmark, and returns the median of its iterations unless a filter left it out.
    fn measure(&mut self, scene: &str, side: &str, mut run: impl FnMut()) -> Option<Duration> {
        let mut times = Vec::new();
        let mut group = self.criterion.benchmark_group(scene);
        group.sampling_mode(SamplingMode::Flat).bench_function(side, |bencher| {
            bencher.iter(|| {
                let start = Instant::now();
                run();
                times.push(start.elapsed());
            });
        });
        group.finish();
        times.sort();
        times.get(times.len() / 2).copied()
    }

    /// Times a steady frame: new positions in, sorted pairs out.
    fn frames(
        &mut self,
        name: &str,
        engine: &Engine,
        centres: &[[f32; 3]],
        radii: &[f32],
    ) -> Result<(Contacts, Option<Duration>)> {
        let query = ContactQuery::new().geometry(false);
        let mut scene = engine.scene();
        let body = scene.add(Particles::new(centres).radii(radii))?;
        let contacts = scene.contacts(&query)?;
        let time = self.measure(name, &engine.backend().to_string(), || {
            scene.set_positions(body, centres).expect("the positions were accepted before");
            let contacts = scene.contacts(&query).expect("the query ran before");
            scene.recycle(contacts);
        });
        Ok((contacts, time))
    }

    fn compare(
        &mut self,
        engine: &Engine,
        (name, time): (&str, Option<Duration>),
        (other, other_time): (&str, Option<Duration>),
    ) {
        if let Some((time, other_time)) = time.zip(other_time) {
            let (ratio, device) = (time.div_duration_f64(other_time), engine.device_name());
            self.ratios.push(format!(
                "{name:13} {time:8.1?} is {ratio:.3} of {other:8} {other_time:8.1?} on {device}"
            ));
        }
    }

    fn against_parry(&mut self, preset: Preset, count: usize) -> Result<()> {
        let body = Generator::new(preset, count).frame(0)?;
        let expected = parry_pairs(&body);
        let peer = self.measure(preset.name(), "parry3d", || drop(parry_pairs(&body)));
        for engine in &self.engines.clone() {
            let (contacts, time) = self.frames(preset.name(), engine, body.positions(), radii(&body))?;
            // The peer decides in f32, so it may differ on the pairs that are borderline.
            let is_shared = |key: &&ContactKey| expected.binary_search(&pack(key.a(), key.b())).is_ok();
            let differing =
                contacts.len() + expected.len() - 2 * contacts.keys().iter().filter(is_shared).count();
            assert!(
                differing as u64 <= contacts.stats().borderline_pairs(),
                "{differing} pairs differ from parry3d's"
            );
            self.compare(engine, (preset.name(), time), ("parry3d", peer));
        }
        Ok(())
    }

    /// Scenes that strain Morton keys, each beside an ordinary one with as many contacts.
    fn awkward_scenes(&mut self, side: usize) -> Result<()> {
        let count = side.pow(3);
        let shuffled = (0..count).map(|i| i * 7919 % count);
        let lattice: Vec<_> =
            shuffled.map(|cell| [1, side, side * side].map(|step| (cell / step % side) as f32)).collect();
        let with_stray = |distance: f32| [&lattice[..], &[[distance; 3]]].concat();
        let cube = Generator::new(Preset::Uniform, count).frame(0)?;
        let flattened = |keep: [f32; 3]| {
            cube.positions()
                .iter()
                .map(|&centre| (Vector::from(centre) * Vector::from(keep)).into())
                .collect()
        };
        let families = [
            [
                ("lattice", lattice.clone(), 0.51),
                ("stray at 1e7", with_stray(1e7), 0.51),
                ("stray at 1e12", with_stray(1e12), 0.51),
            ],
            [
                ("cube", flattened([1.0; 3]), radii(&cube)[0]),
                ("plane", flattened([1.0, 1.0, 0.0]), (std::f32::consts::PI * count as f32).sqrt().recip()),
                ("line", flattened([1.0, 0.0, 0.0]), (count as f32).recip()),
            ],
        ];
        for engine in &self.engines.clone() {
            for family in &families {
                let mut times = Vec::new();
                for (name, centres, radius) in family {
                    times.push((*name, self.frames(name, engine, centres, &vec![*radius; centres.len()])?.1));
                }
                times[1..].iter().for_each(|&awkward| self.compare(engine, awkward, times[0]));
            }
        }
        Ok(())
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let count: usize = std::env::var("TANGENCY_BENCH_COUNT").map_or(Ok(1_000_000), |count| count.parse())?;
    let criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_secs(1))
        .measurement_time(Duration::from_secs(3));
    let mut bench = Bench {
        criterion: criterion.configure_from_args(),
        engines: [Engine::cpu(), Engine::gpu()?],
        ratios: Vec::new(),
    };
    Preset::all().try_for_each(|preset| bench.against_parry(preset, count))?;
    bench.awkward_scenes((count as f64 / 8.0).cbrt().round() as usize)?;
    bench.criterion.final_summary();
    println!("Medians:\n{}", bench.ratios.join("\n"));
    Ok(())
}

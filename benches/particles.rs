//! Positions to sorted pairs, on both backends and on parry3d, with the ratios at the end.
//!
//! `TANGENCY_BENCH_COUNT` sets the number of spheres, a million by default.

use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode};
use parry3d::bounding_volume::Aabb;
use parry3d::math::Vector;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use rayon::prelude::*;
use tangency::generate::{Generator, Preset};
use tangency::{BodyData, ContactQuery, Engine};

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

/// Runs one benchmark, and returns the median of its iterations unless a filter left it out.
fn measure(criterion: &mut Criterion, preset: Preset, name: &str, mut run: impl FnMut()) -> Option<Duration> {
    let mut times = Vec::new();
    let mut group = criterion.benchmark_group(preset.name());
    group.sampling_mode(SamplingMode::Flat).bench_function(name, |bencher| {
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

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let count = std::env::var("TANGENCY_BENCH_COUNT").map_or(Ok(1_000_000), |count| count.parse())?;
    let mut criterion =
        Criterion::default().sample_size(10).warm_up_time(Duration::from_secs(1)).configure_from_args();
    let engines = [Engine::cpu(), Engine::gpu()?];
    let query = ContactQuery::new().geometry(false);
    let mut ratios = Vec::new();

    for preset in Preset::all() {
        let body = Generator::new(preset, count).frame(0)?;
        let expected = parry_pairs(&body);
        let peer = measure(&mut criterion, preset, "parry3d", || drop(parry_pairs(&body)));
        for engine in &engines {
            let mut scene = engine.scene();
            let id = scene.add(body.body(0.0))?;
            // The peer decides in f32, so it may differ on the pairs that are borderline.
            let contacts = scene.contacts(&query)?;
            let shared = contacts
                .keys()
                .iter()
                .filter(|key| expected.binary_search(&pack(key.a(), key.b())).is_ok())
                .count();
            let differing = contacts.len() + expected.len() - 2 * shared;
            assert!(
                differing as u64 <= contacts.stats().borderline_pairs(),
                "{differing} pairs differ from parry3d's"
            );

            let ours = measure(&mut criterion, preset, &engine.backend().to_string(), || {
                scene.set_positions(id, body.positions()).expect("the positions were accepted before");
                let contacts = scene.contacts(&query).expect("the query ran before");
                scene.recycle(contacts);
            });
            if let Some((ours, peer)) = ours.zip(peer) {
                let (speed, device) = (peer.div_duration_f64(ours), engine.device_name());
                let scene = preset.name();
                ratios.push(format!(
                    "{scene:9} {ours:8.1?} against {peer:8.1?}: {speed:5.2}× as fast, on {device}"
                ));
            }
        }
    }
    criterion.final_summary();
    println!("{count} spheres, medians against parry3d\n{}", ratios.join("\n"));
    Ok(())
}

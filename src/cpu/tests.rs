use super::bvh::shapes::{Aabbs, BoundingVolume, Spheres};
use super::bvh::{BuildScratch, Bvh};
use super::*;
use crate::bvh_tests::{Built, job_of};
use crate::engine::Engine;
use crate::generate::{Generator, Preset};
use crate::query::ccd::SweepQuery;
use crate::types::Stats;

pub(crate) fn build(job: &Job, set: usize, leaf_size: usize) -> Built {
    fn build_as<const W: usize, S: BoundingVolume<W>>(primitives: Primitives<'_>, leaf_size: usize) -> Built {
        let (mut bvh, mut scratch) = (Bvh::default(), BuildScratch::default());
        bvh.build::<S>(Level::new(), primitives, leaf_size, &mut scratch, &mut Stats::default()).unwrap();
        bvh.fit::<S>(Level::new(), primitives, 0.0, true);
        let sorted = scratch.sorted.iter().map(|keyed| (keyed.key, keyed.id)).collect();
        Built { grid: bvh.grid, sorted, nodes: bvh.nodes }
    }
    let primitives = Primitives::new(&job.input, &job.sets[set]);
    match primitives.set.shape() {
        job::Shape::Sphere => build_as::<4, Spheres>(primitives, leaf_size),
        job::Shape::Aabb => build_as::<6, Aabbs>(primitives, leaf_size),
    }
}

fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let lower = [best.as_avx2().map(Level::Avx2), Some(Level::baseline())];
    #[cfg(not(target_arch = "x86_64"))]
    let lower = [Some(Level::baseline())];
    lower.into_iter().flatten().chain([best]).collect()
}

#[test]
fn every_instruction_set_and_thread_count_gives_the_same_contacts() {
    let count = 60_000;
    let bodies = [(Preset::Mixed, count), (Preset::Fold, 4000)]
        .map(|(preset, count)| Generator::new(preset, count).frame(0).unwrap());
    let job = job_of(bodies.iter().map(|body| body.body(0.01)), 1e-3);
    let reference = run(&mut Workspace::default(), None, &job, Found::default()).unwrap();
    assert!(reference.keys.len() > count);
    for level in levels() {
        for threads in [1, 3, 40] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let found =
                pool.install(|| run_at(level, &mut Workspace::default(), &job, Found::default())).unwrap();
            assert!(
                found.keys == reference.keys && found.geometry == reference.geometry,
                "{level:?}, {threads} threads"
            );
            assert_eq!(found.stats.pair_tests, reference.stats.pair_tests);
        }
    }
}

#[test]
fn every_instruction_set_and_thread_count_gives_the_same_impacts() {
    let [from, to] = [0, 20].map(|frame| Generator::new(Preset::Fold, 2000).frame(frame).unwrap());
    let mut scene = Engine::cpu().scene();
    let cloth = scene.add(from.body(0.0)).unwrap();
    scene.set_motion(cloth, from.positions(), to.positions()).unwrap();
    let job = crate::query::ccd::job(&mut scene.context, &SweepQuery::new().margin(0.02)).unwrap();
    let reference = run(&mut Workspace::default(), None, &job, Found::default()).unwrap();
    assert!(reference.impacts.iter().filter(|impact| impact.time() > 0.0).count() > 100);
    for (level, threads) in levels().into_iter().zip(1..) {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let found =
            pool.install(|| run_at(level, &mut Workspace::default(), &job, Found::default())).unwrap();
        assert!(found.keys == reference.keys && found.impacts == reference.impacts, "{level:?}");
    }
}

#[test]
fn every_instruction_set_gives_the_same_closest_features() {
    let cloth = Generator::new(Preset::Fold, 2000).frame(0).unwrap();
    let job = job_of([cloth.body(0.0)], 0.04);
    let found = run(&mut Workspace::default(), None, &job, Found::default()).unwrap();
    let kinds: Vec<_> = found.keys.chunk_by(|a, b| a.kind() == b.kind()).collect();
    assert_eq!(kinds.len(), 2);
    for keys in kinds {
        let features_at = |level| {
            let mut found = vec![[0; 5]; keys.len()];
            narrowphase::closest_features::find_closest_features_at(
                level,
                &job.input,
                keys[0].kind(),
                keys,
                &mut found,
            );
            found
        };
        let reference = features_at(Level::new());
        let carrying =
            |support: &ClosestFeatures| support.iter().filter(|&&vertex| vertex != NO_VERTEX).count();
        assert!((2..=4).all(|count| reference.iter().any(|support| carrying(support) == count)));
        for level in levels() {
            assert!(features_at(level) == reference, "{level:?}");
        }
    }
}

#[test]
fn the_sort_is_stable_however_the_keys_bunch() {
    let scatter = |i: u64| i.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let shapes: [&dyn Fn(u64) -> u64; 7] = [
        &scatter,
        &|i| scatter(i) >> 58,
        &|i| scatter(i) >> (i % 64),
        &|i| u64::from(i == 5) << 63,
        &|i| scatter(i) >> 17,
        &|i| scatter(i / 3) >> 30,
        &|i| scatter(i / 40) >> 44 << 20 | scatter(i) >> 60,
    ];
    for key in shapes {
        for len in [0, 1, 95, 96, 1 << 15, (1 << 15) + 1, 300_000] {
            let mut items: Vec<_> = (0..len).map(|i| [key(i), i]).collect();
            let mut sorted = vec![[0; 2]; items.len()];
            sort::sort_into(&items.chunks(1000).collect::<Vec<_>>(), &mut sorted, 64, &|item: &[u64; 2]| {
                item[0]
            })
            .unwrap();
            items.sort_unstable();
            assert!(sorted == items, "{len} items");
        }
    }
}

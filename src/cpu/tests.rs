use bytemuck::cast_slice;
use glam::Vec3;

use super::bvh::shapes::{Aabbs, BoundingVolume, Spheres};
use super::bvh::{BuildScratch, Bvh};
use super::*;
use crate::bvh_tests::{Built, job_of};
use crate::engine::Engine;
use crate::generate::{Generator, Preset};
use crate::job::cast::MIN_SORTED;
use crate::query::cast::{Cast, Caster, HitQuery, Probe};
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
fn every_instruction_set_gives_the_same_hits() {
    let [cloth, grains] =
        [Preset::Fold, Preset::Uniform].map(|preset| Generator::new(preset, 2000).frame(0).unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    for body in [cloth, grains] {
        let mut scene = Engine::cpu().scene();
        scene.add(body.body(0.0)).unwrap();
        let mut near = || Vec3::from(*random.choice(body.positions()).unwrap()) + 0.01;
        let lines: Vec<_> = (0..MIN_SORTED).map(|_| (near() + Vec3::Z, near())).collect();
        let probes: Vec<_> = lines.iter().map(|&(_, at)| Probe::point(at.into())).collect();
        let ray = |line: usize| Cast::ray(lines[line].0.into(), (lines[line].1 - lines[line].0).into());
        let (context, mut caster) = (&mut scene.context, Caster::default());
        let jobs = [
            caster.job(context, lines.len(), |line| ray(line).query_shape(), true, &HitQuery::first()),
            caster.job(context, 100, |line| ray(line).query_shape(), true, &HitQuery::all()),
            caster.nearest_job(context, &probes, 1),
            caster.nearest_job(context, &probes, 20),
        ];
        for job in jobs.map(Result::unwrap) {
            let hits_at =
                |level| run_at(level, &mut Workspace::default(), &job, Found::default()).unwrap().hits;
            let reference = hits_at(Level::new());
            assert!(reference.len() > 50);
            for level in levels() {
                let hits = hits_at(level);
                assert!(cast_slice::<_, u32>(&hits) == cast_slice::<_, u32>(&reference), "{level:?}");
            }
        }
    }
}
